import { askingButton, confirm } from "../parts/dialogs.js";
import { h } from "../parts/dom.js";
import { blame } from "../parts/faults.js";
import { checkbox, field } from "../parts/fields.js";
import { count } from "../parts/format.js";
import { page, row } from "../parts/layout.js";
import { pagedTable } from "../parts/lists.js";

const RATE = { type: "number", step: "any", min: 1e-9, max: 0.05 };

export function galleriesPage(visit) {
  const galleries = visit.api.at("galleries");
  const mayDelete = ({ name }) => visit.hasAllGalleries && name !== "default";
  const list = pagedTable({
    load: (paging) => galleries.get(paging),
    nothing: () => "There is no gallery.",
    columns: {
      Name: ({ name }) => visit.link(name, "subjects", {}, name),
      Holds: ({ subjects }) => count(subjects, "subject"),
      "False accepts": (gallery) =>
        `identify ${oneIn(gallery.identify_rate)}, verify ${oneIn(gallery.verify_rate)}`,
      Consent: (gallery) => (gallery.require_consent ? "required" : "optional"),
      "Erases the idle": ({ erase_after_idle_days: days }) =>
        days ? `after ${count(days, "day")}` : "never",
      "": (gallery) =>
        row(
          askingButton("Settings", () => settings(galleries.at(gallery.name), gallery)),
          mayDelete(gallery) &&
            askingButton("Delete", () => deletion(visit, galleries.at(gallery.name))),
        ),
    },
  });
  const actions =
    visit.hasAllGalleries &&
    askingButton("New gallery", () => creation(visit, galleries), "primary");
  const lead = "Each gallery has its own subjects, models, rules and webhooks.";
  return page({ title: "Galleries", lead, actions }, h("div.card", list));
}

function oneIn(rate) {
  return `1 in ${Math.round(1 / rate).toLocaleString()}`;
}

function creation(visit, galleries) {
  return {
    title: "New gallery",
    fields: field("Name", "name", { required: true, hint: "Such as workshop." }),
    submit: "Create",
    run: (values) => galleries.post(values).catch(blame("name", "conflict")),
    after: ({ name }) => visit.go("galleries", {}, name),
  };
}

function settings(resource, gallery) {
  const number = (label, name, options) => field(label, name, { value: gallery[name], ...options });
  return {
    title: `Settings of ${gallery.name}`,
    fields: [
      number("False-accept rate of identify", "identify_rate", {
        ...RATE,
        hint: "0.001 aims to let in one stranger in 1,000 searches. Empty restores the default.",
      }),
      number("False-accept rate of verify", "verify_rate", RATE),
      number("Erase subjects after this many idle days", "erase_after_idle_days", {
        type: "number",
        step: "any",
        min: 0,
        hint: "Idle is without an enrolment or a match. Empty means never.",
      }),
      checkbox("Require a consent record to enrol and to match", "require_consent", {
        checked: gallery.require_consent,
      }),
    ],
    submit: "Save",
    run: async (_, changes) => {
      if (changes.require_consent) await confirmConsent(await resource.at("standings").get());
      if (changes.erase_after_idle_days) await confirmIdleErasure(changes.erase_after_idle_days);
      await resource.patch(changes);
    },
  };
}

function confirmConsent({ without_consent }) {
  if (!without_consent) return;
  return confirm({
    title: `Shut out ${count(without_consent, "subject")}?`,
    text: "They have no consent on record. Every door refuses them until it is recorded.",
    submit: "Require consent",
    look: "danger",
  });
}

function confirmIdleErasure(days) {
  return confirm({
    title: "Erase idle subjects?",
    text: `Everyone who has not enrolled or matched in the last ${count(days, "day")} is erased now. This cannot be undone.`,
    submit: "Save and erase",
    look: "danger",
  });
}

async function deletion(visit, resource) {
  const { name, subjects } = await resource.get();
  return {
    title: `Delete ${name}?`,
    text: `This erases ${count(subjects, "subject")}, with the gallery's doors, models and webhooks. Keys that have no other gallery are revoked. It cannot be undone.`,
    fields: field("Type the gallery's name", "name", {
      required: true,
      pattern: name,
      title: `Type ${name}.`,
    }),
    submit: "Delete gallery",
    look: "danger",
    run: () =>
      resource.delete({ erase_subjects: true, at_most: subjects }).catch((error) => {
        if (error.code !== "conflict") throw error;
        throw new Error(
          "Nothing was deleted: it has more subjects by now. Cancel, and look again.",
        );
      }),
    after: () => visit.go("galleries", {}, "default"),
  };
}
