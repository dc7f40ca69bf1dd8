// The tree as an indented list: an ARIA tree, which is also how a screen reader gets the canvas.
import { $, html, list } from "../dom.js";
import { icon, sign, tile, TONES } from "./parts.js";
import { labelOf, on, shownNodes, state, statusOf } from "./state.js";

// Of a long outline, only the rows this near to the first one in sight have more than their label.
const FILLED_ROWS = 120;
const drawn = new WeakMap();
let firstInSight = 0;

export const rowOf = (id) => $(`node-${id}`);

function update(row, node, chosen, isFilled) {
  const [status, isFolded] = [statusOf(node), state.folded.has(node.id)];
  const details = (node.rows ?? []).join(", ");
  const content = [labelOf(node), node.type, details, node.tone, status, node.isOff, isFilled].join("\n");
  const attributes = {
    "aria-level": node.depth + 1,
    "aria-posinset": node.place + 1,
    "aria-setsize": state.nodes.get(node.parent)?.children.length ?? 1,
    "aria-expanded": node.children.length ? !isFolded : null,
    "aria-selected": chosen.has(node.id),
    "data-cursor": node.id === state.selection.at(-1) || null,
    "aria-current": state.marks?.current === node.id ? "step" : null,
  };
  const before = drawn.get(row) ?? {};
  drawn.set(row, { content, ...attributes });
  for (const [name, value] of Object.entries(attributes)) {
    if (value === before[name]) continue;
    if (value === null) row.removeAttribute(name);
    else row.setAttribute(name, value);
  }
  if (before["aria-level"] !== node.depth + 1) row.style.setProperty("--depth", node.depth);
  if (before.content === content) return;
  const remarks = [node.isOff && "disabled", { bad: "has an error", warn: "has a warning" }[node.tone], status];
  row.setAttribute("aria-label", [labelOf(node), details, ...remarks].filter(Boolean).join(", "));
  row.classList.toggle("off", Boolean(node.isOff));
  if (!isFilled) return row.replaceChildren();
  row.replaceChildren(
    html("span", { class: "twisty", "data-fold": true }, icon("open")),
    tile(node),
    html("span", { class: "words" }, html("b", {}, labelOf(node)), " ", html("small", {}, details)),
    status ? sign(TONES[status], status) : node.tone ? sign(node.tone, "problem") : "",
  );
}

function draw() {
  const chosen = new Set(state.selection);
  const make = (node) => html("div", { id: `node-${node.id}`, role: "treeitem", "data-id": node.id });
  const nodes = shownNodes();
  const first = Math.min(firstInSight, nodes.length);
  const filled = new Set(nodes.slice(Math.max(0, first - FILLED_ROWS), first + FILLED_ROWS));
  list($("outline"), nodes, (node) => node.id, make, (row, node) => update(row, node, chosen, filled.has(node)));
  if (state.selection.length) $("outline").setAttribute("aria-activedescendant", `node-${state.selection.at(-1)}`);
  else $("outline").removeAttribute("aria-activedescendant");
}

$("outline").addEventListener("scroll", ({ target }) => {
  const first = Math.round(target.scrollTop / (target.firstChild?.offsetHeight || 1));
  if (Math.abs(first - firstInSight) < FILLED_ROWS / 4) return;
  firstInSight = first;
  draw();
});
on("view selection marks", draw);
on("reveal", (id) => rowOf(id)?.scrollIntoView({ block: "nearest" }));
