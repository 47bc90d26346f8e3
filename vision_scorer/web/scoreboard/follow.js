// What a scoreboard and an overlay both show: which match, which round's figures, and fouls.

import { matchOf, roundOf } from "../data/cache.js";
import { redraw, state } from "../data/state.js";
import { isWatched } from "../shared/camera.js";
import { hasAgreedDiscs } from "../shared/parts.js";

export const option = (/** @type {string} */ name) => new URLSearchParams(location.search).get(name);

/** The match named in the address, or else the one that the camera is watching, or else the latest. */
export function followedMatch() {
  const watched = ["playing", "paused"].includes(state.live?.state) && state.live.match;
  const id = option("match")?.replace(/[^\w-]/g, "") || watched || state.latest;
  const match = id ? matchOf(id) : null;
  return match && !match.error ? match : null;
}

/**
 * The figures beside the match score, each a list by side or null. Until the open round has a reading or a 20,
 * they are the last round's. `round` is the one that they describe.
 */
export function roundFigures(/** @type {Match} */ match) {
  const open = match.open_round;
  const last = match.rounds.findLast((each) => each.counts);
  const lastRound = last && roundOf(match.id, last.id);
  const isUnderWay = open?.reading || open?.set_aside.some(Boolean);
  const round = isUnderWay ? open : lastRound?.sides && lastRound;
  const allDiscs = open && isWatched(match) ? match.sides.map(() => match.format.discs) : null;
  const learntLeft = open && isWatched(match) ? state.live?.discs_left : null;
  return {
    round,
    isBetweenRounds: Boolean(last) && !isUnderWay,
    totalsLabel: round && round !== open ? "Last round" : "This round",
    totals: round?.totals ?? null,
    twentiesLabel: match.finished ? "20s in all" : "20s",
    twenties: (match.finished ? match : (round ?? open ?? match)).twenties,
    left: hasAgreedDiscs(match.format) ? (open?.discs_left ?? allDiscs) : learntLeft,
  };
}

const FOUL_MS = 4000;
let foul = null;

/** Listeners for the event stream, which keep the latest foul on show for a few seconds. */
export const foulListeners = {
  shot(shot) {
    foul = shot.valid === false ? shot : null;
    setTimeout(() => foul === shot && ((foul = null), redraw()), FOUL_MS);
  },
};

export function foulWords(/** @type {Match} */ match) {
  if (option("fouls") !== "1" || foul?.match !== match.id) return null;
  return foul.side === null ? "That looked like a foul" : `That looked like a foul by ${match.sides[foul.side].name}`;
}
