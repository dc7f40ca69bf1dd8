// For a working robot: the review before publishing or rolling back, and what the robots made of it.
import { fill, html, setText } from "../dom.js";
import { dialog } from "./dialogs.js";
import { button, counted, sentence, sign, toast } from "./parts.js";
import { degrees } from "./place-map.js";
import { difference } from "./saving.js";
import { ask } from "./server.js";
import { inTurn, reload } from "./state.js";

const POLL_MS = 400;
const PATIENCE_MS = 15000;
const MOST_ROWS = 500;
const SIGNS = { "+": "good", "-": "bad", " ": "" };
const MARKS = { good: "success", bad: "failure", warn: "problem" };

const section = (title, ...content) => html("section", { "aria-label": title }, html("h3", {}, title), ...content);
const line = (tone, title, text) => html("p", { class: "verdict" }, sign(tone, MARKS[tone]), html("span", {}, html("b", {}, title), " ", text));
const pose = ([x, y, yaw]) => `x ${x} m, y ${y} m, heading ${Math.round(degrees(yaw))}°`;
const robotName = (name) => (name === "/" ? "The robot" : name);

function row([mark, [depth, type, name, ports]]) {
  const words = html("span", {}, html("b", {}, type), name && ` ${name}`, ports && html("small", {}, ports));
  words.style.paddingLeft = `${1.1 * depth}rem`;
  return html("div", { class: SIGNS[mark] }, html("i", {}, mark), words);
}

function whatChanges({ trees, places, files }) {
  const ofTree = ({ rows }) => html("div", { class: "nodes" }, rows.slice(0, MOST_ROWS).map(row), rows.length > MOST_ROWS && html("p", { class: "empty" }, "And more."));
  const ofPlace = ({ name, before, after }) => [before && ["-", [0, "Place", name, pose(before)]], after && ["+", [0, "Place", name, pose(after)]]];
  const ofFile = ({ file, lines }) => html("details", {}, html("summary", {}, `The lines of ${file}`), difference(lines));
  const placeRows = places.flatMap(ofPlace).filter(Boolean);
  return section("What changes", trees.map(ofTree), places.length > 0 && ofTree({ rows: placeRows }), files.map(ofFile));
}

function jobsTouched({ jobs, unheard, robots }) {
  const title = ({ robot, mission, id, state }) => `${mission} (${[robots.length > 1 && robot, id, state].filter(Boolean).join(", ")}):`;
  const lines = [
    ...jobs.map((job) => line("warn", title(job), job.text)),
    ...unheard.map((name) => line("warn", robotName(name), "does not answer, so its jobs are not known.")),
  ];
  const none = robots.length ? "No waiting or running job is touched." : "No robot has been found, so its jobs are not known.";
  return section("Jobs that it touches", lines.length ? lines : html("p", { class: "muted" }, none));
}

/** Fills `host` with a mission's verdicts. Gives whether all of them hold. */
async function prove(mission, host, signal) {
  try {
    const { rules, findings, limit } = await ask("verdicts", mission, signal);
    const tones = { holds: "good", broken: "bad", unknown: "warn" };
    const lines = [
      ...rules.filter(({ word }) => word !== "holds").map(({ name, word, says }) => [tones[word], `${name} is ${word} (${says}).`]),
      ...findings.map(({ kind, text }) => [kind === "error" ? "bad" : "warn", sentence(text)]),
      ...(limit ? [["warn", "The search did not finish."]] : []),
    ];
    const held = rules.filter(({ word }) => word === "holds").map(({ name }) => name);
    const doubts = limit || findings.some(({ kind }) => kind !== "warning") || held.length < rules.length;
    if (held.length) lines.push(["good", `${counted(held.length, "rule")} ${held.length > 1 ? "hold" : "holds"}: ${held.join("; ")}.`]);
    if (!lines.length) lines.push(["good", "It has no rules, and no error was found."]);
    host.replaceChildren(...lines.map(([tone, text]) => line(tone, `${mission.name}:`, text)));
    return !doubts;
  } catch (error) {
    host.replaceChildren(line("warn", `${mission.name}:`, `Not proved: ${error.message}`));
    return false;
  }
}

