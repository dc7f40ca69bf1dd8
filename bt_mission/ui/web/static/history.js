// Past jobs. The robot filters and orders all of its jobs, and the page only shows them.
import { address, choiceOf, keepInAddress } from "./address.js";
import { call } from "./api.js";
import { $, changed, fill, html, redraw, setHidden, setText } from "./dom.js";
import { listJobs } from "./job.js";
import { whyNoJobs } from "./words.js";

const ENDED = ["succeeded", "failed", "cancelled"];
const PAGE = 50;
const RETRY_MS = 2000;
// What was found for one robot and one filter. `jobs` is null until the robot has answered.
let found = null;

export function showHistory(parts) {
  const { robot, queue, library } = parts;
  showMissions(library);
  const state = choiceOf($("outcome")) || ENDED.join();
  const query = { robot: robot.name, state, mission: choiceOf($("kind")), limit: PAGE };
  if (changed($("history"), [query, Boolean(queue)])) {
    found = { query, jobs: null, next: null, wanted: PAGE, error: "", isLoading: false };
  }
  const counts = ENDED.map((each) => queue?.counts[each]);
  if (queue && !found.isLoading && changed(found, [counts, found.wanted])) load(found);
  listJobs($("past"), found.jobs ?? [], parts);
  setHidden($("older"), !found.next);
  setText($("history-note"), queue ? note(found) : whyNoJobs(robot, "This robot keeps no jobs."));
}

/** A mission that has since been deleted can still be named in the address. */
function showMissions(library) {
  const offered = (library?.missions ?? []).map(({ name }) => name);
  const names = [...new Set([...offered, address().get("kind")])].filter(Boolean);
  fill($("kind"), names, () => [
    html("option", { value: "" }, "All missions"),
    names.map((name) => html("option", { value: name }, name)),
  ]);
}

function note({ jobs, error }) {
  if (error) return `The list may be incomplete: ${error}. Trying again …`;
  if (!jobs) return "Asking the robot …";
  return jobs.length ? "" : "There are no such jobs.";
}

/** From the newest on, since a job that has just ended moves all the others. */
async function load(into) {
  into.isLoading = true;
  try {
    const jobs = [];
    let after = "";
    do {
      const limit = Math.min(4 * PAGE, into.wanted - jobs.length);
      const response = await call("GET", "jobs", { ...into.query, limit, after });
      jobs.push(...(await response.json()));
      after = response.headers.get("Next-Page");
    } while (after && jobs.length < into.wanted);
    Object.assign(into, { jobs, next: after, error: "" });
  } catch (error) {
    into.error = error.message;
    setTimeout(() => changed(into, "to be tried again"), RETRY_MS);
  }
  into.isLoading = false;
  redraw();
}

keepInAddress($("outcome"), $("kind"));
$("older").addEventListener("click", () => (found.wanted = found.jobs.length + PAGE));
