// What a member list would change, and then changing it.

import { button } from "./actions.js";
import { confirm } from "./dialogs.js";
import { h, refill } from "./dom.js";
import { changesText, count, status, words } from "./format.js";
import { row } from "./layout.js";
import { pagedTable, pageOf } from "./lists.js";
import { empty, failure, notice, toast } from "./notices.js";
import { fileChooser } from "./source.js";

const CHANGING = ["created", "updated", "suspended", "awaits_photos"];
const OF_THE_ROW = [409, 413, 415, 422]; // any other failure would meet the next row too

export class ListImport {
  #visit;
  #file;
  #options;
  #photos = new Folder();
  element = h("div.stack");
  /** Called with whether the list is being applied. */
  onLock;

  constructor(visit, file) {
    this.#visit = visit;
    this.#file = file;
  }

  /** Only what has been previewed can be applied, so null options take the button away. */
  async preview(options) {
    const own = (this.#options = options && { ...options, with_photos: true });
    refill(this.element, empty(own ? "Reading the list…" : "Nothing to show yet."));
    if (!own) return;
    const request = this.#visit.gallery.at("members").post(this.#file, { ...own, preview: true });
    const shown = await request.then((report) => this.#proposal(report), failure);
    if (own === this.#options) refill(this.element, shown);
  }

  #proposal(report) {
    const awaited = report.counts.awaits_photos;
    const onPhotos = (files) => {
      this.#photos = new Folder(files);
      this.preview(this.#options);
    };
    const folder = fileChooser("Choose the folder of photos", { webkitdirectory: true }, onPhotos);
    for (const each of report.rows) this.#findPhotos(each);
    const hasWork = report.rows.some(({ effect }) => CHANGING.includes(effect));
    const apply = hasWork && button("Apply", () => this.#apply(report), "primary");
    const sentence = hasWork
      ? "Nothing is changed yet. This is what Apply would do."
      : "The list changes nothing.";
    return [
      notice("plain", h("span", sentence), row(awaited > 0 && folder, apply)),
      summary(report),
    ];
  }

  async #apply({ needs_confirmation, missing }) {
    const asks = needs_confirmation && this.#options.suspend_missing;
    if (asks) await confirm(suspension(missing));
    const bar = h("progress", { "aria-label": "Import progress" });
    const show = (done, total) => (bar.value = done / (total || 1));
    refill(this.element, h("div.meter", "Applying…", bar));
    this.onLock(true);
    try {
      const report = await this.#send({ confirm_suspending: asks ? missing : 0 }, show);
      await this.#enrol(report.rows, show);
      const refused = report.rows.filter(({ effect }) => effect === "refused").length;
      const but = refused ? `, but for ${count(refused, "row")}` : "";
      const [text, tone] = [`The list is applied${but}.`, refused ? "warn" : "good"];
      refill(this.element, notice(tone, text), summary(report));
      if (!this.element.isConnected) toast(text, tone);
    } catch (error) {
      refill(
        this.element,
        failure(error, () => this.preview(this.#options)),
      );
      if (!this.element.isConnected) throw error; // its page has been left, so the button says it
    } finally {
      this.onLock(false);
    }
  }

  async #send(consent, show) {
    const query = { ...this.#options, ...consent, progress: true };
    for await (const step of this.#visit.gallery.at("members").postForLines(this.#file, query)) {
      if (step.error) throw new Error(step.error);
      if (step.report) return step.report;
      show(step.done, step.total);
    }
    throw new Error("The import was cut short. The same list makes the rest of its changes.");
  }

  /** A row with photos is applied together with them, or not at all. */
  async #enrol(rows, show) {
    const waiting = rows.filter((each) => this.#findPhotos(each));
    for (const [done, each] of waiting.entries()) {
      show(done, waiting.length);
      const samples = this.#visit.gallery.at("subjects", each.id, "samples");
      try {
        await samples.postImages(each.files, {}, { details: JSON.stringify(each.details ?? {}) });
        each.effect = "enrolled";
      } catch (error) {
        if (!OF_THE_ROW.includes(error.status)) throw error;
        refuse(each, [each.photos[error.image], error.message].filter(Boolean).join(": "));
      }
    }
  }

  /** Gives a row that awaits photos its `files`, or refuses it. Returns whether it has them. */
  #findPhotos(each) {
    if (each.effect !== "awaits_photos") return false;
    const found = each.photos.map((name) => this.#photos.named(name));
    const lost = found.findIndex((files) => files.length !== 1);
    if (lost >= 0) refuse(each, `Choose a folder that has the photo ${each.photos[lost]}, once.`);
    each.files = found.flat();
    return lost < 0;
  }
}

/** The files of a chosen folder, by the ends of their paths. */
class Folder {
  #byName;

  constructor(files = []) {
    this.#byName = Map.groupBy(files, ({ name }) => name.normalize());
  }

  named(path) {
    const end = `/${path.normalize().replaceAll("\\", "/").replace(/^\.\//, "")}`;
    const namesakes = this.#byName.get(end.split("/").at(-1)) ?? [];
    return namesakes.filter((file) => `/${file.webkitRelativePath}`.normalize().endsWith(end));
  }
}

function refuse(each, detail) {
  Object.assign(each, { effect: "refused", detail, changes: {} });
}

function suspension(missing) {
  return {
    title: `Suspend ${count(missing, "subject")}?`,
    text: "They are missing from the list, and are more than a tenth of all. Is it the whole list?",
    submit: "Suspend them",
    look: "danger",
  };
}

function summary({ rows, counts, time_zone }) {
  const byEffect = Map.groupBy(rows, ({ effect }) => effect);
  const tally = [...byEffect].map(
    ([effect, own]) => `${own.length.toLocaleString()} ${words(effect)}`,
  );
  if (counts.unchanged) tally.push(`${counts.unchanged.toLocaleString()} unchanged`);
  const ordered = rows.toSorted((a, b) => (b.effect === "refused") - (a.effect === "refused"));
  const list = pagedTable({
    load: (paging) => pageOf(ordered, paging),
    nothing: () => "No row differs from what is stored.",
    columns: {
      Row: (each) => each.row,
      Id: (each) => each.id,
      Effect: (each) => status(each.effect),
      Details: (each) => each.detail ?? changesText(each.changes),
    },
  });
  return [h("p", `${tally.join(", ")}. `, h("span.hint", `Dates are read in ${time_zone}.`)), list];
}
