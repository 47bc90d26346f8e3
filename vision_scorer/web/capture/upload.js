// From a tap on a camera button to a scored round: the photo's source, its screens, and the way out of each.

import { backend } from "../backend.js";
import { isClockCounting } from "../club/clock.js";
import { matchOf, roundOf } from "../data/cache.js";
import { redraw, state } from "../data/state.js";
import { newId, recall, thisTab } from "../data/storage.js";
import { isWatched } from "../shared/camera.js";
import { go, link, matchHash, roundHash, screen, unready } from "../shared/frame.js";
import { cameFrom, leaveFor } from "../shared/navigation.js";
import { names } from "../shared/parts.js";
import { button, emptyNote, h, icon, quietButton } from "../shared/view.js";
import { keepAwake } from "../shared/wake-lock.js";
import {
  addPhoto,
  captureHash,
  dropPhoto,
  dropSettledPhotos,
  hasFailedForGood,
  photoOf,
  previewOf,
  resumePhotos,
  score,
  targetOf,
  unscoredPhotos,
} from "./photos.js";
import { ringsScreen } from "./rings.js";
import { hasMixedSides, sidesScreen } from "./sides.js";
import { hasViewfinder, syncCamera, viewfinderScreen } from "./viewfinder.js";

const CAPTURE_ADDRESS = /^#\/match\/([\w-]+)\/(camera|photo|rings|sides)\/([\w-]+)$/;

let hasResumed = false;

// What the next photo is for. It is stored, because the camera app may evict the page.
/** @returns {PhotoTarget | undefined} */
const storedTarget = () => thisTab.recall("target");
const setTarget = (/** @type {PhotoTarget} */ target) => thisTab.remember("target", target);

/** @param {RoundKey} round */
const backHash = (round) => cameFrom() ?? (round.match === "quick" ? "#/" : matchHash(round.match));
const isCapturing = () => CAPTURE_ADDRESS.test(location.hash);

/** Show one of a round's capture screens. They share one history entry, so that Back leaves them all. */
const show = (/** @type {RoundKey} */ round, part) => (isCapturing() ? leaveFor : go)(captureHash(round, part));

function choose(/** @type {PhotoTarget} */ next, input) {
  setTarget(next);
  document.getElementById(input).click();
}

function capture(/** @type {PhotoTarget} */ next, input = "camera") {
  if (input !== "camera" || !hasViewfinder()) return choose(next, input);
  setTarget(next);
  show(next.round, "camera");
}

/** @param {RoundKey} round */
const newTarget = (round = null) => targetOf(round ?? { match: "quick", id: newId() }, recall("sides", 2));

/** Photograph a match's round, or else a new quick score. With "library", choose an existing photo. */
export const takePhoto = (/** @type {Round} */ round = null, input = "camera") => capture(newTarget(round), input);

/** Whether a new photo can take the place of this round's. */
export function canRetake(/** @type {Round} */ round) {
  const match = state.matches.get(round.match);
  return round.match === "quick" || (round.status === "open" && Boolean(match) && !isWatched(match));
}

/** Whether this tab holds the photo that the round was scored from, and may score it again. */
export const canRescore = (/** @type {Round} */ round) =>
  Boolean(round.picture) && canRetake(round) && photoOf(round)?.record.picture === round.picture.url;

export const tapRings = (/** @type {RoundKey} */ round) => show(round, "rings");

export const SORT_SIDES = "Sort the colours";
export const tapSides = (/** @type {RoundKey} */ round) => show(round, "sides");

/** Whether to offer tapping each side's disc under the thumb, and not among the further actions. */
export const offersSides = (/** @type {Round} */ round) => canRescore(round) && hasMixedSides(round);

/** The ways to settle a round's doubts that are not among the answers to its `question`, if it has one. */
export function remedies(/** @type {Round} */ round, /** @type {Question} */ question) {
  const buttons = [
    offersSides(round) && button(SORT_SIDES, () => tapSides(round)),
    question?.retake && canRetake(round) && button([icon("camera"), "Take it again"], () => takePhoto(round)),
    question?.rings && canRescore(round) && button("Tap the rings", () => tapRings(round)),
  ];
  return buttons.some(Boolean) && h("div", { class: "row remedies" }, buttons);
}

