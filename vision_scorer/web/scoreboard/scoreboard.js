// The full-screen scoreboard, and the camera's set-up view.

import { statisticsOf } from "../data/cache.js";
import { start } from "../data/start.js";
import { redraw, state } from "../data/state.js";
import { waitingDoubt } from "../round/doubt.js";
import { nextMatchButtons, setupButton, setupForm } from "../setup/setup.js";
import { cameraButtons, cameraTrouble, command, hasCamera, isPaused, isWatched, preview } from "../shared/camera.js";
import { dropDraft } from "../shared/draft.js";
import { notices } from "../shared/notices.js";
import { dashed, formatLine, mark, names, outcome, roundLine } from "../shared/parts.js";
import { sidePanel } from "../shared/side-panel.js";
import { knownRates, sideRecords, statisticsTable } from "../shared/statistics-table.js";
import { button, emptyNote, h, icon, patch, quietButton, unseen } from "../shared/view.js";
import { keepAwake } from "../shared/wake-lock.js";
import { diagram } from "./diagram.js";
import { followedMatch, foulListeners, foulWords, option, roundFigures } from "./follow.js";

const ROUNDS_SHOWN = 8;
const RATES_SHOWN = 6; // more would be too small to read across a room
// The rates that players quote most come first.
const RATES = "open_twenties take_outs fouls hammer_wins steals points_per_round rounds_won".split(" ");

let view = null; // "camera", "new" or "score" when someone has chosen; otherwise whichever fits

const show = (chosen) => () => {
  view = chosen;
  dropDraft();
  redraw();
};

function setOption(name, value) {
  const address = new URL(location.href);
  if (value) address.searchParams.set(name, value);
  else address.searchParams.delete(name);
  history.replaceState(null, "", address);
  redraw();
}

async function begin(/** @type {Match} */ match) {
  if (hasCamera() && !(await command("start", match))) return;
  if (option("match")) setOption("match", match.id);
  show(null)();
}

const bar = (title, subtitle, ...buttons) =>
  h(
    "header",
    { class: "top" },
    h("a", { href: "./", "aria-label": "The phone page" }, h("img", { src: "web/icon.svg", alt: "" })),
    h("h1", {}, title),
    h("p", {}, subtitle),
    h("nav", {}, buttons),
  );

function setupView(/** @type {Match} */ match) {
  const canResume = match && !match.finished && view !== "new";
  const resume = () => [
    h("h2", {}, names(match)),
    h("p", {}, `${formatLine(match.format)}. ${roundLine(match)}, at ${dashed(match.points)}.`),
    !isWatched(match) && button("Start", () => begin(match), { class: "primary" }),
    button("New match", show("new")),
  ];
  const fresh = () => [h("h2", {}, "New match"), setupForm(begin), setupButton("Start")];
  return [
    bar("Set up the table", "", match && quietButton("Scoreboard", show("score"))),
    h(
      "main",
      { class: "setting" },
      hasCamera() && preview(),
      h("section", { class: "panel" }, canResume ? resume() : fresh()),
    ),
  ];
}

function roundChip(/** @type {Match} */ match, /** @type {PlayedRound} */ round) {
  const paid = round.paid.map(
    (points, side) => points > 0 && [mark(side, match.sides[side].colour), unseen(match.sides[side].name), points],
  );
  return h(
    "li",
    { class: round.waiting ? "waiting" : null },
    h("small", {}, unseen("Round "), round.number),
    round.waiting ? "?" : paid.some(Boolean) ? paid : "Tie",
  );
}

function banner(/** @type {Match} */ match) {
  if (match.finished) return h("p", { class: "banner final" }, icon("cup"), outcome(match));
  const trouble =
    hasCamera() && (isWatched(match) || state.live.problem || state.live.match === match.id) && cameraTrouble();
  const words = isPaused(match) ? "Paused" : trouble || foulWords(match);
  return words && h("p", { class: "banner" }, words);
}

/** The match's statistics so far, or null while there are none to show. */
function statisticsCard(/** @type {Match} */ match) {
  const statistics = statisticsOf(match);
  const players = sideRecords(statistics?.players ?? [], statistics?.side_of);
  const rates = knownRates(players, RATES).slice(0, RATES_SHOWN);
  return rates.length
    ? statisticsTable({ caption: "This match", statistics, sides: match.sides, players, rates })
    : null;
}

function scoreView(/** @type {Match} */ match) {
  const counted = match.rounds.filter((round) => round.counts);
  const figures = roundFigures(match);
  const fouls = option("fouls") === "1";
  const fillScreen = () =>
    document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
  const thisGame = counted.filter((round) => round.game === match.games.length);
  return [
    bar(
      match.finished ? "Final score" : roundLine(match),
      formatLine(match.format),
      hasCamera() &&
        quietButton("Foul notices", () => setOption("fouls", fouls ? null : "1"), { "aria-pressed": fouls }),
      hasCamera() ? quietButton("Set up", show("camera")) : quietButton("New match", show("new")),
      document.fullscreenEnabled && quietButton("Full screen", fillScreen),
    ),
    h(
      "main",
      { class: `table sides-${match.sides.length}` },
      match.sides.map((_, side) => sidePanel(match, side, figures)),
      h(
        "div",
        { class: "middle" },
        diagram(figures.round),
        h("div", { class: "said", role: "status" }, banner(match)),
        waitingDoubt(match) ?? (figures.isBetweenRounds && statisticsCard(match)),
      ),
    ),
    h(
      "footer",
      { class: "bottom" },
      h(
        "ol",
        { class: "chips", "aria-label": "Rounds" },
        thisGame.slice(-ROUNDS_SHOWN).map((round) => roundChip(match, round)),
      ),
      h(
        "div",
        { class: "row" },
        match.finished
          ? nextMatchButtons(match, begin, (next) => setOption("match", next.id))
          : hasCamera() && cameraButtons(match),
      ),
    ),
  ];
}

function currentView() {
  const match = followedMatch();
  if (!state.live) return [emptyNote("Loading…")];
  const isIdle = state.live.state === "setup" && !option("match") && state.live.match !== match?.id;
  const wantsSetup = view ? view !== "score" : isIdle;
  return !match || wantsSetup ? setupView(match) : scoreView(match);
}

function draw() {
  patch(document.getElementById("app"), [notices(), ...currentView()]);
  keepAwake(true);
}

start(draw, foulListeners);
