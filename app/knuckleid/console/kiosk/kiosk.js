// The kiosk's round: wait for motion, send a presentation, show the answer, let the hand leave.

import { CameraError, grabLiveFrame, nextPicture, openCamera } from "../parts/camera.js";
import { CardReader } from "./card.js";
import { Motion } from "./motion.js";

const LOOK_MS = 150; // between looks at the camera, while no hand is being followed
const QUIET_MS = 2000; // with no hand and no motion, before it rests again
const SHOWN_MS = 3000;
const RETRY_MS = 2000;
const HEARTBEAT_MS = 60_000;
// How long no hand must be seen, or no usable one, for the last to count as gone.
const [ABSENT_MS, UNUSABLE_MS] = [400, 3000];
const NO_HAND = ["no_hand", "blank"];

export class Kiosk {
  #gallery;
  #screen;
  #signal;
  #cards;
  #motion;
  #isHandDecided = false;
  #reported = {};

  /** `signal` ends it. */
  constructor(gallery, screen, signal) {
    this.#gallery = gallery;
    this.#screen = screen;
    this.#signal = signal;
    this.#cards = new CardReader(signal);
  }

  /** After any failure it starts over with the camera, which mends whatever can be mended. */
  async run() {
    while (!this.#signal.aborted) {
      const watching = new AbortController();
      try {
        await this.#watch(AbortSignal.any([this.#signal, watching.signal]));
      } catch (error) {
        watching.abort();
        await this.#suffer(error);
      }
    }
  }

  async #watch(signal) {
    const { video } = this.#screen;
    video.srcObject = await openCamera(null, signal, "user");
    video.play().catch(() => {}); // a camera that gives nothing is found out by the next line
    await nextPicture(video);
    this.#motion = new Motion();
    for (;;) {
      await this.#report(null);
      if (this.#isHandDecided) await this.#awaitDeparture(signal);
      this.#screen.prompt();
      await nextPicture(video);
      signal.throwIfAborted();
      if (this.#motion.isSeenIn(video) || this.#cards.hasCard) await this.#attend(signal);
      else await rest(LOOK_MS);
    }
  }

  async #suffer(error) {
    const isOfCamera = error instanceof CameraError;
    this.#screen.tell(
      "trouble",
      isOfCamera ? "The camera is out of order" : "Out of service",
      error.message,
    );
    if (isOfCamera) await this.#report("camera").catch(() => {});
    else this.#reported = {}; // so that the next round begins by asking whether the service is back
    await rest(RETRY_MS);
  }

  async #report(fault) {
    if (fault === this.#reported.fault && performance.now() < this.#reported.due) return;
    await this.#gallery.at("heartbeat").post({ fault });
    this.#reported = { fault, due: performance.now() + HEARTBEAT_MS };
  }

  async #attend(signal) {
    const card = this.#cards.take();
    try {
      const answer = await this.#present(card, signal);
      if (!answer) return;
      this.#screen.tell(...wordsFor(answer));
    } catch (error) {
      if (error.status !== 429 && !error.fields?.card) throw error; // not the person's doing
      if (error.retryAt) this.#screen.tell("wait", "Please wait", null, error.retryAt);
      else this.#screen.tell("refused", "Not admitted", "Please ask at the desk.");
    }
    this.#isHandDecided = true;
    await rest(SHOWN_MS);
    this.#cards.take(); // some readers repeat a card for as long as it is held
  }

  /** Resolves to the answer, or to null if no hand came. */
  async #present(card, signal) {
    const { video } = this.#screen;
    let quietAt = card?.until ?? performance.now() + QUIET_MS;
    let wasPrompted = false;
    const nextFrame = ({ prompt = "show", reason = "no_hand", advice, progress } = {}) => {
      const isEmpty = prompt === "show" && NO_HAND.includes(reason);
      const hint = card ? "Your card was read." : null;
      wasPrompted ||= prompt !== "show";
      this.#screen.prompt({ prompt, progress, advice: isEmpty ? hint : advice });
      // A card is not held for longer, or it would claim whoever comes next.
      const isBusy = !isEmpty || (!card && this.#motion.isSeenIn(video));
      if (isBusy) quietAt = Math.max(quietAt, performance.now() + QUIET_MS);
      const isOver = performance.now() > quietAt || (this.#cards.hasCard && !wasPrompted);
      return isOver ? null : grabLiveFrame(video);
    };
    const reply = await this.#gallery.at("live").present({ card: card?.number }, nextFrame, signal);
    // The service also gives up on motion that is no hand, such as a busy corridor.
    return reply?.answer.decision === "retake" && !wasPrompted ? null : reply?.answer;
  }

  /** One arrival gets one decision, however long the hand stays. */
  async #awaitDeparture(signal) {
    this.#screen.dismiss();
    for (let seenAt = performance.now(); this.#isHandDecided;) {
      const frame = await grabLiveFrame(this.#screen.video);
      signal.throwIfAborted();
      const { usable, reason } = await this.#gallery.at("inspect").postImages([frame]);
      if (usable) seenAt = performance.now();
      const patience = NO_HAND.includes(reason) ? ABSENT_MS : UNUSABLE_MS;
      this.#isHandDecided = performance.now() - seenAt <= patience;
      await Promise.all([this.#report(null), rest(LOOK_MS)]);
    }
  }
}

function wordsFor({ decision, name, advice }) {
  if (decision === "match") return ["welcome", name ? `Welcome, ${name}` : "Welcome"];
  if (decision === "retake") return ["again", "Please try again", advice];
  return ["refused", "Not admitted", advice];
}

function rest(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