export async function watchForPhotos() {
  for (const input of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("#camera, #library"))) {
    input.onchange = () => {
      const [file] = input.files;
      if (!file) return;
      const target = storedTarget() ?? newTarget();
      addPhoto(target, file);
      show(target.round, "photo");
      input.value = "";
    };
  }
  document.addEventListener("visibilitychange", syncDevices);
  await resumePhotos();
  hasResumed = true;
  redraw();
}

/** Call after each drawing: run the camera, and keep the screen awake, only while they are needed. */
export function syncDevices() {
  syncCamera();
  const match = state.matches.get(location.hash.split("/")[2]);
  keepAwake(isClockCounting() || (Boolean(match) && !match.finished));
}

function progressWords(/** @type {Photo} */ { delay, share, isStored }) {
  if (delay === "busy") return "The scorer is busy. Yours is next…";
  if (delay) {
    const cause = backend.kind === "server" ? "No connection." : "The scorer is not ready.";
    const advice = isStored ? "The photo is kept, and" : "Leave this page open, and the photo";
    return `${cause} ${advice} will be scored as soon as it can be.`;
  }
  if (share >= 1) return "Reading the board…";
  const words = backend.kind === "server" ? "Sending the photo…" : "Getting the scorer ready…";
  return `${words} ${Math.round(100 * share)}%`;
}

/** The scorer's own words, less its advice on marking the board, for which the page has a button.
 * @param {Problem} problem */
const failureWords = ({ code, message }) => (code === "no_board" ? message.replace(/ If it is,.*/, "") : message);

/** The target for another try. It has the newest revision only once that has been seen or reported. */
function nextTarget(/** @type {Photo} */ { record: { round, sides, revision, picture, error } }) {
  const known = (picture || error?.code === "stale") && roundOf(round.match, round.id);
  return known?.sides ? targetOf(known) : { round, sides, revision };
}

function rescore(/** @type {Photo} */ photo, changes = {}) {
  score(photo, { ...nextTarget(photo), editId: newId(), resumes: 0, ...changes });
  show(photo.record.round, "photo");
}

/** Score the photo by the tapped discs. A match has its own number of sides, so another makes a quick score. */
function rescoreBySides(/** @type {Photo} */ photo, /** @type {Round} */ round, sides, sideDiscs) {
  if (round.match === "quick") return rescore(photo, { sides, sideDiscs });
  if (sides === round.sides.length) return rescore(photo, { sideDiscs });
  const target = { ...newTarget(), sides, sideDiscs, hint: photo.record.hint };
  addPhoto(target, photo.file);
  show(target.round, "photo");
}

function photoScreen(/** @type {Bar} */ bar, /** @type {Photo} */ photo) {
  const { round, error, hint, sideDiscs } = photo.record;
  const next = nextTarget(photo);
  const preview = error?.code === "unreadable" ? {} : previewOf(photo);
  const again = () => capture(next);
  const typeIn = () => leaveFor(`${roundHash(round.match, round.id)}/type`);
  const ways = [
    round.match !== "quick" && quietButton("Type it in", typeIn),
    quietButton("Drop the photo", () => (dropPhoto(photo), leaveFor(backHash(round)))),
  ];
  const picture = preview.url && h("img", { class: "pending", src: preview.url, alt: "Your photo" });
  if (!error) {
    const isMeasured = photo.share < 1;
    return screen({ ...bar, title: "Scoring" }, picture, [
      h("p", { class: "progress-words", role: "status" }, progressWords(photo)),
      h("progress", { key: String(isMeasured), "aria-label": "Scoring", ...(isMeasured && { value: photo.share }) }),
      h("div", { class: "row" }, quietButton("Retake", again), ways),
    ]);
  }
  const hasBadDiscs = error.code === "bad_option" && sideDiscs;
  const needsRings = error.code === "no_board" || (error.code === "bad_option" && hint && !hasBadDiscs);
  // A quick score that was to be made from a match's photo has no round yet, so its discs are tapped in the match's.
  const hasRound = hasBadDiscs && roundOf(round.match, round.id)?.picture;
  const tapAgain = () => (hasRound ? tapSides(round) : (dropPhoto(photo), leaveFor(backHash(round))));
  const retry = error.code === "stale" ? "Use it anyway" : "Try again";
  return screen(
    { ...bar, title: error.code === "no_board" ? "No board found" : "That photo was not scored" },
    [h("p", { role: "alert" }, failureWords(error)), picture],
    [
      button([icon("camera"), "Take it again"], again, { class: "primary" }),
      hasBadDiscs && button("Tap other discs", tapAgain),
      needsRings && button("Tap the rings", () => tapRings(round)),
      !hasFailedForGood(photo) && button(retry, () => rescore(photo)),
      h("div", { class: "row" }, ways),
    ],
  );
}

