// Shown by start.js after an error that the page did not catch. It uses none of the page's drawing or state,
// so that Back up and an update stay in reach whatever is stored.

import { backend } from "./web/backend.js";
import { STORAGE_NAME } from "./web/data/storage.js";
import { OUTCOME_TEXT, save } from "./web/shared/save.js";

const PROBLEM = "Something went wrong on this screen. Your saved matches are still on this phone.";
const DISCARD = "Give up unsaved changes, waiting photos and this phone's settings? Saved matches stay.";

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties */
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const outcome = element("p", { className: "hint", role: "status" });

/** A button that shows why its action failed. @param {string} label @param {() => Promise<void>} act */
function button(label, act) {
  const onclick = () => act().catch((error) => outcome.replaceChildren(error.message));
  return element("button", { textContent: label, onclick });
}

/** @type {File} */
let ready = null; // made, and waiting for the tap that opens the share sheet

async function backUp() {
  outcome.textContent = "Backing up…";
  const file = ready ?? (await backend.file("v1/matches/backup"));
  const saving = await save(file, file === ready);
  ready = saving === "needsTap" ? file : null;
  outcome.textContent = `${OUTCOME_TEXT[saving]}${ready ? " Tap Back up again." : ""}`;
}

/** Open the first screen, in the new version if one is ready. */
async function startAgain() {
  const { prepared, ask } = globalThis.appStart;
  const waiting = (await prepared).registration?.waiting;
  history.replaceState(null, "", "./");
  if (!(waiting && (await ask(waiting, "update")))) location.reload(); // after an update, start.js reloads
}

async function discardUnsaved() {
  if (!confirm(DISCARD)) return;
  for (const key of Object.keys(localStorage)) if (key.startsWith(STORAGE_NAME)) localStorage.removeItem(key);
  for (const { name } of await indexedDB.databases()) if (name.startsWith(STORAGE_NAME)) indexedDB.deleteDatabase(name);
  await startAgain();
}

const dialog = element("dialog", { className: "card" });
const content = element("div", { className: "setup" });
Object.assign(dialog.style, { margin: "auto", padding: "1rem", color: "inherit" });
content.append(
  element("p", { textContent: PROBLEM }),
  button("Back up", backUp),
  button("Start again", startAgain),
  button("Discard what is unsaved", discardUnsaved),
  button("Close", async () => dialog.remove()),
  outcome,
);
dialog.append(content);
document.body.append(dialog);
dialog.showModal();
