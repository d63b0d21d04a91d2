// The camera's picture, with the service's outlines and advice, and the buttons that use it.

import { button } from "./actions.js";
import { grabFrame, grabLiveFrame, listCameras, openCamera, WITHHELD } from "./camera.js";
import { fill, h, refill } from "./dom.js";
import { choice } from "./fields.js";
import { count, knucklesText } from "./format.js";
import { drawnHand, MIRRORED, PROMPTS } from "./hand.js";
import { row } from "./layout.js";
import { outlines } from "./pictures.js";

// One frame is inspected at a time, then the server is left alone for at least twice as long as
// that took: an open console uses at most a third of one thread.
const REST_FACTOR = 2;
const LEAST_REST_MS = 350;
const BETWEEN_SHOTS_MS = 900; // long enough for the hand to move a little
const AFTER_FAILURE_MS = 3000;
const OUTDATED_MS = 2000; // a frame that the service takes longer over says nothing of the present
const HOW = "Hold the back of your hand, flat, towards the camera.";

export class Viewfinder {
  #visit;
  #actions;
  #running;
  #task;
  #onUsable;
  #isLive = false;
  #video = h("video", { playsinline: true, "aria-label": "Camera" });
  #overlay = h("div");
  #progress = h("progress", { "aria-label": "Progress" });
  #pose = h("div.pose", { hidden: true }, drawnHand(MIRRORED), this.#progress);
  #mirror = h("div.mirror", this.#video, this.#overlay);
  #stage = h("div.frame.stage", this.#mirror, this.#pose);
  #advice = h("p", { role: "status" });
  #buttons = row();
  #chooser = h("div");
  element = h("div.stack", this.#stage, this.#advice, this.#buttons, this.#chooser);

  /** `actions` are the buttons to offer while the camera is on. */
  constructor(visit, actions) {
    this.#visit = visit;
    this.#actions = actions;
    this.#video.muted = true;
    this.#showOff();
    const lastUsed = sessionStorage.getItem("camera");
    if (!window.isSecureContext) this.#advise("warn", WITHHELD);
    else if (lastUsed) this.#start(lastUsed);
  }

  /** Resolves to the next so many usable frames, with their inspections, or to none at all. */
  take(wanted) {
    const shots = [];
    const label = () => `Waiting for ${count(wanted - shots.length, "clear picture")}… Cancel`;
    const collect = (signal, cancel) =>
      new Promise((resolve, reject) => {
        signal.addEventListener("abort", () => reject(signal.reason));
        this.#onUsable = (shot) => {
          if (shots.push(shot) === wanted) resolve(shots);
          else fill(cancel, label());
        };
      });
    return this.#perform(label(), collect);
  }

  /** Guides the person through a live presentation. Resolves to the service's last reply. */
  present(opening) {
    const nextFrame = ({ prompt, advice, progress } = { prompt: "show", progress: 0 }) => {
      this.#advise(prompt === "show" ? "warn" : "good", advice ?? `${PROMPTS[prompt]}.`);
      this.#pose.dataset.prompt = prompt;
      this.#progress.value = progress;
      return grabLiveFrame(this.#video);
    };
    return this.#perform("Cancel", (signal) => {
      this.#showLive(true);
      this.#stage.scrollIntoView({ block: "nearest" });
      const live = this.#visit.gallery.at("live");
      return live.present(opening, nextFrame, signal).finally(() => this.#showLive(false));
    });
  }

  /** Ends what the camera has been asked to do. */
  cancel() {
    this.#task?.abort();
  }