/** A dialog whose button asks for `route`, and which then shows the outcome. */
function confirmation({ title, action, done, route, details }, ...content) {
  const error = html("p", { class: "error", role: "alert" });
  const body = html("div", { class: "scrolls" }, content.filter(Boolean));
  const cancel = button("Cancel", () => opened.close(), { autofocus: true });
  const confirm = button(action, carryOut, { class: "primary" });
  const opened = dialog(title, "review", body, error, html("div", { class: "actions" }, cancel, confirm));

  async function carryOut() {
    confirm.disabled = true;
    try {
      const { robots } = await ask(route, details);
      confirm.remove();
      setText(opened.querySelector("h2"), done);
      setText(cancel, "Close");
      cancel.focus();
      body.setAttribute("role", "status");
      followOutcome(robots, body, opened, performance.now());
    } catch (refusal) {
      setText(error, sentence(refusal.message));
    }
    reload();
  }

  return { opened, confirm };
}

async function followOutcome(before, host, opened, since) {
  const robots = await ask("robots").catch(() => []);
  const isLate = performance.now() - since > PATIENCE_MS;
  const outcomes = robots.map(({ name, library, problems }) => {
    const earlier = before.find((each) => each.name === name)?.library;
    if (library === null) return ["warn", name, "is silent or serves no jobs. It reads the files when it starts."];
    if (library === earlier) return ["warn", name, isLate ? "has not taken it up. Does it serve these files?" : "has not taken it up yet …"];
    return problems.length ? ["bad", name, `has read the files, and reports:\n${problems.join("\n")}`] : ["good", name, "has taken it up."];
  });
  fill(host, outcomes, () => [
    html("p", {}, "The files are written."),
    ...outcomes.map(([tone, name, text]) => line(tone, robotName(name), text)),
    !robots.length && line("warn", "No robot", "has been found."),
  ]);
  if (opened.open) setTimeout(() => followOutcome(before, host, opened, since), POLL_MS);
}

/** Opens the review. Throws the server's refusal. */
export async function review() {
  const shown = await ask("review");
  const { errors, missions, files, revision } = shown;
  if (!files.length) return toast("Nothing has changed");
  const hosts = missions.map(({ name }) => html("div", {}, html("p", { class: "verdict" }, html("span", { class: "spinner" }), `Proving ${name} …`)));
  const { opened, confirm } = confirmation(
    { title: "Publish to the robot", action: "Publish", done: "Published", route: "publish", details: { revision } },
    errors.length > 0 && section("Mend these errors first", errors.map((text) => line("bad", "", text))),
    whatChanges(shown),
    !errors.length && missions.length > 0 && section("Proofs", hosts),
    jobsTouched(shown),
  );
  confirm.disabled = true;
  if (!errors.length) proveAll(missions, hosts, opened, confirm);
}

async function proveAll(missions, hosts, opened, confirm) {
  const request = new AbortController();
  opened.addEventListener("close", () => request.abort());
  let allHold = true;
  for (const [index, mission] of missions.entries()) {
    if (opened.open && !(await prove(mission, hosts[index], request.signal))) allHold = false;
  }
  if (!allHold) Object.assign(confirm, { textContent: "Publish anyway", className: "danger" });
  confirm.disabled = false;
}

export function rollBack() {
  return inTurn(async () => {
    const last = await ask("last-publication");
    if (!last) return toast("There is no publication to roll back");
    const when = new Date(1000 * last.time).toLocaleString();
    const words = { title: "Roll back the last publication", action: "Roll back", done: "Rolled back" };
    const about = html("p", {}, `The files become what they were before ${when}.`);
    confirmation({ ...words, route: "roll-back", details: { id: last.id } }, about, whatChanges(last), jobsTouched(last));
  });
}
