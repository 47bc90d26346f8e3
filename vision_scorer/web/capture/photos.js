// This tab's photos, each bound to one round: scoring them, trying again, and dropping them when done.

import { backend } from "../backend.js";
import { accept, matchOf, roundOf, roundUrl } from "../data/cache.js";
import { pause } from "../data/outbox.js";
import { notify, redraw, state } from "../data/state.js";
import { newId } from "../data/storage.js";
import { go, matchHash, roundHash } from "../shared/frame.js";
import { leaveFor } from "../shared/navigation.js";
import { redrawUnprompted } from "../shared/taps.js";
import { claimAbandonedPhotos, claimPhotos, deletePhoto, photoKey, savePhoto, updatePhoto } from "./photo-store.js";

const RETRY_S = 2;
const SILENCE_MS = 60000; // with no progress and no answer for this long, a connection is dead
const RETRIED_STATUSES = [401, 408, 502, 504]; // the request never reached the scorer whole
const MOST_RESUMES = 2; // in the app, where scoring a photo may be what closed the page
const CLOSED = "The app closed while it scored this photo, perhaps for lack of memory. Try again, or take another.";
const LASTING_CODES = ["unreadable", "too_large", "no_board", "bad_option"];
const BUSY_STATUS = 503;
const ANSWERED_LIFE_MS = 24 * 3600 * 1000; // or every match that is left unfinished would hold a photo for ever

/** @type {Map<string, Photo>} by round */
const photos = new Map();
// So that a retake may overwrite the photo before it. Not the outbox's id: the two are not sent in order.
const screen = newId();

export const photoOf = (/** @type {RoundKey} */ round) => photos.get(photoKey(round));
export const unscoredPhotos = () => [...photos.values()].filter((photo) => !photo.record.picture);

/** The address of a round's "camera", "photo", "rings" or "sides" screen.
 * @param {RoundKey} round @param {string} part */
export const captureHash = (round, part) => `${matchHash(round.match)}/${part}/${round.id}`;
const isOnScreen = (/** @type {Photo} */ { record }) => location.hash === captureHash(record.round, "photo");

/** Whether a photo has failed in a way that another try would too. */
export const hasFailedForGood = (/** @type {Photo} */ photo) => LASTING_CODES.includes(photo.record.error?.code);

/** Score `file` for `target.round`, in place of any earlier photo of that round, or quick one that is done with. */
export function addPhoto(/** @type {PhotoTarget} */ target, /** @type {File} */ file) {
  const needsRings = (/** @type {RoundKey} */ { match, id }) =>
    roundOf(match, id)?.questions?.some(({ rings }) => rings);
  for (const earlier of photos.values()) {
    const { round, picture } = earlier.record;
    if (round.match !== "quick" || earlier === photoOf(target.round)) continue;
    if (picture ? !needsRings(round) : hasFailedForGood(earlier)) dropPhoto(earlier);
  }
  const photo = hold(
    { ...target, id: newId(), editId: newId(), screen, takenMs: Date.now(), ring: "outer", points: [] },
    file,
  );
  photo.saving = savePhoto(photo.record, file).then((isStored) => (photo.isStored = isStored));
  score(photo);
}

function hold(/** @type {PhotoRecord} */ record, /** @type {File} */ file) {
  const earlier = photoOf(record.round);
  if (earlier) release(earlier);
  const photo = { record, file, share: 0 };
  photos.set(photoKey(record.round), photo);
  return photo;
}

function release(/** @type {Photo} */ photo) {
  photo.attempt?.abort();
  URL.revokeObjectURL(photo.preview?.url);
  photos.delete(photoKey(photo.record.round));
}

export async function dropPhoto(/** @type {Photo} */ photo) {
  release(photo);
  await photo.saving;
  await deletePhoto(photo.record);
}

/** Drop a round's photo, if this tab holds one. */
export const forgetPhoto = (/** @type {RoundKey} */ round) => photoOf(round) && dropPhoto(photoOf(round));

/** Change a photo's record. Resolves to false when another tab has taken the photo over or replaced it. */
export async function changePhoto(/** @type {Photo} */ photo, changes) {
  Object.assign(photo.record, changes);
  if (changes.error || changes.picture) redrawUnprompted();
  else redraw();
  await photo.saving;
  return !photo.isStored || (await updatePhoto(photo.record)) !== false;
}

/** What a photo of `round` is to be scored with, as things stand on the screen. */
export function targetOf(/** @type {RoundKey & Partial<Round>} */ round, /** @type {number} */ sides = null) {
  return {
    round: { match: round.match, id: round.id },
    sides: round.match === "quick" ? (round.sides?.length ?? sides) : null,
    revision: round.revision ?? state.matches.get(round.match)?.revision,
  };
}

