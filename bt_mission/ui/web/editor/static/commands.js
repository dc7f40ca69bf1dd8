// Everything that a user can do, in one table: the toolbars, the keys and the list of commands come from it.
import { html } from "../dom.js";
import { recall, remember } from "../memory.js";
import { askFor, pick } from "./dialogs.js";
import { focusField } from "./inspector.js";
import { askToAdd, askToChange, askToWrap, usualSpot } from "./palette.js";
import { button, counted, icon, toast } from "./parts.js";
import { showPlaces } from "./places.js";
import { rollBack } from "./publishing.js";
import { save } from "./saving.js";
import { ask } from "./server.js";
import { attempt, cursor, edit, exchange, focus, goTo, inTurn, select, selected, setFolded, state, turn } from "./state.js";

const isEditable = () => Boolean(state.view.isEditable);
const hasTree = () => state.view.nodes.length > 0;
const canAdd = () => isEditable() && hasTree();
const hasNodes = () => canAdd() && selected().some((node) => node.parent);
const hasOneNode = () => hasNodes() && state.selection.length === 1;
const nextSibling = () => state.nodes.get(cursor()?.parent)?.children[cursor().place + 1];
const onSelection = (name) => () => edit(name, () => ({ nodes: state.selection }));

/** `anywhere` keys also work in a field. The others are for the outline and the canvas. */
export const COMMANDS = {
  add: { text: "Add", title: "Add a node", icon: "add", keys: ["Insert"], can: canAdd, run: () => askToAdd() },
  wrap: { text: "Wrap", title: "Wrap in a parent", icon: "wrap", keys: ["Ctrl+G"], can: hasNodes, run: () => askToWrap() },
  unwrap: {
    text: "Unwrap",
    title: "Unwrap: keep only the children",
    keys: ["Ctrl+Shift+G"],
    can: () => hasOneNode() && cursor().children.length > 0,
    run: () => edit("unwrap", () => ({ node: cursor().id })),
  },
  change: { text: "Change type", icon: "change", keys: ["Ctrl+H"], can: hasOneNode, run: () => askToChange() },
  extract: { text: "Extract", title: "Extract a subtree", icon: "extract", keys: ["Ctrl+E"], can: hasNodes, run: extract },
  disable: { text: "Disable", title: "Disable or enable", icon: "disable", keys: ["Ctrl+/"], can: hasNodes, run: onSelection("disable") },
  duplicate: { text: "Duplicate", icon: "duplicate", keys: ["Ctrl+D"], can: hasNodes, run: onSelection("duplicate") },
  delete: { text: "Delete", icon: "delete", keys: ["Delete", "Backspace"], can: hasNodes, run: onSelection("delete") },
  copy: { text: "Copy", keys: ["Ctrl+C"], can: hasNodes, run: () => copy(false) },
  cut: { text: "Cut", keys: ["Ctrl+X"], can: hasNodes, run: () => copy(true) },
  // Its key is left to the browser, which then hands over the system's clipboard.
  paste: { text: "Paste", shown: "Ctrl+V", can: canAdd, run: () => paste("") },
  up: { text: "Move up", keys: ["Alt+ArrowUp"], can: hasNodes, run: () => shift("up") },
  down: { text: "Move down", keys: ["Alt+ArrowDown"], can: hasNodes, run: () => shift("down") },
  out: { text: "Move out of the parent", keys: ["Alt+ArrowLeft"], can: hasNodes, run: () => shift("out") },
  in: { text: "Move into the node above", keys: ["Alt+ArrowRight"], can: hasNodes, run: () => shift("in") },
  form: { text: "Go to the form", keys: ["Enter"], can: hasTree, run: () => focusField() },
  name: { text: "Name the node", keys: ["F2"], can: canAdd, run: () => (cursor().parent ? focusField("Name") : renameTree()) },
  port: { text: "Add a port", can: hasOneNode, run: addPort },
  open: { text: "Open the subtree", keys: ["Ctrl+Enter"], can: () => Boolean(cursor()?.calls), run: openOrEdit },
  extend: { text: "Select the next node too", shown: "Shift+Down", can: () => Boolean(nextSibling()), run: () => select([...state.selection, nextSibling().id]) },
  siblings: { text: "Select all siblings", keys: ["Ctrl+A"], can: hasNodes, run: selectSiblings },
  foldAll: { text: "Fold all", icon: "fold", keys: ["Ctrl+["], can: hasTree, run: () => setFolded(state.view.nodes.filter((node) => node.depth > 1), true) },
  unfoldAll: { text: "Unfold all", icon: "unfold", keys: ["Ctrl+]"], can: hasTree, run: () => setFolded(state.view.nodes, false) },
  turn: { text: "Turn the picture", icon: "turn", can: hasTree, run: turn },
  input: { text: "Add an input", keys: ["Ctrl+I"], can: canAdd, run: addInput },
  renameTree: { text: "Rename the tree", can: canAdd, run: renameTree },
  makeMain: { text: "Make it the main tree", can: () => canAdd() && !state.view.isMain, run: () => edit("make-main") },
  deleteTree: { text: "Delete the tree", can: canAdd, run: () => edit("delete-tree") },
  newTree: { text: "New tree", title: "New tree in this file", icon: "Tree", can: isEditable, run: newTree },
  newFile: { text: "New file", icon: "file", run: newFile },
  convert: { text: "Convert to format 4", can: () => ["3", "json"].includes(state.view.format), run: convert },
  undo: { text: "Undo", icon: "undo", keys: ["Ctrl+Z"], anywhere: true, can: () => Boolean(state.view.undo), run: () => travel("undo") },
  redo: { text: "Redo", icon: "redo", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], anywhere: true, can: () => Boolean(state.view.redo), run: () => travel("redo") },
  search: { text: "Search", title: "Search all files", icon: "search", keys: ["Ctrl+F"], anywhere: true, run: search },
  places: { text: "Places", title: "Places on the map", icon: "place", keys: ["Ctrl+M"], anywhere: true, can: () => Boolean(state.view.site), run: showPlaces },
  rollBack: { text: "Roll back", title: "Roll back the last publication", icon: "history", can: () => state.view.publishes, run: rollBack },
  save: { text: "Save", keys: ["Ctrl+S"], anywhere: true, run: () => save() },
  all: { text: "Commands", title: "All commands and their keys", icon: "more", keys: ["Ctrl+K", "?"], anywhere: true, run: listCommands },
};

