// The tree as boxes and lines. The server lays it out; only what is in sight is drawn.
import { $, list, setAttribute, svg } from "../dom.js";
import { Viewport } from "../viewport.js";
import { iconFor, iconPath, TONES } from "./parts.js";
import { ancestors, on, shownNodes, state, statusOf } from "./state.js";

const BEYOND_SIGHT = 300;
const ALWAYS_DRAWN = 150;
const CORNER = 8;
// Half the gap that the layout leaves between two levels.
const BEND = 15;
const PADDING = 24;

export const viewport = new Viewport($("canvas"), "The tree");
const edges = svg("path", { class: "wire" });
const route = svg("path", { class: "wire route-taken" });
const [slots, boxes, answers] = [svg("g"), svg("g"), svg("g")];
const dropMark = svg("rect", { class: "drop-mark", rx: 3, visibility: "hidden" });
viewport.content.append(edges, route, slots, boxes, dropMark, answers);
viewport.frame.setAttribute("aria-label", "The tree. It takes the same keys as the outline.");
const drawn = new WeakMap();
let shownTree = null;
let allLines = [];

/** The picture's point under a point of the screen. */
export const pointAt = (x, y) => new DOMPoint(x, y).matrixTransform(viewport.content.getScreenCTM().inverse());

function sight() {
  const { left, top, right, bottom } = viewport.frame.getBoundingClientRect();
  const [from, to] = [pointAt(left, top), pointAt(right, bottom)];
  return [from.x, from.y, to.x, to.y];
}

export function panBy(dx, dy) {
  const [left, top, right, bottom] = sight();
  const { a: scale } = viewport.content.getScreenCTM();
  viewport.centre([(left + right) / 2 + dx / scale, (top + bottom) / 2 + dy / scale]);
}

/** Shows where dragged nodes would go: a bar beside a box, or a frame around it. */
export function markDrop(box, where) {
  dropMark.setAttribute("visibility", box ? "visible" : "hidden");
  if (!box) return;
  const [x, y, width, height] = box;
  const bars = state.downwards
    ? { before: [x - 8, y, 4, height], after: [x + width + 4, y, 4, height] }
    : { before: [x, y - 8, width, 4], after: [x, y + height + 4, width, 4] };
  const shape = bars[where] ?? [x - 4, y - 4, width + 8, height + 8];
  ["x", "y", "width", "height"].forEach((name, index) => dropMark.setAttribute(name, shape[index]));
  dropMark.setAttribute("rx", where === "inside" ? 12 : 2);
  dropMark.classList.toggle("around", where === "inside");
}

/** The four points of the line to a node or a slot from its parent. Siblings share its middle part. */
function edgeTo({ parent, box: [x, y, width, height] }) {
  const [left, top, parentWidth, parentHeight] = state.nodes.get(parent).box;
  // In a picture that grows sideways too, the tree's name stands above its top node.
  if (state.view.downwards || x === left) {
    const [from, to] = [left + parentWidth / 2, x + width / 2];
    return [from, top + parentHeight, from, y - BEND, to, y - BEND, to, y];
  }
  const [from, to] = [top + parentHeight / 2, y + height / 2];
  return [left + parentWidth, from, x - BEND, from, x - BEND, to, x, to];
}

function curve([x0, y0, x1, y1, x2, y2, x3, y3]) {
  const radius = Math.min(CORNER, Math.hypot(x2 - x1, y2 - y1) / 2);
  const towards = (x, y, toX, toY) => `${x + Math.sign(toX - x) * radius} ${y + Math.sign(toY - y) * radius}`;
  const first = `L${towards(x1, y1, x0, y0)}Q${x1} ${y1} ${towards(x1, y1, x2, y2)}`;
  return `M${x0} ${y0}${first}L${towards(x2, y2, x1, y1)}Q${x2} ${y2} ${towards(x2, y2, x3, y3)}L${x3} ${y3}`;
}

