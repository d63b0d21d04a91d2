import { button, download, filters } from "../parts/actions.js";
import { fill, h } from "../parts/dom.js";
import { fault } from "../parts/faults.js";
import { checkbox, choice, compound, field } from "../parts/fields.js";
import { words } from "../parts/format.js";
import { card, page } from "../parts/layout.js";
import { ListImport } from "../parts/list-import.js";
import { failure } from "../parts/notices.js";
import { dropzone, fileChooser } from "../parts/source.js";
import { zoneField } from "../parts/times.js";

const FIELDS = ["id", "name", "card", "groups", "valid_from", "valid_until", "suspended", "photo"];
const DATE_ORDERS = [
  ["", "As the list proves"],
  ["dmy", "Day, month, year"],
  ["mdy", "Month, day, year"],
  ["ymd", "Year, month, day"],
];

export function membersPage(visit) {
  const steps = h("div.stack");
  const take = ([file]) => {
    if (!steps.querySelector("progress")) fill(steps, stepsFor(visit, file));
  };
  const chooser = fileChooser("Choose a list", { accept: ".csv,.tsv,.txt,.xlsx" }, take);
  const save = (label, name) =>
    button(label, async () => download(await visit.gallery.at(name).blob(), name));
  const actions = [save("Export CSV", "members.csv"), save("Export .xlsx", "members.xlsx")];
  const lead = "A list creates and updates subjects. It never erases anybody.";
  return page(
    { title: "Member list", lead, actions },
    dropzone(visit, "Drop a CSV or .xlsx file here", chooser, take),
    steps,
  );
}

/** How to read the file, above what it would then change. */
function stepsFor(visit, file) {
  const job = new ListImport(visit, file);
  const reading = h("div.stack");
  const sheet = field("Sheet of a workbook", "sheet", { placeholder: "The one with ids" });
  const encoding = field("Encoding of a CSV file", "encoding", {
    placeholder: "Unicode or Windows-1252",
  });
  let latest;

  async function readHeader(format) {
    job.preview(null);
    const request = (latest = visit.gallery.at("members", "columns").post(file, format));
    const shown = await request.then((header) => optionsForm(header, format), failure);
    if (request !== latest) return;
    fill(reading, shown);
    shown.apply?.();
  }

  function optionsForm(header, format) {
    return filters(optionFields(header), (options) =>
      job.preview(options && { ...format, ...options }),
    );
  }

  readHeader({});
  const format = filters(/\.xlsx$/i.test(file.name) ? sheet : encoding, readHeader);
  const settings = h("fieldset.stack", reading, format);
  job.onLock = (isLocked) => (settings.disabled = isLocked);
  return [card({ title: file.name }, settings), card({ title: "Changes" }, job.element)];
}

function optionFields(header) {
  return [
    columnsField(header),
    choice("Dates are written", "date_order", DATE_ORDERS),
    zoneField(null, { none: "That of the doors" }),
    checkbox("Suspend those who are missing from the list", "suspend_missing"),
  ];
}

/** For each of the file's columns, the field that it holds. Several may make up a name. */
function columnsField({ header, columns }) {
  const options = [["", "Leave out"], ...FIELDS.map((name) => [name, words(name)])];
  const guess = (title) => FIELDS.find((name) => columns[name]?.includes(title));
  const titles = [...new Set(header)];
  const choosers = titles.map((title) => choice(title, null, options, { value: guess(title) }));
  const pairs = (name) => {
    const own = titles.filter((_, at) => choosers[at].querySelector("select").value === name);
    if (name === "id" && !own.length)
      throw fault("column", "Choose the column that holds the ids.");
    return (own.length ? own : [""]).map((title) => `${name}=${title}`);
  };
  const read = () => FIELDS.flatMap(pairs);
  return compound("What each column holds", "column", { read }, h("div.fields", choosers));
}
