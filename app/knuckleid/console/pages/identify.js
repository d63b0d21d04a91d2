import { button } from "../parts/actions.js";
import { fill, h } from "../parts/dom.js";
import { evidence } from "../parts/evidence.js";
import { clearFaults, requireValid, showFaults } from "../parts/faults.js";
import { choice, idField, valuesOf } from "../parts/fields.js";
import { liveness, REFUSALS, time } from "../parts/format.js";
import { card, page } from "../parts/layout.js";
import { empty, failure, notice } from "../parts/notices.js";
import { pictureDropzone } from "../parts/source.js";
import { Viewfinder } from "../parts/viewfinder.js";

const CLAIMS = [
  ["subjects", "Subject id"],
  ["cards", "Card"],
];
const LIVE_CLAIMS = { subjects: "subject_id", cards: "card" };
const NOTHING_YET = "The decision will appear here.";
const CURRENT_MS = 10_000; // after this, a decision is greyed: somebody else may be at the desk

export function identifyPage(visit) {
  const result = h("div.stack", { "aria-live": "polite" }, empty(NOTHING_YET));
  const claim = h(
    "form.fields",
    { onsubmit: (event) => event.preventDefault(), oninput: forget },
    idField("Verify against", "text", { placeholder: "Optional" }),
    choice("Which is a", "kind", CLAIMS),
  );
  let latest;

  /** The last person's decision goes at once, so that it cannot pass for this one's. */
  async function attempt(decide) {
    const own = (latest = {});
    const show = (content) => own === latest && fill(result, content).firstChild;
    show(empty("Waiting for the decision…"));
    try {
      clearFaults(claim);
      requireValid(claim);
      const answer = await decide(valuesOf(claim));
      if (!answer) return show(empty(NOTHING_YET));
      const shown = show([verdict(visit, answer), evidence(visit, answer)]);
      if (shown) shown.scrollIntoView({ block: "nearest" });
    } catch (error) {
      const isSaid = error.name === "AbortError" || showFaults(claim, error).length;
      show(isSaid ? empty(NOTHING_YET) : failure(error));
    }
  }

  /** A decision on another claim is no answer to this one. */
  function forget() {
    camera.cancel();
    attempt(() => null);
  }

  function send(images, { kind, text }) {
    const route = text ? [kind, text, "verify"] : ["identify"];
    return visit.gallery.at(...route).postImages(images, { explain: visit.isAdmin });
  }

  const still = async (claimed) => send([(await camera.take(1))[0].image], claimed);
  const live = async ({ kind, text }) =>
    (await camera.present(text ? { [LIVE_CLAIMS[kind]]: text } : {})).answer;
  const camera = new Viewfinder(visit, [
    button("Identify", () => void attempt(live), "primary"),
    button("Try one picture", () => void attempt(still)),
  ]);
  const files = pictureDropzone(visit, (images) => {
    camera.cancel();
    attempt((claimed) => send(images, claimed));
  });
  const lead = "A try here is a real decision: it is logged, and sent to webhooks.";
  return page(
    { title: "Identify", lead },
    h(
      "div.columns.weighted",
      card({ title: "Camera or files" }, camera.element, files, claim),
      card({ title: "Decision" }, result),
    ),
  );
}

function verdict(visit, { decision, subject_id, name, reason, advice, live }) {
  const [tone, title, detail] = {
    match: ["good", ["Match: ", subject_id && visit.subjectLink(subject_id, name)]],
    retake: ["warn", "Retake", advice],
    no_match: ["bad", "No match", REFUSALS[reason] ?? advice],
  }[decision];
  const when = h(
    "small",
    decision !== "retake" && `${liveness(live)} · `,
    time(new Date().toISOString()),
  );
  const shown = notice(tone, h("strong.verdict", title), h("span", detail), when);
  setTimeout(() => shown.classList.replace(tone, "plain"), CURRENT_MS);
  return shown;
}
