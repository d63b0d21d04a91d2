import { form } from "../parts/actions.js";
import { statementField } from "../parts/consent.js";
import { ask } from "../parts/dialogs.js";
import { fill, h } from "../parts/dom.js";
import { field, idField } from "../parts/fields.js";
import { count } from "../parts/format.js";
import { card, page } from "../parts/layout.js";
import { notice } from "../parts/notices.js";
import { pictureSource } from "../parts/source.js";
import { Tray } from "../parts/tray.js";

const SHOTS = 3;

export async function enrolPage(visit) {
  const gallery = await visit.gallery.get();
  const tray = new Tray(visit.gallery.at("inspect"));
  const outcome = h("div", { role: "status" });
  const source = pictureSource(visit, {
    label: `Take ${SHOTS} pictures`,
    shots: SHOTS,
    onFrame: (frame, inspection) => tray.add([frame], inspection),
    onFiles: (files) => tray.add(files),
  });
  const details = form({
    fields: [subjectFields(visit, gallery), tray.element],
    submit: "Enrol",
    run: async (values) => {
      fill(outcome);
      const enrolment = await enrol(visit, tray, values);
      if (!enrolment) return;
      fill(outcome, success(visit, enrolment));
      tray.remove();
      details.reset();
    },
  });
  const lead =
    "Move the hand a little between pictures. Only the knuckles are kept, never the photo.";
  return page(
    { title: "Enrol", lead },
    h("div.columns", source, card({ title: "Subject" }, details, outcome)),
  );
}

function subjectFields(visit, gallery) {
  const id = {
    required: true,
    value: visit.parameters.id,
    hint: "What a match reports, such as employee-17.",
  };
  return [
    idField("Subject id", "id", id),
    field("Name (optional)", "name", { maxlength: 200 }),
    gallery.require_consent && statementField(),
  ];
}

/** Returns nothing if the operator thinks better of it. */
async function enrol(visit, tray, { id, name, statement }) {
  const pictures = await tray.usable();
  if (!pictures.length) throw new Error("Add a usable picture first, from the camera or a file.");
  const subject = visit.gallery.at("subjects", id);
  if (id !== visit.parameters.id && !(await isIntended(subject))) return null;
  if (statement) await subject.at("consent").put({ statement });
  const enrolment = await subject
    .at("samples")
    .postImages(pictures.map(({ image }) => image))
    .catch((error) => {
      if (error.image !== undefined) tray.refuse(pictures[error.image], error.message);
      throw error;
    });
  if (name) await subject.patch({ name });
  return enrolment;
}

/** A hand that is enrolled under a taken id by mistake opens that subject's doors. */
async function isIntended(subject) {
  const known = await subject.get().catch((error) => {
    if (error.status !== 404) throw error;
  });
  if (!known?.samples) return true;
  return ask({
    title: `Add to ${known.id}?`,
    text: `${known.name ?? known.id} has ${count(known.samples, "sample")} already. Go on only if this is the same person.`,
    submit: "Add samples",
  });
}

function success(visit, { subject_id, added }) {
  const what = added
    ? `Enrolled ${count(added, "sample")} for `
    : "These pictures were already enrolled for ";
  const next = h("a.button", { href: visit.address("identify") }, "Try an identify");
  return notice("good", h("span", what, visit.subjectLink(subject_id), "."), next);
}
