// What restoring a backup has left for a person to settle.

import { fetched, refreshAll } from "../data/cache.js";
import { sendNow } from "../data/send.js";
import { redraw } from "../data/state.js";
import { link, screen, unready } from "../shared/frame.js";
import { button, emptyNote, h, hint } from "../shared/view.js";

export const CONFLICTS_HASH = "#/conflicts";
const CONFLICTS = "v1/conflicts";
const BRING_BACK = 1; // among the choices for something that was deleted

/** @returns {Loaded<Api["conflicts"]>} */
const unsettled = () => fetched(CONFLICTS);

async function settle(/** @type {Record<string, number>} */ choices) {
  await sendNow("POST", CONFLICTS, { choices });
  refreshAll();
  redraw();
}

function conflictCard(/** @type {Api["conflicts"]["conflicts"][number]} */ { id, text, choices }) {
  const choice = (label, index) => button(label, () => settle({ [id]: index }), { "data-subject": id });
  return h("section", { class: "decision card", key: id }, h("p", {}, text), choices.map(choice));
}

export const conflictsLink = () =>
  unsettled()?.conflicts?.length > 0 && link("A restored backup has left choices to make", CONFLICTS_HASH, "alert");

export function conflictsScreen() {
  const found = unsettled();
  if (unready(found)) return unready(found);
  const deleted = found.conflicts.filter((conflict) => conflict.was_deleted);
  const bringBack = () => settle(Object.fromEntries(deleted.map(({ id }) => [id, BRING_BACK])));
  return screen(
    { title: "Choices to make", back: "#/" },
    found.conflicts.length
      ? [hint("Until you choose, the first answer to each counts."), found.conflicts.map(conflictCard)]
      : emptyNote("Nothing is left to settle."),
    deleted.length > 1 && button("Bring back all", bringBack),
  );
}