  async #perform(label, work) {
    const task = (this.#task = new AbortController());
    const cancel = button(label, () => task.abort());
    const pressed = this.#actions.find((action) => action === document.activeElement);
    refill(this.#buttons, cancel);
    const signal = AbortSignal.any([task.signal, this.#visit.signal]);
    try {
      return await work(signal, cancel);
    } catch (error) {
      throw signal.reason ?? error; // a camera that was stopped has not frozen
    } finally {
      this.#task = this.#onUsable = null;
      this.#showButtons();
      if (this.#buttons.contains(document.activeElement)) pressed?.focus({ preventScroll: true });
    }
  }

  async #start(deviceId) {
    this.cancel();
    this.#running?.abort();
    this.#running = new AbortController();
    const signal = AbortSignal.any([this.#running.signal, this.#visit.signal]);
    this.#advise("plain", "Starting the camera. The browser may ask you to allow it.");
    try {
      this.#video.srcObject = await openCamera(deviceId, signal);
      await this.#video.play();
      await this.#showOn(this.#video.srcObject.getVideoTracks()[0], signal);
      this.#visit.repeat(() => this.#inspect(signal), signal);
    } catch (error) {
      if (!signal.aborted) this.#stop(error.message);
    }
  }

  #stop(trouble) {
    this.cancel();
    this.#running.abort();
    sessionStorage.removeItem("camera");
    this.#showOff();
    if (trouble) this.#advise("bad", trouble);
  }

  #showOff() {
    this.#video.srcObject = null;
    this.#stage.hidden = true;
    this.#advise("plain", HOW);
    this.#showButtons();
    fill(this.#chooser);
  }

  async #showOn(track, signal) {
    const cameras = await listCameras();
    signal.throwIfAborted();
    const { deviceId, facingMode, aspectRatio } = track.getSettings();
    const onchange = ({ target }) => this.#start(target.value);
    const chooser = choice("Camera", "camera", cameras, { value: deviceId, onchange });
    sessionStorage.setItem("camera", deviceId);
    track.addEventListener("ended", () => this.#stop("The camera was disconnected."));
    // People steer their hand best in a mirror. The frames that are sent are never mirrored.
    this.#mirror.classList.toggle("mirrored", facingMode !== "environment");
    this.#stage.style.aspectRatio = aspectRatio;
    this.#stage.hidden = false;
    this.#advise("plain", HOW);
    this.#showButtons();
    refill(this.#chooser, cameras.length > 1 && chooser);
  }

  #showLive(isLive) {
    this.#isLive = isLive;
    this.#pose.hidden = !isLive;
    if (!this.#stage.hidden) this.#advise("plain", HOW);
  }

  #showButtons() {
    const start = window.isSecureContext && button("Start camera", () => this.#start(), "primary");
    const stop = button("Stop camera", () => this.#stop());
    refill(this.#buttons, this.#stage.hidden ? start : [this.#actions, stop]);
  }

  /** Returns how long to rest. */
  async #inspect(signal) {
    if (this.#isLive) return LEAST_REST_MS;
    const began = performance.now();
    const advise = (...advice) => signal.aborted || this.#isLive || this.#advise(...advice);
    const late = setTimeout(advise, OUTDATED_MS, "warn", "Waiting for the service…");
    const onUsable = this.#onUsable; // a frame from before the press may show somebody else
    try {
      const image = await grabFrame(this.#video);
      signal.throwIfAborted(); // no frame leaves once the camera is stopped
      const inspection = await this.#visit.gallery.at("inspect").postImages([image]);
      const rest = Math.max(LEAST_REST_MS, REST_FACTOR * (performance.now() - began));
      const { usable, knuckles, advice } = inspection;
      if (usable) advise("good", `${knucklesText(knuckles)} in view.`, inspection);
      else advise("warn", advice, inspection);
      if (!usable || !onUsable || onUsable !== this.#onUsable)
        return Math.min(rest, AFTER_FAILURE_MS);
      onUsable({ image, inspection });
      return BETWEEN_SHOTS_MS;
    } catch (error) {
      advise("bad", error.message);
      return AFTER_FAILURE_MS;
    } finally {
      clearTimeout(late);
    }
  }

  #advise(tone, text, inspection) {
    fill(this.#overlay, inspection && outlines(inspection));
    this.#advice.className = `notice advice ${tone}`;
    // A screen reader would read the same words again at each frame.
    if (this.#advice.textContent !== text) fill(this.#advice, text);
  }
}
