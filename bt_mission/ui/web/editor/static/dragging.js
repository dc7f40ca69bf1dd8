// The pointer on nodes and on the palette: clicking, and dragging with a mouse, a pen or a finger.
import { $, html } from "../dom.js";
import { markDrop, panBy, pointAt, viewport } from "./canvas.js";
import { COMMANDS, openOrEdit } from "./commands.js";
import { rowOf } from "./outline.js";
import { add, askToAdd, entryAt, nameOf } from "./palette.js";
import { counted, tile } from "./parts.js";
import { ancestors, edit, labelOf, select, selectBy, setFolded, shownNodes, state } from "./state.js";

const THRESHOLD = 6;
// How far from a box a drop on the empty canvas still means that box.
const REACH = 160;
const EDGE = 28;
const SCROLL_STEP = 10;

/** The press under way: where it began, and the `entry` or the `node` under it. */
let drag = null;
let hasJustDropped = false;

const nodeAt = (element) => state.nodes.get(Number(element.closest("[data-id]")?.dataset.id));
const canEdit = () => state.view?.isEditable && state.view.nodes.length > 0;

function whereIn(node, fraction) {
  if (!node.parent) return "inside";
  if (node.takesChildren && fraction > 0.25 && fraction < 0.75) return "inside";
  return fraction < 0.5 ? "before" : "after";
}

function spotOnCanvas(clientX, clientY) {
  const { x, y } = pointAt(clientX, clientY);
  const distance = ({ box: [left, top, width, height] }) =>
    Math.hypot(Math.max(left - x, 0, x - left - width), Math.max(top - y, 0, y - top - height));
  const nearest = [...state.view.slots, ...shownNodes()].reduce((a, b) => (distance(b) < distance(a) ? b : a));
  if (distance(nearest) > REACH && drag.node) return null;
  if (!nearest.id) return { node: nearest.parent, where: "inside", box: nearest.box };
  const [left, top, width, height] = nearest.box;
  const fraction = state.downwards ? (x - left) / width : (y - top) / height;
  const isTowardsChildren = state.downwards ? y > top + height : x > left + width;
  const where = isTowardsChildren && nearest.hasRoom ? "inside" : whereIn(nearest, fraction);
  return { node: nearest.id, where, box: nearest.box };
}

function spotAt(x, y) {
  const element = document.elementFromPoint(x, y);
  if (element?.closest("#canvas > svg")) return spotOnCanvas(x, y);
  if (!element?.closest("#outline")) return null;
  const node = nodeAt(element);
  if (!node) return { node: state.view.nodes[0].id, where: "inside", box: state.view.nodes[0].box };
  const { top, height } = rowOf(node.id).getBoundingClientRect();
  const where = whereIn(node, (y - top) / height);
  // Below an open parent's row is its first child.
  const first = where === "after" && node.children[0];
  return first?.box ? { node: first.id, where: "before", box: first.box } : { node: node.id, where, box: node.box };
}

function showSpot(spot) {
  $("outline").querySelector("[data-drop]")?.removeAttribute("data-drop");
  markDrop(spot?.box, spot?.where);
  if (spot) rowOf(spot.node)?.setAttribute("data-drop", spot.where);
}

function aim() {
  let spot = spotAt(drag.x, drag.y);
  const target = spot && state.nodes.get(spot.node);
  if (target && drag.node && [target, ...ancestors(target)].some((each) => state.selection.includes(each.id))) spot = null;
  drag.spot = spot;
  drag.ghost.style.translate = `${drag.x + 14}px ${drag.y + 14}px`;
  drag.ghost.lastChild.textContent = spot ? `${spot.where} ${labelOf(target)}` : "";
  showSpot(spot);
}

/** Near the edge of the canvas or the outline, that scrolls on. */
function scrollOn() {
  if (!drag?.ghost) return;
  for (const [part, scroll] of [[$("canvas"), panBy], [$("outline"), (dx, dy) => $("outline").scrollBy(0, dy)]]) {
    const { left, top, right, bottom } = part.getBoundingClientRect();
    const push = (at, low, high) => SCROLL_STEP * ((at > high - EDGE) - (at < low + EDGE));
    const [dx, dy] = [push(drag.x, left, right), push(drag.y, top, bottom)];
    const isInside = drag.x > left && drag.x < right && drag.y > top && drag.y < bottom;
    const isResting = performance.now() - drag.movedAt > 250;
    if (isInside && isResting && (dx || dy)) {
      scroll(dx, dy);
      aim();
    }
  }
  requestAnimationFrame(scrollOn);
}

function begin() {
  const { entry, node } = drag;
  if (node && !state.selection.includes(node.id)) select([node.id]);
  const name = entry ? nameOf(entry) : state.selection.length > 1 ? counted(state.selection.length, "node") : labelOf(node);
  drag.ghost = html("div", { class: "ghost" }, tile(entry ?? node), html("b", {}, name), html("small"));
  document.body.append(drag.ghost);
  document.body.classList.add("dragging");
  requestAnimationFrame(scrollOn);
}

function end(isDropped) {
  const ended = drag;
  drag = null;
  if (!ended?.ghost) return;
  ended.ghost.remove();
  document.body.classList.remove("dragging");
  showSpot(null);
  // The browser follows the release with a click.
  hasJustDropped = true;
  if (!isDropped || !ended.spot) return;
  const spot = { node: ended.spot.node, where: ended.spot.where };
  viewport.frame.focus({ preventScroll: true });
  if (ended.entry) add(ended.entry, spot);
  else edit("move", { nodes: state.selection, ...spot });
}

function press(event) {
  hasJustDropped = false;
  const [entry, node] = [entryAt(event.target), nodeAt(event.target)];
  if (event.button !== 0 || !event.isPrimary || !canEdit() || !(entry || node?.parent)) return;
  // The canvas is to stay where it is.
  event.stopPropagation();
  drag = { entry, node, x: event.clientX, y: event.clientY };
}

function move(event) {
  if (!drag || !event.isPrimary) return;
  if (!drag.ghost && Math.hypot(event.clientX - drag.x, event.clientY - drag.y) < THRESHOLD) return;
  if (!drag.ghost) begin();
  Object.assign(drag, { x: event.clientX, y: event.clientY, movedAt: performance.now() });
  aim();
}

function click(event) {
  if (hasJustDropped && event.detail) return;
  const [entry, node] = [entryAt(event.target), nodeAt(event.target)];
  const slot = event.target.closest("[data-slot]");
  if (entry && canEdit()) {
    $("outline").focus();
    add(entry);
  } else if (slot) {
    select([Number(slot.dataset.slot)]);
    askToAdd("", "inside");
  } else if (node && event.target.closest("[data-fold]") && node.children.length) {
    setFolded([node], !state.folded.has(node.id));
  } else if (node && event.detail === 2) {
    openOrEdit();
  } else if (node) {
    selectBy(event, node.id);
  }
}

function offerCommands(event) {
  const node = nodeAt(event.target);
  if (!node || drag?.ghost) return;
  event.preventDefault();
  end(false);
  if (!state.selection.includes(node.id)) select([node.id]);
  COMMANDS.all.run();
}

function cancel(event) {
  if (event.key !== "Escape" || !drag?.ghost) return;
  event.stopImmediatePropagation();
  end(false);
}

document.addEventListener("pointerdown", press, { capture: true });
document.addEventListener("pointermove", move);
document.addEventListener("pointerup", () => end(true));
document.addEventListener("pointercancel", () => end(false));
document.addEventListener("click", click);
document.addEventListener("contextmenu", offerCommands);
addEventListener("keydown", cancel, { capture: true });
