// The rear camera inside the page: a live picture with a guide for the board, and one shutter button.

import { redraw } from "../data/state.js";
import { recall, remember } from "../data/storage.js";
import { cameraFailure } from "../shared/camera.js";
import { screen } from "../shared/frame.js";
import { button, h, hint, icon, quietButton } from "../shared/view.js";

// An ideal is never refused: the browser gives the nearest that it has, which is then the largest.
const VIDEO = { facingMode: { ideal: "environment" }, width: { ideal: 8192 }, height: { ideal: 6144 } };
const STILL_PATIENCE_MS = 5000; // some cameras never deliver a still photo
const JPEG_QUALITY = 0.95;
const GUIDE_SHARE = 0.9; // of the picture's width
const TROUBLES = {
  refused: "This page is not allowed to use the camera.",
  missing: "The browser found no camera.",
  busy: "The camera did not start. Another app may be using it.",
  unused: "The camera in this page is off.",
};

/** @type {{stream?: MediaStream, size?: Point, trouble?: string, isTaking?: boolean}} */
let camera = null; // while the viewfinder is in sight

/** False on plain HTTP, where browsers give a page no camera, and after the camera app was chosen instead. */
export const hasViewfinder = () => Boolean(navigator.mediaDevices?.getUserMedia) && !recall("cameraApp", false);

/** The way back to the viewfinder for someone who has chosen the camera app. */
export const viewfinderSetting = () =>
  navigator.mediaDevices &&
  !hasViewfinder() &&
  quietButton("Use the camera in this page", () => (remember("cameraApp", false), redraw()));

const stop = (/** @type {MediaStream} */ stream) => stream?.getTracks().forEach((track) => track.stop());

function close() {
  stop(camera?.stream);
  camera = null;
}

async function open() {
  camera = {};
  const opening = camera;
  const fail = (trouble) => {
    stop(opening.stream);
    opening.trouble = trouble;
    redraw();
  };
  if (!hasViewfinder()) return fail("unused");
  try {
    opening.stream = await navigator.mediaDevices.getUserMedia({ video: VIDEO });
  } catch (error) {
    return fail(cameraFailure(error));
  }
  if (camera !== opening) return stop(opening.stream);
  opening.stream.getVideoTracks()[0].onended = () => fail("busy");
  redraw();
}

/** Call after each drawing. The camera runs only while its screen is in sight. */
export function syncCamera() {
  if (!document.querySelector(".viewfinder")) return close();
  if (document.hidden) return void (camera?.trouble || close()); // a refusal holds on return
  if (!camera) open();
  const video = document.querySelector("video");
  if (video && camera.stream && video.srcObject !== camera.stream)
    Object.assign(video, { muted: true, srcObject: camera.stream });
}

/** The largest still photo that the camera takes, or null where the browser has none to give. */
async function stillPhoto(/** @type {MediaStreamTrack} */ track) {
  const take = async () => {
    const capture = new ImageCapture(track);
    const { imageWidth, imageHeight } = await capture.getPhotoCapabilities();
    return capture.takePhoto({ imageWidth: imageWidth?.max, imageHeight: imageHeight?.max });
  };
  const overdue = new Promise((resolve) => setTimeout(resolve, STILL_PATIENCE_MS, null));
  return "ImageCapture" in window ? Promise.race([take().catch(() => null), overdue]) : null;
}

async function shoot(onphoto) {
  const taking = camera;
  if (!taking?.size || taking.isTaking) return;
  taking.isTaking = true;
  redraw();
  const video = document.querySelector("video");
  const frame = Object.assign(document.createElement("canvas"), { width: video.videoWidth, height: video.videoHeight });
  frame.getContext("2d").drawImage(video, 0, 0); // at the tap, in case no still photo comes
  const blob =
    (await stillPhoto(taking.stream.getVideoTracks()[0])) ??
    (await new Promise((resolve) => frame.toBlob(resolve, "image/jpeg", JPEG_QUALITY)));
  frame.width = 0; // Safari frees a canvas late, and limits their total size
  if (blob) return onphoto(new File([blob], "photo", { type: blob.type }));
  stop(taking.stream);
  taking.trouble = "busy";
  redraw();
}

function guide(/** @type {Point} */ [width, height]) {
  // From a seat a board looks wider than it is tall, and never taller than it is wide.
  const [rx, ry] = [width, Math.min(width, height)].map((side) => (GUIDE_SHARE * side) / 2);
  const oval = { cx: width / 2, cy: height / 2, rx, ry };
  return h(
    "svg",
    { class: "guide", viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
    h("ellipse", { class: "guide-outline", ...oval }),
    h("ellipse", { class: "guide-line", ...oval }),
  );
}

function troubleScreen(/** @type {Bar} */ bar, choose, gallery) {
  const useCameraApp = () => (remember("cameraApp", true), choose("camera"));
  const tryAgain = () => (remember("cameraApp", false), close(), redraw());
  return screen(
    bar,
    h(
      "div",
      { class: "viewfinder unavailable" },
      icon("camera"),
      h("p", { role: "alert" }, TROUBLES[camera.trouble]),
      hint("Use your camera app instead. This page will remember that."),
    ),
    [
      button([icon("camera"), "Use the camera app"], useCameraApp, { class: "primary" }),
      h("div", { class: "row" }, gallery, quietButton("Try again", tryAgain)),
    ],
  );
}

/** `onphoto(file)` gets the shutter's photo. `choose("camera" | "library")` opens a file input instead. */
export function viewfinderScreen(/** @type {Bar} */ bar, onphoto, choose) {
  const gallery = quietButton("Choose a photo", () => choose("library"));
  if (camera?.trouble) return troubleScreen(bar, choose, gallery);
  const measure = ({ target: video }) => {
    if (camera?.stream === video.srcObject && video.videoWidth && video.readyState >= video.HAVE_CURRENT_DATA)
      camera.size = [video.videoWidth, video.videoHeight];
    redraw();
  };
  const words = camera?.isTaking ? "Hold still…" : "Fit the board inside the line, with hands away.";
  return screen(
    bar,
    h(
      "div",
      { class: "viewfinder" },
      h("video", { autoplay: true, playsinline: true, onloadeddata: measure, onresize: measure }),
      camera?.size && guide(camera.size),
    ),
    [
      h("p", { class: "hint", role: "status" }, camera?.size ? words : "Starting the camera…"),
      button(icon("camera"), () => shoot(onphoto), {
        class: "snap",
        "aria-label": "Take the photo",
        "aria-disabled": !camera?.size || Boolean(camera.isTaking),
      }),
      gallery,
    ],
  );
}