export const canRun = (command) => state.view !== null && (command.can?.() ?? true);
const keysOf = ({ shown, keys }) => (shown ?? keys?.[0] ?? "").replace("Arrow", "");

/** A button for a command. In a toolbar it has an icon, and its text may be hidden. */
export function commandButton(name, isTool = false) {
  const command = COMMANDS[name];
  const title = [command.title ?? command.text, keysOf(command) && `(${keysOf(command)})`].join(" ").trim();
  const content = isTool ? [icon(command.icon), html("span", {}, command.text)] : command.text;
  const attributes = { title, class: isTool && "quiet", "aria-label": command.text, "data-command": isTool && name };
  return button(content, () => canRun(command) && command.run(), attributes);
}

/** Asks for a name, and makes an edit with it. A refusal is shown in the dialog. */
export function askToEdit(name, question, details = {}) {
  const submit = (value) => attempt(() => exchange("edit", { edit: name, name: value, ...details }));
  return askFor({ ...question, submit });
}

/** Goes into the tree that the selected node calls, or else to its form. */
export function openOrEdit() {
  const { calls } = cursor();
  if (!calls) return focusField();
  const own = state.view.files.find((file) => file.name === state.view.file);
  const home = [own, ...state.view.files].find((file) => file.trees.includes(calls));
  if (home) goTo({ file: home.name, tree: home.trees.lastIndexOf(calls) });
  else toast(`${calls} is in none of the editor's files.`, "warn");
}

function travel(route) {
  return inTurn(async () => {
    const label = state.view[route];
    if (!label) return;
    await exchange(route);
    toast(`${route === "undo" ? "Undone" : "Redone"}: ${label}`);
  });
}

// Whether the system's clipboard has our last copy. A page that came by plain HTTP cannot write it.
let isClipboardOurs = true;

function copy(isCut) {
  return inTurn(async () => {
    const nodes = state.selection;
    const text = await ask("copy", { ...focus(), nodes });
    remember("editor-clipboard", text);
    isClipboardOurs = await (navigator.clipboard?.writeText(text).then(() => true, () => false) ?? false);
    if (isCut) await exchange("edit", { edit: "delete", nodes });
    else toast(`Copied ${counted(nodes.length, "node")}`);
  });
}

