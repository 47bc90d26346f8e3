// Sending changes to the scorer: in order, until each is answered, and with the revision that was on show.

import { accept, RETRY_MS, refreshAll, request } from "./cache.js";
import { addItem, nextItem, outbox, pause, removeItem, tab } from "./outbox.js";
import { notify, redraw, state, UNREACHABLE } from "./state.js";

const NO_ROOM = 507;

const waiters = new Map(); // by item id: the functions to call with its answer
let isSending = false;

const matchIdOf = (url) => url.split("/")[2];

/** What a change asks for, without the id that a new match is given each time that it is asked for. */
const intent = (/** @type {Partial<Change>} */ { method, url, body }) =>
  JSON.stringify([method, url, { ...body, id: null }]);

/**
 * The `screen` to send with a write to `url`. The scorer never finds a write stale against its own screen's, so
 * one made on top of changes from before a reload is sent as theirs.
 * @param {string} url
 */
const screenFor = (url) => outbox().findLast((item) => matchIdOf(item.url) === matchIdOf(url))?.screen ?? tab;

/**
 * Send a change in its turn, across lost connections and reloads. A repeat of the last one waiting is dropped.
 * `revision` is the one that the user saw, by default the match's latest. `summary` names the change for them.
 * Resolves to the answer, or to null when the scorer refuses, which is shown.
 */
export function send(method, url, body = undefined, { revision = undefined, summary = undefined } = {}) {
  // Unsent changes hide what has come in beneath them, so a change on top of one is as old as that is.
  const beneath = outbox().find((item) => item.url === url);
  revision = beneath?.revision ?? revision ?? state.matches.get(matchIdOf(url))?.revision;
  const change = { method, url, body, revision, screen: screenFor(url), summary };
  const last = outbox().at(-1);
  const { id } = last && intent(last) === intent(change) ? last : addItem(change);
  redraw();
  flush();
  return new Promise((resolve) => waiters.set(id, [...(waiters.get(id) ?? []), resolve]));
}

function transmit(/** @type {Change} */ { id, method, url, body, revision, screen }) {
  if (!revision) return request(method, url, body); // a new match has none
  if (method !== "DELETE") return request(method, url, { ...body, revision, screen, edit_id: id });
  return request(method, `${url}?${new URLSearchParams({ revision: String(revision), screen, edit_id: id })}`);
}

function finish(/** @type {Change} */ item, answer) {
  removeItem(item);
  for (const resolve of waiters.get(item.id) ?? []) resolve(answer);
  waiters.delete(item.id);
}

/** Send the outbox until it is empty. A change that finds no room in the store stays, and is tried again. */
export async function flush() {
  if (isSending) return;
  isSending = true;
  for (let item; (item = await nextItem()); ) {
    const { ok, status, answer } = await transmit(item).catch(() => ({ ok: false, status: 0, answer: null }));
    const message = answer?.error?.message ?? "The scorer refused that change.";
    if (!status || status === NO_ROOM) {
      state.sendProblem = status ? { message, isStorage: true } : { message: "No connection." };
      redraw();
      await pause(RETRY_MS);
      continue;
    }
    state.sendProblem = null;
    finish(item, ok ? answer : null);
    if (ok) accept(answer);
    else {
      state.refusals.push({ ...item, message, code: answer?.error?.code });
      refreshAll();
    }
    redraw();
  }
  state.sendProblem = null;
  isSending = false;
}

/** Give up every unsent change. */
export function discardUnsent() {
  for (const item of outbox()) finish(item, null);
  state.sendProblem = null;
  redraw();
}

/**
 * Send what only makes sense now, such as End round. It is never stored for later. A refusal is shown, unless
 * `onrefusal` has a function for its code, which gets the message and gives the result.
 */
export async function sendNow(
  /** @type {string} */ method,
  /** @type {string} */ url,
  body = undefined,
  onrefusal = {},
) {
  try {
    const { ok, answer } = await request(method, url, body);
    if (ok) return answer;
    if (onrefusal[answer.error.code]) return onrefusal[answer.error.code](answer.error.message);
    notify(answer.error.message);
  } catch {
    notify(UNREACHABLE);
  }
  return null;
}
