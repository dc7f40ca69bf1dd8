// What failed most, and where the time went.
import { read } from "./api.js";
import { $, changed, html, setText } from "./dom.js";
import { order } from "./orders.js";
import { moment, span } from "./words.js";

const MOST_LEAVES = 10;
let robotShown = "";
let asked = 0;

const query = () => ({ since: $("since").value, ...($("scope").value === "one" && { robot: robotShown }) });
const spread = (times) => (times ? `${span(times.median)} / ${span(times.p95)}` : "–");
const reasons = (all) => all.slice(0, 3).map(({ count, text }) => `${count} × ${text}`);
const source = ({ file, line }) => file && `${file.split("/").at(-1)}:${line}`;

export function showReport({ robot }, everyone) {
  robotShown = robot.name;
  $("scope").hidden = everyone.length < 2;
  if (changed($("figures"), query())) load();
}

export const leaveReport = () => changed($("figures"), null);

async function load() {
  const turn = ++asked;
  $("figures").replaceChildren();
  setText($("report-note"), "Reading the journals …");
  const report = await read("report", query()).catch((error) => error);
  if (turn !== asked) return;
  if (report instanceof Error) return setText($("report-note"), `There is no report: ${report.message}.`);
  const pruned = report.without_journal ? ` ${report.without_journal} jobs have no journal, and count by mission only.` : "";
  const note = `As of ${moment(Date.now() / 1000)}. Times are the median / the 95th percentile.${pruned}`;
  setText($("report-note"), report.missions.length ? note : "There are no runs in this period.");
  const skipped = report.skipped.map((cause) => html("p", { class: "notice warn" }, `Left out: ${cause}`));
  $("figures").replaceChildren(...skipped, ...(report.missions.length ? figures(report) : []).filter(Boolean));
}

function figures({ missions, leaves }) {
  const sum = (key) => missions.reduce((total, mission) => total + mission[key], 0);
  const tile = (tone, value, title) => html("p", { class: tone }, html("b", {}, `${value}`), title);
  const most = (key) => leaves.filter((leaf) => leaf[key]).sort((a, b) => b[key] - a[key]).slice(0, MOST_LEAVES);
  return [
    html("div", { class: "tiles" },
      tile("", sum("runs"), "runs"), tile("good", sum("succeeded"), "succeeded"),
      tile(sum("failed") ? "bad" : "", sum("failed"), "failed"), tile("", span(sum("seconds")), "of work")),
    table("Missions", ["Mission", "Runs", "Succeeded", "Failed", "Cancelled", "Unfinished", "Waiting", "Working"], missions.map((each) =>
      [[each.name, ...reasons(each.other_reasons)], each.runs, each.succeeded, each.failed, each.cancelled, each.unfinished, spread(each.waiting), spread(each.working)])),
    table("What failed", ["Leaf", "Runs", "Failed", "Ended a run", "Recovered"], most("failed").map((each) =>
      [[each.label, source(each), ...reasons(each.reasons)], each.runs, each.failed, each.ended, each.recovered])),
    table("Where the time went", ["Leaf", "Runs", "Total", "Share", "Each"], most("seconds").map((each) =>
      [[each.label, source(each)], each.runs, span(each.seconds), `${Math.round((100 * each.seconds) / sum("seconds"))} %`, spread(each.working)])),
  ];
}

function table(title, heads, rows) {
  const row = ([[name, ...notes], ...cells]) => html("tr", {},
    html("th", { scope: "row" }, name, notes.map((note) => html("small", {}, note))),
    cells.map((cell, index) => html("td", { "data-title": heads[index + 1] }, `${cell}`)));
  const head = html("thead", {}, html("tr", {}, heads.map((text) => html("th", {}, text))));
  return rows.length > 0 && html("section", {}, html("h3", {}, title), html("table", {}, head, html("tbody", {}, rows.map(row))));
}

async function save() {
  const response = await order("make the table", "GET", "report.csv", query());
  if (!response) return;
  const href = URL.createObjectURL(await response.blob());
  html("a", { href, download: "report.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

$("refresh").addEventListener("click", load);
$("csv").addEventListener("click", save);
