// What the page knows: the server's last view, and what is selected, folded and marked.
import { recall, remember } from "../memory.js";
import { ask } from "./server.js";

const MOST_FOLDS_KEPT = 5000;

export const state = {
  view: null,
  /** The view's nodes by id. Each has its `children`, `depth` and `problems` too. */
  nodes: new Map(),
  /** Ids. The last is the one that the keyboard is on. */
  selection: [],
  folded: new Set(JSON.parse(recall("editor-folded") || "[]")),
  /** Whether the picture grows downwards, as it does at first on an upright screen. */
  downwards: JSON.parse(recall("editor-downwards") || innerWidth < innerHeight),
  palette: { nodes: [], places: [], keys: [] },
  /** What a story or a dry run draws on the tree: { happened, current, answers }. */
  marks: null,
};

const listeners = new Map();
/** What the view's nodes look like, by the number that each has as its `face`. */
let faces = new Map();

/** Events: "view", "selection", "marks", "palette", "reveal", "checked", and "failure" with an error. */
export function on(events, listener) {
  for (const event of events.split(" ")) listeners.set(event, [...(listeners.get(event) ?? []), listener]);
}

export function emit(event, detail) {
  for (const listener of listeners.get(event) ?? []) listener(detail);
}

export const focus = () => ({ file: state.view?.file ?? "", tree: state.view?.tree ?? 0 });
export const cursor = () => state.nodes.get(state.selection.at(-1));
export const selected = () => state.selection.map((id) => state.nodes.get(id));
export const shownNodes = () => state.view.nodes.filter((node) => node.box);
export const labelOf = (node) => node.name || node.calls || (node.parent ? node.type : "This tree");
export const entryOf = (node) =>
  state.palette.nodes.find((entry) => (node.calls ? entry.calls === node.calls : entry.type === node.type));

export function* ancestors(node) {
  for (let each = state.nodes.get(node.parent); each; each = state.nodes.get(each.parent)) yield each;
}

export function select(ids) {
  const known = ids.filter((id) => state.nodes.has(id));
  state.selection = known.length ? known : state.view.nodes.slice(0, 1).map((node) => node.id);
  emit("selection");
  emit("reveal", state.selection.at(-1));
}

/** Selects as a click does: Ctrl adds or removes one, and Shift takes all from the first. */
export function selectBy({ ctrlKey, metaKey, shiftKey }, id) {
  if (ctrlKey || metaKey) {
    const others = state.selection.filter((each) => each !== id && state.nodes.get(each).parent);
    return select(state.selection.includes(id) ? others : [...others, id]);
  }
  if (!shiftKey) return select([id]);
  const [first, last] = [state.nodes.get(state.selection[0]), state.nodes.get(id)];
  const row = first.parent && first.parent === last.parent ? state.nodes.get(first.parent).children : shownNodes();
  const [from, to] = [row.indexOf(first), row.indexOf(last)];
  const between = row.slice(Math.min(from, to), Math.max(from, to) + 1).map((node) => node.id);
  select(from <= to ? between : between.reverse());
}

/** Draws what has happened to nodes, the latest last. With null, it clears the canvas. */
export function setMarks(marks) {
  state.marks = marks && { ...marks, latest: new Map(marks.happened.filter((each) => each.status).map((each) => [each.node, each])) };
  emit("marks");
}

export function statusOf(node) {
  const { status, text } = state.marks?.latest.get(node.id) ?? {};
  // The success of At's drive is not yet that of At.
  const isOfImpliedLeaf = status === "success" && node.children.length > 0 && !text.startsWith(node.type);
  return isOfImpliedLeaf ? undefined : status;
}

let queue = Promise.resolve();

/** Runs `work` once all earlier work is done. Gives its result, or undefined after a failure. */
export function inTurn(work) {
  queue = queue.then(work).catch((error) => {
    if (error.status === undefined) reportError(error);
    else emit("failure", error);
  });
  return queue;
}

/** As `inTurn`, but a failure is the caller's to show. */
export const attempt = (work) => new Promise((resolve, reject) => inTurn(() => work().then(resolve, reject)));

