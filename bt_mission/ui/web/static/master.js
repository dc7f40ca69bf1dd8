// A master control's order. While that has the robot, this card takes the place of the form.
import { $, fill, html, setHidden } from "./dom.js";

export function showMaster({ master }) {
  setHidden($("order"), master);
  setHidden($("master"), !master);
  if (!master) return;
  const [tone, word] = master.connected ? ["good", "connected"] : ["bad", "not connected"];
  fill($("master"), master, () => [
    html("div", { class: "toolbar" }, html("h2", {}, "Master control"), html("span", { class: `badge ${tone}` }, word)),
    html("small", {}, master.broker),
    html(
      "dl",
      { class: "values" },
      master.facts.flatMap(([name, text]) => [html("dt", {}, name), html("dd", {}, text)]),
    ),
    master.problems.map((problem) => html("p", { class: "error" }, problem)),
  ]);
}
