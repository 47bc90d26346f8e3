// The watching screen of a table, from game to game. The scorer starts each game's match on the table's camera.

import { gameTitle, tableHash } from "../club/data.js";
import { resultText } from "../club/parts.js";
import { matchOf } from "../data/cache.js";
import { redraw } from "../data/state.js";
import { ownTable } from "../data/table-code.js";
import { eventContext } from "../match/event-match.js";
import { cameraAt, cameraWatching, isPaused } from "../shared/camera.js";
import { link, roundHash } from "../shared/frame.js";
import { leaveFor } from "../shared/navigation.js";
import { roundLine, winnerText } from "../shared/parts.js";
import { button, quietButton } from "../shared/view.js";
import { optionsScreen } from "../watch/options.js";
import { tableWatchHash } from "../watch/start.js";
import { adviceLine, cameraAdvice } from "../watch/viewfinder.js";
import { finalLine, playButtons, READY, scoreboardScreen } from "../watch/watch.js";
import { becomeCameraButton } from "./become-camera.js";
import { isFilming, refusalAt, startFilming, stopFilming } from "./phone-camera.js";

/** What to say of a table that has no game. */
export const noGameWords = (/** @type {TableView} */ { game }) =>
  game ? "This table has no game just now." : "The first game has not started.";

/** @param {TableView} view @param {TablePlace} place @param {Match} match @param {Camera} camera */
function advice(view, place, match, camera, /** @type {boolean} */ isPlacing) {
  const refusal = refusalAt(place);
  if (refusal) {
    const takeOver = button(camera ? "Take over" : "Start again", () => (startFilming(place, true), redraw()));
    return adviceLine(refusal.message, true, refusal.code === "camera_in_use" && takeOver);
  }
  const { result, sides } = view.current ?? {};
  if (result && !isPlacing) {
    const card = result.source === "card" ? `. The card says ${resultText(view.current)}` : "";
    return finalLine(`${winnerText(sides, result.winner)}${card}`);
  }
  if (!camera && !isFilming(place)) return adviceLine("This table has no camera.", true);
  if (!match || result)
    return cameraAdvice(camera, `Board found. ${result ? "This game is over." : noGameWords(view)}`);
  return cameraAdvice(camera, isPlacing ? READY : "Watching", isPaused(match) ? "Paused" : null);
}

/** @param {TablePlace} place @param {Match} match @param {Camera} camera @param {EventContext} context */
function dock(place, match, camera, context) {
  const isInPlay = match && !match.finished && !context?.table?.result;
  const options = match && link("Options", `${tableWatchHash(place)}/options`);
  const typeIt = match?.open_round && link("Type it in", `${roundHash(match.id, match.open_round.id)}/type`);
  const hasNoVideo = camera?.camera !== "live" && !isFilming(place);
  const become = refusalAt(place)?.code !== "camera_in_use" && becomeCameraButton(place, { class: "whole-row" });
  if (hasNoVideo) return [isInPlay && typeIt, options, become];
  if (!isInPlay || !camera) return options;
  return playButtons(match, context, options);
}

/** The screen at a table's /watch, or with `part`, its options. */
export function tableScoreboard(/** @type {TableView} */ view, /** @type {string} */ part) {
  const place = { event: view.event.id, table: view.table };
  const found = view.current?.match && matchOf(view.current.match);
  const match = found?.sides ? found : null;
  if (part === "options" && match) return optionsScreen(match, tableWatchHash(place));
  const camera = cameraAt(place.event, place.table) ?? (match && cameraWatching(match));
  const context = match && eventContext(match);
  const back = tableHash(place.event, place.table);
  const stop = () => (stopFilming(), leaveFor(back));
  return scoreboardScreen({
    match,
    camera,
    context,
    hasPicture: isFilming(place) || (Boolean(camera) && !ownTable()),
    isOver: Boolean(view.current?.result),
    bar: {
      title: !match ? `Table ${view.table}` : view.current.result ? "Final score" : roundLine(match),
      subtitle: match ? `${gameTitle({ number: view.game, stage: view.stage })}, table ${view.table}` : view.event.name,
      back,
      aside: isFilming(place) && quietButton("Stop", stop),
    },
    advice: (isPlacing) => advice(view, place, match, camera, isPlacing),
    dock: dock(place, match, camera, context),
  });
}