const glyph = (name, x, y, size) =>
  svg("path", { class: "glyph", d: iconPath(name), transform: `translate(${x - size / 2} ${y - size / 2}) scale(${size / 24})` });

const badge = (tone, name, x) =>
  svg("g", { class: `corner ${tone}` }, svg("circle", { cx: x, cy: 1, r: 10 }), glyph(name, x, 1, 14));

function foldButton(node, isFolded) {
  const [, , width, height] = node.box;
  const [x, y] = state.downwards ? [width / 2, height + 2] : [width + 2, height / 2];
  const count = (each) => each.children.reduce((sum, child) => sum + 1 + count(child), 0);
  const text = isFolded ? `+${count(node)}` : "−";
  const half = isFolded ? 6 + 3.6 * text.length : 8;
  return svg(
    "g",
    { class: isFolded ? "fold folded" : "fold", "data-fold": true, transform: `translate(${x} ${y})` },
    svg("rect", { x: -half, y: -8, width: 2 * half, height: 16, rx: 8 }),
    svg("text", { y: 4 }, text),
  );
}

function partsOf(node, status, isFolded) {
  const [, , width, height] = node.box;
  return [
    svg("rect", { class: "body", width, height, rx: node.kind === "Condition" ? 18 : 9 }),
    svg("rect", { class: "plate", x: 7, y: 7, width: 22, height: 22, rx: node.kind === "Condition" ? 11 : 6 }),
    glyph(iconFor(node), 18, 18, 16),
    svg("text", { class: "title", x: 37, y: 23 }, node.title),
    ...(node.rows ?? []).map((row, index) => svg("text", { x: 37, y: 40 + 17 * index }, row)),
    node.note && svg("path", { class: "noted", d: `M${width - 20} ${height - 11}h11m-11 4h7` }),
    node.note && svg("title", {}, node.note),
    node.parent && node.children.length > 0 && foldButton(node, isFolded),
    status ? badge(TONES[status], status, width - 3) : node.tone && badge(node.tone, "problem", width - 3),
  ].filter(Boolean);
}

function update(element, node, chosen) {
  const [x, y, width, height] = node.box;
  const [status, isFolded] = [statusOf(node), state.folded.has(node.id)];
  const looks = [node.type, node.title, node.rows, node.note, node.tone, width, height, status, isFolded];
  const signature = [...looks, node.children.length, state.downwards].join("\n");
  if (drawn.get(element) !== signature) element.replaceChildren(...partsOf(node, status, isFolded));
  drawn.set(element, signature);
  const flags = {
    chosen: chosen.has(node.id),
    off: node.isOff,
    current: state.marks?.current === node.id,
    played: status,
  };
  const names = Object.keys(flags).filter((name) => flags[name]);
  setAttribute(element, "class", ["box", node.kind, TONES[status] ?? node.tone ?? "", ...names].join(" "));
  setAttribute(element, "transform", `translate(${x} ${y})`);
}

function drawBoxes() {
  if (!state.view || !viewport.frame.clientWidth) return;
  let nodes = shownNodes();
  let lines = allLines;
  if (nodes.length > ALWAYS_DRAWN) {
    const [left, top, right, bottom] = sight().map((edge, index) => edge + (index < 2 ? -BEYOND_SIGHT : BEYOND_SIGHT));
    const isSeen = (x0, y0, x1, y1) =>
      Math.max(x0, x1) > left && Math.min(x0, x1) < right && Math.max(y0, y1) > top && Math.min(y0, y1) < bottom;
    nodes = nodes.filter(({ box: [x, y, width, height] }) => isSeen(x, y, x + width, y + height));
    lines = lines.filter((line) => isSeen(line[0], line[1], line[6], line[7]));
  }
  const chosen = new Set(state.selection);
  setAttribute(edges, "d", lines.map(curve).join(""));
  list(boxes, nodes, (node) => node.id, (node) => svg("g", { "data-id": node.id }), (box, node) => update(box, node, chosen));
}

