// What `check` finds: at once in the open file, and a moment later in the others.
import { $, fill, html } from "../dom.js";
import { setBadge } from "./dock.js";
import { focusField } from "./inspector.js";
import { button, counted, sentence, sign } from "./parts.js";
import { ask } from "./server.js";
import { emit, goTo, on, state } from "./state.js";

const PAUSE_MS = 900;
const MOST_SHOWN = 300;

let ofAllFiles = [];
let checked = null;
let timer = 0;

/** The open file's problems first. */
export function allProblems() {
  const { problems, file, files } = state.view;
  const known = new Set(problems.map(({ where, text }) => where + text));
  const isElsewhere = (each) => each.file !== file && files.some(({ name }) => name === each.file);
  return [...problems, ...ofAllFiles.filter((each) => isElsewhere(each) && !known.has(each.where + each.text))];
}

async function visit(problem) {
  if (!problem.file || !(await goTo(problem))) return;
  if (problem.port) focusField(problem.port);
  else $("outline").focus();
}

function row(problem) {
  const words = html("span", { class: "text" }, sentence(problem.text));
  const content = [sign(problem.isError ? "bad" : "warn", "problem"), words, html("small", { class: "aside" }, problem.where)];
  return html("li", {}, button(content, () => visit(problem), { class: "line" }));
}

function draw() {
  const problems = allProblems();
  const errors = problems.filter((problem) => problem.isError).length;
  if (errors) setBadge("problems", counted(errors, "error"), "bad");
  else if (problems.length) setBadge("problems", counted(problems.length, "warning"), "warn");
  else setBadge("problems", "none", "good");
  const shown = problems.slice(0, MOST_SHOWN);
  fill($("problems"), [shown, problems.length], () => [
    html("ul", {}, shown.map(row)),
    !problems.length && html("p", { class: "empty" }, "No problems. Every edit is checked as you make it."),
    problems.length > shown.length && html("p", { class: "empty" }, `And ${problems.length - shown.length} more.`),
  ]);
  emit("problems");
}

async function checkAll() {
  const { revision } = state.view;
  try {
    ofAllFiles = await ask("check-all");
    checked = revision;
    draw();
  } catch (error) {
    // A later check takes the place of an outdated one, and a banner tells of a silent server.
    if (![0, 410].includes(error.status)) emit("failure", error);
  }
}

on("view", () => {
  draw();
  clearTimeout(timer);
  const { files, file, site, revision } = state.view;
  const hasOthers = files.some(({ name }) => name !== file && name !== site?.file);
  if (hasOthers && revision !== checked) timer = setTimeout(checkAll, PAUSE_MS);
});
