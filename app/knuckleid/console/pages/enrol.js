import { button, form } from "../parts/actions.js";
import { statementField } from "../parts/consent.js";
import { ask } from "../parts/dialogs.js";
import { fill, h, refill } from "../parts/dom.js";
import { blame, fault } from "../parts/faults.js";
import { checkbox, field, idField } from "../parts/fields.js";
import { card, page } from "../parts/layout.js";
import { notice, toast } from "../parts/notices.js";
import { pictureDropzone } from "../parts/source.js";
import { Tray } from "../parts/tray.js";
import { Viewfinder } from "../parts/viewfinder.js";

const SHOTS = 3;
const REPLACING = "As after an injury. The old samples of the hand that is shown are deleted.";
const OTHER_ID = "Use another id";

export async function enrolPage(visit) {
  const gallery = await visit.gallery.get();
  const outcome = h("div.stack", { role: "status" });
  const holder = h("div");
  let draft;

  /** Nothing of one person is kept for the next: their form and tray are thrown away whole. */
  function startAfresh(...result) {
    camera.cancel();
    if (draft) visit.remember({});
    draft = new Draft(visit, gallery, startAfresh);
    draft.element.addEventListener("input", () => fill(outcome));
    refill(holder, draft.element);
    fill(outcome, result).scrollIntoView({ block: "nearest" });
  }

  function add(shots) {
    fill(outcome);
    draft.add(shots);
  }

  const camera = new Viewfinder(visit, [
    button("Enrol live", () => draft.enrolLive(camera), "primary"),
    button(`Take ${SHOTS} pictures`, async () => add(await camera.take(SHOTS))),
  ]);
  const files = pictureDropzone(visit, (images) => add(images.map((image) => ({ image }))));
  startAfresh();
  return page(
    {
      title: "Enrol",
      lead: "Say who it is, then enrol live or from pictures. Only the knuckles are kept.",
    },
    h(
      "div.columns",
      card({ title: "Camera or files" }, camera.element, files),
      card({ title: "Subject" }, outcome, holder),
    ),
  );
}

/** One person's enrolment, until it is saved or given up. Then it calls `onEnd` with what to say. */
class Draft {
  #visit;
  #onEnd;
  #tray;
  #knownId;

  constructor(visit, gallery, onEnd) {
    this.#visit = visit;
    this.#onEnd = onEnd;
    this.#tray = new Tray(visit.gallery.at("inspect"));
    this.#knownId = visit.parameters.id;
    this.element = form({
      fields: [subjectFields(visit.parameters, gallery), this.#tray.element],
      submit: "Enrol",
      run: (values) => this.#enrolPictures(values),
      others: button("Start over", () => onEnd()),
    });
  }

  add(shots) {
    if (!this.#tray.element.closest(":disabled")) return this.#tray.add(shots);
    toast(
      "These pictures were not added, since an enrolment is being saved. Add them again.",
      "bad",
    );
  }

  enrolLive(camera) {
    return this.element.submitWith(async ({ id, ...details }) => {
      if (this.#tray.size) throw new Error("Enrol the pictures above first, or remove them.");
      if (!(await this.#isIntended(id))) return this.#onEnd();
      const given = Object.entries(details).filter(([, value]) => value); // null would clear a name
      const { enrolment } = await camera
        .present({ enrol: { subject_id: id, ...Object.fromEntries(given) } })
        .catch(blame("consent", "consent_required"));
      this.#onEnd(success(this.#visit, enrolment, details.name));
    });
  }

  async #enrolPictures({ id, name, consent, replace }) {
    const pictures = await this.#tray.checked();
    const usable = pictures.filter(({ refusal }) => !refusal);
    if (!usable.length)
      throw new Error("Add a usable picture first, or start the camera and enrol live.");
    if (!(await this.#isIntended(id))) return this.#onEnd();
    const images = usable.map(({ image }) => image);
    const enrolment = await this.#visit.gallery
      .at("subjects", id, "samples")
      .postImages(images, { replace, skip_unusable: true }, { name, consent })
      .catch(blame("consent", "consent_required"))
      .catch((error) => {
        if (error.image !== undefined) this.#tray.refuse(usable[error.image], error.message);
        throw error;
      });
    for (const { image, advice } of enrolment.skipped) this.#tray.refuse(usable[image], advice);
    this.#onEnd(success(this.#visit, enrolment, name), leftOut(pictures));
  }

  /** A hand that is enrolled under a taken id by mistake opens that subject's doors. */
  async #isIntended(id) {
    const known = id !== this.#knownId && (await this.#visit.gallery.at("subjects", id).find());
    if (!known || !(known.samples || known.name)) return true;
    const answer = await ask({
      title: `Is this ${known.name ?? known.id}?`,
      text: `The id ${known.id} is theirs, and this hand would open their doors.`,
      submit: "It is the same person",
      ways: [OTHER_ID, "Cancel"],
    });
    if (answer === OTHER_ID) throw fault("id", "Give an id that nobody has.");
    return answer === "done";
  }
}

function subjectFields({ id, replace }, gallery) {
  const hint = id
    ? "To enrol somebody else, start over."
    : "What a match reports, such as employee-17.";
  return [
    idField("Subject id", "id", { required: true, readonly: Boolean(id), value: id, hint }),
    !id && field("Name (optional)", "name", { maxlength: 200 }),
    statementField("consent", gallery.require_consent ? "Consent" : "Consent (optional)"),
    replace && checkbox("Replace the enrolled hand", "replace", { checked: true, hint: REPLACING }),
  ];
}

function success(visit, { subject_id, added, samples }, name) {
  const hands = [...new Set(samples.map(({ hand }) => (hand ? `the ${hand} hand` : "a finger")))];
  const what = added
    ? `Enrolled ${hands.join(" and ")} of `
    : "These pictures were already enrolled for ";
  const next = h("a.button", { href: visit.address("identify") }, "Try an identify");
  return notice("good", h("span", what, visit.subjectLink(subject_id, name), "."), next);
}

function leftOut(pictures) {
  const refused = pictures.filter(({ refusal }) => refusal);
  return refused.map(({ name, refusal }) => notice("warn", `${name} was left out. ${refusal}`));
}
