// The pages, and the least role that each is of use to. The API is what enforces the roles.

import { deliveriesPage } from "./pages/deliveries.js";
import { enrolPage } from "./pages/enrol.js";
import { erasuresPage } from "./pages/erasures.js";
import { eventsPage } from "./pages/events.js";
import { galleriesPage } from "./pages/galleries.js";
import { identifyPage } from "./pages/identify.js";
import { keysPage } from "./pages/keys.js";
import { modelsPage } from "./pages/models.js";
import { subjectPage } from "./pages/subject.js";
import { subjectsPage } from "./pages/subjects.js";
import { webhooksPage } from "./pages/webhooks.js";

const ROLES = ["door", "enroller", "admin"];

// A page that is `under` another has no place of its own in the menu.
const PAGES = [
  { name: "enrol", title: "Enrol", role: "enroller", render: enrolPage },
  { name: "identify", title: "Identify", role: "door", render: identifyPage },
  { name: "subjects", title: "Subjects", role: "enroller", render: subjectsPage },
  { name: "subject", title: "Subject", role: "enroller", render: subjectPage, under: "subjects" },
  {
    name: "erasures",
    title: "Erasures",
    role: "enroller",
    render: erasuresPage,
    under: "subjects",
  },
  { name: "events", title: "Events", role: "admin", render: eventsPage },
  { name: "models", title: "Models", role: "enroller", render: modelsPage },
  { name: "keys", title: "Keys", role: "admin", render: keysPage },
  { name: "webhooks", title: "Webhooks", role: "admin", render: webhooksPage },
  {
    name: "deliveries",
    title: "Deliveries",
    role: "admin",
    render: deliveriesPage,
    under: "webhooks",
  },
  { name: "galleries", title: "Galleries", role: "admin", render: galleriesPage },
];

export function pagesFor(role) {
  return PAGES.filter((page) => ROLES.indexOf(page.role) <= ROLES.indexOf(role));
}
