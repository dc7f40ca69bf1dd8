// A job's journal, and its timeline: the tree and the blackboard at any moment of the run.
import { jobPath, read } from "./api.js";
import { $, redraw, setAttribute, setText } from "./dom.js";
import { capital } from "./words.js";

const PLAY_MS = 400;
const RETRY_MS = 5000;
let current = null;
let player = null;

class Replay {
  /** Both are null until the journal has been read. */
  job = null;
  journal = null;
  error = "";
  retryAt = Infinity;
  #frame = null;

  constructor(robot, id) {
    Object.assign(this, { robot, id });
    this.#load();
  }

  async #load() {
    const query = { robot: this.robot };
    try {
      [this.job, this.journal] = await Promise.all([
        read(jobPath(this.id), query),
        read(`${jobPath(this.id)}/replay`, query),
      ]);
      if (this !== current) return;
      $("moment").max = this.journal.moments.length - 1;
      $("moment").value = $("moment").max;
    } catch (error) {
      this.error = error.message;
      if (error.status !== 404) this.retryAt = performance.now() + RETRY_MS;
    }
    redraw();
  }

  /** The run at the timeline's moment. */
  get frame() {
    const { tree, events, moments } = this.journal;
    const position = moments[$("moment").valueAsNumber];
    if (!this.#frame || this.#frame.position > position) {
      const letters = tree.nodes.map(() => "I");
      this.#frame = { position: 0, time: 0, state: "waiting", letters, notes: {}, values: new Map(), robot: {} };
    }
    for (const event of events.slice(this.#frame.position, position)) apply(this.#frame, event);
    return Object.assign(this.#frame, { position });
  }
}

function apply(frame, [time, kind, subject, value, reason]) {
  frame.time = time;
  if (kind === "state") {
    frame.state = value;
  } else if (kind === "node") {
    frame.letters[subject] = value;
    frame.notes[subject] = "Ff".includes(value) ? reason : "";
  } else if (kind === "robot") {
    frame.robot[subject] = subject === "load" ? value && `with ${value}` : reason;
  } else if (value === null) {
    frame.values.delete(subject);
  } else {
    frame.values.set(subject, value);
  }
}

/** The replay of a job, or null without an `id`. A job that is opened again is read again. */
export function replayOf(robot, id) {
  const isKept = current?.robot === robot && current.id === id && performance.now() < current.retryAt;
  if (!isKept) {
    stop();
    current = id ? new Replay(robot, id) : null;
  }
  return current;
}

export function showClock({ journal, frame }, isSimulated) {
  const end = (journal.events.at(-1)?.[0] ?? 0).toFixed(1);
  // Padded, or the timeline would change its length under the finger.
  const text = `${frame.time.toFixed(1).padStart(end.length, "\u2007")} of ${end} ${isSimulated ? "simulated " : ""}s`;
  setText($("clock"), text);
  setText($("moment-note"), [capital(frame.state), frame.robot.place, frame.robot.load].filter(Boolean).join(" · "));
  setAttribute($("moment"), "aria-valuetext", text);
}

const isAtEnd = () => $("moment").value === $("moment").max;

function stop() {
  clearInterval(player);
  player = null;
  setText($("play"), "Play");
}

function play() {
  if (isAtEnd()) $("moment").value = 0;
  setText($("play"), "Stop");
  player = setInterval(() => {
    $("moment").stepUp();
    if (isAtEnd()) stop();
    redraw();
  }, PLAY_MS);
}

$("play").addEventListener("click", () => (player ? stop() : play()));
$("earlier").addEventListener("click", () => $("moment").stepDown());
$("later-moment").addEventListener("click", () => $("moment").stepUp());
$("moment").addEventListener("input", stop);
