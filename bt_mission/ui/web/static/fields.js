// A form's field for one input, made from its type. It offers only what the robot would take.
import { html, setText } from "./dom.js";
import { capital } from "./words.js";

const NUMBERS = ["int", "float"];
let fieldsMade = 0;

const option = (value, text = value) => html("option", { value }, text);

/** Shows an error in `message`, beside its control. An empty text takes it back. */
export function setError(control, message, text) {
  setText(message, text);
  control.setAttribute("aria-invalid", Boolean(text));
}

function rangeText({ min = null, max = null }) {
  if (min === null) return max === null ? "" : `${max} or less`;
  return max === null ? `${min} or more` : `${min} to ${max}`;
}

/** `input` is as the robot describes it. Its `value` is text, as a tree file would spell it. */
export class Field {
  #error;
  #chips = null;
  #picked = [];

  /** Of an input's `places`, those that are not among the `configured` are listed apart. */
  constructor(input, value, configured = []) {
    this.input = input;
    const id = `field-${++fieldsMade}`;
    const isList = input.type.startsWith("list[");
    const offered = this.#offered();
    if (offered.length && isList) this.#makeList(offered, configured, value);
    else if (offered.length) this.#makeChoice(offered, configured, value);
    else this.#makeEntry(value);
    const hints = [input.description, rangeText(input), isList && !offered.length && "Put ; between the items"];
    const hint = hints
      .filter(Boolean)
      .map((text) => text.replace(/\.$/, ""))
      .join(". ");
    this.#error = html("small", { id: `${id}-error`, class: "error", role: "alert" });
    Object.assign(this.control, { id, required: input.required });
    this.control.setAttribute("aria-describedby", `${id}-hint ${id}-error`);
    this.element = html(
      "div",
      { class: "field", input: () => this.blame("") },
      html("label", { for: id }, capital(input.name.replaceAll("_", " "))),
      this.#chips,
      this.control,
      this.#error,
      html("small", { id: `${id}-hint` }, hint),
    );
  }

  get value() {
    if (!this.#chips) return this.control.value.trim();
    return this.#picked.some((item) => item.includes(";"))
      ? `json:${JSON.stringify(this.#picked)}`
      : this.#picked.join(";");
  }

  /** Whether it differs from what the robot takes if it is left out. */
  get isGiven() {
    return this.value !== "" && this.value !== this.input.default;
  }

  get json() {
    if (this.#chips && this.input.places?.length) return this.#picked;
    // A number that JavaScript would round goes as its text.
    return this.control.type === "number" && `${Number(this.value)}` === this.value ? Number(this.value) : this.value;
  }

  /** What is wrong with the value; empty if nothing. */
  get problem() {
    const { badInput, rangeUnderflow, rangeOverflow, stepMismatch } = this.control.validity;
    if (badInput) return "Enter a number.";
    if (rangeUnderflow || rangeOverflow) return `It must be ${rangeText(this.input)}.`;
    if (stepMismatch) return "Enter a whole number.";
    if (this.value || !this.input.required) return "";
    return this.control.tagName === "SELECT" ? "Choose one." : "Fill this in.";
  }

  blame(text) {
    setError(this.control, this.#error, text);
  }

  #offered() {
    const { type, places = [], choices = [] } = this.input;
    if (places.length) return places;
    return type === "bool" && !choices.length ? ["true", "false"] : choices;
  }

  #options(offered, configured) {
    const text = (value) => (this.input.type === "bool" ? ({ true: "Yes", false: "No" }[value] ?? value) : value);
    const options = (values) => values.map((value) => option(value, text(value)));
    const places = offered.filter((name) => configured.includes(name));
    if (!this.input.places?.length || [0, offered.length].includes(places.length)) return options(offered);
    return [
      html("optgroup", { label: "Places" }, options(places)),
      html("optgroup", { label: "Wherever this is now" }, options(offered.filter((name) => !places.includes(name)))),
    ];
  }

  #makeChoice(offered, configured, value) {
    const preset = this.input.default ?? "";
    // A default may be a pose, which no list has.
    const first = offered.includes(preset)
      ? []
      : [option(preset, preset || (this.input.required ? "Choose …" : "None"))];
    this.control = html("select", {}, first, this.#options(offered, configured));
    this.control.value = [preset, ...offered].includes(value) ? value : preset;
  }

  /** The items keep the order in which they are added, as the stops of a round must. */
  #makeList(offered, configured, value) {
    this.#chips = html("div", { class: "chips" });
    this.control = html("select", {}, option("", "Add …"), this.#options(offered, configured));
    const add = () => {
      if (this.control.value) this.#pick([...this.#picked, this.control.value]);
      this.control.value = "";
    };
    // On a closed list, each arrow key is a choice. So the keyboard adds with Enter.
    let isBrowsing = false;
    this.control.addEventListener("keydown", (event) => {
      isBrowsing = event.key !== "Enter";
      if (isBrowsing || !this.control.value) return;
      event.preventDefault();
      add();
    });
    this.control.addEventListener("keyup", () => (isBrowsing = false));
    this.control.addEventListener("change", () => isBrowsing || add());
    this.control.addEventListener("blur", add);
    const items = value ? value.split(";") : [];
    // A default that is not made of these names is left to the robot.
    this.#pick(items.every((item) => offered.includes(item)) ? items : []);
  }

  #pick(items) {
    this.#picked = items;
    const remove = (index) => {
      this.#pick(items.filter((_, other) => other !== index));
      this.control.focus();
      this.control.dispatchEvent(new Event("input", { bubbles: true }));
    };
    const chip = (item, index) =>
      html(
        "button",
        { type: "button", "aria-label": `Remove ${item}`, click: () => remove(index) },
        `${index + 1}. ${item} ✕`,
      );
    this.#chips.replaceChildren(...items.map(chip));
  }

  #makeEntry(value) {
    const { type, min, max } = this.input;
    const number = { type: "number", min, max, step: type === "int" ? 1 : "any" };
    this.control = html("input", NUMBERS.includes(type) ? number : { autocomplete: "off", autocapitalize: "none" });
    this.control.value = value;
  }
}

/** Shows each field's problem beside it, and gives the controls that have one. */
export function check(fields) {
  for (const field of fields) field.blame(field.problem);
  return fields.filter((field) => field.problem).map((field) => field.control);
}

export const givenIn = (fields) =>
  Object.fromEntries(fields.filter((field) => field.isGiven).map((field) => [field.input.name, field.json]));
