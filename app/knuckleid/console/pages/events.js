import { schemas } from "../api.js";
import { button, download } from "../parts/actions.js";
import { h } from "../parts/dom.js";
import { choice, idField } from "../parts/fields.js";
import { changesText, liveness, plain, time, words } from "../parts/format.js";
import { badge, page, row } from "../parts/layout.js";
import { searchableTable } from "../parts/lists.js";
import { OWN_ZONE, timeField, zoneField } from "../parts/times.js";

const ANY = ["", "Any"];
const SCOPES = [
  ["", "This gallery"],
  ["all", "All galleries, and keys"],
];
const TONES = {
  "decision.match": "good",
  "decision.retake": "warn",
  "decision.no_match": "bad",
  "attempt.blocked": "bad",
  "verify.locked": "bad",
};

export async function eventsPage(visit) {
  const log = (name) => (visit.parameters.scope ? visit.api : visit.gallery).at(name);
  const query = () => ({ time_zone: OWN_ZONE, ...visit.parameters, scope: null });
  const list = searchableTable(visit, {
    fields: await filterFields(visit),
    load: (paging) => log("events").get({ ...query(), ...paging, time_zone: null }),
    nothing: () => "No event fits these filters.",
    columns: {
      Time: (event) => time(event.at, query().time_zone),
      Event: (event) => badge(event.type, TONES[event.type]),
      Subject: ({ subject_id, subject_name, gallery }) =>
        subject_id && visit.subjectLink(subject_id, subject_name, gallery),
      "Door or key": (event) => event.door ?? event.key_name,
      Details: (event) => details(visit, event),
    },
  });
  const save = async () => {
    if (!list.applyFilters()) throw new Error("Mend the filter that is marked first.");
    download(await log("events.csv").blob(query()), "events.csv");
  };
  const lead = "Every decision and every change, newest first.";
  return page({ title: "Events", lead, actions: button("Export CSV", save) }, list);
}

async function filterFields({ api, gallery, parameters: given, hasAllGalleries, isAdmin }) {
  const [{ EventType }, doors, keys] = await Promise.all([
    schemas(),
    gallery.at("doors").all(),
    isAdmin && api.at("keys").all(),
  ]);
  const chooser = (label, name, options) => choice(label, name, options, { value: given[name] });
  const zone = given.time_zone ?? OWN_ZONE;
  const span = [
    timeField("From", "since", given.since, { zone }),
    timeField("To", "until", given.until, { zone, closes: true }),
  ];
  const day = (label, days) => button(label, () => span.forEach((end) => end.setDay(days)));
  return [
    chooser("Event", "type", [ANY, ...EventType.enum]),
    idField("Subject id", "subject_id", { value: given.subject_id }),
    chooser(
      "Door",
      "door",
      [ANY, ...new Set([given.door, ...doors.map(({ name }) => name)])].filter(Boolean),
    ),
    keys && chooser("Key", "key_id", [ANY, ...keys.map(({ id, name }) => [id, name])]),
    hasAllGalleries && chooser("Of", "scope", SCOPES),
    zoneField(zone),
    span,
    h("div.shortcuts", row(day("Today", 0), day("Yesterday", -1))),
  ];
}

function details(visit, { gallery, operation, reason, live, score, model_id, detail }) {
  const { changes = {}, fields = [], ...others } = detail ?? {};
  const unlisted = fields.filter((name) => !(name in changes));
  const parts = [
    gallery && gallery !== visit.galleryName && `in ${gallery}`,
    operation,
    words(reason),
    live != null && liveness(live),
    score !== null && `score ${score.toFixed(1)}`,
    model_id && `model ${model_id}`,
    ...Object.entries(others).map(
      ([name, value]) => value !== null && `${words(name)}: ${plain(value)}`,
    ),
    changesText(changes),
    unlisted.length && `changed: ${words(unlisted.join(", "))}`,
  ];
  return parts.filter(Boolean).join(" · ");
}
