// A tree that can be moved, zoomed and picked from. The server lays it out, in picture.py.
import { changed, svg, textScale } from "./dom.js";
import { Viewport } from "./viewport.js";

/** For each letter of a node's outcome: its classes, its mark, and its name. */
export const LOOKS = {
  R: ["busy", "▶", "running"],
  r: ["warn", "‖", "suspended"],
  S: ["good", "✓", "succeeded"],
  s: ["good earlier", "✓", "succeeded earlier"],
  F: ["bad", "✕", "failed"],
  f: ["bad earlier", "✕", "failed earlier"],
  K: ["earlier", "»", "skipped"],
  k: ["earlier", "»", "skipped"],
  I: ["", "", "idle"],
};
const STEPS = { n: 1, p: -1 };

const middle = ([x, y, width, height]) => [x + width / 2, y + height / 2];

export class TreeDrawing {
  /** The node that someone has picked, or -1. */
  picked = -1;
  /** The node at which the tree is: the last that runs, or else the last that failed. */
  active = 0;
  #nodes = [];
  #boxes = [];
  #whole = [0, 0, 1, 1];
  #onPick;

  constructor(host, label, { toolbar = host, onPick = () => {} } = {}) {
    this.viewport = new Viewport(host, label, true, toolbar);
    this.viewport.frame.addEventListener("keydown", (event) => this.#step(event));
    this.#onPick = onPick;
  }

  /** Draws a picture, or nothing for null. One of the same shape keeps the view and the picked node. */
  draw(picture) {
    this.#nodes = picture?.nodes ?? [];
    this.#boxes = this.#nodes.map((node, index) => this.#box(node, index));
    const lines = this.#nodes.filter(({ line }) => line.length).map(({ line }) => `M${line.join("L")}`);
    this.viewport.content.replaceChildren(svg("path", { class: "edge", d: lines.join("") }), ...this.#boxes);
    const all = this.#nodes.map((node) => node.box);
    this.#whole = all.reduce(
      ([, top, right, bottom], [x, y, width, height]) => [
        0,
        Math.min(top, y),
        Math.max(right, x + width),
        Math.max(bottom, y + height),
      ],
      [0, all[0]?.[1] ?? 0, 1, 1],
    );
    if (changed(this, all)) this.reset();
    this.#boxes[this.picked]?.setAttribute("aria-current", true);
    changed(this.viewport, "to be painted");
  }

  /** Forgets the picked node, and that someone has moved the picture. */
  reset() {
    this.#boxes[this.picked]?.removeAttribute("aria-current");
    this.picked = -1;
    this.viewport.reset();
  }

  /** Gives each node the look of its letter. `focus` is the node to keep in view, if not the usual. */
  paint(letters, breakpoints = [], focus = null) {
    if (!this.#boxes.length || !changed(this.viewport, [letters, breakpoints, focus])) return;
    this.#boxes.forEach((element, index) => {
      const hasBreakpoint = breakpoints.includes(index);
      if (!changed(element, [letters[index], hasBreakpoint])) return;
      const [tone, mark] = LOOKS[letters[index] ?? "I"];
      element.setAttribute("class", `node ${tone}`);
      element.children[1].textContent = mark;
      element.querySelector(".breakpoint")?.remove();
      if (hasBreakpoint) element.append(svg("circle", { class: "breakpoint", r: 7 }));
    });
    const last = [..."RrF"].map((letter) => letters.lastIndexOf(letter)).find((index) => index >= 0);
    this.active = Math.min(focus ?? last ?? 0, this.#nodes.length - 1);
    // Beyond this, one node would be wider than a phone.
    const scale = Math.min(textScale(), 1.5);
    this.viewport.show(this.#whole, {
      least: 0.8 * scale,
      most: 1.25 * scale,
      focus: middle(this.#nodes[this.active].box),
    });
  }

  pick(index) {
    this.#boxes[this.picked]?.removeAttribute("aria-current");
    this.picked = index;
    this.#boxes[index].setAttribute("aria-current", true);
    this.#onPick(index);
  }

  #step({ key, ctrlKey, metaKey, altKey }) {
    const [by, count] = [STEPS[key.toLowerCase()], this.#boxes.length];
    if (!by || ctrlKey || metaKey || altKey || !count) return;
    this.pick(this.picked < 0 ? this.active : (this.picked + by + count) % count);
    this.viewport.centre(middle(this.#nodes[this.picked].box));
  }

  #box({ box: [x, y, width, height], rows }, index) {
    return svg(
      "g",
      { transform: `translate(${x} ${y})`, click: () => this.pick(index) },
      svg("rect", { width, height, rx: 7 }),
      svg("text", { class: "mark", x: 9, y: height / 2 + 5 }),
      rows.map((row, line) => svg("text", { class: !line && "type", x: 28, y: 18 + 16 * line }, row)),
    );
  }
}
