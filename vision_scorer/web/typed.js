// Typing a round in, or over an earlier result. Nothing changes until the form is saved.

import { roundUrl } from "./cache.js";
import { button, h } from "./dom.js";
import { matchHash, screen } from "./frame.js";
import { cameFrom, leaveFor } from "./navigation.js";
import { editRound, sideLabel, stepper } from "./parts.js";
import { resultLine, roundTitle } from "./round-text.js";
import { redraw, state } from "./state.js";
import { recall, remember } from "./storage.js";
import { unsentEdits } from "./unsaved.js";

const MOST_POINTS = 480;
const TWENTY = 20;

let draft = recall("draft-round", null); // outlasts a reload, but not leaving the screen
let problem = null;

export function leaveTyped() {
  draft = problem = null;
  remember("draft-round", null);
}

/** A round's result without its 20s, as the form shows it. */
function resultOf(round) {
  const known = round.totals && (round.reading || round.corrections.board_points);
  return {
    points: round.sides.map((_, side) =>
      known ? String(round.totals[side] - TWENTY * round.set_aside[side]) : "",
    ),
    winner: round.corrections.winner,
  };
}

function change(changes) {
  Object.assign(draft, changes);
  problem = null;
  remember("draft-round", draft);
  redraw();
}

const replaced = (list, index, value) => list.map((old, i) => (i === index ? value : old));
const hasPoints = () => draft.points.some((points) => points !== "");

async function save(round) {
  const saved = draft;
  if (draft.winner === null && !hasPoints()) {
    problem = "Type the points first. If nobody has any on the board, type 0.";
    return redraw();
  }
  const result = draft.winner === null ? { board_points: draft.points.map(Number) } : { winner: draft.winner };
  // An unchanged result is left out, so that saving does not put numbers in place of a photo's discs.
  const isSame = JSON.stringify(resultOf(round)) === JSON.stringify({ points: draft.points, winner: draft.winner });
  const keepsDiscs = isSame && !round.questions.length;
  const edit = { ...(!keepsDiscs && result), set_aside: draft.setAside, status: "played" };
  const answer = await editRound(round, edit);
  if (draft !== saved) return;
  if (answer) return leaveFor(matchHash(round.match));
  problem = state.refusals.pop()?.message ?? "That was not saved."; // shown in the form instead
  redraw();
}

function sideRow(round, side) {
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
      placeholder: hasPoints() ? "0" : "–",
      value: draft.points[side],
      oninput: (event) => change({ points: replaced(draft.points, side, event.target.value), winner: null }),
    }),
    stepper(round.sides[side].name, count, (to) => change({ setAside: replaced(draft.setAside, side, to) })),
  );
}

/** For the round in play a tap adds the round. For any other it only chooses, and Save follows. */
function winnerChoices(round, isSaving) {
  const choice = (label, winner) => {
    const choose = () => {
      change({ winner, points: round.sides.map(() => "") });
      if (round.status === "open") save(round);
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

export function typeScreen(round, match) {
  const url = roundUrl(match.id, round.id);
  const stored = JSON.stringify([round.status, resultOf(round)]);
  if (draft?.url !== url) draft = { url, stored, ...resultOf(round), setAside: round.sides.map(() => null) };
  const isSaving = unsentEdits(round).some((edit) => edit.status);
  const isOutdated = draft.stored !== stored && !isSaving;
  const label = isOutdated ? "Replace it" : round.status === "open" ? "Add round" : "Save";
  const warning = problem ?? (isOutdated && `Meanwhile this round was saved as: ${resultLine(round)}.`);
  const onsubmit = (event) => (event.preventDefault(), isSaving || save(round));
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
          round.sides.map((_, side) => sideRow(round, side)),
        ),
      ),
      warning && h("p", { class: "problem", role: "alert" }, warning),
      match.format.pays === "rank" && winnerChoices(round, isSaving),
    ],
    h(
      "button",
      { class: "primary", form: "typed", disabled: isSaving, "data-key": label },
      isSaving ? "Saving…" : label,
    ),
  );
}
