// A run in which the user gives each leaf's answer. The server plays it again for every click.
import { $, html } from "../dom.js";
import { isShown, onTab } from "./dock.js";
import { button, icon, sentence, TONES } from "./parts.js";
import { ask } from "./server.js";
import { bringIntoSight, focus, on, setMarks, state } from "./state.js";

const DISTURBANCES = { pause: "Pause and resume", restart: "Restart" };

const [controls, record] = [html("div", { class: "scrolls asking" }), html("div", { class: "scrolls record" })];
$("dry-run").append(controls, record);

let subject = null;
let revision = null;
let inputs = {};
/** Each has a leaf's `reply`, a `step` from outside, or both. */
let moves = [];
let last = null;
let request = null;

function restart() {
  if (JSON.stringify(subject) !== JSON.stringify(focus())) [inputs, last] = [{}, null];
  [subject, revision] = [focus(), state.view.revision];
  play([]);
}

async function play(next) {
  request?.abort();
  const { signal } = (request = new AbortController());
  const hadFocus = controls.contains(document.activeElement);
  const [replies, steps] = ["reply", "step"].map((part) => next.map((move) => move[part]).filter(Boolean));
  $("dry-run").setAttribute("aria-busy", true);
  moves = next;
  try {
    last = await ask("dry-run", { ...subject, inputs, replies, steps }, signal);
    const unset = last.inputs.filter(({ name, value, choices }) => !value && choices.length && !(name in inputs));
    for (const { name, choices } of unset) inputs[name] = choices[0];
    if (unset.length) return play(next);
    draw(last);
  } catch (error) {
    if (signal.aborted) return;
    setMarks(null);
    controls.replaceChildren(html("p", { class: "remark bad" }, sentence(error.message)), backAndAgain());
    record.replaceChildren(...inputFields(last?.inputs ?? []));
  }
  $("dry-run").removeAttribute("aria-busy");
  if (hadFocus) controls.querySelector("button:enabled").focus();
}

function take(move) {
  if (!$("dry-run").hasAttribute("aria-busy")) play([...moves, move]);
}

function answersFor({ choices, canRun }) {
  const answer = (status, given = {}) => {
    const typed = [...controls.querySelectorAll("[data-output]")].map((input) => [input.dataset.output, input.value]);
    const outputs = status === "success" ? { ...Object.fromEntries(typed), ...given } : {};
    return { status, outputs };
  };
  const option = (text, status, given) => ({ text, status, tone: TONES[status], click: () => take({ reply: answer(status, given) }) });
  const successes = choices.length ? choices.map((each) => option(each, "success", { answer: each })) : [option("Success", "success")];
  return [...successes, option("Failure", "failure"), ...(canRun ? [option("Running", "running")] : [])];
}

function fromOutside({ asked, tick, timers, events }) {
  if (asked && !asked.canRun) return [];
  const reply = asked && { status: "running" };
  const offer = (text, step) => button(text, () => take({ reply, step: { tick: tick + 1, ...step } }));
  return [
    ...timers.map(({ name, label }) => offer(sentence(`${label} is up`).slice(0, -1), { expire: name })),
    ...events.map((event) => offer(`Fire ${event}`, { fire: event })),
    ...Object.entries(DISTURBANCES).map(([name, text]) => offer(text, { [name]: true })),
  ];
}

const backAndAgain = () =>
  html(
    "div",
    { class: "actions" },
    button([icon("undo"), "Back"], () => play(moves.slice(0, -1)), { class: "quiet", disabled: !moves.length }),
    button("Start again", restart, { class: "quiet" }),
  );

function inputFields(fields) {
  const field = ({ name, value, choices }) => {
    const change = ({ target }) => {
      inputs[name] = target.value;
      play([]);
    };
    const shown = inputs[name] ?? value;
    const option = (each) => html("option", { selected: each === shown }, each);
    const control = choices.includes(shown) ? html("select", { change }, choices.map(option)) : html("input", { value: shown, change });
    return html("label", {}, `Input ${name}`, control);
  };
  return fields.length ? [html("div", { class: "given" }, fields.map(field))] : [];
}

function draw(run) {
  const { asked, ending } = run;
  const answers = asked ? answersFor(asked) : [];
  const outside = ending ? [] : fromOutside(run);
  const output = (name) => html("label", {}, `It writes ${name}`, html("input", { "data-output": name }));
  const tone = ending.startsWith("SUCCESS") ? "good" : "bad";
  const parts = [
    ending && html("p", { class: `remark ${tone}`, role: "status" }, ending),
    !ending && html("h3", { role: "status" }, asked ? `What does ${asked.text} answer?` : "The mission waits."),
    asked?.question && html("p", {}, `“${asked.question}”`),
    html("div", { class: "actions" }, answers.map((each) => button([icon(each.status), each.text], each.click, { class: `answer ${each.tone}` }))),
    asked?.outputs.length > 0 && html("div", { class: "given" }, asked.outputs.map(output)),
    outside.length > 0 && html("div", { class: "actions" }, html("small", {}, asked ? "Or, while it runs:" : "What happens?"), outside),
    backAndAgain(),
  ];
  controls.replaceChildren(...parts.filter(Boolean));
  const values = Object.entries(run.values).filter(([key]) => !run.inputs.some(({ name }) => name === key));
  record.replaceChildren(
    ...inputFields(run.inputs),
    html("p", { class: "values" }, values.map(([key, value]) => html("code", {}, `${key} = ${value}`))),
    html("ol", { reversed: true, "aria-label": "Trace, latest first" }, run.trace.toReversed().map((line) => html("li", {}, line))),
  );
  setMarks({ happened: run.nodes, current: asked?.node, answers: asked ? answers : null });
  if (asked) bringIntoSight(asked);
}

function leave() {
  request?.abort();
  setMarks(null);
}

onTab("dry-run", (isNow) => (isNow ? restart() : leave()));
on("view", () => {
  if (!isShown("dry-run")) return;
  const places = [subject, last?.asked, ...(last?.nodes ?? [])];
  const isInRun = places.some((place) => place?.file === state.view.file && place.tree === state.view.tree);
  if (state.view.revision !== revision || !isInRun) restart();
});
