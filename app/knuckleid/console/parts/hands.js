// A subject's samples. Only admin keys may see the crops.

import { askingButton } from "./dialogs.js";
import { h } from "./dom.js";
import { time } from "./format.js";
import { PagedList } from "./lists.js";
import { storedImage } from "./pictures.js";

const TILES = 12;

export function sampleList(visit, samples, onDeleted) {
  const question = (id) => ({
    title: `Delete sample ${id}?`,
    text: "It stops matching at once, and cannot be brought back.",
    submit: "Delete sample",
    look: "danger",
    run: () => samples.at(id).delete(),
  });
  const after = () => Promise.all([list.refresh(), onDeleted()]);
  const tile = ({ id, created_at }) =>
    h(
      "li",
      visit.isAdmin && storedImage(samples.at(id, "crop"), `Sample ${id}`),
      h("small", `Sample ${id}`),
      h("small.hint", time(created_at)),
      askingButton("Delete", () => question(id), after, "link"),
    );
  const list = new PagedList({
    limit: TILES,
    load: (page) => samples.get(page),
    render: (items) => h("ul.tiles", items.map(tile)),
    nothing: () => "No samples, so this subject cannot match.",
  });
  return list.element;
}
