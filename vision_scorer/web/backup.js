// Back up every match to one file, and restore from one.

import { backend } from "./backend.js";
import { button, h } from "./dom.js";
import { download } from "./files.js";
import { redraw } from "./state.js";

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

async function restore(file) {
  const { answer } = await backend.sendFile("v1/matches/import", file).catch(() => {
    throw new Error(UNREACHABLE);
  });
  return answer.error?.message ?? answer.message;
}

function chooseBackup() {
  // No `accept`: phones grey out a file whose ending they do not know.
  const input = h("input", { type: "file", hidden: true, id: "backup" });
  input.onchange = () => input.files[0] && work("Restoring…", () => restore(input.files[0]));
  document.getElementById("backup")?.remove();
  document.body.append(input);
  input.click();
}

export function backUpButton() {
  return button("Back up", () => work("Backing up…", backUp), { class: "quiet", disabled: Boolean(busy) });
}

/** The home screen's two buttons, and what came of the last one pressed. */
export function backupSection() {
  return h(
    "section",
    { "data-key": "backup" },
    h("div", { class: "row" }, backUpButton(), button("Restore", chooseBackup, { class: "quiet", disabled: Boolean(busy) })),
    h("p", { class: "hint", role: "status" }, busy ?? outcome),
  );
}
