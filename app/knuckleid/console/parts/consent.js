// A subject's consent record.

import { askingButton } from "./dialogs.js";
import { h } from "./dom.js";
import { textField, timeField } from "./fields.js";
import { time } from "./format.js";
import { card, facts } from "./layout.js";

export function statementField(options) {
  const hint = "What was agreed to: the text itself, or the form's name and version.";
  return textField("Consent", "statement", { maxlength: 4000, rows: 2, hint, ...options });
}

export function consentCard(resource, consent, after) {
  const record = () => ({
    title: "Record consent",
    fields: [
      statementField({ required: true }),
      timeField("Given", "given_at", null, "Now, if left empty."),
    ],
    submit: "Record",
    run: (values) => resource.put(values),
  });
  const withdraw = () => ({
    title: "Withdraw consent?",
    text: "The subject then neither matches nor enrols. The samples stay until you erase the subject.",
    submit: "Withdraw consent",
    look: "danger",
    run: () => resource.delete(),
  });
  const stands = consent && !consent.withdrawn_at;
  const actions = stands
    ? askingButton("Withdraw", withdraw, after)
    : askingButton("Record consent", record, after);
  if (!consent) return card({ title: "Consent", actions }, h("p.hint", "None is on record."));
  const dates = facts({ Given: time(consent.given_at), Withdrawn: time(consent.withdrawn_at) });
  return card({ title: "Consent", actions }, h("blockquote", consent.statement), dates);
}
