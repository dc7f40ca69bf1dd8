// The form for a new job: the mission's inputs, when it is to run, and how urgent it is.
import { $, changed, fill, html, list, redraw, setHidden, setText } from "./dom.js";
import { check, Field, givenIn, setError } from "./fields.js";
import { recall, remember } from "./memory.js";
import { forget, send, unconfirmed } from "./outbox.js";
import { capital, hasEnded, moment, orderText, whyNoJobs } from "./words.js";

const URGENCIES = {
  normal: { hint: "", job: {} },
  next: { hint: "Goes ahead of the normal jobs that wait.", job: { priority: 50 } },
  interrupt: { hint: "Interrupts the job under way, as soon as that is safe.", job: { priority: 100, preempt: true } },
};
const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const DOUBLE_TAP_MS = 1500;
const RESULT_MS = 10_000;
const [when, urgency] = [".when", ".urgency"].map((name) => $("order").elements[name]);
let robotShown = "";
let library = null;
let fields = [];
// The last order, until the form is edited: a second tap on it is a slip, and no second order.
let untouched = null;
let result = null;

export function showForm({ robot, queue, library: offered }) {
  if (robot.name !== robotShown) {
    [robotShown, library, untouched] = [robot.name, null, null];
    resetOptions();
  }
  library = offered ?? library;
  setHidden($("order-fields"), !library);
  $("order-fields").disabled = !robot.serves;
  const lack =
    robot.state === "silent"
      ? "A silent robot takes no jobs."
      : whyNoJobs(robot, "This robot runs one mission, and takes no jobs.");
  setText($("order-none"), robot.serves && library ? "" : lack);
  if (library && changed($("mission"), library)) showMissions();
  showOptions(queue);
  showUnconfirmed(queue);
  showResult(queue);
}

function showMissions() {
  const picked = $("mission").value || recall("mission");
  const names = library.missions.map(({ name }) => name);
  $("mission").replaceChildren(...names.map((name) => html("option", { value: name }, name)));
  // One with inputs is more likely meant for people than a helper tree is.
  const likely = library.missions.find(({ inputs }) => inputs.length)?.name ?? names[0];
  $("mission").value = names.includes(picked) ? picked : likely;
  showInputs($("mission").value === picked ? fields : []);
}

/** What was entered in the `earlier` fields stays, where it is still valid. */
function showInputs(earlier) {
  const inputs = library.missions.find(({ name }) => name === $("mission").value)?.inputs ?? [];
  const typed = new Map(earlier.filter((field) => field.isGiven).map((field) => [field.input.name, field.value]));
  const places = library.places.map(({ name }) => name);
  fill($("inputs"), [$("mission").value, inputs], () => {
    fields = inputs.map((input) => new Field(input, typed.get(input.name) ?? input.default ?? "", places));
    return fields.map((field) => field.element);
  });
}

function showOptions(queue) {
  setHidden($("later"), when.value !== "later");
  setHidden($("repeat"), when.value !== "repeat");
  setText($("zone"), zoneNote(queue?.utc_offset));
  setText($("urgency-hint"), URGENCIES[urgency.value].hint);
  const urgently = urgency.value === "normal" ? "" : " urgently";
  setText($("send"), when.value === "now" ? `Send the robot${urgently}` : "Schedule it");
}

/** A repeating job keeps to the robot's clock, and many robots are left on UTC. */
function zoneNote(offset) {
  const [, sign, hours, minutes] = offset?.match(/^([+-])(\d\d)(\d\d)/) ?? [];
  const ahead = (sign === "-" ? -1 : 1) * (60 * hours + Number(minutes)) + new Date().getTimezoneOffset();
  if (!ahead) return "";
  const difference = `${Math.abs(ahead) / 60} h ${ahead > 0 ? "ahead of" : "behind"}`;
  return `This is by the robot's clock, which is ${difference} this device's.`;
}

function showUnconfirmed(queue) {
  const robot = robotShown;
  const hasArrived = ({ id }) => Boolean(queue?.jobs.some((job) => job.id === id));
  const card = (job) => {
    const again = html("button", { type: "button", click: () => deliver(robot, job) }, "Send again");
    const dismiss = html("button", { type: "button", click: () => forget(job.id) }, "Dismiss");
    const text = hasArrived(job)
      ? `The reply was lost, but the robot did get ${orderText(job)}.`
      : `Not confirmed: ${orderText(job)}. Send it again: it will not run twice.`;
    return html(
      "div",
      { class: "notice warn" },
      text,
      html("div", { class: "buttons" }, !hasArrived(job) && again, dismiss),
    );
  };
  list($("unconfirmed"), unconfirmed(robot), (job) => `${job.id} ${hasArrived(job)}`, card);
}

