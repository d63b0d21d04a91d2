// One person's pictures that wait to be enrolled, each with what the service found in it.

import { button } from "./actions.js";
import { fill, h } from "./dom.js";
import { knucklesText } from "./format.js";
import { toast } from "./notices.js";
import { blobImage, outlines } from "./pictures.js";

const MOST = 32; // the images that one request may hold
const OF_THE_FILE = [413, 415, 422]; // any other failure says nothing about the picture

export class Tray {
  #inspector;
  #pictures = new Set();
  #checked = Promise.resolve();
  // Being fresh, it checks again by itself what could not be checked.
  element = Object.assign(h("ul.tiles.tray.fresh", { "aria-label": "Pictures to enrol" }), {
    reload: () => void this.#check(),
  });

  constructor(inspector) {
    this.#inspector = inspector;
  }

  get size() {
    return this.#pictures.size;
  }

  /** Each shot has an `image`. Those without an `inspection` are inspected, one at a time. */
  add(shots) {
    const room = MOST - this.#pictures.size;
    if (shots.length > room)
      toast(`At most ${MOST} pictures go at once. The rest were left out.`, "bad");
    for (const shot of shots.slice(0, room)) this.#place(shot);
    this.element.lastChild.scrollIntoView({ block: "nearest" }); // on a phone it is far below
    this.#check();
  }

  /** The pictures, once every one is checked. An unusable one has a `refusal`. */
  async checked() {
    await this.#check();
    const pictures = [...this.#pictures];
    const unchecked = pictures.find(({ isChecked }) => !isChecked);
    if (unchecked) throw unchecked.trouble;
    return pictures;
  }

  refuse(picture, reason) {
    Object.assign(picture, { isChecked: true, refusal: reason });
    fill(picture.verdict, h("span.refused", `Left out. ${reason}`));
  }

  #place(shot) {
    const name = shot.image.name ?? "From the camera";
    const frame = h("div.frame", blobImage(shot.image, name));
    const picture = { ...shot, name, frame, verdict: h("small", "Checking…") };
    const remove = () => {
      this.#pictures.delete(picture);
      (tile.nextSibling ?? tile.previousSibling)?.querySelector("button").focus();
      tile.remove();
    };
    const caption = [h("small.hint", name), picture.verdict];
    const tile = h("li", frame, caption, button("Remove", remove, "link"));
    this.#pictures.add(picture);
    this.element.append(tile);
  }

  #check() {
    this.#checked = this.#checked.then(async () => {
      for (const picture of this.#pictures) {
        if (!picture.isChecked && this.element.isConnected) await this.#judge(picture);
      }
    });
    return this.#checked;
  }

  async #judge(picture) {
    try {
      const inspection = picture.inspection ?? (await this.#inspector.postImages([picture.image]));
      picture.frame.append(outlines(inspection));
      picture.isChecked = true;
      if (inspection.usable) fill(picture.verdict, knucklesText(inspection.knuckles));
      else this.refuse(picture, inspection.advice);
    } catch (error) {
      picture.trouble = error;
      if (OF_THE_FILE.includes(error.status)) this.refuse(picture, error.message);
      else fill(picture.verdict, h("span.refused", `Not checked yet. ${error.message}`));
    }
  }
}
