import { button } from "../parts/actions.js";
import { askingButton } from "../parts/dialogs.js";
import { percent, time } from "../parts/format.js";
import { fresh } from "../parts/fresh.js";
import { badge, card, page, row } from "../parts/layout.js";
import { pagedTable } from "../parts/lists.js";
import { modelCard } from "../parts/model.js";
import { trainingsCard } from "../parts/trainings.js";

export function modelsPage(visit) {
  const models = visit.gallery.at("models");
  let viewed = "active";
  const shown = fresh(
    () => models.at(viewed).get(),
    (model) => modelCard(visit, model),
  );
  const view = async (model) => {
    viewed = model.active ? "active" : model.id;
    await shown.reload();
    shown.scrollIntoView();
  };
  const actions = (model) =>
    row(
      button("View", () => view(model)),
      visit.isAdmin && !model.active && askingButton("Roll back", () => rollback(models, model)),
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
    trainingsCard(visit),
    shown,
    card({ title: "All models" }, list),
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
