// The dialogs: a question with a field, and a list to type in and pick from.
import { html, setText } from "../dom.js";
import { button, iconButton, sentence, stepped } from "./parts.js";

const MOST_SHOWN = 80;

/** Opens a dialog, which leaves the page when it closes. */
export function dialog(title, className, ...content) {
  const close = iconButton("close", "Close", () => opened.close());
  const heading = html("div", { class: "dialog-heading" }, html("h2", {}, title), close);
  const opened = html("dialog", { class: className, "aria-label": title, close: () => opened.remove() }, heading, ...content);
  opened.addEventListener("pointerdown", (event) => {
    const { left, right, top, bottom } = opened.getBoundingClientRect();
    const { clientX: x, clientY: y } = event;
    if (event.target === opened && (x < left || x > right || y < top || y > bottom)) opened.close();
  });
  document.body.append(opened);
  opened.showModal();
  return opened;
}

/** Asks for a text. If `submit` throws, the dialog stays and shows why. Gives what `submit` gave. */
export function askFor({ title, label, value = "", hint = "", action, type = "text", submit }) {
  const input = html("input", { type, value, autofocus: true, required: true, autocomplete: "off", spellcheck: "false" });
  const error = html("p", { class: "error", role: "alert" });
  const form = html("form", {}, html("label", {}, label, input), html("p", { class: "muted" }, hint), error);
  const cancel = button("Cancel", () => opened.close());
  form.append(html("div", { class: "actions" }, cancel, html("button", { class: "primary" }, action)));
  const opened = dialog(title, "", form);
  input.setSelectionRange(0, value.replace(/\.xml$/, "").length);
  return new Promise((resolve) => {
    let result;
    opened.addEventListener("close", () => resolve(result));
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      try {
        result = await submit(input.value.trim());
        opened.close();
      } catch (refusal) {
        setText(error, sentence(refusal.message));
      }
    });
  });
}

/**
 * Lets the user type, and pick one of `entries(query)`. Each entry has a `row()`, and may have `details()`.
 * The dialog stays until `onPick` is done, so that no key goes astray. Gives what that gave.
 */
export function pick({ title, placeholder, query = "", above = null, hint = "", entries, onPick }) {
  const input = html("input", {
    value: query,
    placeholder,
    autofocus: true,
    autocomplete: "off",
    spellcheck: "false",
    role: "combobox",
    "aria-label": placeholder,
    "aria-expanded": true,
    "aria-controls": "picks",
  });
  const options = html("div", { id: "picks", class: "scrolls", role: "listbox", "aria-label": title, tabindex: -1 });
  const details = html("div", { class: "details scrolls" });
  const results = html("div", { class: "results" }, options, details);
  const opened = dialog(title, "picker", input, above, results, html("p", { class: "keys" }, hint));
  input.setSelectionRange(query.length, query.length);
  let found = [];
  let active = 0;
  let listing = null;
  let isPicked = false;

  function activate(index) {
    options.children[active]?.setAttribute("aria-selected", false);
    active = index;
    details.replaceChildren(...(found[active]?.details?.() ?? []));
    if (!found[active]) return;
    options.children[active].setAttribute("aria-selected", true);
    input.setAttribute("aria-activedescendant", `pick-${active}`);
  }

  return new Promise((resolve) => {
    async function choose(event) {
      await listing;
      if (!found[active] || isPicked) return;
      isPicked = true;
      const result = await onPick(found[active], event);
      opened.close();
      resolve(result);
    }

    async function list() {
      const asked = input.value;
      const answer = await entries(asked.trim());
      if (asked !== input.value) return;
      found = answer.slice(0, MOST_SHOWN);
      const option = (entry, index) => {
        const hover = () => active === index || activate(index);
        const click = (event) => (activate(index), choose(event));
        return html("div", { id: `pick-${index}`, role: "option", pointermove: hover, click }, entry.row());
      };
      options.replaceChildren(...found.map(option));
      if (!found.length) options.append(html("p", { class: "empty" }, asked ? "Nothing matches." : "Type to search."));
      options.scrollTop = 0;
      activate(0);
    }

    input.addEventListener("input", () => (listing = list()));
    opened.addEventListener("close", () => isPicked || resolve());
    opened.addEventListener("keydown", (event) => {
      const next = event.target === input ? stepped(event.key, active, found.length) : undefined;
      if (next !== undefined) {
        activate(next);
        options.children[next].scrollIntoView({ block: "nearest" });
      } else if (event.key === "Enter" && event.target.tagName === "INPUT") choose(event);
      else return;
      event.preventDefault();
    });
    listing = list();
  });
}
