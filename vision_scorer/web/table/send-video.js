// Sending a camera's video in numbered pieces, one at a time. What cannot be sent in time is dropped, as a gap.

import { onEachFrame } from "../watch/video-frames.js";
import { CODECS, Encoding, sizeToSend } from "./encoder.js";

const PIECE_MS = 250;
const RESTART_MS = 750; // the scorer asks for a new start again and again while its camera's process starts
const LEAST_STEP_S = 0.055; // every second frame of 30 a second, with room for a camera's jitter
const MOST_BACKLOG_S = 2;
const MOST_BITS_PER_S = 2_500_000; // frames are skipped to stay under this. The scorer refuses 3 million
const BURST_S = 0.5; // of video at that rate may be encoded at once, as a key frame is
const MOST_DRIFT_S = 1; // between the camera's clock and the date: more is a sleep, or a clock that was set

const pause = (/** @type {number} */ delayMs) => new Promise((resolve) => setTimeout(resolve, delayMs));

/**
 * Send the stream that `video` plays until `signal` aborts. Resolves once the last request has ended.
 * @param {HTMLVideoElement} video
 * @param {object} receiver
 * @param {(piece: number, ivf: Blob) => Promise<Api["videoReceipt"] | null>} receiver.post null means "try again"
 * @param {() => void} receiver.onunsupported hears that the browser can encode none of the codecs
 * @param {AbortSignal} signal
 */
export async function sendVideo(video, { post, onunsupported }, signal) {
  /** @type {{encoding: Encoding, piece: number, count: number}} */
  let run = null; // with the number of the piece to send, and of its frames once it has been tried
  let [codec, stepS, offsetS, takenS, paidUntilS] = [0, LEAST_STEP_S, Infinity, -Infinity, -Infinity];

  function endRun() {
    run?.encoding.close();
    run = null;
  }

  function take(/** @type {number} */ cameraS) {
    // Frames are timed by the date, which runs on in sleep and across reloads, and spaced by the camera's clock.
    const nowS = Date.now() / 1000;
    if (Math.abs(cameraS + offsetS - nowS) > MOST_DRIFT_S) {
      [offsetS, takenS, paidUntilS] = [nowS - cameraS, -Infinity, Math.min(paidUntilS, nowS + BURST_S)];
      endRun();
    }
    const [timeS, size] = [cameraS + offsetS, sizeToSend(video)];
    if (timeS - takenS < stepS || paidUntilS - timeS > BURST_S) return;
    takenS = timeS;
    if (run) {
      const { hasFailed, hasOutput, frames } = run.encoding;
      if (hasFailed && !hasOutput) codec += 1;
      if (hasFailed || timeS - frames[0]?.timeS > MOST_BACKLOG_S || `${size}` !== `${run.encoding.size}`) endRun();
    }
    if (codec === CODECS.length) return onunsupported();
    const pay = (bits) => (paidUntilS = Math.max(paidUntilS, takenS) + bits / MOST_BITS_PER_S);
    run ??= { encoding: new Encoding(CODECS[codec], size, timeS, pay), piece: 0, count: 0 };
    run.encoding.add(video, timeS);
  }

  /** Resolves to the time that should pass from its start to the next. */
  async function sendPiece() {
    const sent = run;
    if (!sent?.encoding.frames.length) return PIECE_MS;
    sent.count ||= sent.encoding.frames.length; // a piece that is sent again must be the same
    const receipt = await post(sent.piece, sent.encoding.ivf(sent.count));
    if (!receipt) return PIECE_MS;
    stepS = Math.max(LEAST_STEP_S, 1 / receipt.fps);
    sent.encoding.frames.splice(0, sent.count);
    Object.assign(sent, { piece: sent.piece + 1, count: 0 });
    if (receipt.restart && run === sent) endRun();
    return receipt.restart ? RESTART_MS : PIECE_MS;
  }

  onEachFrame(video, take, signal);
  signal.addEventListener("abort", endRun);
  while (!signal.aborted) {
    const beganMs = performance.now();
    const periodMs = await sendPiece();
    await pause(beganMs + periodMs - performance.now());
  }
}
