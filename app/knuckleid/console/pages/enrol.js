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

  const shoot = button(
    `Take ${SHOTS} pictures`,
    async () => add(await camera.take(SHOTS)),
    "primary",
  );
  const camera = new Viewfinder(visit, [shoot]);
  const files = pictureDropzone(visit, (images) => add(images.map((image) => ({ image }))));
  startAfresh();
  return page(
    { title: "Enrol", lead: "Only the knuckles are kept, never the photo." },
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

  async #enrolPictures({ id, name, consent, replace }) {
    const pictures = await this.#tray.checked();
    const usable = pictures.filter(({ refusal }) => !refusal);
    if (!usable.length) throw new Error("Add a usable picture first, from the camera or a file.");
    if (!(await this.#isIntended(id))) return this.#onEnd();
    const images = usable.map(({ image }) => image);
    const enrolment = await this.#visit.gallery
      .at("subjects", id, "samples")
      .postImages(images, { replace }, { name, consent })
      .catch(blame("consent", "consent_required"))
      .catch((error) => {
        if (error.image !== undefined) this.#tray.refuse(usable[error.image], error.message);
        throw error;
      });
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
    replace && checkbox("Replace the enrolled hand with this one", "replace", { checked: true }),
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
