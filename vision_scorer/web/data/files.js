// Pictures and downloads, which come from the backend as files.

import { backend } from "../backend.js";
import { RETRY_MS, roundUrl } from "./cache.js";
import { notify, redraw } from "./state.js";

const MOST_PICTURES = 6; // held in memory; a screen shows one
const DOWNLOAD_MS = 60000; // time for the browser to read a download, after which it is freed

const pictures = new Map(); // by path, the last used last

/** @param {Round} round */
export const picturePath = (round) => `${roundUrl(round.match, round.id)}/picture?${round.picture.url.split("?")[1]}`;

/** An address that shows a round's picture, or undefined while it loads. */
export function pictureUrl(/** @type {Round} */ round) {
  const path = picturePath(round);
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

export function saveFile(/** @type {File} */ file) {
  const url = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href: url, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(url), DOWNLOAD_MS);
}

/** Save the file at `path` on this device, or show why it cannot be had. Resolves to whether it was saved. */
export async function download(/** @type {string} */ path) {
  try {
    saveFile(await backend.file(path));
    return true;
  } catch (error) {
    notify(error.message);
    return false;
  }
}
