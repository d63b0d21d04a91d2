// The menu, the gallery chooser and the signed-in key, around every page.

import { h } from "./parts/dom.js";
import { choice } from "./parts/fields.js";
import { brand } from "./parts/layout.js";

export function shell(visit, pages, current, signOut) {
  const section = current.under ?? current.name;
  const link = ({ name, title }) =>
    h("a", { href: visit.address(name), "aria-current": name === section && "page" }, title);
  const names = [...(visit.hasGallery ? [] : [["", "Choose…"]]), ...visit.galleryNames];
  const chooser = choice("Gallery", "gallery", names, {
    value: visit.galleryName,
    onchange: ({ target }) => visit.go(section, {}, target.value),
  });
  return h(
    "header",
    brand(),
    chooser,
    h("nav", { "aria-label": "Pages" }, pages.filter(({ under }) => !under).map(link)),
    h(
      "div.account",
      h("span.hint", h("bdi", visit.caller.name), ` · ${visit.caller.role}`),
      h("a", { href: "docs", target: "_blank", rel: "noopener" }, "API reference"),
      h("button.link", { type: "button", onclick: signOut }, "Sign out"),
    ),
  );
}
