// What a scoreboard and an overlay both show: which round's figures, and fouls.

import { roundOf } from "../data/cache.js";
import { redraw } from "../data/state.js";
import { cameraWatching, isWatched } from "../shared/camera.js";
import { hasAgreedDiscs } from "../shared/parts.js";

export const option = (/** @type {string} */ name) => new URLSearchParams(location.search).get(name);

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
  const learntLeft = open && cameraWatching(match)?.discs_left;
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
