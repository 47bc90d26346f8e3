// What the watching screen says: each 20, each round's result, and the match's.

import { state } from "../data/state.js";
import { outcome } from "../shared/parts.js";
import { say } from "./speech.js";

/** @type {{id: string, said: Set<string>}} */
let followed = null; // the match on show, and the results that have been said or were there already

const bySide = (/** @type {Match} */ match, /** @type {number[]} */ numbers) =>
  match.sides.map(({ name }, side) => `${name} ${numbers[side]}`).join(", ");

function resultWords(/** @type {Match} */ match, /** @type {PlayedRound} */ round) {
  if (round.waiting) return `Round ${round.number} needs a look.`;
  return round.totals && `Round ${round.number}: ${bySide(match, round.totals)}.`;
}

/** Say whichever results are new since the last call. Those that a match had when it came on show are not. */
export function announceResults(/** @type {Match} */ match) {
  const rounds = match.rounds.filter((round) => round.counts);
  const results = rounds.map((round) => [round.id, resultWords(match, round)]);
  if (match.finished) results.push([match.id, `${outcome(match)}.`]);
  const before = followed?.id === match.id && followed.said;
  followed = { id: match.id, said: new Set(results.map(String)) };
  for (const result of results) if (before && result[1] && !before.has(String(result))) say(result[1]);
}

export function stopAnnouncing() {
  followed = null;
}

/** A listener for the `sunk` event. */
export function announceTwenty(/** @type {{match: string, side: number, player: string}} */ { match, side, player }) {
  if (match === followed?.id) say(`Twenty, ${state.matches.get(match)?.sides[side]?.name ?? player}.`);
}
