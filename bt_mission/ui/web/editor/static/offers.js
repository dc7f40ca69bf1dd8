// What a field completes: places, keys and a port's own choices.
import { state } from "./state.js";

const tagged = (texts, kind) => texts.map((text) => ({ text, kind }));

function keys() {
  const inputs = state.view.inputs.map((input) => input.name);
  const others = [...state.view.keys.filter((key) => key.isWritten).map((key) => key.name), ...state.palette.keys];
  return [...tagged(inputs, "input"), ...tagged([...new Set(others)].filter((key) => !inputs.includes(key)), "key")];
}

const inBraces = () => keys().map(({ text, kind }) => ({ text: `{${text}}`, kind }));
export const places = () => tagged(state.palette.places, "place");

/** Within a script: keys, or within quotes the places and the inputs' choices. */
export function forScript(before) {
  const isQuoted = before.split("'").length % 2 === 0;
  if (!isQuoted) return { part: before.match(/[\w@]*$/)[0], options: /\w$|^$/.test(before) ? keys() : [] };
  const choices = state.view.inputs.flatMap((input) => tagged(input.choices?.split(";") ?? [], input.name));
  const options = [...choices, ...places()].map(({ text, kind }) => ({ text: `'${text}'`, kind }));
  return { part: before.slice(before.lastIndexOf("'")), options };
}

/** For the last item of a list such as a;b. */
export const forList = (options) => (before) => ({ part: before.match(/[^;]*$/)[0], options: options() });

export function forPort(port) {
  if (port.type === "script") return forScript;
  return (before) => {
    const openKey = before.match(/\{[\w@.]*$/);
    if (openKey) return { part: openKey[0], options: inBraces() };
    if (port.direction === "output") {
      const fresh = before && /^\w+$/.test(before) ? before : port.name;
      const known = inBraces();
      const isKnown = known.some(({ text }) => text === `{${fresh}}`);
      return { part: before, options: isKnown ? known : [...known, { text: `{${fresh}}`, kind: "new key" }] };
    }
    const own = port.choices.length ? tagged(port.choices, "") : port.type === "place" || port.type.startsWith("list") ? places() : [];
    const isPlain = ["int", "float", "text"].includes(port.type) && !own.length;
    // A number or a sentence is mostly typed, so keys come only with a brace.
    return forList(() => (isPlain || before.includes(";") ? own : [...own, ...inBraces()]))(before);
  };
}
