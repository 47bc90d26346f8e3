// A watched round's doubt as one question, with a looping replay of the seconds that it is about.

import { roundOf } from "../data/cache.js";
import { imageUrl } from "../data/files.js";
import { unsentEdits } from "../data/unsaved.js";
import { roundHash } from "../shared/frame.js";
import { dashed, editRound, sideLabel, undoRound } from "../shared/parts.js";
import { roundTitle } from "../shared/round-text.js";
import { button, h, hint, quietButton } from "../shared/view.js";
import { hasUnsentColours, nextQuestion, questionCard } from "./picture.js";

const SLOWER = 1.5; // than life, as a flick is over in a few frames
const LONGEST_FRAME_S = 0.4; // however long it was until the next one that was kept
const PAUSE_S = 0.8; // at the end of a clip, so that the loop's start can be told
const GAP_S = 1.4; // long enough to read its caption

const players = new WeakMap(); // by <figure>: {isPaused}

/** Each frame's time on show and caption, in order. A gap shows the frame before it a second time. */
function steps(/** @type {Round["replay"]} */ { clips_s: clips, gaps_s: gaps }) {
  let frame = -1;
  return clips.flatMap((times, clip) =>
    times.flatMap((timeS, index) => {
      const nextS = times[index + 1];
      const caption = clips.length > 1 ? `${clip + 1} of ${clips.length}` : "";
      const showS = nextS === undefined ? PAUSE_S : Math.min(LONGEST_FRAME_S, SLOWER * (nextS - timeS));
      const step = { frame: ++frame, showS, caption, isGap: false };
      const gap = gaps.find(([startS, endS]) => timeS < (startS + endS) / 2 && (startS + endS) / 2 <= nextS);
      const unseen = gap && `${Math.max(1, Math.round(gap[1] - gap[0]))} s not seen`;
      return gap ? [step, { frame, showS: GAP_S, caption: unseen, isGap: true }] : [step];
    }),
  );
}

/** Play `replay` in `figure` until it leaves the page. Drawing the page again does not start it again. */
function play(/** @type {HTMLElement} */ figure, /** @type {Round["replay"]} */ replay) {
  if (!figure || players.has(figure)) return;
  const player = { isPaused: false };
  players.set(figure, player);
  const [width, height] = replay.frame_px;
  const all = steps(replay);
  const show = (/** @type {number} */ index) => {
    if (!figure.isConnected) return;
    const { frame, showS, caption, isGap } = all[index];
    const corner = [(frame % replay.columns) * width, Math.floor(frame / replay.columns) * height];
    figure.querySelector("image").setAttribute("transform", `translate(${corner.map((each) => -each)})`);
    figure.querySelector("figcaption").textContent = player.isPaused ? "Paused" : caption;
    figure.classList.toggle("gap", isGap);
    setTimeout(() => show(player.isPaused ? index : (index + 1) % all.length), 1000 * showS);
  };
  setTimeout(() => show(0));
}

/** A round's replay, which loops until it is tapped, or null for a round with none. */
export function replayPlayer(/** @type {Round} */ { replay }) {
  if (!replay) return null;
  const [width, height] = replay.frame_px;
  const rows = Math.ceil(replay.clips_s.flat().length / replay.columns);
  const toggle = (event) => {
    event.preventDefault();
    const player = players.get(event.currentTarget);
    player.isPaused = !player.isPaused;
  };
  const controls = {
    role: "button",
    tabindex: 0,
    "aria-label": "The replay. Press to pause or play",
    onclick: toggle,
    onkeydown: (event) => ["Enter", " "].includes(event.key) && toggle(event),
  };
  const sheet = h("image", { href: imageUrl(replay.path), width: width * replay.columns, height: height * rows });
  return h(
    "figure",
    { class: "replay", key: replay.path, ref: (figure) => play(figure, replay), ...controls },
    h("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true }, h("svg", { width, height }, sheet)),
    h("figcaption", {}),
  );
}

/** Whether a question is about play, which `doubtCard` shows, and not about a place in the round's picture. */
export const isDoubt = (/** @type {Question} */ question, /** @type {Round} */ round) =>
  question.code === "which_score" || Boolean(round.replay && !question.xy_px && question.code !== "whose_colour");

function choiceButton(/** @type {Round} */ round, /** @type {Question} */ question, /** @type {number} */ index) {
  const { label, side, totals, twenties } = question.choices[index];
  const isNumber = /^\d/.test(label);
  const twentiesDiffer = new Set(question.choices.map((each) => String(each.twenties))).size > 1;
  const count = twenties && (question.side === null ? dashed(twenties) : twenties[question.side]);
  const detail = isNumber ? twentiesDiffer && `20s: ${count}` : totals && dashed(totals);
  return button(
    [h("span", {}, label ?? sideLabel(round.sides, side)), detail && [" ", h("small", {}, detail)]],
    () => editRound(round, { answer: { question: question.id, choice: index } }),
    { "data-subject": `${round.id} ${question.id}` },
  );
}

/** The question with its replay, a button for each choice, and a way out when none is right. */
export function doubtCard(/** @type {Round} */ round, /** @type {Question} */ question) {
  const isLook = question.choices.length === 1;
  const sides = question.side === null ? round.sides.map((_, side) => side) : [question.side];
  const typeIt = isLook ? "No: type it in" : `${question.choices.length > 2 ? "None" : "Neither"}: type it in`;
  return h(
    "section",
    { class: "question doubt", key: `${round.id} ${question.id}`, "aria-label": "A question about this round" },
    replayPlayer(round),
    h(
      "div",
      { class: "asked" },
      h("p", { class: "kicker" }, !isLook && sides.map((side) => sideLabel(round.sides, side))),
      h("div", { role: "alert" }, h(isLook ? "p" : "h2", {}, question.text)),
      hint(question.note),
      h(
        "div",
        { class: "choices" },
        question.choices.map((_, index) => choiceButton(round, question, index)),
      ),
      h("a", { class: "type-it", href: `${phonePage()}${roundHash(round.match, round.id)}/type` }, typeIt),
    ),
  );
}

const phonePage = () => (document.documentElement.classList.contains("phone") ? "" : "./");

/** A card for the first played round with a question, or null. One that waits comes before one that does not. */
export function waitingDoubt(/** @type {Match} */ match) {
  const counted = match.rounds.filter((row) => row.counts);
  for (const row of [...counted.filter((each) => each.waiting), ...counted.slice(-1)]) {
    const round = roundOf(match.id, row.id);
    if (!round?.questions || hasUnsentColours(round)) return null;
    const question = nextQuestion(round);
    const isTyped = unsentEdits(round).some((edit) => edit.board_points || edit.winner != null);
    if (!question || isTyped || !(row.waiting || isDoubt(question, round))) continue;
    const look = h("a", { href: `${phonePage()}${roundHash(match.id, row.id)}` }, "See the picture");
    return h(
      "aside",
      { class: "waiting-card card" },
      h("p", { class: "which" }, h("b", {}, roundTitle(row, match)), round.totals && dashed(round.totals), look),
      isDoubt(question, round) ? doubtCard(round, question) : questionCard(round, question),
      match.event &&
        round.discs_left?.some(Boolean) && // it may have been a warm-up, or begun after time
        quietButton("Not a round: take it out", () => undoRound(match.id, round.id, round.revision), {
          "data-subject": round.id,
        }),
    );
  }
  return null;
}
