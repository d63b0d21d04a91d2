// Calls to the public API. Addresses are relative, so that a proxy may add a prefix.

const PATIENCE_MS = 30_000; // for an answer to begin
const SLOWEST_UPLOAD = 20; // bytes in a millisecond
const LONGEST_PAGE = 1000;

/** A failure, with the facts of the service's problem details. `fields` has advice by field. */
export class Problem extends Error {
  constructor({ detail, ...facts }) {
    super(facts.fields ? Object.values(facts.fields).join(" ") : detail);
    Object.assign(this, facts);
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
        ...(key && { Authorization: `Bearer ${key}` }),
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
  const response = await reach("openapi.json", { method: "GET" });
  if (!response.ok) throw await problemOf(response);
  return (await response.json()).components.schemas;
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
  const wait = status === 429 && Number(headers.get("Retry-After"));
  return new Problem({ ...(await response.json()), retryAt: wait && Date.now() + 1000 * wait });
}
