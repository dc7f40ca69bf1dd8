// The nodes that can be added: as a list to drag from, and as a dialog to type into.
import { $, html } from "../dom.js";
import { pick } from "./dialogs.js";
import { focusFirstGap } from "./inspector.js";
import { prose, stepped, summary, tile } from "./parts.js";
import { cursor, edit, labelOf, on, state } from "./state.js";

const GROUPS = ["Robot", "Your nodes", "Trees", "Controls", "Decorators", "Logic and data"];
// What most missions are made of comes first in its group.
const COMMON = [
  ...["Sequence", "Fallback", "At", "ApproachObject", "CloseGripper", "OpenGripper", "PutBack", "Ask", "Wait"],
  ...["SaySomething", "CheckBattery", "Recharge", "Finally", "SuspendingSequence", "RetryUntilSuccessful", "ForEach"],
  ...["Timeout", "Repeat", "ScriptCondition", "Script"],
];
const entries = new WeakMap();

export const nameOf = (entry) => entry.calls || entry.type;
export const entryAt = (element) => entries.get(element.closest("#palette button"));

function commonness(entry) {
  const index = COMMON.indexOf(entry.type);
  return index < 0 ? COMMON.length : index;
}

/** How well an entry matches what is typed; 0 if not at all. */
function score(entry, query) {
  const [name, word] = [nameOf(entry).toLowerCase(), query.toLowerCase().replaceAll(" ", "")];
  const initials = nameOf(entry).replace(/[^A-Z]/g, "").toLowerCase();
  const text = `${name} ${entry.doc}`.toLowerCase();
  const tests = [name === word, name.startsWith(word), initials.startsWith(word), name.includes(word)];
  tests.push(query.toLowerCase().split(" ").every((each) => text.includes(each)));
  return tests.includes(true) ? tests.length - tests.indexOf(true) : 0;
}

function matching(query) {
  const ownName = state.view?.nodes[0]?.name;
  return state.palette.nodes
    .filter((entry) => !entry.calls || entry.calls !== ownName)
    .map((entry) => [query ? score(entry, query) : 1, entry])
    .filter(([points]) => points)
    .sort(([a, first], [b, second]) => b - a || commonness(first) - commonness(second) || nameOf(first).localeCompare(nameOf(second)))
    .map(([, entry]) => entry);
}

/** Typing a place offers to drive there. */
function drivesTo(query) {
  const drive = state.palette.nodes.find((entry) => entry.type === "ApproachObject");
  const places = state.palette.places.filter((place) => query && place.toLowerCase().startsWith(query.toLowerCase()));
  return drive ? places.map((target) => ({ ...drive, attributes: { target }, doc: `Drive to ${target}.` })) : [];
}

const row = (entry) => [
  tile(entry),
  html("span", { class: "words" }, html("b", {}, nameOf(entry)), html("small", {}, prose(summary(entry.doc)))),
];

function documentation(entry) {
  const port = ({ name, type, direction, required, doc }) => {
    const facts = [direction !== "input" && direction, type, required && "required"].filter(Boolean).join(", ");
    return html("li", {}, html("code", {}, name), " ", html("small", {}, facts), html("p", {}, prose(doc)));
  };
  const paragraphs = entry.doc.split("\n\n").map((text) => html("p", {}, prose(text)));
  return [html("h3", {}, nameOf(entry)), ...paragraphs, html("ul", {}, entry.ports.map(port))];
}

const choices = (found) => found.map((entry) => ({ entry, row: () => row(entry), details: () => documentation(entry) }));
const spelt = ({ type, calls, attributes = {} }) => ({ type, calls, attributes });

/** Where a new node goes, unless the user says otherwise. */
export function usualSpot() {
  const node = cursor();
  const isInside = !node.parent || (node.hasRoom && !state.folded.has(node.id));
  return { where: isInside ? "inside" : "after", node: node.id };
}

/** Adds a node, and goes to the first port that it needs. */
export async function add(entry, spot = null) {
  if (await edit("add", () => ({ ...spelt(entry), ...(spot ?? usualSpot()) }))) focusFirstGap();
}

async function pickNode(options, name, details) {
  const onPick = ({ entry }, event) => edit(name, () => ({ ...spelt(entry), ...details(event) }));
  if (await pick({ placeholder: "Type a node's name, or what it does", ...options, onPick })) focusFirstGap();
}

export function askToAdd(query = "", usual = usualSpot().where) {
  const node = cursor();
  const spots = [node.parent && "before", node.parent && "after", node.takesChildren && "inside"].filter(Boolean);
  const radio = (where) =>
    html("label", {}, html("input", { type: "radio", name: "where", value: where, checked: where === usual }), where);
  const above = html("div", { class: "where", role: "radiogroup", "aria-label": "Where" }, "Add it", spots.map(radio), html("b", {}, labelOf(node)));
  const where = ({ shiftKey, altKey }) => (shiftKey ? "after" : altKey ? "before" : above.querySelector(":checked").value);
  const hint = "Enter adds it. Shift+Enter adds it after, and Alt+Enter before.";
  const found = (typed) => choices([...matching(typed), ...drivesTo(typed)]);
  const options = { title: "Add a node", query, above, hint, entries: found };
  return pickNode(options, "add", (event) => ({ where: where(event), node: cursor().id }));
}

export function askToWrap() {
  const found = (typed) => choices(matching(typed).filter((entry) => entry.takesChildren));
  return pickNode({ title: "Wrap in", entries: found }, "wrap", () => ({ nodes: state.selection }));
}

export function askToChange() {
  const node = cursor();
  const found = (typed) => choices(matching(typed).filter((entry) => entry.takesChildren || !node.children.length));
  return pickNode({ title: `Change ${labelOf(node)} to`, entries: found }, "change-type", () => ({ node: node.id }));
}

function draw() {
  const query = $("palette-filter").value.trim();
  const found = matching(query);
  const item = (entry) => {
    const title = entry.doc.replace(/(?<!\n)\n(?!\n)/g, " ").replaceAll("`", "");
    const element = html("button", { type: "button", tabindex: -1, title, "aria-label": nameOf(entry) }, row(entry));
    entries.set(element, entry);
    return element;
  };
  const group = (name) => {
    const members = found.filter((entry) => entry.group === name);
    return members.length ? [html("h3", {}, name), ...members.map(item)] : [];
  };
  $("palette").replaceChildren(...(query ? found.map(item) : GROUPS.flatMap(group)));
  if (!found.length) $("palette").append(html("p", { class: "empty" }, "No node matches."));
}

// The filter is the palette's one stop for Tab, and arrow keys go on from there.
$("palette-part").addEventListener("keydown", (event) => {
  const items = [...$("palette").querySelectorAll("button")];
  const next = stepped(event.key, items.indexOf(event.target), items.length);
  if (next !== undefined) items[next].focus();
  else if (event.key === "Enter" && event.target === $("palette-filter")) items[0]?.click();
  else return;
  event.preventDefault();
});
$("palette-filter").addEventListener("input", draw);
on("palette", () => queueMicrotask(draw));
