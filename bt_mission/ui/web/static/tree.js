// The live tree. The server lays it out.
import { $, changed, fill, html, setText, svg } from "./dom.js";
import { Viewport } from "./viewport.js";

const LOOKS = {
  R: ["busy", "▶", "running"], r: ["warn", "‖", "suspended"],
  S: ["good", "✓", "succeeded"], s: ["good earlier", "✓", "succeeded earlier"],
  F: ["bad", "✕", "failed"], f: ["bad earlier", "✕", "failed earlier"],
  K: ["earlier", "»", "skipped"], k: ["earlier", "»", "skipped"], I: ["", "", "idle"],
};
const STEPS = { n: 1, p: -1 };
const HINT = "Tap a node for its source and ports. In the picture, the keys N and P go to the next and the previous.";
const viewport = new Viewport($("tree-picture"), "The mission's tree", true);
let drawn = null;
let boxes = [];
let picked = -1;
let active = 0;

const middle = ([x, y, width, height]) => [x + width / 2, y + height / 2];

export function showTree({ robot, tree, nodes }) {
  if (tree !== drawn) draw(tree);
  for (const part of ["tree-picture", "leaves"]) $(part).classList.toggle("stale", robot.state === "silent");
  const tense = robot.state === "silent" ? "as last heard" : robot.run ? nodes?.state : `has ended: ${nodes?.state}`;
  setText($("tree-note"), tree && nodes ? `${tree.name}, ${tense}` : robot.run || tree === undefined ? "Asking the robot …" : "No mission has run yet.");
  if (!tree || !nodes) return fill($("leaves"), null, () => []);
  if (changed(viewport, [nodes.letters, robot.name, tree.name, boxes.length]) || !boxes[0].hasAttribute("class")) paint(tree, nodes.letters);
  const told = Object.entries(nodes.notes).filter(([index]) => tree.nodes[index]).map(
    ([index, note]) => [tree.nodes[index].label, LOOKS[nodes.letters[index]][2], note]);
  const [atWork, others] = [true, false].map((wanted) => told.filter(([, state]) => (state === "running") === wanted));
  const lines = [...(picked < 0 ? [] : [described(tree.nodes[picked])]), ...atWork, ...others, ["", HINT]];
  fill($("leaves"), lines, () => lines.map(([label, ...rest]) => html("li", {}, html("b", {}, label), " ", [...new Set(rest)].filter(Boolean).join(": "))));
}

function draw(tree) {
  [drawn, picked] = [tree, -1];
  boxes = (tree?.nodes ?? []).map(box);
  const lines = (tree?.nodes ?? []).filter(({ line }) => line.length).map(({ line }) => `M${line.join("L")}`);
  viewport.content.replaceChildren(svg("path", { class: "edge", d: lines.join("") }), ...boxes);
}

function described({ label, source, attributes }) {
  return [label, source, Object.entries(attributes).map(([name, value]) => `${name}="${value}"`).join(" ")];
}

function pick(index) {
  boxes[picked]?.removeAttribute("aria-current");
  boxes[(picked = index)].setAttribute("aria-current", true);
  $("leaves").scrollTop = 0;
}

function step({ key, ctrlKey, metaKey, altKey }) {
  const by = STEPS[key.toLowerCase()];
  if (!by || ctrlKey || metaKey || altKey || !boxes.length) return;
  pick(picked < 0 ? active : (picked + by + boxes.length) % boxes.length);
  viewport.centre(middle(drawn.nodes[picked].box));
}

function box({ box: [x, y, width, height], rows }, index) {
  return svg("g", { transform: `translate(${x} ${y})`, click: () => pick(index) },
    svg("rect", { width, height, rx: 7 }),
    svg("text", { class: "mark", x: 9, y: height / 2 + 5 }),
    rows.map((row, line) => svg("text", { class: !line && "type", x: 28, y: 18 + 16 * line }, row)));
}

function paint(tree, letters) {
  boxes.forEach((element, index) => {
    const [tone, mark] = LOOKS[letters[index] ?? "I"];
    if (!changed(element, letters[index])) return;
    element.setAttribute("class", `node ${tone}`);
    element.children[1].textContent = mark;
  });
  const all = tree.nodes.map((node) => node.box);
  const extreme = (choose, edge) => all.map(edge).reduce((a, b) => choose(a, b));
  const whole = [0, extreme(Math.min, ([, y]) => y), extreme(Math.max, ([x, , w]) => x + w), extreme(Math.max, ([, y, , h]) => y + h)];
  active = [..."RrF"].map((letter) => letters.lastIndexOf(letter)).find((index) => index >= 0) ?? 0;
  viewport.show(whole, { least: 0.8, most: 1.25, focus: middle(all[active]) });
}

viewport.frame.addEventListener("keydown", step);
