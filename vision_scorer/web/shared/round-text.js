// A round's title and result in words.

import { dashed, does, roundLine } from "./parts.js";

const LONG_HEADLINE = 28; // characters: two lines at a headline's full size

/** The title of a round, or of its row in `match.rounds`. A quick score has no `match`. */
export function roundTitle(/** @type {{id: string, status?: string}} */ round, /** @type {Match} */ match) {
  if (!match) return "Quick score";
  const row = match.rounds.find((each) => each.id === round.id);
  if (!row?.counts) return round.status === "open" ? roundLine(match) : "A round that does not count";
  return match.format.games > 1 ? `Game ${row.game}, round ${row.number}` : `Round ${row.number}`;
}

/** Whether this is a quick score whose 20s nobody has given. In a match they are tapped in during play. */
export const lacksTwenties = (/** @type {Round} */ round) => round.match === "quick" && !round.twenties_known;

/** "Ada wins", or "Ada leads" while a question or the 20s could change that. */
export function winnerLine(/** @type {Round} */ round) {
  const winner = round.sides[round.winner];
  return winner ? does(winner, round.waiting || lacksTwenties(round) ? "lead" : "win") : "Tied";
}

/** @param {Round} round */
export const resultLine = (round) => `${winnerLine(round)}${round.totals ? `, ${dashed(round.totals)}` : ""}`;

/** Whether a round has a photo, points or a winner. */
export const hasResult = (/** @type {Round} */ { reading, corrections }) =>
  Boolean(reading || corrections.board_points) || corrections.winner !== null;

/** The class, with a space before it, that sets a long headline in smaller type. */
export const lengthClass = (/** @type {string} */ headline) => (headline.length > LONG_HEADLINE ? " long" : "");
