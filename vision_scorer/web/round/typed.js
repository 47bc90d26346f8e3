// Typing a round in, or over an earlier result. Nothing changes until the form is saved.

import { unsentEdits } from "../data/unsaved.js";
import { changeDraft, draftHere, replaced, saveDraft } from "../shared/draft.js";
import { textInput } from "../shared/fields.js";
import { matchHash, screen } from "../shared/frame.js";
import { cameFrom } from "../shared/navigation.js";
import { HOLE_POINTS, sideLabel, stepper } from "../shared/parts.js";
import { resultLine, roundTitle } from "../shared/round-text.js";
import { button, h, heading, hint, problemNote } from "../shared/view.js";
import { questionCard } from "./picture.js";

const MOST_POINTS = 480;
const SIDES_WITH_SECOND = 3; // only then does second place pay

/** A round's result without its 20s, as the form shows it. */
function resultOf(/** @type {Round} */ round) {
  const known = round.totals && (round.reading || round.corrections.board_points);
  return {
    points: round.sides.map((_, side) =>
      known ? String(round.totals[side] - HOLE_POINTS * round.twenties[side]) : "",
    ),
    winner: round.corrections.winner,
    second: round.corrections.second,
  };
}

/** A side's 20s that lie in the hole in the round's picture. The form counts them with those set aside. */
const inHole = (/** @type {Round} */ round, /** @type {number} */ side) => round.twenties[side] - round.set_aside[side];

const hasPoints = (draft) => draft.points.some((points) => points !== "");

function save(/** @type {Round} */ round, draft) {
  const { points, winner, second } = draft;
  if (winner === null && !hasPoints(draft)) {
    return changeDraft({ problem: "Type the points first. If nobody has any on the board, type 0." });
  }
  const result = winner === null ? { board_points: points.map(Number) } : { winner, second };
  // An unchanged result is left out, so that saving does not put numbers in place of a photo's discs.
  const isSame = JSON.stringify(resultOf(round)) === JSON.stringify({ points, winner, second });
  const fitsPicture = draft.setAside.every((count, side) => count === null || count >= inHole(round, side));
  const keepsDiscs = isSame && fitsPicture && !round.questions.length;
  const setAside = draft.setAside.map((count, side) => {
    if (keepsDiscs) return count === null ? null : count - inHole(round, side);
    return count ?? (inHole(round, side) ? round.twenties[side] : null);
  });
  /** @type {RoundEdit} */
  const edit = { ...(keepsDiscs ? {} : result), status: "played" };
  if (setAside.some((count) => count !== null)) edit.set_aside = setAside;
  saveDraft(round, edit, matchHash(round.match));
}

function sideRow(/** @type {Round} */ round, draft, /** @type {number} */ side) {
  const count = draft.setAside[side] ?? round.twenties[side];
  const ontype = (typed) => changeDraft({ points: replaced(draft.points, side, typed), winner: null, second: null });
  return h(
    "li",
    {},
    h("label", { for: `points-${side}` }, sideLabel(round.sides, side)),
    textInput(draft.points[side], ontype, {
      id: `points-${side}`,
      class: "total",
      type: "number",
      inputmode: "numeric",
      min: 0,
      max: MOST_POINTS,
      step: 5,
      placeholder: hasPoints(draft) ? "0" : "pts",
    }),
    stepper(round.sides[side].name, count, (to) => changeDraft({ setAside: replaced(draft.setAside, side, to) })),
  );
}

/** For the round in play the last tap adds the round. For any other it only chooses, and Save follows. */
function winnerChoices(/** @type {Round} */ round, draft, isSaving) {
  const hasSecond = () => round.sides.length === SIDES_WITH_SECOND && Number.isInteger(draft.winner);
  const choose = (field, side) => {
    changeDraft({ points: round.sides.map(() => ""), second: null, [field]: side });
    if (round.status === "open" && (field === "second" || !hasSecond())) save(round, draft);
  };
  const question = (title, field, tieLabel, tie, sides) => {
    const choice = (label, side) =>
      button(label, () => choose(field, side), { "aria-pressed": draft[field] === side, disabled: isSaving });
    const choices = [sides.map((side) => choice(sideLabel(round.sides, side), side)), choice(tieLabel, tie)];
    return [heading(title), h("div", { class: "choices paired", role: "group", "aria-label": title }, choices)];
  };
  const sides = [...round.sides.keys()];
  const others = sides.filter((side) => side !== draft.winner);
  return [
    question("Or just say who won", "winner", "A tie", "tie", sides),
    hasSecond() && question("Who came second", "second", "They tied", null, others),
  ];
}

export function typeScreen(/** @type {Round} */ round, /** @type {Match} */ match) {
  const stored = JSON.stringify([round.status, resultOf(round)]);
  const draft = draftHere({ stored, ...resultOf(round), setAside: round.sides.map(() => null) });
  const isSaving = draft.isSaved || unsentEdits(round).some((edit) => edit.status);
  const isOutdated = draft.stored !== stored && !isSaving;
  const label = isOutdated ? "Replace it" : round.status === "open" ? "Add round" : "Save";
  const warning = draft.problem ?? (isOutdated && `Meanwhile this round was saved as: ${resultLine(round)}.`);
  const onsubmit = (event) => (event.preventDefault(), isSaving || save(round, draft));
  const bar = { title: roundTitle(round, match), back: cameFrom() ?? matchHash(match.id) };
  const twice = round.questions.find((question) => question.code === "counted_twice");
  if (twice) return screen(bar, hint("One question first, so that the 20s start right."), questionCard(round, twice));
  return screen(
    bar,
    [
      heading("Points on the board, and 20s set aside"),
      h(
        "form",
        { id: "typed", onsubmit },
        h(
          "ul",
          { class: "tallies card" },
          round.sides.map((_, side) => sideRow(round, draft, side)),
        ),
      ),
      round.sides.map(
        ({ name }, side) => inHole(round, side) > 0 && hint(`${name}’s 20s include the one in the hole.`),
      ),
      problemNote(warning),
      match.format.pays === "rank" && winnerChoices(round, draft, isSaving),
    ],
    h("button", { class: "primary", form: "typed", disabled: isSaving, key: label }, isSaving ? "Saving…" : label),
  );
}
