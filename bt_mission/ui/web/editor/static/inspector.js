// The form for what is selected: a node's name, ports and conditions.
import { $, fill, html, list } from "../dom.js";
import { commandButton } from "./commands.js";
import { field, isInForm } from "./fields.js";
import { forPort, forScript } from "./offers.js";
import { counted, prose, sentence, summary, tile } from "./parts.js";
import { cursor, edit, entryOf, on, state } from "./state.js";
import { treeForm } from "./tree-form.js";

const CONDITIONS = {
  _guard: "Fails, also while it runs, as soon as this is false",
  _while: "Is skipped, also while it runs, as soon as this is false",
  _skipIf: "Is skipped if this is true when it would start",
  _successIf: "Succeeds at once if this is true",
  _failureIf: "Fails at once if this is true",
  _onSuccess: "Runs after it has succeeded",
  _onFailure: "Runs after it has failed",
  _post: "Runs after either result",
  _onHalted: "Runs after it was halted",
};
const AUTOREMAP = { name: "_autoremap", type: "bool", choices: ["true", "false"], doc: "Shares all keys with the subtree" };
const UNKNOWN_PORT = { direction: "input", type: "", choices: [], default: "", doc: "" };

let shown = { subject: null };

/** Goes to the first port that needs a value, and else to the tree. */
export function focusFirstGap(after = null) {
  const inputs = [...$("inspector").querySelectorAll("input")];
  const gap = inputs.slice(inputs.indexOf(after) + 1).find((input) => !input.value && (input.required || input.ariaInvalid === "true"));
  if (gap) gap.focus();
  else if (after || !document.activeElement.closest("#canvas")) $("outline").focus();
}

export function focusField(label = null) {
  const labels = [...$("inspector").querySelectorAll("label[for]")];
  const wanted = labels.find((each) => (label ? each.textContent === label : each.closest(".ports"))) ?? labels[0];
  wanted?.closest("details")?.setAttribute("open", "");
  wanted?.control.focus();
  wanted?.control.select?.();
}

export const remarks = (problems) =>
  problems.map(({ text, isError }) => html("p", { class: `remark ${isError ? "bad" : "warn"}` }, sentence(text)));

export const formHeading = (node, title, subtitle) =>
  html("div", { class: "form-heading" }, tile(node), html("div", {}, html("h2", {}, title), html("small", {}, subtitle)));

export const noteField = (id) =>
  field({ label: "Note", placeholder: "A comment in the file", isCode: false, send: sender("note", id) });

function sender(name, id, more = {}) {
  return (read) => edit(name, () => ({ node: id, selection: [id], ...more, ...read() }), { keepsSelection: true });
}

function portsOf(node, entry) {
  const own = [...(entry?.ports ?? [])].sort((a, b) => b.required - a.required || (a.direction === "output") - (b.direction === "output"));
  if (node.calls && state.view.format === "4") own.push({ ...UNKNOWN_PORT, ...AUTOREMAP });
  // A field that is emptied stays for as long as it has the focus.
  const focused = isInForm(document.activeElement) ? document.activeElement.closest(".ports [data-port]")?.dataset.port : null;
  const names = new Set([...Object.keys(node.attributes), focused].filter(Boolean));
  const others = [...names].filter((name) => !Object.hasOwn(CONDITIONS, name) && !own.some((port) => port.name === name));
  return [...own, ...others.map((name) => ({ ...UNKNOWN_PORT, name }))];
}

function portField(id, port) {
  const facts = [port.direction === "output" && "output", port.type, port.required && "required"];
  const element = field({
    label: port.name,
    facts: facts.filter(Boolean).join(" · "),
    doc: port.doc,
    placeholder: port.default || (port.direction === "output" ? "{key}" : ""),
    offers: forPort(port),
    send: sender("set", id, { name: port.name }),
  });
  element.dataset.port = port.name;
  element.querySelector("input").required = Boolean(port.required);
  return element;
}

function nodeForm({ id }) {
  const [heading, general, ports] = [html("div", { class: "about" }), html("div"), html("div", { class: "ports" })];
  const name = field({ label: "Name", placeholder: "What it is for", isCode: false, send: sender("set", id, { name: "name" }) });
  const note = noteField(id);
  const scripts = Object.entries(CONDITIONS).map(([label, doc]) => [
    label,
    field({ label, doc, offers: forScript, send: sender("set", id, { name: label }) }),
  ]);
  const count = html("span", { class: "badge" });
  const conditions = html("details", {}, html("summary", {}, "Conditions and scripts ", count), scripts.map(([, each]) => each));
  conditions.open = Object.keys(cursor().attributes).some((each) => Object.hasOwn(CONDITIONS, each));
  const more = html("div", { class: "actions" });

  function update(isForced) {
    const node = state.nodes.get(id);
    const entry = entryOf(node);
    const all = portsOf(node, entry);
    const about = (port) => node.problems.filter((problem) => problem.port === port);
    const hasField = ({ port }) => Object.hasOwn(CONDITIONS, port) || all.some((each) => each.name === port);
    const others = node.problems.filter((problem) => !hasField(problem));
    fill(heading, [node.type, node.calls, node.line, entry?.doc], () => [
      formHeading(node, node.calls || node.type, `${node.kind} · line ${node.line}`),
      html("p", { class: "doc" }, prose(summary(entry?.doc ?? ""))),
    ]);
    fill(general, others, () => remarks(others));
    list(ports, all, (port) => `${node.type} ${node.calls} ${port.name}`, (port) => portField(id, port), (element, port) =>
      element.show(node.attributes[port.name] ?? "", about(port.name), isForced));
    name.show(node.name ?? "", [], isForced);
    note.show(node.note ?? "", [], isForced);
    for (const [label, each] of scripts) each.show(node.attributes[label] ?? "", about(label), isForced);
    count.textContent = scripts.filter(([label]) => node.attributes[label]).length || "";
    const isOpenEnded = Boolean(node.calls) || !entry;
    fill(more, [node.calls, isOpenEnded], () => [node.calls && commandButton("open"), isOpenEnded && commandButton("port")]);
  }
  return { parts: [heading, general, ports, more, html("hr"), name, note, conditions], update };
}

function severalForm() {
  const heading = html("h2");
  const actions = ["wrap", "extract", "disable", "copy", "cut", "duplicate", "delete"].map((name) => commandButton(name));
  const update = () => (heading.textContent = `${counted(state.selection.length, "node")} selected`);
  return { parts: [heading, html("div", { class: "actions" }, actions)], update };
}

function draw({ isTravel = false } = {}) {
  const node = cursor();
  const subject = state.selection.length > 1 ? "several" : node?.id;
  if (subject !== shown.subject) {
    const hadFocus = isInForm(document.activeElement);
    const make = subject === "several" ? severalForm : node?.parent ? nodeForm : treeForm;
    shown = { subject, ...(node ? make(node) : { parts: [], update() {} }) };
    $("inspector").replaceChildren(html("fieldset", { disabled: !state.view.isEditable }, shown.parts));
    $("inspector").scrollTop = 0;
    if (hadFocus) $("outline").focus();
  }
  shown.update(isTravel);
}

$("inspector").addEventListener("keydown", (event) => {
  if (event.key === "Escape") $("outline").focus();
  else if (event.key === "Enter" && event.target.tagName === "INPUT") focusFirstGap(event.target);
});
on("view selection", draw);
