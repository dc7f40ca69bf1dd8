// A picture that can be moved and zoomed by dragging, pinching, the wheel, buttons and keys.
import { html, svg } from "./dom.js";

const MARGIN = 22;
const PANS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

export class Viewport {
  content = svg("g");
  #view = { x: 0, y: 0, scale: 1 };
  #wanted = null;
  #pointers = new Map();
  #isWhole = false;
  #size = null;

  /** With `canFollow`, a button goes back from the whole picture to the focus. */
  constructor(host, label, canFollow = false, toolbar = host) {
    this.frame = svg(
      "svg",
      {
        tabindex: 0,
        role: "img",
        "aria-label": `${label}. Arrow keys move it; plus and minus zoom.`,
        pointerdown: (event) => this.#pointers.set(event.pointerId, this.#at(event)),
        pointermove: (event) => this.#drag(event),
        keydown: (event) => this.#key(event),
        wheel: (event) => this.#wheel(event),
      },
      this.content,
    );
    for (const name of ["pointerup", "pointercancel", "pointerleave"]) {
      this.frame.addEventListener(name, (event) => this.#pointers.delete(event.pointerId));
    }
    const button = (text, name, click) => html("button", { "aria-label": name, click }, text);
    host.append(this.frame);
    toolbar.append(
      html(
        "div",
        { class: "zoom" },
        button("+", "Zoom in", () => this.#zoom(1.4)),
        button("−", "Zoom out", () => this.#zoom(1 / 1.4)),
        button("Fit", "Fit", () => this.reset(true)),
        canFollow && button("Follow", "Follow", () => this.reset()),
      ),
    );
    new ResizeObserver(([{ contentRect }]) => this.#resize(contentRect)).observe(host);
  }

  /** Shows the box, until someone moves the picture. If `least` does not let it fit, shows `focus`. */
  show(box, { least = 0, most = Infinity, focus = null } = {}) {
    this.#wanted = { box, least, most, focus };
    this.#fit();
  }

  /** Pixels for each unit of the picture. The frame fires "rescale" when that changes. */
  get scale() {
    return this.#view.scale;
  }

  /** Brings a point of the picture to the middle, as if someone had moved it there. */
  centre([x, y]) {
    const { scale, x: left, y: top } = this.#view;
    this.#pan(this.frame.clientWidth / 2 - x * scale - left, this.frame.clientHeight / 2 - y * scale - top);
  }

  /** Forgets that someone has moved the picture. */
  reset(isWhole = false) {
    this.#isWhole = isWhole;
    this.frame.classList.remove("moved");
    this.#fit();
  }

  /** What someone has moved to the middle stays there when a tablet is turned. */
  #resize({ width, height }) {
    if (!width) return;
    if (this.#size && this.frame.classList.contains("moved"))
      this.#pan((width - this.#size[0]) / 2, (height - this.#size[1]) / 2);
    this.#size = [width, height];
    this.#fit();
  }

  #fit() {
    const { clientWidth: width, clientHeight: height } = this.frame;
    if (!this.#wanted || !width || this.frame.classList.contains("moved")) return;
    const {
      box: [left, top, right, bottom],
      least,
      most,
      focus,
    } = this.#wanted;
    const fitting = Math.min((width - 2 * MARGIN) / (right - left), (height - 2 * MARGIN) / (bottom - top));
    const scale = Math.min(most, Math.max(this.#isWhole ? 0 : least, fitting));
    const offset = (room, low, high, point) =>
      (high - low) * scale <= room - MARGIN
        ? (room - (low + high) * scale) / 2
        : Math.min(MARGIN - low * scale, Math.max(room - MARGIN - high * scale, room / 2 - point * scale));
    this.#set({
      scale,
      x: offset(width, left, right, focus?.[0] ?? left),
      y: offset(height, top, bottom, focus?.[1] ?? top),
    });
  }

  #set(view) {
    const isRescaled = view.scale !== this.#view.scale;
    this.#view = view;
    this.content.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
    this.content.style.setProperty("--pixel", 1 / view.scale);
    if (isRescaled) this.frame.dispatchEvent(new Event("rescale"));
  }

  #pan(dx, dy) {
    this.frame.classList.add("moved");
    this.#set({ ...this.#view, x: this.#view.x + dx, y: this.#view.y + dy });
  }

  #zoom(factor, [px, py] = [this.frame.clientWidth / 2, this.frame.clientHeight / 2]) {
    const { x, y, scale } = this.#view;
    if (!(scale * factor > 0.01 && scale * factor < 5000)) return;
    this.frame.classList.add("moved");
    this.#set({ x: px - (px - x) * factor, y: py - (py - y) * factor, scale: scale * factor });
  }

  #at(event) {
    const { left, top } = this.frame.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  #drag(event) {
    const from = this.#pointers.get(event.pointerId);
    const other = [...this.#pointers.values()].find((point) => point !== from);
    const scrollsPage = event.pointerType === "touch" && getComputedStyle(this.frame).touchAction !== "none";
    if (!from || (scrollsPage && !other)) return;
    const to = this.#at(event);
    this.#pointers.set(event.pointerId, to);
    const apart = ([x, y]) => Math.hypot(x - other[0], y - other[1]);
    if (other) this.#zoom(apart(to) / apart(from), other);
    else this.#pan(to[0] - from[0], to[1] - from[1]);
  }

  #wheel(event) {
    if (!event.ctrlKey && document.activeElement !== this.frame) return;
    event.preventDefault();
    this.#zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15, this.#at(event));
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in PANS) this.#pan(...PANS[event.key]);
    else if ("+=-".includes(event.key)) this.#zoom(event.key === "-" ? 1 / 1.4 : 1.4);
    else return;
    event.preventDefault();
  }
}
