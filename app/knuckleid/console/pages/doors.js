import { askingButton } from "../parts/dialogs.js";
import { h } from "../parts/dom.js";
import { admitted, doorFields, NEW_DOOR, presence } from "../parts/doors.js";
import { fault } from "../parts/faults.js";
import { field } from "../parts/fields.js";
import { count } from "../parts/format.js";
import { badge, card, page, row } from "../parts/layout.js";
import { pagedTable, pageOf } from "../parts/lists.js";

export function doorsPage(visit) {
  const doorLink = (name) => visit.link(name, "door", { name });
  const list = pagedTable({
    load: (paging) => visit.gallery.at("doors").get(paging),
    nothing: () => "There is no door yet.",
    columns: {
      Door: (door) => doorLink(door.name),
      Status: presence,
      Admits: admitted,
      Needs: (door) => (door.accept_stills ? badge("only a picture", "warn") : "a live hand"),
      Keys: (door) => door.key_ids.length,
    },
  });
  const actions = visit.isAdmin && askingButton("New door", () => creation(visit), "primary");
  const lead = "Each door has its own rules and keys.";
  return page(
    { title: "Doors", lead, actions },
    h("div.card", list),
    visit.isStaff && groupsCard(visit, doorLink),
  );
}

/** A misspelt group shows by having members and no door, or the reverse. */
function groupsCard(visit, doorLink) {
  const list = pagedTable({
    load: async (paging) => pageOf(await visit.gallery.at("groups").all(), paging),
    nothing: () => "A group begins when a subject is put into it, or a rule names it.",
    columns: {
      Group: ({ name }) => visit.link(name, "subjects", { group: name }),
      Members: ({ subjects }) => (subjects ? count(subjects, "subject") : badge("nobody", "warn")),
      "Has rules at": ({ doors }) =>
        doors.length ? row(doors.map(doorLink)) : badge("no door", "warn"),
    },
  });
  return card({ title: "Groups" }, list);
}

async function creation(visit) {
  const doors = visit.gallery.at("doors");
  return {
    title: "New door",
    fields: [
      field("Name", "name", { required: true, maxlength: 200, hint: "Such as front-door." }),
      await doorFields(visit, NEW_DOOR),
    ],
    submit: "Create",
    run: async ({ name, ...settings }) => {
      // Else the settings of that door would be replaced.
      if ((await doors.all()).some((door) => door.name === name))
        throw fault("name", "There is a door of this name already.");
      return doors.at(name).put(settings);
    },
    after: ({ name }) => visit.go("door", { name }),
  };
}