/** Send `photo` to the scorer, with these changes to its record, until the scorer answers. */
export async function score(/** @type {Photo} */ photo, changes = {}) {
  photo.attempt?.abort();
  const attempt = (photo.attempt = new AbortController());
  const update = (status) => (Object.assign(photo, status), redraw());
  photo.delay = null;
  while (!attempt.signal.aborted) {
    photo.share = 0;
    const isOwned = await changePhoto(photo, { ...changes, error: null, picture: null });
    if (attempt.signal.aborted) return;
    if (!isOwned) return (release(photo), redraw());
    const reply = await put(photo, attempt.signal, (share) => update({ share, delay: null }));
    if (attempt.signal.aborted) return;
    if (reply?.status === 200) return scored(photo, reply.answer);
    const isBusy = reply?.status === BUSY_STATUS;
    if (reply && !isBusy && !RETRIED_STATUSES.includes(reply.status))
      return void changePhoto(photo, { error: reply.answer.error });
    update({ delay: isBusy ? "busy" : "unreachable" });
    await pause(1000 * (reply?.retryAfterS ?? RETRY_S));
  }
}

/** One try. Resolves to the backend's reply, or to null when there is none. */
async function put(/** @type {Photo} */ { record, file }, /** @type {AbortSignal} */ signal, onprogress) {
  const request = new AbortController();
  const abort = () => request.abort();
  let watchdog;
  const expectProgress = () => {
    clearTimeout(watchdog);
    if (backend.kind === "server") watchdog = setTimeout(abort, SILENCE_MS); // the app may load slowly
  };
  const { round, sides, revision, hint = [], sideDiscs = [] } = record;
  const fields = { sides, revision, screen: record.screen, edit_id: record.editId, point: hint, side_disc: sideDiscs };
  const options = { signal: request.signal, onprogress: (share) => (expectProgress(), onprogress(share)) };
  signal.addEventListener("abort", abort);
  expectProgress();
  const reply = await backend
    .putPhoto(`${roundUrl(round.match, round.id)}/photo`, file, fields, options)
    .catch(() => null);
  clearTimeout(watchdog);
  signal.removeEventListener("abort", abort);
  return reply;
}

function scored(/** @type {Photo} */ photo, answer) {
  const { round } = answer;
  const hash = roundHash(round.match, round.id);
  accept(answer);
  if (isOnScreen(photo)) leaveFor(hash);
  else if (location.hash !== hash) notify("The photo is scored.", ["See it", () => go(hash)]);
  if (round.picture) changePhoto(photo, { picture: round.picture.url });
  else dropPhoto(photo); // the answer to a retry, after the photo was dropped on another screen
}

const isPlayed = (/** @type {Match} */ match, id) => Boolean(match?.rounds?.some((round) => round.id === id));

/** Whether a photo that has had its answer is of no more use: it is old, or its round is over or gone. */
function isSettled(/** @type {PhotoRecord} */ { round: { match: matchId, id }, takenMs, error }) {
  if (Date.now() - takenMs > ANSWERED_LIFE_MS) return true;
  if (matchId === "quick") return !error && Boolean(roundOf(matchId, id)?.error);
  const match = matchOf(matchId);
  return Boolean(match) && (Boolean(match.error) || match.finished || isPlayed(match, id));
}

/** Drop the photos whose rounds have been settled, on this screen or another. */
export function dropSettledPhotos() {
  for (const photo of photos.values()) {
    const { round, picture, error } = photo.record;
    if (!picture && round.match !== "quick" && isPlayed(matchOf(round.match), round.id)) {
      dropPhoto(photo);
      notify("That round is in already, so its waiting photo was dropped.");
    } else if ((picture || (error && !isOnScreen(photo))) && isSettled(photo.record)) dropPhoto(photo);
  }
}

/** `{url, size}` to show the photo upright, `{error}` when it cannot be shown, or `{}` while it loads. */
export function previewOf(/** @type {Photo} */ photo) {
  if (!photo.preview) {
    photo.preview = {};
    const show = (preview) => {
      photo.preview = preview;
      if (photoOf(photo.record.round) !== photo) URL.revokeObjectURL(preview.url);
      redraw();
    };
    loadPreview(photo.file).then(show, (error) => show({ error: error.message }));
  }
  return photo.preview;
}

async function loadPreview(/** @type {File} */ file) {
  const picture = new Image();
  const canShow = await new Promise((resolve) => {
    const src = URL.createObjectURL(file);
    Object.assign(picture, { onload: () => resolve(true), onerror: () => resolve(false), src });
  });
  if (canShow) return { url: picture.src, size: [picture.naturalWidth, picture.naturalHeight] };
  URL.revokeObjectURL(picture.src);
  const { blob, size } = await backend.preview(file);
  return { url: URL.createObjectURL(blob), size };
}

function resume(claimed) {
  for (const { record, file } of claimed) {
    const photo = Object.assign(hold(record, file), { isStored: true });
    if (record.error || record.picture) continue;
    const resumes = backend.kind === "app" ? (record.resumes ?? 0) + 1 : 0;
    if (resumes <= MOST_RESUMES) score(photo, { resumes });
    else changePhoto(photo, { resumes: 0, error: { code: "failed", message: CLOSED } });
  }
  redraw();
}

/** Take up the photo of the round on screen, and from then on any that a closed tab leaves behind. */
export async function resumePhotos() {
  const resumeAbandoned = async () => document.hidden || resume(await claimAbandonedPhotos());
  resume(await claimPhotos(({ round }) => location.hash.endsWith(`/${round.id}`)));
  document.addEventListener("visibilitychange", resumeAbandoned);
  resumeAbandoned();
}
