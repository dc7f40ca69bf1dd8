// Small things that many parts of the page show: icons, buttons, sentences and messages.
import { $, html, svg } from "../dom.js";

const ICONS = {
  add: "M12 5v14M5 12h14",
  wrap: "M7 4H4v16h3M17 4h3v16h-3M9 10h6v4H9z",
  change: "M4 8h15l-3.5-3.5M20 16H5l3.5 3.5",
  extract: "M11 5H4v15h15v-7M12 12l8-8M15 4h5v5",
  disable: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16zM6.5 6.5l11 11",
  duplicate: "M9 9h11v11H9zM5 15H4V4h11v1",
  delete: "M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13",
  undo: "M8 5 4 9l4 4M4 9h10a5 5 0 0 1 0 10h-4",
  redo: "m16 5 4 4-4 4M20 9H10a5 5 0 0 0 0 10h4",
  history: "M4 4v5h5M4.6 9A8 8 0 1 1 4 13M12 8v4.5l3 2",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5 20 20",
  more: "M4 7h16M4 12h16M4 17h16",
  turn: "M5 19v-6a7 7 0 0 1 7-7h7l-3-3M19 6l-3 3M2 16l3 3 3-3",
  fold: "m7 4 5 5 5-5M7 20l5-5 5 5",
  unfold: "m7 9 5-5 5 5M7 15l5 5 5-5",
  file: "M6 3h8l4 4v14H6zM12 11v6M9 14h6",
  rename: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  open: "m9 6 6 6-6 6",
  back: "m15 6-6 6 6 6",
  close: "m6 6 12 12M18 6 6 18",
  success: "m5 13 4.5 4.5L19 7",
  failure: "m6 6 12 12M18 6 6 18",
  running: "M8 5v14l11-7z",
  halted: "M7 7h10v10H7z",
  skipped: "m6 6 6 6-6 6M13 6l6 6-6 6",
  problem: "M12 6v7.5M12 18v.1",
  unknown: "M8.5 9a3.5 3.5 0 1 1 5.5 3c-1.3.9-2 1.3-2 2.5M12 18.5v.1",
  place: "M12 21s-6.5-6-6.5-11a6.5 6.5 0 0 1 13 0c0 5-6.5 11-6.5 11zM12 9.5v1",
  Tree: "M9 4h6v5H9zM3 15h6v5H3zM15 15h6v5h-6zM12 9v3M6 15v-3h12v3",
  Sequence: "M4 12h15M13 6l6 6-6 6",
  Parallel: "M4 8h15M16 5l3 3-3 3M4 16h15M16 13l3 3-3 3",
  Control: "M4 12h6M20 6h-6l-4 6 4 6h6",
  Decorator: "m12 4 8 8-8 8-8-8z",
  Action: "M13 3 6 13h5l-1 8 8-11h-5z",
  Condition: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16zM8.5 12l2.5 2.5 4.5-5",
};

/** The tone in which each status of a node is drawn. */
export const TONES = { success: "good", failure: "bad", running: "busy", halted: "warn", skipped: "warn" };

export const iconPath = (name) => ICONS[name];
export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));

/** The icon for a node or an entry of the palette. The three classic controls have their usual signs. */
export function iconFor({ kind, type }) {
  if (kind === "SubTree") return "Tree";
  if (kind !== "Control") return kind;
  if (/Fallback|Selector/.test(type)) return "unknown";
  if (type === "At") return "place";
  return type.match(/Sequence|Parallel/)?.[0] ?? kind;
}

export const tile = (node) => html("span", { class: `tile ${node.kind}` }, icon(iconFor(node)));
export const sign = (tone, name) => html("span", { class: `sign ${tone}` }, icon(name));
export const button = (text, click, attributes = {}) => html("button", { type: "button", click, ...attributes }, text);
export const iconButton = (name, label, click) =>
  button(icon(name), click, { class: "quiet", "aria-label": label, title: label });

const NUMBERS = new Intl.NumberFormat("en");
export const counted = (number, word) => `${NUMBERS.format(number)} ${word}${number === 1 ? "" : "s"}`;

/** One of the server's messages, as a sentence. */
export function sentence(text) {
  const start = /^[a-z]+ /.test(text) ? text[0].toUpperCase() + text.slice(1) : text;
  return /[.?!]$/.test(start) ? start : `${start}.`;
}

/** Documentation, with what stands between backticks as code. */
export const prose = (text) =>
  text.replace(/\s+/g, " ").split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));

export const summary = (doc) => doc.split("\n\n")[0];

/** A message that goes away by itself, unless it `stays`. */
export function toast(text, tone = "", stays = false) {
  const close = () => shown.remove();
  const shown = html("div", { class: `toast ${tone}` }, html("span", {}, text), iconButton("close", "Dismiss", close));
  for (const earlier of $("toasts").querySelectorAll(".passing")) earlier.remove();
  $("toasts").append(shown);
  if (stays) return;
  shown.classList.add("passing");
  setTimeout(close, tone === "bad" ? 9000 : 3500);
}

/** The index that an arrow key leads to in a list; undefined for another key. */
export function stepped(key, index, count) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (!by || !count) return undefined;
  return index < 0 && by < 0 ? count - 1 : (index + by + count) % count;
}
