// The pieces that pages are laid out with.

import { h } from "./dom.js";

export function brand() {
  return h("div.brand", h("img", { src: "console/icon.svg", alt: "" }), "knuckleid");
}

export function page({ title, lead, actions }, ...content) {
  const heading = h("div", h("h1", title), lead && h("div.hint", lead));
  return h("div.stack", h("div.heading", heading, actions && row(actions)), content);
}

export function card({ title, actions }, ...content) {
  return h(
    "section.card.stack",
    h("div.heading", h("h2", title), actions && row(actions)),
    content,
  );
}

export function row(...children) {
  return h("div.row", children);
}

/** Names and their values. Those without a value are left out. */
export function facts(values) {
  const given = Object.entries(values).filter(([, value]) => value != null);
  return h(
    "dl.facts",
    given.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

/** `tone` is good, warn, bad or plain. */
export function badge(text, tone = "plain") {
  return h(`span.badge.${tone}`, text);
}
