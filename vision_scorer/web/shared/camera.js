// The table's camera: its picture with the fitted rings, and the buttons that drive it.

import { backend } from "../backend.js";
import { sendNow } from "../data/send.js";
import { notify, redraw, state } from "../data/state.js";
import { ownTable } from "../data/table-code.js";
import { ringPath } from "./geometry.js";
import { editRound, names } from "./parts.js";
import { button, h } from "./view.js";

const FRAME_MS = 400;

let frameUrl = null;
let isFetching = false;

/** A server's camera is always there. The app's is this device's, and only while a screen sends its frames. */
export const hasCamera = () =>
  Boolean(state.live) && state.live.state !== "off" && (!backend.feedCamera || state.isFeeding);

/** Why the browser gave no camera, from the error that it raised. */
export function cameraFailure(/** @type {Error} */ { name }) {
  if (["NotAllowedError", "SecurityError"].includes(name)) return "refused";
  return ["NotFoundError", "OverconstrainedError"].includes(name) ? "missing" : "busy";
}

/** A table's code hears nothing of the camera, and knows its work by a reading that has shots. */
export const isWatched = (/** @type {Match} */ match) =>
  ownTable()
    ? "shots" in (match.open_round?.reading ?? {})
    : hasCamera() && state.live.match === match.id && state.live.state !== "setup";

export const isPaused = (/** @type {Match} */ match) => isWatched(match) && state.live?.state === "paused";

/** Resolves to the camera's status, or to null. It asks before taking the camera from a match in play. */
export function startCamera(/** @type {Attributes & {match?: string}} */ fields) {
  const body = { action: "start", ...fields };
  const match = state.matches.get(body.match);
  const askToTakeOver = (message) =>
    confirm(`${message} Stop that, and use it ${match ? `for ${names(match)}` : "here"}?`)
      ? sendNow("POST", "v1/live", { ...body, take_over: true })
      : null;
  return sendNow("POST", "v1/live", body, { camera_in_use: askToTakeOver });
}

/** Act on a match's open round. Resolves to the camera's status, or to null. */
export function command(/** @type {string} */ action, /** @type {Match} */ match) {
  const fields = { match: match.id, round: match.open_round?.id };
  return action === "start" ? startCamera(fields) : sendNow("POST", "v1/live", { action, ...fields });
}

/** Fetch the next frame. Drawing the preview asks for another, so this stops when the preview is gone. */
async function refresh() {
  if (isFetching || document.hidden) return;
  isFetching = true;
  const blob = await backend.file("v1/live/picture").catch(() => null);
  const old = frameUrl;
  if (blob) frameUrl = URL.createObjectURL(blob);
  redraw();
  setTimeout(() => {
    if (blob && old) URL.revokeObjectURL(old);
    isFetching = false;
    redraw();
  }, FRAME_MS);
}

/** Why the camera is not keeping score, if there is a reason. */
export function cameraTrouble() {
  const { problem, camera, rings_px: rings } = state.live;
  if (camera === "reconnecting") return `The camera has dropped out. ${problem ?? ""}`;
  if (camera === "ended") return problem ?? "The video has ended.";
  return problem ?? (rings ? null : "Looking for the board. Its three rings must be in view.");
}

export function serverPicture() {
  refresh();
  return frameUrl && h("img", { src: frameUrl, alt: "What the camera sees" });
}

/** The fitted rings, to lay over the camera's picture. */
export function ringsOverlay() {
  const { image_size: size, rings_px: rings } = state.live;
  const path = size && rings && h("path", { class: "rings", d: rings.map(ringPath).join("") });
  return path && h("svg", { viewBox: `0 0 ${size.join(" ")}`, "aria-hidden": true }, path);
}

export function preview() {
  const trouble = cameraTrouble() ?? state.live.advice[0];
  return h(
    "figure",
    { class: "preview" },
    h("div", { class: "frame" }, serverPicture(), frameUrl && ringsOverlay()),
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
  if (!isWatched(match)) return [button("Start", act("start"), { class: "primary" })];
  return [
    isPaused(match) ? button("Resume", act("start"), { class: "primary" }) : button("Pause", act("pause")),
    button("End round", act("end_round")),
    discardButton(match),
  ];
}
