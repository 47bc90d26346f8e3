// Leaving a screen so that the browser's Back and the page's agree, and neither reopens a closed form.
// Each history entry records the address that it was opened from.

let isGoingBack = false;

/** The address of the screen before this one; null when the page was opened here. */
export const cameFrom = () => history.state?.from ?? null;

/** Show the screen at `hash`, and take this one off the way back. */
export function leaveFor(/** @type {string} */ hash) {
  const from = cameFrom();
  if (isGoingBack || hash === location.hash) return;
  if (from === hash) {
    isGoingBack = true;
    history.back();
  } else {
    location.replace(hash);
    history.replaceState({ from }, "");
  }
}

/** As `leaveFor`, for a screen that is being drawn: once that is done, if it is still on show, after `prepare`. */
export function redirect(/** @type {string} */ hash, /** @type {() => unknown} */ prepare = () => {}) {
  const here = location.hash;
  queueMicrotask(() => {
    if (location.hash !== here) return;
    prepare();
    leaveFor(hash);
  });
}

export function recordHistory() {
  const record = (from) => history.state ?? history.replaceState({ from }, "");
  record(null);
  history.scrollRestoration = "manual"; // every screen opens at its top, where the score is
  addEventListener("hashchange", ({ oldURL }) => {
    isGoingBack = false;
    record(new URL(oldURL).hash || "#/");
  });
}
