// One model: its figures, its mask, how the search went, and its features as pictures.

import { convergenceCurve, maskGrid } from "./charts.js";
import { h } from "./dom.js";
import { percent, time } from "./format.js";
import { badge, card, facts } from "./layout.js";
import { pagedList, pageOf } from "./lists.js";
import { storedImage } from "./pictures.js";

const PICTURES = 6;
const BUILT_IN = "The built-in model needs no training. It serves until a trained one takes over.";
const VALIDATED =
  "Rank-1 is that of the nearest-neighbour search alone, on knuckles that the fit did not see.";

export function modelCard(visit, model) {
  const families = familiesOf(model);
  const pictures = visit.gallery.at("models", model.id, "features");
  return card(
    { title: [`Model ${model.id} `, model.active && badge("active", "good")] },
    facts({
      "Features kept": `${model.features_selected} of ${model.features_total}`,
      "Rank-1": percent(model.validation.rank1),
      "With the leading features": percent(model.validation.leading_features_rank1),
      "With the model before": percent(model.validation.previous_model_rank1),
      Made: time(model.created_at),
    }),
    h("p.hint", model.trained ? VALIDATED : BUILT_IN),
    h(
      "div.columns",
      h("div.stack", h("h3", "Mask"), families.map(maskGrid)),
      model.convergence.length > 1 && convergenceCurve(model.convergence),
    ),
    visit.isAdmin && families.map((family) => knuckles(pictures, family)),
  );
}

function familiesOf({ mask, eigen_features, trained }) {
  if (!trained) return [{ name: "Built-in", first: 0, mask }];
  return [
    { name: "Eigen", first: 0, mask: mask.slice(0, eigen_features) },
    { name: "Fisher", first: eigen_features, mask: mask.slice(eigen_features) },
  ];
}

function knuckles(pictures, { name, first, mask }) {
  const tile = (index) => {
    const title = `${name} ${index + 1}`;
    const picture = storedImage(pictures.at(first + index, "picture"), title);
    return h("li", picture, h("small.hint", title, mask[index] ? " · kept" : " · dropped"));
  };
  const list = pagedList({
    limit: PICTURES,
    load: (paging) => pageOf([...mask.keys()], paging),
    render: (indices) => h("ul.tiles", indices.map(tile)),
    nothing: () => "This model has none.",
  });
  return [h("h3", `${name} knuckles`), list];
}
