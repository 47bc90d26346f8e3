// A match on the phone: the score, the round in play, the rounds so far, and the winner.

import { backend } from "./backend.js";
import { cameraButtons, cameraTrouble, command, hasCamera, isWatched } from "./camera.js";
import { button, h, icon, unseen } from "./dom.js";
import { download } from "./files.js";
import { go, link, matchHash, roundHash, screen } from "./frame.js";
import { matchUrl, send, sendNow } from "./link.js";
import {
  dashed,
  does,
  formatLine,
  hammerTag,
  mark,
  matchScore,
  outcome,
  roundLine,
  sideLabel,
  twentiesStepper,
  undoRound,
  unsentEdits,
} from "./parts.js";
import { nextMatchButtons } from "./setup.js";
import { takePhoto } from "./upload.js";

const EXPORTS = { json: "JSON", csv: "CSV", cmn: "CMN" };

function scores(match, round) {
  const card = (_, side) =>
    h(
      "li",
      { class: `score card${match.winner === side ? " won" : ""}` },
      sideLabel(match.sides, side),
      h("strong", {}, matchScore(match)[side]),
      match.format.games > 1 &&
        h("small", {}, match.finished ? "games" : `Games won: ${match.games_won[side]}`),
      match.finished
        ? h("small", {}, `20s: ${match.twenties[side]}`)
        : h("span", { class: "turn" }, hammerTag(match, side) || (match.starter === side && "Shoots first")),
      round && twentiesStepper(round, side),
    );
  return h("ul", { class: "scores", "aria-label": "The score" }, match.sides.map(card));
}

function historyRow(match, round) {
  const gains = (round.paid ?? []).map(
    (paid, side) =>
      paid > 0 &&
      h(
        "span",
        { class: "gain" },
        mark(side, match.sides[side].colour),
        unseen(match.sides[side].name),
        `+${paid}`,
      ),
  );
  const note = !round.counts
    ? "After the end"
    : round.waiting
      ? "Needs a look"
      : !gains.some(Boolean) && "Tied";
  const number = match.format.games > 1 ? `${round.game}.${round.number}` : round.number;
  return h(
    "li",
    {},
    h(
      "a",
      { href: roundHash(match.id, round.id), class: round.waiting ? "waiting" : null },
      h("span", { class: "index" }, unseen("Round "), round.counts ? number : "–"),
      h("span", { class: "what" }, round.totals ? dashed(round.totals) : "No tallies"),
      h("span", { class: "gains" }, note || (match.format.pays !== "tally" && gains)),
      icon("next"),
    ),
  );
}

function history(match) {
  const last = match.rounds.at(-1);
  const advice = isWatched(match) ? "The camera is keeping score." : "Tap in each 20 as it drops.";
  if (!last) return !match.finished && h("p", { class: "empty" }, `${advice} Rounds will gather here.`);
  return h(
    "section",
    { class: "history" },
    h(
      "div",
      { class: "heading" },
      h("h2", {}, "Rounds"),
      button("Undo last round", () => undoRound(match.id, last.id), { class: "quiet" }),
    ),
    h(
      "ol",
      { class: "list card", reversed: true },
      match.rounds.map((round) => historyRow(match, round)).reverse(),
    ),
  );
}

function options(match) {
  const url = matchUrl(match.id);
  const end = (label, ending) => button(label, () => send("PATCH", url, { ending }));
  const erase = async () => {
    if (confirm("Delete this match, with its rounds and photos, for good?") && (await sendNow("DELETE", url)))
      go("#/");
  };
  const kinds = Object.entries(EXPORTS).filter(([kind]) => kind !== "cmn" || match.sides.length === 2);
  const undone = match.undone.at(-1);
  return h(
    "details",
    {},
    h("summary", {}, "Match options"),
    h(
      "div",
      { class: "menu" },
      link("Names, colours and who starts", `${matchHash(match.id)}/edit`),
      match.open_round &&
        !isWatched(match) &&
        button("Choose a photo", () => takePhoto(match.open_round, "library")),
      undone && link("See an undone round", roundHash(match.id, undone)),
      match.ending && end("Play on after all", null),
      !match.finished && end("Time is up: end the match", { kind: "time" }),
      !match.finished &&
        match.sides.map((team, side) => end(does(team, "forfeit"), { kind: "forfeit", side })),
      backend.kind === "server" && link("Show on a scoreboard", `scoreboard?match=${match.id}`),
      h(
        "div",
        { class: "row" },
        kinds.map(([kind, name]) => button(`Export ${name}`, () => download(`${url}/export?kind=${kind}`))),
      ),
      button("Delete this match", erase, { class: "danger" }),
    ),
  );
}

function dock(match, round) {
  if (match.finished) {
    const started = (next) => {
      if (isWatched(match)) command("start", next);
      go(matchHash(next.id));
    };
    return [
      h("div", { class: "row" }, nextMatchButtons(match, started)),
      link("New players", "#/new", "quiet"),
    ];
  }
  if (!round) return h("p", { class: "empty" }, "Sending the round…");
  const here = roundHash(match.id, round.id);
  if (isWatched(match)) {
    const tally = round.reading ? `This round: ${dashed(round.totals)}` : "Waiting for the first shot";
    const now = cameraTrouble() ?? tally;
    return [
      round.reading
        ? link([now, icon("next")], here, "quiet")
        : h("p", { class: "hint", role: "status" }, now),
      h("div", { class: "row" }, cameraButtons(match)),
    ];
  }
  return [
    round.reading
      ? link("Check this round", here, "primary")
      : button([icon("camera"), "Score this round"], () => takePhoto(round), { class: "primary" }),
    h(
      "div",
      { class: "row" },
      link("Type it in", `${here}/type`, "quiet"),
      hasCamera() && button("Start the camera", () => command("start", match), { class: "quiet" }),
    ),
  ];
}

export function matchScreen(match) {
  const isSent = match.open_round && unsentEdits(match.open_round).some((edit) => edit.status);
  const round = isSent ? null : match.open_round;
  const waiting = match.rounds.find((each) => each.waiting && each.counts);
  return screen(
    {
      title: match.finished ? "Final score" : roundLine(match),
      subtitle: formatLine(match.format),
      back: "#/",
      aside: link("Standings", "#/standings", "quiet"),
    },
    [
      h(
        "div",
        { class: "winner", role: "status" },
        match.finished && [icon("cup"), h("h2", {}, outcome(match))],
      ),
      scores(match, round),
      waiting &&
        link(
          [`Round ${waiting.number} needs a look`, icon("next")],
          roundHash(match.id, waiting.id),
          "alert",
        ),
      history(match),
      options(match),
    ],
    dock(match, round),
  );
}
