// The scorer's practices, and changes to them.

import { fetched, refreshAll } from "../data/cache.js";
import { outbox } from "../data/outbox.js";
import { send } from "../data/send.js";
import { redraw } from "../data/state.js";
import { newId } from "../data/storage.js";

export const PRACTICE_HASH = "#/practice";
export const PRACTICES = "v1/practices";

/** The answer to this tab's last change, which is shown until a fetched one has caught up with it.
 * @type {Api["practice"]} */
let answered = null;

const shotsUrl = (/** @type {string} */ id) => `${PRACTICES}/${id}/shots/`;

/** @returns {Loaded<Api["practice"]>} */
export function practiceOf(/** @type {string} */ id) {
  const found = fetched(`${PRACTICES}/${id}`);
  const isAhead = answered?.practice?.id === id && answered.practice.revision > found?.practice?.revision;
  return isAhead ? answered : found;
}

/** Send a change, as `send` does. `summary` names it while it is not saved. */
export async function change(method, /** @type {string} */ url, body, /** @type {string} */ summary) {
  const answer = await send(method, url, body, { summary });
  answered = answer;
  refreshAll();
  redraw();
  return answer;
}

/** Add a shot, or with a `shotId` correct one. @param {string} id @param {boolean} twenty */
export const putShot = (id, twenty, shotId = newId()) =>
  change("PUT", shotsUrl(id) + shotId, { twenty }, twenty ? "A 20" : "A miss");

/** @param {string} id @param {string} shotId */
export const takeBack = (id, shotId) => change("DELETE", shotsUrl(id) + shotId, undefined, "A shot taken back");

export const deletePractice = (/** @type {string} */ id) =>
  change("DELETE", `${PRACTICES}/${id}`, undefined, "A practice deleted");

/** Each shot's `id` and `twenty`, as this tab's unsent changes leave them. */
export function shotsWithUnsent(/** @type {Api["practice"]} */ { practice, shots }) {
  const twenties = new Map(shots.map((shot) => [shot.id, shot.twenty]));
  for (const { method, url, body } of outbox().filter((item) => item.url.startsWith(shotsUrl(practice.id)))) {
    const shotId = url.split("/").at(-1);
    if (method === "DELETE") twenties.delete(shotId);
    else twenties.set(shotId, body.twenty);
  }
  return [...twenties].map(([id, twenty]) => ({ id, twenty }));
}
