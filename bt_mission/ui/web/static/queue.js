// The jobs that are under way or waiting, and the latest that ended.
import { jobPath } from "./api.js";
import { $, fill, html, list, setText } from "./dom.js";
import { confirmed, order } from "./orders.js";
import { hasEnded, jobLines, whyNoJobs } from "./words.js";

const ENDED_SHOWN = 3;

export function showQueue({ robot, queue }) {
  const open = (queue?.jobs ?? []).filter((job) => !hasEnded(job));
  const ended = (queue?.jobs ?? []).filter(hasEnded).sort((a, b) => b.ended - a.ended);
  const jobs = [...open, ...ended.slice(0, ENDED_SHOWN)];
  list($("queue"), jobs, (job) => `${robot.name} ${job.id}`, (job) => row(robot.name, job), (item, job) => {
    fill(item.firstChild, job, () => jobLines(job));
    item.lastChild.hidden = hasEnded(job);
  });
  const unlisted = robot.queued - open.filter((job) => job.state === "queued").length;
  const note = unlisted > 0 ? `${unlisted} more are queued.` : jobs.length ? "" : "Nothing is queued.";
  setText($("queue-note"), queue ? note : whyNoJobs(robot, "This robot has no queue."));
}

function row(robot, job) {
  const cancel = () => order("cancel", "DELETE", jobPath(job.id), { robot });
  const click = () => confirmed(`Cancel ${job.mission} (${job.id})?`, "Cancel the job", cancel);
  return html("li", { class: "job" }, html("div"), html("button", { click, "aria-label": `Cancel ${job.id}` }, "Cancel"));
}
