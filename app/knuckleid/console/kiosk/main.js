// The kiosk: it is paired with a door once, and serves that door until its key is revoked.

import { pair, Resource } from "../api.js";
import { form } from "../parts/actions.js";
import { h } from "../parts/dom.js";
import { fault } from "../parts/faults.js";
import { field } from "../parts/fields.js";
import { brand } from "../parts/layout.js";
import { notice } from "../parts/notices.js";
import { Kiosk } from "./kiosk.js";
import { Screen } from "./screen.js";

const STORED = `kiosk at ${location.pathname}`; // two services may share an origin
const root = document.getElementById("kiosk");

function serve({ key, gallery, door }) {
  const paired = new AbortController();
  const onRefused = () => {
    paired.abort();
    localStorage.removeItem(STORED);
    showPairing("This kiosk's key was revoked or has expired.");
  };
  const screen = new Screen(door);
  root.replaceChildren(screen.element);
  keepAwake();
  const resource = new Resource({ key, onRefused }).at("galleries", gallery);
  new Kiosk(resource, screen, paired.signal).run();
}

function showPairing(why) {
  const code = field("Pairing code", "code", {
    required: true,
    autocapitalize: "characters",
    hint: "In the console, an admin opens the door's page and presses Pair a kiosk.",
  });
  const run = async (values) => {
    const pairing = await pair(values.code).catch((error) => {
      if (error.status !== 404) throw error;
      throw fault("code", "This code is mistyped, used or too old. Check it, or get a new one.");
    });
    localStorage.setItem(STORED, JSON.stringify(pairing));
    navigator.storage.persist(); // else a browser may clear it when short of space
    fillScreen();
    serve(pairing);
  };
  // Before a code is spent on a page that could never work.
  const content = window.isSecureContext
    ? form({ fields: code, submit: "Pair", run })
    : notice("bad", "A browser gives the camera only to a page on HTTPS. Open the kiosk there.");
  const heading = h("h1", "Pair this kiosk");
  root.replaceChildren(
    h("main.alone.card.stack", brand(), heading, why && notice("warn", why), content),
  );
  root.querySelector("input")?.focus();
}

// A browser may refuse either, as on a low battery, and the kiosk works all the same.
function keepAwake() {
  if (!document.hidden) navigator.wakeLock?.request().catch(() => {});
}

function fillScreen() {
  document.documentElement.requestFullscreen?.().catch(() => {});
}

document.addEventListener("visibilitychange", keepAwake); // the lock is lost while it is hidden
root.addEventListener("click", ({ target }) => target.closest(".kiosk") && fillScreen());
const stored = localStorage.getItem(STORED);
if (stored) serve(JSON.parse(stored));
else showPairing();
