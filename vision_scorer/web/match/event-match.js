// What a match's screen shows when the match is one of an event's tables.

import { clockPanel, isTimeUp, watchClock } from "../club/clock.js";
import { eventHash, eventOf, gameTitle, tableHash, tableViewOf } from "../club/data.js";
import { resultText } from "../club/parts.js";
import { matchUrl } from "../data/cache.js";
import { send } from "../data/send.js";
import { recall, remember } from "../data/storage.js";
import { ownTable } from "../data/table-code.js";
import { colourOptions, selectField } from "../shared/fields.js";
import { does } from "../shared/parts.js";
import { problemNote, quietButton } from "../shared/view.js";

const MOST_PLACES = 50; // remembered: an evening at several tables

/** Remember a match's `{event, table, back}`, where `back` is the screen that it is opened from. */
export function noteMatchPlace(/** @type {string} */ id, place) {
  const places = recall("places", []);
  const noted = { id, ...place };
  if (JSON.stringify(places.find((each) => each.id === id)) === JSON.stringify(noted)) return;
  remember("places", [noted, ...places.filter((each) => each.id !== id)].slice(0, MOST_PLACES));
}

export const matchPlace = (/** @type {string} */ id) => recall("places", []).find((each) => each.id === id);

/** Where an event's match stands, or null for another. @returns {EventContext} */
export function eventContext(/** @type {Match} */ match) {
  if (!match.event) return null;
  const place = matchPlace(match.id) ?? { event: match.event, back: eventHash(match.event) };
  if (ownTable() && !place.table) return null;
  const isAtTable = Boolean(ownTable()) || place.back === tableHash(place.event, place.table);
  const back = isAtTable ? tableHash(place.event, place.table) : place.back;
  const context = { back, backLabel: isAtTable ? "Back to the table" : "Back to the event" };
  /** @type {Partial<ClubEvent & TableView>} */
  const source = ownTable() ? tableViewOf(place.event, place.table) : eventOf(place.event);
  const games = source?.current
    ? [{ number: source.game, stage: source.stage, tables: [source.current] }]
    : source?.games;
  const isIt = (table) => table.match === match.id;
  const game = games?.find(({ tables }) => tables.some(isIt));
  if (!game) return context;
  const clock = game.number === (source.game ?? source.current_game) ? source.clock : null;
  if (clock) watchClock(source);
  return {
    ...context,
    title: `${gameTitle(game)}, table ${game.tables.find(isIt).table}`,
    table: game.tables.find(isIt),
    clock,
  };
}

export const isPastTime = (/** @type {EventContext} */ context) => Boolean(context?.clock) && isTimeUp();

/** The room's clock while the table plays, or the card that stands in place of its rounds. */
export function eventNotes(/** @type {EventContext} */ { table, clock }) {
  if (table?.result?.source === "card")
    return problemNote(`A card stands for this game: ${resultText(table)}. Rounds count only once it is removed.`);
  if (table?.problem) return problemNote(table.problem);
  return clock && !table.result && clockPanel();
}

/** One tap that gives each side the other's colour, in the rounds watched so far too. Null until they are known. */
export function swapColoursButton(/** @type {Match} */ match) {
  if (!match.event || match.colours_from === "guess") return null;
  const sides = match.sides.map(({ players }, side) => ({ players, colour: match.sides[1 - side].colour }));
  const swap = () => send("PATCH", matchUrl(match.id), { sides, every_round: true }, { summary: "Colours swapped" });
  return quietButton(`${does(match.sides[0], "play")} ${sides[0].colour}? Swap colours`, swap, {
    "data-subject": `${match.id} colours`,
  });
}

/** The colours and the starter. The names are the event's. */
export function colourFields(/** @type {Match} */ match) {
  const change = (body, summary) => send("PATCH", matchUrl(match.id), body, { summary });
  const recolour = (chosen, colour) => {
    const colourOf = (side) => (side === chosen ? colour : side.colour === colour ? chosen.colour : side.colour);
    change(
      { sides: match.sides.map((side) => ({ colour: colourOf(side), players: side.players })) },
      "Colours changed",
    );
  };
  return [
    match.sides.map((side) =>
      selectField(`Discs of ${side.name}`, colourOptions(), side.colour, (colour) => recolour(side, colour)),
    ),
    selectField("Who shoots first", { ...match.sides.map((side) => side.name) }, match.first, (side) =>
      change({ first: Number(side) }, "Starter changed"),
    ),
  ];
}
