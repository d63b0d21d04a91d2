import { filters } from "../parts/actions.js";
import { h } from "../parts/dom.js";
import { choice, field } from "../parts/fields.js";
import { count, standing, time } from "../parts/format.js";
import { page } from "../parts/layout.js";
import { pagedTable } from "../parts/lists.js";

const SHOWN = [
  ["", "All"],
  ["true", "Suspended"],
  ["false", "Not suspended"],
];

export async function subjectsPage(visit) {
  let wanted = visit.parameters;
  const enrol = (look, label) => h(look, { href: visit.address("enrol") }, label);
  const list = pagedTable({
    load: (paging) => visit.gallery.at("subjects").get({ ...wanted, ...paging }),
    nothing: () =>
      wanted.search || wanted.suspended
        ? "No subject fits this search."
        : ["Nobody is enrolled yet. ", enrol("a", "Enrol the first subject"), "."],
    columns: {
      Id: (subject) => visit.subjectLink(subject.id),
      Name: (subject) => subject.name,
      Standing: standing,
      Samples: (subject) => subject.samples,
      "Last active": (subject) => time(subject.last_active_at),
    },
  });
  const fields = [
    field("Search ids and names", "search", {
      type: "search",
      maxlength: 200,
      value: wanted.search,
    }),
    choice("Show", "suspended", SHOWN, { value: wanted.suspended }),
  ];
  const search = filters(fields, (values) => {
    wanted = values;
    visit.remember(wanted);
    list.restart();
  });
  const { subjects, samples } = await visit.gallery.get();
  const lead = `${count(subjects, "subject")}, ${count(samples, "sample")}`;
  const actions = [
    h("a.button", { href: visit.address("erasures") }, "Erasures"),
    enrol("a.button.primary", "Enrol someone"),
  ];
  return page({ title: "Subjects", lead, actions }, h("div.card.stack", search, list.element));
}
