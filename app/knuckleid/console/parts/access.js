// Whether a subject gets in: their refusals, their lockout, and asking about a door.

import { button, form } from "./actions.js";
import { fill, h } from "./dom.js";
import { blame } from "./faults.js";
import { choice, hidden, idField } from "./fields.js";
import { count, REFUSALS, time, words } from "./format.js";
import { fresh } from "./fresh.js";
import { card } from "./layout.js";
import { pagedTable } from "./lists.js";
import { countdown, notice, toast } from "./notices.js";
import { OWN_ZONE, timeField } from "./times.js";

export function refusalsCard(subject) {
  const lockout = subject.at("lockout");
  const unlock = () => lockout.delete().then(() => toast("Unlocked."));
  const state = ({ failures, locked, until }) =>
    failures > 0 &&
    notice(
      locked ? "bad" : "warn",
      h(
        "span",
        `${locked ? "Locked out after " : ""}${count(failures, "failed attempt")} in a row.`,
      ),
      until && countdown(until),
      button(locked ? "Unlock" : "Forget them", unlock),
    );
  const refusals = pagedTable({
    limit: 5,
    load: (paging) => subject.at("refusals").get(paging),
    nothing: () => "None is on record.",
    columns: {
      Time: (event) => time(event.at),
      Where: (event) => event.door ?? event.key_name,
      Why: ({ reason, type }) => REFUSALS[reason] ?? words(reason ?? type),
    },
  });
  return card(
    { title: "Latest refusals" },
    fresh(() => lockout.get(), state),
    refusals,
  );
}

/** Asks about the subject with this `id`, or for one, at one of the `doors`. */
export function admissionCard(visit, doors, id) {
  const answer = h("div", { role: "status" });
  const zoneOf = (name) => doors.find((door) => door.name === name).time_zone ?? OWN_ZONE;
  const zone = hidden("time_zone", zoneOf(doors[0].name));
  const onchange = ({ target }) => (zone.value = zoneOf(target.value));
  const question = form({
    fields: [
      !id && idField("Subject id", "subject_id", { required: true }),
      choice(
        "Door",
        "door",
        doors.map(({ name }) => name),
        { onchange },
      ),
      timeField("When", "at", null, { hint: "By the clock at the door. Now, if left empty." }),
      zone,
    ],
    submit: "Check",
    look: "plain",
    run: async ({ subject_id = id, door, at, time_zone }) => {
      fill(answer);
      const found = await visit.gallery
        .at("subjects", subject_id, "admission")
        .get({ door, at })
        .catch(blame("subject_id", "not_found"));
      const [tone, word] = found.allowed ? ["good", "Yes. "] : ["bad", "No. "];
      const text = h("span", h("strong", word), found.explanation);
      fill(answer, notice(tone, text, h("small", time(found.at, time_zone), ` ${time_zone}`)));
    },
  });
  question.addEventListener("input", () => fill(answer));
  return card({ title: "May this person pass?" }, question, answer);
}
