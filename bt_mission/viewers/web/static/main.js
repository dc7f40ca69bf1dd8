// Chooses what is shown. The robot and the view are in the address, so a bookmark keeps them.
import { token } from "./api.js";
import { $, setText } from "./dom.js";
import { showForm } from "./form.js";
import { showHistory } from "./history.js";
import { Link } from "./link.js";
import { showMap } from "./map.js";
import { showQueue } from "./queue.js";
import { leaveReport, showReport } from "./report.js";
import { showQuestions, showRobot, showRobots } from "./robots.js";
import { showTree } from "./tree.js";

const VIEWS = new Map([
  ["operate", [showMap, showForm, showQueue]],
  ["tree", [showTree]],
  ["history", [showHistory]],
  ["report", [showReport]],
]);
const LINK_BADGES = { connecting: ["", "Connecting"], live: ["good", "Live"], lost: ["bad", "Not live"], locked: ["warn", "Locked"] };
const byName = new Intl.Collator("en", { numeric: true }).compare;
const address = () => new URLSearchParams(location.hash.slice(1));
const link = new Link(render);

function go(changes) {
  location.hash = new URLSearchParams({ ...Object.fromEntries(address()), ...changes });
}

function render() {
  const everyone = [...link.robots.values()].sort((a, b) => byName(a.robot.name, b.robot.name));
  // A robot that is found later must not take the place of the one that is being operated.
  const name = address().get("robot") ?? (link.watching || everyone[0]?.robot.name) ?? "";
  link.watch(name);
  const chosen = link.robots.get(name);
  const view = VIEWS.has(address().get("view")) ? address().get("view") : "operate";
  showLink(everyone, chosen);
  for (const button of $("views").children) button.setAttribute("aria-current", button.dataset.view === view);
  for (const each of VIEWS.keys()) $(each).hidden = each !== view;
  if (view !== "report") leaveReport();
  const robots = everyone.map(({ robot }) => robot);
  showRobots(robots, name, (robot) => go({ robot }));
  const asking = view === "operate" ? robots : robots.filter((robot) => robot.name === name);
  showQuestions(link.state === "live" ? asking : []);
  if (!chosen) return;
  showRobot(chosen);
  for (const show of VIEWS.get(view)) show(chosen, everyone);
}

function showLink(everyone, chosen) {
  const { state } = link;
  $("link").className = `badge ${LINK_BADGES[state][0]}`;
  setText($("link"), LINK_BADGES[state][1]);
  const since = new Date(link.heardAt).toLocaleTimeString();
  setText($("alarm"), `The server has been silent since ${since}. Nothing below is live. Reconnecting …`);
  $("alarm").hidden = state !== "lost";
  $("login").hidden = state !== "locked";
  setText($("login-error"), token.get() && "The server did not accept that token.");
  $("empty").hidden = state !== "live" || Boolean(chosen);
  $("console").hidden = state === "locked" || !everyone.length;
  $("console").toggleAttribute("inert", state !== "live");
  document.querySelector("main").hidden = !chosen;
  if (state !== "live") $("confirm").close();
}

function takeTokenFromAddress() {
  const rest = address();
  if (token.isWellFormed(rest.get("token") ?? "")) token.set(rest.get("token"));
  rest.delete("token");
  history.replaceState(null, "", `#${rest}`);
}

$("login").addEventListener("submit", (event) => {
  event.preventDefault();
  const given = $("token").value.trim();
  token.set(token.isWellFormed(given) ? given : "malformed");
  link.connect();
});
for (const button of $("views").children) button.addEventListener("click", () => go({ view: button.dataset.view }));
addEventListener("hashchange", render);
// After the handlers of the views, which may have changed what is to be shown.
for (const name of ["click", "change"]) addEventListener(name, render);
if (address().has("token")) takeTokenFromAddress();
link.connect();
render();
