// Which match a scoreboard or an overlay shows.

import { matchOf } from "./cache.js";
import { state } from "./state.js";

export const option = (name) => new URLSearchParams(location.search).get(name);

/** The match named in the address, or else the one that the camera is watching, or else the latest. */
export function followedMatch() {
  const watched = ["playing", "paused"].includes(state.live?.state) && state.live.match;
  const id = option("match")?.replace(/[^\w-]/g, "") || watched || state.latest;
  const match = id && matchOf(id);
  return match && !match.error ? match : null;
}

const FOUL_MS = 4000;
let foul = null;

/** Listeners for the event stream, which keep the latest foul on show for a few seconds. */
export const foulListeners = (redraw) => ({
  shot(shot) {
    foul = shot.valid === false ? shot : null;
    setTimeout(() => foul === shot && ((foul = null), redraw()), FOUL_MS);
  },
});

export function foulWords(match) {
  if (option("fouls") !== "1" || foul?.match !== match.id) return null;
  return foul.side === null
    ? "That looked like a foul"
    : `That looked like a foul by ${match.sides[foul.side].name}`;
}
