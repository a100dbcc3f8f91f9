// Signing in, and out again when the key stops working.

import { ask, Latest, useKey, whenKeyIsRefused } from "./api.js";
import { byId, fill } from "./dom.js";
import { openWorkspace } from "./workspace.js";

const REFUSED = "That key was not accepted. Check it, or ask for a new one.";
const REVOKED = "Your key is no longer accepted. Enter another.";

const connecting = new Latest();
const keyInput = byId("key");

function connect(secret) {
  useKey(secret);
  whenKeyIsRefused(() => askForKey(secret && REFUSED));
  byId("connecting").hidden = false;
  const enter = async (signal) => {
    fill(byId("workspace"), await openWorkspace(signal));
    whenKeyIsRefused(() => askForKey(REVOKED));
    byId("connecting").hidden = byId("sign-in").hidden = true;
    byId("forget").hidden = !secret;
    keyInput.value = "";
    if (secret) byId("workspace").querySelector(":checked")?.focus();
  };
  connecting.run(enter, (problem) => askForKey(problem.message));
}

/** Nothing that the last key was shown stays on the page. */
function askForKey(message) {
  useKey("");
  fill(byId("workspace"));
  byId("connecting").hidden = byId("forget").hidden = true;
  byId("sign-in").hidden = false;
  byId("key-error").textContent = message;
  keyInput.setAttribute("aria-invalid", Boolean(message));
  keyInput.select();
  keyInput.focus();
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const secret = keyInput.value.trim();
  const fitsInAHeader = /^[ -~]+$/.test(secret);
  if (fitsInAHeader) connect(secret);
  else askForKey(REFUSED);
});
byId("forget").addEventListener("click", () => location.reload());

// A key may be revoked while its results lie open. Any other failure can wait for the next request.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && !byId("forget").hidden) connecting.run((signal) => ask("key", { signal }), () => {});
});

connect(""); // the demo needs no key
