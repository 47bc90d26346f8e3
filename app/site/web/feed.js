// Send a camera's frames to the worker one at a time. When it is slow it gets fewer, so it never falls behind.

import { readFrames, recycle } from "./frames.js";
import { sendFrame } from "./scorer.js";

/** @typedef {import("./frames.js").CameraFrame} CameraFrame */

const MIN_INTERVAL_S = 0.055; // every second frame of 30 a second, with room for a camera's jitter
const MAX_QUEUED = 8; // half a second's frames, which come while the worker measures the discs
const SILENCE_MS = 2000; // with no frame for this long, the camera has stopped
const OPENED_MS = Date.now(); // unlike a camera's clock, this one runs on while a phone sleeps

/** @type {CameraFrame[]} */
const queue = [];
let [wantedS, sentS] = [-Infinity, -Infinity]; // the times of the last frame of each kind
let isSending = false;
let hasStopped = false; // and the worker is yet to hear of it
let silence;

/** Drop the frame that leaves the shortest hole. The newest always stays. */
function thinQueue() {
  const holesS = queue.slice(1).map((next, index) => next.timeS - (queue[index - 1]?.timeS ?? sentS));
  queue.splice(holesS.indexOf(Math.min(...holesS)), 1);
}

async function sendQueued() {
  if (isSending) return;
  isSending = true;
  while (queue.length || hasStopped) {
    const frame = queue.shift() ?? null;
    if (frame) sentS = frame.timeS;
    else hasStopped = false;
    const reply = await sendFrame(frame);
    if (reply?.spare && frame.format !== "RGBA") recycle(reply.spare); // a canvas makes its own
  }
  isSending = false;
}

function noteStop() {
  clearTimeout(silence);
  hasStopped = true;
  sendQueued();
}

/** Watch the stream that `video` plays. Returns a function that stops. @param {HTMLVideoElement} video */
export function feedCamera(video) {
  const stopping = new AbortController();
  let [offsetS, lastCameraS] = [0, Infinity];

  function wants(/** @type {number} */ cameraS) {
    // Each stream's clock starts anywhere, and may start again.
    if (cameraS < lastCameraS) offsetS = Math.max((Date.now() - OPENED_MS) / 1000, wantedS) - cameraS;
    lastCameraS = cameraS;
    return cameraS + offsetS - wantedS < MIN_INTERVAL_S ? null : (wantedS = cameraS + offsetS);
  }

  function take(/** @type {CameraFrame} */ frame) {
    if (stopping.signal.aborted) return;
    hasStopped = false;
    if (queue.push(frame) > MAX_QUEUED) thinQueue();
    clearTimeout(silence);
    silence = setTimeout(noteStop, SILENCE_MS);
    sendQueued();
  }

  readFrames(video, { wants, take }, stopping.signal);
  stopping.signal.addEventListener("abort", noteStop);
  return () => stopping.abort();
}
