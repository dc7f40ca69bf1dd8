// What the browser keeps between visits. Where it may keep nothing, this lasts as long as the page.
const kept = new Map();

export function recall(name) {
  try {
    return kept.get(name) ?? localStorage.getItem(name) ?? "";
  } catch {
    return "";
  }
}

export function remember(name, value) {
  try {
    localStorage.setItem(name, value);
  } catch {
    kept.set(name, value);
  }
}
