// Calls to the public API. Addresses are relative, so that a proxy may add a prefix.

class ApiError extends Error {
  /** From the service's problem details. */
  constructor({ detail, ...facts }) {
    super(detail);
    Object.assign(this, facts);
  }
}

/** A path under /v1, as one key sees it. */
export class Resource {
  #session;
  #path;

  /** `session` has the `key`, and perhaps a `signal` that ends reads and `onRefused` for 401. */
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

  postImages(images, query) {
    const body = new FormData();
    for (const image of images) body.append("image", image);
    return this.post(body, query);
  }

  async blob(query) {
    return (await this.#request("GET", { query })).blob();
  }

  async #json(method, options) {
    const text = await (await this.#request(method, options)).text();
    return text ? parseJson(text) : null;
  }

  async #request(method, { query, body }) {
    const { key, signal, onRefused } = this.#session;
    const isJson = body && !(body instanceof FormData);
    const response = await reach(
      ["v1", ...this.#path.map(segment)].join("/") + queryString(query),
      {
        method,
        headers: {
          Authorization: `Bearer ${key}`,
          ...(isJson && { "Content-Type": "application/json" }),
        },
        body: isJson ? JSON.stringify(body) : body,
        signal: method === "GET" ? signal : null, // a change goes through, even if its page is left
      },
    );
    if (response.ok) return response;
    const error = await problemOf(response);
    if (response.status === 401) onRefused?.(error);
    throw error;
  }
}

/** Keeps the digits of a whole number that is too long for a double, such as a card's number. */
export function parseJson(text) {
  return JSON.parse(text, (_, value, context) => {
    const isTooLong = Number.isInteger(value) && !Number.isSafeInteger(value);
    return isTooLong && context ? JSON.rawJSON(context.source) : value;
  });
}

export function queryString(query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export async function eventTypes() {
  const { components } = await (await reach("openapi.json")).json();
  return components.schemas.EventType.enum;
}

function segment(name) {
  // Escaping does not help with these: the request would go to another route.
  if (/\/|^\.*$/.test(name ?? "")) {
    throw new Error("An id cannot be empty, hold a slash, or be dots alone.");
  }
  return encodeURIComponent(name);
}

async function reach(address, options) {
  try {
    return await fetch(address, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error("The service does not answer. Check that it is running, and the network.");
  }
}

async function problemOf(response) {
  const { status, headers } = response;
  if (headers.get("Content-Type") !== "application/problem+json") {
    return new ApiError({ status, detail: `A proxy in front of the service answered ${status}.` });
  }
  const problem = await response.json();
  if (status === 429) problem.detail += ` Try again in ${headers.get("Retry-After")} s.`;
  return new ApiError(problem);
}
