// The results as the server last gave them, and the writes on their way to it.
//
// A write is stored in the browser until it is answered, and is sent again after a lost connection. The tab that
// sends it holds a lock by its name, so that any other page of the desk takes it over if that tab closes.

import { backend } from "../backend.js";
import { redraw } from "../data/state.js";
import { newId, recallAll, remember, thisTab } from "../data/storage.js";

const POLL_MS = 1000;
const TIMEOUT_MS = 30000; // then the request is made again, which is harmless
const OTHER_RESULTS = 404; // the address now serves another folder

export const desk = {
  status: /** @type {DeskStatus} */ (null),
  results: /** @type {DeskResults} */ (null),
  isOffline: false,
  /** What the last write came to. */
  message: /** @type {{text: string, isRefusal?: boolean}} */ (null),
};

let writesAnswered = 0;
let isSending = false;

const stored = (/** @type {string} */ name) => `desk.${desk.status.key}.${name}`;
const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MS));

/** @returns {DeskWrite[]} */
const unsent = () => recallAll(stored("unsent."));
export const isSaving = () => isSending;

/** @returns {DeskSaved[]} This tab's answers, the latest last. */
export const savedAnswers = () => thisTab.recall(stored("saved"), []);

/** Resolves to `{status, answer}`, or to null when the server cannot be reached. */
async function request(/** @type {string} */ method, /** @type {string} */ path, body = undefined) {
  const reply = await backend
    .request(method, path, body, { signal: AbortSignal.timeout(TIMEOUT_MS) })
    .catch(() => null);
  desk.isOffline = !reply;
  return reply;
}

function receive(/** @type {Api["desk"]} */ { results, ...status }) {
  if (desk.status && desk.status.key !== status.key) return location.reload();
  desk.status = status;
  desk.results = results ?? desk.results;
}

async function refresh() {
  const before = writesAnswered;
  const reply = await request("GET", `v1/desk?revision=${desk.status?.revision ?? ""}`);
  if (reply?.status === 200 && before === writesAnswered && !isSending) receive(reply.answer);
}

/** Resolves to the server's answer, or to null when it was refused. It keeps trying until one or the other. */
async function deliver(/** @type {DeskWrite} */ write) {
  isSending = true;
  redraw();
  let reply;
  while (!(reply = await request("POST", write.path, write.body)) || reply.status === OTHER_RESULTS) {
    if (reply) location.reload();
    redraw();
    await pause();
  }
  remember(stored(`unsent.${write.id}`), null);
  writesAnswered += 1;
  isSending = false;
  const others = savedAnswers().filter((each) => each.id !== write.undoes?.id);
  thisTab.remember(stored("saved"), others); // even a refused undo makes way for those before it
  if (reply.status !== 200) {
    desk.message = { text: `Not saved. ${reply.answer.error.message}`, isRefusal: true };
    await refresh();
    return null;
  }
  const { desk: latest, ...saved } = /** @type {Api["deskSaved"]} */ (reply.answer);
  if (!write.undoes) thisTab.remember(stored("saved"), [...others, { ...saved, id: write.id }]);
  desk.message = { text: write.undoes ? `Undone: ${write.undoes.summary}` : `Saved: ${saved.summary}` };
  receive(latest);
  return saved;
}

function send(/** @type {string} */ action, /** @type {object} */ body, /** @type {DeskSaved} */ undoes = null) {
  const write = { id: newId(), path: `v1/desk/${desk.status.key}/${action}`, body, undoes };
  isSending = true;
  remember(stored(`unsent.${write.id}`), write);
  return navigator.locks.request(write.id, () => deliver(write));
}

async function sendAbandoned() {
  for (const write of unsent()) {
    const isAbandoned = () => !isSending && unsent().some((each) => each.id === write.id);
    await navigator.locks.request(write.id, { ifAvailable: true }, (lock) => lock && isAbandoned() && deliver(write));
  }
}

/** The server refuses it unless the step is still as it was shown. */
export const sendAnswer = (/** @type {DeskStep} */ step, /** @type {DeskAnswer} */ answer) =>
  send("answers", { step: step.id, version: step.version, ...answer });

export const sendNewRound = (/** @type {object} */ round) => send("rounds", round);

export const sendUndo = (/** @type {DeskSaved} */ saved) => send("undo", saved.change, saved);

/** Ask the server to do something with the finished results. */
export async function command(/** @type {"publish" | "club"} */ action) {
  const reply = await request("POST", `v1/desk/${desk.status.key}/${action}`);
  if (reply?.status === 200) receive(reply.answer);
  else if (reply) desk.message = { text: reply.answer.error.message, isRefusal: true };
  redraw();
}

/** Load the results, and then follow the changes that are made elsewhere. */
export async function follow() {
  for (;;) {
    if (!document.hidden || !desk.status) await refresh();
    if (desk.status && !desk.isOffline) await sendAbandoned();
    redraw();
    await pause();
  }
}
