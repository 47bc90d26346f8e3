// Keeping the scorer watching what the screen on show asks for, whether the camera is this device's or a server's.

import { backend } from "../backend.js";
import { request } from "../data/cache.js";
import { redraw, state } from "../data/state.js";
import { thisTab } from "../data/storage.js";
import { ownTable } from "../data/table-code.js";
import { cameraFor, sendCommand, startCamera } from "../shared/camera.js";
import { keepAwake } from "../shared/wake-lock.js";
import { feedTable, filmedTable } from "../table/phone-camera.js";
import { closeCamera, isRunning, runCamera } from "./device-camera.js";

/** @typedef {{match?: string, practice?: string, new_match?: boolean}} Subject what to watch, as `POST /v1/live` names it */

/** @type {{subject: Subject}} */
let wanted = null; // by the drawing in progress
let wasWanted = false;
/** @type {{key: string, isAccepted?: boolean, isRefused?: boolean}} */
let started = null; // the last start that was sent since the camera opened

const keyOf = (/** @type {Subject} */ subject) => JSON.stringify(subject);

/** Whether this is the app, whose scorer watches only what the page starts it on. */
export const usesDeviceCamera = () => Boolean(backend.feedCamera);

/** Whether a match, or with none a new one, has a watching screen. A table's code has its table's instead. */
export const canWatch = (/** @type {Match} */ match = null) =>
  usesDeviceCamera() || (Boolean(cameraFor(match)) && !ownTable());

/** The status of the camera that watches this subject, or would. Null until one is heard of. */
export const cameraOf = (/** @type {Subject} */ subject) => cameraFor(state.matches.get(subject.match)) ?? state.live;

/** Call while drawing a screen that shows the camera. With a null `subject` it runs, and nothing new is started. */
export function wantCamera(/** @type {Subject} */ subject) {
  wanted = { subject };
}

/** Whether the scorer is keeping this subject's score now. */
export function isWatching(/** @type {Subject} */ subject) {
  const camera = cameraOf(subject);
  if (camera?.state !== "playing" || (usesDeviceCamera() && !isRunning())) return false;
  if (subject.new_match) return !usesDeviceCamera() || (started?.key === keyOf(subject) && started.isAccepted);
  return Object.entries(subject).every(([name, id]) => camera[name] === id);
}

/** Whether a person has paused this subject. That outlasts a reload, which the app's scorer does not. */
export const isOnPause = (/** @type {Subject} */ subject) =>
  usesDeviceCamera() ? thisTab.recall("paused") === keyOf(subject) : cameraOf(subject)?.state === "paused";

/** Start or resume. Resolves to the camera's status, or to null after a refusal, which is shown. */
export async function startWatching(/** @type {Subject} */ subject) {
  started = { key: keyOf(subject) };
  const attempt = started;
  thisTab.remember("paused", null);
  const camera = cameraOf(subject);
  const status = await startCamera({ ...subject, take_over: usesDeviceCamera() }, camera);
  Object.assign(attempt, { isAccepted: Boolean(status), isRefused: !status });
  if (status && started === attempt && !camera?.id) state.live = status;
  redraw();
  return status;
}

export async function pauseWatching(/** @type {Subject} */ subject) {
  thisTab.remember("paused", keyOf(subject));
  await sendCommand(cameraOf(subject), { action: "pause", ...subject });
  redraw();
}

/** Whether only a tap will start watching: a server's camera is idle, a start was refused, or the scorer gave up. */
export function hasStopped(/** @type {Subject} */ subject) {
  const isIdle = cameraOf(subject)?.state === "setup";
  return usesDeviceCamera() ? started?.isRefused || (isIdle && Boolean(state.live.problem)) : isIdle;
}

function feed(/** @type {HTMLVideoElement} */ video) {
  const stop = backend.feedCamera(video);
  state.isFeeding = true;
  return () => {
    stop();
    state.isFeeding = false;
    started = null;
    queueMicrotask(redraw);
  };
}

function runDeviceCamera(/** @type {Subject} */ subject) {
  // The picture comes only once the scorer can take it, so that nobody plays to a camera that is not counting.
  runCamera(() => request("GET", "v1/live"), feed);
  const hasRestarted = started?.isAccepted && state.live.state === "setup" && !state.live.problem;
  if (!subject || hasRestarted) started = null;
  if (subject && isRunning() && started?.key !== keyOf(subject) && !isOnPause(subject)) startWatching(subject);
}

/** Call after each drawing. The camera runs, and the screen stays awake, only while a screen wants them. */
export function syncWatching() {
  const now = wanted;
  wanted = null;
  keepAwake(Boolean(now), "watching");
  if (now && usesDeviceCamera()) runDeviceCamera(now.subject);
  if (now && filmedTable()) runCamera(async () => {}, feedTable);
  if (!now && wasWanted) {
    closeCamera();
    thisTab.remember("paused", null);
  }
  wasWanted = Boolean(now);
}

document.addEventListener("visibilitychange", () => wasWanted && redraw());
