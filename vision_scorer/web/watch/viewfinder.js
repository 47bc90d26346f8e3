// The camera's picture with the rings drawn on it, and the advice on placing the camera.

import { cameraAt, cameraTrouble, ringsOverlay, serverPicture } from "../shared/camera.js";
import { button, h, icon } from "../shared/view.js";
import { filmedTable, sendingTrouble } from "../table/phone-camera.js";
import { usesDeviceCamera } from "./camera.js";
import { deviceTrouble, isFacingUser, isRunning, reopenCamera, switchCamera, video } from "./device-camera.js";

// What to say, and the button that tries again where waiting will not help.
const TROUBLES = {
  refused: [
    "The camera is not allowed. Allow it for this page in the browser’s settings, then try again.",
    "Try again",
  ],
  missing: ["The browser found no camera. Open this page on a phone, or plug a camera in.", "Try again"],
  busy: ["The camera has stopped. End the call, or close the app that is using it. This carries on by itself."],
  elsewhere: ["Another tab is watching the board.", "Watch here"],
};

const holdVideo = (/** @type {Element} */ holder) => holder?.append(video);

const isUpright = (/** @type {Point} */ [width, height]) => height > width;

/** Whether the picture is this device's own, and not one that is fetched from the scorer. */
function isOwnPicture(/** @type {Camera} */ camera) {
  const filmed = filmedTable();
  return usesDeviceCamera() || Boolean(filmed && (!camera || camera === cameraAt(filmed.event, filmed.table)));
}

/** Whether the scorer sees the board in the picture on show, and not in one from before the phone was turned. */
export function seesBoard(/** @type {Camera} */ camera) {
  if (!camera?.rings_px) return false;
  if (!isOwnPicture(camera)) return true;
  const isSameWayUp = isUpright(camera.image_size) === isUpright([video.videoWidth, video.videoHeight]);
  return isRunning() && isSameWayUp && !sendingTrouble();
}

/** The picture, which fills its parent. The front camera's is shown as in a mirror, and is not scored so. */
export function viewfinder(/** @type {Camera} */ camera) {
  const isOwn = isOwnPicture(camera);
  const flip = button(icon("flip"), switchCamera, { class: "flip", "aria-label": "Use the other camera" });
  return h(
    "div",
    { class: "camera-view" },
    h(
      "div",
      { class: isOwn && isFacingUser() ? "mirrored" : null },
      isOwn ? h("div", { ref: holdVideo }) : serverPicture(camera),
      seesBoard(camera) && ringsOverlay(camera),
    ),
    isOwn && isRunning() && flip,
  );
}

/** @param {View} words @param {boolean} isWarning @param {View} action a button that puts it right */
export const adviceLine = (words, isWarning, action = null) =>
  h("div", { class: isWarning ? "camera-advice warning" : "camera-advice" }, h("p", { role: "status" }, words), action);

/**
 * A line on what keeps a camera from scoring well, or else `otherwise`. `stopped` says why nothing is scored.
 * @param {Camera} camera @param {View} otherwise @param {string} stopped
 */
export function cameraAdvice(camera, otherwise = "Board found.", stopped = null) {
  const isOwn = isOwnPicture(camera);
  const [trouble, retry] = (isOwn && (TROUBLES[deviceTrouble()] ?? [sendingTrouble()])) || [];
  const isStarting = !camera || (isOwn && !isRunning()) || camera.health === "starting";
  const fault = isStarting ? null : (camera.problem ?? camera.placing[0]?.text ?? cameraTrouble(camera));
  const warning = trouble ?? stopped ?? fault;
  const words = warning ?? (isStarting ? "Starting the camera…" : otherwise);
  return adviceLine(words, Boolean(warning), retry && button(retry, reopenCamera));
}
