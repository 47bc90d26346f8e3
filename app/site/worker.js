// The worker behind web/backend.js. It loads Python, then answers one request at a time.
// In: {id, method, path, body, photo, backup}, or {cancel: id}.
// Out: {id, ...reply}, {loading, share}, {ready, events, lasts}, {visionFailed} or {crashed}.

import { Matches, refusal } from "./matches.js";
import { fetchVision, loadPython, loadVision, withPhoto } from "./runtime.js";
import { openStorage } from "./storage.js";

const PHOTO_STATUS = { unreadable: 422, too_large: 413 };
const BUG = "The scorer has a bug, and nothing was changed. Try again, and report it if it goes on.";
const STORAGE_FAILED = "The browser could not read or write its storage, so nothing was changed. Try again.";

const VISION_RETRY_MS = 60_000; // the page starts a new worker sooner, where that loses nothing

const pause = (delayMs) => new Promise((resolve) => setTimeout(resolve, delayMs));
const waiting = new Set();
const progress = (loading) => (share) => postMessage({ loading, share });
let queue = Promise.resolve();

function crash(error) {
  console.error(error);
  postMessage({ crashed: true });
  return new Promise(() => {}); // the page ends this worker
}

async function start() {
  const name = `crokinole ${new URL(".", location).pathname}`;
  const [pyodide, storage] = await Promise.all([loadPython(progress("matches")), openStorage(name)]);
  const matches = new Matches(pyodide, storage);
  postMessage({ ready: "matches", events: await matches.openingEvents(), lasts: storage.lasts });
  storage.reserveRoom();
  return matches;
}

const started = start().catch(crash);
fetchVision();

async function startVision() {
  await started;
  await pause(0); // loading keeps this thread busy, so the requests that waited for Python go first
  await queue;
  for (;;) {
    try {
      await loadVision(progress("vision"));
      return postMessage({ ready: "vision" });
    } catch (error) {
      console.error(error);
      postMessage({ visionFailed: true });
      await pause(VISION_RETRY_MS);
    }
  }
}

const vision = startVision();

async function answer(matches, request) {
  if (!waiting.delete(request.id)) return null;
  try {
    return await matches.answer(request, request.photo && ((use) => withPhoto(request.photo, use)));
  } catch (error) {
    if (error.code in PHOTO_STATUS) return refusal(PHOTO_STATUS[error.code], error.code, error.message);
    const isPythons = error.name === "PythonError" && error.type !== "MemoryError";
    if (!isPythons && !(error instanceof DOMException)) return crash(error);
    console.error(error);
    return isPythons ? refusal(500, "failed", BUG) : refusal(507, "storage", STORAGE_FAILED);
  }
}

onmessage = async ({ data: request }) => {
  if (request.cancel) return void waiting.delete(request.cancel);
  waiting.add(request.id);
  const matches = await started;
  if (request.photo || matches.needsVision(request.body)) await vision;
  queue = queue.then(async () => postMessage({ id: request.id, ...(await answer(matches, request)) }));
};
