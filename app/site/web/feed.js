// Send a camera's frames to the worker one at a time. When it is slow it gets fewer, so it never falls behind.

import { readFrames, recycle } from "./frames.js";
import { sendFrame } from "./scorer.js";

/** @typedef {import("./frames.js").CameraFrame} CameraFrame */

const MIN_INTERVAL_S = 0.055; // every second frame of 30 a second, with room for a camera's jitter
const USUAL_QUEUED = 8; // half a second's frames, which come while the worker measures the discs
const STALL_MS = 500; // a frame that takes longer is a search for the board, after which the worker catches up
const MAX_QUEUED_BYTES = 48e6; // then: over 2 s of a camera's planes, and thinned out if it takes longer
const ROOM_LOST_PER_FRAME = 0.5; // so a worker that cannot catch up is soon back to the usual queue
const SILENCE_MS = 2000; // with no frame for this long, the camera has stopped
const OPENED_MS = Date.now(); // unlike a camera's clock, this one runs on while a phone sleeps

/** @type {CameraFrame[]} */
const queue = [];
let [wantedS, sentS] = [-Infinity, -Infinity]; // the times of the last frame of each kind
let room = USUAL_QUEUED; // how many frames may wait
let sentMs = Infinity; // when the frame in the worker's hands went
let isSending = false;
let hasStopped = false; // and the worker is yet to hear of it
let silence;

/** Drop the frame that leaves the shortest hole. The newest always stays. */
function thinQueue() {
  const holesS = queue.slice(1).map((next, index) => next.timeS - (queue[index - 1]?.timeS ?? sentS));
  const [dropped] = queue.splice(holesS.indexOf(Math.min(...holesS)), 1);
  recycle(dropped.pixels);
}

async function sendQueued() {
  if (isSending) return;
  isSending = true;
  while (queue.length || hasStopped) {
    const frame = queue.shift() ?? null;
    if (frame) sentS = frame.timeS;
    else hasStopped = false;
    sentMs = performance.now();
    const reply = await sendFrame(frame);
    sentMs = Infinity;
    room = Math.max(USUAL_QUEUED, room - ROOM_LOST_PER_FRAME);
    if (reply?.spare) recycle(reply.spare);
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
    queue.push(frame);
    if (performance.now() - sentMs > STALL_MS && queue.length * frame.pixels.length < MAX_QUEUED_BYTES)
      room = Math.max(room, queue.length);
    while (queue.length > room) thinQueue();
    clearTimeout(silence);
    silence = setTimeout(noteStop, SILENCE_MS);
    sendQueued();
  }

  readFrames(video, { wants, take }, stopping.signal);
  stopping.signal.addEventListener("abort", noteStop);
  return () => stopping.abort();
}
