// This phone as a table's camera. Once chosen, it sends from every screen of its tab until it is stopped or replaced.

import { backend } from "../backend.js";
import { sendNow } from "../data/send.js";
import { redraw } from "../data/state.js";
import { newId, recall, remember, thisTab } from "../data/storage.js";
import { tableCameraUrl } from "../shared/camera.js";
import { closeCamera, deviceTrouble } from "../watch/device-camera.js";
import { sendVideo } from "./send-video.js";

const TIMEOUT_MS = 5000;
const REFUSED_MS = 3000; // between tries after a refusal that may be lifted, as by adding a play-off
const [FORBIDDEN, SERVER_ERROR] = [403, 500];
const FINAL_REFUSALS = [404, 409]; // the table is gone, or is not this phone's to film
const OFFLINE = "No connection to the scorer, so play is not being scored. This carries on by itself.";
export const UNSUPPORTED = "This browser cannot send video. Update it, or use another phone as the camera.";

let takesOver = false; // until the scorer has taken a piece. A reload forgets it
/** @type {string} */
let trouble = null;
/** @type {TablePlace & Problem} */
let refusal = null; // until the person leaves the screen that says so
let sending = Promise.resolve(); // until the last request has ended

addEventListener("hashchange", ({ oldURL }) => oldURL.endsWith("/watch") && (refusal = null));

/** The table whose camera this tab is, or null. @returns {TablePlace} */
export const filmedTable = () => thisTab.recall("filming", null);

const isSame = (/** @type {TablePlace} */ one, /** @type {TablePlace} */ other) =>
  one?.event === other.event && one.table === other.table;

export const isFilming = (/** @type {TablePlace} */ place) => isSame(filmedTable(), place);

/** Why the video is not reaching the scorer, or null. It goes on trying. */
export const sendingTrouble = () => trouble;

/** Why this tab has given up being a table's camera, or null. */
export const refusalAt = (/** @type {TablePlace} */ place) => (isSame(refusal, place) ? refusal : null);

/** The browser's tabs share one name, as only one of them has the camera. */
function videoUrl(/** @type {TablePlace} */ { event, table }, query = {}) {
  if (!recall("sender")) remember("sender", newId());
  return `${tableCameraUrl(event, table)}/video?${new URLSearchParams({ sender: recall("sender"), ...query })}`;
}

function setFilmed(/** @type {TablePlace} */ place) {
  thisTab.remember("filming", place);
  trouble = refusal = null;
  closeCamera();
}

/** Stop, and tell the scorer once no piece is on its way, as a late one would make this phone the camera again. */
export async function stopFilming() {
  const place = deviceTrouble() === "elsewhere" ? null : filmedTable(); // another tab's video is left alone
  setFilmed(null);
  await sending;
  // A finished event's code can change nothing, and then the scorer drops a silent phone by itself.
  if (place && !isFilming(place)) await sendNow("DELETE", videoUrl(place), undefined, { forbidden: () => null });
}

/** Be this table's camera from the next drawing on. With `takeOver`, in place of another phone. */
export function startFilming(/** @type {TablePlace} */ place, takeOver = false) {
  if (isFilming(place)) return;
  stopFilming();
  setFilmed(place);
  takesOver = takeOver;
}

/** Only a tap starts it again, so two phones never take a table from each other in turn. */
function giveUp(/** @type {TablePlace} */ place, /** @type {Problem} */ problem) {
  setFilmed(null);
  refusal = { ...place, ...problem };
  redraw();
}

function showTrouble(/** @type {string} */ words) {
  if (trouble === words) return;
  trouble = words;
  redraw();
}

/** Send the stream that `video` plays to the filmed table. Returns a function that stops. */
export function feedTable(/** @type {HTMLVideoElement} */ video) {
  const [place, stopping] = [filmedTable(), new AbortController()];
  let refusedUntilMs = 0;

  async function post(/** @type {number} */ piece, /** @type {Blob} */ ivf) {
    if (performance.now() < refusedUntilMs) return null;
    const url = videoUrl(place, { piece, take_over: takesOver });
    const reply = await backend.sendFile(url, ivf, { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => null);
    if (stopping.signal.aborted) return null;
    const error = reply?.answer.error;
    if (!reply) showTrouble(OFFLINE);
    else if (FINAL_REFUSALS.includes(reply.status)) giveUp(place, error);
    else if (error) {
      if (reply.status < SERVER_ERROR) refusedUntilMs = performance.now() + REFUSED_MS;
      showTrouble(reply.status === FORBIDDEN ? `The camera is waiting. ${error.message}` : error.message);
    } else {
      takesOver = false;
      showTrouble(null);
      return reply.answer;
    }
    return null;
  }

  const onunsupported = () => giveUp(place, { code: "unsupported", message: UNSUPPORTED });
  sending = sendVideo(video, { post, onunsupported }, stopping.signal);
  return () => stopping.abort();
}
