// What a page is given: who is signed in, the gallery, its parameters, and when it is left.

import { queryString } from "./api.js";
import { h } from "./parts/dom.js";

const HIDDEN_MS = 500; // a hidden tab only checks whether it is back

export class Visit {
  static async begin(api, signal) {
    const caller = await api.at("me").get();
    const names = caller.galleries ?? (await api.at("galleries").all()).map(({ name }) => name);
    return new Visit(api, signal, caller, names);
  }

  constructor(api, signal, caller, galleryNames) {
    Object.assign(this, { api, signal, caller, galleryNames });
    const [, named, page, query] = location.hash.match(/^#\/([\w-]+)\/(\w+)(\?.*)?$/) ?? [];
    this.isAdmin = caller.role === "admin";
    this.isStaff = this.isAdmin || caller.role === "enroller";
    this.hasAllGalleries = caller.galleries === null;
    this.usualGallery = galleryNames.includes("default") ? "default" : galleryNames[0];
    this.galleryName = named ?? this.usualGallery;
    this.hasGallery = galleryNames.includes(this.galleryName);
    this.gallery = api.at("galleries", this.galleryName);
    this.page = page;
    this.parameters = Object.fromEntries(new URLSearchParams(query));
  }

  address(page, parameters, gallery = this.hasGallery ? this.galleryName : this.usualGallery) {
    return `#/${gallery}/${page}${queryString(parameters)}`;
  }

  link(text, ...destination) {
    return h("a", { href: this.address(...destination) }, text);
  }

  /** A person, by their name if they have one. It leads to their page if the key may see that. */
  subjectLink(id, name, gallery) {
    const text = h("bdi", name ? `${name} (${id})` : id);
    return this.isStaff ? this.link(text, "subject", { id }, gallery) : text;
  }

  /** Shows the page afresh, even if it is this one. */
  go(...destination) {
    if (!this.signal.aborted) history.pushState(null, "", this.address(...destination));
    this.reload();
  }

  reload() {
    if (!this.signal.aborted) window.dispatchEvent(new HashChangeEvent("hashchange"));
  }

  /** Changes the parameters, also in the address, so that Back and Reload return to them. */
  remember(parameters, state = null) {
    this.parameters = parameters;
    if (!this.signal.aborted) history.replaceState(state, "", this.address(this.page, parameters));
  }

  /** Runs `step` until the page is left, or `signal` ends it. `step` returns the ms to wait. */
  async repeat(step, signal = this.signal) {
    while (!signal.aborted) {
      const pause = document.hidden ? HIDDEN_MS : await step();
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }
}
