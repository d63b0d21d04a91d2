import { eventTypes } from "../api.js";
import { button, download, filters } from "../parts/actions.js";
import { h } from "../parts/dom.js";
import { choice, idField, timeField } from "../parts/fields.js";
import { time, words } from "../parts/format.js";
import { badge, page } from "../parts/layout.js";
import { pagedTable } from "../parts/lists.js";

const ANY = ["", "Any"];
const SCOPES = [
  ["", "This gallery"],
  ["all", "All galleries, and keys"],
];
const TONES = {
  "decision.match": "good",
  "decision.retake": "warn",
  "decision.no_match": "bad",
  "verify.locked": "bad",
};

export async function eventsPage(visit) {
  let wanted = visit.parameters;
  const log = (name) => (wanted.scope ? visit.api : visit.gallery).at(name);
  const query = () => ({ ...wanted, scope: null });
  const list = pagedTable({
    load: (paging) => log("events").get({ ...query(), ...paging }),
    nothing: () =>
      Object.values(wanted).some(Boolean)
        ? "No event fits these filters."
        : "Nothing has happened yet.",
    columns: {
      Time: (event) => time(event.at),
      Event: (event) => badge(event.type, TONES[event.type]),
      Subject: (event) => event.subject_id && visit.subjectLink(event.subject_id, event.gallery),
      Key: (event) => event.key_name,
      Details: (event) => details(visit, event),
    },
  });
  const narrow = filters(await filterFields(visit), (values) => {
    wanted = values;
    visit.remember(wanted);
    list.restart();
  });
  const save = async () => download(await log("events.csv").blob(query()), "events.csv");
  const actions = [button("Refresh", () => list.restart()), button("Export CSV", save)];
  const lead = "Every decision and every change, newest first.";
  return page({ title: "Events", lead, actions }, h("div.card.stack", narrow, list.element));
}

async function filterFields({ api, parameters: given, hasAllGalleries }) {
  const [types, keys] = await Promise.all([eventTypes(), api.at("keys").get({ limit: 1000 })]);
  return [
    choice("Event", "type", [ANY, ...types], { value: given.type }),
    idField("Subject id", "subject_id", { value: given.subject_id }),
    choice("Key", "key_id", [ANY, ...keys.items.map(({ id, name }) => [id, name])], {
      value: given.key_id,
    }),
    timeField("From", "since", given.since),
    timeField("Before", "until", given.until),
    hasAllGalleries && choice("Of", "scope", SCOPES, { value: given.scope }),
  ];
}

function details(visit, { gallery, operation, reason, score, model_id, detail }) {
  const others = Object.entries(detail ?? {}).filter(([, value]) => value !== null);
  const parts = [
    gallery && gallery !== visit.galleryName && `in ${gallery}`,
    operation,
    words(reason),
    score !== null && `score ${score.toFixed(1)}`,
    model_id && `model ${model_id}`,
    ...others.map(([name, value]) => `${words(name)}: ${value}`),
  ];
  return parts.filter(Boolean).join(" · ");
}
