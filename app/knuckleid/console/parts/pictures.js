// Showing images, and the outlines of the knuckles found in them.

import { fill, h, svg } from "./dom.js";

/** A browser cannot draw every format that the service reads; `alt` then stands in. */
export function blobImage(blob, alt) {
  const src = URL.createObjectURL(blob);
  const release = () => URL.revokeObjectURL(src);
  return h("img", { src, alt, onload: release, onerror: release });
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
