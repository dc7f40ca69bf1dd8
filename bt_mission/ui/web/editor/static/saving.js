// Saving: what it would change, the button, and what to do when a file has changed on the disk.
import { $, html, setText } from "../dom.js";
import { dialog } from "./dialogs.js";
import { isShown, onTab, setBadge } from "./dock.js";
import { button, counted, toast } from "./parts.js";
import { review } from "./publishing.js";
import { ask } from "./server.js";
import { exchange, inTurn, on, state } from "./state.js";

const SIGNS = { "+": "good", "-": "bad", " ": "" };
const MOST_LINES = 2000;

export function save() {
  return inTurn(async () => {
    try {
      if (state.view.publishes) return await review();
      const { saved, problems } = await exchange("save", {}, { keepsSelection: true });
      const errors = problems.filter((problem) => problem.isError).length;
      const what = saved.length === 1 ? saved[0] : counted(saved.length, "file");
      if (!saved.length) toast("Nothing has changed");
      else if (errors) toast(`Saved ${what}. A robot refuses it while it has ${counted(errors, "error")}.`, "warn");
      else toast(`Saved ${what}`, "good");
    } catch (error) {
      if (error.status !== 409) throw error;
      const { files } = await exchange("view", {}, { keepsSelection: true });
      const file = files.find((each) => each.hasConflict);
      if (!file) throw error;
      resolveConflict(file.name, true);
    }
  });
}

export function difference(lines) {
  const row = ([sign, number, text], index) => {
    const [earlierSign, earlierNumber] = lines[index - 1] ?? [];
    const isApart = sign === " " && earlierSign === " " && number !== earlierNumber + 1;
    const parts = [html("small", {}, number), html("i", {}, sign), html("span", {}, text)];
    return html("div", { class: `${SIGNS[sign]} ${isApart ? "apart" : ""}` }, parts);
  };
  const more = lines.length > MOST_LINES && html("p", { class: "empty" }, `And ${counted(lines.length - MOST_LINES, "line")} more.`);
  return html("div", { class: "lines" }, lines.slice(0, MOST_LINES).map(row), more);
}

/** Shows both sides, and lets the user choose. With `thenSave`, the save that met it goes on. */
export async function resolveConflict(name, thenSave = false) {
  const conflict = await inTurn(() => ask("conflict", { name }));
  if (!conflict) return;
  const choose = (choice) => async () => {
    opened.close();
    const view = await inTurn(() => exchange("resolve", { name, choice, disk: conflict.disk }));
    if (view && thenSave && view.files.some((file) => file.isChanged)) save();
  };
  const side = (title, content) => html("section", {}, html("h3", {}, title), html("div", { class: "scrolls" }, content));
  const theirs = conflict.isDeleted ? html("p", { class: "empty" }, "The file is gone.") : difference(conflict.theirs);
  const advice = conflict.canMerge ? "The changes are in different lines, so you can keep both." : "Choose which to keep.";
  const opened = dialog(
    `${name} has changed on the disk`,
    "conflict",
    html("p", {}, `Nothing has been overwritten. ${advice}`),
    html("div", { class: "sides" }, side("Your changes", difference(conflict.mine)), side("The changes on the disk", theirs)),
    html(
      "div",
      { class: "actions" },
      button("Decide later", () => opened.close(), { autofocus: !conflict.canMerge }),
      !conflict.isDeleted && button("Take the disk's", choose("theirs")),
      button("Overwrite with mine", choose("mine"), { class: "danger" }),
      conflict.canMerge && button("Keep both", choose("both"), { class: "primary", autofocus: true }),
    ),
  );
}

async function drawChanges() {
  const changes = await inTurn(() => ask("changes"));
  const section = ({ file, lines }) => {
    const count = (sign) => lines.filter(([each]) => each === sign).length;
    const discard = () => inTurn(() => exchange("discard", { name: file }));
    const tally = html("small", {}, `${counted(count("+"), "line")} in, ${count("-")} out`);
    const heading = html("div", { class: "heading" }, html("h3", {}, file), tally, button("Discard", discard));
    return html("section", {}, heading, difference(lines));
  };
  if (!changes) return;
  $("changes").replaceChildren(...changes.map(section));
  if (!changes.length) $("changes").append(html("p", { class: "empty" }, "The files on the disk are as you see them."));
}

on("view", () => {
  const changed = state.view.files.filter((file) => file.isChanged).length;
  setBadge("changes", changed ? counted(changed, "file") : "");
  const [some, none] = state.view.publishes ? ["Draft, not published", "No draft"] : ["Unsaved changes", "No unsaved changes"];
  setText($("save-state"), changed ? some : none);
  setText($("save"), state.view.publishes ? "Publish…" : "Save");
  $("save").classList.toggle("primary", changed > 0);
  if (isShown("changes")) drawChanges();
});
onTab("changes", (isNow) => isNow && drawChanges());
$("save").addEventListener("click", save);
