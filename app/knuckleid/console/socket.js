// A WebSocket on which each message gets one reply.

const PATIENCE_MS = 10_000;
const LOST =
  "The connection to the service was lost. Check the network, and that any proxy passes WebSockets on.";

export class Socket {
  #socket;
  #replies = []; // one may come unasked, if it is a refusal
  #failure;
  #wake;

  /** `opening` is sent first, as JSON. `signal` closes the socket. */
  constructor(address, opening, signal) {
    const socket = (this.#socket = new WebSocket(address));
    const listening = new AbortController();
    signal.addEventListener("abort", () => this.close(signal.reason), { signal: listening.signal });
    socket.onopen = () => {
      socket.send(JSON.stringify(opening));
      this.#wake?.();
    };
    socket.onmessage = ({ data }) => {
      this.#replies.push(JSON.parse(data));
      this.#wake?.();
    };
    socket.onclose = () => {
      listening.abort();
      this.close();
    };
    if (signal.aborted) this.close(signal.reason);
  }

  async exchange(message) {
    const timer = setTimeout(() => this.close(), PATIENCE_MS);
    if (this.#socket.readyState === WebSocket.CONNECTING) await this.#change();
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(message);
    while (!this.#replies.length && !this.#failure) await this.#change();
    clearTimeout(timer);
    if (!this.#replies.length) throw this.#failure;
    return this.#replies.shift();
  }

  close(failure = new Error(LOST)) {
    this.#failure ??= failure;
    this.#socket.close();
    this.#wake?.();
  }

  #change() {
    return new Promise((resolve) => (this.#wake = resolve));
  }
}
