import { parseJson } from "../api.js";
import { button, download } from "../parts/actions.js";
import { consentCard } from "../parts/consent.js";
import { ask, askingButton } from "../parts/dialogs.js";
import { fill, h } from "../parts/dom.js";
import { field, textField, timeField } from "../parts/fields.js";
import { isPast, standing, time } from "../parts/format.js";
import { card, facts, page } from "../parts/layout.js";
import { toast } from "../parts/notices.js";
import { sampleList } from "../parts/samples.js";

export async function subjectPage(visit) {
  const { id } = visit.parameters;
  const resource = visit.gallery.at("subjects", id);
  const cards = h("div.columns");
  const refresh = async () => {
    const subject = await resource.get();
    fill(
      cards,
      detailsCard(resource, subject, refresh),
      consentCard(resource.at("consent"), subject.consent, refresh),
    );
  };
  await refresh();
  const erase = () => resource.delete().then(() => toast(`Erased ${id}.`));
  const actions = [
    visit.isAdmin && h("a.button", { href: visit.address("events", { subject_id: id }) }, "Events"),
    visit.isAdmin &&
      button("Export", async () => download(await resource.at("export").blob(), `${id}.json`)),
    askingButton(
      "Erase",
      () => erasure(id, erase),
      () => visit.go("erasures"),
      "danger",
    ),
  ];
  const add = h("a.button", { href: visit.address("enrol", { id }) }, "Add samples");
  const samples = card(
    { title: "Samples", actions: add },
    sampleList(visit, resource.at("samples"), refresh),
  );
  return page({ title: id, actions }, cards, samples);
}

function detailsCard(resource, subject, refresh) {
  const suspend = button(subject.suspended ? "Reinstate" : "Suspend", async () => {
    await resource.patch({ suspended: !subject.suspended });
    toast(
      subject.suspended ? "Reinstated." : "Suspended: the subject does not match until reinstated.",
    );
    await refresh();
  });
  return card(
    {
      title: "Details",
      actions: [askingButton("Edit", () => edit(resource, subject), refresh), suspend],
    },
    facts({
      Name: subject.name,
      Standing: standing(subject),
      Samples: subject.samples,
      Created: time(subject.created_at),
      "Last active": time(subject.last_active_at),
      "Valid from": time(subject.valid_from),
      "Valid until": time(subject.valid_until),
      "To be erased": time(subject.erase_at),
    }),
    metadataText(subject) && h("pre", metadataText(subject)),
  );
}

function edit(resource, subject) {
  return {
    title: `Edit ${subject.id}`,
    fields: [
      field("Name", "name", { maxlength: 200, value: subject.name }),
      timeField("Valid from", "valid_from", subject.valid_from),
      timeField("Valid until", "valid_until", subject.valid_until),
      timeField("Erase at", "erase_at", subject.erase_at, "The subject is then erased for good."),
      textField("Metadata", "metadata", {
        value: metadataText(subject),
        hint: 'JSON, such as {"team": "workshop"}.',
      }),
    ],
    submit: "Save",
    run: async (_, changes) => {
      if ("metadata" in changes) changes.metadata = readMetadata(changes.metadata);
      if (isPast(changes.erase_at) && !(await ask(erasure(subject.id)))) return;
      await resource.patch(changes);
    },
  };
}

function erasure(id, run) {
  return {
    title: `Erase ${id}?`,
    text: "The samples, name and metadata are destroyed, and models fitted on them are replaced. This cannot be undone.",
    submit: "Erase for good",
    look: "danger",
    run,
  };
}

function metadataText({ metadata }) {
  return Object.keys(metadata).length ? JSON.stringify(metadata, null, 2) : "";
}

function readMetadata(text) {
  try {
    return parseJson(text ?? "{}");
  } catch (error) {
    throw new Error(`The metadata is not JSON: ${error.message}`);
  }
}
