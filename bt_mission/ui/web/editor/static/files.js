// The list of files and their trees, and what stands in the canvas's place when there is no tree.
import { $, fill, html } from "../dom.js";
import { commandButton } from "./commands.js";
import { button, sentence, tile } from "./parts.js";
import { showPlaces } from "./places.js";
import { allProblems } from "./problems.js";
import { difference } from "./saving.js";
import { goTo, on, state } from "./state.js";

let lastShown = "";

function rowsOf(file, errors) {
  const { view } = state;
  const row = (content, tree, className) => {
    const isCurrent = file.name === view.file && tree === view.tree && (className === "tree" || file.trees.length < 2);
    const attributes = { class: `line ${className}`, title: file.name, "aria-current": isCurrent && "page" };
    return html("li", {}, button(content.filter(Boolean), () => (file.name === view.site?.file ? showPlaces() : goTo({ file: file.name, tree })), attributes));
  };
  const [, folder, name] = file.name.match(/^(.*\/)?(.*)$/s);
  const count = errors.get(file.name) ?? 0;
  const heading = [
    html("span", { class: "words" }, html("b", {}, name), " ", html("small", {}, folder?.slice(0, -1))),
    file.isChanged && html("span", { class: "dot", role: "img", "aria-label": "changed" }),
    (count > 0 || file.isUnreadable) && html("span", { class: "badge bad", title: "Errors" }, count || "!"),
  ];
  const trees = file.trees.length > 1 && file.name === view.file ? file.trees : [];
  const treeRow = (tree, index) => row([tile({ kind: "Tree" }), html("span", { class: "words" }, tree || "No name")], index, "tree");
  return [row(heading, 0, "file"), ...trees.map(treeRow)];
}

function drawList() {
  const { files, file, tree } = state.view;
  const errors = new Map();
  for (const problem of allProblems()) if (problem.isError) errors.set(problem.file, (errors.get(problem.file) ?? 0) + 1);
  const hadFocus = $("files").contains(document.activeElement);
  fill($("files"), [files, file, tree, [...errors]], () => files.flatMap((each) => rowsOf(each, errors)));
  const current = $("files").querySelector("[aria-current]");
  if (hadFocus && !$("files").contains(document.activeElement)) current?.focus();
  if (lastShown !== `${file} ${tree}`) current?.scrollIntoView({ block: "nearest" });
  lastShown = `${file} ${tree}`;
}

function instead({ file, excerpt, problems }) {
  if (!file) return [html("h2", {}, "There is no tree file here yet"), commandButton("newFile")];
  if (!excerpt) return [html("h2", {}, `${file} has no trees`), commandButton("newTree")];
  const [{ text, where }] = problems;
  const lines = excerpt.map(([number, line]) => [where.endsWith(`:${number}`) ? "-" : " ", number, line]);
  return [
    html("h2", {}, `${file} cannot be read`),
    html("p", { class: "remark bad" }, `${where}: ${sentence(text)}`),
    lines.length > 0 && difference(lines),
    html("p", { class: "muted" }, "The file is left as it is. Mend it in a text editor, and it appears here by itself."),
  ];
}

on("problems", drawList);
on("view", () => {
  const { view } = state;
  $("instead").hidden = view.nodes.length > 0;
  if (!view.nodes.length) fill($("instead"), [view.file, view.excerpt, view.problems], () => instead(view));
});
