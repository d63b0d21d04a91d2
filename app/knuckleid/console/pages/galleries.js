import { button } from "../parts/actions.js";
import { ask, askingButton } from "../parts/dialogs.js";
import { h } from "../parts/dom.js";
import { checkbox, field } from "../parts/fields.js";
import { count } from "../parts/format.js";
import { page, row } from "../parts/layout.js";
import { pagedTable } from "../parts/lists.js";

const RATE = { type: "number", step: "any", min: 1e-9, max: 0.05 };

export function galleriesPage(visit) {
  const galleries = visit.api.at("galleries");
  const refresh = () => list.refresh();
  const mayDelete = ({ name }) => visit.hasAllGalleries && name !== "default";
  const list = pagedTable({
    load: (paging) => galleries.get(paging),
    nothing: () => "There is no gallery.",
    columns: {
      Name: ({ name }) => h("a", { href: visit.address("subjects", {}, name) }, name),
      Holds: ({ subjects, samples }) =>
        `${count(subjects, "subject")}, ${count(samples, "sample")}`,
      "False accepts": (gallery) =>
        `identify ${oneIn(gallery.identify_rate)}, verify ${oneIn(gallery.verify_rate)}`,
      Consent: (gallery) => (gallery.require_consent ? "required" : "optional"),
      "Erases the idle": ({ erase_after_idle_days: days }) =>
        days ? `after ${count(days, "day")}` : "never",
      "": (gallery) =>
        row(
          askingButton("Settings", () => settings(galleries, gallery), refresh),
          mayDelete(gallery) &&
            askingButton(
              "Delete",
              () => deletion(galleries, gallery),
              () => visit.go("galleries", {}, "default"),
            ),
        ),
    },
  });
  const actions =
    visit.hasAllGalleries &&
    button("New gallery", () => ask(creation(visit, galleries)), "primary");
  const lead = "Each gallery has its own subjects, models, rules and webhooks.";
  return page({ title: "Galleries", lead, actions }, h("div.card", list.element));
}

function oneIn(rate) {
  return `1 in ${Math.round(1 / rate).toLocaleString()}`;
}

function creation(visit, galleries) {
  const hint = "Letters, digits, - and _, such as workshop.";
  return {
    title: "New gallery",
    fields: field("Name", "name", {
      required: true,
      pattern: "[A-Za-z0-9][\\w\\-]{0,63}",
      title: hint,
      hint,
    }),
    submit: "Create",
    run: async (values) => visit.go("galleries", {}, (await galleries.post(values)).name),
  };
}

function settings(galleries, gallery) {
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
      if (
        changes.erase_after_idle_days &&
        !(await confirmIdleErasure(changes.erase_after_idle_days))
      )
        return;
      await galleries.at(gallery.name).patch(changes);
    },
  };
}

function confirmIdleErasure(days) {
  return ask({
    title: "Erase idle subjects?",
    text: `Everyone who has not enrolled or matched in the last ${count(days, "day")} is erased now. This cannot be undone.`,
    submit: "Save and erase",
    look: "danger",
  });
}

function deletion(galleries, { name, subjects }) {
  return {
    title: `Delete ${name}?`,
    text: `This erases ${count(subjects, "subject")}, with the gallery's models and webhooks. It cannot be undone.`,
    fields: field("Type the gallery's name", "name", {
      required: true,
      pattern: name,
      title: name,
    }),
    submit: "Delete gallery",
    look: "danger",
    run: () => galleries.at(name).delete({ erase_subjects: subjects > 0 }),
  };
}
