// Chooses what is shown. Every part of the page is drawn from the latest state, on each change.
import { showConfirmation, toast } from "./actions.js";
import { address, go } from "./address.js";
import { token } from "./api.js";
import { showAttention } from "./attention.js";
import { $, changed, setAttribute, setHidden, setText } from "./dom.js";
import { showFaults } from "./faults.js";
import { showForm } from "./form.js";
import { showHistory } from "./history.js";
import { Link } from "./link.js";
import { showMap } from "./map.js";
import { showMaster } from "./master.js";
import { showQueue } from "./queue.js";
import { leaveReport, showReport } from "./report.js";
import { showRobot, showRobots } from "./robots.js";
import { showTree } from "./tree.js";
import { robotName } from "./words.js";

const VIEWS = new Map([
  ["operate", [showMap, showForm, showMaster, showQueue, showFaults]],
  ["history", [showHistory]],
  ["report", [showReport]],
  ["tree", [showTree]],
]);
const LINK_BADGES = {
  connecting: ["", "Connecting"],
  live: ["good", "Live"],
  locked: ["warn", "Locked"],
  lost: ["bad", "Not live"],
  refused: ["bad", "Not live"],
};
const REFUSED = "The server gives this page no updates: too many pages are open, or a proxy blocks WebSockets.";
const byName = new Intl.Collator("en", { numeric: true }).compare;
const link = new Link(render);

function render() {
  const everyone = [...link.robots.values()].sort((a, b) => byName(a.robot.name, b.robot.name));
  const robots = everyone.map(({ robot }) => robot);
  const name = chosenName(robots);
  const view = VIEWS.has(address().get("view")) ? address().get("view") : "operate";
  link.watch(name, view === "tree" && !address().has("job"));
  const chosen = link.robots.get(name);
  const isLive = link.state === "live";
  showLink();
  showView(view, chosen ? null : name);
  showRobots(robots, name, (robot) => go({ robot, job: "" }));
  showAttention(isLive ? robots : [], chosen);
  showConfirmation(isLive ? link.robots : null);
  if (!chosen) return;
  showRobot(chosen);
  for (const show of VIEWS.get(view)) show(chosen, everyone);
}

function chosenName(robots) {
  const wanted = address().get("robot");
  if (wanted) return wanted.replace(/^\/?/, "/");
  // A robot that is found later must not take the place of the one that is being operated.
  if (link.robots.has(link.watching)) return link.watching;
  return (robots.find(({ state }) => state !== "silent") ?? robots[0])?.name ?? link.watching;
}

/** `missing` is the robot that is looked for, empty for any, and null once it is found. */
function showView(view, missing) {
  if (!changed($("views"), [view, missing])) return;
  for (const button of $("views").children) setAttribute(button, "aria-current", button.dataset.view === view);
  const hadFocus = [...VIEWS.keys()].some((each) => each !== view && $(each).contains(document.activeElement));
  for (const each of VIEWS.keys()) setHidden($(each), each !== view || missing !== null);
  if (hadFocus) $(view).focus();
  setHidden($("robot"), missing !== null);
  setHidden($("empty"), missing === null);
  setText($("sought"), missing ? `Looking for ${robotName(missing)} …` : "Looking for robots …");
  leaveReport();
}

function showLink() {
  const { state, wasOfferRefused } = link;
  if (!changed($("link"), [state, wasOfferRefused])) return;
  $("link").className = `badge ${LINK_BADGES[state][0]}`;
  setText($("link"), LINK_BADGES[state][1]);
  const since = new Date(link.heardAt).toLocaleTimeString();
  const cause = state === "refused" ? REFUSED : `The server has been silent since ${since}.`;
  setText($("alarm"), `${cause} Nothing below is live. Reconnecting\u00a0…`);
  $("alarm").hidden = !["lost", "refused"].includes(state);
  $("login").hidden = state !== "locked";
  setText($("login-error"), wasOfferRefused || token.get() ? "The server did not accept that token." : "");
  $("console").hidden = state === "locked" || (state !== "live" && !link.robots.size);
  $("console").toggleAttribute("inert", state !== "live");
  if (state === "locked") $("token").focus();
  if (state !== "live") for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  if (state === "live" && wasOfferRefused) {
    link.wasOfferRefused = false;
    toast("The token in that link is out of date. This device's own is still in use.");
  }
}

function followAddress() {
  const rest = address();
  if (rest.has("token")) {
    link.logIn(rest.get("token"));
    rest.delete("token");
    history.replaceState(null, "", `#${rest}`);
  }
  render();
}

$("login").addEventListener("submit", (event) => {
  event.preventDefault();
  link.logIn($("token").value.trim());
});
for (const button of $("views").children) {
  button.addEventListener("click", () => go({ view: button.dataset.view, job: "" }));
}
addEventListener("hashchange", followAddress);
// After the handlers of the views, which may have changed what is to be shown.
for (const name of ["click", "input", "keydown", "redraw"]) addEventListener(name, render);
// What the keyboard goes to must not lie under the part that stays in sight.
new ResizeObserver(() => document.documentElement.style.setProperty("--top", `${$("top").offsetHeight}px`)).observe(
  $("top"),
);
link.connect();
followAddress();
