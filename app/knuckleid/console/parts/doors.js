// A door's settings and rules: reading them, and the form that changes them.

import { button } from "./actions.js";
import { h } from "./dom.js";
import { fault } from "./faults.js";
import { checkbox, checklist, choice, compound, field } from "./fields.js";
import { status, time } from "./format.js";
import { row } from "./layout.js";
import { OWN_ZONE, zoneField } from "./times.js";

const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const WHO = [
  ["rules", "Only the groups in these rules"],
  ["all", "Everyone in good standing, at any hour"],
];
const FAULTS = {
  camera: "Its camera fails.",
  output: "Its output fails.",
  card_reader: "Its card reader fails.",
  stopped: "It was stopped.",
};
export const NEW_DOOR = { rules: [{}], time_zone: OWN_ZONE, tell_name_and_card: true };

export function admitted({ rules }) {
  if (!rules) return "Everyone in good standing";
  return rules.length
    ? h(
        "div",
        rules.map((rule) => h("div", ruleText(rule))),
      )
    : "Nobody";
}

/** Whether its terminal or kiosk is online. */
export function presence({ status: code, fault: trouble, last_seen_at }) {
  const seen = code === "offline" && h("small.hint", "Last seen ", time(last_seen_at));
  return row(status(code), trouble && h("small", FAULTS[trouble]), seen);
}

export async function doorFields(visit, { rules, time_zone, accept_stills, tell_name_and_card }) {
  const groups = await visit.gallery.at("groups").all();
  const editor = rulesField(rules ?? NEW_DOOR.rules);
  const onchange = ({ target }) => (editor.hidden = editor.disabled = target.value === "all");
  editor.hidden = editor.disabled = !rules;
  return [
    choice("Who may pass", null, WHO, { value: rules ? "rules" : "all", onchange }),
    editor,
    h(
      "datalist",
      { id: "groups" },
      groups.map(({ name }) => h("option", { value: name })),
    ),
    zoneField(time_zone, { none: "None", hint: "That of the clock at the door." }),
    checkbox("Tell the door the name and card of a match", "tell_name_and_card", {
      checked: tell_name_and_card,
    }),
    checkbox("Accept still pictures", "accept_stills", {
      checked: accept_stills,
      hint: "A photo of a hand may then open it. Only for a closed scanner or a guarded door.",
    }),
  ];
}

function ruleText({ group, days, from, until }) {
  const overnight = from && until && until < from;
  const hours = from || until ? `${from ?? "00:00"} to ${until ?? "24:00"}` : "all day";
  const when = days?.map(capital).join(", ") ?? "every day";
  return [h("strong", group), `: ${when}, ${hours}`, overnight && " of the next day"];
}

function rulesField(rules) {
  const list = h("div.stack", rules.map(ruleRow));
  const add = button("Add a rule", () =>
    list.appendChild(ruleRow({})).querySelector("input").focus(),
  );
  const read = () => (element.hidden ? null : [...list.children].map((each) => each.read()));
  const hint =
    "Without times, it is the whole day. Hours that end before they begin run into the next day.";
  const element = compound("Rules", "rules", { read, hint }, list, row(add));
  return element;
}

function ruleRow({ group, days, from, until }) {
  const inputs = [
    field("Group", null, { value: group, required: true, list: "groups", autocapitalize: "off" }),
    field("From", null, { type: "time", value: from }),
    field("Until", null, { type: "time", value: until === "24:00" ? null : until }),
  ];
  const ticks = checklist("Days", null, DAYS, { ticked: days ?? DAYS, text: capital });
  const remove = () => {
    element.closest("[name]").querySelector(":scope > .row button").focus();
    element.remove();
  };
  const read = () => {
    const [group, from, until] = inputs.map((each) => each.querySelector("input").value || null);
    const days = ticks.read();
    if (!days) throw fault("rules", `Tick at least one day for ${group}.`);
    return { group, days: days.length < DAYS.length ? days : null, from, until };
  };
  const element = h("div.rule", inputs, ticks, button("Remove", remove, "link"));
  return Object.assign(element, { read });
}

function capital(day) {
  return day[0].toUpperCase() + day.slice(1);
}
