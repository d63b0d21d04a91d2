// The pages, and the roles that each is of use to. The API is what enforces the roles.

import { deliveriesPage } from "./pages/deliveries.js";
import { doorPage } from "./pages/door.js";
import { doorsPage } from "./pages/doors.js";
import { enrolPage } from "./pages/enrol.js";
import { erasuresPage } from "./pages/erasures.js";
import { eventsPage } from "./pages/events.js";
import { galleriesPage } from "./pages/galleries.js";
import { identifyPage } from "./pages/identify.js";
import { keysPage } from "./pages/keys.js";
import { membersPage } from "./pages/members.js";
import { modelsPage } from "./pages/models.js";
import { subjectPage } from "./pages/subject.js";
import { subjectsPage } from "./pages/subjects.js";
import { webhooksPage } from "./pages/webhooks.js";

const ADMINS = ["admin"];
const STAFF = [...ADMINS, "enroller"];
const OPERATORS = [...STAFF, "auditor"];

// A page that is `under` another has no place of its own in the menu.
const PAGES = [
  { name: "enrol", title: "Enrol", roles: STAFF, render: enrolPage },
  { name: "identify", title: "Identify", roles: [...STAFF, "door"], render: identifyPage },
  { name: "subjects", title: "Subjects", roles: STAFF, render: subjectsPage },
  { name: "subject", title: "Subject", roles: STAFF, render: subjectPage, under: "subjects" },
  { name: "members", title: "Member list", roles: STAFF, render: membersPage, under: "subjects" },
  { name: "erasures", title: "Erasures", roles: STAFF, render: erasuresPage, under: "subjects" },
  { name: "events", title: "Events", roles: [...ADMINS, "auditor"], render: eventsPage },
  { name: "doors", title: "Doors", roles: OPERATORS, render: doorsPage },
  { name: "door", title: "Door", roles: OPERATORS, render: doorPage, under: "doors" },
  { name: "models", title: "Models", roles: STAFF, render: modelsPage },
  { name: "keys", title: "Keys", roles: ADMINS, render: keysPage },
  { name: "webhooks", title: "Webhooks", roles: ADMINS, render: webhooksPage },
  {
    name: "deliveries",
    title: "Deliveries",
    roles: ADMINS,
    render: deliveriesPage,
    under: "webhooks",
  },
  { name: "galleries", title: "Galleries", roles: ADMINS, render: galleriesPage },
];

export function pagesFor(role) {
  return PAGES.filter(({ roles }) => roles.includes(role));
}
