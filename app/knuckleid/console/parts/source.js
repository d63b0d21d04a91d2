// Files that are chosen, or dropped anywhere on the page.

import { button } from "./actions.js";
import { h } from "./dom.js";

const PICTURES = { multiple: true, accept: "image/*,.heic" };

/** A button. `attributes` are those of a file input. */
export function fileChooser(label, attributes, onFiles) {
  const onchange = () => {
    const files = [...input.files];
    input.value = ""; // else the same file could not be chosen twice
    if (files.length) onFiles(files);
  };
  const input = h("input", { type: "file", hidden: true, onchange, ...attributes });
  return [button(label, () => input.click()), input];
}

export function dropzone({ signal }, words, chooser, onFiles) {
  const zone = h("div.dropzone", words, chooser);
  const listener = ({ type, dataTransfer }) => {
    zone.classList.toggle("over", type === "dragover");
    if (type === "drop" && dataTransfer.files.length) onFiles([...dataTransfer.files]);
  };
  for (const type of ["dragover", "dragleave", "drop"]) {
    window.addEventListener(type, listener, { signal });
  }
  return zone;
}

export function pictureDropzone(visit, onFiles) {
  const chooser = fileChooser("Choose files", PICTURES, onFiles);
  return dropzone(visit, "Or drop pictures here", chooser, onFiles);
}
