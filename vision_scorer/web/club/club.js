// The organiser's screens: the list of events, and which screen each address under #/club shows.

import { backend } from "../backend.js";
import { clubAnswer } from "../data/cache.js";
import { noteMatchPlace } from "../match/event-match.js";
import { link, matchHash, screen, unready } from "../shared/frame.js";
import { damagedNotes, list, listRow } from "../shared/lists.js";
import { cameFrom, leaveFor } from "../shared/navigation.js";
import { counted } from "../shared/parts.js";
import { button, emptyNote, h } from "../shared/view.js";
import { cardScreen } from "./card.js";
import { watchClock } from "./clock.js";
import { CLUB_HASH, changeEvent, changeNow, dayText, EVENTS, eventHash, eventOf, eventUrl, gameOf } from "./data.js";
import { gameTab, scheduleTab } from "./games.js";
import { importScreen } from "./import.js";
import { moreTab } from "./more.js";
import { peopleLink, peopleScreen, personScreen, playersTab } from "./players.js";
import { announceChanges } from "./rulings.js";
import { seasonScreen } from "./season.js";
import { newEventScreen, settingsScreen } from "./settings.js";
import { stageScreen } from "./stage.js";
import { standingsTab } from "./standings.js";
import { tablesTab } from "./tables.js";

const MOST_LISTED = 200; // four years of weekly nights
const STATES = { check_in: "Checking in", playing: "Playing", playoff: "Play-off", finished: "Finished" };
/** @type {[part: string, label: string, tab: (event: ClubEvent) => {content: View, dock?: View}][]} */
const EVERY_TAB = [
  ["", "Game", gameTab],
  ["tables", "Tables", tablesTab],
  ["players", "Players", playersTab],
  ["schedule", "Schedule", scheduleTab],
  ["standings", "Standings", standingsTab],
  ["more", "More", moreTab],
];
const TABS = EVERY_TAB.filter(([part]) => part !== "tables" || backend.kind === "server"); // the app has one camera

function eventsScreen() {
  const found = /** @type {Loaded<Api["events"]>} */ (clubAnswer(`${EVENTS}?limit=${MOST_LISTED}`));
  const erase = (id) => confirm("Delete this event for good?") && changeNow("DELETE", eventUrl(id));
  const row = ({ id, name, date, state, players }) =>
    listRow(eventHash(id, state === "check_in" ? "players" : ""), name, [
      dayText(date),
      counted(players, "player"),
      STATES[state],
    ]);
  return (
    unready(found) ??
    screen(
      { title: "Club night", back: "#/" },
      [
        found.events.length
          ? [
              h("div", { class: "row" }, link("Season", `${CLUB_HASH}/season`), peopleLink()),
              list(found.events.map(row)),
            ]
          : emptyNote("An event draws the seats, runs the clock and keeps the standings for a whole room."),
        damagedNotes(found.damaged, erase),
      ],
      link("New event", `${CLUB_HASH}/new`, "primary"),
    )
  );
}

function resultScreen(/** @type {ClubEvent} */ event, gameNumber, tableNumber) {
  const game = gameOf(event, gameNumber);
  const table = game?.tables.find((each) => each.table === tableNumber);
  const back = cameFrom() === eventHash(event.id, "schedule") ? cameFrom() : eventHash(event.id);
  if (!table || game.state === "planned")
    return screen({ title: event.name, back }, emptyNote("That game has not started."));
  const place = { eventId: event.id, game, table };
  if (!table.match) {
    const renew = () => changeEvent(event, "PUT", `games/${game.number}`, { state: "playing" });
    return cardScreen(place, back, !table.result && button("Score it round by round", renew));
  }
  const onclick = (tap) => {
    tap.preventDefault();
    noteMatchPlace(table.match, { event: event.id, table: tableNumber, back });
    leaveFor(matchHash(table.match));
  };
  const label =
    table.state === "waiting"
      ? "A round needs a look"
      : table.rounds_played
        ? "See or correct the rounds"
        : "Photograph or type the rounds";
  const rounds = h(
    "a",
    { class: `button ${table.state === "waiting" ? "alert" : ""}`, href: matchHash(table.match), onclick },
    label,
  );
  return cardScreen(place, back, rounds);
}

/** The tabs share one history entry, so that Back leaves the event. */
function tabbedScreen(/** @type {ClubEvent} */ event, part) {
  const shown = TABS.find(([name]) => name === part) ?? TABS[0];
  const tab = (each) => {
    const href = eventHash(event.id, each[0]);
    const onclick = (tap) => (tap.preventDefault(), leaveFor(href));
    return h("a", { href, onclick, "aria-current": each === shown && "page" }, each[1]);
  };
  const { content, dock } = shown[2](event);
  const subtitle = `${dayText(event.date)} · ${STATES[event.state]}`;
  return screen(
    { title: event.name, subtitle, back: CLUB_HASH },
    [h("nav", { class: "tabs" }, TABS.map(tab)), content],
    dock,
  );
}

/** The screen for the steps of an address that follow #/club. */
export function clubScreen(id, part, game, table) {
  if (!id) return eventsScreen();
  if (id === "new") return newEventScreen();
  if (id === "season") return seasonScreen();
  if (id === "people") return part ? personScreen(part) : peopleScreen();
  const event = eventOf(id);
  if (unready(event)) return unready(event);
  watchClock(event);
  announceChanges(event);
  if (part === "settings") return settingsScreen(event);
  if (part === "import") return importScreen(event);
  if (part === "stage") return stageScreen(event, Number(game));
  return part === "result" ? resultScreen(event, Number(game), Number(table)) : tabbedScreen(event, part);
}
