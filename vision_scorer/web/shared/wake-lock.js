// Keeping the screen on. Browsers allow it only on HTTPS or localhost, and end it when the page is hidden.

const reasons = new Set();
let held = null; // a promise of the lock, or of nothing when the browser refuses

/** Hold the lock while any `reason` wants it. One that was refused or ended is asked for again at the next call. */
export function keepAwake(/** @type {boolean} */ isWanted, reason = "page") {
  if (isWanted) reasons.add(reason);
  else reasons.delete(reason);
  if (!reasons.size || document.hidden) {
    held?.then((lock) => lock?.release());
    held = null;
  } else if (!held && navigator.wakeLock) {
    const forget = () => void (held === request && (held = null));
    const request = navigator.wakeLock.request("screen").then((lock) => {
      lock.addEventListener("release", forget);
      return lock;
    }, forget);
    held = request;
  }
}
