// A labelled field that saves as it is typed, completes names, and shows its problems.
import { $, html, setText } from "../dom.js";
import { prose, sentence, stepped } from "./parts.js";

const MOST_OFFERS = 40;
let fields = 0;

/**
 * `offers(before)` gets the text before the caret. It gives the `part` of that to replace, and the
 * `options`, each with a `text` and a `kind`. `send(read)` has the value saved.
 */
export function field({ label, facts = "", doc = "", placeholder = "", isCode = true, offers = null, send }) {
  const id = `field-${++fields}`;
  const input = html("input", {
    id,
    placeholder,
    class: isCode && "code",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: `${!isCode}`,
    "aria-describedby": `${id}-problem ${id}-doc`,
  });
  const problem = html("p", { id: `${id}-problem`, class: "remark" });
  const frame = html("div", { class: "entry" }, input);
  const element = html(
    "div",
    { class: "port" },
    html("div", { class: "port-heading" }, html("label", { for: id }, label), html("small", {}, facts)),
    frame,
    problem,
    html("p", { id: `${id}-doc`, class: "doc" }, prose(doc)),
  );
  // The letters typed in one visit are one step of the history.
  let gesture = "";
  let isQueued = false;
  let unanswered = 0;

  async function save() {
    if (isQueued) return;
    isQueued = true;
    unanswered += 1;
    await send(() => {
      isQueued = false;
      return { value: input.value, gesture };
    });
    unanswered -= 1;
  }

  input.addEventListener("focus", () => (gesture = `${id} ${Math.random()}`));
  input.addEventListener("input", save);
  if (offers) complete(input, frame, offers, save);

  /** Shows what the file has. What is being typed stays, unless `isForced`. */
  element.show = (value, problems = [], isForced = false) => {
    const isInUse = unanswered > 0 || document.activeElement === input;
    if ((isForced || !isInUse) && input.value !== value) input.value = value;
    const isError = problems.some((each) => each.isError);
    setText(problem, problems.map((each) => sentence(each.text.replace(/^.*?, port '[^']+': /, ""))).join(" "));
    problem.className = `remark ${isError ? "bad" : "warn"}`;
    input.setAttribute("aria-invalid", isError);
  };
  return element;
}

function complete(input, frame, offers, save) {
  const popup = html("div", { id: `${input.id}-offers`, class: "offers scrolls", role: "listbox", tabindex: -1, hidden: true });
  let options = [];
  let part = "";
  let active = -1;
  frame.append(popup);
  const roles = { role: "combobox", "aria-autocomplete": "list", "aria-controls": popup.id, "aria-expanded": false };
  for (const [name, value] of Object.entries(roles)) input.setAttribute(name, value);

  function activate(index) {
    active = index;
    [...popup.children].forEach((option, each) => option.setAttribute("aria-selected", each === index));
    popup.children[index]?.scrollIntoView({ block: "nearest" });
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", `${popup.id}-${index}`);
  }

  function show(found) {
    options = found.slice(0, MOST_OFFERS);
    const option = ({ text, kind }, index) => {
      const attributes = { id: `${popup.id}-${index}`, role: "option", click: () => accept(index) };
      return html("div", attributes, html("code", {}, text), html("small", {}, kind));
    };
    popup.replaceChildren(...options.map(option));
    popup.hidden = !options.length;
    input.setAttribute("aria-expanded", options.length > 0);
    activate(-1);
  }

  /** With `isWhole`, all that could take the value's place, and else what completes it. */
  function open(isWhole) {
    const offered = offers(isWhole ? "" : input.value.slice(0, input.selectionStart));
    part = isWhole ? null : offered.part;
    const bare = (text) => text.toLowerCase().replace(/^[{']/, "");
    const typed = bare(offered.part);
    const found = offered.options.filter(({ text }) => bare(text).includes(typed) && (isWhole || text !== offered.part));
    show(found.sort((a, b) => bare(b.text).startsWith(typed) - bare(a.text).startsWith(typed)));
  }

  function accept(index) {
    const { text } = options[index];
    const caret = input.selectionStart;
    const closes = part !== null && /[}']$/.test(text) && input.value[caret] === text.at(-1);
    if (part === null) input.value = text;
    else input.setRangeText(text, caret - part.length, caret + closes, "end");
    show([]);
    save();
  }

  // A list is offered as a whole only for a value that is one of it, and so not for a script or a sentence.
  const isReplaceable = () => !input.value || offers("").options.some(({ text }) => text === input.value);
  input.addEventListener("input", () => open(false));
  input.addEventListener("focus", () => input.value || open(true));
  input.addEventListener("click", () => isReplaceable() && open(true));
  input.addEventListener("blur", () => show([]));
  popup.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    const next = stepped(event.key, active, options.length);
    if (next !== undefined) activate(next);
    else if (event.key === "ArrowDown") open(isReplaceable());
    else if (event.key === "Enter" && active >= 0) accept(active);
    else if (event.key === "Tab" && !event.shiftKey && options.length && (active >= 0 || part)) accept(Math.max(active, 0));
    else if (event.key === "Escape" && options.length) show([]);
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
}

/** A list to choose from, which looks like the fields. `options` has the text for each value. */
export function choice({ label, options, send }) {
  const id = `field-${++fields}`;
  const change = () => send(() => ({ value: select.value }));
  const option = ([value, text]) => html("option", { value }, text);
  const select = html("select", { id, change }, Object.entries(options).map(option));
  const element = html("div", { class: "port" }, html("div", { class: "port-heading" }, html("label", { for: id }, label)), select);
  element.show = (value) => {
    if (![...select.options].some((each) => each.value === value)) select.append(option([value, value]));
    select.value = value;
  };
  return element;
}

export const isInForm = (element) => $("inspector").contains(element);
