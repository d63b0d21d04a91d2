// What the person at the door sees. Each state has a picture and a colour, so it needs no reading.

import { fill, h, svg } from "../parts/dom.js";
import { drawnHand, MIRRORED, PROMPTS } from "../parts/hand.js";
import { countdown } from "../parts/notices.js";

const SIGNS = {
  welcome: "M28 52 44 68 73 35",
  refused: "M33 33 67 67M67 33 33 67",
  again: "M71 52A21 21 0 1 1 62 33M64 20 65 35 50 37",
  wait: "M50 26V52L66 62",
  trouble: "M50 27V55M50 72V73",
};
// Towards each other, and apart.
const ARROWS = "M4 22H40M28 10 40 22 28 34M116 22H80M92 10 80 22 92 34";
const ARROWS_APART = "M40 22H4M16 10 4 22 16 34M80 22H116M104 10 116 22 104 34";

export class Screen {
  video = Object.assign(h("video", { playsinline: true, "aria-label": "Camera" }), { muted: true });
  #sign = svg("path");
  #arrows = svg("path");
  #title = h("h1");
  #detail = h("p");
  #progress = h("progress", { "aria-label": "Progress" });

  constructor(door) {
    const picture = h(
      "div.picture",
      svg("svg.arrows", { viewBox: "0 0 120 44", "aria-hidden": "true" }, this.#arrows),
      drawnHand(MIRRORED),
      svg(
        "svg.sign",
        { viewBox: "0 0 100 100", "aria-hidden": "true" },
        svg("circle", { cx: 50, cy: 50, r: 46 }),
        this.#sign,
      ),
    );
    const words = h("div.words", { role: "status" }, this.#title, this.#detail);
    this.element = h("main.kiosk", h("small", door), picture, words, this.#progress, this.video);
    this.tell("wait", "Starting", "The browser may ask you to allow the camera.");
  }

  prompt({ prompt = "show", advice, progress = 0 } = {}) {
    this.#arrows.setAttribute("d", prompt === "spread" ? ARROWS_APART : ARROWS);
    this.#progress.value = progress;
    this.#show({ prompt }, PROMPTS[prompt], advice);
  }

  /** Asks for the hand to be taken away. */
  dismiss() {
    this.#show({ prompt: "leave" }, "Take your hand away");
  }

  /** `sign` is one of the SIGNS. `until` is the end of a wait. */
  tell(sign, title, detail, until) {
    this.#sign.setAttribute("d", SIGNS[sign]);
    this.#show({ sign }, title, detail);
    if (until) fill(this.#detail, countdown(until));
  }

  #show({ prompt = "", sign = "" }, title, detail) {
    Object.assign(this.element.dataset, { prompt, sign });
    // A screen reader would read the same words again at each frame.
    if (this.#title.textContent !== title) fill(this.#title, title);
    if (this.#detail.textContent !== (detail ?? "")) fill(this.#detail, detail);
  }
}