/** Good news goes when its job has ended, or after a while. A refusal stays until the next edit. */
function showResult(queue) {
  const isOver = queue?.jobs.some((job) => job.id === result?.job && hasEnded(job));
  if (isOver || performance.now() > result?.until) result = null;
  const shown = result?.robot === robotShown ? result : null;
  setText($("order-result"), shown?.text ?? "");
  $("order-result").className = shown?.isError ? "error" : "muted";
}

function resetOptions() {
  [when.value, urgency.value] = ["now", "normal"];
}

const chosenDays = () => [...$("days").elements].filter((day) => day.checked).map((day) => day.value);
const chosenDate = () => new Date($("date").value).getTime() / 1000;

/** Shows what is wrong with the times, and gives the controls concerned. */
function checkTimes() {
  const repeats = when.value === "repeat";
  const problems = {
    date: when.value === "later" && !(chosenDate() > Date.now() / 1000) && "Give a date and time that have not passed.",
    time: repeats && !$("time").value && "Give a time.",
    days: repeats && !chosenDays().length && "Choose at least one day.",
  };
  for (const [id, problem] of Object.entries(problems)) setError($(id), $(`${id}-error`), problem || "");
  return Object.keys(problems)
    .filter((id) => problems[id])
    .map($);
}

function chosenTimes() {
  if (when.value === "later") return { at: chosenDate() };
  return when.value === "repeat" ? { at: $("time").value, on: chosenDays() } : {};
}

async function submit(event) {
  event.preventDefault();
  if (untouched && performance.now() < untouched.until) return;
  const [wrong] = [...check(fields), ...checkTimes()];
  if (wrong) return wrong.focus();
  const order = {
    mission: $("mission").value,
    inputs: givenIn(fields),
    ...chosenTimes(),
    ...URGENCIES[urgency.value].job,
  };
  const options = [when.value, urgency.value];
  const sent = (untouched = { until: Infinity });
  remember("mission", order.mission);
  // At once, so that the next order does not inherit them, however soon it comes.
  resetOptions();
  const error = await deliver(robotShown, order);
  sent.until = error ? 0 : performance.now() + DOUBLE_TAP_MS;
  if (error && untouched === sent) {
    [when.value, urgency.value] = options;
    blame(error);
  }
  redraw();
}

/** Gives the error, if there was one. */
async function deliver(robot, order) {
  const sending = (result = { robot, text: "Sending …" });
  try {
    const outcome = send(robot, order);
    redraw();
    const { job, isRepeat } = await outcome;
    // An order that failed meanwhile must not be hidden by one that did not.
    if (!result?.isError) result = { robot, ...receipt(job, isRepeat) };
  } catch (error) {
    if (!error.isInDoubt)
      result = { robot, text: `Not sent: ${orderText(order)}. ${capital(error.message)}`, isError: true };
    else if (result === sending) result = null;
    return error;
  } finally {
    redraw();
  }
}

function receipt(job, isRepeat) {
  const what = orderText(job);
  if (isRepeat && hasEnded(job)) {
    return {
      text: `${what} had arrived before, and has ended: ${job.label}. Send it again for a new job.`,
      isError: true,
    };
  }
  const until = performance.now() + RESULT_MS;
  if (isRepeat) return { text: `The robot has ${what}, once.`, job: job.id, until };
  const text = job.at
    ? `Scheduled: ${what}. ${job.every ? "The first run is" : "It runs"} ${moment(job.at)}.`
    : `Sent: ${what}.`;
  return { text, job: job.id, until };
}

function blame({ input, message }) {
  const field = fields.find((each) => each.input.name === input);
  if (!field) return;
  field.blame(capital(message.replace(/^.*?input '[^']*'[^:]*: /, "")));
  field.control.focus();
  result = null;
}

function edited({ target }) {
  untouched = null;
  if (result?.isError) result = null;
  const control = target.closest("#date, #time, #days");
  if (control) setError(control, $(`${control.id}-error`), "");
}

const dayBox = (day) => html("label", {}, html("input", { type: "checkbox", value: day, checked: "" }), capital(day));
$("days").append(...DAYS.map(dayBox));
$("order").addEventListener("submit", submit);
$("order").addEventListener("input", edited);
// A key that is held down would send one job after another.
$("order").addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
$("mission").addEventListener("change", () => showInputs([]));
