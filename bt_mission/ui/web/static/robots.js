// The list of robots, the chosen one's state and controls, and everyone's questions.
import { jobPath } from "./api.js";
import { $, changed, fill, html, list, setAttribute, setText } from "./dom.js";
import { confirmed, holdTaps, order } from "./orders.js";
import { badge, battery, robotName } from "./words.js";

const STEPS = { ArrowLeft: "previousSibling", ArrowUp: "previousSibling", ArrowRight: "nextSibling", ArrowDown: "nextSibling" };
// The hold and the queue's problems have notices of their own.
const OF_THE_QUEUE = ["disk_failing", "queue_held", "job_unloadable", "edit_not_in_force"];

const stateOf = (robot) => (robot.questions.length ? "asking" : robot.state);

export function showRobots(robots, chosen, choose) {
  $("robots").hidden = robots.every(({ name }) => name === chosen);
  // The list is one stop for Tab, so that a fleet does not stand between the keyboard and Pause.
  const stop = robots.some(({ name }) => name === chosen) ? chosen : robots[0]?.name;
  const make = ({ name }) => html("button", { click: () => choose(name), keydown: step });
  list($("robots"), robots, (robot) => robot.name, make, (button, robot) => {
    const work = [robot.mission, robot.queued && `${robot.queued} queued`].filter(Boolean).join(", ");
    setAttribute(button, "aria-current", robot.name === chosen);
    setAttribute(button, "tabindex", robot.name === stop ? 0 : -1);
    fill(button, [stateOf(robot), work, robot.battery], () => [
      html("span", {}, robotName(robot.name)), badge(stateOf(robot)),
      html("small", {}, work), battery(robot.battery),
    ]);
  });
  if (changed($("robots"), stop)) $("robots").querySelector("[tabindex='0']")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function step(event) {
  if (!(event.key in STEPS)) return;
  event.preventDefault();
  event.currentTarget[STEPS[event.key]]?.focus();
}

export function showRobot({ robot, queue }) {
  if (!changed($("robot"), [robot, queue?.problems])) return;
  const { name, state, mission, job } = robot;
  fill($("facts"), [name, stateOf(robot), robot.battery], () => [
    html("h2", {}, robotName(name)), badge(stateOf(robot)), battery(robot.battery),
  ]);
  const activity = [mission, robot.activity].filter(Boolean).join(" · ");
  const isUnfit = robot.alerts.some(({ kind }) => ["robot_silent", "disk_failing"].includes(kind));
  const resting = robot.serves && state === "idle" ? "Ready for a job" : "Standing by";
  setText($("activity"), activity || (isUnfit ? "Cannot work" : resting));
  $("activity").title = activity;
  setText($("situation"), robot.situation && `Robot: ${robot.situation}`);
  $("situation").title = robot.situation;
  const notices = [
    state === "silent" && ["bad", `${robotName(name)} has gone silent. What it is doing is unknown.`],
    ...robot.alerts.filter(({ kind }) => !(robot.serves && OF_THE_QUEUE.includes(kind))).map(({ message }) => ["bad", message]),
    robot.held && ["warn", `No job will start until you resume${robot.held === "paused" ? "." : `: ${robot.held}`}`],
    ...(queue?.problems ?? []).map((problem) => ["warn", problem]),
  ].filter(Boolean);
  if (notices.length !== $("notices").children.length) holdTaps();
  fill($("notices"), notices, () => notices.map(([tone, text]) => html("p", { class: `notice ${tone}` }, text)));

  const isPaused = state === "paused" || Boolean(robot.held);
  $("pause").disabled = state === "paused" || !(robot.serves || robot.run);
  $("resume").disabled = !isPaused;
  $("resume").classList.toggle("primary", isPaused);
  $("abort").disabled = !robot.run;
  for (const command of ["pause", "resume"]) {
    $(command).onclick = () => order(command, "POST", command, { robot: name });
  }
  // By its id where it has one, since the next job may begin while the dialog is open.
  const abort = job ? ["DELETE", jobPath(job)] : ["POST", "abort"];
  $("abort").onclick = () =>
    confirmed(`Abort ${mission}${name === "/" ? "" : ` on ${robotName(name)}`}? It cannot be resumed.`, "Abort", () => order("abort", ...abort, { robot: name }));
}

export function showQuestions(robots) {
  const asked = robots.flatMap((robot) => robot.questions.map((question) => ({ robot, ...question })));
  const keyOf = ({ robot, node, question, choices }) => JSON.stringify([robot.name, robot.run, node, question, choices]);
  if (changed($("questions"), asked.map(keyOf))) holdTaps();
  list($("questions"), asked, keyOf, questionCard);
  setText(document.querySelector("title"), asked.length ? `(${asked.length}) Question · Missions` : "Missions");
}

function questionCard({ robot, node, question, choices }) {
  let isSending = false;
  const answer = async (choice) => {
    if (isSending) return;
    isSending = true;
    const sent = await order("answer", "POST", "answer", { robot: robot.name }, { id: robot.job || robot.run, node, choice });
    setTimeout(() => (isSending = false), sent ? 500 : 0);
  };
  const button = (choice) => html("button", { class: "primary", click: () => answer(choice) }, choice);
  return html("section", { class: "card question" },
    html("div", {}, html("small", {}, `${robotName(robot.name)} asks, during ${robot.mission}`), html("h2", {}, question)),
    html("div", { class: "choices" }, choices.map(button)));
}