/** Asks for a new view, and shows it. Use it within `inTurn`. */
export async function exchange(route, more = {}, { keepsSelection = false } = {}) {
  const looks = () => ({ folded: [...state.folded], downwards: state.downwards, faces: [...faces.keys()] });
  let view = await ask(route, { ...focus(), selection: state.selection, ...looks(), ...more });
  if (!keepsSelection && unfoldAbove(view)) {
    const { file, tree, selection } = view;
    view = { ...view, ...(await ask("view", { file, tree, selection, ...looks() })) };
  }
  fillInFaces(view);
  if (view.palette && view.palette !== state.view?.palette) {
    state.palette = await ask("palette", { file: view.file });
    emit("palette");
  }
  // A large file is checked while it is drawn. Until then its nodes keep the problems that they had.
  const checking = view.problems ? null : ask("check", { file: view.file });
  view.problems ??= view.file === state.view?.file ? state.view.problems : await checking;
  take(view, keepsSelection ? state.selection : view.selection, route);
  if (!keepsSelection) emit("reveal", state.selection.at(-1));
  const problems = (await checking?.catch(() => askAgainLater(view))) ?? view.problems;
  if (JSON.stringify(problems) !== JSON.stringify(view.problems)) {
    view = { ...view, problems, notes: [] };
    take(view, state.selection, "check");
  }
  emit("checked");
  return view;
}

/** An edit changes few nodes, so the server sends only the faces that the page does not have. */
function fillInFaces(view) {
  const earlier = faces;
  faces = new Map(view.nodes.map(({ face }) => [face, earlier.get(face) ?? view.faces[face]]));
  for (const node of view.nodes) Object.assign(node, faces.get(node.face));
}

/** The edit is made, and only its check is missing. A view that looks old is renewed by the next poll. */
function askAgainLater(view) {
  view.revision = 0;
}

/** Makes an edit. `details` may be a function, which is asked when the earlier edits are done. */
export function edit(name, details = {}, options = {}) {
  return inTurn(() => {
    const given = typeof details === "function" ? details() : details;
    return given && exchange("edit", { edit: name, ...given }, options);
  });
}

export const reload = () => inTurn(() => exchange("view", {}, { keepsSelection: true }));

/** Goes to a file, to one of its trees, and to a node there. */
export function goTo({ file, tree = 0, node }) {
  return inTurn(() => exchange("view", { file, tree, selection: node ? [node] : [] }));
}

/** Brings a node into sight, wherever it is, and leaves the selection alone. */
export async function bringIntoSight(place) {
  if (!place.node) return;
  if (!state.nodes.get(place.node)?.box) await goTo(place);
  emit("reveal", place.node);
}

export function setFolded(nodes, isFolded) {
  for (const node of nodes) {
    if (isFolded && node.children.length) state.folded.add(node.id);
    else state.folded.delete(node.id);
  }
  remember("editor-folded", JSON.stringify([...state.folded].slice(-MOST_FOLDS_KEPT)));
  const outermost = (node) => [node, ...ancestors(node)].findLast((each) => state.folded.has(each.id)) ?? node;
  state.selection = [...new Set(selected().map((node) => outermost(node).id))];
  return reload();
}

export function turn() {
  state.downwards = !state.downwards;
  remember("editor-downwards", state.downwards);
  return reload();
}

function unfoldAbove(view) {
  const before = state.folded.size;
  if (!before) return false;
  const parents = new Map(view.nodes.map((node) => [node.id, node.parent]));
  for (const id of view.selection) {
    for (let above = parents.get(id); above; above = parents.get(above)) state.folded.delete(above);
  }
  return state.folded.size < before;
}

function take(view, selection, route) {
  state.nodes = new Map();
  for (const node of view.nodes) {
    const parent = state.nodes.get(node.parent);
    node.children = [];
    node.problems = [];
    node.tone = undefined;
    node.depth = parent ? parent.depth + 1 : 0;
    node.place = parent?.children.length ?? 0;
    node.attributes ??= {};
    node.isOff = node.disabled || parent?.isOff;
    parent?.children.push(node);
    state.nodes.set(node.id, node);
  }
  for (const problem of view.problems) {
    const node = state.nodes.get(problem.node);
    node?.problems.push(problem);
    // A fold shows the problems that it hides.
    const shown = node && [node, ...ancestors(node)].find((each) => each.box);
    if (shown && shown.tone !== "bad") shown.tone = problem.isError ? "bad" : "warn";
  }
  state.view = view;
  const kept = selection.filter((id) => state.nodes.has(id));
  state.selection = kept.length ? kept : view.nodes.slice(0, 1).map((node) => node.id);
  emit("view", { isTravel: route === "undo" || route === "redo" });
}
