import { admissionCard } from "../parts/access.js";
import { button } from "../parts/actions.js";
import { askingButton, showSecret } from "../parts/dialogs.js";
import { h } from "../parts/dom.js";
import { admitted, doorFields, presence } from "../parts/doors.js";
import { count } from "../parts/format.js";
import { fresh } from "../parts/fresh.js";
import { keyColumns, keyCreation } from "../parts/keys.js";
import { card, facts, page } from "../parts/layout.js";
import { pagedTable, pageOf } from "../parts/lists.js";

export function doorPage(visit) {
  const { name } = visit.parameters;
  const resource = visit.gallery.at("doors", name);
  const keys = visit.isAdmin && keysCard(visit, resource, name);
  const online = fresh(() => resource.get(), presence);
  // Its heartbeats are left out, since each would clear the question that is being typed.
  const settings = async () => ({ ...(await resource.get()), last_seen_at: null });
  const actions = [
    visit.caller.role !== "enroller" &&
      h("a.button", { href: visit.address("events", { door: name }) }, "Events"),
    visit.isAdmin && askingButton("Delete", () => deletion(visit, resource), "danger"),
  ];
  return fresh(settings, (door) =>
    page(
      { title: door.name, lead: online, actions },
      h(
        "div.columns",
        settingsCard(visit, resource, door),
        visit.isStaff && admissionCard(visit, [door]),
      ),
      keys,
    ),
  );
}

function settingsCard(visit, resource, door) {
  const edit = async () => ({
    title: `Settings of ${door.name}`,
    fields: await doorFields(visit, await resource.get()),
    submit: "Save",
    run: (values) => resource.put(values),
  });
  return card(
    { title: "Settings", actions: visit.isAdmin && askingButton("Edit", edit) },
    facts({ Admits: admitted(door) }),
    facts({
      "Time zone": door.time_zone,
      Needs: door.accept_stills ? "Only a picture" : "A live hand",
      "Is told": door.tell_name_and_card ? "Id, name and card" : "The id only",
      "MQTT topic": door.mqtt_topic,
    }),
  );
}

function keysCard(visit, resource, name) {
  const load = async (paging) => {
    const [{ key_ids }, all] = await Promise.all([resource.get(), visit.api.at("keys").all()]);
    return pageOf(
      all.filter(({ id }) => key_ids.includes(id)),
      paging,
    );
  };
  const list = pagedTable({
    load,
    nothing: () => "It has no valid key. Make one for a terminal, or pair a kiosk.",
    columns: { Key: (key) => key.id, ...keyColumns(visit) },
  });
  const creation = () =>
    keyCreation(visit, {
      title: `New key for ${name}`,
      text: "Its other keys go on working until you revoke them.",
      complete: (values) => ({ ...values, name, role: "door", galleries: [visit.galleryName] }),
    });
  const actions = [button("Pair a kiosk", () => pair(resource)), askingButton("New key", creation)];
  return card({ title: "Keys", actions }, list);
}

async function pair(resource) {
  const { code, expires_at } = await resource.at("pairing").post();
  const until = new Date(expires_at).toLocaleTimeString([], {
    timeStyle: "short",
    hourCycle: "h23",
  });
  const words = `Open ${new URL("kiosk", location)} on the tablet, and type this code. It works once, until ${until}.`;
  showSecret("The pairing code", code, words);
}

async function deletion(visit, resource) {
  const { name, key_ids } = await resource.get();
  return {
    title: `Delete ${name}?`,
    text: `Nobody is let in there any more, and it loses ${count(key_ids.length, "key")}. Its events stay.`,
    submit: "Delete door",
    look: "danger",
    run: () => resource.delete(),
    after: () => visit.go("doors"),
  };
}
