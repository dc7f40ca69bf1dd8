// Past jobs, each with its `why`.
import { jobPath, read } from "./api.js";
import { $, changed, html, list, setText } from "./dom.js";
import { hasEnded, jobLines, whyNoJobs, withoutFolder } from "./words.js";

const FIRST = 50;
const MOST = 10_000;
let latest = FIRST;
let jobs = [];
let asked = 0;
let robotShown = "";

export function showHistory({ robot, queue }) {
  if (robot.name !== robotShown) {
    [robotShown, latest] = [robot.name, FIRST];
    show([], "Asking the robot …");
  }
  const { succeeded = 0, failed = 0, cancelled = 0 } = queue?.counts ?? {};
  const total = succeeded + failed + cancelled;
  $("older").hidden = total <= jobs.length || !jobs.length || latest >= MOST;
  // Queued jobs count among the latest, but do not change the past.
  if (changed($("past"), [robot.name, queue ? total : whyNoJobs(robot), latest])) load(robot, queue);
}

async function load(robot, queue) {
  const turn = ++asked;
  if (!queue) return show([], whyNoJobs(robot, "This robot keeps no jobs."));
  try {
    const found = await read("jobs", { robot: robot.name, latest: Math.min(MOST, latest + robot.queued) });
    if (turn === asked) show(found.filter(hasEnded).sort((a, b) => b.ended - a.ended));
  } catch (error) {
    if (turn !== asked) return;
    show([], `The jobs could not be listed: ${error.message}`);
    setTimeout(() => changed($("past"), "to be tried again"), 2000);
  }
}

function show(found, note = "") {
  jobs = found;
  const wanted = jobs.filter((job) => [job.state, ""].includes($("outcome").value));
  list($("past"), wanted, (job) => `${job.robot} ${job.id}`, row);
  setText($("history-note"), note || (wanted.length ? "" : "There are no such jobs."));
}

function row(job) {
  const why = html("pre");
  const toggle = async ({ target }) => {
    if (!target.open) return;
    why.textContent = "Reading the journal …";
    const lines = await read(`${jobPath(job.id)}/why`, { robot: job.robot }).then(
      (found) => found.lines,
      ({ message }) => [...(job.reason ? [job.reason, ""] : []), `${message.charAt(0).toUpperCase()}${message.slice(1)}.`],
    );
    why.replaceChildren(...lines.map((line) => html("span", {}, `${withoutFolder(line)}\n`)));
  };
  return html("details", { toggle }, html("summary", { class: "job" }, html("div", {}, jobLines(job))), why);
}

$("outcome").addEventListener("change", () => show(jobs));
$("older").addEventListener("click", () => (latest = Math.min(MOST, 4 * latest)));
