// A subject's left and right hand, and the samples that they are made of.

import { askingButton } from "./dialogs.js";
import { h } from "./dom.js";
import { count, time } from "./format.js";
import { fresh } from "./fresh.js";
import { drawnHand } from "./hand.js";
import { card } from "./layout.js";
import { pagedList } from "./lists.js";
import { storedImage } from "./pictures.js";

const SIDES = { left: "Left hand", right: "Right hand" };
const TILES = 12;

export function handsCard(visit, id) {
  const samples = visit.gallery.at("subjects", id, "samples");
  const hands = fresh(
    () => samples.all(),
    (all) => {
      const unnamed = all.filter(({ hand }) => !hand).length;
      return [
        h(
          "div.hands",
          Object.keys(SIDES).map((side) => hand(visit, id, side, all)),
        ),
        unnamed > 0 &&
          h(
            "p.hint",
            `Enrolled with no known side, as from a scanner: ${count(unnamed, "knuckle")}.`,
          ),
      ];
    },
  );
  const ontoggle = ({ target }) => target.append(sampleList(visit, samples));
  const details = h("details", h("summary", "Samples"));
  details.addEventListener("toggle", ontoggle, { once: true }); // crops are fetched only when wanted
  const actions = h("a.button", { href: visit.address("enrol", { id }) }, "Add pictures");
  return card({ title: "Hands", actions }, hands, details);
}

function hand(visit, id, side, all) {
  const own = all.filter(({ hand }) => hand === side);
  const fingers = [...new Set(own.map(({ finger }) => finger).filter(Boolean))];
  const newest = own
    .map(({ created_at }) => created_at)
    .sort()
    .at(-1);
  const details = newest
    ? [
        h("small", count(fingers.length, "finger")),
        h("small.hint", time(newest)),
        h("small", visit.link("Replace", "enrol", { id, replace: true })),
      ]
    : h("small.hint", all.every(({ hand }) => hand) ? "Not enrolled" : "Not known");
  const caption = h("figcaption", h("strong", SIDES[side]), details);
  return h(newest ? "figure" : "figure.absent", drawnHand(side, fingers), caption);
}

/** Only admin keys may see the crops. */
function sampleList(visit, samples) {
  const question = (id) => ({
    title: `Delete sample ${id}?`,
    text: "It stops matching at once, and cannot be brought back.",
    submit: "Delete sample",
    look: "danger",
    run: () => samples.at(id).delete(),
  });
  const tile = ({ id, hand, finger, created_at }) =>
    h(
      "li",
      visit.isAdmin && storedImage(samples.at(id, "crop"), `Sample ${id}`),
      h("small", [`Sample ${id}`, hand, finger].filter(Boolean).join(", ")),
      h("small.hint", time(created_at)),
      askingButton("Delete", () => question(id), "link"),
    );
  return pagedList({
    limit: TILES,
    load: (page) => samples.get(page),
    render: (items) => h("ul.tiles", items.map(tile)),
    nothing: () => "No samples, so this subject cannot match.",
  });
}
