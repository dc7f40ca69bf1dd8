// States, orders and times, as every view gives them.
import { html } from "./dom.js";

const TONES = {
  busy: ["running", "working"],
  good: ["done", "succeeded"],
  bad: ["failed", "silent", "needs help"],
  warn: ["paused", "interrupted", "suspended", "waiting", "stopping", "cancelling", "asking", "urgent"],
};

export const robotName = (namespace) => namespace.slice(1) || "Robot";
export const hasEnded = (job) => ["succeeded", "failed", "cancelled"].includes(job.state);
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function badge(state) {
  const tone = Object.keys(TONES).find((each) => TONES[each].includes(state)) ?? "";
  return html("span", { class: `badge ${tone}` }, state);
}

/** Why there is no list of jobs. The chosen robot's arrives a moment after its state. */
export function whyNoJobs(robot, otherwise) {
  if (robot.state === "silent") return "Unknown while the robot is silent.";
  if (robot.state === "starting") return "The robot is starting …";
  return robot.serves || robot.state === "unknown" ? "Asking the robot …" : otherwise;
}

export function battery(reading) {
  if (!reading) return html("span", { class: "battery" });
  const percent = Math.round(100 * reading.level);
  const gauge = html("i", { class: percent < 20 ? "bad" : percent < 35 ? "warn" : "good" });
  gauge.style.setProperty("--level", `${percent}%`);
  const text = `${percent} %${reading.charging ? " charging" : ""}`;
  return html("span", { class: "battery", role: "img", "aria-label": `Battery ${text}` }, gauge, text);
}

export function span(seconds) {
  if (seconds < 100) return `${seconds.toFixed(seconds < 10 ? 1 : 0)}\u00a0s`;
  return seconds < 6000 ? `${(seconds / 60).toFixed(1)}\u00a0min` : `${(seconds / 3600).toFixed(1)}\u00a0h`;
}

/** Such as "today 7:30" or "Mon, Jan 4, 7:30", by this device's clock. */
export function moment(seconds) {
  const date = new Date(1000 * seconds);
  const midnight = (day) => new Date(day).setHours(0, 0, 0, 0);
  const days = Math.round((midnight(date) - midnight(Date.now())) / 86_400_000);
  const time = { hour: "numeric", minute: "2-digit" };
  const near = ["yesterday", "today", "tomorrow"][days + 1];
  if (near) return `${near} ${date.toLocaleTimeString([], time)}`;
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleString([], { weekday: "short", day: "numeric", month: "short", year, ...time });
}

export const withoutFolder = (text) => text.replace(/(^|\s)\/\S*\/(?=[^\s/]+:\d+(: |\)|$))/g, "$1");

function valueText(value) {
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return value.join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Inputs or outputs, as pairs of a name and a short text. */
export const namedValues = (named) =>
  Object.entries(named).map(([name, value]) => [name.replaceAll("_", " "), valueText(value).slice(0, 200)]);

export const valuesText = (named) =>
  namedValues(named)
    .map((pair) => pair.join(": "))
    .join(", ");

/** Such as "Deliver (item: linen, to: ward_a)". */
export function orderText({ mission, inputs }) {
  return Object.keys(inputs).length ? `${mission} (${valuesText(inputs)})` : mission;
}
