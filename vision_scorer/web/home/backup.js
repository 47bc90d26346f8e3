// Back up every match to one file, and restore from one.

import { backend } from "../backend.js";
import { refreshAll } from "../data/cache.js";
import { notify, redraw } from "../data/state.js";
import { go } from "../shared/frame.js";
import { OUTCOME_TEXT, save } from "../shared/save.js";
import { h, quietButton } from "../shared/view.js";
import { CONFLICTS_HASH } from "./conflicts.js";

const UNREACHABLE = "The backup did not reach the scorer. Check the connection and try again.";
const READY_MS = 60000; // a backup that has waited longer for its tap may lack the latest rounds

/** @type {File} */
let ready = null; // made, and waiting for the tap that opens the share sheet
let readyTimer;
let busy = null;
let outcome = null;

async function work(label, job) {
  if (busy) return;
  [busy, outcome] = [label, null];
  redraw();
  outcome = await job().catch((error) => error.message);
  busy = null;
  redraw();
  if (outcome && !document.querySelector("[data-key=backup]")) notify(outcome); // pressed in a banner
}

async function backUp() {
  const file = ready ?? (await backend.file("v1/matches/backup"));
  const saving = await save(file, file === ready);
  clearTimeout(readyTimer);
  ready = saving === "needsTap" ? file : null;
  if (ready)
    readyTimer = setTimeout(() => (([ready, outcome] = [null, "The backup was not saved."]), redraw()), READY_MS);
  return OUTCOME_TEXT[saving];
}

async function restore(/** @type {File} */ file) {
  const here = location.hash;
  const { answer } = await backend.sendFile("v1/matches/import", file).catch(() => {
    throw new Error(UNREACHABLE);
  });
  refreshAll(); // quick scores have no events
  if (answer.conflicts?.length && location.hash === here) go(CONFLICTS_HASH);
  return answer.error?.message ?? answer.message;
}

function chooseBackup() {
  // No `accept`: phones grey out a file whose ending they do not know.
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true, id: "backup" });
  input.onchange = () => input.files[0] && work("Restoring…", () => restore(input.files[0]));
  document.getElementById("backup")?.remove();
  document.body.append(input);
  input.click();
}

export function backUpButton() {
  return quietButton(ready ? "Save the backup" : "Back up", () => work("Backing up…", backUp), {
    disabled: Boolean(busy),
  });
}

/** The home screen's two buttons, and what came of the last one pressed. */
export function backupSection() {
  return h(
    "section",
    { "data-key": "backup" },
    h("div", { class: "row" }, backUpButton(), quietButton("Restore", chooseBackup, { disabled: Boolean(busy) })),
    h("p", { class: "hint", role: "status" }, busy ?? outcome),
  );
}
