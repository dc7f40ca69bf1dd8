// What is shown is in the page's address, so a reload and a bookmark keep it.

export const address = () => new URLSearchParams(location.hash.slice(1));

/** Changes these keys of the address, and removes those that are empty. */
export function go(changes) {
  const entries = Object.entries({ ...Object.fromEntries(address()), ...changes });
  location.hash = new URLSearchParams(entries.filter(([, value]) => value));
}

/** Shows a list's choice from the address, and gives it. One that the list lacks is `otherwise`. */
export function choiceOf(select, otherwise = "") {
  const wanted = address().get(select.id);
  const value = [...select.options].some((option) => option.value === wanted) ? wanted : otherwise;
  if (select.value !== value) select.value = value;
  return value;
}

export function keepInAddress(...selects) {
  for (const select of selects) select.addEventListener("input", () => go({ [select.id]: select.value }));
}
