// The buttons that start watching, and the match that "Watch the board" goes back to.

import { tableHash } from "../club/data.js";
import { matchOf } from "../data/cache.js";
import { state } from "../data/state.js";
import { recall, remember } from "../data/storage.js";
import { go } from "../shared/frame.js";
import { redirect } from "../shared/navigation.js";
import { button, icon } from "../shared/view.js";
import { canWatch, startWatching, usesDeviceCamera } from "./camera.js";
import { allowSpeech } from "./speech.js";

const RESUME_MS = 30 * 60_000; // a break this long is taken for the end of play
const NOTE_EVERY_MS = 60_000;

export const NEW_MATCH = { new_match: true };
export const watchHash = (id = "") => `#/watch${id && `/${id}`}`;
export const tableWatchHash = (/** @type {TablePlace} */ { event, table }) => `${tableHash(event, table)}/watch`;

/** What to watch for a match. Nothing is started for one that is over, or that has not loaded. */
export const subjectOf = (/** @type {Match} */ match) => (match && !match.finished ? { match: match.id } : null);

/** Go to a match's watching screen, once this drawing is done. */
export const moveTo = (/** @type {string} */ id) => redirect(watchHash(id));

/** Note the match that is being watched, or null when people are done with it. */
export function noteWatched(/** @type {string} */ id) {
  const last = recall("watched");
  if (last?.id !== id || Date.now() - last.timeMs > NOTE_EVERY_MS)
    remember("watched", id && { id, timeMs: Date.now() });
}

/** The id of the match that was being watched a short while ago, or that a server's camera has now. */
function interruptedId() {
  if (!usesDeviceCamera()) return state.live.state !== "setup" && state.live.match;
  const last = recall("watched");
  return Date.now() - last?.timeMs < RESUME_MS && last.id;
}

/** Watch a match, or with no `id` a new one. The device's own camera is started by the screen itself. */
export async function beginWatching(/** @type {string} */ id = undefined, show = go) {
  allowSpeech();
  if (usesDeviceCamera() || (await startWatching(id ? { match: id } : NEW_MATCH))) show(watchHash(id));
}

/** "Watch the board", or with a `match`, "Watch this match". Null when there is no camera or nothing to watch. */
export function watchButton(/** @type {Match} */ match = null, attributes = {}) {
  if (!canWatch(match) || match?.finished) return null;
  const id = match?.id ?? interruptedId();
  const known = id && matchOf(id);
  const isOver = !id || known?.error || known?.finished;
  const label = [icon("eye"), match ? "Watch this match" : "Watch the board"];
  return button(label, () => beginWatching(isOver ? undefined : id), attributes);
}
