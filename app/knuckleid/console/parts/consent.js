// A subject's consent, and their earlier ones.

import { askingButton } from "./dialogs.js";
import { h } from "./dom.js";
import { textField } from "./fields.js";
import { time } from "./format.js";
import { card, facts } from "./layout.js";
import { timeField } from "./times.js";

export function statementField(name, label, options) {
  const hint = "What was agreed to: the text itself, or the form's name and version.";
  return textField(label, name, { maxlength: 4000, rows: 2, hint, ...options });
}

export function consentCard(resource, { consent, earlier_consents }) {
  const record = () => ({
    title: "Record consent",
    fields: [
      statementField("statement", "Consent", { required: true }),
      timeField("Given", "given_at", null, { hint: "Now, if left empty." }),
    ],
    submit: "Record",
    run: (values) => resource.put(values),
  });
  const withdraw = () => ({
    title: "Withdraw consent?",
    text: "The subject then neither matches nor enrols. Their hands stay until you erase them.",
    submit: "Withdraw consent",
    look: "danger",
    run: () => resource.delete(),
  });
  const stands = consent && !consent.withdrawn_at;
  const actions = stands
    ? askingButton("Withdraw", withdraw)
    : askingButton("Record consent", record);
  const earlier = earlier_consents.toReversed().map(statement);
  return card(
    { title: "Consent", actions },
    consent ? statement(consent) : h("p.hint", "None is on record."),
    earlier.length > 0 && h("details", h("summary", "Earlier"), h("div.stack", earlier)),
  );
}

function statement({ statement, given_at, withdrawn_at }) {
  return [
    h("blockquote", statement),
    facts({ Given: time(given_at), Withdrawn: time(withdrawn_at) }),
  ];
}
