// The form for a tree as a whole: its inputs with their types, its keys and its places.
import { fill, html, list, setText } from "../dom.js";
import { askToEdit, commandButton } from "./commands.js";
import { choice, field } from "./fields.js";
import { formHeading, noteField, remarks } from "./inspector.js";
import { forList, places } from "./offers.js";
import { button, iconButton } from "./parts.js";
import { edit, labelOf, state } from "./state.js";

const TYPES = {
  "": "As it is used",
  place: "A place",
  "vector<place>": "A list of places",
  string: "Text",
  int: "A whole number",
  double: "A number",
  bool: "True or false",
};
const DIRECTIONS = { input: "Input", output: "Output", inout: "Both" };

function renameKey(old) {
  const hint = "It is renamed in this tree's ports and scripts, and in every call of the tree.";
  askToEdit("rename-key", { title: `Rename the key ${old}`, label: "New name", value: old, hint, action: "Rename" }, { old });
}

function renamePlace(old) {
  const hint = state.view.site ? "It is renamed in every tree, and in the configuration." : "It is renamed in every tree.";
  askToEdit("rename-place", { title: `Rename the place ${old}`, label: "New name", value: old, hint, action: "Rename" }, { old });
}

function inputCard({ id }, isOpen) {
  const current = () => state.view.inputs.find((input) => input.id === id);
  const send = (name) => (read) => edit("set-input", () => ({ node: id, name, ...read() }), { keepsSelection: true });
  const values = () => (current().type?.includes("place") ? places() : []);
  const defaults = () => current().choices?.split(";").map((text) => ({ text, kind: "" })) ?? values();
  const fields = {
    type: choice({ label: "Type", options: TYPES, send: send("type") }),
    direction: choice({ label: "Direction", options: DIRECTIONS, send: send("direction") }),
    description: field({ label: "Description", isCode: false, send: send("description") }),
    default: field({ label: "Default", placeholder: "None: each job must give it", offers: forList(defaults), send: send("default") }),
    choices: field({ label: "Choices", placeholder: "first;second", offers: forList(values), send: send("choices") }),
    min: field({ label: "Least", send: send("min") }),
    max: field({ label: "Most", send: send("max") }),
  };
  const [name, facts, problems] = [html("code"), html("small"), html("div")];
  const range = html("div", { class: "pair" }, fields.min, fields.max);
  const actions = html(
    "div",
    { class: "actions" },
    button("Rename", () => renameKey(current().name)),
    button("Remove", () => edit("delete-input", { node: id })),
  );
  const card = html("details", { class: "input", open: isOpen }, html("summary", {}, name, facts));
  card.append(html("div", { class: "pair" }, fields.type, fields.direction), fields.description, fields.default, fields.choices, range, actions);
  const element = html("div", {}, card, problems);
  element.show = (input, found, isForced) => {
    setText(name, input.name);
    const kind = input.choices?.replaceAll(";", ", ") || (input.type && (TYPES[input.type] ?? input.type).toLowerCase());
    setText(facts, [input.direction !== "input" && input.direction, kind, input.default && `default ${input.default}`].filter(Boolean).join(" · "));
    for (const [fact, each] of Object.entries(fields)) each.show(input[fact] ?? "", [], isForced);
    range.hidden = /place|string|bool/.test(input.type ?? "") && !input.min && !input.max;
    fill(problems, found, () => remarks(found));
  };
  return element;
}

function keyRow({ name, isWritten, isPlace }) {
  const isOpen = !isWritten && !state.palette.keys.includes(name) && !name.startsWith("@");
  const declare = () => edit("add-input", { name, type: isPlace ? "place" : "" });
  return html(
    "li",
    {},
    html("code", {}, name),
    isOpen && button("Make it an input", declare, { "aria-label": `Make ${name} an input` }),
    iconButton("rename", `Rename the key ${name}`, () => renameKey(name)),
  );
}

const placeRow = (name) =>
  html("li", {}, html("code", {}, name), iconButton("rename", `Rename the place ${name}`, () => renamePlace(name)));

export function treeForm({ id }) {
  const [heading, general, inputs, names, actions] = [html("div"), html("div"), html("div"), html("div"), html("div", { class: "actions" })];
  const explanation = html("p", { class: "doc" }, "What a job gives this mission. A node reads one as {name}.");
  const note = noteField(id);
  const atFirst = new Set(state.view.inputs.map((input) => input.id));

  function update(isForced) {
    const { view } = state;
    const tree = state.nodes.get(id);
    const declared = view.inputs.map((input) => input.name);
    const others = tree.problems.filter((problem) => !declared.includes(problem.port));
    const subtitle = view.isMain ? "The file's main tree" : "Tree";
    fill(heading, [tree.name, subtitle], () => [formHeading(tree, labelOf(tree), subtitle)]);
    fill(general, others, () => remarks(others));
    list(inputs, view.inputs, (input) => input.id, (input) => inputCard(input, !atFirst.has(input.id)), (card, input) =>
      card.show(input, tree.problems.filter((problem) => problem.port === input.name), isForced));
    const keys = view.keys.filter((key) => !declared.includes(key.name));
    const section = (title, rows) => (rows.length ? [html("h3", {}, title), html("ul", { class: "names" }, rows)] : []);
    fill(names, [keys, view.places], () => [...section("Keys", keys.map(keyRow)), ...section("Places", view.places.map(placeRow))]);
    note.show(tree.note ?? "", [], isForced);
    fill(actions, view.isMain, () => [commandButton("renameTree"), !view.isMain && commandButton("makeMain"), commandButton("deleteTree")]);
  }
  const add = html("div", { class: "actions" }, commandButton("input"));
  return { parts: [heading, general, html("h3", {}, "Inputs"), explanation, inputs, add, names, html("hr"), note, actions], update };
}
