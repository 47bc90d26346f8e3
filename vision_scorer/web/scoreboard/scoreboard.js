// The full-screen scoreboard, and the camera's set-up view.

import { matchOf, statisticsOf } from "../data/cache.js";
import { start } from "../data/start.js";
import { redraw, state } from "../data/state.js";
import { noteAccess } from "../data/table-code.js";
import { waitingDoubt } from "../round/doubt.js";
import { nextMatchButtons, setupButton, setupForm } from "../setup/setup.js";
import {
  cameraButtons,
  cameraTrouble,
  cameraWatching,
  command,
  isPaused,
  isWatched,
  preview,
} from "../shared/camera.js";
import { cameraPicture, fixedCameras } from "../shared/camera-pictures.js";
import { dropDraft } from "../shared/draft.js";
import { notices } from "../shared/notices.js";
import { dashed, formatLine, mark, names, outcome, roundLine } from "../shared/parts.js";
import { sidePanel } from "../shared/side-panel.js";
import { knownRates, sideRecords, statisticsTable } from "../shared/statistics-table.js";
import { button, emptyNote, h, icon, patch, quietButton, unseen } from "../shared/view.js";
import { keepAwake } from "../shared/wake-lock.js";
import { followed } from "./choice.js";
import { diagram } from "./diagram.js";
import { foulListeners, foulWords, option, roundFigures } from "./follow.js";

const ROUNDS_SHOWN = 8;
const RATES_SHOWN = 6; // more would be too small to read across a room
// The rates that players quote most come first.
const RATES = "open_twenties take_outs fouls hammer_wins steals points_per_round rounds_won".split(" ");

/** @typedef {import("./choice.js").Followed} Followed */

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
  const { camera } = followed();
  if (camera && !(await command("start", match, camera))) return;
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

/** Each fixed camera, as a link to its own scoreboard. */
function cameraChoices() {
  const choice = (/** @type {Camera} */ camera, /** @type {number} */ index) => {
    const query = new URLSearchParams(location.search);
    query.set("camera", String(index + 1));
    const match = camera.state !== "setup" && camera.match && matchOf(camera.match);
    const doing = match?.sides ? names(match) : camera.state === "setup" && "Not in use";
    const content = [cameraPicture(camera), h("b", {}, camera.name), h("bdi", {}, doing)];
    return h("a", { class: "card", href: `?${query}`, key: camera.id }, content);
  };
  return [
    bar("Choose a camera", "Each keeps its own match"),
    h("main", { class: "cameras" }, fixedCameras().map(choice)),
  ];
}

const camerasLink = () =>
  option("camera") && fixedCameras().length > 1 && h("a", { class: "button quiet", href: "scoreboard" }, "Cameras");

function setupView(/** @type {Followed} */ { match, camera }) {
  const canResume = match && !match.finished && view !== "new";
  const resume = () => [
    h("h2", {}, names(match)),
    h("p", {}, `${formatLine(match.format)}. ${roundLine(match)}, at ${dashed(match.points)}.`),
    !isWatched(match) && button("Start", () => begin(match), { class: "primary" }),
    button("New match", show("new")),
  ];
  const fresh = () => [h("h2", {}, "New match"), setupForm(begin), setupButton("Start")];
  return [
    bar("Set up the table", camera?.name, camerasLink(), match && quietButton("Scoreboard", show("score"))),
    h(
      "main",
      { class: "setting" },
      camera && preview(camera),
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

function banner(/** @type {Followed} */ { match, camera }) {
  if (match.finished) return h("p", { class: "banner final" }, icon("cup"), outcome(match));
  const own = cameraWatching(match) ?? ((camera?.problem || camera?.match === match.id) && camera);
  const trouble = own && cameraTrouble(own);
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

/** At an event's table the draw, and no button, starts the next match. */
function matchButtons(/** @type {Followed} */ { match, camera, table }) {
  if (match.finished) return !table && nextMatchButtons(match, begin, (next) => setOption("match", next.id));
  if (isWatched(match)) return cameraButtons(match);
  return camera && button("Start", () => command("start", match, camera), { class: "primary" });
}

function scoreView(/** @type {Followed} */ shown) {
  const { match, camera, table } = shown;
  const counted = match.rounds.filter((round) => round.counts);
  const figures = roundFigures(match);
  const fouls = option("fouls") === "1";
  const fillScreen = () =>
    document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
  const thisGame = counted.filter((round) => round.game === match.games.length);
  return [
    bar(
      match.finished ? "Final score" : roundLine(match),
      [table ? `Table ${table.table}` : camera?.name, formatLine(match.format)].filter(Boolean).join(" · "),
      camerasLink(),
      camera && quietButton("Foul notices", () => setOption("fouls", fouls ? null : "1"), { "aria-pressed": fouls }),
      !table && (camera ? quietButton("Set up", show("camera")) : quietButton("New match", show("new"))),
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
        h("div", { class: "said", role: "status" }, banner(shown)),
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
      h("div", { class: "row" }, matchButtons(shown)),
    ),
  ];
}

function currentView() {
  const shown = followed();
  const { match, camera, table, absence } = shown;
  if (absence) return [bar("Scoreboard", "", camerasLink()), emptyNote(absence)];
  if (table) return (noteAccess(table), scoreView(shown));
  if (!state.live) return [emptyNote("Loading…")];
  if (!option("camera") && !option("match") && fixedCameras().length > 1) return cameraChoices();
  const isIdle = camera?.state === "setup" && !option("match") && camera.match !== match?.id;
  const wantsSetup = view ? view !== "score" : isIdle;
  return !match || wantsSetup ? setupView(shown) : scoreView(shown);
}

function draw() {
  patch(document.getElementById("app"), [notices(), ...currentView()]);
  keepAwake(true);
}

addEventListener("hashchange", redraw);
start(draw, foulListeners);
