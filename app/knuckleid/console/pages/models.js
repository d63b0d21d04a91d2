import { button } from "../parts/actions.js";
import { askingButton } from "../parts/dialogs.js";
import { fill, h } from "../parts/dom.js";
import { percent, time } from "../parts/format.js";
import { badge, card, page, row } from "../parts/layout.js";
import { pagedTable } from "../parts/lists.js";
import { modelCard } from "../parts/model.js";
import { failure } from "../parts/notices.js";
import { trainingsCard } from "../parts/trainings.js";

export async function modelsPage(visit) {
  const models = visit.gallery.at("models");
  const shown = h("div", modelCard(visit, await models.at("active").get()));
  const view = (model) => fill(shown, modelCard(visit, model));
  const refresh = () => {
    list.refresh();
    return models
      .at("active")
      .get()
      .then(view, (error) => fill(shown, failure(error, refresh)));
  };
  const actions = (model) =>
    row(
      button("View", () => view(model).scrollIntoView()),
      visit.isAdmin &&
        !model.active &&
        askingButton("Roll back", () => rollback(models, model), refresh),
    );
  const list = pagedTable({
    limit: 10,
    load: (paging) => models.get(paging),
    nothing: () => "There is no model.",
    columns: {
      Model: (model) =>
        row(model.id, !model.trained && badge("built-in"), model.active && badge("active", "good")),
      Made: (model) => time(model.created_at),
      Features: (model) => `${model.features_selected} of ${model.features_total}`,
      "Rank-1": (model) => percent(model.validation.rank1),
      "": actions,
    },
  });
  const lead = "A model finds the nearest samples. New subjects match at once, without a training.";
  return page(
    { title: "Models", lead },
    trainingsCard(visit, refresh),
    shown,
    card({ title: "All models" }, list.element),
  );
}

function rollback(models, { id }) {
  return {
    title: `Roll back to model ${id}?`,
    text: "It takes over once it has indexed every sample. A later training may replace it again.",
    submit: "Make it active",
    run: () => models.at(id, "activate").post(),
  };
}
