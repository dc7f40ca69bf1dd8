// The tabs below the canvas.
import { $, html, setText } from "../dom.js";
import { emit, on } from "./state.js";

const TITLES = { problems: "Problems", proof: "Proof", "dry-run": "Dry run", changes: "Changes" };
let current = "";

export const isShown = (name) => current === name;

export function showTab(name) {
  if (name === current) return;
  current = name;
  for (const each of Object.keys(TITLES)) {
    $(each).hidden = each !== name;
    $(`${each}-tab`).setAttribute("aria-selected", each === name);
    $(`${each}-tab`).tabIndex = each === name ? 0 : -1;
  }
  emit("tab");
}

export function setBadge(name, text, tone = "") {
  const badge = $(`${name}-tab`).lastChild;
  setText(badge, `${text}`);
  badge.className = `badge ${tone}`;
}

/** Calls `listener` when the tab comes into sight or leaves it. */
export function onTab(name, listener) {
  let wasShown = isShown(name);
  on("tab", () => {
    if (wasShown === isShown(name)) return;
    wasShown = isShown(name);
    // The tab that goes must clear the canvas before the one that comes draws on it.
    if (wasShown) queueMicrotask(() => listener(true));
    else listener(false);
  });
}

for (const [name, title] of Object.entries(TITLES)) {
  const attributes = { id: `${name}-tab`, role: "tab", "aria-controls": name, click: () => showTab(name) };
  $("tabs").append(html("button", attributes, title, html("span", { class: "badge" })));
  $(name).setAttribute("aria-labelledby", `${name}-tab`);
}

$("tabs").addEventListener("keydown", ({ key }) => {
  const [names, by] = [Object.keys(TITLES), { ArrowLeft: -1, ArrowRight: 1 }[key]];
  if (!by) return;
  showTab(names.at((names.indexOf(current) + by) % names.length));
  $(`${current}-tab`).focus();
});
showTab("problems");
