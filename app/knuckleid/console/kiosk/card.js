// A card reader that types a card's number, and then Enter.

const BETWEEN_KEYS_MS = 500;
const VALID_MS = 10_000; // for the hand that belongs to a card

export class CardReader {
  #typed = "";
  #typedAt = 0;
  #card;

  constructor(signal) {
    window.addEventListener("keydown", ({ key }) => this.#press(key), { signal });
  }

  get hasCard() {
    return Boolean(this.#card) && performance.now() < this.#card.until;
  }

  /** The card that was read just now, with the time `until` which its hand may come. Only once. */
  take() {
    const card = this.hasCard ? this.#card : null;
    this.#card = null;
    return card;
  }

  #press(key) {
    if (performance.now() - this.#typedAt > BETWEEN_KEYS_MS) this.#typed = "";
    this.#typedAt = performance.now();
    if (key.length === 1) this.#typed += key;
    if (key !== "Enter" || !this.#typed) return;
    this.#card = { number: this.#typed, until: this.#typedAt + VALID_MS };
    this.#typed = "";
  }
}
