// Chooses what is shown. The robot and the view are in the address, so a bookmark keeps them.
import { token } from "./api.js";
import { $, changed, setAttribute, setText } from "./dom.js";
import { showForm } from "./form.js";
import { showHistory } from "./history.js";
import { Link } from "./link.js";
import { showMap } from "./map.js";
import { showQueue } from "./queue.js";
import { leaveReport, showReport } from "./report.js";
import { showQuestions, showRobot, showRobots } from "./robots.js";
import { showTree } from "./tree.js";
import { robotName } from "./words.js";

const VIEWS = new Map([
  ["operate", [showMap, showForm, showQueue]],
  ["tree", [showTree]],
  ["history", [showHistory]],
  ["report", [showReport]],
]);
const LINK_BADGES = {
  connecting: ["", "Connecting"], live: ["good", "Live"], locked: ["warn", "Locked"],
  lost: ["bad", "Not live"], refused: ["bad", "Not live"],
};
const REFUSED = "The server gives this page no updates: too many pages are open, or a proxy blocks WebSockets.";
const byName = new Intl.Collator("en", { numeric: true }).compare;
const address = () => new URLSearchParams(location.hash.slice(1));
const link = new Link(render);

function go(changes) {
  location.hash = new URLSearchParams({ ...Object.fromEntries(address()), ...changes });
}

function render() {
  const everyone = [...link.robots.values()].sort((a, b) => byName(a.robot.name, b.robot.name));
  // A robot that is found later must not take the place of the one that is being operated.
  const wanted = address();
  const name = wanted.get("robot")?.replace(/^\/?/, "/") ?? (link.watching || everyone[0]?.robot.name) ?? "";
  link.watch(name);
  const chosen = link.robots.get(name);
  const view = VIEWS.has(wanted.get("view")) ? wanted.get("view") : "operate";
  showLink(everyone.length > 0, chosen ? null : name);
  showView(view);
  const robots = everyone.map(({ robot }) => robot);
  showRobots(robots, name, (robot) => go({ robot }));
  const asking = view === "operate" ? robots : robots.filter((robot) => robot.name === name);
  showQuestions(link.state === "live" ? asking : []);
  if (!chosen) return;
  showRobot(chosen);
  for (const show of VIEWS.get(view)) show(chosen, everyone);
}

function showView(view) {
  if (!changed($("views"), view)) return;
  for (const button of $("views").children) setAttribute(button, "aria-current", button.dataset.view === view);
  for (const each of VIEWS.keys()) $(each).hidden = each !== view;
  leaveReport();
}

/** `missing` is the robot that is looked for, empty for any, and null once it is found. */
function showLink(hasRobots, missing) {
  const { state } = link;
  if (!changed($("link"), [state, hasRobots, missing, link.failures])) return;
  $("link").className = `badge ${LINK_BADGES[state][0]}`;
  setText($("link"), LINK_BADGES[state][1]);
  const cause = state === "refused" ? REFUSED : `The server has been silent since ${new Date(link.heardAt).toLocaleTimeString()}.`;
  setText($("alarm"), `${cause} Nothing below is live. Reconnecting\u00a0…`);
  $("alarm").hidden = !["lost", "refused"].includes(state);
  $("login").hidden = state !== "locked";
  setText($("login-error"), token.get() && "The server did not accept that token.");
  $("empty").hidden = state !== "live" || missing === null;
  setText($("sought"), missing ? `Looking for ${robotName(missing)} …` : "Looking for robots …");
  $("console").hidden = state === "locked" || !hasRobots;
  $("console").toggleAttribute("inert", state !== "live");
  document.querySelector("main").hidden = missing !== null;
  if (state !== "live") $("confirm").close();
}

function logIn(given) {
  token.set(token.isWellFormed(given) ? given : "malformed");
  link.connect();
}

function followAddress() {
  const rest = address();
  if (rest.has("token")) {
    if (token.isWellFormed(rest.get("token"))) logIn(rest.get("token"));
    rest.delete("token");
    history.replaceState(null, "", `#${rest}`);
  }
  render();
}

$("login").addEventListener("submit", (event) => {
  event.preventDefault();
  logIn($("token").value.trim());
});
for (const button of $("views").children) button.addEventListener("click", () => go({ view: button.dataset.view }));
addEventListener("hashchange", followAddress);
// After the handlers of the views, which may have changed what is to be shown.
for (const name of ["click", "change", "keydown"]) addEventListener(name, render);
link.connect();
followAddress();
