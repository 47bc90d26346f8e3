// The page's end of the worker: requests, their replies, and a new worker when one fails.

const RESTART_MS = [1000, 3000, 10_000, 30_000]; // by how many have failed in a row
const MAX_TRIES = 2; // a request that was in hand for this many crashes may be their cause
const CRASHED =
  "The scorer stopped while it worked on this, perhaps for lack of memory. Close other apps and try again.";

/** `loading` is "matches", "vision" or null, and `share` is how much of that has loaded. */
export const status = { loading: "matches", share: 0, hasFailed: false, lasts: true };

const pending = new Map();
let worker = null;
let lastId = 0;
let failures = 0;
let listener;

function restart() {
  if (!worker) return;
  worker.terminate();
  worker = null;
  for (const [id, entry] of pending) {
    if ("frame" in entry.request) {
      pending.delete(id); // its pixels went with the worker
      entry.resolve();
      continue;
    }
    const mayBeCause = entry.request.photo ? !status.loading : status.loading !== "matches";
    if (!mayBeCause || ++entry.crashes < MAX_TRIES) continue;
    pending.delete(id);
    entry.resolve({ status: 500, answer: { source: null, error: { code: "failed", message: CRASHED } } });
  }
  Object.assign(status, { loading: "matches", share: 0, hasFailed: true });
  setTimeout(launch, restartDelayMs());
  listener.onstatus();
}

const restartDelayMs = () => RESTART_MS[Math.min(failures++, RESTART_MS.length - 1)];

function receive({ data }) {
  if (data.crashed) return restart();
  if (data.id) {
    if (data.status) listener.onreply(data);
    pending.get(data.id)?.resolve(data);
    return void pending.delete(data.id);
  }
  if (data.visionFailed) {
    // Matches go on meanwhile. A new worker would lose those that the browser does not store.
    status.hasFailed = true;
    if (status.lasts) setTimeout(() => (worker?.terminate(), launch()), restartDelayMs());
  } else if (data.ready === "matches") {
    Object.assign(status, { loading: "vision", share: 0, lasts: data.lasts });
    listener.onready();
  } else if (data.ready) {
    Object.assign(status, { loading: null, hasFailed: false });
    failures = 0;
  } else Object.assign(status, data);
  listener.onstatus();
}

function launch() {
  worker = new Worker(new URL("../worker.js", import.meta.url), { type: "module" });
  worker.onmessage = receive;
  worker.onerror = (event) => (event.preventDefault(), restart());
  for (const { request } of pending.values()) worker.postMessage(request); // sent twice, each does no more
}

/** Start the worker. `listeners` are `onstatus()`, `onready()` and `onreply(reply)`. */
export function startScorer(listeners) {
  listener = listeners;
  launch();
}

/**
 * Resolves when the worker has watched the frame, or at once if it cannot yet. Null says that frames have stopped.
 * @param {import("./frames.js").CameraFrame | null} frame
 * @returns {Promise<{spare?: Uint8Array} | undefined>} `spare` is the frame's pixels, handed back
 */
export function sendFrame(frame) {
  if (status.loading || !worker) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    const request = { id: ++lastId, method: "GET", frame }; // so that people's changes go before it
    pending.set(request.id, { request, resolve, crashes: 0 });
    worker.postMessage(request, frame ? [frame.pixels.buffer] : []);
  });
}

/** Resolves to the worker's reply, however long it takes to load. Rejects only when `signal` aborts. */
export function ask(method, path, { body = null, ...files } = {}, signal = null) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = { id: ++lastId, method, path, body: JSON.stringify(body), ...files };
    pending.set(request.id, { request, resolve, crashes: 0 });
    worker?.postMessage(request);
    signal?.addEventListener("abort", () => {
      pending.delete(request.id);
      worker?.postMessage({ cancel: request.id });
      reject(signal.reason);
    });
  });
}
