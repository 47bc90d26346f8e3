// A time in footage, written as the report and the exports write it.

/** Seconds as H:MM:SS. */
export const clock = (/** @type {number} */ seconds) =>
  `${Math.floor(seconds / 3600)}:${new Date(seconds * 1000).toISOString().slice(14, 19)}`;
