// A drawing of the back of a hand. Its class sets its pose, and the style sheet moves the fingers.

import { svg } from "./dom.js";

/** The poses that a live presentation asks for. */
export const PROMPTS = {
  show: "Show the back of your hand",
  together: "Fingers together",
  spread: "Spread your fingers",
};

/** The side that a right hand, which most people show, seems to be in the camera's mirror. */
export const MIRRORED = "left";

// A right hand: where each finger begins and ends when they lie together.
const FINGERS = {
  thumb: [64, 178, 44, 118],
  index: [69, 122, 69, 42],
  middle: [92, 122, 92, 26],
  ring: [115, 122, 115, 36],
  little: [137, 128, 137, 64],
};
const BACK = "M58 116H148V158Q148 188 132 204V228H76V204Q56 190 56 160Z";

/** `side` is left or right. The knuckles of the `marked` fingers get a dot. */
export function drawnHand(side, marked = []) {
  const finger = ([name, [x1, y1, x2, y2]]) =>
    svg(
      `g.${name}`,
      { "transform-origin": `${x1} ${y1}` },
      svg("line", { x1, y1, x2, y2 }),
      svg("rect.nail", { x: x2 - 5, y: y2 - 6, width: 10, height: 14, rx: 5 }),
      marked.includes(name) && svg("circle", { cx: x1, cy: (y1 + y2) / 2, r: 6 }),
    );
  return svg(
    `svg.hand.${side}`,
    { viewBox: "-10 0 220 230", "aria-hidden": "true" },
    Object.entries(FINGERS).map(finger),
    svg("path", { d: BACK }),
  );
}
