// Pieces that every screen shares. A side is known by its name and its shape as well as by its colour.

import { roundUrl } from "../data/cache.js";
import { send } from "../data/send.js";
import { notify } from "../data/state.js";
import { editSummary, unsentEdits } from "../data/unsaved.js";
import { button, h, icon, unseen } from "./view.js";

export const HOLE_POINTS = 20;
const MOST_TWENTIES = 24;
export const MOST_DISCS = 24;
const SHORT_NAME = 9; // letters that fit a scoreboard's panel at full size
const LONG_NAME = 30; // letters that fit two of its lines in smaller type

export const capital = (/** @type {string} */ word) => word[0].toUpperCase() + word.slice(1);
export const dashed = (/** @type {number[]} */ numbers) => numbers.join("–");
export const counted = (/** @type {number} */ count, /** @type {string} */ noun) =>
  `${count} ${noun}${count === 1 ? "" : "s"}`;
export const byName = (one, other) => one.name.localeCompare(other.name);
export const names = (/** @type {{sides: Side[]}} */ match) => match.sides.map((side) => side.name).join(" v ");

const badgeCorners = [];

/** The corners of a side's badge at radius 1, from palette.css. */
export const corners = (/** @type {number} */ side) =>
  (badgeCorners[side] ||= getComputedStyle(document.documentElement).getPropertyValue(`--badge-${side}`));

/** A side's shape at radius 1, for use inside a picture. @param {number} side @param {string} colour */
export const shape = (side, colour) => h("polygon", { class: "shape", points: corners(side), "data-colour": colour });

export const mark = (/** @type {number} */ side, /** @type {string} */ colour) =>
  h("svg", { class: "mark", viewBox: "-1.4 -1.4 2.8 2.8", "aria-hidden": true }, shape(side, colour));

export const sideLabel = (/** @type {Side[]} */ sides, /** @type {number} */ side) =>
  h(
    "span",
    { class: "side-label" },
    mark(sides[side].badge ?? side, sides[side].colour),
    h("bdi", {}, sides[side].name),
  );

const namesOf = (/** @type {Match["sides"][number]} */ side) => (side.players.length > 1 ? side.players : [side.name]);

/** As `sideLabel`, for a match's side, with nothing cut off. It wraps between partners first. */
export function fullSideLabel(/** @type {Match["sides"]} */ sides, /** @type {number} */ side) {
  const [first, partner] = namesOf(sides[side]).map((name) => h("bdi", {}, name));
  const lines = partner ? [h("span", {}, first, " & "), h("span", {}, partner)] : first;
  return h("span", { class: "side-label full" }, mark(side, sides[side].colour), h("span", {}, lines));
}

/** The class that sets a match's names in smaller type when one is long, or null. */
export function nameSize(/** @type {Match} */ match) {
  const longest = Math.max(...match.sides.flatMap(namesOf).map((name) => name.length));
  return longest > LONG_NAME ? "very-long" : longest > SHORT_NAME ? "long" : null;
}

/** Whether people have said how many discs a side has. Otherwise a camera learns that from play. */
export const hasAgreedDiscs = (/** @type {Format} */ { name, discs }) => name !== "casual" || discs !== MOST_DISCS;

export function formatLine(/** @type {Format} */ format) {
  if (format.name === "casual") return format.title;
  const length = format.target ? `to ${format.target}` : counted(format.rounds, "round");
  const title = format.name === "best-of" ? "Best of" : `${format.title}${format.target ? "" : ","}`;
  return format.games > 1 ? `${format.title}, best of ${format.games} games` : `${title} ${length}`;
}

export function roundLine(/** @type {Match} */ match) {
  const game = match.games.length;
  const number = match.rounds.filter((round) => round.game === game).length + 1;
  return match.format.games > 1 ? `Game ${game}, round ${number}` : `Round ${number}`;
}

/** @param {Match} match */
export const matchScore = (match) => (match.format.games > 1 && match.finished ? match.games_won : match.points);

/** "Ada wins", and "Ada & Bo win". @param {{name: string}} side @param {string} verb */
export const does = (side, verb) => `${side.name} ${verb}${side.name.includes(" & ") ? "" : "s"}`;

/** "Ada wins", or "A draw". @param {{name: string}[]} sides @param {number | null} winner */
export const winnerText = (sides, winner) => (winner === null ? "A draw" : does(sides[winner], "win"));

export function outcome(/** @type {Match} */ match) {
  const how = { forfeit: " by forfeit", time: " on time" }[match.ended_by] ?? "";
  return `${winnerText(match.sides, match.winner)}${how}`;
}

export const editRound = (/** @type {Round} */ round, /** @type {RoundEdit} */ edit) =>
  send("PATCH", roundUrl(round.match, round.id), edit, { revision: round.revision, summary: editSummary(round, edit) });

/** `revision` is the one at which the round was shown, when that is not the match's latest.
 * @param {string} matchId @param {string} id @param {number} revision */
export async function undoRound(matchId, id, revision = undefined) {
  const answer = await send("DELETE", roundUrl(matchId, id), undefined, { revision });
  if (answer) notify("Round undone.", ["Put it back", () => editRound(answer.round, { status: "played" })]);
}

/** Shows a tap at once, even one that the server has not heard of yet. */
export function twentiesStepper(/** @type {Round} */ round, /** @type {number} */ side) {
  const unsent = unsentEdits(round).map((edit) => edit.set_aside?.[side]);
  const count = unsent.filter((each) => each != null).pop() ?? round.set_aside[side];
  const counts = (to) => round.sides.map((_, other) => (other === side ? to : null));
  return stepper(round.sides[side].name, count, (to) => editRound(round, { set_aside: counts(to) }));
}

/** A side's count of 20s between a minus and a plus. `onstep` is given the new count. */
export function stepper(/** @type {string} */ name, /** @type {number} */ count, onstep, most = MOST_TWENTIES) {
  const step = (by, symbol, label) => {
    const stuck = count + by < 0 || count + by > most;
    const act = () => stuck || onstep(count + by);
    return button(icon(symbol), act, {
      "aria-label": `${label} for ${name}`,
      "aria-disabled": stuck,
      "data-repeats": true,
    });
  };
  return h(
    "div",
    { class: "stepper" },
    step(-1, "minus", "One 20 fewer"),
    h("output", { "aria-label": `20s for ${name}` }, h("b", {}, count), h("small", {}, "20s")),
    step(1, "plus", "One more 20"),
  );
}

export const hammerTag = (/** @type {Match} */ match, /** @type {number} */ side) =>
  match.hammer === side && h("span", { class: "tag" }, icon("hammer"), "Hammer", unseen(": shoots last"));

/** The first round that counts and waits for an answer, if any. */
export const waitingRound = (/** @type {Match} */ match) => match.rounds.find((round) => round.waiting && round.counts);