/** The viewfinder, a photo on its way or the tapping of its rings or discs; null when the address is none of those. */
export function captureScreen() {
  dropSettledPhotos();
  const [, matchId, part, id] = CAPTURE_ADDRESS.exec(location.hash) ?? [];
  if (!part) return null;
  const round = { match: matchId, id };
  const match = matchId === "quick" ? null : matchOf(matchId);
  const bar = { subtitle: match?.sides && names(match), back: backHash(round) };
  if (part === "camera") {
    const next = storedTarget()?.round.id === id ? storedTarget() : newTarget(round);
    const onphoto = (file) => {
      addPhoto(next, file);
      if (location.hash === captureHash(round, "camera")) show(round, "photo");
    };
    return viewfinderScreen({ ...bar, title: "Frame the board" }, onphoto, (input) => choose(next, input));
  }
  const photo = photoOf(round);
  const back = photo?.record.error ? captureHash(round, "photo") : bar.back;
  if (photo && part === "rings") {
    const ondone = (hint) => rescore(photo, { hint, sideDiscs: null });
    return ringsScreen({ ...bar, title: "Tap the rings", back }, photo, ondone);
  }
  const read = photo && part === "sides" ? roundOf(matchId, id) : null;
  if (read === undefined) return unready();
  if (read?.picture) {
    const ondone = (sides, discs) => rescoreBySides(photo, read, sides, discs);
    return sidesScreen({ ...bar, title: SORT_SIDES, back }, read, ondone);
  }
  if (photo && !photo.record.picture) return photoScreen(bar, photo);
  const known = hasResumed && roundOf(matchId, id); // scored by now, perhaps by another tab, or else dropped
  if (!known) return unready();
  return screen(
    { ...bar, title: "Crokinole" },
    emptyNote("No photo is waiting here."),
    known.picture && link("See the round", roundHash(matchId, id), "primary"),
  );
}

/** One link for all of `photos`, which opens the newest. */
function banner(/** @type {Photo[]} */ photos, /** @type {string[]} */ [ofOne, ofSeveral]) {
  const { round } = photos.at(-1).record;
  const match = state.matches.get(round.match);
  const subject = match ? `A photo of ${names(match)}` : "A photo";
  const words = photos.length > 1 ? `${photos.length} photos ${ofSeveral}` : `${subject} ${ofOne}`;
  return link([h("bdi", {}, words), icon("next")], captureHash(round, "photo"), "alert");
}

/** A banner for the photos that are being scored and one for those that failed, on every screen but theirs. */
export function photoBanners() {
  const photos = isCapturing() ? [] : unscoredPhotos();
  const [failed, waiting] = [true, false].map((is) => photos.filter((photo) => Boolean(photo.record.error) === is));
  const drop = () => (failed.forEach(dropPhoto), redraw());
  return [
    waiting.length > 0 && h("div", { class: "photo-banner" }, banner(waiting, ["is being scored", "are being scored"])),
    failed.length > 0 &&
      h(
        "div",
        { class: "photo-banner" },
        banner(failed, ["was not scored", "were not scored"]),
        quietButton("Drop", drop),
      ),
  ];
}
