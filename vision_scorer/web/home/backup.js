// Back up every match to one file, and restore from one.

import { backend } from "../backend.js";
import { refreshAll } from "../data/cache.js";
import { download } from "../data/files.js";
import { redraw } from "../data/state.js";
import { go } from "../shared/frame.js";
import { h, quietButton } from "../shared/view.js";
import { CONFLICTS_HASH } from "./conflicts.js";

const UNREACHABLE = "The backup did not reach the scorer. Check the connection and try again.";

let busy = null;
let outcome = null;

async function work(label, job) {
  if (busy) return;
  [busy, outcome] = [label, null];
  redraw();
  outcome = await job().catch((error) => error.message);
  busy = null;
  redraw();
}

const backUp = async () => (await download("v1/matches/backup")) && "The backup is among your downloads.";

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
  return quietButton("Back up", () => work("Backing up…", backUp), { disabled: Boolean(busy) });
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
