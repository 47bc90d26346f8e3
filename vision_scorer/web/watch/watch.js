// The watching screen: a viewfinder to place the camera by, and then a scoreboard for the far seat.

import { clockPanel } from "../club/clock.js";
import { tableViewOf } from "../club/data.js";
import { matchOf } from "../data/cache.js";
import { redraw, state } from "../data/state.js";
import { timeUpButton } from "../match/ending.js";
import { eventContext, isPastTime, noteMatchPlace, swapColoursButton } from "../match/event-match.js";
import { waitingDoubt } from "../round/doubt.js";
import { roundFigures } from "../scoreboard/follow.js";
import { nextMatchButtons } from "../setup/setup.js";
import { cameraWatching, command } from "../shared/camera.js";
import { link, matchHash, roundHash, screen, unready } from "../shared/frame.js";
import { cameFrom, leaveFor } from "../shared/navigation.js";
import { formatLine, outcome, roundLine, sideLabel } from "../shared/parts.js";
import { roundTitle } from "../shared/round-text.js";
import { sidePanel } from "../shared/side-panel.js";
import { button, emptyNote, h, icon, quietButton, unseen } from "../shared/view.js";
import {
  cameraOf,
  canWatch,
  hasStopped,
  isOnPause,
  isWatching,
  pauseWatching,
  startWatching,
  usesDeviceCamera,
  wantCamera,
} from "./camera.js";
import { optionsScreen } from "./options.js";
import { allowSpeech, speechButton } from "./speech.js";
import { beginWatching, moveTo, NEW_MATCH, noteWatched, subjectOf, watchHash } from "./start.js";
import { cameraAdvice, seesBoard, viewfinder } from "./viewfinder.js";

export const READY = "Board found. If the drawn rings lie on the painted ones, play.";
const NO_CAMERA = "This scorer has no camera. Start it with one, or use the phone app.";

let hasSeenBoard = false;
let isPictureLarge = null; // as a person chose; otherwise it is large until play begins

addEventListener("hashchange", () => {
  if (location.hash.includes("/watch")) return;
  hasSeenBoard = false;
  isPictureLarge = null;
});

/** When an event's game is over, go on to the next one at its table. */
function followTable(/** @type {Match} */ match, /** @type {EventContext} */ { table, back }) {
  const next = table?.result && tableViewOf(match.event, table.table)?.current;
  if (!next?.match || next.match === match.id || next.result) return;
  noteMatchPlace(next.match, { event: match.event, table: table.table, back });
  moveTo(next.match);
}

function logItem(/** @type {Match} */ match, /** @type {PlayedRound} */ round) {
  const tally = (_, side) => [" ", h("span", {}, sideLabel(match.sides, side), " ", h("b", {}, round.totals[side]))];
  return h(
    "li",
    { key: round.id },
    h(
      "a",
      { href: roundHash(match.id, round.id), class: round.waiting ? "waiting" : null },
      h("small", {}, round.counts ? roundTitle(round, match) : "After the end"),
      round.totals ? match.sides.map(tally) : " No tallies",
      round.waiting && unseen(" needs a look"),
      icon("next"),
    ),
  );
}

/** The finished rounds, oldest first. The element is there before the first, so that each is read out. */
function log(/** @type {Match} */ match) {
  const items = match?.rounds.map((round) => logItem(match, round));
  return h(
    "div",
    { class: "round-log", role: "log", "aria-label": "Rounds" },
    match?.colours_from === "first_shot" && swapColoursButton(match), // nobody has said that they are right
    h("ol", { class: "list" }, items),
  );
}

function scores(/** @type {Match} */ match, /** @type {Camera} */ camera) {
  const shooter = isWatching({ match: match.id }) && !match.finished ? camera?.to_shoot : null;
  const figures = { ...roundFigures(match), shooter };
  return h(
    "div",
    { class: `far-scores sides-${match.sides.length}` },
    match.sides.map((_, side) => sidePanel(match, side, figures)),
  );
}

const subjectFor = (/** @type {Match} */ match) => (match ? { match: match.id } : NEW_MATCH);

/** The buttons of a match in play, or of one to come, with `more` among them. */
export function playButtons(/** @type {Match} */ match, /** @type {EventContext} */ context, /** @type {View} */ more) {
  const subject = subjectFor(match);
  const start = (label) => button(label, () => (allowSpeech(), startWatching(subject)), { class: "primary" });
  const isOnMatch = Boolean(match && cameraWatching(match));
  const isElsewhere = match && !usesDeviceCamera() && !isOnMatch;
  const unlessWatching = { disabled: !match || !isWatching(subject) };
  return [
    hasStopped(subject) || isElsewhere
      ? start("Start")
      : isOnPause(subject)
        ? start("Resume")
        : button("Pause", () => pauseWatching(subject), unlessWatching),
    button("End round", () => command("end_round", match), { disabled: !isOnMatch }),
    more,
    isPastTime(context) && timeUpButton(match),
  ];
}

