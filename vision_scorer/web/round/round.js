// One round on the phone: its result, its questions, and what can be done with it.

import {
  canRescore,
  canRetake,
  offersSides,
  remedies,
  SORT_SIDES,
  takePhoto,
  tapRings,
  tapSides,
} from "../capture/upload.js";
import { unsavedList, unsentEdits, withUnsentDiscs } from "../data/unsaved.js";
import { isWatched } from "../shared/camera.js";
import { link, matchHash, roundHash, screen } from "../shared/frame.js";
import { leaveFor } from "../shared/navigation.js";
import { editRound, sideLabel, twentiesStepper, undoRound } from "../shared/parts.js";
import { hasResult, lacksTwenties, lengthClass, roundTitle, winnerLine } from "../shared/round-text.js";
import { button, h, hint, icon, quietButton } from "../shared/view.js";
import { addDisc, closeEditor, editor, pick, pickedPlace } from "./disc-editor.js";
import { doubtCard, isDoubt } from "./doubt.js";
import { boardPhoto, nextQuestion, questionCard } from "./picture.js";
import { deleteQuickScore, movePanel, quickBackHash, startMove, twentiesQuestion } from "./quick-score.js";
import { reportButton } from "./report.js";
import { shareButton } from "./share.js";

function verdict(/** @type {Round} */ round) {
  const hasLead = round.winner !== null && Boolean(round.totals);
  const words = hasResult(round) ? `${winnerLine(round)}${hasLead ? " by" : ""}` : "Not scored yet";
  const doubt = round.waiting ? "Not final: see below" : lacksTwenties(round) && "Before the 20s";
  const caveat = unsentEdits(round).length ? "Not final: saving" : doubt;
  return h(
    "div",
    { class: `verdict${doubt ? " unsure" : ""}${lengthClass(words)}`, role: "status" },
    h("span", {}, h("bdi", {}, words), caveat && h("small", {}, caveat)),
    " ",
    hasLead && h("strong", {}, round.differential),
  );
}

function tallies(/** @type {Round} */ round) {
  const row = (_, side) =>
    h(
      "li",
      {},
      sideLabel(round.sides, side),
      round.totals && h("b", { class: "total" }, round.totals[side]),
      twentiesStepper(round, side),
    );
  return h("ul", { class: "tallies card" }, round.sides.map(row));
}

/** Every side's total in one strip, for when a question or the editor covers the tallies. */
function totalsStrip(/** @type {Round} */ round) {
  const item = (total, side) => h("li", {}, sideLabel(round.sides, side), h("b", {}, total));
  return h("ul", { class: "totals-strip", "aria-hidden": true }, round.totals.map(item));
}

const needsTwenties = (/** @type {Round} */ round) =>
  lacksTwenties(round) && !unsentEdits(round).some((edit) => edit.set_aside);

function mainAction(/** @type {Round} */ round, /** @type {Match} */ match) {
  if (needsTwenties(round)) return twentiesQuestion(round);
  if (!match) {
    return [
      button([icon("camera"), "Score another"], () => takePhoto(), { class: "primary" }),
      quietButton("Move into a match", startMove),
    ];
  }
  const leave = () => leaveFor(matchHash(match.id));
  if (round.status === "played") return button("Done", leave, { class: "primary" });
  if (round.status === "open" && (isWatched(match) || !hasResult(round))) {
    return button("Back to play", leave, { class: "primary" });
  }
  const label = round.status === "open" ? "Add round" : "Put this round back";
  return button(label, () => (editRound(round, { status: "played" }), leave()), { class: "primary" });
}

function furtherActions(/** @type {Round} */ round, /** @type {Match} */ match, showsPhoto) {
  const colours = round.sides.map((side) => side.colour);
  const isOpen = round.status === "open" && !isWatched(match);
  return h(
    "div",
    { class: "actions" },
    showsPhoto && quietButton("Add a disc", () => addDisc(round)),
    match &&
      showsPhoto &&
      quietButton("Swap sides", () => editRound(round, { colours: [...colours.slice(1), colours[0]] })),
    showsPhoto && shareButton(round),
    canRetake(round) && !nextQuestion(round)?.retake && quietButton("Retake", () => takePhoto(round)),
    showsPhoto && canRescore(round) && !offersSides(round) && quietButton(SORT_SIDES, () => tapSides(round)),
    canRescore(round) && !nextQuestion(round)?.rings && quietButton("Tap the rings", () => tapRings(round)),
    !match && link("Name the sides", `${roundHash(round.match, round.id)}/names`, "quiet"),
    match && link("Type it in", `${roundHash(match.id, round.id)}/type`, "quiet"),
    round.picture && !showsPhoto && quietButton("Use the photo", () => editRound(round, { board_points: null })),
    isOpen &&
      round.picture &&
      quietButton("Drop the photo", () => (editRound(round, { clear: true }), leaveFor(matchHash(match.id)))),
    match &&
      round.status === "played" &&
      quietButton(
        "Undo this round",
        () => (undoRound(match.id, round.id, round.revision), leaveFor(matchHash(match.id))),
      ),
    needsTwenties(round) && quietButton("Score another", () => takePhoto()),
    reportButton(round),
    !match && quietButton("Delete this score", () => deleteQuickScore(round)),
  );
}

export function roundScreen(/** @type {Round} */ round, /** @type {Match} */ match) {
  const { board_points: points, winner } = round.corrections;
  const showsPhoto = Boolean(round.picture) && !points && winner === null;
  if (!showsPhoto) closeEditor();
  const question = nextQuestion(round);
  const picked = pickedPlace();
  const attention = picked ?? question?.xy_px;
  const dock = [
    (picked || question) && totalsStrip(round),
    picked
      ? editor(withUnsentDiscs(round))
      : (!match && movePanel(round)) || [
          question && (isDoubt(question, round) ? doubtCard : questionCard)(round, question),
          showsPhoto && remedies(round, question),
          !(question && round.waiting) && mainAction(round, match),
        ],
  ];
  const back = match ? matchHash(match.id) : quickBackHash();
  return screen(
    { title: roundTitle(round, match), back },
    [
      verdict(round),
      showsPhoto && boardPhoto(withUnsentDiscs(round), attention, pick),
      tallies(round),
      unsavedList(),
      showsPhoto && hint("Tap a disc to change it, or the board to add one."),
      furtherActions(round, match, showsPhoto),
    ],
    dock,
  );
}
