// Everything from a robot reaches the page through these, and so only ever as text.

export const $ = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function setAttribute(element, name, value) {
  if (element.getAttribute(name) !== `${value}`) element.setAttribute(name, value);
}

const shown = new WeakMap();

/** Whether `data` differs from what this element was last asked about. */
export function changed(element, data) {
  const text = JSON.stringify(data ?? null);
  if (shown.get(element) === text) return false;
  shown.set(element, text);
  return true;
}

/** Call it before an element goes. If that has the keyboard's focus, the part around it takes it. */
function keepFocus(leaving) {
  if (!leaving.contains(document.activeElement)) return;
  leaving.parentElement.closest("[tabindex='-1']")?.focus({ preventScroll: true });
}

export function setHidden(element, hidden) {
  if (element.hidden === Boolean(hidden)) return;
  if (hidden) keepFocus(element);
  element.hidden = Boolean(hidden);
}

/** Unlike a disabled button, one that is only unavailable keeps the focus. */
export const setAvailable = (button, isAvailable) => setAttribute(button, "aria-disabled", !isAvailable);
export const isAvailable = (button) => button.getAttribute("aria-disabled") !== "true";

/** How many times its usual size the user has made the text. */
export const textScale = () => parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;

export function fill(element, data, children) {
  if (!changed(element, data)) return;
  for (const child of element.children) keepFocus(child);
  element.replaceChildren(...children().flat().filter(Boolean));
}

const listed = new WeakMap();

/** A child for each item. One that stays keeps its element, and so its focus and a tap under way. */
export function list(parent, items, keyOf, make, update = () => {}) {
  const old = listed.get(parent) ?? new Map();
  const children = new Map(items.map((item) => [keyOf(item), [old.get(keyOf(item))?.[0] ?? make(item), item]]));
  listed.set(parent, children);
  for (const [key, [child]] of old) {
    if (children.has(key)) continue;
    keepFocus(child);
    child.remove();
  }
  let next = parent.firstChild;
  for (const [child, item] of children.values()) {
    if (child === next) next = child.nextSibling;
    else parent.insertBefore(child, next);
    update(child, item);
  }
}

/** Has the page drawn again, after something that no update tells of, such as a reply. */
export const redraw = () => dispatchEvent(new Event("redraw"));
