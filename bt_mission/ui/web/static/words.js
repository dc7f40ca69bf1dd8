// States, jobs and times, as every view gives them.
import { html } from "./dom.js";

const TONES = {
  running: "busy", succeeded: "good", failed: "bad", silent: "bad",
  paused: "warn", suspended: "warn", waiting: "warn", stopping: "warn", asking: "warn",
};

export const robotName = (namespace) => namespace.slice(1) || "Robot";
export const badge = (state) => html("span", { class: `badge ${TONES[state] ?? ""}` }, state);
export const hasEnded = (job) => ["succeeded", "failed", "cancelled"].includes(job.state);

/** Why there is no list of jobs. The chosen robot's arrives a moment after its state. */
export function whyNoJobs(robot, otherwise) {
  if (robot.state === "silent") return "Unknown while the robot is silent.";
  return robot.serves || robot.state === "unknown" ? "Asking the robot …" : otherwise;
}

export function battery(reading) {
  if (!reading) return html("span", { class: "battery" }, "no battery data");
  const percent = Math.round(100 * reading.level);
  const gauge = html("i", { class: percent < 20 ? "bad" : percent < 35 ? "warn" : "good" });
  gauge.style.setProperty("--level", `${percent}%`);
  const text = `${percent} %${reading.charging ? " charging" : ""}`;
  return html("span", { class: "battery", role: "img", "aria-label": `Battery ${text}` }, gauge, text);
}

export function span(seconds) {
  if (seconds < 100) return `${seconds.toFixed(1)} s`;
  return seconds < 6000 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function moment(seconds) {
  const date = new Date(1000 * seconds);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { dateStyle: isToday ? undefined : "medium", timeStyle: "short" });
}

export const withoutFolder = (text) => text.replace(/(^|\s)\/\S*\/(?=[^\s/]+:\d+(: |$))/, "$1");

function values(named) {
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  return Object.entries(named).map(([name, value]) => `${name}: ${text(value)}`).join(", ").slice(0, 300);
}

export function jobLines(job) {
  const facts = [
    job.id,
    job.priority && `priority ${job.priority}`,
    job.state === "queued" && job.at && `due ${moment(job.at)}`,
    job.state === "queued" && (job.every || job.until) && job.schedule,
    job.ended && moment(job.ended),
    job.ended && job.started && `took ${span(job.ended - job.started)}`,
    values(job.outputs),
  ];
  return [
    badge(job.state), html("b", {}, job.mission), " ", html("span", {}, values(job.inputs)),
    job.reason && html("small", { class: job.state === "failed" && "error" }, withoutFolder(job.reason)),
    html("small", {}, facts.filter(Boolean).join(" · ")),
  ];
}
