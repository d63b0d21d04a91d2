import { fill, h } from "../parts/dom.js";
import { evidence } from "../parts/evidence.js";
import { idField } from "../parts/fields.js";
import { card, page } from "../parts/layout.js";
import { empty, failure, notice } from "../parts/notices.js";
import { pictureSource } from "../parts/source.js";

const REFUSALS = {
  below_threshold: "No enrolled knuckle is alike enough.",
  ambiguous: "Two subjects are too alike to tell apart.",
  unknown_subject: "There is no such subject.",
  suspended: "The knuckle is known, but its subject is suspended.",
  not_yet_valid: "The knuckle is known, but its subject is not valid yet.",
  expired: "The knuckle is known, but its subject's validity has ended.",
  no_consent: "The knuckle is known, but its subject's consent is missing or withdrawn.",
  replay: "This very image was seen before. Take a new one.",
};

export function identifyPage(visit) {
  const claim = idField("Verify against a subject id (optional)", "claim");
  const result = h("div.stack", { "aria-live": "polite" }, empty("The decision will appear here."));
  let latest;

  async function decide(images) {
    const claimed = claim.querySelector("input").value.trim();
    const route = claimed
      ? visit.gallery.at("subjects", claimed, "verify")
      : visit.gallery.at("identify");
    const request = route.postImages(images, { explain: visit.isAdmin });
    latest = request;
    fill(result, empty("Matching…")); // the last person's match must not pass for this one's
    const shown = await request.then(
      (answer) => [verdict(visit, answer), evidence(visit, answer)],
      failure,
    );
    if (request !== latest) return;
    fill(result, shown).firstChild.scrollIntoView({ block: "nearest" });
  }

  const source = pictureSource(visit, {
    label: "Identify",
    shots: 1,
    onFrame: (frame) => decide([frame]),
    onFiles: decide,
  });
  source.append(claim);
  const lead = "A try here is a real decision: it is logged, and sent to webhooks and MQTT.";
  return page(
    { title: "Identify", lead },
    h("div.columns.weighted", source, card({ title: "Decision" }, result)),
  );
}

function verdict(visit, { decision, subject_id, reason, advice }) {
  const say = (tone, title, detail) => notice(tone, h("strong.verdict", title), h("span", detail));
  if (decision === "match") return say("good", ["Match: ", visit.subjectLink(subject_id)]);
  if (decision === "retake") return say("warn", "Retake", advice);
  return say("bad", "No match", REFUSALS[reason]);
}
