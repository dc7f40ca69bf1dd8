// Puts the editor together, and keeps it in step with the server and the disk.
import { $, fill, html, setText } from "../dom.js";
import { canRun, commandButton, COMMANDS } from "./commands.js";
import { askFor } from "./dialogs.js";
import { button, sentence, toast } from "./parts.js";
import { resolveConflict } from "./saving.js";
import { ask, hasToken, setToken } from "./server.js";
import { emit, focus, goTo, on, reload, selected, state } from "./state.js";
import "./canvas.js";
import "./outline.js";
import "./dragging.js";
import "./keyboard.js";
import "./files.js";
import "./proof.js";
import "./dry-run.js";

const POLL_MS = 1500;
const TOOLBARS = {
  general: ["undo", "redo", "search", "places", "rollBack", "all"],
  "node-tools": ["add", "wrap", "change", "extract", "disable", "duplicate", "delete", "turn"],
  "file-tools": ["newFile", "newTree"],
  "outline-tools": ["foldAll", "unfoldAll"],
};

let isCutOff = false;
let isAskingForToken = false;
let rules = null;

function placeInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  return { file: given.get("file") ?? "", tree: Number.parseInt(given.get("tree"), 10) || 0 };
}

function drawTools() {
  for (const element of document.querySelectorAll("[data-command]")) {
    element.setAttribute("aria-disabled", !canRun(COMMANDS[element.dataset.command]));
  }
  for (const name of ["places", "rollBack"]) document.querySelector(`[data-command=${name}]`).hidden = !canRun(COMMANDS[name]);
  const toggle = document.querySelector("[data-command=disable]");
  const word = state.selection.length && selected().every((node) => node.disabled) ? "Enable" : "Disable";
  setText(toggle.lastChild, word);
  toggle.setAttribute("aria-label", word);
  for (const name of ["undo", "redo"]) {
    document.querySelector(`[data-command=${name}]`).title = [COMMANDS[name].text, state.view[name]].filter(Boolean).join(": ");
  }
}

function drawBanners() {
  const { files = [], format, configError, storeFailure } = state.view ?? {};
  const conflicts = files.filter((file) => file.hasConflict).map((file) => file.name);
  const banner = (tone, text, action) => html("p", { class: `banner ${tone}` }, html("span", {}, text), action);
  fill($("banners"), [isCutOff, conflicts, format, configError, storeFailure], () => [
    isCutOff && banner("bad", "The editor's server does not answer. Your changes so far are kept; start it again to go on."),
    ...conflicts.map((name) => banner("warn", `${name} has changed on the disk.`, button("Compare", () => resolveConflict(name)))),
    configError && banner("warn", `The configuration's last change is not in use: ${configError}`),
    storeFailure && banner("warn", `Unsaved changes last only while the server runs. They cannot be kept in ${storeFailure}.`),
    format === "3" && banner("busy", "This file is of format 3, and stays so when you edit it.", commandButton("convert")),
    format === "json" && banner("busy", "This is a JSON tree. Convert it to edit it.", commandButton("convert")),
  ]);
}

function drawFrame() {
  const { file, tree, nodes, files, notes = [] } = state.view;
  const isFirst = document.querySelector("main").classList.contains("loading");
  document.querySelector("main").classList.remove("loading");
  document.querySelector("main").classList.toggle("editable", canRun(COMMANDS.add));
  const name = nodes[0]?.name;
  fill($("title"), [file, name], () => [html("span", {}, file), name && html("b", {}, name)]);
  document.title = `${files.some((each) => each.isChanged) ? "• " : ""}${name || file || "Missions"} – Mission editor`;
  const [address, now] = [`#${new URLSearchParams({ file, tree })}`, placeInAddress()];
  if (isFirst) history.replaceState(null, "", address);
  else if (now.file !== file || now.tree !== tree) history.pushState(null, "", address);
  if (notes.length) toast(notes.join(" "), "warn", true);
  if (isFirst) $("outline").focus();
  drawBanners();
}

async function askForToken() {
  if (isAskingForToken) return;
  isAskingForToken = true;
  const submit = (token) => {
    if (!/^[\w.~-]+$/.test(token)) throw new Error("a token has only letters, digits and . _ ~ -");
    setToken(token);
    return ask("poll");
  };
  const hint = hasToken() ? "The token that this browser has is not the server's." : "Whoever started the server has set it.";
  await askFor({ title: "The editor needs its token", label: "Token", type: "password", hint, action: "Open the editor", submit });
  isAskingForToken = false;
  if (!state.view) goTo(placeInAddress());
}

function onFailure(error) {
  if (error.status === 401) return askForToken();
  if (error.status === 0) {
    isCutOff = true;
    drawBanners();
  }
  toast(sentence(error.status ? error.message : `Nothing was changed: ${error.message}`), "bad");
}

async function poll() {
  const [asked, revision] = [focus(), state.view?.revision ?? 0];
  try {
    const answer = await ask("poll", { ...asked, revision, hasTree: state.nodes.size > 0 });
    isCutOff = false;
    if (!state.view) await goTo(placeInAddress());
    else if (answer.revision > state.view.revision) await reload();
    else if (answer.revision === revision) {
      if (rules?.file === asked.file && rules.stamp !== answer.rules) emit("rules");
      rules = { file: asked.file, stamp: answer.rules };
    }
  } catch (error) {
    isCutOff = error.status === 0;
    if (error.status === 401) askForToken();
  }
  drawBanners();
}

async function keepPolling() {
  if (!document.hidden && !isAskingForToken) await poll();
  setTimeout(keepPolling, POLL_MS);
}

for (const [id, names] of Object.entries(TOOLBARS)) $(id).append(...names.map((name) => commandButton(name, true)));
// No command can run before the first view has come.
for (const tool of document.querySelectorAll("[data-command]")) tool.setAttribute("aria-disabled", true);
on("view", drawFrame);
on("view selection", drawTools);
on("failure", onFailure);
addEventListener("popstate", () => goTo(placeInAddress()));
goTo(placeInAddress()).then(keepPolling);
