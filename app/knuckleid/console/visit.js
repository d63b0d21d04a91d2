// What a page is given: who is signed in, the gallery, its parameters, and when it is left.

import { queryString } from "./api.js";
import { h } from "./parts/dom.js";

const HIDDEN_MS = 500; // a hidden tab only checks whether it is back

export class Visit {
  static async begin(api, signal) {
    const caller = await api.at("me").get();
    const galleryNames = caller.galleries ?? (await firstGalleryNames(api));
    return new Visit(api, signal, caller, galleryNames);
  }

  constructor(api, signal, caller, galleryNames) {
    Object.assign(this, { api, signal, caller });
    const [, named, page, query] = location.hash.match(/^#\/([\w-]+)\/(\w+)(\?.*)?$/) ?? [];
    const usual = galleryNames.includes("default") ? "default" : galleryNames[0];
    this.isAdmin = caller.role === "admin";
    this.hasAllGalleries = caller.galleries === null;
    this.galleryName =
      named && (this.hasAllGalleries || galleryNames.includes(named)) ? named : usual;
    this.galleryNames = [...new Set([...galleryNames, this.galleryName])].filter(Boolean);
    this.gallery = api.at("galleries", this.galleryName);
    this.page = page;
    this.parameters = Object.fromEntries(new URLSearchParams(query));
  }

  address(page, parameters, gallery = this.galleryName) {
    return `#/${gallery}/${page}${queryString(parameters)}`;
  }

  subjectLink(id, gallery) {
    if (this.caller.role === "door") return id;
    return h("a", { href: this.address("subject", { id }, gallery) }, id);
  }

  /** Shows the page afresh, even if it is this one. */
  go(...destination) {
    if (this.signal.aborted) return;
    history.pushState(null, "", this.address(...destination));
    window.dispatchEvent(new HashChangeEvent("hashchange"));
  }

  /** Puts a filter into the address, so that Back and Reload return to it. */
  remember(parameters) {
    if (!this.signal.aborted) history.replaceState(null, "", this.address(this.page, parameters));
  }

  /** Runs `step` until the page is left, or `signal` ends it. `step` returns the ms to wait. */
  async repeat(step, signal = this.signal) {
    while (!signal.aborted) {
      const pause = document.hidden ? HIDDEN_MS : await step();
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }
}

/** For the chooser. The Galleries page leads to any that are beyond these. */
async function firstGalleryNames(api) {
  const { items } = await api.at("galleries").get();
  return [...new Set(["default", ...items.map(({ name }) => name)])];
}
