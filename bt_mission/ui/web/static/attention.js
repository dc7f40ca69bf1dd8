// What needs a person, on any robot and in every view: questions, holds and alerts.
import { act, confirm, holdTaps } from "./actions.js";
import { address, go } from "./address.js";
import { $, changed, fill, html, list, setHidden, setText } from "./dom.js";
import { robotName, withoutFolder } from "./words.js";

const RESUME_LABELS = { load: "I have taken it off", "clean-up": "It is put right: resume" };
const PAUSE_ANSWERS = ["robot_silent", "robot_stuck"];
// Whoever has pressed a key this lately is in the middle of something, and keeps the focus.
const TYPING_MS = 3000;
let keyAt = -Infinity;
let focusBefore = null;

export function showAttention(robots, chosen) {
  const asked = robots.flatMap((robot) => robot.questions.map((question) => ({ robot, ...question })));
  // A pause is someone's choice, so it needs nobody who looks at another robot.
  const isShown = (robot, { kind }) => kind !== "paused" || robot === chosen?.robot;
  const notices = robots.flatMap((robot) =>
    robot.notices.filter((notice) => isShown(robot, notice)).map((notice) => ({ robot, ...notice })),
  );
  const questionKey = ({ robot, node, question, choices }) =>
    JSON.stringify([robot.name, robot.run, node, question, choices]);
  const noticeKey = ({ robot, kind }) => `${robot.name} ${kind}`;
  const hadFocus = $("attention").contains(document.activeElement);
  const before = new Set($("questions").children);

  if (changed($("attention"), [asked.map(questionKey), notices.map(noticeKey)])) holdTaps();
  list($("questions"), asked, questionKey, questionCard);
  list($("notices"), notices, noticeKey, noticeCard, updateNotice);
  showProblems(chosen);

  const fresh = [...$("questions").children].find((card) => !before.has(card));
  if (hadFocus && !$("attention").contains(document.activeElement)) {
    ($("questions").firstChild ?? focusBefore)?.focus({ preventScroll: true });
  } else if (fresh && !hadFocus && !isBusy()) {
    focusOn(fresh);
  }
  const count = asked.length + notices.filter(({ kind }) => kind !== "paused").length;
  setText(document.querySelector("title"), count ? `(${count}) Missions` : "Missions");
}

function isBusy() {
  const isInUse = document.activeElement.closest("input, select, dialog, #controls");
  return Boolean(isInUse) || performance.now() - keyAt < TYPING_MS;
}

/** The card takes the focus, and not its first button, so that a stray Enter answers nothing. */
function focusOn(card) {
  if (!$("attention").contains(document.activeElement)) focusBefore = document.activeElement;
  card.focus({ preventScroll: true });
}

function questionCard({ robot, node, question, choices }) {
  let isSending = false;
  async function answer(choice) {
    if (isSending) return;
    isSending = true;
    const sent = await act(
      "answer",
      "POST",
      "answer",
      { robot: robot.name },
      { id: robot.job || robot.run, node, choice },
    );
    setTimeout(() => (isSending = false), sent ? 500 : 0);
  }
  const button = (choice) => html("button", { class: "primary", click: () => answer(choice) }, choice);
  const who = html(
    "small",
    {},
    `${robotName(robot.name)} asks`,
    html("span", { class: "keys" }, " · Alt+Q comes here"),
  );
  return html(
    "section",
    { class: "card question warn", tabindex: -1, "aria-label": question },
    html("div", {}, who, html("h2", {}, question)),
    html("div", { class: "choices" }, choices.map(button)),
  );
}

function noticeCard(notice) {
  const [label, click] = remedy(notice);
  const details = html("details", {}, html("summary", {}, "Details"), html("small"));
  return html(
    "section",
    { class: `card alert ${notice.kind === "paused" ? "warn" : "bad"}`, tabindex: -1 },
    html("div", {}, html("b"), " ", html("span"), details),
    html("button", { class: notice.is_hold && "primary", click }, label),
  );
}

function updateNotice(card, { robot, kind, title, advice, details }) {
  setText(card.querySelector("b"), robot.name === "/" ? title : `${robotName(robot.name)}: ${title}`);
  setText(card.querySelector("span"), advice);
  setText(card.querySelector("small"), withoutFolder(details));
  setHidden(card.querySelector("details"), !details);
  setHidden(card.lastChild, PAUSE_ANSWERS.includes(kind) && robot.state === "paused");
}

/** The one action that answers a notice. */
function remedy({ robot: { name }, kind, is_hold: isHold }) {
  const query = { robot: name };
  if (isHold) return [RESUME_LABELS[kind] ?? "Resume", () => act("resume", "POST", "resume", query, { hold: kind })];
  if (kind === "silent") return ["Remove it", () => remove(name)];
  if (PAUSE_ANSWERS.includes(kind)) return ["Pause it", () => act("pause", "POST", "pause", query)];
  return ["Show its queue", () => go({ robot: name, view: "operate", job: "" })];
}

function remove(name) {
  const effect =
    "Do this only for a robot that is out of service. It leaves every console and the reports, until it is heard again.";
  confirm({
    robot: name,
    title: `Remove ${name === "/" ? "this robot" : robotName(name)} from the list?`,
    verb: "Remove",
    describe: ({ robot }) => (robot.state === "silent" ? [effect] : null),
    async action() {
      const isChosen = [name, name.slice(1)].includes(address().get("robot"));
      if ((await act("remove it", "DELETE", "robots", { robot: name })) && isChosen) go({ robot: "" });
    },
  });
}

/** What only an engineer can mend does not stay in sight. */
function showProblems(chosen) {
  const { name, breakpoints = [], alerts = [] } = chosen?.robot ?? {};
  const problems = alerts.filter(({ kind }) => kind === "edit_not_in_force").map(({ message }) => message);
  const card = (text, ...rest) => html("section", { class: "card alert warn" }, html("div", {}, text), rest);
  const clear = () => act("remove the breakpoints", "DELETE", "breakpoints", { robot: name });
  if (changed($("top"), problems.length + Math.min(1, breakpoints.length))) holdTaps();
  fill($("problems"), [name, problems, breakpoints], () => [
    problems.map((problem) => card(withoutFolder(problem))),
    breakpoints.length > 0 &&
      card(
        `The robot will pause at these breakpoints: ${breakpoints.join(", ")}.`,
        html("button", { click: clear }, "Remove them"),
      ),
  ]);
}

addEventListener("keydown", (event) => {
  keyAt = performance.now();
  const card = $("attention").querySelector("section");
  // AltGr and Q is @ on many keyboards.
  if (!card || event.code !== "KeyQ" || !event.altKey || event.ctrlKey) return;
  event.preventDefault();
  focusOn(card);
});
