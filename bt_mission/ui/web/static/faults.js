// In a simulation: a menu of faults to give the chosen robot.
import { act } from "./actions.js";
import { call } from "./api.js";
import { $, html, setHidden, setText } from "./dom.js";
import { check, Field, givenIn } from "./fields.js";
import { capital, robotName } from "./words.js";

let shown = null;
let target = "";
let kinds = [];
let fields = [];

export function showFaults(parts) {
  shown = parts;
  setHidden($("faults-open"), !parts.robot.simulated);
}

async function open() {
  target = shown.robot.name;
  kinds = (await (await act("list the faults", "GET", "faults"))?.json()) ?? [];
  if (!kinds.length) return;
  setText($("faults-title"), `Give ${target === "/" ? "the simulated robot" : robotName(target)} a fault`);
  $("fault-kind").replaceChildren(...kinds.map(({ name }) => html("option", { value: name }, capital(name))));
  showKind();
  $("faults").showModal();
}

function showKind() {
  const { description, parameters } = kinds[$("fault-kind").selectedIndex];
  fields = Object.entries(parameters).map(
    ([name, schema]) => new Field(inputOf(name, schema), `${schema.default ?? ""}`),
  );
  setText($("fault-about"), description);
  setText($("fault-result"), "");
  $("fault-fields").replaceChildren(...fields.map((field) => field.element));
}

/** A parameter's JSON Schema, as a mission's input. */
function inputOf(name, schema) {
  const { type, minimum, maximum, enum: choices } = schema.anyOf?.[0] ?? schema;
  const isNumber = [type].flat().includes("number");
  const preset = schema.default;
  const description = (schema.description ?? "").replace(/ Default: .*|`/g, "");
  return {
    name,
    type: isNumber ? "float" : "str",
    min: minimum,
    max: maximum,
    choices,
    description,
    required: false,
    default: `${preset ?? ""}`,
  };
}

async function inject(event) {
  event.preventDefault();
  const [wrong] = check(fields);
  if (wrong) return wrong.focus();
  const say = (textContent, className) => Object.assign($("fault-result"), { textContent, className });
  say("Sending …", "muted");
  try {
    const response = await call(
      "POST",
      "faults",
      { robot: target },
      { kind: $("fault-kind").value, ...givenIn(fields) },
    );
    say(capital((await response.json()).message), "notice good");
  } catch (error) {
    say(capital(error.message), "error");
  }
}

$("faults-open").addEventListener("click", open);
$("faults-close").addEventListener("click", () => $("faults").close());
$("fault-kind").addEventListener("change", showKind);
$("fault").addEventListener("submit", inject);
