// Why a decision fell as it did: the score, the two crops with their blocks, and the runners-up.

import { h, svg } from "./dom.js";
import { table } from "./lists.js";

const HEADROOM = 1.1; // so that no score fills the gauge
const DRAWN_SHARE = 0.42; // blocks overlap by half, so only the middle of each is drawn

export function evidence(visit, { score, threshold, explanation, candidates }) {
  const columns = {
    Candidate: (each) => visit.subjectLink(each.subject_id),
    Score: (each) => each.score.toFixed(1),
  };
  return [
    score != null && gauge(score, threshold),
    explanation && comparison(explanation),
    candidates?.length > 0 && table(columns, candidates),
  ];
}

function gauge(score, threshold) {
  const end = Math.max(2 * threshold, HEADROOM * score);
  const place = (value) => `${(100 * Math.max(0, value)) / end}%`;
  const tone = score >= threshold ? "reached" : "short";
  return h(
    "figure",
    h(
      "figcaption",
      "Score ",
      h("strong", score.toFixed(1)),
      ` against a threshold of ${threshold.toFixed(1)}`,
    ),
    svg(
      "svg.gauge",
      { "aria-hidden": "true" },
      svg("rect.track", { y: 6, width: "100%", height: 12, rx: 6 }),
      svg(`rect.${tone}`, { y: 6, width: place(score), height: 12, rx: 6 }),
      svg("line", { x1: place(threshold), x2: place(threshold), y2: 24 }),
      svg("text", { x: place(threshold), y: 38 }, "threshold"),
    ),
  );
}

function comparison({ probe, reference, blocks, subject_id }) {
  const twins = blocks.map((block) => [
    mark(block, block.probe_x, block.probe_y),
    mark(block, block.reference_x, block.reference_y),
  ]);
  twins.forEach(lightTogether);
  return [
    h(
      "div.pair",
      side(
        probe,
        "This picture",
        twins.map(([own]) => own),
      ),
      side(
        reference,
        `As enrolled for ${subject_id}`,
        twins.map(([, own]) => own),
      ),
    ),
    h("p.hint", "The brighter a block, the better it matched. Point at one to find its twin."),
  ];
}

/** The crop twice: bare, and under its blocks. */
function side(png, caption, marks) {
  const crop = (overlay) =>
    h("div.crop", h("img", { src: `data:image/png;base64,${png}`, alt: "" }), overlay);
  const blocks = svg(
    "svg",
    { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
    marks,
  );
  return h("figure", h("figcaption.hint", caption), crop(), crop(blocks));
}

function mark({ width, height, strength }, x, y) {
  const [across, down] = [DRAWN_SHARE * width, DRAWN_SHARE * height];
  // Squared, so that the faint agreement of any two knuckles does not look like a match.
  const opacity = strength ** 2;
  return svg("rect", { x: x - across / 2, y: y - down / 2, width: across, height: down, opacity });
}

function lightTogether(twins) {
  const light = ({ type }) =>
    twins.forEach((each) => each.classList.toggle("lit", type === "pointerenter"));
  for (const each of twins) {
    each.addEventListener("pointerenter", light);
    each.addEventListener("pointerleave", light);
  }
}
