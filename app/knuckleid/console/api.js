// Calls to the public API. Addresses are relative, so that a proxy may add a prefix.

import { Socket } from "./socket.js";

const PATIENCE_MS = 30_000; // for an answer to begin
const SLOWEST_UPLOAD = 20; // bytes in a millisecond
const LONGEST_PAGE = 1000;

/** A failure, with the facts of the service's problem details. `fields` has advice by field. */
export class Problem extends Error {
  constructor({ detail, retry_after, ...facts }) {
    super(facts.fields ? Object.values(facts.fields).join(" ") : detail);
    Object.assign(this, facts);
    if (facts.status === 429 && retry_after) this.retryAt = Date.now() + 1000 * retry_after;
  }
}

/** A path under /v1, as one key sees it. */
export class Resource {
  #session;
  #path;

  /** `session` has the `key`, and perhaps a `signal` that ends reads, `onWrite` and `onRefused`. */
  constructor(session, path = []) {
    this.#session = session;
    this.#path = path;
  }

  at(...segments) {
    return new Resource(this.#session, [...this.#path, ...segments]);
  }

  get(query) {
    return this.#json("GET", { query });
  }

  /** Like `get`, but null if there is no such thing. */
  find(query) {
    return this.get(query).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  }

  /** The items of all of a list's pages. */
  async all(cursor) {
    const { items, next_cursor } = await this.get({ cursor, limit: LONGEST_PAGE });
    return next_cursor ? [...items, ...(await this.all(next_cursor))] : items;
  }

  post(body, query) {
    return this.#json("POST", { body, query });
  }

  put(body) {
    return this.#json("PUT", { body });
  }

  patch(body) {
    return this.#json("PATCH", { body });
  }

  delete(query) {
    return this.#json("DELETE", { query });
  }

  /** `texts` are further parts. */
  postImages(images, query, texts = {}) {
    const body = new FormData();
    for (const image of images) body.append("image", image);
    for (const [name, text] of given(texts)) body.append(name, text);
    return this.post(body, query);
  }

  /** Yields each line of JSON of the answer as it arrives. */
  async *postForLines(body, query) {
    const response = await this.#request("POST", { body, query });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", read; !(read = await reader.read().catch(unanswered)).done;) {
      const lines = (rest + read.value).split("\n");
      rest = lines.pop();
      yield* lines.map(parseJson);
    }
  }

  /**
   * A live presentation. Each frame comes from `nextFrame`, which is given the reply to the one
   * before. Resolves to the last reply, or to null if `nextFrame` gives none.
   */
  async present(opening, nextFrame, signal) {
    const { key, onRefused } = this.#session;
    const socket = new Socket(this.#address, { key, ...opening }, signal);
    try {
      for (let reply, frame; (frame = await nextFrame(reply));) {
        reply = await socket.exchange(frame);
        if (reply.error?.status === 401) onRefused?.(new Problem(reply.error));
        if (reply.error) throw new Problem(reply.error);
        if (reply.answer || reply.enrolment) return reply;
      }
      return null;
    } finally {
      socket.close();
    }
  }

  async blob(query) {
    return (await this.#request("GET", { query })).blob().catch(unanswered);
  }

  async #json(method, options) {
    const text = await (await this.#request(method, options)).text().catch(unanswered);
    return text ? parseJson(text) : null;
  }

  async #request(method, { query, body }) {
    const { key, signal, onWrite, onRefused } = this.#session;
    const isJson = body?.constructor === Object;
    if (method !== "GET") onWrite?.();
    const response = await reach(this.#address + queryString(query), {
      method,
      headers: {
        Authorization: `Bearer ${key}`,
        ...(isJson && { "Content-Type": "application/json" }),
      },
      body: isJson ? JSON.stringify(body) : body,
      signal: method === "GET" ? signal : null, // a change goes through, even if its page is left
    });
    if (response.ok) return response;
    const error = await problemOf(response);
    if (response.status === 401) onRefused?.(error);
    throw error;
  }

  get #address() {
    return ["v1", ...this.#path.map(segment)].join("/");
  }
}

/** Keeps the digits of a whole number that is too long for a double, such as a card's number. */
export function parseJson(text) {
  return JSON.parse(text, (_, value, context) => {
    const isTooLong = Number.isInteger(value) && !Number.isSafeInteger(value);
    return isTooLong && context ? JSON.rawJSON(context.source) : value;
  });
}

/** A list repeats its name. */
export function queryString(query = {}) {
  const pairs = given(query).flatMap(([name, value]) => [value].flat().map((it) => [name, it]));
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

/** The schemas of the API's own description, which list such things as the types of event. */
export async function schemas() {
  return (await withoutKey("openapi.json", { method: "GET" })).components.schemas;
}

/** Trades a pairing code for a door's key. */
export function pair(code) {
  const headers = { "Content-Type": "application/json" };
  return withoutKey("pair", { method: "POST", headers, body: JSON.stringify({ code }) });
}

async function withoutKey(address, options) {
  const response = await reach(address, options);
  if (!response.ok) throw await problemOf(response);
  return response.json();
}

function given(values) {
  return Object.entries(values).filter(([, value]) => value != null);
}

function segment(name) {
  // Escaping does not help with these: the request would go to another route.
  if (/^\.*$/.test(name ?? "")) throw new Error("An id cannot be empty, or be dots alone.");
  return encodeURIComponent(name);
}

async function reach(address, { signal, ...options }) {
  const waiting = new AbortController();
  const doubt = options.method === "GET" ? "" : " What you asked for may have been done even so.";
  const timer = setTimeout(
    () => waiting.abort(new Problem({ detail: `The service takes too long to answer.${doubt}` })),
    PATIENCE_MS + bytesIn(options.body) / SLOWEST_UPLOAD,
  );
  const either = AbortSignal.any([waiting.signal, signal ?? waiting.signal]);
  return fetch(address, { ...options, signal: either })
    .catch(unanswered)
    .finally(() => clearTimeout(timer));
}

function bytesIn(body) {
  const parts = body instanceof FormData ? [...body.values()] : [body];
  return parts.reduce((sum, part) => sum + (part?.size ?? 0), 0);
}

function unanswered(error) {
  if (error.name === "AbortError" || error instanceof Problem) throw error;
  throw new Error("The service does not answer. Check that it is running, and the network.");
}

async function problemOf(response) {
  const { status, headers } = response;
  if (headers.get("Content-Type") !== "application/problem+json") {
    return new Problem({ status, detail: `A proxy in front of the service answered ${status}.` });
  }
  const retry_after = Number(headers.get("Retry-After"));
  return new Problem({ ...(await response.json()), retry_after });
}
