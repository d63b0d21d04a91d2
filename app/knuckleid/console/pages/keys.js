import { askingButton } from "../parts/dialogs.js";
import { h } from "../parts/dom.js";
import { fault } from "../parts/faults.js";
import { checklist, choice, field } from "../parts/fields.js";
import { keyColumns, keyCreation } from "../parts/keys.js";
import { page } from "../parts/layout.js";
import { pagedTable } from "../parts/lists.js";

const EVERYWHERE = "everywhere";
const ROLES = [
  ["door", "door: identifies and verifies"],
  ["enroller", "enroller: also manages subjects"],
  ["auditor", "auditor: reads the log, and changes nothing"],
  ["admin", "admin: manages the galleries ticked below"],
];
const ROLES_EVERYWHERE = [
  [`auditor ${EVERYWHERE}`, "auditor of all galleries, later ones too"],
  [`admin ${EVERYWHERE}`, "admin of all galleries: does everything"],
];

export function keysPage(visit) {
  const list = pagedTable({
    load: (paging) => visit.api.at("keys").get(paging),
    nothing: () => "There is no key.",
    columns: {
      Name: (key) => key.name,
      Role: (key) => key.role,
      Galleries: ({ galleries }) => (galleries ? galleries.join(", ") || "none left" : "all"),
      ...keyColumns(visit),
    },
  });
  const actions = askingButton("New key", () => creation(visit), "primary");
  const lead =
    "Give each door and each person a key of their own, with the least role that will do.";
  return page({ title: "Keys", lead, actions }, h("div.card", list));
}

function creation(visit) {
  const hint =
    "The log shows it. A door's key belongs to the door of this name, such as front-door.";
  const ticks = checklist("Galleries", "galleries", visit.galleryNames, {
    ticked: [visit.galleryName],
  });
  const onchange = ({ target }) => (ticks.hidden = target.value.endsWith(EVERYWHERE));
  const roles = [...ROLES, ...(visit.hasAllGalleries ? ROLES_EVERYWHERE : [])];
  const complete = ({ role, galleries, ...values }) => {
    if (ticks.hidden) return { ...values, role: role.split(" ")[0] };
    if (!galleries) throw fault("galleries", "Tick at least one.");
    return { ...values, role, galleries };
  };
  const fields = [
    field("Name", "name", { required: true, maxlength: 200, hint }),
    choice("Role", "role", roles, { onchange }),
    ticks,
  ];
  return keyCreation(visit, { title: "New key", fields, complete });
}
