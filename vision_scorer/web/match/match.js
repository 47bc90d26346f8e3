// A match on the phone: the score, the round in play, the rounds so far, and the winner.

import { backend } from "../backend.js";
import { takePhoto } from "../capture/upload.js";
import { matchUrl } from "../data/cache.js";
import { ownTable } from "../data/table-code.js";
import { hasUnsentEnding, hasUnsentStatus, isBeingUndone, unsavedList, unsentEdits } from "../data/unsaved.js";
import { deleteMatch } from "../home/lists.js";
import { waitingDoubt } from "../round/doubt.js";
import { nextMatchButtons } from "../setup/setup.js";
import { cameraButtons, cameraTrouble, cameraWatching, command, isPaused, isWatched } from "../shared/camera.js";
import { exportButtons } from "../shared/exports.js";
import { link, matchHash, roundHash, screen } from "../shared/frame.js";
import { cameFrom, leaveFor } from "../shared/navigation.js";
import {
  dashed,
  formatLine,
  fullSideLabel,
  hammerTag,
  mark,
  matchScore,
  nameSize,
  outcome,
  roundLine,
  twentiesStepper,
  undoRound,
  waitingRound,
} from "../shared/parts.js";
import { hasResult, lengthClass, roundTitle } from "../shared/round-text.js";
import { button, emptyNote, h, heading, hint, icon, quietButton, unseen } from "../shared/view.js";
import { watchButton } from "../watch/start.js";
import { endingLine, forfeitButtons, playOnButton, timeUpButton } from "./ending.js";
import { colourFields, eventContext, eventNotes, isPastTime, swapColoursButton } from "./event-match.js";
import { statisticsSection } from "./statistics.js";

function scores(/** @type {Match} */ match, /** @type {Round} */ round) {
  const card = (_, side) =>
    h(
      "li",
      { class: `score card${match.winner === side ? " won" : ""}` },
      fullSideLabel(match.sides, side),
      h("strong", {}, matchScore(match)[side]),
      match.format.games > 1 && h("small", {}, match.finished ? "games" : `Games won: ${match.games_won[side]}`),
      match.finished
        ? h("small", {}, `20s: ${match.twenties[side]}`)
        : h("span", { class: "turn" }, hammerTag(match, side) || (match.starter === side && "Shoots first")),
      round && twentiesStepper(round, side),
    );
  return h("ul", { class: `scores ${nameSize(match) ?? ""}`, "aria-label": "The score" }, match.sides.map(card));
}

function historyRow(/** @type {Match} */ match, /** @type {PlayedRound} */ round) {
  const gains = (round.paid ?? []).map(
    (paid, side) =>
      paid > 0 &&
      h("span", { class: "gain" }, mark(side, match.sides[side].colour), unseen(match.sides[side].name), `+${paid}`),
  );
  const isUndone = isBeingUndone(match, round.id);
  const note = !round.counts ? "After the end" : round.waiting ? "Needs a look" : !gains.some(Boolean) && "Tied";
  const number = match.format.games > 1 ? `${round.game}.${round.number}` : round.number;
  return h(
    "li",
    { class: isUndone ? "undoing" : null },
    h(
      "a",
      { href: roundHash(match.id, round.id), class: round.waiting ? "waiting" : null },
      h("span", { class: "index" }, unseen("Round "), round.counts ? number : "–"),
      h("span", { class: "what" }, round.totals ? dashed(round.totals) : "No tallies"),
      h("span", { class: "gains" }, isUndone ? "Undoing…" : note || (match.format.pays !== "tally" && gains)),
      icon("next"),
    ),
  );
}

function history(/** @type {Match} */ match) {
  const last = match.rounds.at(-1);
  const advice = isWatched(match) ? "The camera is keeping score." : "Tap in each 20 as it drops.";
  if (!last) return !match.finished && emptyNote(`${advice} Rounds will gather here.`);
  return h(
    "section",
    { class: "history" },
    heading(
      "Rounds",
      quietButton("Undo last round", () => hasUnsentStatus(match) || undoRound(match.id, last.id), {
        "data-subject": last.id,
        "aria-disabled": hasUnsentStatus(match),
      }),
    ),
    h("ol", { class: "list card", reversed: true }, match.rounds.map((round) => historyRow(match, round)).reverse()),
  );
}

