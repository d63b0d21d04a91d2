// Where pictures come from: the camera, or files that are dropped or chosen.

import { button } from "./actions.js";
import { h } from "./dom.js";
import { card } from "./layout.js";
import { Viewfinder } from "./viewfinder.js";

export function pictureSource(visit, { onFiles, ...camera }) {
  const take = (files) => files.length && onFiles([...files]);
  const chooser = h("input", {
    type: "file",
    multiple: true,
    hidden: true,
    accept: "image/*,.heic",
  });
  chooser.addEventListener("change", () => {
    take(chooser.files);
    chooser.value = ""; // else the same file could not be chosen twice
  });
  const zone = h(
    "div.dropzone",
    "Or drop pictures here",
    button("Choose files", () => chooser.click()),
    chooser,
  );
  const source = card({ title: "Camera or files" }, new Viewfinder(visit, camera).element, zone);
  source.addEventListener("dragover", () => zone.classList.add("over"));
  source.addEventListener("dragleave", () => zone.classList.remove("over"));
  source.addEventListener("drop", ({ dataTransfer }) => {
    zone.classList.remove("over");
    take(dataTransfer.files);
  });
  return source;
}
