// This device's camera, kept running through calls, a locked screen and other apps. Only one tab has it.

import { redraw } from "../data/state.js";
import { recall, remember, STORAGE_NAME } from "../data/storage.js";
import { cameraFailure } from "../shared/camera.js";

// Plain values are ideals, and never refused. A browser that resizes a picture also crops it, and the board with it.
const PICTURE = { width: 1280, height: 720, frameRate: 30, resizeMode: "none" };
const MUTE_GRACE_MS = 1500; // Safari can mute a camera for a moment as it starts
const RETRY_MS = 2000;

/** One element for the page's life, so that a change of screen does not interrupt the frames. */
export const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
video.addEventListener("resize", redraw);

/** @typedef {ReturnType<typeof cameraFailure> | "elsewhere"} Trouble */
/** @type {{stream?: MediaStream, trouble?: Trouble, cleanUps: (() => unknown)[]}} */
let run = null; // one attempt to use the camera
/** @type {Trouble} */
let lastTrouble = null; // stays on show during a retry

export const deviceTrouble = () => lastTrouble;
export const isRunning = () => Boolean(run?.stream && !run.trouble);
export const isFacingUser = () => run?.stream?.getVideoTracks()[0].getSettings().facingMode === "user";

function release(attempt) {
  for (const cleanUp of attempt?.cleanUps.splice(0).reverse() ?? []) cleanUp();
}

export function closeCamera() {
  release(run);
  run = lastTrouble = null;
}

export function reopenCamera() {
  closeCamera();
  redraw();
}

export function switchCamera() {
  remember("facing", recall("facing") === "user" ? "environment" : "user");
  reopenCamera();
}

/** Resolves once this tab holds the lock, to a function that gives it up. The tab that had it hears `onlost`. */
const takeLock = (onlost) =>
  new Promise((resolve) =>
    navigator.locks.request(`${STORAGE_NAME}camera`, { steal: true }, () => new Promise(resolve)).catch(onlost),
  );

async function open(prepare, feed) {
  run = { cleanUps: [] };
  const attempt = run;
  const isCurrent = () => run === attempt && !attempt.trouble;
  /** Note how to undo a step. False, with the step undone, if the attempt ended while it was awaited. */
  const keep = (cleanUp) => (attempt.cleanUps.push(cleanUp), isCurrent() || (release(attempt), false));
  const retry = () => run === attempt && ((run = null), redraw());
  const fail = (/** @type {Trouble} */ trouble) => {
    if (!isCurrent()) return;
    release(attempt);
    attempt.trouble = lastTrouble = trouble;
    // After a call, Safari's track can say that it is live and give black frames: only a new one is sure.
    if (trouble === "busy") setTimeout(retry, RETRY_MS);
    if (trouble === "elsewhere") navigator.locks.request(`${STORAGE_NAME}camera`, retry);
    redraw();
  };
  if (!navigator.mediaDevices) return fail("missing");
  try {
    await prepare();
    if (!isCurrent() || !keep(await takeLock(() => fail("elsewhere")))) return;
    const facingMode = recall("facing", "environment");
    const stream = await navigator.mediaDevices.getUserMedia({ video: { ...PICTURE, facingMode } });
    const [track] = stream.getVideoTracks();
    if (!keep(() => track.stop())) return;
    track.onended = () => fail("busy");
    track.onmute = () => setTimeout(() => track.muted && fail("busy"), MUTE_GRACE_MS);
    if (track.muted) track.onmute(null);
    video.srcObject = stream;
    await video.play();
    if (!isCurrent()) return;
    keep(feed(video));
    attempt.stream = stream;
    lastTrouble = null;
    redraw();
  } catch (error) {
    fail(cameraFailure(error));
  }
}

/**
 * Run the camera while the page is in sight. Call after each drawing.
 * @param {() => Promise<unknown>} prepare awaited before the camera is opened
 * @param {(video: HTMLVideoElement) => () => void} feed starts sending frames, and gives the function that stops
 */
export function runCamera(prepare, feed) {
  if (document.hidden) closeCamera();
  else if (!run) open(prepare, feed);
  else if (isRunning() && video.paused) video.play().catch(() => {}); // the next drawing tries again
}