export const finalLine = (/** @type {View} */ words) =>
  h("p", { class: "camera-advice final", role: "status" }, icon("cup"), words);

/**
 * The scores, the picture, the waiting doubt and the rounds, under a `bar` and over a `dock`.
 * `advice` is told whether the picture is large, as it is until play begins.
 * @param {{match: Match, camera: Camera, context: EventContext, hasPicture: boolean, isOver: boolean, bar: Bar,
 *   advice: (isPlacing: boolean) => View, dock: View}} parts
 */
export function scoreboardScreen({ match, camera, context, hasPicture, isOver, bar, advice, dock }) {
  hasSeenBoard ||= seesBoard(camera);
  const hasPlay = match?.rounds.length || (camera?.totals ?? match?.open_round?.totals)?.some(Boolean);
  const doubt = match && waitingDoubt(match);
  const isPlacing = hasPicture && !doubt && (!match || (isPictureLarge ?? !(isOver || (hasPlay && hasSeenBoard))));
  const resize = () => ((isPictureLarge = !isPlacing), redraw());
  const looks = [isPlacing && "placing", doubt && "asking", !hasPicture && "no-picture", !match && "no-match"];
  return screen(
    { ...bar, aside: [context?.clock && clockPanel(), speechButton(), bar.aside] },
    h(
      "div",
      { class: ["watch", ...looks.filter(Boolean)].join(" "), onclick: allowSpeech },
      match && scores(match, camera),
      hasPicture &&
        h(
          "div",
          { class: "picture" },
          viewfinder(camera),
          match && button(unseen(isPlacing ? "Show the score" : "Enlarge the picture"), resize, { class: "resize" }),
        ),
      advice(isPlacing),
      doubt && h("div", { class: "asked-here" }, doubt),
      log(match),
    ),
    h("div", { class: "row" }, dock),
  );
}

function matchDock(/** @type {Match} */ match, /** @type {EventContext} */ context) {
  const options = match && link("Options", `${watchHash(match.id)}/options`);
  if (!match?.finished) return playButtons(match, context, options);
  const watchNext = (next) => beginWatching(next.id, leaveFor);
  const back = context && button(context.backLabel, () => leaveFor(context.back));
  return [back || nextMatchButtons(match, watchNext, (next) => moveTo(next.id)), options];
}

async function stop(/** @type {Match} */ match) {
  if (match?.rounds.length) noteWatched(null); // an empty one is used again
  leaveFor(match ? matchHash(match.id) : "#/");
  if (match && !usesDeviceCamera() && isWatching({ match: match.id })) await pauseWatching({ match: match.id });
}

function matchAdvice(/** @type {Match} */ match, /** @type {Camera} */ camera, /** @type {boolean} */ isPlacing) {
  if (match?.finished) return finalLine(outcome(match));
  const subject = subjectFor(match);
  const isIdle = (usesDeviceCamera() ? hasStopped(subject) : !isWatching(subject)) && !camera?.problem;
  const stopped = isOnPause(subject) ? "Paused" : isIdle ? "The camera is not watching this match." : null;
  return cameraAdvice(camera, isPlacing ? READY : "Watching", stopped);
}

function matchScoreboard(/** @type {Match} */ match, /** @type {EventContext} */ context) {
  const camera = cameraOf(subjectFor(match));
  return scoreboardScreen({
    match,
    camera,
    context,
    hasPicture: true,
    isOver: Boolean(match?.finished),
    bar: {
      title: !match ? "Watch the board" : match.finished ? "Final score" : roundLine(match),
      subtitle: match && (context?.title ?? formatLine(match.format)),
      back: cameFrom()?.startsWith(watchHash()) ? "#/" : (cameFrom() ?? "#/"),
      aside: quietButton("Stop", () => stop(match)),
    },
    advice: (isPlacing) => matchAdvice(match, camera, isPlacing),
    dock: matchDock(match, context),
  });
}

/** The screen for the steps of an address that follow #/watch. With none, it starts a match. */
export function watchScreen(/** @type {string} */ matchId, /** @type {string} */ part) {
  const match = matchId ? matchOf(matchId) : null;
  if (match?.error) return unready(match);
  if (!canWatch(match))
    return state.live ? screen({ title: "Watch the board", back: "#/" }, emptyNote(NO_CAMERA)) : unready();
  wantCamera(matchId ? subjectOf(match) : NEW_MATCH);
  if (!matchId && isWatching(NEW_MATCH) && state.live.match) moveTo(state.live.match);
  if (!match) return matchScoreboard(null, null);
  const context = eventContext(match);
  if (context) followTable(match, context);
  if (isWatching({ match: matchId })) noteWatched(matchId);
  return part === "options" ? optionsScreen(match) : matchScoreboard(match, context);
}
