// Orders on their way. Each is kept, with its id, from before it is sent until its fate is known.
// A robot takes an id only once. So an order can be sent again, also after a reload, and is one job.
import { call, jobPath, read } from "./api.js";
import { recall, remember } from "./memory.js";

const IN_DOUBT = [0, 500, 502, 504];
const sending = new Set();

function kept() {
  try {
    return [...JSON.parse(recall("outbox"))];
  } catch {
    return [];
  }
}

export const forget = (id) => remember("outbox", JSON.stringify(kept().filter(({ job }) => job.id !== id)));

/** The orders that may or may not have reached this robot. */
export const unconfirmed = (robot) =>
  kept()
    .filter((order) => order.robot === robot && !sending.has(order.job.id))
    .map(({ job }) => job);

function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** A reload forgets an order's urgency, so that is not what makes it another order. */
const essence = ({ mission, inputs, at, on }) => JSON.stringify([mission, inputs, at, on]);

/**
 * Sends an order, and gives the robot's `job` and whether this `isRepeat` of an unconfirmed one.
 * Throws an error, which `isInDoubt` if the robot may have the job.
 */
export async function send(robot, order) {
  const earlier = kept().find((each) => each.robot === robot && essence(each.job) === essence(order));
  const job = { ...order, id: earlier?.job.id ?? newId() };
  if (!earlier) remember("outbox", JSON.stringify([...kept(), { robot, job }]));
  sending.add(job.id);
  try {
    const taken = await post(robot, job, Boolean(earlier));
    forget(job.id);
    return { job: taken, isRepeat: Boolean(earlier) };
  } catch (error) {
    error.isInDoubt = IN_DOUBT.includes(error.status);
    // Only the robot's own refusal settles an earlier try.
    if (error.status === 422 || !(error.isInDoubt || earlier)) forget(job.id);
    throw error;
  } finally {
    sending.delete(job.id);
  }
}

async function post(robot, job, isRepeat) {
  try {
    return await (await call("POST", "jobs", { robot }, job)).json();
  } catch (refusal) {
    refusal.status ??= 0; // The reply broke off.
    if (!isRepeat || refusal.status !== 422) throw refusal;
    // The earlier try may have arrived, with another urgency.
    return read(jobPath(job.id), { robot }).catch((error) => Promise.reject(error.status === 404 ? refusal : error));
  }
}
