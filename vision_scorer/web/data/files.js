// Pictures and downloads, which come from the backend as files.

import { backend } from "../backend.js";
import { OUTCOME_TEXT, save, share } from "../shared/save.js";
import { RETRY_MS, roundUrl } from "./cache.js";
import { notify, redraw } from "./state.js";

const MOST_PICTURES = 6; // held in memory; a screen shows one

const pictures = new Map(); // by path, the last used last

/** @param {Round} round */
export const picturePath = (round) => `${roundUrl(round.match, round.id)}/picture?${round.picture.url.split("?")[1]}`;

/** @param {Round} round */
export const pictureUrl = (round) => imageUrl(picturePath(round));

/** An address that shows the picture at `path`, or undefined while it loads. */
export function imageUrl(/** @type {string} */ path) {
  const picture = pictures.get(path) ?? loadPicture(path);
  pictures.delete(path);
  pictures.set(path, picture);
  for (const [oldPath, old] of [...pictures].slice(0, -MOST_PICTURES)) {
    URL.revokeObjectURL(old.url);
    pictures.delete(oldPath);
  }
  return picture.url;
}

function loadPicture(path) {
  const picture = {};
  backend.file(path).then(
    (file) => {
      if (pictures.get(path) === picture) picture.url = URL.createObjectURL(file);
      redraw();
    },
    () => setTimeout(() => (pictures.delete(path), redraw()), RETRY_MS),
  );
  return picture;
}

/** Say so when nothing came of it, and ask for a new tap when the last is too old for a share sheet. */
async function offer(/** @type {typeof save} */ handOver, /** @type {File} */ file, isFreshTap) {
  const outcome = await handOver(file, isFreshTap);
  if (outcome === "failed") notify(OUTCOME_TEXT.failed);
  if (outcome === "needsTap") notify(OUTCOME_TEXT.needsTap, ["Share it", () => offer(handOver, file, true)]);
}

export const saveFile = (/** @type {File} */ file) => offer(save, file, false);
export const shareFile = (/** @type {File} */ file) => offer(share, file, false);

/** Save the file at `path` on this device, or show why it cannot be had. */
export const download = (/** @type {string} */ path) =>
  backend.file(path).then(saveFile, (error) => notify(error.message));
