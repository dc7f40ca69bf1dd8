// The tree as an indented list: an ARIA tree, which is also how a screen reader gets the canvas.
import { $, html, list } from "../dom.js";
import { icon, sign, tile, TONES } from "./parts.js";
import { labelOf, on, shownNodes, state, statusOf } from "./state.js";

// A long outline has only the rows that are in sight, and this many more on either side.
const BEYOND_SIGHT = 40;
const drawn = new WeakMap();
let [firstInSight, rowsInSight] = [0, 40];
let revealed = null;

export const rowOf = (id) => $(`node-${id}`);

function update(row, node, chosen, index) {
  const [status, isFolded] = [statusOf(node), state.folded.has(node.id)];
  const details = (node.rows ?? []).join(", ");
  const content = `${labelOf(node)}\n${node.type}\n${details}\n${node.tone} ${status} ${node.isOff}`;
  const now = {
    "aria-level": node.depth + 1,
    "aria-posinset": node.place + 1,
    "aria-setsize": state.nodes.get(node.parent)?.children.length ?? 1,
    "aria-expanded": node.children.length ? !isFolded : null,
    "aria-selected": chosen.has(node.id),
    "data-cursor": node.id === state.selection.at(-1) || null,
    "aria-current": state.marks?.current === node.id ? "step" : null,
  };
  const before = drawn.get(row) ?? { attributes: {} };
  drawn.set(row, { content, index, attributes: now });
  for (const name in now) {
    if (now[name] === before.attributes[name]) continue;
    if (now[name] === null) row.removeAttribute(name);
    else row.setAttribute(name, now[name]);
  }
  if (before.attributes["aria-level"] !== node.depth + 1) row.style.setProperty("--depth", node.depth);
  if (before.index !== index) row.style.top = `calc(${index} * var(--row))`;
  if (before.content === content) return;
  const remarks = [node.isOff && "disabled", { bad: "has an error", warn: "has a warning" }[node.tone], status];
  row.setAttribute("aria-label", [labelOf(node), details, ...remarks].filter(Boolean).join(", "));
  row.classList.toggle("off", Boolean(node.isOff));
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
  const isNear = (index) => index >= first - BEYOND_SIGHT && index < first + rowsInSight + BEYOND_SIGHT;
  // The last row gives the outline its length.
  const always = [state.selection.at(-1), revealed, nodes.at(-1)?.id];
  const rows = [...nodes.keys()].filter((index) => isNear(index) || always.includes(nodes[index].id));
  list($("outline"), rows, (index) => nodes[index].id, (index) => make(nodes[index]), (row, index) => update(row, nodes[index], chosen, index));
  if (state.selection.length) $("outline").setAttribute("aria-activedescendant", `node-${state.selection.at(-1)}`);
  else $("outline").removeAttribute("aria-activedescendant");
}

function followSight() {
  const { scrollTop, clientHeight, firstChild } = $("outline");
  if (!firstChild?.offsetHeight) return;
  const [first, count] = [scrollTop, clientHeight].map((pixels) => Math.round(pixels / firstChild.offsetHeight));
  if (Math.abs(first - firstInSight) < BEYOND_SIGHT / 2 && count <= rowsInSight) return;
  [firstInSight, rowsInSight] = [first, count];
  draw();
}

function reveal(id) {
  revealed = id;
  if (!rowOf(id)) draw();
  rowOf(id)?.scrollIntoView({ block: "nearest" });
}

$("outline").addEventListener("scroll", followSight);
new ResizeObserver(followSight).observe($("outline"));
on("view selection marks", draw);
on("reveal", reveal);
