// A model's convergence curve and feature mask.

import { h, svg } from "./dom.js";

const PLOT = { left: 52, right: 392, top: 10, bottom: 130 };
const DIGITS = 4;
const MASK_COLUMNS = 50;

export function convergenceCurve(exact) {
  // Rounded, or the axis would stretch a rounding error into a steep fall.
  const costs = exact.map((cost) => Number(cost.toPrecision(DIGITS)));
  const { left, right, top, bottom } = PLOT;
  const [least, most, last] = [Math.min(...costs), Math.max(...costs), costs.length - 1];
  const x = (generation) => left + ((right - left) * generation) / last;
  const y = (cost) =>
    bottom - (bottom - top) * (most > least ? (cost - least) / (most - least) : 0.5);
  const summary =
    most > least
      ? `The best mask's cost fell from ${most} to ${least}.`
      : "The search found no better mask than those that it started from.";
  const chart = svg(
    "svg.curve",
    { viewBox: "0 0 400 150", role: "img", "aria-label": "Convergence curve" },
    svg("path", { d: `M${left} ${top}V${bottom}H${right}` }),
    svg("polyline", {
      points: costs.map((cost, generation) => [x(generation), y(cost)]).join(" "),
    }),
    [most, least].map((cost) => label(left - 6, y(cost) + 4, "end", cost)),
    label(left, bottom + 16, "start", 0),
    label(x(last / 2), bottom + 16, "middle", "generation"),
    label(right, bottom + 16, "end", last),
  );
  return h("figure", h("h3", "Convergence"), chart, h("figcaption.hint", summary));
}

/** One square for each feature of a family, filled if it is kept. */
export function maskGrid({ name, mask }) {
  const place = (index) => ({ x: index % MASK_COLUMNS, y: Math.floor(index / MASK_COLUMNS) });
  const cell = (isKept, index) =>
    svg(isKept ? "rect.kept" : "rect", { ...place(index), width: 0.8, height: 0.8 });
  const viewBox = `0 0 ${MASK_COLUMNS} ${Math.ceil(mask.length / MASK_COLUMNS)}`;
  const caption = `${name} features: ${mask.filter(Boolean).length} of ${mask.length} kept`;
  const grid = svg("svg.mask", { viewBox, "aria-hidden": "true" }, mask.map(cell));
  return h("figure", grid, h("figcaption.hint", caption));
}

function label(x, y, anchor, text) {
  return svg("text", { x, y, "text-anchor": anchor }, text);
}
