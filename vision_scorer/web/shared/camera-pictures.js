// Small pictures from a server's cameras, kept fresh while they are in view.
// They are fetched one at a time, so that they take only one of a browser's six connections.

import { backend } from "../backend.js";
import { state } from "../data/state.js";
import { h } from "./view.js";

const SIZE_PX = 320; // twice the size at which one is shown
const REFRESH_MS = 2000;
const ANSWER_MS = 3000; // a camera that is stuck holds up the others for no longer
const IDLE_MS = 250; // how soon a picture that is scrolled into view is noticed

const askedAtMs = new WeakMap(); // by <canvas>
let isRefreshing = false;

const canvases = () => /** @type {HTMLCanvasElement[]} */ ([...document.querySelectorAll("canvas[data-camera]")]);
const ageMs = (/** @type {HTMLCanvasElement} */ canvas) => performance.now() - (askedAtMs.get(canvas) ?? -REFRESH_MS);

function isInView(/** @type {HTMLCanvasElement} */ canvas) {
  const { top, bottom, height } = canvas.getBoundingClientRect();
  return !document.hidden && height > 0 && bottom > 0 && top < innerHeight;
}

/** With no answer the canvas is cleared, so that an old picture does not pass for a new one. */
async function paint(/** @type {HTMLCanvasElement} */ canvas) {
  askedAtMs.set(canvas, performance.now());
  const picture = await backend
    .file(`v1/cameras/${canvas.dataset.camera}/picture?size_px=${SIZE_PX}`, { signal: AbortSignal.timeout(ANSWER_MS) })
    .then((file) => createImageBitmap(file))
    .catch(() => null);
  const context = canvas.getContext("2d");
  if (!picture) return context.clearRect(0, 0, canvas.width, canvas.height);
  Object.assign(canvas, { width: picture.width, height: picture.height });
  context.drawImage(picture, 0, 0);
  picture.close();
}

/** Paint the oldest picture in view, again and again, until none is on the page. */
async function refresh() {
  if (isRefreshing) return;
  isRefreshing = true;
  for (let all = canvases(); all.length; all = canvases()) {
    const [oldest] = all.filter(isInView).sort((one, other) => ageMs(other) - ageMs(one));
    if (oldest && ageMs(oldest) >= REFRESH_MS) await paint(oldest);
    else await new Promise((resolve) => setTimeout(resolve, IDLE_MS));
  }
  isRefreshing = false;
}

/** The fixed cameras, in the order in which the server was given them. */
export const fixedCameras = () =>
  [...state.cameras.values()]
    .filter(({ kind }) => kind === "fixed")
    .sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));

/** What `camera` sees, or an empty frame for one that is undefined or sends nothing. */
export function cameraPicture(/** @type {Camera} */ camera) {
  const isSending = camera?.camera === "live" && camera.image_size;
  if (isSending) queueMicrotask(refresh); // once it is drawn
  const canvas =
    isSending &&
    h("canvas", { key: camera.id, "data-camera": camera.id, role: "img", "aria-label": `What ${camera.name} sees` });
  return h("div", { class: "thumbnail" }, camera && h("small", { "aria-hidden": true }, "No picture"), canvas);
}
