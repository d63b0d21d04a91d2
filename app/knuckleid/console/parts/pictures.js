// Showing images, and the outlines of the knuckles found in them.

import { fill, h, svg } from "./dom.js";

/** A browser cannot draw every format that the service reads, such as HEIC and TIFF. */
export function blobImage(blob, alt) {
  const src = URL.createObjectURL(blob);
  const onload = () => URL.revokeObjectURL(src);
  const onerror = ({ target }) => {
    onload();
    target.replaceWith(h("small.unseen.hint", "This browser cannot show the file."));
  };
  return h("img", { src, alt, onload, onerror });
}

/** An `img` cannot send the key, so the picture is fetched. */
export function storedImage(resource, alt) {
  const holder = h("div.stored");
  resource.blob().then(
    (blob) => fill(holder, blobImage(blob, alt)),
    (error) => fill(holder, h("small.hint", error.message)),
  );
  return holder;
}

/** Lies over a picture that is fitted into the same box. */
export function outlines({ width, height, knuckles, usable }) {
  return svg(
    `svg.outlines.${usable ? "usable" : "unusable"}`,
    { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" },
    knuckles.map(({ outline }) => svg("polygon", { points: outline.join(" ") })),
  );
}
