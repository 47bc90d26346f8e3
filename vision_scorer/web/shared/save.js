// Handing a file to the person, by the share sheet or as a download. It imports nothing, so recovery.js can use it.

const DOWNLOAD_MS = 60000; // time for the browser to read a download, after which it is freed

/** What to say of each outcome. No browser tells a page whether a file reached the disk, so none says so. */
export const OUTCOME_TEXT = {
  downloading: "The download has started. Check that the file is among your downloads.",
  shared: "The file went to the share sheet. Check that it arrived where you sent it.",
  cancelled: "The share sheet was closed, so nothing was saved.",
  needsTap: "The file is ready, but not saved yet.",
  failed: "This phone would not share the file, so nothing was saved. Try again.",
};

/** @typedef {keyof typeof OUTCOME_TEXT} Outcome */

/** In an app on an iPhone's home screen, a download link saves nothing or opens a preview with no way back. */
const canDownload = () => !("standalone" in navigator && navigator.standalone && navigator.maxTouchPoints);

/** Chrome says yes to any file here, and refuses all but pictures, sound, video, text and PDF when they are shared. */
export const canShare = (/** @type {File} */ file) => Boolean(navigator.canShare?.({ files: [file] }));

/** @param {File} file @returns {Outcome} */
function startDownload(file) {
  if (!canDownload()) return "failed";
  const url = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href: url, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(url), DOWNLOAD_MS);
  return "downloading";
}

/**
 * Open the share sheet, or else download. A sheet opens only within seconds of a tap: unless `isFreshTap`, a refusal
 * gives "needsTap", and the caller shows a button that tries again with the same file.
 * @param {File} file @param {boolean} isFreshTap @returns {Promise<Outcome>}
 */
export async function share(file, isFreshTap) {
  if (!canShare(file)) return startDownload(file);
  try {
    await navigator.share({ files: [file] });
    return "shared";
  } catch ({ name }) {
    if (["AbortError", "InvalidStateError"].includes(name)) return "cancelled"; // closed, or another is open
    return name === "NotAllowedError" && !isFreshTap ? "needsTap" : startDownload(file);
  }
}

/** As `share`, but a download wherever that works. @type {typeof share} */
export const save = async (file, isFreshTap) => (canDownload() ? startDownload(file) : share(file, isFreshTap));
