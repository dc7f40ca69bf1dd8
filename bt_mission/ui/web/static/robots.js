// The list of robots, and the chosen one's state and controls.
import { act, confirm } from "./actions.js";
import { $, changed, fill, html, isAvailable, list, setAttribute, setAvailable, setText } from "./dom.js";
import { whatStoppingDoes } from "./job.js";
import { badge, battery, orderText, robotName } from "./words.js";

const STEPS = {
  ArrowLeft: "previousSibling",
  ArrowUp: "previousSibling",
  ArrowRight: "nextSibling",
  ArrowDown: "nextSibling",
};
const WORDS = { running: "working", idle: "ready", unknown: "connecting", succeeded: "done", suspended: "interrupted" };
const AT_REST = {
  starting: "Starting up",
  paused: "Waits to be resumed",
  silent: "Not heard",
};
let shown = null;

function stateOf({ state, questions, notices, serves }) {
  if (state !== "silent" && notices.some(({ kind }) => kind !== "paused")) return "needs help";
  if (state === "running" && questions.length) return "asking";
  return state === "idle" && !serves ? state : (WORDS[state] ?? state);
}

function activityOf({ state, doing, serves, alerts }, master) {
  if (doing && state !== "starting") return doing;
  if (state !== "idle") return AT_REST[state] ?? "Standing by";
  if (alerts.some(({ kind }) => ["robot_silent", "disk_failing"].includes(kind))) return "Cannot work";
  if (master) return "Under a master control";
  return serves ? "Ready for a job" : "Standing by";
}

export function showRobots(robots, chosen, choose) {
  $("robots").hidden = robots.every(({ name }) => name === chosen);
  // The list is one stop for Tab, so that a fleet does not stand between the keyboard and Pause.
  const stop = robots.some(({ name }) => name === chosen) ? chosen : robots[0]?.name;
  const make = ({ name }) => html("button", { click: () => choose(name), keydown: step });
  list(
    $("robots"),
    robots,
    (robot) => robot.name,
    make,
    (button, robot) => {
      const work = [robot.mission, robot.queued && `${robot.queued} queued`].filter(Boolean).join(", ");
      setAttribute(button, "aria-current", robot.name === chosen);
      setAttribute(button, "tabindex", robot.name === stop ? 0 : -1);
      fill(button, [stateOf(robot), work, robot.battery], () => [
        html("span", {}, robotName(robot.name)),
        badge(stateOf(robot)),
        html("small", {}, work),
        battery(robot.battery),
      ]);
    },
  );
  if (changed($("robots"), stop)) {
    $("robots").querySelector("[tabindex='0']")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

function step(event) {
  if (!(event.key in STEPS)) return;
  event.preventDefault();
  event.currentTarget[STEPS[event.key]]?.focus();
}

export function showRobot(parts) {
  shown = parts;
  const { robot, master } = parts;
  const { name, state } = robot;
  if (!changed($("robot"), [robot, Boolean(master)])) return;
  fill($("facts"), [name, stateOf(robot), robot.battery], () => [
    html("h2", {}, robotName(name)),
    badge(stateOf(robot)),
    battery(robot.battery),
  ]);
  const activity = activityOf(robot, master);
  setText($("activity"), activity);
  $("activity").title = activity;
  setText($("load"), robot.carries);
  setAvailable($("pause"), state !== "paused" && Boolean(robot.serves || robot.run));
  setAvailable($("abort"), Boolean(robot.run));
}

/** It names the run, so that whatever begins while the dialog is open goes on. */
function abort({ robot: { name, mission, job, run, state, serves }, queue }) {
  const order = queue?.jobs.find(({ id }) => id === job);
  const isTidying = state === "stopping";
  const what = order ? orderText(order) : mission;
  const where = name === "/" ? "" : ` on ${robotName(name)}`;
  confirm({
    robot: name,
    title: isTidying ? `Stop tidying up after ${what}${where}?` : `Abort ${what}${where}?`,
    verb: isTidying ? "Stop at once" : "Abort",
    describe({ robot }) {
      if (robot.run !== run || (robot.state === "stopping") !== isTidying) return null;
      const errand = serves && !job && "This is what the robot does by itself while it has no job.";
      return [errand, ...whatStoppingDoes(robot, isTidying)];
    },
    action: () => act("abort", "POST", "abort", { robot: name }, { id: run }),
  });
}

$("pause").addEventListener("click", () => {
  if (isAvailable($("pause"))) act("pause", "POST", "pause", { robot: shown.robot.name });
});
$("abort").addEventListener("click", () => isAvailable($("abort")) && abort(shown));
