// Orders that a button gives: asking first, and saying when one fails.
import { call } from "./api.js";
import { $ } from "./dom.js";

// The second half of a double tap must not press what has just appeared under the finger.
const DOUBLE_TAP_MS = 500;
let holdTimer;
let toastTimer;

export function holdTaps() {
  document.body.classList.add("shifting");
  clearTimeout(holdTimer);
  holdTimer = setTimeout(() => document.body.classList.remove("shifting"), DOUBLE_TAP_MS);
}

export async function order(what, ...request) {
  $("toast").hidden = true;
  try {
    return await call(...request);
  } catch (error) {
    Object.assign($("toast"), { textContent: `Could not ${what}: ${error.message}`, hidden: false });
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => ($("toast").hidden = true), 10_000);
  }
}

export function confirmed(question, verb, action) {
  $("confirm-text").textContent = question;
  $("confirm-yes").textContent = verb;
  $("confirm-no").onclick = () => $("confirm").close();
  $("confirm-yes").onclick = () => {
    $("confirm").close();
    holdTaps();
    action();
  };
  holdTaps();
  if (!$("confirm").open) $("confirm").showModal();
}
