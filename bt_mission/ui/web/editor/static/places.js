// The dialog of the configuration's places: the map, their list, and the chosen one's form.
import { changed, html, list, setText } from "../dom.js";
import { askFor, dialog } from "./dialogs.js";
import { button, iconButton, sentence } from "./parts.js";
import { degrees, PlaceMap, radians } from "./place-map.js";
import { ask } from "./server.js";
import { exchange, inTurn, on, state } from "./state.js";

const POLL_MS = 500;
const LABELS = ["x (m)", "y (m)", "Heading (°)"];
const KEYS = "Drag a place to move it, and its arrow to turn it. With the keyboard: Tab to a place on the map, arrows move it, L and R turn it, Shift takes larger steps.";

let drawOpened = null;

export function showPlaces() {
  let chosen = state.view.site.places[0]?.name;
  let robots = [];
  const placeOf = (name) => state.view.site.places.find((place) => place.name === name);
  const robot = () => robots.find(({ name }) => name === robotChoice.value);

  /** Makes an edit when the earlier ones are done. Throws its refusal. */
  async function send(route, details) {
    const asked = () => exchange(route, details?.(), { keepsSelection: true });
    const answer = await inTurn(() => asked().catch((error) => error));
    if (answer instanceof Error) throw answer;
    setText(message, answer.notes?.join(" ") ?? "");
  }

  const attempt = (route, details) => send(route, details).catch((error) => setText(message, sentence(error.message)));
  const move = (name, change) => attempt("edit", () => ({ edit: "move-place", name, at: change(placeOf(name).at) }));

  function choose(name) {
    chosen = name;
    draw();
  }

  function askForName(question, route, details) {
    const submit = (name) => send(route, () => ({ name, ...details })).then(() => choose(name));
    askFor({ label: "Name", action: "Add", ...question, submit });
  }

  const teach = () => askForName({ title: "A new place where the robot stands" }, "teach", { robot: robotChoice.value, isNew: true });
  const add = () => askForName({ title: "A new place", hint: "It begins in the middle of the map." }, "edit", { edit: "add-place", at: [...map.middle, 0] });

  function rename() {
    const question = { title: `Rename the place ${chosen}`, value: chosen, hint: "It is renamed in every tree too.", action: "Rename" };
    askForName(question, "edit", { edit: "rename-place", old: chosen });
  }

  function field(label, index) {
    const change = ({ target }) => {
      const number = index === 2 ? radians(target.valueAsNumber) : target.valueAsNumber;
      move(chosen, (at) => at.with(index, number));
    };
    return html("label", {}, label, html("input", { type: "number", step: "any", change }));
  }

  const [host, rows, title] = [html("div", { class: "viewport" }), html("ul", { class: "scrolls", "aria-label": "Places" }), html("h3")];
  const [message, elsewhere] = [html("p", { class: "remark warn", role: "alert" }), html("p", { class: "doc" })];
  const robotChoice = html("select", { "aria-label": "Robot", change: draw });
  const fields = LABELS.map(field);
  const here = button("Save where the robot stands", teach, { class: "primary" });
  const toRobot = button("Put it where the robot stands", () => attempt("teach", () => ({ name: chosen, robot: robotChoice.value })));
  const remove = button("Delete", () => attempt("edit", () => ({ edit: "delete-place", name: chosen })));
  const form = html("div", { class: "chosen-place" }, title, html("div", { class: "numbers" }, fields), elsewhere);
  form.append(html("div", { class: "buttons" }, button("Rename", rename), remove, toRobot));
  const travels = ["Undo", "Redo"].map((word) => iconButton(word.toLowerCase(), word, () => attempt(word.toLowerCase())));
  const tools = html("div", { class: "actions" }, here, button("Add a place", add), robotChoice, travels);
  const body = html("div", { class: "site-plan" }, host, html("div", { class: "place-list" }, rows, form));
  const opened = dialog("Places", "places", tools, message, body, html("p", { class: "keys" }, KEYS));
  const map = new PlaceMap(host, choose, move);

  function draw() {
    const { site, publishes, undo, redo } = state.view;
    const [place, frame] = [placeOf(chosen), robot()?.frame ?? site.frame];
    map.show(site.places.filter((each) => each.frame === frame), chosen, robot());
    const row = ({ name }) => html("li", {}, button(name, () => choose(name), { class: "line" }));
    list(rows, site.places, ({ name }) => name, row, (item, { name }) => item.firstChild.setAttribute("aria-current", name === chosen));
    robotChoice.hidden = robots.length < 2;
    for (const each of [here, toRobot]) {
      const title = robot()?.at ? "" : "The robot's position on the map is not known";
      Object.assign(each, { hidden: !publishes, disabled: !robot()?.at, title });
    }
    [undo, redo].forEach((label, index) => Object.assign(travels[index], { title: label }).setAttribute("aria-disabled", !label));
    if (site.error) setText(message, site.error);
    form.hidden = !place;
    if (!place) return;
    setText(title, chosen);
    setText(elsewhere, place.frame === frame ? "" : `It is in the frame ${place.frame}, and not on this map.`);
    fields.forEach(({ lastChild: input }, index) => {
      const value = index === 2 ? +degrees(place.at[2]).toFixed(1) : place.at[index];
      if (changed(input, [chosen, value])) input.value = value;
    });
  }

  async function followRobots() {
    robots = await ask("robots").catch(() => []);
    if (!opened.open) return;
    list(robotChoice, robots, ({ name }) => name, ({ name }) => html("option", {}, name));
    draw();
    setTimeout(followRobots, POLL_MS);
  }

  opened.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || event.target.matches("input")) return;
    attempt(event.shiftKey ? "redo" : "undo");
  });
  drawOpened = () => opened.open && (state.view.site ? draw() : opened.close());
  draw();
  if (state.view.publishes) followRobots();
}

on("view", () => drawOpened?.());
