// Read a camera's frames as bytes, each with the time at which it was taken.

import { onEachFrame } from "./watch/video-frames.js";

/**
 * `pixels` is in that `format`, and is upright once turned clockwise by `rotation` degrees and then flipped.
 * @typedef {{timeS: number, pixels: Uint8Array, format: string, width: number, height: number,
 *   matrix: "bt601" | "bt709", fullRange: boolean, rotation: number, flip: boolean}} CameraFrame
 * @typedef {{wants: (cameraS: number) => number | null, take: (frame: CameraFrame) => void}} FrameSink
 *   `wants` is given a time by the camera's clock. It returns the frame's `timeS`, or null to skip the frame.
 */

const PLANAR = ["I420", "NV12"];
const BUFFERED_FRAMES = 3; // while the page is busy. A camera stalls when many more of its frames are held
const MOST_SPARES = 8; // as many as wait while the worker is busy
const UPRIGHT_BT601 = { matrix: /** @type {"bt601"} */ ("bt601"), fullRange: false, rotation: 0, flip: false };

let canvas;
/** @type {Uint8Array[]} */
const spares = [];

/** Give back a frame's pixels, for a later frame. Left to the garbage collector, dozens would pile up. */
export function recycle(/** @type {Uint8Array} */ pixels) {
  if (spares.length < MOST_SPARES) spares.push(pixels);
}

function sparePixels(/** @type {number} */ length) {
  const spare = spares.pop();
  return spare?.length === length ? spare : new Uint8Array(length);
}

/** The picture as a page shows it, cut to an even size. @returns {CameraFrame} */
function drawnFrame(/** @type {CanvasImageSource} */ source, fullWidth, fullHeight, timeS) {
  const [width, height] = [fullWidth & ~1, fullHeight & ~1];
  canvas ??= document.createElement("canvas");
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.drawImage(source, 0, 0);
  const { data } = context.getImageData(0, 0, width, height);
  const pixels = sparePixels(data.length);
  pixels.set(data); // Chromium stops counting an ImageData whose buffer goes to a worker, and lets a gigabyte pile up
  return { ...UPRIGHT_BT601, timeS, pixels, format: "RGBA", width, height };
}

/** @returns {Promise<CameraFrame>} */
async function copiedFrame(/** @type {VideoFrame & {rotation?: number, flip?: boolean}} */ frame, timeS) {
  const { format, visibleRect, colorSpace, rotation, flip } = frame;
  if (!PLANAR.includes(format)) return drawnFrame(frame, frame.displayWidth, frame.displayHeight, timeS);
  const pixels = sparePixels(frame.allocationSize());
  await frame.copyTo(pixels);
  const { width, height } = visibleRect;
  const matrix = colorSpace.matrix === "bt709" ? "bt709" : "bt601";
  return { timeS, pixels, format, width, height, matrix, fullRange: colorSpace.fullRange === true, rotation, flip };
}

/** @param {HTMLVideoElement} video @param {FrameSink} sink @param {AbortSignal} signal */
async function readPlanes(video, sink, signal) {
  const [track] = /** @type {MediaStream} */ (video.srcObject).getVideoTracks();
  const reader = new MediaStreamTrackProcessor({ track, maxBufferSize: BUFFERED_FRAMES }).readable.getReader();
  signal.addEventListener("abort", () => reader.cancel().catch(() => {}));
  for (let frame; (frame = (await reader.read()).value); ) {
    try {
      const timeS = sink.wants(frame.timestamp / 1e6);
      if (timeS !== null) sink.take(await copiedFrame(frame, timeS));
    } finally {
      frame.close();
    }
  }
}

/** @param {HTMLVideoElement} video @param {FrameSink} sink @param {AbortSignal} signal */
function readDrawn(video, sink, signal) {
  const draw = (/** @type {number} */ cameraS) => {
    const timeS = sink.wants(cameraS);
    if (timeS !== null) sink.take(drawnFrame(video, video.videoWidth, video.videoHeight, timeS));
  };
  onEachFrame(video, draw, signal);
}

/**
 * Give `sink` the frames of the stream that `video` plays, until `signal` aborts.
 * A camera's own planes lie as its sensor does, so they serve only where the browser says how they are turned.
 * @param {HTMLVideoElement} video @param {FrameSink} sink @param {AbortSignal} signal
 */
export function readFrames(video, sink, signal) {
  const hasPlanes = "MediaStreamTrackProcessor" in globalThis && "rotation" in VideoFrame.prototype;
  if (hasPlanes) readPlanes(video, sink, signal).catch(() => readDrawn(video, sink, signal));
  else readDrawn(video, sink, signal);
}
