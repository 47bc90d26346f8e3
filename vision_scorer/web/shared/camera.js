// Which camera a screen means, its picture with the fitted rings, and the buttons that drive it.

import { backend } from "../backend.js";
import { sendNow } from "../data/send.js";
import { notify, redraw, state } from "../data/state.js";
import { ownTable } from "../data/table-code.js";
import { ringPath } from "./geometry.js";
import { editRound, names } from "./parts.js";
import { button, h } from "./view.js";

const FRAME_MS = 400;

/** @type {{path?: string, url?: string}} */
let frame = {}; // the last picture that was fetched, and where from
let isFetching = false;

/** Whether there is a first camera. The app's is this device's, and only while a screen sends its frames. */
export const hasCamera = () =>
  Boolean(state.live) && state.live.state !== "off" && (!backend.feedCamera || state.isFeeding);

const firstCamera = () => (hasCamera() ? state.live : null);

/** The fixed camera or the phone at an event's table, or null. @param {string} eventId @param {number} table */
export const cameraAt = (eventId, table) =>
  [...state.cameras.values()].find((camera) => camera.event === eventId && camera.table === table) ?? null;

/** The camera that is on a match, whether playing or paused, or null. */
export const cameraWatching = (/** @type {Match} */ match) =>
  [...state.cameras.values(), firstCamera()].find((camera) => camera?.match === match.id && camera.state !== "setup") ??
  null;

/** The camera that is on a match, or else the one that a start would use: a code's table's, or the first. Or null. */
export function cameraFor(/** @type {Match} */ match) {
  if (!match) return firstCamera();
  const own = ownTable();
  return cameraWatching(match) ?? (own ? cameraAt(own.event, own.table) : firstCamera());
}

/** @param {string} eventId @param {number} table */
export const tableCameraUrl = (eventId, table) => `v1/club/events/${eventId}/tables/${table}/camera`;

/** Where this browser may send a camera's commands. */
function cameraUrl(/** @type {Camera} */ camera) {
  if (!camera?.id) return "v1/live";
  return ownTable() ? tableCameraUrl(camera.event, camera.table) : `v1/cameras/${camera.id}`;
}

/** Why the browser gave no camera, from the error that it raised. */
export function cameraFailure(/** @type {Error} */ { name }) {
  if (["NotAllowedError", "SecurityError"].includes(name)) return "refused";
  return ["NotFoundError", "OverconstrainedError"].includes(name) ? "missing" : "busy";
}

/** Whether a match's round is left to a camera. A table whose camera has dropped out goes on without it. */
export function isWatched(/** @type {Match} */ match) {
  const camera = cameraWatching(match);
  return Boolean(camera) && (!camera.table || camera.camera === "live");
}

export const isPaused = (/** @type {Match} */ match) => cameraWatching(match)?.state === "paused";

/** Send a camera a command, with `sendNow`'s `onrefusal`. Resolves to the camera's status, or to null. */
export const sendCommand = (/** @type {Camera} */ camera, /** @type {Attributes} */ body, onrefusal = {}) =>
  sendNow("POST", cameraUrl(camera), body, onrefusal);

/** Resolves to the camera's status, or to null. It asks before taking the camera from a match in play. */
export function startCamera(
  /** @type {Attributes & {match?: string}} */ fields,
  camera = cameraFor(state.matches.get(fields.match)),
) {
  const body = { action: "start", ...fields };
  const match = state.matches.get(body.match);
  const askToTakeOver = (message) =>
    confirm(`${message} Stop that, and use it ${match ? `for ${names(match)}` : "here"}?`)
      ? sendCommand(camera, { ...body, take_over: true })
      : null;
  return sendCommand(camera, body, ownTable() ? {} : { camera_in_use: askToTakeOver });
}

/** Act on a match's open round. Resolves to the camera's status, or to null. */
export function command(/** @type {string} */ action, /** @type {Match} */ match, camera = cameraFor(match)) {
  const fields = { match: match.id, round: match.open_round?.id };
  return action === "start" ? startCamera(fields, camera) : sendCommand(camera, { action, ...fields });
}

/** Fetch the next frame. Drawing the preview asks for another, so this stops when the preview is gone. */
async function refresh(/** @type {string} */ path) {
  if (isFetching || document.hidden) return;
  isFetching = true;
  const blob = await backend.file(path).catch(() => null);
  const old = frame.url;
  if (blob) frame = { path, url: URL.createObjectURL(blob) };
  redraw();
  setTimeout(() => {
    if (blob && old) URL.revokeObjectURL(old);
    isFetching = false;
    redraw();
  }, FRAME_MS);
}

/** Why a camera is not keeping score, if there is a reason. */
export function cameraTrouble(/** @type {Camera} */ { problem, camera, rings_px: rings } = state.live) {
  if (camera === "reconnecting") return `The camera has dropped out. ${problem ?? ""}`;
  if (camera === "ended") return problem ?? "The video has ended.";
  return problem ?? (rings ? null : "Looking for the board. Its three rings must be in view.");
}

/** A camera's picture, which only the organiser may see. A page shows one at a time. */
export function serverPicture(camera = state.live) {
  const path = `${cameraUrl(camera)}/picture`;
  refresh(path);
  return frame.path === path && h("img", { src: frame.url, alt: "What the camera sees" });
}

/** The fitted rings, to lay over a camera's picture. */
export function ringsOverlay(/** @type {Camera} */ { image_size: size, rings_px: rings } = state.live) {
  const path = size && rings && h("path", { class: "rings", d: rings.map(ringPath).join("") });
  return path && h("svg", { viewBox: `0 0 ${size.join(" ")}`, "aria-hidden": true }, path);
}

export function preview(camera = state.live) {
  const trouble = cameraTrouble(camera) ?? camera.advice[0];
  const picture = serverPicture(camera);
  return h(
    "figure",
    { class: "preview" },
    h("div", { class: "frame" }, picture, picture && ringsOverlay(camera)),
    h(
      "figcaption",
      { class: trouble ? "warning" : "good", role: "status" },
      trouble ?? "Board found. Check that the drawn rings lie on the painted ones.",
    ),
  );
}

async function discard(/** @type {Match} */ match) {
  const round = match.open_round;
  if ((await command("discard", match)) && round.reading) {
    notify("Round discarded.", ["Count it", () => editRound(round, { status: "played" })]);
  }
}

export const discardButton = (/** @type {Match} */ match, label = "Discard") =>
  button(label, () => discard(match), { "aria-label": "Discard this round" });

export function cameraButtons(/** @type {Match} */ match) {
  const act = (action) => () => command(action, match);
  if (!cameraWatching(match)) return [button("Start", act("start"), { class: "primary" })];
  return [
    isPaused(match) ? button("Resume", act("start"), { class: "primary" }) : button("Pause", act("pause")),
    button("End round", act("end_round")),
    discardButton(match),
  ];
}
