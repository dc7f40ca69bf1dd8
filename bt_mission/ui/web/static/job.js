// One job: its row in a list, its details, and cancelling it.
import { act, confirm } from "./actions.js";
import { go } from "./address.js";
import { jobPath, read } from "./api.js";
import { $, fill, html, list, setAttribute, setHidden, setText } from "./dom.js";
import { badge, capital, hasEnded, moment, namedValues, orderText, span, valuesText, withoutFolder } from "./words.js";

// Each row's latest job, for its button.
const jobOfRow = new WeakMap();
let opened = null;

export const isScheduled = (job) => job.state === "queued" && Boolean(job.every || job.at > Date.now() / 1000);

/** Shows jobs of the robot with these `parts` as the rows of a list. */
export function listJobs(element, jobs, parts) {
  const { robot, queue } = parts;
  list(
    element,
    jobs,
    (job) => `${robot.name} ${job.id}`,
    row,
    (item, job) => {
      jobOfRow.set(item, [job, parts]);
      const [note, times] = [noteOn(job, robot, queue), timesOf(job, queue)];
      fill(item.firstChild, [job, note, times], () => lines(job, note, times));
      const verb = hasEnded(job) ? "Details" : job.every ? "Remove" : "Cancel";
      setText(item.lastChild, verb);
      setAttribute(item.lastChild, "aria-label", `${verb}: ${orderText(job)}`);
      setHidden(item.lastChild, job.label === "cancelling");
    },
  );
}

function row() {
  const item = html("li", { class: "job" }, html("div"), html("button", { click }));
  function click() {
    const [job, parts] = jobOfRow.get(item);
    // What the button says is what it does, also if the job has ended under the finger.
    if (hasEnded(job)) openDetails(job, parts);
    else cancel(job, parts.robot);
  }
  return item;
}

function lines(job, note, times) {
  const input = ([name, value]) =>
    html("span", { class: "input" }, html("span", { class: "muted" }, `${name}: `), value);
  const isUrgent = !hasEnded(job) && job.priority > 0;
  return [
    badge(isScheduled(job) ? "scheduled" : job.label),
    isUrgent && badge("urgent"),
    html("b", {}, job.mission),
    html("p", {}, namedValues(job.inputs).map(input)),
    html("p", { class: job.state === "failed" ? "error" : "muted" }, note),
    html("small", {}, times),
  ];
}

/** What the job is doing or waiting for, or how it ended. */
function noteOn(job, robot, queue) {
  if (job.id === robot.job && job.state === "running") return robot.doing;
  if (job.note || job.state !== "queued" || isScheduled(job) || !job.priority) {
    return [job.note, valuesText(job.outputs)].filter(Boolean).join(" ");
  }
  const running = queue?.jobs.find(({ id }) => id === robot.job);
  if (!running || job.priority < 0) return "";
  if (!job.preempt) return "Goes ahead of the normal jobs, after the one under way.";
  return running.priority >= job.priority
    ? "Waits for the job under way, which is as urgent."
    : "Is about to interrupt.";
}

function timesOf(job, queue) {
  if (isScheduled(job)) {
    if (!job.every) return `Once, ${moment(job.at)}`;
    return job.at ? `${job.schedule} · next run ${moment(job.at)}` : job.schedule;
  }
  if (!job.ended) return job.until && !job.started ? `Must start by ${moment(job.until)}` : "";
  const took = job.started && `took ${span(job.ended - job.started)}${queue?.sim_time ? " of real time" : ""}`;
  return [capital(moment(job.ended)), took].filter(Boolean).join(" · ");
}

/** For a dialog that would stop the robot's present work. */
export function whatStoppingDoes(robot, isTidying) {
  const now = [robot.doing, robot.carries]
    .filter(Boolean)
    .map((part) => `${part}.`)
    .join(" ");
  if (isTidying)
    return [now, "The robot stops where it is, with whatever it carries. Someone must then put that right."];
  const load = robot.load && "If the mission does not put the load back, the console asks you to take it off.";
  return [now, "The robot stops and tidies up. The work cannot be resumed.", load];
}

function cancel(job, asked) {
  const isRun = ({ id }) => id.startsWith(`${job.id}@`);
  const isTidying = (robot) => robot.job === job.id && robot.state === "stopping";
  const wasTidying = isTidying(asked);
  const { name } = asked;
  function describe({ robot, queue }) {
    if (!queue || isTidying(robot) !== wasTidying) return null;
    // The robot lists only the first of many waiting jobs.
    const now = queue.jobs.find(({ id }) => id === job.id) ?? (job.started ? null : job);
    if (!now || hasEnded(now) || now.label === "cancelling") return null;
    if (job.every) {
      const run = queue.jobs.find((each) => isRun(each) && !hasEnded(each));
      const fate = run ? `The run that is ${run.started ? "under way" : "waiting"} is cancelled too.` : "";
      return [`${job.schedule}. This ends the whole series: it will not run again.`, fate];
    }
    if (now.id === robot.job) return whatStoppingDoes(robot, wasTidying);
    return [now.started ? "It has begun, so the robot tidies up after it when it is free." : "It has not started."];
  }
  confirm({
    robot: name,
    title: job.every ? `Remove the schedule of ${orderText(job)}?` : `Cancel ${orderText(job)}?`,
    verb: job.every ? "Remove it" : "Cancel the job",
    describe,
    action: () => act("cancel", "DELETE", jobPath(job.id), { robot: name }),
  });
}

async function openDetails(job, { robot, queue }) {
  const turn = (opened = { robot: robot.name, job: job.id });
  const times = { Ordered: job.submitted, Started: job.started, Ended: job.ended };
  const facts = [
    ...Object.entries(times)
      .filter(([, time]) => time)
      .map(([name, time]) => [name, capital(moment(time))]),
    ...namedValues(job.outputs).map(([name, value]) => [capital(name), value]),
    ["Job", job.id],
  ];
  setText($("job-title"), orderText(job));
  $("job-facts").replaceChildren(
    html("p", {}, badge(job.label), " ", job.note),
    html(
      "dl",
      { class: "values" },
      facts.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]),
    ),
  );
  setText($("job-clock"), queue?.sim_time ? "(in simulated seconds)" : "");
  $("job-replay").hidden = !job.journal;
  setText($("job-why"), "Reading the journal …");
  $("job").showModal();
  const why = await read(`${jobPath(job.id)}/why`, { robot: robot.name }).then(
    (found) => found.lines,
    ({ message }) => [job.reason, `${capital(message)}.`].filter(Boolean),
  );
  if (turn === opened) $("job-why").replaceChildren(...why.map((line) => html("span", {}, `${withoutFolder(line)}\n`)));
}

$("job-close").addEventListener("click", () => $("job").close());
$("job-replay").addEventListener("click", () => {
  $("job").close();
  go({ ...opened, view: "tree" });
});
