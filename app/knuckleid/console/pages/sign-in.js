import { form } from "../parts/actions.js";
import { h } from "../parts/dom.js";
import { field } from "../parts/fields.js";
import { brand } from "../parts/layout.js";
import { failure } from "../parts/notices.js";

const NEW_KEY = "keys create --role admin --name me";

/** `error` is why the last key was signed out, if it was not by choice. */
export function signInPage(signIn, error) {
  const key = field("API key", "key", {
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*", // what a header can carry
    title: "Give the key alone, which begins with kid_.",
    hint: "It is kept in this tab only, until you close it or sign out.",
  });
  return h(
    "main.alone.card.stack",
    brand(),
    h("h1", "Sign in"),
    error && failure(error),
    form({ fields: key, submit: "Sign in", run: (values) => signIn(values.key) }),
    h(
      "p.hint",
      ["The first ", h("code", "make run"), " printed an admin key. "],
      "To make another, run this in the same folder:",
    ),
    h("pre", `.venv/bin/knuckleid ${NEW_KEY}`),
    h("p.hint", "Or, with Docker Compose:"),
    h("pre", `docker compose run --rm worker ${NEW_KEY}`),
  );
}
