// The places on the robot's map. A pin is dragged to move it, and its arrow to turn it. The page's y points down.
import { changed, list, svg } from "../dom.js";
import { pictureOf } from "../floor.js";
import { Viewport } from "../viewport.js";
import { ask } from "./server.js";

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const TURNS = { l: 1, r: -1 };
const LEAST_DRAG_PIXELS = 4;
const dark = matchMedia("(prefers-color-scheme: dark)");

export const degrees = (radians) => (radians * 180) / Math.PI;
export const radians = (angle) => (angle * Math.PI) / 180;

export class PlaceMap {
  #layers = { grid: svg("path", { class: "metres" }), floor: svg("g"), robot: svg("g"), pins: svg("g") };
  #places = [];
  #dragged = null;
  #fitted = false;

  /** `onMove(name, change)` gets a function from the place's pose to its new one. */
  constructor(host, onChoose, onMove) {
    Object.assign(this, { onChoose, onMove, viewport: new Viewport(host, "The map") });
    this.viewport.frame.setAttribute("role", "group");
    this.viewport.content.append(...Object.values(this.#layers));
  }

  show(places, chosen, robot) {
    this.#places = places;
    const update = (pin, { name, at }) => {
      pin.classList.toggle("chosen", name === chosen);
      if (name !== this.#dragged) put(pin, at);
    };
    list(this.#layers.pins, places, ({ name }) => name, ({ name }) => this.#pin(name), update);
    this.#layers.robot.replaceChildren(...(robot?.at ? [robotAt(robot.at)] : []));
    const isNewMap = changed(this.#layers.floor, [robot?.map, dark.matches]);
    if (isNewMap) this.#showFloor(robot);
    // The picture must not shift under a pin that has just been moved.
    if (changed(this, places.length) || isNewMap || !this.#fitted) this.#fit(robot?.map);
  }

  /** The point in the middle of the picture. */
  get middle() {
    const { left, top, width, height } = this.viewport.frame.getBoundingClientRect();
    return this.#pointAt({ clientX: left + width / 2, clientY: top + height / 2 });
  }

  #fit(map) {
    const points = [...this.#places.map(({ at }) => at), ...(map ? corners(map) : [])];
    const ends = (values) => (values.length ? [Math.min(...values), Math.max(...values)] : [0, 0]);
    const [[left, right], [top, bottom]] = [ends(points.map(([x]) => x)), ends(points.map(([, y]) => -y))];
    const room = map ? 0.1 : 1.5;
    this.viewport.show([left - room, top - room, right + room, bottom + room]);
    const [x, y] = [Math.round((left + right) / 2), Math.round((top + bottom) / 2)];
    const lines = Array.from({ length: 201 }, (_, n) => `M${x + n - 100} ${y - 100}v200M${x - 100} ${y + n - 100}h200`);
    this.#layers.grid.setAttribute("d", map ? "" : lines.join(""));
    this.#fitted = true;
  }

  async #showFloor(robot) {
    if (!robot?.map) return this.#layers.floor.replaceChildren();
    const { origin: [x, y, yaw], width, height, resolution } = robot.map;
    const transform = `scale(1 -1) translate(${x} ${y}) rotate(${degrees(yaw)}) scale(${resolution})`;
    try {
      const packed = Uint8Array.from(atob(await ask("map", { robot: robot.name })), (letter) => letter.charCodeAt(0));
      const cells = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
      this.#layers.floor.replaceChildren(svg("image", { width, height, transform, href: pictureOf(new Uint8Array(cells), width, height) }));
    } catch {
      changed(this.#layers.floor, "to be tried again");
    }
  }

  #pointAt({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.viewport.content.getScreenCTM().inverse());
    return [x, -y];
  }

  #pin(name) {
    const arrow = svg("g", { class: "arrow" }, svg("circle", { class: "reach", cx: 36, r: 16 }), svg("path", { d: "M0 0H30M30 -6l11 6-11 6z" }));
    const body = [svg("circle", { class: "reach", r: 20 }), svg("circle", { class: "spot", r: 9 }), svg("text", {}, name)];
    const attributes = {
      class: "site",
      tabindex: 0,
      role: "button",
      "aria-label": `${name} on the map`,
      focus: () => this.onChoose(name),
      pointerdown: (event) => this.#drag(event, name),
      keydown: (event) => this.#key(event, name),
    };
    return svg("g", attributes, svg("g", { class: "pin" }, arrow, body));
  }

  #drag(down, name) {
    down.stopPropagation();
    const pin = down.currentTarget;
    const [[x, y, yaw], from] = [this.#places.find((each) => each.name === name).at, this.#pointAt(down)];
    const isTurning = Boolean(down.target.closest(".arrow"));
    const centimetres = (metres) => Math.round(100 * metres) / 100;
    const listening = new AbortController();
    const listen = (type, listener) => pin.addEventListener(type, listener, { signal: listening.signal });
    let at = null;
    const end = async (isKept) => {
      listening.abort();
      if (at && isKept) await this.onMove(name, () => at);
      this.#dragged = null;
      put(pin, this.#places.find((each) => each.name === name)?.at ?? [x, y, yaw]);
    };
    pin.setPointerCapture(down.pointerId);
    listen("pointermove", (event) => {
      if (!at && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < LEAST_DRAG_PIXELS) return;
      const to = this.#pointAt(event);
      if (isTurning) at = [x, y, radians(Math.round(degrees(Math.atan2(to[1] - y, to[0] - x))))];
      else at = [centimetres(x + to[0] - from[0]), centimetres(y + to[1] - from[1]), yaw];
      this.#dragged = name;
      put(pin, at);
    });
    listen("pointerup", () => end(true));
    listen("pointercancel", () => end(false));
    this.onChoose(name);
  }

  #key(event, name) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [step, turn] = [STEPS[event.key], TURNS[event.key.toLowerCase()]];
    const [metres, angle] = event.shiftKey ? [0.5, 45] : [0.05, 5];
    if (step) this.onMove(name, ([x, y, yaw]) => [x + step[0] * metres, y + step[1] * metres, yaw]);
    else if (turn) this.onMove(name, ([x, y, yaw]) => [x, y, yaw + radians(turn * angle)]);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
}

function put(pin, [x, y, yaw]) {
  pin.setAttribute("transform", `translate(${x} ${-y})`);
  pin.querySelector(".arrow").setAttribute("transform", `rotate(${-degrees(yaw)})`);
  // The name keeps clear of the arrow.
  pin.querySelector("text").setAttribute("y", Math.sin(yaw) < -0.3 ? -22 : 31);
}

function robotAt([x, y, yaw]) {
  const arrow = svg("path", { d: "M9 0L-6 7L-3 0L-6 -7Z", transform: `rotate(${-degrees(yaw)})` });
  return svg("g", { class: "robot", transform: `translate(${x} ${-y})` }, svg("g", { class: "pin" }, svg("circle", { r: 17 }), arrow));
}

function corners({ origin: [x, y, yaw], width, height, resolution }) {
  const [cos, sin] = [Math.cos(yaw) * resolution, Math.sin(yaw) * resolution];
  return [0, width].flatMap((u) => [0, height].map((v) => [x + u * cos - v * sin, y + u * sin + v * cos]));
}
