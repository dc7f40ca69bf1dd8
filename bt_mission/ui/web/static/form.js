// The form for a new job, made from the chosen mission's inputs.
import { call } from "./api.js";
import { $, changed, fill, html, setText } from "./dom.js";
import { recall, remember } from "./memory.js";
import { hasEnded } from "./words.js";

const SENT_MS = 1500;
let robotShown = "";
let library = null;
let isBusy = false;
// By robot. A repeat with the same id is the same job, so an id lasts until a success or an edit.
const jobIds = new Map();
const results = new Map();

function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function showForm({ robot, marks, library: offered }) {
  if (robot.name !== robotShown) {
    [robotShown, library] = [robot.name, null];
    showResult();
  }
  library = offered ?? library;
  $("order-fields").hidden = !library;
  $("order-fields").disabled = !robot.serves;
  const lack = robot.state === "silent" ? "A silent robot takes no jobs." : robot.state === "unknown" ? "Asking the robot …" : "This robot runs one mission, and takes no jobs.";
  setText($("order-none"), !robot.serves ? lack : library ? "" : "Asking the robot for its missions …");
  if (library && changed($("mission"), library)) {
    const picked = $("mission").value || recall("mission");
    const names = library.missions.map(({ name }) => name);
    $("mission").replaceChildren(...names.map(option));
    // One with inputs is more likely meant for people than a helper tree is.
    const likely = library.missions.find(({ inputs }) => inputs.length)?.name ?? names[0];
    $("mission").value = names.includes(picked) ? picked : likely;
    showInputs(new Map(controls().map((control) => [control.name, control.value])));
  }
  if (library) showPickers(marks ?? []);
}

const option = (value) => html("option", { value }, value);
const controls = () => [...$("inputs").querySelectorAll("[name]")];

function showInputs(typed = new Map()) {
  const inputs = library.missions.find(({ name }) => name === $("mission").value)?.inputs ?? [];
  $("inputs").replaceChildren(...inputs.map((input) => {
    const control = controlFor(input);
    control.value = typed.get(input.name) ?? input.default ?? "";
    const field = control.type === "text" ? html("span", { class: "combo" }, control, pickerFor(control)) : control;
    return html("label", {}, input.name + (input.required ? " *" : ""), field, html("small", {}, input.description));
  }));
}

function controlFor({ name, type, required }) {
  const common = { name, required };
  if (type === "bool") return html("select", common, ["", "true", "false"].map(option));
  if (type === "int" || type === "float") return html("input", { ...common, type: "number", step: type === "int" ? 1 : "any" });
  return html("input", { ...common, autocomplete: "off", autocapitalize: "none", placeholder: "Pick or type" });
}

// A mission does not say which of its texts are places, so each has the list beside it.
function pickerFor(control) {
  const change = ({ target }) => target.value && (control.value = target.value);
  const picker = html("select", { "aria-label": `Pick a place or object for ${control.name}`, change });
  control.addEventListener("input", () => (picker.value = ""));
  return picker;
}

function showPickers(marks) {
  const objects = new Set(marks.filter(({ kind, name }) => kind === "object" && name).map(({ name }) => name));
  const groups = [["Places", library.places.map(({ name }) => name)], ["Objects", [...objects]]];
  const filled = groups.filter(([, names]) => names.length);
  for (const picker of $("inputs").querySelectorAll(".combo select")) {
    picker.hidden = !filled.length;
    fill(picker, filled, () => [option(""), ...filled.map(([label, names]) => html("optgroup", { label }, names.map(option)))]);
  }
}

function showResult() {
  const [textContent, className] = results.get(robotShown) ?? ["", ""];
  Object.assign($("order-result"), { textContent, className });
}

function say(robot, text, look = "muted") {
  results.set(robot, [text, look]);
  showResult();
}

function setBusy(busy) {
  isBusy = busy;
  $("send").setAttribute("aria-disabled", busy);
}

async function submit(event) {
  event.preventDefault();
  if (isBusy) return;
  const robot = robotShown;
  if (!jobIds.has(robot)) jobIds.set(robot, newId());
  const given = controls().filter((control) => control.value !== "");
  const job = {
    id: jobIds.get(robot),
    mission: $("mission").value,
    inputs: Object.fromEntries(given.map(({ name, value, type }) => [name, type === "number" ? Number(value) : value])),
    priority: Number($("priority").value),
    preempt: $("preempt").checked,
  };
  setBusy(true);
  say(robot, "Sending …");
  try {
    const taken = await (await call("POST", "jobs", { robot }, job)).json();
    if (hasEnded(taken)) say(robot, `This order had arrived before, and job ${job.id} has ended: ${taken.state}. Send it again for a new job.`, "error");
    else say(robot, `The robot has job ${job.id}.`);
    remember("mission", job.mission);
    await new Promise((done) => setTimeout(done, SENT_MS));
    jobIds.delete(robot);
  } catch (error) {
    const isInDoubt = !error.status || [500, 502, 504].includes(error.status);
    say(robot, isInDoubt ? `Not confirmed: ${error.message}. Send it again: it will not run twice.` : `Refused: ${error.message}`, "error");
  }
  setBusy(false);
}

$("order").addEventListener("submit", submit);
$("order").addEventListener("input", () => jobIds.clear());
// A key that is held down would send one job after another.
$("order").addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
$("mission").addEventListener("change", () => showInputs());
