// What `verify` finds, a moment after each edit. A story is played on the tree, step by step.
import { $, html } from "../dom.js";
import { isShown, onTab, setBadge } from "./dock.js";
import { button, counted, iconButton, sentence, sign, stepped, TONES } from "./parts.js";
import { ask } from "./server.js";
import { bringIntoSight, focus, on, setMarks, state } from "./state.js";

const PAUSE_MS = 500;
const PLAY_MS = 900;
const VERDICTS = { broken: ["bad", "failure"], unknown: ["warn", "unknown"], holds: ["good", "success"] };

const [status, verdicts, story] = [html("div", { class: "status" }), html("ul"), html("div", { class: "story" })];
$("proof").append(html("div", { class: "scrolls" }, status, verdicts), story);

/** The file and the tree that are proved. They stay while a story leads through other trees. */
let subject = null;
let provedFor = "";
let request = null;
let timer = 0;
let rows = [];
let chosen = null;
let step = -1;
let player = 0;

function schedule() {
  const { view } = state;
  if (step < 0) subject = focus();
  const hasErrors = view.problems.some((problem) => problem.isError);
  const key = JSON.stringify([subject, view.revision, hasErrors]);
  if (key === provedFor) return;
  provedFor = key;
  if (!hasErrors && view.nodes.length) return prove(false, PAUSE_MS);
  stop();
  if (view.nodes.length) show([], "The proof begins once the errors are mended.", button("Try it anyway", () => prove(false)));
  else show([], "There is no tree to prove.");
  setBadge("proof", "");
}

function stop() {
  clearTimeout(timer);
  request?.abort();
  leaveStory();
}

function prove(thorough, pause = 0) {
  stop();
  const { signal } = (request = new AbortController());
  $("proof").setAttribute("aria-busy", true);
  status.replaceChildren(html("span", { class: "spinner" }), "Proving …");
  setBadge("proof", "proving", "busy");
  timer = setTimeout(async () => {
    try {
      const found = await ask("prove", { ...subject, thorough }, signal);
      // Otherwise an edit has outdated it, and the view of that edit begins the next.
      if (found) report(found);
    } catch (error) {
      if (signal.aborted) return;
      const text = error.status === 410 ? "Another page has begun a proof." : sentence(error.message);
      show([], text, button("Try again", () => prove(false)));
      setBadge("proof", "not proved", "warn");
    }
  }, pause);
}

function report({ rules, findings, states, limit, mission, rulesFile }) {
  const ofRules = rules.map(({ name, says, word, story, advice }) => ({ name, word, story, text: [says, ...advice].join(" ") }));
  const others = findings.map((finding) => ({
    ...finding,
    name: { error: "The mission can raise an error", unknown: "Not known" }[finding.kind] ?? "Warning",
    word: finding.kind === "error" ? "broken" : "unknown",
    isFinding: true,
    text: sentence(finding.text),
  }));
  const order = (row) => (row.isFinding && row.word !== "broken" ? 3 : Object.keys(VERDICTS).indexOf(row.word));
  const all = [...ofRules, ...others].sort((a, b) => order(a) - order(b));
  const stem = subject.file.replace(/^.*\/|\.\w+$/g, "");
  const source = rulesFile ? `The rules are in ${rulesFile}.` : `It has no rules yet. They go in ${stem}.rules.yaml, beside the file.`;
  const searched = limit || `${mission || "The tree"}: searched all ${counted(states, "state")}.`;
  show(all, `${searched} ${source}`, limit && button("Search longer", () => prove(true)));
  const broken = all.filter((row) => row.word === "broken").length;
  const isOpen = limit || all.some((row) => (row.isFinding ? row.kind === "unknown" : row.word === "unknown"));
  if (broken) setBadge("proof", `${broken} broken`, "bad");
  else if (isOpen) setBadge("proof", "not known", "warn");
  else setBadge("proof", rules.length ? `${counted(rules.length, "rule")} ${rules.length > 1 ? "hold" : "holds"}` : "no rules", rules.length ? "good" : "");
}

function show(found, ...words) {
  rows = found;
  $("proof").removeAttribute("aria-busy");
  status.replaceChildren(...words.filter(Boolean));
  verdicts.replaceChildren(...rows.map(verdict));
  choose(rows.find((row) => !row.isFinding && row.name === chosen?.name) ?? rows[0]);
}

function verdict(row) {
  const words = html("span", { class: "text" }, html("b", {}, row.name), html("small", {}, row.text));
  const word = !row.isFinding && html("span", { class: `badge ${VERDICTS[row.word][0]}` }, row.word);
  const click = () => {
    choose(row);
    if (row.story.length) goToStep(0);
    else bringIntoSight(row);
  };
  return html("li", {}, button([sign(...VERDICTS[row.word]), words, word].filter(Boolean), click, { class: "line" }));
}

function choose(row) {
  leaveStory();
  chosen = row ?? chosen;
  rows.forEach((each, index) => verdicts.children[index].firstChild.setAttribute("aria-current", each === row && row.story.length > 0));
  story.hidden = !row?.story.length;
  if (story.hidden) return story.replaceChildren();
  const line = (each, index) => {
    const tick = each.tick === row.story[index - 1]?.tick ? "" : each.tick;
    const mark = each.status ? sign(TONES[each.status], each.status) : html("span", { class: "sign" });
    const content = [html("small", { class: "tick" }, tick), mark, html("span", { class: "text" }, each.text)];
    return html("li", {}, button(content, () => (pause(), goToStep(index)), { class: "line", tabindex: -1 }));
  };
  const controls = html(
    "div",
    { class: "heading" },
    html("h3", {}, "The shortest way there"),
    html("small", { id: "story-step", role: "status" }),
    iconButton("back", "Previous step", () => (pause(), goToStep(step - 1))),
    iconButton("open", "Next step", () => (pause(), goToStep(step + 1))),
    button("Play", play, { id: "story-play" }),
  );
  story.replaceChildren(controls, html("ol", { class: "scrolls" }, row.story.map(line)));
}

function goToStep(index) {
  const steps = chosen.story;
  step = Math.max(0, Math.min(steps.length - 1, index));
  setMarks({ happened: steps.slice(0, step + 1), current: steps[step].node });
  bringIntoSight(steps[step]);
  const lines = story.querySelectorAll("ol button");
  lines.forEach((line, each) => line.setAttribute("aria-current", each === step));
  lines[step].scrollIntoView({ block: "nearest" });
  $("story-step").textContent = `${step + 1} of ${steps.length}`;
}

function play() {
  if (player) return pause();
  goToStep(step + 1 < chosen.story.length ? step + 1 : 0);
  $("story-play").textContent = "Pause";
  player = setInterval(() => (step + 1 < chosen.story.length ? goToStep(step + 1) : pause()), PLAY_MS);
}

function pause() {
  clearInterval(player);
  player = 0;
  if ($("story-play")) $("story-play").textContent = "Play";
}

function leaveStory() {
  pause();
  if (step >= 0) setMarks(null);
  step = -1;
}

story.addEventListener("keydown", (event) => {
  if (stepped(event.key, 0, 1) === undefined) return;
  event.preventDefault();
  pause();
  goToStep(step + (event.key === "ArrowDown" ? 1 : -1));
});
on("view", () => {
  // Going to a tree by hand ends a story.
  if (step >= 0 && !chosen.story.some(({ file, tree }) => file === state.view.file && tree === state.view.tree)) leaveStory();
  schedule();
});
on("rules", () => ((provedFor = ""), schedule()));
onTab("proof", () => isShown("proof") || (leaveStory(), state.view && schedule()));
