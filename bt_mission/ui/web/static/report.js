// What failed most, and where the time went.
import { act } from "./actions.js";
import { choiceOf, keepInAddress } from "./address.js";
import { read } from "./api.js";
import { $, changed, html, setHidden, setText } from "./dom.js";
import { capital, counted, moment, span } from "./words.js";

const MOST_STEPS = 10;
const RETRY_MS = 5000;
let query = {};
let isSimulated = false;
let asked = 0;
let retry;

const spread = (times) => (times ? `${span(times.median)} / ${span(times.p95)}` : "–");
const reasons = (all) =>
  all
    .filter(({ words }) => words)
    .slice(0, 3)
    .map(({ count, words }) => `${count} × ${words}`);
const source = ({ file, line }) => file && `${file.split("/").at(-1)}:${line}`;

export function showReport({ robot, queue }, everyone) {
  const isForAll = choiceOf($("scope"), "one") === "all";
  const period = choiceOf($("since"), "7d");
  query = { since: period === "all" ? "" : period, ...(!isForAll && { robot: robot.name }) };
  isSimulated = queue?.sim_time ?? robot.simulated;
  setHidden($("scope"), everyone.length < 2 && !isForAll);
  if (changed($("report"), query)) $("figures").replaceChildren();
  // A robot that comes or goes changes what can be read.
  const covered = isForAll ? everyone.map((each) => each.robot) : [robot];
  if (changed($("figures"), [query, covered.map(({ name, serves }) => [name, serves])])) load();
}

export const leaveReport = () => changed($("figures"), null);

async function load() {
  const turn = ++asked;
  clearTimeout(retry);
  setText($("report-note"), "Reading the journals …");
  const report = await read("report", query).catch((error) => error);
  if (turn !== asked) return;
  if (report instanceof Error) {
    // Journals that are on another machine will not turn up by themselves.
    if (report.status !== 404) retry = setTimeout(leaveReport, RETRY_MS);
    $("figures").replaceChildren();
    return setText($("report-note"), `There is no report: ${report.message}.`);
  }
  setText($("report-note"), report.missions.length ? remarks(report) : "There are no runs in this period.");
  const skipped = report.skipped.map((cause) => html("p", { class: "notice warn" }, `Left out: ${cause}`));
  $("figures").replaceChildren(...skipped, ...(report.missions.length ? figures(report) : []).filter(Boolean));
}

function remarks({ without_journal: pruned }) {
  return [
    `As of ${moment(Date.now() / 1000)}. Two times are the typical one and the slow one (median / 95th percentile).`,
    isSimulated && "Work is in simulated time, and waiting in real time.",
    pruned && `For ${counted(pruned, "job")}, only the result is still kept.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function figures({ missions, leaves }) {
  const sum = (key) => missions.reduce((total, mission) => total + mission[key], 0);
  const tile = (tone, value, title) => html("p", { class: tone }, html("b", {}, `${value}`), title);
  const most = (key) =>
    leaves
      .filter((leaf) => leaf[key])
      .sort((a, b) => b[key] - a[key])
      .slice(0, MOST_STEPS);
  const missionRow = (each) => [
    [each.name, ...reasons(each.other_reasons)],
    ...["runs", "succeeded", "failed", "cancelled", "unfinished"].map((key) => each[key]),
    spread(each.waiting),
    spread(each.working),
  ];
  const failureRow = (each) => [
    [capital(each.words), ...reasons(each.reasons), source(each)],
    ...["runs", "failed", "ended", "recovered"].map((key) => each[key]),
  ];
  const timeRow = (each) => [
    [capital(each.words), source(each)],
    each.runs,
    span(each.seconds),
    `${Math.round((100 * each.seconds) / sum("seconds"))} %`,
    spread(each.working),
  ];
  return [
    html(
      "div",
      { class: "tiles" },
      tile("", sum("runs"), sum("runs") === 1 ? "run" : "runs"),
      tile("good", sum("succeeded"), "done"),
      tile(sum("failed") ? "bad" : "", sum("failed"), "failed"),
      tile("", span(sum("seconds")), isSimulated ? "of simulated work" : "of work"),
    ),
    table(
      "Missions",
      ["Mission", "Runs", "Done", "Failed", "Cancelled", "Unfinished", "Waiting", "Working"],
      missions.map(missionRow),
    ),
    table("What failed", ["Step", "Runs", "Failed", "Ended a job", "Recovered"], most("failed").map(failureRow)),
    table("Where the time went", ["Step", "Runs", "Total", "Share", "Each"], most("seconds").map(timeRow)),
  ];
}

function table(title, heads, rows) {
  const row = ([[name, ...notes], ...cells]) =>
    html(
      "tr",
      {},
      html(
        "th",
        { scope: "row" },
        name,
        notes.map((note) => html("small", {}, note)),
      ),
      cells.map((cell, index) => html("td", { "data-title": heads[index + 1] }, `${cell}`)),
    );
  const head = html(
    "thead",
    {},
    html(
      "tr",
      {},
      heads.map((text) => html("th", {}, text)),
    ),
  );
  return (
    rows.length > 0 &&
    html("section", {}, html("h3", {}, title), html("table", {}, head, html("tbody", {}, rows.map(row))))
  );
}

async function save() {
  const response = await act("make the table", "GET", "report.csv", query);
  if (!response) return;
  const href = URL.createObjectURL(await response.blob());
  html("a", { href, download: "report.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

keepInAddress($("scope"), $("since"));
$("refresh").addEventListener("click", load);
$("csv").addEventListener("click", save);
