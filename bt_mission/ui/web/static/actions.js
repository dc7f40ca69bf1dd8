// What a button asks of a robot: asking first, and saying when it fails.
import { call } from "./api.js";
import { $, fill, html, setHidden, setText } from "./dom.js";

// The second half of a double tap must not press what has just appeared under the finger.
const DOUBLE_TAP_MS = 500;
const TOAST_MS = 10_000;
let holdTimer;
let toastTimer;
let confirmation = null;

export function holdTaps() {
  document.body.classList.add("shifting");
  clearTimeout(holdTimer);
  holdTimer = setTimeout(() => document.body.classList.remove("shifting"), DOUBLE_TAP_MS);
}

export function toast(text) {
  Object.assign($("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), TOAST_MS);
}

/** Gives the response, or nothing after it has said that it could not do `what`. */
export async function act(what, ...request) {
  $("toast").hidden = true;
  try {
    return await call(...request);
  } catch (error) {
    toast(`Could not ${what}: ${error.message}`);
  }
}

/**
 * Asks before an action. `describe` gets the robot's latest parts for as long as the dialog is open,
 * and gives its lines. Once it gives null, what the dialog named has changed, and cannot be confirmed.
 */
export function confirm({ robot, title, verb, describe, action }) {
  confirmation = { robot, describe, action, isOutdated: false };
  setText($("confirm-title"), title);
  setText($("confirm-yes"), verb);
  holdTaps();
  if (!$("confirm").open) $("confirm").showModal();
}

/** `robots` is null while the page is not live. */
export function showConfirmation(robots) {
  if (!$("confirm").open) return;
  const parts = robots?.get(confirmation.robot);
  const lines = parts && !confirmation.isOutdated ? confirmation.describe(parts) : null;
  confirmation.isOutdated = !lines;
  const shown = lines?.filter(Boolean) ?? ["That has ended or changed in the meantime, so nothing was done."];
  fill($("confirm-text"), shown, () => shown.map((line) => html("p", {}, line)));
  setText($("confirm-no"), lines ? "Keep it" : "Close");
  if (!lines) $("confirm-no").focus();
  setHidden($("confirm-yes"), !lines);
}

$("confirm-no").addEventListener("click", () => $("confirm").close());
$("confirm-yes").addEventListener("click", () => {
  $("confirm").close();
  holdTaps();
  confirmation.action();
});
