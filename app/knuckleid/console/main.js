// Signs in, and shows the page that the address names: #/gallery/page?parameters.

import { Resource } from "./api.js";
import { signInPage } from "./pages/sign-in.js";
import { ignoreRepeatedPresses } from "./parts/actions.js";
import { h } from "./parts/dom.js";
import { keepFresh, markOutdated } from "./parts/fresh.js";
import { empty, failure } from "./parts/notices.js";
import { pagesFor } from "./routes.js";
import { shell } from "./shell.js";
import { Visit } from "./visit.js";

const root = document.getElementById("console");
let leaving = new AbortController();

async function show() {
  const signal = leavePage();
  const key = sessionStorage.getItem("key");
  if (!key) return showSignIn();
  // At once, so that nothing is typed or dropped into a page that is about to go.
  root.querySelector("main")?.replaceWith(h("main", { "aria-busy": "true" }));
  const api = new Resource({ key, signal, onWrite: markOutdated, onRefused: signOut });
  try {
    await showPage(await Visit.begin(api, signal));
  } catch (error) {
    if (!signal.aborted) root.replaceChildren(h("main.alone", failure(error, show)));
  }
}

async function showPage(visit) {
  const pages = pagesFor(visit.caller.role);
  const page = pages.find(({ name }) => name === visit.page) ?? pages[0];
  const main = h("main", { tabindex: -1, "aria-busy": "true" });
  // Arrow keys step through the galleries one change at a time, so the chooser keeps the focus.
  const focused = document.activeElement.name === "gallery" ? "header select" : "main";
  visit.page = page.name;
  document.title = `${page.title} · knuckleid`;
  root.replaceChildren(
    shell(visit, pages, page, () => signOut()),
    main,
  );
  window.scrollTo(0, 0);
  root.querySelector(focused).focus({ preventScroll: true });
  try {
    main.append(visit.hasGallery ? await page.render(visit) : noGallery(visit));
  } catch (error) {
    main.append(failure(error, show));
  }
  main.removeAttribute("aria-busy");
}

function noGallery({ galleryName, hasAllGalleries }) {
  const whose = hasAllGalleries ? "There is" : "This key has";
  return empty(`${whose} no gallery “${galleryName}”. Choose a gallery or a page in the menu.`);
}

function showSignIn(error) {
  document.title = "Sign in · knuckleid";
  const signIn = async (key) => {
    await new Resource({ key }).at("me").get();
    sessionStorage.setItem("key", key);
    await show();
  };
  root.replaceChildren(signInPage(signIn, error));
  root.querySelector("input").focus();
}

function signOut(error) {
  leavePage();
  sessionStorage.clear();
  document.getElementById("toasts").replaceChildren();
  history.replaceState(null, "", location.pathname);
  showSignIn(error);
}

/** Ends the old page's camera, polling and dialogs. Returns the signal that will end the next's. */
function leavePage() {
  leaving.abort();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  leaving = new AbortController();
  return leaving.signal;
}

window.addEventListener("hashchange", show);
// A file that misses its drop zone would replace the console.
for (const type of ["dragover", "drop"]) {
  window.addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
ignoreRepeatedPresses();
keepFresh();
show();
