// The live tree. The server lays it out.
import { $, changed, fill, html, setText, svg } from "./dom.js";
import { Viewport } from "./viewport.js";

const LOOKS = {
  R: ["busy", "▶", "running"], r: ["warn", "‖", "suspended"],
  S: ["good", "✓", "succeeded"], s: ["good earlier", "✓", "succeeded earlier"],
  F: ["bad", "✕", "failed"], f: ["bad earlier", "✕", "failed earlier"],
  K: ["earlier", "»", "skipped"], k: ["earlier", "»", "skipped"], I: ["", "", "idle"],
};
const viewport = new Viewport($("tree-picture"), "The mission's tree", true);
let drawn = null;
let boxes = [];
let picked = null;

export function showTree({ robot, tree, nodes }) {
  if (tree !== drawn) draw(tree);
  $("tree-picture").classList.toggle("stale", robot.state === "silent");
  const tense = robot.state === "silent" ? "as last heard" : robot.run ? nodes?.state : `has ended: ${nodes?.state}`;
  setText($("tree-note"), tree && nodes ? `${tree.name}, ${tense}` : "No mission has run yet.");
  if (!tree || !nodes) return fill($("leaves"), null, () => []);
  if (changed(viewport, [nodes.letters, robot.name, tree.name, boxes.length]) || !boxes[0].hasAttribute("class")) paint(tree, nodes.letters);
  const told = Object.entries(nodes.notes).filter(([index]) => tree.nodes[index]).map(
    ([index, note]) => [tree.nodes[index].label, LOOKS[nodes.letters[index]][2], note]);
  const [atWork, others] = [true, false].map((wanted) => told.filter(([, state]) => (state === "running") === wanted));
  const lines = [...(picked ? [picked] : []), ...atWork, ...others, ["", "Tap a node for its source and ports."]];
  fill($("leaves"), lines, () => lines.map(([label, ...rest]) => html("li", {}, html("b", {}, label), " ", rest.filter(Boolean).join(": "))));
}

function draw(tree) {
  [drawn, picked] = [tree, null];
  boxes = (tree?.nodes ?? []).map(box);
  const lines = (tree?.nodes ?? []).filter(({ line }) => line.length).map(({ line }) => `M${line.join("L")}`);
  viewport.content.replaceChildren(svg("path", { class: "edge", d: lines.join("") }), ...boxes);
}

function box({ box: [x, y, width, height], rows, label, source, attributes }) {
  const ports = Object.entries(attributes).map(([name, value]) => `${name}="${value}"`).join(" ");
  return svg("g", { transform: `translate(${x} ${y})`, click: () => (picked = [label, source, ports]) },
    svg("rect", { width, height, rx: 7 }),
    svg("text", { class: "mark", x: 9, y: height / 2 + 5 }),
    rows.map((row, index) => svg("text", { class: !index && "type", x: 28, y: 18 + 16 * index }, row)));
}

function paint(tree, letters) {
  boxes.forEach((element, index) => {
    const [tone, mark] = LOOKS[letters[index] ?? "I"];
    if (!changed(element, letters[index])) return;
    element.setAttribute("class", `node ${tone}`);
    element.children[1].textContent = mark;
  });
  const all = tree.nodes.map((node) => node.box);
  const extreme = (pick, edge) => all.map(edge).reduce((a, b) => pick(a, b));
  const whole = [0, extreme(Math.min, ([, y]) => y), extreme(Math.max, ([x, , w]) => x + w), extreme(Math.max, ([, y, , h]) => y + h)];
  const active = [..."RrF"].map((letter) => letters.lastIndexOf(letter)).find((index) => index >= 0);
  const [x, y, width, height] = all[active ?? 0];
  viewport.show(whole, { least: 0.8, most: 1.25, focus: [x + width / 2, y + height / 2] });
}