export function paste(fromSystem) {
  const earlier = recall("editor-clipboard");
  return edit("paste", () => {
    // A copy that was still under way is the later one.
    const isCurrent = isClipboardOurs && earlier === recall("editor-clipboard");
    const text = isCurrent && fromSystem.includes("<") ? fromSystem : recall("editor-clipboard");
    return { text, ...usualSpot() };
  });
}

function shift(direction) {
  return edit("move", () => {
    const parent = state.nodes.get(cursor().parent);
    const places = selected().filter((node) => node.parent === parent?.id).map((node) => node.place);
    const [above, below] = [parent?.children[Math.min(...places) - 1], parent?.children[Math.max(...places) + 1]];
    const [node, where] = {
      up: [above, "before"],
      down: [below, "after"],
      out: [parent?.depth > 1 && parent, "after"],
      in: [above?.takesChildren && above, "inside"],
    }[direction];
    return node && { nodes: state.selection, node: node.id, where };
  });
}

function selectSiblings() {
  select(state.nodes.get(cursor().parent).children.map((node) => node.id));
}

function extract() {
  const hint = "The nodes become a tree of their own. A call with the keys that they use takes their place.";
  return askToEdit("extract", { title: "Extract a subtree", label: "Name of the new tree", hint, action: "Extract" }, { nodes: state.selection });
}

function renameTree() {
  const hint = "Every call of it, in every file, follows. Jobs and the configuration name it by themselves.";
  return askToEdit("rename-tree", { title: "Rename the tree", label: "New name", value: state.view.nodes[0].name, hint, action: "Rename" });
}

function newTree() {
  return askToEdit("add-tree", { title: `New tree in ${state.view.file}`, label: "Name of the new tree", action: "Create" });
}

function newFile() {
  const value = `${state.view.file.replace(/[^/]*$/, "")}mission.xml`;
  return askToEdit("new-file", { title: "New file", label: "File name", value, hint: "It is written when you save.", action: "Create" });
}

function convert() {
  const value = state.view.file.replace(/\.\w+$/, state.view.format === "json" ? ".xml" : "_v4.xml");
  const hint = `${state.view.file} stays as it is. The new file is written when you save.`;
  return askToEdit("convert", { title: "Convert to format 4", label: "File name", value, hint, action: "Convert" });
}

async function addInput() {
  select([]);
  const question = { title: "Add an input", label: "Name of the input", hint: "Such as: to, item or patience.", action: "Add" };
  if (await askToEdit("add-input", question)) [...document.querySelectorAll(".input")].at(-1).querySelector("select").focus();
}

async function addPort() {
  const node = cursor().id;
  const submit = (name) => attempt(() => exchange("edit", { edit: "set", node, name, value: `{${name}}` })).then(() => name);
  const name = await askFor({ title: "Add a port", label: "Name of the port", action: "Add", submit });
  if (name) focusField(name);
}

async function search() {
  const entry = (match) => {
    const file = state.view.files.find(({ name }) => name === match.file);
    const place = [state.view.files.length > 1 && match.file, file?.trees[match.tree]].filter(Boolean).join(" › ");
    const words = html("span", { class: "words" }, html("b", {}, match.text), html("small", {}, match.details));
    return { match, row: () => [words, html("small", { class: "aside" }, place)] };
  };
  const entries = async (query) => ((await inTurn(() => ask("search", { query }))) ?? []).map(entry);
  const placeholder = "Type a node, a name, a key or a place";
  if (await pick({ title: "Search all files", placeholder, entries, onPick: ({ match }) => goTo(match) })) document.getElementById("outline").focus();
}

async function listCommands() {
  const entries = (query) =>
    Object.values(COMMANDS)
      .filter((command) => command !== COMMANDS.all && canRun(command))
      .filter((command) => `${command.text} ${command.title ?? ""}`.toLowerCase().includes(query.toLowerCase()))
      .map((command) => ({
        command,
        row: () => [html("span", { class: "words" }, command.title ?? command.text), keysOf(command) && html("kbd", {}, keysOf(command))],
      }));
  const hint = "In the tree, type a node's name to add it. Arrow keys go from node to node, and with Shift select several.";
  const chosen = await pick({ title: "Commands", placeholder: "Type a command", hint, entries, onPick: ({ command }) => command });
  chosen?.run();
}
