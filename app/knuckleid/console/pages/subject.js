import { parseJson } from "../api.js";
import { admissionCard, refusalsCard } from "../parts/access.js";
import { button, download } from "../parts/actions.js";
import { consentCard } from "../parts/consent.js";
import { askingButton, confirm } from "../parts/dialogs.js";
import { h } from "../parts/dom.js";
import { blame, fault } from "../parts/faults.js";
import { checkbox, field, idField, listField, textField } from "../parts/fields.js";
import { isPast, status, time } from "../parts/format.js";
import { fresh } from "../parts/fresh.js";
import { handsCard } from "../parts/hands.js";
import { badge, card, facts, page, row } from "../parts/layout.js";
import { toast } from "../parts/notices.js";
import { timeField } from "../parts/times.js";

export async function subjectPage(visit) {
  const { id } = visit.parameters;
  const resource = visit.gallery.at("subjects", id);
  const [doors] = await Promise.all([visit.gallery.at("doors").all(), resource.get()]);
  const [hands, refusals] = [handsCard(visit, id), refusalsCard(resource)];
  const render = (subject) =>
    page(
      {
        title: subject.name ?? subject.id,
        lead: subject.name && subject.id,
        actions: actions(visit, resource, subject),
      },
      h(
        "div.columns",
        h(
          "div.stack",
          detailsCard(visit, resource, subject),
          hands,
          consentCard(resource.at("consent"), subject),
        ),
        h("div.stack", refusals, doors.length > 0 && admissionCard(visit, doors, id)),
      ),
    );
  return fresh(() => resource.get(), render);
}

function actions(visit, resource, subject) {
  const { id } = subject;
  const erase = { run: () => resource.delete(), after: () => showErased(visit, subject) };
  return [
    visit.isAdmin && h("a.button", { href: visit.address("events", { subject_id: id }) }, "Events"),
    visit.isAdmin &&
      button("Export", async () => download(await resource.at("export").blob(), `${id}.json`)),
    askingButton("Change id", () => renaming(visit, resource, id)),
    askingButton("Erase", () => ({ ...erasure(subject), ...erase }), "danger"),
  ];
}

function detailsCard(visit, resource, subject) {
  const suspend = button(subject.suspended ? "Reinstate" : "Suspend", async () => {
    await resource.patch({ suspended: !subject.suspended });
    toast(
      subject.suspended ? "Reinstated." : "Suspended: the subject does not match until reinstated.",
    );
  });
  const editing = askingButton("Edit", async () => edit(visit, resource, await resource.get()));
  const list = (items, show) => (items.length ? row(items.map(show)) : "none");
  return card(
    { title: "Details", actions: [editing, suspend] },
    facts({
      Standing: [status(subject.standing), subject.missing_from_list && " by the member list"],
      Groups: list(subject.groups, (group) => visit.link(group, "subjects", { group })),
      Cards: list(subject.cards, (number) => heldCard(visit, number)),
      "Live check": subject.liveness_exempt ? badge("exempt, with a card", "warn") : null,
      "Valid from": time(subject.valid_from),
      "Valid until": time(subject.valid_until),
      "To be erased": time(subject.erase_at),
      Created: time(subject.created_at),
      "Last active": time(subject.last_active_at),
    }),
    metadataText(subject) && h("pre", metadataText(subject)),
  );
}

function heldCard(visit, number) {
  const question = () => ({
    title: `Withdraw the card ${number}?`,
    text: "It stops working at once. The person's hands and other cards go on working.",
    submit: "Withdraw card",
    look: "danger",
    run: () => visit.gallery.at("cards", number).delete(),
  });
  return h("span", number, " ", askingButton("Withdraw", question, "link"));
}

function edit(visit, resource, subject) {
  const moment = (label, name, options) => timeField(label, name, subject[name], options);
  return {
    title: `Edit ${subject.name ?? subject.id}`,
    fields: [
      field("Name", "name", { maxlength: 200, value: subject.name }),
      listField("Groups", "groups", subject.groups, "With commas between, such as staff, night."),
      listField("Cards", "cards", subject.cards, "With commas between, such as 77:30211."),
      visit.isAdmin &&
        checkbox("Need not move their fingers", "liveness_exempt", {
          checked: subject.liveness_exempt,
          hint: "For someone who cannot. They then pass with their card, and so may a photo of their hand.",
        }),
      moment("Valid from", "valid_from"),
      moment("Valid until", "valid_until", { closes: true, hint: "A day alone is the last day." }),
      moment("Erase at", "erase_at", {
        closes: true,
        hint: "For good. A day alone means its end.",
      }),
      textField("Metadata", "metadata", {
        value: metadataText(subject),
        rows: 2,
        hint: 'JSON, such as {"team": "workshop"}.',
      }),
    ],
    submit: "Save",
    run: async (_, changes) => {
      if (isPast(changes.erase_at)) {
        await confirm(erasure(subject));
        await resource.delete(); // at once, not when the worker comes round to it
        return showErased(visit, subject);
      }
      if ("metadata" in changes) changes.metadata = readMetadata(changes.metadata);
      await resource.patch(changes).catch(blame("cards", "conflict"));
    },
  };
}

function renaming(visit, resource, id) {
  return {
    title: `Change the id ${id}`,
    text: "Hands, cards and history stay with the person. Doors and other systems get the new id.",
    fields: idField("New id", "id", { required: true, value: id }),
    submit: "Change id",
    run: (values) => resource.patch(values).catch(blame("id", "conflict")),
    after: (subject) => {
      visit.remember({ id: subject.id });
      visit.reload();
    },
  };
}

function erasure({ id, name }) {
  return {
    title: `Erase ${name ?? id}?`,
    text: "The hands, name, cards and metadata are destroyed, and models fitted on them are replaced. This cannot be undone.",
    submit: "Erase for good",
    look: "danger",
  };
}

function showErased(visit, { id, name }) {
  toast(`Erased ${name ?? id}.`);
  visit.go("erasures");
}

function metadataText({ metadata }) {
  return Object.keys(metadata).length ? JSON.stringify(metadata, null, 2) : "";
}

function readMetadata(text) {
  try {
    return parseJson(text ?? "{}");
  } catch {
    throw fault("metadata", "This is not JSON. Check its braces, commas and double quotes.");
  }
}
