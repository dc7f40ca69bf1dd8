// The engineer's view: the live tree or a job's replay, one node's values, and the blackboard.
import { act } from "./actions.js";
import { address, go } from "./address.js";
import { $, changed, fill, html, isAvailable, redraw, setAvailable, setHidden, setText } from "./dom.js";
import { LOOKS, TreeDrawing } from "./drawing.js";
import { replayOf, showClock } from "./replay.js";
import { badge, capital, hasEnded, orderText, withoutFolder } from "./words.js";

const HINT = "Tap a node for its values. In the picture, N and P go to the next and the previous.";
const drawing = new TreeDrawing($("tree-picture"), "The mission's tree", { toolbar: $("tree-tools"), onPick });
let drawn = null;
let shown = null;
let isSettingBreakpoint = false;

export function showTree(parts) {
  shown = parts;
  const { robot, queue } = parts;
  const replay = replayOf(robot.name, address().get("job"));
  const scene = replay ? replayScene(replay) : liveScene(parts);
  if (changed($("tree"), [robot.name, replay?.id])) drawing.reset();
  if (scene.tree !== drawn) drawing.draw((drawn = scene.tree));
  if (scene.tree) drawing.paint(scene.letters, scene.breakpoints, scene.focus);
  for (const id of ["tree-picture", "inspector"]) $(id).classList.toggle("stale", !replay && robot.state === "silent");
  fill($("tree-note"), [scene.title, scene.remark], () => [
    html("b", {}, scene.title),
    html("small", {}, scene.remark),
  ]);
  setText($("tree-hint"), scene.tree ? HINT : "");
  setHidden($("timeline"), !replay?.journal);
  if (replay?.journal) showClock(replay, queue?.sim_time);
  setHidden($("to-live"), !replay);
  setHidden($("last-job"), replay || !lastJob());
  setHidden($("step"), replay);
  setAvailable($("step"), robot.state === "paused" && Boolean(robot.run));
  showNode(scene, !replay && Boolean(robot.run));
  showBlackboard(scene);
}

const lastJob = () => shown.queue?.jobs.find((job) => hasEnded(job) && job.journal);
const joined = (...parts) => parts.filter(Boolean).join(" · ");

function liveScene({ robot, queue, tree, nodes, values }) {
  if (!tree || !nodes) {
    return { tree: null, title: robot.run || tree === undefined ? "Asking the robot …" : "No mission has run yet." };
  }
  const job = queue?.jobs.find(({ id }) => id === nodes.job);
  const tense =
    robot.state === "silent" ? "As last heard" : robot.run ? capital(nodes.state) : `Has ended: ${nodes.state}`;
  const known = values?.run === tree.run ? values : null;
  return {
    ...nodes,
    tree,
    focus: nodes.held_at,
    title: job ? orderText(job) : tree.name,
    remark: joined(tense, nodes.job && `job ${nodes.job}`, robot.situation),
    values: known && new Map(known.entries),
    omitted: known?.omitted,
  };
}

function replayScene(replay) {
  const { job, journal, error } = replay;
  if (!journal) return { tree: null, title: error ? `${capital(error)}.` : "Reading the journal …" };
  const { letters, notes, values, state } = replay.frame;
  return {
    tree: journal.tree,
    letters: letters.join(""),
    notes,
    values,
    breakpoints: [],
    focus: state === "failed" ? journal.failed_at : null,
    title: `Replay of ${orderText(job)}`,
    remark: joined(`Job ${job.id}`, ...journal.notes),
  };
}

/** The picked node, or until there is one the node at which the tree is. */
const inspected = () => (drawing.picked < 0 ? drawing.active : drawing.picked);

function showNode({ tree, letters, notes, values, breakpoints, held_at: heldAt }, isUnderWay) {
  setHidden($("node"), !tree);
  if (!tree) return;
  const index = inspected();
  const { label, source, ports } = tree.nodes[index];
  const state = index === heldAt ? "paused" : LOOKS[letters[index] ?? "I"][2];
  const note =
    index === heldAt ? "The mission is paused before this node." : (notes[index] ?? "").replace(/^suspended$/, "");
  const rows = ports.map(({ name, given, keys }) => [name, given, valuesOf(keys, given, values)]);
  fill($("node-facts"), [label, source, state, note, rows], () => [
    html("h2", {}, label, " ", badge(state)),
    html("p", { class: state.startsWith("failed") && "error" }, note),
    html("dl", { class: "values" }, rows.flatMap(portRow)),
    html("small", {}, withoutFolder(source)),
  ]);
  // While the tree moves on, a tap would land on whichever node is shown by then.
  setHidden($("breakpoint-row"), !isUnderWay || drawing.picked < 0);
  if (!isSettingBreakpoint) $("breakpoint").checked = breakpoints.includes(index);
}

/** A script's words that hold no value are not keys. */
function valuesOf(keys, given, values) {
  if (!values) return [];
  const shown = keys.filter(([key, entry]) => values.has(entry) || given.includes(`{${key}}`));
  return shown.map(([key, entry]) => (values.has(entry) ? `${key} = ${values.get(entry)}` : `${key} has no value`));
}

const portRow = ([name, given, values]) => [
  html("dt", {}, name),
  html(
    "dd",
    {},
    given,
    values.map((text) => html("b", {}, text)),
  ),
];

function showBlackboard({ tree, values, omitted }) {
  const entries = [...(values ?? [])].sort(([a], [b]) => a.includes("/") - b.includes("/") || a.localeCompare(b));
  fill($("blackboard"), entries, () => entries.flatMap(([key, value]) => [html("dt", {}, key), html("dd", {}, value)]));
  let note = omitted ? `${omitted} more entries were not sent.` : "";
  if (!entries.length) note = values || !tree ? "It is empty." : "Its values have not arrived.";
  setText($("blackboard-note"), note);
}

/** On a narrow screen the node's card is below the picture. */
function onPick() {
  redraw();
  $("node").scrollIntoView({ block: "nearest" });
}

async function setBreakpoint() {
  isSettingBreakpoint = true;
  const wanted = { run: drawn.run, node: inspected(), set: $("breakpoint").checked };
  await act("set the breakpoint", "POST", "breakpoints", { robot: shown.robot.name }, wanted);
  isSettingBreakpoint = false;
}

$("breakpoint").addEventListener("click", setBreakpoint);
$("step").addEventListener(
  "click",
  () => isAvailable($("step")) && act("step", "POST", "step", { robot: shown.robot.name }),
);
$("last-job").addEventListener("click", () => go({ robot: shown.robot.name, job: lastJob().id }));
$("to-live").addEventListener("click", () => go({ job: "" }));
