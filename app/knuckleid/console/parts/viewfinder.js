// The live camera, with the service's outlines and advice. It takes only frames that are usable.

import { button } from "./actions.js";
import { grabFrame, listCameras, openCamera, WITHHELD } from "./camera.js";
import { fill, h } from "./dom.js";
import { choice } from "./fields.js";
import { count } from "./format.js";
import { row } from "./layout.js";
import { outlines } from "./pictures.js";

// One frame is inspected at a time, then the server is left alone for at least twice as long as
// that took: an open console uses at most a third of one thread.
const REST_FACTOR = 2;
const LEAST_REST_MS = 350;
const BETWEEN_SHOTS_MS = 900; // long enough for the hand to move a little
const AFTER_FAILURE_MS = 3000;
const HOW = "Hold the back of your hand, flat, in front of a plain background.";

export class Viewfinder {
  #visit;
  #options;
  #running;
  #wanted = 0;
  #video = h("video", { playsinline: true, "aria-label": "Camera" });
  #overlay = h("div");
  #stage = h("div.frame.stage", this.#video, this.#overlay);
  #advice = h("p", { role: "status" });
  #controls = h("div.stack");
  #shutter = button("", () => this.#want(this.#wanted ? 0 : this.#options.shots), "primary");
  element = h("div.stack", this.#stage, this.#advice, this.#controls);

  /** A press on `label` hands the next `shots` usable frames to `onFrame`, with inspections. */
  constructor(visit, options) {
    this.#visit = visit;
    this.#options = options;
    this.#video.muted = true;
    this.#showOff();
    const lastUsed = sessionStorage.getItem("camera");
    if (!window.isSecureContext) this.#advise("warn", WITHHELD);
    else if (lastUsed) this.#start(lastUsed);
  }

  async #start(deviceId) {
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
    this.#running.abort();
    sessionStorage.removeItem("camera");
    this.#showOff();
    if (trouble) this.#advise("bad", trouble);
    this.#controls.querySelector("button").focus();
  }

  #showOff() {
    this.#video.srcObject = null;
    this.#stage.hidden = true;
    this.#advise("plain", HOW);
    const start = button("Start camera", () => this.#start(), "primary");
    fill(this.#controls, window.isSecureContext && row(start));
  }

  async #showOn(track, signal) {
    const cameras = await listCameras();
    signal.throwIfAborted();
    const { deviceId, facingMode, aspectRatio } = track.getSettings();
    const onchange = ({ target }) => this.#start(target.value);
    const chooser =
      cameras.length > 1 && choice("Camera", "camera", cameras, { value: deviceId, onchange });
    const hadFocus = this.#controls.contains(document.activeElement);
    sessionStorage.setItem("camera", deviceId);
    track.addEventListener("ended", () => this.#stop("The camera was disconnected."));
    // People steer their hand best in a mirror. The frames that are sent are never mirrored.
    this.#stage.classList.toggle("mirrored", facingMode !== "environment");
    this.#stage.style.aspectRatio = aspectRatio;
    this.#stage.hidden = false;
    this.#want(0);
    fill(this.#overlay);
    fill(
      this.#controls,
      row(
        this.#shutter,
        button("Stop camera", () => this.#stop()),
      ),
      chooser,
    );
    if (hadFocus) this.#shutter.focus();
  }

  /** Returns how long to rest. */
  async #inspect(signal) {
    const began = performance.now();
    try {
      const frame = await grabFrame(this.#video);
      signal.throwIfAborted(); // no frame leaves once the camera is stopped
      const inspection = await this.#visit.gallery.at("inspect").postImages([frame]);
      signal.throwIfAborted();
      const rest = Math.max(LEAST_REST_MS, REST_FACTOR * (performance.now() - began));
      this.#guide(inspection);
      if (!this.#wanted || !inspection.usable) return rest;
      this.#want(this.#wanted - 1);
      await this.#options.onFrame(frame, inspection);
      return Math.max(rest, BETWEEN_SHOTS_MS);
    } catch (error) {
      if (!signal.aborted) this.#advise("bad", error.message);
      return AFTER_FAILURE_MS;
    }
  }

  #guide(inspection) {
    fill(this.#overlay, outlines(inspection));
    if (inspection.usable)
      this.#advise("good", `${count(inspection.knuckles.length, "knuckle")} in view.`);
    else this.#advise("warn", inspection.advice);
  }

  #want(shots) {
    this.#wanted = shots;
    fill(
      this.#shutter,
      shots ? `Waiting for ${count(shots, "clear picture")}… Cancel` : this.#options.label,
    );
  }

  #advise(tone, text) {
    this.#advice.className = `notice advice ${tone}`;
    // A screen reader would read the same words again at each frame.
    if (this.#advice.textContent !== text) fill(this.#advice, text);
  }
}
