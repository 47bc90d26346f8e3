// Plays stretches of footage one after another, in a loop.
//
// It plays the file itself where the browser can, and otherwise short clips that the server cuts.

import { backend } from "../backend.js";
import { redraw } from "../data/state.js";
import { clock } from "../shared/footage-time.js";
import { h } from "../shared/view.js";

const CLIP_S = 10; // the longest that is asked for, so that the wait for one is short
const SLOW_RATE = 0.35;
const END_MARGIN_S = 0.05; // a file's last frame comes a little before its stated end

/** @typedef {DeskStretch & {isClip: boolean, number: number}} Piece `number` is its stretch's. */

const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
const unplayable = new Set(); // of files
const requested = new Set(); // of clips' addresses

export const player = { isPaused: false, isSlow: false, problem: "" };
let stretches = /** @type {DeskStretch[]} */ ([]);
let piece = /** @type {Piece} */ (null);

function address(/** @type {Piece} */ { file, start_s, end_s, isClip }) {
  const query = new URLSearchParams(isClip ? { file, start_s: `${start_s}`, end_s: `${end_s}` } : { file });
  return `v1/desk/${isClip ? "clip" : "footage"}?${query}`;
}

/** @returns {Piece} The one that holds `timeS` in that stretch. */
function pieceAt(/** @type {DeskStretch} */ stretch, /** @type {number} */ number, timeS = stretch.start_s) {
  if (!unplayable.has(stretch.file)) return { ...stretch, isClip: false, number };
  const count = Math.ceil((stretch.end_s - stretch.start_s) / CLIP_S);
  const index = Math.min(count - 1, Math.floor((timeS - stretch.start_s + END_MARGIN_S) / CLIP_S));
  const start_s = stretch.start_s + index * CLIP_S;
  return { ...stretch, start_s, end_s: Math.min(stretch.end_s, start_s + CLIP_S), isClip: true, number };
}

function followingPiece() {
  const stretch = stretches[piece.number];
  if (piece.end_s < stretch.end_s) return pieceAt(stretch, piece.number, piece.end_s);
  const number = (piece.number + 1) % stretches.length;
  return pieceAt(stretches[number], number);
}

function prepare(/** @type {Piece} */ coming) {
  if (!coming.isClip || requested.has(address(coming))) return;
  requested.add(address(coming));
  fetch(address(coming), { headers: { Range: "bytes=0-0" } }).catch(() => {});
}

/** Have the server cut what will be wanted next, once the footage on show is playing. */
export const prepareStretch = (/** @type {DeskStretch} */ stretch) =>
  stretch && video.readyState >= video.HAVE_CURRENT_DATA && prepare(pieceAt(stretch, 0));

function resume() {
  video.defaultPlaybackRate = video.playbackRate = player.isSlow ? SLOW_RATE : 1;
  if (player.isPaused || !piece) video.pause();
  else video.play().catch(() => {}); // refused when another piece is started first
}

function start(/** @type {Piece} */ next, timeS = next.start_s) {
  piece = next;
  player.problem = "";
  if (video.getAttribute("src") !== address(piece) || video.error) video.src = address(piece);
  video.currentTime = timeS - (piece.isClip ? piece.start_s : 0);
  resume();
}

/** The file on show and the time in it, or null. */
export const position = () =>
  piece && { file: piece.file, timeS: video.currentTime + (piece.isClip ? piece.start_s : 0) };

/** Go to a time in the stretch on show. */
export function seek(/** @type {number} */ timeS) {
  const stretch = stretches[piece.number];
  const within = Math.max(stretch.start_s, Math.min(timeS, stretch.end_s));
  start(pieceAt(stretch, piece.number, within), within);
}

export function toggle(/** @type {"isPaused" | "isSlow"} */ setting) {
  player[setting] = !player[setting];
  resume();
  redraw();
}

/** Loop these, from `timeS` in the first. Asking for the same again changes nothing, and none stops the video. */
export function play(/** @type {DeskStretch[]} */ wanted, /** @type {number} */ timeS = undefined) {
  if (JSON.stringify(wanted) === JSON.stringify(stretches)) return;
  [stretches, piece, player.isPaused] = [wanted, null, false];
  if (wanted.length) start(pieceAt(wanted[0], 0, timeS), timeS);
  else resume();
}

async function fallBack() {
  if (!piece) return;
  const failed = piece;
  if (!failed.isClip) {
    const timeS = Math.max(failed.start_s, position().timeS);
    unplayable.add(failed.file);
    return start(pieceAt(stretches[failed.number], failed.number, timeS), timeS);
  }
  const refusal = await backend.request("GET", address(failed)).catch(() => null);
  if (piece === failed) player.problem = refusal?.answer.error.message ?? "The video cannot be played here.";
  redraw();
}

/** Try again after a failure, which may have been the connection's and not the file's. */
export function retry() {
  unplayable.clear();
  if (piece) seek(position().timeS);
}

video.onerror = fallBack;
video.onloadedmetadata = () => video.videoWidth || fallBack(); // a browser may play only the sound
video.onloadeddata = () => (piece && prepare(followingPiece()), redraw());
video.onended = () => piece && !player.isPaused && start(followingPiece());
video.ontimeupdate = () => {
  if (piece && !piece.isClip && !player.isPaused && video.currentTime >= piece.end_s) start(followingPiece());
  redraw();
};
video.onclick = () => toggle("isPaused");

/** The video with its time line, on which `marks` are the moments of its file to point out. */
export function playerView(/** @type {DeskStretch[]} */ marks) {
  const { start_s, end_s, file } = stretches[piece.number];
  const { timeS } = position();
  const share = (/** @type {number} */ seconds) => `${(100 * (seconds - start_s)) / (end_s - start_s)}%`;
  const mark = (/** @type {DeskStretch} */ each) =>
    h("i", { style: { left: share(each.start_s), width: share(start_s + each.end_s - each.start_s) } });
  const isLoading = video.readyState < video.HAVE_METADATA;
  const caption = player.problem || (isLoading ? "Preparing the video…" : player.isPaused && "Paused");
  const slider = { type: "range", min: start_s, max: end_s, step: "any", value: timeS, tabindex: -1 };
  return [
    h(
      "div",
      { class: "screen" },
      h("div", { ref: (holder) => holder && !holder.contains(video) && (holder.append(video), resume()) }),
      caption && h("p", { class: player.problem ? "caption" : "caption delayed" }, caption),
    ),
    h(
      "div",
      { class: "time-line" },
      h("output", { "aria-label": "Time in the video", "aria-live": "off" }, clock(timeS)),
      h(
        "div",
        {},
        marks.filter((each) => each.file === file).map(mark),
        h("input", { ...slider, "aria-label": "Seek", oninput: ({ target }) => seek(target.valueAsNumber) }),
      ),
      stretches.length > 1 && h("span", {}, `${piece.number + 1} of ${stretches.length}`),
    ),
  ];
}
