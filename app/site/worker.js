// The worker behind web/backend.js. It loads Python, then answers one request at a time.
// In: a `WorkerRequest`, or {cancel: id}.
// Out: {id, ...reply}, {loading, share}, {ready, lasts}, {visionFailed} or {crashed}.
// Starting reads nothing that is stored, so no match can keep the worker from answering.

import { Matches, refusal } from "./matches.js";
import { rawBackup } from "./raw-backup.js";
import { fetchVision, loadPython, loadVision, withPhoto } from "./runtime.js";
import { openStorage } from "./storage.js";

/** @typedef {{id: number, method: string, path: string, body: string, photo?: File, backup?: Blob}} PageRequest */
/** @typedef {PageRequest & {frame?: import("./web/frames.js").CameraFrame | null}} WorkerRequest */

const BACKUP_PATH = "v1/matches/backup";
const PHOTO_STATUS = { unreadable: 422, too_large: 413 };
const BUG = "The scorer has a bug, and nothing was changed. Try again, and report it if it goes on.";
const STORAGE_FAILED = "The browser could not read or write its storage, so nothing was changed. Try again.";
const VISION_RETRY_MS = 60_000; // the page starts a new worker sooner, where that loses nothing

/** @type {Map<number, WorkerRequest & {needsVision?: boolean}>} The unanswered requests, oldest first. */
const waiting = new Map();
let hasVision = false;

/** @param {"matches" | "vision"} loading @returns {(share: number) => void} */
const progress = (loading) => (share) => postMessage({ loading, share });

/** @param {Error} error @returns {Promise<never>} */
function crash(error) {
  console.error(error);
  postMessage({ crashed: true });
  return new Promise(() => {}); // the page ends this worker
}

async function start() {
  const name = `crokinole ${new URL(".", location.href).pathname}`;
  const [pyodide, storage] = await Promise.all([loadPython(progress("matches")), openStorage(name)]);
  const matches = new Matches(pyodide, storage);
  postMessage({ ready: "matches", lasts: storage.lasts });
  storage.reserveRoom();
  return { matches, pyodide, storage };
}

/** The reply to a request, or null when it must wait for the vision. @param {WorkerRequest} request */
async function answer(request) {
  const { matches, pyodide, storage } = await started;
  try {
    if ("frame" in request) return await matches.feed(request.frame);
    const answering = matches.answer(request, request.photo && ((use) => withPhoto(request.photo, use)));
    if (request.path !== BACKUP_PATH) return await answering;
    const reply = await answering.catch((error) => void console.error(error));
    return reply?.status === 200 ? reply : { status: 200, file: await rawBackup(pyodide, storage) };
  } catch (error) {
    if (error.type === "ModuleNotFoundError" && !hasVision) return null;
    if (error.code in PHOTO_STATUS) return refusal(PHOTO_STATUS[error.code], error.code, error.message);
    const isPythons = error.name === "PythonError" && error.type !== "MemoryError";
    if (!isPythons && !(error instanceof DOMException)) return crash(error);
    console.error(error);
    return isPythons ? refusal(500, "failed", BUG) : refusal(507, "storage", STORAGE_FAILED);
  }
}

/** Changes and Back up go in order, and before other reads: a read that crashes the worker cannot hold them up. */
function nextRequest() {
  const possible = [...waiting.values()].filter(({ photo, needsVision }) => hasVision || !(photo || needsVision));
  return possible.find(({ method, path }) => method !== "GET" || path === BACKUP_PATH) ?? possible[0];
}

async function answerWaiting() {
  for (let request = nextRequest(); request; request = nextRequest()) {
    const reply = await answer(request);
    if (reply) {
      waiting.delete(request.id);
      const spare = request.frame?.pixels; // goes back to be filled again
      postMessage({ id: request.id, ...reply, spare }, { transfer: spare ? [spare.buffer] : [] });
    } else request.needsVision = true;
  }
}

async function startVision() {
  await started;
  await new Promise((resolve) => setTimeout(resolve)); // for the messages that came while Python kept this thread busy
  await work(); // loading does so too, so they are answered first
  try {
    await loadVision(progress("vision"));
  } catch (error) {
    console.error(error);
    postMessage({ visionFailed: true });
    return void setTimeout(startVision, VISION_RETRY_MS);
  }
  hasVision = true;
  postMessage({ ready: "vision" });
  work();
}

const started = start().catch(crash);
/** @type {Promise<unknown>} */
let working = started;

function work() {
  working = working.then(answerWaiting);
  return working;
}

addEventListener("message", ({ data: request }) => {
  if (request.cancel) return void waiting.delete(request.cancel);
  waiting.set(request.id, request);
  work();
});

fetchVision();
startVision();
