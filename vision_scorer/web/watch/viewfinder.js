// The camera's picture with the rings drawn on it, and the advice on placing the camera.

import { state } from "../data/state.js";
import { cameraTrouble, ringsOverlay, serverPicture } from "../shared/camera.js";
import { button, h, icon } from "../shared/view.js";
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

/** Whether the scorer sees the board in the picture on show, and not in one from before the phone was turned. */
export function seesBoard() {
  if (!state.live?.rings_px) return false;
  if (!usesDeviceCamera()) return true;
  return isRunning() && isUpright(state.live.image_size) === isUpright([video.videoWidth, video.videoHeight]);
}

/** The picture, which fills its parent. The front camera's is shown as in a mirror, and is not scored so. */
export function viewfinder() {
  return h(
    "div",
    { class: "camera-view" },
    h(
      "div",
      { class: isFacingUser() ? "mirrored" : null },
      usesDeviceCamera() ? h("div", { ref: holdVideo }) : serverPicture(),
      seesBoard() && ringsOverlay(),
    ),
    isRunning() && button(icon("flip"), switchCamera, { class: "flip", "aria-label": "Use the other camera" }),
  );
}

/** A line on what keeps the camera from scoring well, or else `otherwise`. `stopped` says why nothing is scored. */
export function cameraAdvice(/** @type {View} */ otherwise = "Board found.", /** @type {string} */ stopped = null) {
  const [trouble, retry] = TROUBLES[deviceTrouble()] ?? [];
  const isStarting = !state.live || (usesDeviceCamera() && !isRunning());
  const warning =
    trouble ?? stopped ?? (isStarting ? null : (state.live.problem ?? state.live.placing[0]?.text ?? cameraTrouble()));
  return h(
    "div",
    { class: warning ? "camera-advice warning" : "camera-advice" },
    h("p", { role: "status" }, warning ?? (isStarting ? "Starting the camera…" : otherwise)),
    retry && button(retry, reopenCamera),
  );
}