function slot({ parent, box: [x, y, width, height] }) {
  return svg(
    "g",
    { class: "slot", "data-slot": parent },
    svg("path", { class: "wire", d: curve(edgeTo({ parent, box: [x, y, width, height] })) }),
    svg("rect", { x, y, width, height, rx: 9 }),
    glyph("add", x + 18, y + 18, 16),
    svg("text", { x: x + 33, y: y + 23 }, "Add a node"),
  );
}

function drawMarks() {
  const current = state.nodes.get(state.marks?.current);
  const above = current ? [current, ...ancestors(current)] : [];
  route.setAttribute("d", above.filter((node) => node.parent && node.box).map((node) => curve(edgeTo(node))).join(""));
  answers.replaceChildren();
  if (!current?.box) return;
  let x = current.box[0];
  for (const { text, tone, click } of state.marks.answers ?? []) {
    const width = 22 + 7.6 * text.length;
    const transform = `translate(${x} ${current.box[1] + current.box[3] + 7})`;
    const parts = [svg("rect", { width, height: 28, rx: 14 }), svg("text", { x: width / 2, y: 18.5 }, text)];
    answers.append(svg("g", { class: `answer ${tone}`, transform, click }, parts));
    x += width + 5;
  }
  if (!answers.firstChild) return;
  const [left, top] = [current.box[0] - 4, current.box[1] + current.box[3] + 3];
  answers.prepend(svg("rect", { class: "tray", x: left, y: top, width: x - left - 1, height: 36, rx: 18 }));
}

function drawView() {
  const all = [...shownNodes(), ...state.view.slots].map((each) => each.box);
  allLines = shownNodes().filter((node) => node.parent).map(edgeTo);
  $("first-steps").hidden = state.view.nodes.length !== 1 || !state.view.isEditable;
  slots.replaceChildren(...state.view.slots.map(slot));
  const tree = [state.view.file, state.view.tree, state.downwards].join();
  if (tree !== shownTree) viewport.frame.classList.remove("moved");
  shownTree = tree;
  if (all.length) {
    const bounds = all.reduce(
      ([left, top, right, bottom], [x, y, width, height]) =>
        [Math.min(left, x), Math.min(top, y), Math.max(right, x + width), Math.max(bottom, y + height)],
      [Infinity, Infinity, -Infinity, -Infinity],
    );
    viewport.show(bounds, { least: 0.6, most: 1.1, focus: all[0] });
  }
  drawBoxes();
  drawMarks();
}

function reveal(id) {
  const box = state.nodes.get(id)?.box;
  if (!box || !viewport.frame.clientWidth) return;
  const [left, top, right, bottom] = sight();
  const below = state.marks?.answers ? 40 : 0;
  const beyond = (low, high, from, to) => {
    if (low >= from && high <= to) return 0;
    return low < from ? low - PADDING - from : Math.min(high + PADDING - to, low - from);
  };
  const dx = beyond(box[0], box[0] + box[2], left, right);
  const dy = beyond(box[1], box[1] + box[3] + below, top, bottom);
  if (dx || dy) viewport.centre([(left + right) / 2 + dx, (top + bottom) / 2 + dy]);
}

// The wheel scrolls, as in a document. With Ctrl, or as a pinch, the viewport zooms.
function scroll(event) {
  if (event.ctrlKey) return;
  event.preventDefault();
  event.stopPropagation();
  const unit = event.deltaMode ? 20 : 1;
  const [dx, dy] = event.shiftKey && !event.deltaX ? [event.deltaY, 0] : [event.deltaX, event.deltaY];
  panBy(dx * unit, dy * unit);
}

$("canvas").addEventListener("wheel", scroll, { capture: true, passive: false });
new MutationObserver(drawBoxes).observe(viewport.content, { attributeFilter: ["transform"] });
on("view", drawView);
on("selection", drawBoxes);
on("marks", () => (drawBoxes(), drawMarks()));
on("reveal", reveal);
