// The unsaved contents of a form. Each tab has its own. They outlast a reload, but not leaving the form's screen.

import { redraw, state } from "../data/state.js";
import { thisTab } from "../data/storage.js";
import { leaveFor } from "./navigation.js";
import { editRound } from "./parts.js";

let draft = thisTab.recall("form", null);

/** This screen's draft, which starts as `fields`. */
export function draftHere(fields) {
  if (draft?.hash !== location.hash) draft = { hash: location.hash, problem: null, ...fields };
  return draft;
}

export const storeDraft = (changes) => thisTab.remember("form", Object.assign(draft, { problem: null }, changes));

export function changeDraft(changes) {
  storeDraft(changes);
  redraw();
}

export function dropDraft() {
  draft = null;
  thisTab.remember("form", null);
}

/** Whether the form of this draft is still on show. */
export const isCurrent = (one) => one === draft;

/** @param {Round} round @param {RoundEdit} edit @param {string} hash */
export const saveDraft = (round, edit, hash) => sendDraft(() => editRound(round, edit), hash);

/** Call `sendChange`, then leave for `hash`. After a refusal the form stays, and the draft's `problem` says why. */
export async function sendDraft(sendChange, /** @type {string} */ hash) {
  const sent = draft;
  const answer = await sendChange();
  if (draft !== sent) return;
  if (answer) {
    draft.isSaved = true;
    redraw();
    return leaveFor(hash);
  }
  changeDraft({ problem: state.refusals.pop()?.message ?? "That was not saved." }); // in place of the notice
}

/** A copy of `list` with `value` at `index`. */
export const replaced = (list, /** @type {number} */ index, value) => list.map((old, i) => (i === index ? value : old));
