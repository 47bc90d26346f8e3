// Typing a round in, or over an earlier result. Nothing changes until the form is saved.

import { unsentEdits } from "../data/unsaved.js";
import { changeDraft, draftHere, replaced, saveDraft } from "../shared/draft.js";
import { matchHash, screen } from "../shared/frame.js";
import { cameFrom } from "../shared/navigation.js";
import { sideLabel, stepper } from "../shared/parts.js";
import { resultLine, roundTitle } from "../shared/round-text.js";
import { button, h, problemNote } from "../shared/view.js";

const MOST_POINTS = 480;
const TWENTY = 20;

/** A round's result without its 20s, as the form shows it. */
function resultOf(/** @type {Round} */ round) {
  const known = round.totals && (round.reading || round.corrections.board_points);
  return {
    points: round.sides.map((_, side) => (known ? String(round.totals[side] - TWENTY * round.set_aside[side]) : "")),
    winner: round.corrections.winner,
  };
}

const hasPoints = (draft) => draft.points.some((points) => points !== "");

function save(/** @type {Round} */ round, draft) {
  const { points, winner } = draft;
  if (winner === null && !hasPoints(draft)) {
    return changeDraft({ problem: "Type the points first. If nobody has any on the board, type 0." });
  }
  const result = winner === null ? { board_points: points.map(Number) } : { winner };
  // An unchanged result is left out, so that saving does not put numbers in place of a photo's discs.
  const isSame = JSON.stringify(resultOf(round)) === JSON.stringify({ points, winner });
  /** @type {RoundEdit} */
  const edit = { ...(isSame && !round.questions.length ? {} : result), status: "played" };
  if (draft.setAside.some((count) => count !== null)) edit.set_aside = draft.setAside;
  saveDraft(round, edit, matchHash(round.match));
}

function sideRow(/** @type {Round} */ round, draft, /** @type {number} */ side) {
  const count = draft.setAside[side] ?? round.set_aside[side];
  return h(
    "li",
    {},
    h("label", { for: `points-${side}` }, sideLabel(round.sides, side)),
    h("input", {
      id: `points-${side}`,
      class: "total",
      type: "number",
      inputmode: "numeric",
      min: 0,
      max: MOST_POINTS,
      step: 5,
      placeholder: hasPoints(draft) ? "0" : "pts",
      value: draft.points[side],
      oninput: (event) => changeDraft({ points: replaced(draft.points, side, event.target.value), winner: null }),
    }),
    stepper(round.sides[side].name, count, (to) => changeDraft({ setAside: replaced(draft.setAside, side, to) })),
  );
}

/** For the round in play a tap adds the round. For any other it only chooses, and Save follows. */
function winnerChoices(/** @type {Round} */ round, draft, isSaving) {
  const choice = (label, winner) => {
    const choose = () => {
      changeDraft({ winner, points: round.sides.map(() => "") });
      if (round.status === "open") save(round, draft);
    };
    return button(label, choose, { "aria-pressed": draft.winner === winner, disabled: isSaving });
  };
  return [
    h("h2", { class: "heading" }, "Or just say who won"),
    h(
      "div",
      { class: "choices paired" },
      round.sides.map((_, side) => choice(sideLabel(round.sides, side), side)),
      choice("A tie", "tie"),
    ),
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
  return screen(
    { title: roundTitle(round, match), back: cameFrom() ?? matchHash(match.id) },
    [
      h("h2", { class: "heading" }, "Points on the board, and 20s set aside"),
      h(
        "form",
        { id: "typed", onsubmit },
        h(
          "ul",
          { class: "tallies card" },
          round.sides.map((_, side) => sideRow(round, draft, side)),
        ),
      ),
      problemNote(warning),
      match.format.pays === "rank" && winnerChoices(round, draft, isSaving),
    ],
    h("button", { class: "primary", form: "typed", disabled: isSaving, key: label }, isSaving ? "Saving…" : label),
  );
}
