// One table's screen, which its QR code opens. It follows the table from game to game.

import { takePhoto } from "../capture/upload.js";
import { cardScreen } from "../club/card.js";
import { clockPanel, isTimeUp, watchClock } from "../club/clock.js";
import { eventHash, gameTitle, tableHash, tableViewOf } from "../club/data.js";
import { hasUnsentCard, resultText, tableCard } from "../club/parts.js";
import { matchOf } from "../data/cache.js";
import { notify, state } from "../data/state.js";
import { noteAccess, ownTable } from "../data/table-code.js";
import { timeUpButton } from "../match/ending.js";
import { matchPlace, noteMatchPlace } from "../match/event-match.js";
import { cameraAt, cameraWatching, isPaused, isWatched } from "../shared/camera.js";
import { link, matchHash, roundHash, screen, unready } from "../shared/frame.js";
import { redirect } from "../shared/navigation.js";
import { fullSideLabel, nameSize, waitingRound, winnerText } from "../shared/parts.js";
import { hasResult } from "../shared/round-text.js";
import { button, emptyNote, h, heading, hint, icon, problemNote } from "../shared/view.js";
import { tableWatchHash, watchButton } from "../watch/start.js";
import { becomeCameraButton, becomeCameraScreen } from "./become-camera.js";
import { isFilming } from "./phone-camera.js";
import { noGameWords, tableScoreboard } from "./scoreboard.js";

const MOVED_ON = "That game is no longer at this table. The organiser can enter or correct its result.";
const DROPPED_OUT = "The camera has dropped out. Until it is back, photograph or type each round.";

function scores(/** @type {Table} */ { sides, result, running_points: running }, /** @type {Match} */ match) {
  const card = ({ name }, side) =>
    h(
      "li",
      { class: `score card${result?.winner === side ? " won" : ""}` },
      match ? fullSideLabel(match.sides, side) : h("bdi", { class: "side-label full" }, name),
      h("strong", {}, (result?.points ?? running)?.[side] ?? 0),
      h(
        "span",
        { class: "turn" },
        result ? `20s: ${result.twenties[side]}` : (match ? match.starter : 0) === side && "Shoots first",
      ),
    );
  return h("ul", { class: `scores ${(match && nameSize(match)) ?? ""}`, "aria-label": "The score" }, sides.map(card));
}

/** The table's scoreboard once it has a camera, and the offer to be one. */
function cameraLinks(/** @type {TableView} */ view, /** @type {Match} */ match) {
  const place = { event: view.event.id, table: view.table };
  const hasCamera = cameraAt(place.event, place.table) || isFilming(place);
  return [
    hasCamera ? link("Scoreboard", tableWatchHash(place)) : match?.open_round && watchButton(match),
    becomeCameraButton(place, { class: hasCamera ? "quiet" : null }),
  ];
}

function dock(/** @type {TableView} */ { event, table, game, current }, /** @type {Match} */ match) {
  if (hasUnsentCard(event.id, game, table)) return hint("Saving the card…");
  const card = (label) => link(label, `${tableHash(event.id, table)}/card/${game}`, current.result ? "" : "quiet");
  if (current.result)
    return current.result.source === "card"
      ? card("Correct the card")
      : link("Correct a round", matchHash(current.match));
  const round = match?.open_round;
  const waiting = match && waitingRound(match);
  const isByCamera = match && isWatched(match) && !isPaused(match);
  // What a camera saw of a round before it stopped is not the round's result.
  const isScored = round && hasResult(round) && !("shots" in (round.reading ?? {}));
  const toCheck = waiting ?? (!isByCamera && isScored && round);
  return [
    match && cameraWatching(match) && !isWatched(match) && problemNote(DROPPED_OUT),
    toCheck
      ? link("Check the round", roundHash(match.id, toCheck.id), "primary")
      : match && isWatched(match)
        ? hint(isByCamera ? "The camera is keeping score." : "The camera is paused.")
        : round &&
          button([icon("camera"), "Score this round"], () => takePhoto(round), {
            class: "primary",
            "data-subject": round.id,
          }),
    round && isTimeUp() && timeUpButton(match),
    h(
      "div",
      { class: "row" },
      round && !isByCamera && link("Type it in", `${roundHash(match.id, round.id)}/type`, "quiet"),
      card("Enter a card"),
    ),
  ];
}

