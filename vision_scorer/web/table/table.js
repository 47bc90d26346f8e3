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
import { isWatched } from "../shared/camera.js";
import { link, matchHash, roundHash, screen, unready } from "../shared/frame.js";
import { leaveFor } from "../shared/navigation.js";
import { fullSideLabel, nameSize, waitingRound, winnerText } from "../shared/parts.js";
import { hasResult } from "../shared/round-text.js";
import { button, emptyNote, h, heading, hint, icon, problemNote } from "../shared/view.js";
import { watchButton } from "../watch/start.js";

const MOVED_ON = "That game is no longer at this table. The organiser can enter or correct its result.";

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

function dock(/** @type {TableView} */ { event, table, game, current }, /** @type {Match} */ match) {
  if (hasUnsentCard(event.id, game, table)) return hint("Saving the card…");
  const card = (label) => link(label, `${tableHash(event.id, table)}/card/${game}`, current.result ? "" : "quiet");
  if (current.result)
    return current.result.source === "card"
      ? card("Correct the card")
      : link("Correct a round", matchHash(current.match));
  const round = match?.open_round;
  const waiting = match && waitingRound(match);
  const isByCamera = match && isWatched(match);
  const toCheck = waiting ?? (round && !isByCamera && hasResult(round) && round);
  return [
    toCheck
      ? link("Check the round", roundHash(match.id, toCheck.id), "primary")
      : isByCamera
        ? hint("The camera is keeping score.")
        : round &&
          button([icon("camera"), "Score this round"], () => takePhoto(round), {
            class: "primary",
            "data-subject": round.id,
          }),
    round && watchButton(match),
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
    const words = game ? "This table has no game just now." : "The first game has not started.";
    return screen(bar, [emptyNote(`${words} This screen changes when one starts here.`), nextGame(view)]);
  }
  if (current.match) noteMatchPlace(current.match, { event: event.id, table, back: tableHash(event.id, table) });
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
          nextGame(view),
        ]
      : [
          clockPanel(),
          problemNote(current.problem),
          scores(current, match),
          match && link(["Rounds, 20s and colours", icon("next")], matchHash(current.match)),
        ],
    dock(view, match),
  );
}

/** The screen for the steps of an address that follow #/table. */
export function tableScreen(eventId, table, part, game) {
  const view = tableViewOf(eventId, table);
  if (view) noteAccess(view);
  if (!view || view.error) {
    const words =
      view?.error.message ??
      (state.locked ? "This code no longer works. Ask the organiser for the table’s new one." : "Loading…");
    return screen({ title: `Table ${table}`, back: ownTable() ? null : "#/" }, emptyNote(words));
  }
  watchClock(view);
  if (part !== "card") return overview(view);
  if (Number(game) !== view.game || !view.current) return backToTable({ event: eventId, table }, MOVED_ON);
  const place = { eventId, game: { number: view.game, stage: view.stage }, table: view.current };
  return cardScreen(place, tableHash(eventId, table));
}

function backToTable({ event, table }, reason = null) {
  const here = location.hash;
  // After this drawing, as a notice draws the page again.
  queueMicrotask(() => {
    if (location.hash !== here) return;
    leaveFor(tableHash(event, table));
    if (reason && state.notice?.text !== reason) notify(reason);
  });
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
