// Requests to the editor's routes.
import { recall, remember } from "../memory.js";

const TOKEN = "editor-token";

export const setToken = (token) => remember(TOKEN, token);
export const hasToken = () => Boolean(recall(TOKEN));

/** Gives the answer. Throws an error with a `status`, which is 0 if the server did not answer. */
export async function ask(route, body = {}, signal = null) {
  const headers = hasToken() ? { Authorization: `Bearer ${recall(TOKEN)}` } : {};
  let response;
  let answer;
  try {
    response = await fetch(`../api/edit/${route}`, { method: "POST", headers, signal, body: JSON.stringify(body) });
    answer = await response.json();
  } catch {
    throw Object.assign(new Error("the editor's server does not answer"), { status: response?.status >= 400 ? response.status : 0 });
  }
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}
