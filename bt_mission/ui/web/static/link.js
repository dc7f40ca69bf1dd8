// The pushed updates. `robots` is live only while `state` is "live".
import { call, token } from "./api.js";

const SILENCE_MS = 3000;
const RETRY_MS = 1000;

export class Link {
  robots = new Map();
  /** "connecting", "live", "lost", "locked", or "refused" if the server answers but gives no updates */
  state = "connecting";
  heardAt = Date.now();
  /** Whether the server has refused the token that was offered last. */
  wasOfferRefused = false;
  #socket = null;
  #expectedBy = 0;
  #hasHeard = false;
  #refusals = 0;
  watching = "";
  #wantsValues = false;

  constructor(onChange) {
    this.onChange = onChange;
    setInterval(() => this.#checkSilence(), 250);
    document.addEventListener("visibilitychange", () => this.#checkSilence());
  }

  connect() {
    const address = new URL("api/updates", location.href);
    address.protocol = address.protocol.replace("http", "ws");
    const protocols = ["bt-mission", ...(token.get() ? [`token.${token.get()}`] : [])];
    const earlier = this.#socket;
    const socket = (this.#socket = new WebSocket(address, protocols));
    earlier?.close();
    this.#hasHeard = false;
    this.#expectedBy = Date.now() + 3 * SILENCE_MS;
    socket.onmessage = ({ data }) => {
      // An update that waited while this page slept is of the past.
      this.#checkSilence();
      if (socket === this.#socket) this.#take(JSON.parse(data));
    };
    socket.onclose = () => socket === this.#socket && this.#lose();
  }

  logIn(given) {
    token.offer(given);
    this.wasOfferRefused = false;
    this.connect();
  }

  watch(name, wantsValues) {
    if (name === this.watching && wantsValues === this.#wantsValues) return;
    const left = this.robots.get(this.watching);
    if (left) delete left.values;
    if (left && name !== this.watching) this.robots.set(this.watching, { robot: left.robot, pose: left.pose });
    [this.watching, this.#wantsValues] = [name, wantsValues];
    if (this.#socket && this.#hasHeard) this.#askForNext();
  }

  #take(update) {
    if (!this.#hasHeard) {
      this.robots.clear();
      token.accept();
    }
    [this.state, this.#hasHeard] = ["live", true];
    this.heardAt = Date.now();
    this.#expectedBy = this.heardAt + SILENCE_MS;
    for (const [name, parts] of Object.entries(update)) {
      const wanted = name === this.watching ? parts : { robot: parts.robot, pose: parts.pose };
      const known = this.robots.get(name) ?? {};
      for (const [part, value] of Object.entries(wanted)) if (value !== undefined) known[part] = value;
      if (known.robot) this.robots.set(name, known);
      else this.robots.delete(name);
    }
    this.#askForNext();
    this.onChange();
  }

  #askForNext() {
    this.#socket.send(JSON.stringify({ watch: this.watching, values: this.#wantsValues }));
  }

  #checkSilence() {
    if (this.#socket && Date.now() > this.#expectedBy) this.#lose();
  }

  async #lose() {
    this.#socket.close();
    this.#socket = null;
    const wasLive = this.state === "live";
    if (wasLive) this.#become("lost");
    // A WebSocket does not tell why it was refused.
    const probe = call("GET", "robots").then(
      () => 200,
      (error) => error.status,
    );
    const status = await Promise.race([probe, new Promise((done) => setTimeout(done, SILENCE_MS))]);
    if (this.#socket) return; // A token has been given meanwhile.
    if (status === 401 && token.offered) {
      [token.offered, this.wasOfferRefused] = ["", true];
      return this.connect();
    }
    // Once is no refusal: the server may have started between the two tries.
    this.#refusals = status === 200 && !wasLive ? this.#refusals + 1 : 0;
    this.#become(status === 401 ? "locked" : this.#refusals > 1 ? "refused" : "lost");
    if (status !== 401) setTimeout(() => this.#socket || this.connect(), wasLive ? 0 : RETRY_MS);
  }

  #become(state) {
    this.state = state;
    this.onChange();
  }
}
