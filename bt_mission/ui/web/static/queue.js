// The jobs that are under way, waiting or scheduled, and the latest that ended.
import { read } from "./api.js";
import { $, changed, redraw, setHidden, setText } from "./dom.js";
import { isScheduled, listJobs } from "./job.js";
import { hasEnded, whyNoJobs } from "./words.js";

const ENDED_SHOWN = 3;
const ROWS_AT_A_TIME = 100;
const RELOAD_MS = 1000;
// The robot pushes only the first of many waiting jobs. The rest are read on request.
let rest = { robot: "", rows: 0, jobs: [] };
let isReading = false;

export function showQueue(parts) {
  const { robot, queue } = parts;
  if (rest.robot !== robot.name || !queue) rest = { robot: robot.name, rows: 0, jobs: [] };
  const pushed = queue?.jobs ?? [];
  const ids = new Set(pushed.map(({ id }) => id));
  const isPartial = pushed.filter(({ state }) => state === "queued").length < robot.queued;
  if (isPartial && rest.rows && !isReading && changed($("more-queued"), [robot.name, queue.counts, rest.rows]))
    readRest(rest);
  const further = isPartial ? rest.jobs.filter(({ id }) => !ids.has(id)).slice(0, rest.rows) : [];
  const open = [...pushed, ...further].filter((job) => !hasEnded(job));
  const inLine = open.filter((job) => !isScheduled(job));
  const scheduled = open.filter(isScheduled);
  const ended = pushed.filter(hasEnded).slice(0, ENDED_SHOWN);
  listJobs($("queue"), inLine, parts);
  listJobs($("scheduled"), scheduled, parts);
  listJobs($("ended"), ended, parts);
  setHidden($("scheduled-title"), !scheduled.length);
  setHidden($("ended-title"), !ended.length);
  const unlisted = queue ? queue.counts.queued - open.filter(({ state }) => state === "queued").length : 0;
  setHidden($("more-queued"), !(unlisted > 0));
  setText($("more-queued"), `Show ${unlisted} more`);
  const nothing = inLine.length ? "" : "No job is waiting.";
  setText($("queue-note"), queue ? nothing : whyNoJobs(robot, "This robot has no queue."));
}

async function readRest(into) {
  isReading = true;
  try {
    const jobs = (await read("jobs", { robot: into.robot, latest: 0 })).filter(({ state }) => state === "queued");
    const due = (job) => (isScheduled(job) ? job.at : 0);
    into.jobs = jobs.sort((a, b) => due(a) - due(b) || b.priority - a.priority);
  } catch {
    changed($("more-queued"), "to be tried again");
  }
  redraw();
  setTimeout(() => (isReading = false), RELOAD_MS);
}

$("more-queued").addEventListener("click", () => (rest.rows += ROWS_AT_A_TIME));
