// Requests to the server.
import { recall, remember } from "./memory.js";

/** A token that is `offered` replaces the kept one only once the server has accepted it. */
export const token = {
  offered: "",
  get: () => token.offered || recall("token"),
  offer: (value) => (token.offered = /^[\w.~-]+$/.test(value) ? value : "malformed"),
  accept() {
    if (token.offered) remember("token", token.offered);
    token.offered = "";
  },
};

const PATIENCE_MS = { GET: 310_000, POST: 25_000, DELETE: 25_000 };

/** Gives the response. Throws an error whose `status` is 0 if the server did not answer, and which may name an `input`. */
export async function call(method, path, query = {}, body = undefined) {
  const headers = token.get() ? { Authorization: `Bearer ${token.get()}` } : {};
  const signal = AbortSignal.timeout?.(PATIENCE_MS[method]);
  let response;
  try {
    const options = { method, headers, signal, body: JSON.stringify(body) };
    response = await fetch(`api/${path}?${new URLSearchParams(query)}`, options);
  } catch {
    throw Object.assign(new Error("the server did not answer"), { status: 0 });
  }
  if (response.ok) return response;
  const { error = response.statusText, input } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error), { status: response.status, input });
}

export const read = async (path, query) => (await call("GET", path, query)).json();
export const jobPath = (id) => `jobs/${encodeURIComponent(id)}`;
