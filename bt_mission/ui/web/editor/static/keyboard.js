// The keys of the outline and the canvas: moving about, typing to add, and the commands' shortcuts.
import { $ } from "../dom.js";
import { canRun, COMMANDS, paste } from "./commands.js";
import { askToAdd } from "./palette.js";
import { cursor, inTurn, select, selectBy, setFolded, shownNodes, state } from "./state.js";

const PAGE = 10;
// In a picture that grows downwards, children are below and siblings beside.
const TURNED = { ArrowDown: "ArrowRight", ArrowUp: "ArrowLeft", ArrowRight: "ArrowDown", ArrowLeft: "ArrowUp" };

const isTyping = (element) => element.matches("input, select, textarea");
const isInTree = (element) => element === document.body || element.matches("#outline, #canvas > svg");

function spelling({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  const isLetter = /^\p{L}$/u.test(key);
  const modifiers = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && (isLetter || key.length > 1) && "Shift"];
  return [...modifiers, isLetter ? key.toUpperCase() : key].filter(Boolean).join("+");
}

/** Where a key leads. On the canvas, up and down stay on one level, as the eye expects. */
function destination(key, isOnCanvas, isExtending) {
  const node = cursor();
  const staysLevel = isExtending || isOnCanvas;
  const row = shownNodes().filter((each) => !staysLevel || (isExtending ? each.parent === node.parent : each.depth === node.depth));
  const by = { ArrowUp: -1, ArrowDown: 1, PageUp: -PAGE, PageDown: PAGE, Home: -Infinity, End: Infinity }[key];
  if (by) return row[Math.max(0, Math.min(row.length - 1, row.indexOf(node) + by))];
  return key === "ArrowRight" ? node.children[0] : state.nodes.get(node.parent);
}

function navigate(event) {
  const isOnCanvas = event.target !== $("outline");
  const key = (isOnCanvas && state.downwards && TURNED[event.key]) || event.key;
  if (!/^(Arrow|Page|Home|End)/.test(key)) return false;
  const { shiftKey } = event;
  inTurn(() => {
    const node = cursor();
    const isFolded = state.folded.has(node.id);
    const canFold = !isFolded && !isOnCanvas && node.parent && node.children.length;
    if (key === "ArrowRight" && isFolded) setFolded([node], false);
    else if (key === "ArrowLeft" && canFold) setFolded([node], true);
    else selectBy({ shiftKey }, (destination(key, isOnCanvas, shiftKey) ?? node).id);
  });
  return true;
}

function handle(event) {
  const keys = spelling(event);
  const command = Object.values(COMMANDS).find((each) => each.keys?.includes(keys));
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  // A toolbar's button has the focus after a click, and the shortcuts are still meant for the tree.
  const isForTree = isInTree(event.target) || (event.target.closest(".tools") && event.key !== "Enter");
  if (command && (isForTree || (command.anywhere && (isChord || !isTyping(event.target))))) {
    // What it can do depends on the edits that are still under way.
    inTurn(() => void (canRun(command) && command.run()));
    return true;
  }
  if (!isForTree || isChord || !cursor()) return false;
  if (/^\p{L}$/u.test(event.key) && canRun(COMMANDS.add)) askToAdd(event.key);
  else if (event.key === "Escape") select([cursor().id]);
  else if (event.key === " " && isInTree(event.target)) setFolded([cursor()], !state.folded.has(cursor().id));
  else return isInTree(event.target) && navigate(event);
  return true;
}

function onKey(event) {
  if (!state.view || event.isComposing || !event.key || document.querySelector("dialog[open]") || !handle(event)) return;
  event.preventDefault();
  event.stopPropagation();
}

document.addEventListener("keydown", onKey, { capture: true });
document.addEventListener("paste", (event) => {
  if (isTyping(document.activeElement) || document.querySelector("dialog[open]") || !canRun(COMMANDS.paste)) return;
  event.preventDefault();
  paste(event.clipboardData.getData("text/plain"));
});
