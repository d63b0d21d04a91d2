import { askingButton } from "../parts/dialogs.js";
import { h } from "../parts/dom.js";
import { blame } from "../parts/faults.js";
import { choice, field, idField } from "../parts/fields.js";
import { count, status, time, words } from "../parts/format.js";
import { fresh } from "../parts/fresh.js";
import { page } from "../parts/layout.js";
import { searchableTable } from "../parts/lists.js";

const ANY = ["", "Any"];
const STANDINGS = "enrolled not_enrolled suspended not_yet_valid expired no_consent locked";

export async function subjectsPage(visit) {
  const list = searchableTable(visit, {
    fields: await filterFields(visit),
    load: (paging) => visit.gallery.at("subjects").get({ ...visit.parameters, ...paging }),
    nothing: () =>
      Object.values(visit.parameters).some(Boolean)
        ? "No subject fits this search."
        : ["Nobody is enrolled yet. ", visit.link("Enrol the first subject", "enrol"), "."],
    columns: {
      Id: (subject) => visit.subjectLink(subject.id),
      Name: (subject) => subject.name,
      Standing: (subject) => status(subject.standing),
      Groups: (subject) => subject.groups.join(", "),
      "Last active": (subject) => time(subject.last_active_at),
    },
  });
  const lead = fresh(
    () => visit.gallery.get(),
    ({ subjects }) => count(subjects, "subject"),
  );
  const actions = [
    askingButton("Find a card", () => cardSearch(visit)),
    h("a.button", { href: visit.address("members") }, "Member list"),
    h("a.button", { href: visit.address("erasures") }, "Erasures"),
    h("a.button.primary", { href: visit.address("enrol") }, "Enrol someone"),
  ];
  return page({ title: "Subjects", lead, actions }, list);
}

async function filterFields({ gallery, parameters: { search, standing, group } }) {
  const groups = new Set([group, ...(await gallery.at("groups").all()).map(({ name }) => name)]);
  const standings = STANDINGS.split(" ").map((code) => [code, words(code)]);
  return [
    field("Search", "search", {
      type: "search",
      placeholder: "Ids and names",
      maxlength: 200,
      value: search,
    }),
    choice("Standing", "standing", [ANY, ...standings], { value: standing }),
    choice("Group", "group", [ANY, ...groups].filter(Boolean), { value: group }),
  ];
}

function cardSearch(visit) {
  const hint = "Type its number, or hold it to a reader that types.";
  return {
    title: "Whose card is this?",
    fields: idField("Card", "card", { required: true, hint }),
    submit: "Find",
    run: ({ card }) => visit.gallery.at("cards", card).get().catch(blame("card", "not_found")),
    after: ({ id }) => visit.go("subject", { id }),
  };
}