function options(/** @type {Match} */ match, /** @type {EventContext} */ context) {
  const erase = async () => (await deleteMatch(match.id)) && leaveFor("#/");
  const undone = match.undone.at(-1);
  const endButtons = [!isPastTime(context) && timeUpButton(match), forfeitButtons(match)];
  return h(
    "details",
    {},
    h("summary", {}, "Match options"),
    h(
      "div",
      { class: "menu" },
      match.colours_from === "person" && swapColoursButton(match),
      context ? colourFields(match) : link("Names, colours and who starts", `${matchHash(match.id)}/edit`),
      match.open_round && !isWatched(match) && button("Choose a photo", () => takePhoto(match.open_round, "library")),
      undone && link("See an undone round", roundHash(match.id, undone)),
      !match.finished && !match.ending && !hasUnsentEnding(match) && endButtons,
      !ownTable() && [
        backend.kind === "server" && link("Show on a scoreboard", `scoreboard?match=${match.id}`),
        exportButtons(
          `${matchUrl(match.id)}/export`,
          {},
          match.finished && ["1,1", "2,2"].includes(String(match.format.players)),
        ),
      ],
      !context && button("Delete this match", erase, { class: "danger" }),
    ),
  );
}

/** @param {Match} match @param {Round} round @param {PlayedRound} waiting @param {EventContext} context */
function dock(match, round, waiting, context) {
  if (hasUnsentEnding(match)) return emptyNote("Saving how the match ends…");
  if (match.ending && !match.finished && waiting) {
    const title = roundTitle(waiting, match).toLowerCase();
    return [
      hint(`${endingLine(match, match.ending)}. The result waits for ${title}.`),
      link("Answer its question", roundHash(match.id, waiting.id), "primary"),
      playOnButton(match),
    ];
  }
  if (match.finished && context) return button(context.backLabel, () => leaveFor(context.back), { class: "primary" });
  if (match.finished) {
    const show = (next) => leaveFor(matchHash(next.id));
    const started = (next) => {
      if (isWatched(match)) command("start", next);
      show(next);
    };
    return [h("div", { class: "row" }, nextMatchButtons(match, started, show)), link("New players", "#/new", "quiet")];
  }
  if (!round) return emptyNote("Sending the round…");
  const here = roundHash(match.id, round.id);
  if (isWatched(match)) {
    const tally = round.reading ? `This round: ${dashed(round.totals)}` : "Waiting for the first shot";
    const now = isPaused(match) ? "Paused" : cameraTrouble(cameraWatching(match)) || tally;
    return [
      round.reading ? link([now, icon("next")], here, "quiet") : h("p", { class: "hint", role: "status" }, now),
      h("div", { class: "row" }, cameraButtons(match)),
      watchButton(match, { class: "quiet" }),
      isPastTime(context) && timeUpButton(match),
    ];
  }
  return [
    hasResult(round)
      ? link("Check this round", here, "primary")
      : button([icon("camera"), "Score this round"], () => takePhoto(round), { class: "primary" }),
    isPastTime(context) && timeUpButton(match),
    h("div", { class: "row" }, link("Type it in", `${here}/type`, "quiet"), watchButton(match, { class: "quiet" })),
  ];
}

export function matchScreen(/** @type {Match} */ match) {
  const isSent = match.open_round && unsentEdits(match.open_round).some((edit) => edit.status);
  const round = isSent ? null : match.open_round;
  const waiting = waitingRound(match);
  const context = eventContext(match);
  return screen(
    {
      title: match.finished ? "Final score" : roundLine(match),
      subtitle: context?.title ?? formatLine(match.format),
      back: ["#/", "#/matches"].includes(cameFrom()) ? cameFrom() : (context?.back ?? "#/"),
      aside: !context && link("Standings", "#/standings", "quiet"),
    },
    [
      h(
        "div",
        { class: `winner${lengthClass(outcome(match))}`, role: "status" },
        match.finished && [icon("cup"), h("h2", {}, outcome(match))],
      ),
      context && eventNotes(context),
      scores(match, round),
      match.ended_by && playOnButton(match),
      waitingDoubt(match),
      match.colours_from === "first_shot" && swapColoursButton(match),
      history(match),
      unsavedList(),
      !match.finished && match.rounds.length > 0 && link("Statistics", `${matchHash(match.id)}/statistics`),
      options(match, context),
      match.finished && match.rounds.length > 0 && statisticsSection(match),
    ],
    dock(match, round, waiting, context),
  );
}
