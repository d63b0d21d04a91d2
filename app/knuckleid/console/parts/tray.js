// The pictures that wait to be enrolled, each with what the service found in it.

import { button } from "./actions.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { toast } from "./notices.js";
import { blobImage, outlines } from "./pictures.js";

const MOST = 32; // the images that one request may hold

export class Tray {
  #inspector;
  #pictures = new Set();
  #inspected = Promise.resolve();
  element = h("ul.tiles.tray", { "aria-label": "Pictures to enrol" });

  constructor(inspector) {
    this.#inspector = inspector;
  }

  /** Images that come without an `inspection` are inspected, one at a time. */
  add(images, inspection) {
    const room = MOST - this.#pictures.size;
    if (images.length > room)
      toast(`At most ${MOST} pictures go at once. The rest were left out.`, "bad");
    for (const image of images.slice(0, room)) {
      const picture = this.#place(image);
      this.#inspected = this.#inspected.then(() => this.#judge(picture, inspection));
    }
  }

  async usable() {
    await this.#inspected;
    return [...this.#pictures].filter(({ isUsable }) => isUsable);
  }

  refuse(picture, reason) {
    picture.isUsable = false;
    fill(picture.verdict, h("span.refused", `Left out. ${reason}`));
  }

  remove(pictures = this.#pictures) {
    for (const picture of pictures) {
      this.#pictures.delete(picture);
      picture.tile.remove();
    }
  }

  #place(image) {
    const name = image.name ?? "From the camera";
    const frame = h("div.frame", blobImage(image, name));
    const verdict = h("small", "Checking…");
    const remove = button("Remove", () => this.remove([picture]), "link");
    const tile = h("li", frame, h("small.hint", name), verdict, remove);
    const picture = { image, frame, verdict, tile, isUsable: false };
    this.#pictures.add(picture);
    this.element.append(tile);
    return picture;
  }

  async #judge(picture, known) {
    try {
      const inspection = known ?? (await this.#inspector.postImages([picture.image]));
      picture.frame.append(outlines(inspection));
      picture.isUsable = inspection.usable;
      if (inspection.usable) fill(picture.verdict, count(inspection.knuckles.length, "knuckle"));
      else this.refuse(picture, inspection.advice);
    } catch (error) {
      this.refuse(picture, error.message);
    }
  }
}
