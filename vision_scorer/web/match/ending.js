// Ending a match early, on time or by a forfeit, and taking that back.

import { matchUrl } from "../data/cache.js";
import { send } from "../data/send.js";
import { unsentEdits } from "../data/unsaved.js";
import { isWatched } from "../shared/camera.js";
import { go, link, matchHash, roundHash, screen } from "../shared/frame.js";
import { leaveFor } from "../shared/navigation.js";
import { does, editRound, roundLine } from "../shared/parts.js";
import { hasResult, resultLine } from "../shared/round-text.js";
import { button, h, quietButton } from "../shared/view.js";

const TIME = "time"; // in an address, where a forfeit has its side's number

/** @param {Match} match @param {Partial<Match["ending"]>} ending */
const setEnding = (match, ending) => send("PATCH", matchUrl(match.id), { ending });
/** @param {Round} round */
const hasUnsentTwenty = (round) => unsentEdits(round).some((edit) => edit.set_aside?.some(Boolean));
const isBegun = (/** @type {Round} */ round) =>
  Boolean(round) && (hasResult(round) || round.set_aside.some(Boolean) || hasUnsentTwenty(round));

export const endingLine = (/** @type {Match} */ match, /** @type {Partial<Match["ending"]>} */ { kind, side }) =>
  kind === "time" ? "Time is up" : does(match.sides[side], "forfeit");

/** With a round begun and not added, it first asks what becomes of that. So does time with no round. */
function endButton(/** @type {Match} */ match, label, /** @type {Partial<Match["ending"]>} */ ending) {
  const end = () => {
    const isUnplayed = ending.kind === "time" && !match.rounds.length;
    if (isUnplayed || isBegun(match.open_round)) return go(`${matchHash(match.id)}/end/${ending.side ?? TIME}`);
    setEnding(match, ending);
    scrollTo(0, 0);
  };
  return button(label, end, { "data-subject": match.id });
}

/** @param {Match} match */
export const timeUpButton = (match) => endButton(match, "Time is up: end the match", { kind: "time" });

export function forfeitButtons(/** @type {Match} */ match) {
  const forfeit = (side) => /** @type {const} */ ({ kind: "forfeit", side });
  return match.sides.map((_, side) => endButton(match, endingLine(match, forfeit(side)), forfeit(side)));
}

/** @param {Match} match */
export const playOnButton = (match) => quietButton("Play on after all", () => setEnding(match, null));

/** Asks whether the round in play counts. Null when there is nothing to ask, or `how` names no ending. */
export function endScreen(/** @type {Match} */ match, /** @type {string} */ how) {
  const round = match.open_round;
  if (!round || (how !== TIME && !match.sides[how]?.name)) return null;
  /** @type {Partial<Match["ending"]>} */
  const ending = how === TIME ? { kind: "time" } : { kind: "forfeit", side: Number(how) };
  const here = location.hash;
  const leave = () => location.hash === here && leaveFor(matchHash(match.id));
  const isTime = how === TIME; // then the scorer adds a photographed or typed round itself, or an event's watched one
  const canAdd = hasResult(round) && (!isWatched(match) || (isTime && Boolean(match.event)));
  const end = async () => (await setEnding(match, ending), leave());
  const endWith = async () => {
    if (isTime) return end();
    const added = await editRound(round, { status: "played" });
    if (added) added.match.finished ? leave() : end();
  };
  const endWithout = async () => {
    if (!isTime || !hasResult(round) || (await editRound(round, { status: "undone" }))) end();
  };
  const about = canAdd
    ? `${roundLine(match)} has not been added: ${resultLine(round)}.`
    : `${roundLine(match)} has not been scored.`;
  const isUnplayed = isTime && !match.rounds.length;
  return screen(
    { title: endingLine(match, ending), back: matchHash(match.id) },
    h(
      "section",
      { class: "decision card" },
      h("h2", {}, isBegun(round) ? "Does this round count?" : "No round has been played"),
      h("p", {}, about),
      isUnplayed && h("p", {}, "Without it the match is a draw, with no points for anyone."),
      isUnplayed && match.event && h("p", {}, "If the score is on paper, go back and enter the card."),
      canAdd && round.waiting && h("p", {}, "If it counts, its question must be answered next."),
      canAdd && link("See the round", roundHash(match.id, round.id), "quiet"),
    ),
    [
      canAdd
        ? button("Add it and end the match", endWith, { class: "primary" })
        : button("Score it first", leave, { class: "primary" }),
      button("End without it", endWithout),
    ],
  );
}