function nextGame(/** @type {TableView} */ { table, next }) {
  return next && [heading(`Next here: game ${next.game}`), tableCard({ table, sides: next.sides, state: "planned" })];
}

function overview(/** @type {TableView} */ view) {
  const { event, table, game, stage, current } = view;
  const bar = {
    title: `Table ${table}${game ? ` · ${current?.label ?? gameTitle({ number: game, stage })}` : ""}`,
    subtitle: event.name,
    back: view.organiser ? eventHash(event.id) : null,
  };
  if (!current) {
    const note = emptyNote(`${noGameWords(view)} This screen changes when one starts here.`);
    return screen(bar, [note, cameraLinks(view, null), nextGame(view)]);
  }
  const found = current.match && matchOf(current.match);
  const match = found?.sides ? found : null;
  const { result } = current;
  const outcome = result && winnerText(current.sides, result.winner);
  return screen(
    bar,
    result
      ? [
          h("div", { class: "winner long", role: "status" }, icon("cup"), h("h2", {}, outcome)),
          scores(current, match),
          hint(`The organiser has this result: ${resultText(current)}.`),
          cameraLinks(view, null),
          nextGame(view),
        ]
      : [
          clockPanel(),
          problemNote(current.problem),
          scores(current, match),
          match && link(["Rounds, 20s and colours", icon("next")], matchHash(current.match)),
          cameraLinks(view, match),
        ],
    dock(view, match),
  );
}

/** The screen for the steps of an address that follow #/table. */
export function tableScreen(eventId, table, part, detail) {
  const view = tableViewOf(eventId, table);
  if (view) noteAccess(view);
  if (!view || view.error) {
    const words =
      view?.error.message ??
      (state.locked ? "This code no longer works. Ask the organiser for the table’s new one." : "Loading…");
    return screen({ title: `Table ${table}`, back: ownTable() ? null : "#/" }, emptyNote(words));
  }
  watchClock(view);
  const place = { event: view.event.id, table: view.table };
  if (view.current?.match) noteMatchPlace(view.current.match, { ...place, back: tableHash(eventId, table) });
  if (part === "camera") return becomeCameraScreen(place);
  if (part === "watch") return tableScoreboard(view, detail);
  if (part !== "card") return overview(view);
  if (Number(detail) !== view.game || !view.current) return backToTable(place, MOVED_ON);
  const game = { number: view.game, stage: view.stage };
  return cardScreen({ eventId, game, table: view.current }, tableHash(eventId, table));
}

/** A phone that is its table's camera goes back to the scoreboard. */
function backToTable(/** @type {TablePlace} */ { event, table }, /** @type {string} */ reason = null) {
  const hash = isFilming({ event, table }) ? tableWatchHash({ event, table }) : tableHash(event, table);
  redirect(hash, () => reason && state.notice?.text !== reason && notify(reason));
  return unready();
}

/** With only a table's code, any address but the table's or its current match's leads to the table. Else null. */
export function tableOnlyScreen(place, matchId, part) {
  const own = ownTable();
  if (!own || (place === "table" && part)) return null;
  const known = place === "match" && part !== "edit" && matchPlace(matchId);
  if (!known) return backToTable(own);
  if (part === "photo") return null; // one that came too late can still be dropped
  const view = tableViewOf(known.event, known.table);
  if (!view) return unready();
  if (view.current?.match === matchId) return null;
  return backToTable(known, !state.matches.get(matchId)?.finished && MOVED_ON);
}
