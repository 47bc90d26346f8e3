// What the TV shows in turn. A slide is {kind, title, note, columns, rows, cells()}, and fits on one screen.

import { gameOf, gameTitle, poolsOf, stageNameOf } from "../club/data.js";
import { liveFigures, whyNotScoring } from "../club/table-cameras.js";
import { byName, mark } from "../shared/parts.js";
import { h } from "../shared/view.js";

// The most that can be read across a room. More goes on a further slide. Past `usualRows`, a column is added first.
const LIST = { columns: 3, rows: 11 };
const SINGLES_TABLES = { columns: 3, rows: 6, usualRows: 4 };
const DOUBLES_TABLES = { columns: 2, rows: 5 };
const LIVE_TABLES = { columns: 2, rows: 5, usualRows: 3 };
const PLAYOFF_TABLES = { columns: 2, rows: 4 };
const FEWEST_ROWS = 3; // so that two or three entries are not blown up to fill the screen
const TABLE_STATES = { playing: "playing", waiting: "playing", finished: "done" };

/** @typedef {{cameras: Map<number, Camera>, isConnected: boolean}} Hall The event's cameras, by their tables. */

const name = (text) => h("span", { class: "name" }, h("bdi", {}, text));
const small = (text) => h("small", {}, text);

/** The game being played, or else the next one, or else undefined. */
export function gameOnShow(/** @type {ClubEvent} */ event) {
  const current = gameOf(event, event.current_game);
  return current?.state === "playing" ? current : gameOf(event, event.next_game);
}

/** @param {Game} game */
export const gameHeading = (game) => `${game.state === "planned" ? "Next: " : ""}${gameTitle(game)}`;

/** The numbers of the tables that have started and have no result yet, in any game. */
export function tablesPlaying(/** @type {ClubEvent} */ event) {
  const tables = event.games.flatMap((game) => game.tables);
  const numbers = tables.filter(({ state }) => TABLE_STATES[state] === "playing").map(({ table }) => table);
  return [...new Set(numbers)].sort((one, other) => one - other);
}

/** `items` in columns, on as few slides as hold them. `heading()` makes a cell for the top of each column. */
function paged(slide, items, most, cell, heading) {
  const count = Math.ceil(items.length / (most.columns * most.rows));
  const each = Math.ceil(items.length / count);
  const columns = Math.min(most.columns, Math.ceil(each / (most.usualRows ?? most.rows)));
  const rows = Math.max(FEWEST_ROWS, Math.ceil(each / columns));
  return Array.from({ length: count }, (_, page) => ({
    ...slide,
    title: count > 1 ? `${slide.title}, ${page + 1} of ${count}` : slide.title,
    columns,
    rows: heading ? rows + 1 : rows,
    cells: () =>
      items
        .slice(page * each, (page + 1) * each)
        .flatMap((item, index) => (heading && index % rows === 0 ? [heading(), cell(item)] : cell(item))),
  }));
}

function checkInSlides(/** @type {ClubEvent} */ event) {
  const present = event.players.filter((person) => person.present).sort(byName);
  const cell = (person) => h("p", { class: "line" }, name(person.name));
  return paged({ kind: "seats", title: `${present.length} checked in` }, present, LIST, cell);
}

function seatSlides(/** @type {Game} */ game) {
  const seated = game.tables.flatMap(({ table, sides }) =>
    sides.flatMap((side) => side.players.map((person) => ({ ...person, table }))),
  );
  const cell = ({ name: text, table }) =>
    h("p", { class: "line" }, h("b", { class: table ? "number" : "number rests" }, table ?? "rest"), name(text));
  return paged({ kind: "seats", title: "Find your table" }, [...seated, ...game.resting].sort(byName), LIST, cell);
}

function tableCell(/** @type {Table} */ table) {
  const points = table.result?.points ?? table.running_points;
  const side = ({ name: text }, index) =>
    h("p", { class: table.result?.winner === index ? "line won" : "line" }, name(text), h("b", {}, points?.[index]));
  return h(
    "section",
    { class: `match card ${TABLE_STATES[table.state] ?? "planned"}` },
    h("div", { class: "where" }, h("b", {}, table.table), h("small", {}, TABLE_STATES[table.state] ?? "table")),
    h("div", { class: "sides" }, table.label && h("h3", {}, table.label), table.sides.map(side)),
  );
}

function tableSlides(/** @type {Game} */ game) {
  const most = game.tables.some(({ sides }) => sides[0].players.length > 1) ? DOUBLES_TABLES : SINGLES_TABLES;
  return paged({ kind: "tables", title: "Tables", note: "The upper side starts." }, game.tables, most, tableCell);
}

/** A table's match points, and its round in play for as long as `camera`, which may be undefined, follows that. */
function liveCell(/** @type {Table} */ table, /** @type {Camera} */ camera, /** @type {boolean} */ isConnected) {
  const figures = isConnected && liveFigures(camera, table);
  const round = table.state === "waiting" ? "A round is being checked" : `Round ${table.rounds_played + 1}`;
  const fault = camera && whyNotScoring(camera, table);
  const line = (kind, who, total, twenties, points) =>
    h(
      "p",
      { class: `line ${kind}` },
      who,
      figures && [h("span", { class: "figure total" }, total), h("span", { class: "figure" }, twenties)],
      h("b", { class: "figure score" }, points),
    );
  const side = ({ name: text }, index) =>
    line(
      "",
      [table.colours && mark(index, table.colours[index]), name(text)],
      figures?.totals?.[index],
      figures?.twenties?.[index],
      table.running_points?.[index],
    );
  const caveat = fault ? `Camera: ${fault.toLowerCase()}` : figures && !table.colours && "Colours not confirmed";
  const heading = name([round, caveat].filter(Boolean).join(" · "));
  return h(
    "section",
    { class: figures ? "match card" : "match card still" },
    h("div", { class: "where" }, h("b", {}, table.table), h("small", {}, figures ? "live" : "not live")),
    h(
      "div",
      { class: "sides" },
      line("headings", h("small", {}, heading), small("Round"), small("20s"), small("Points")),
      table.sides.map(side),
    ),
  );
}

/** The tables still playing, if one of them has a camera. @param {Game} game @param {Hall} hall */
function liveSlides(game, { cameras, isConnected }) {
  const playing = game.tables.filter(({ state }) => TABLE_STATES[state] === "playing");
  if (!playing.some(({ table }) => cameras.has(table))) return [];
  const cell = (/** @type {Table} */ table) => liveCell(table, cameras.get(table.table), isConnected);
  return paged({ kind: "live", title: "Live scores" }, playing, LIVE_TABLES, cell);
}

function gameSlides(/** @type {ClubEvent} */ event, /** @type {Game} */ game) {
  const stage = stageNameOf(event, game);
  const slides = [...seatSlides(game), ...tableSlides(game)];
  return slides.map((slide) => (stage ? { ...slide, title: `${stage} · ${slide.title}` } : slide));
}

function playoffSlides(/** @type {ClubEvent} */ event) {
  const games = event.games.filter((game) => game.stage);
  const over = games.filter((game) => game.state === "finished").reverse();
  const tables = [...games.filter((game) => !over.includes(game)), ...over].flatMap((game) => game.tables);
  const place = (row) => h("p", { class: "line" }, h("b", { class: "number" }, row.place), name(row.name));
  return event.playoff.brackets.flatMap((bracket, _, all) => {
    const title = (words) => (all.length > 1 ? `${bracket.name}: ${words.toLowerCase()}` : words);
    const own = tables.filter((table) => all.length === 1 || table.label.startsWith(`${bracket.name}:`));
    const places = event.state === "finished" ? bracket.places : [];
    return [
      ...paged({ kind: "playoff", title: title("Final places") }, places, LIST, place),
      ...paged({ kind: "playoff", title: title("Play-off") }, own, PLAYOFF_TABLES, tableCell),
    ];
  });
}

/** A later stage is shown before it has a result, as that tells people their pools. */
function standingsSlides(/** @type {Stage} */ stage) {
  const { order, labels, rest_text: restText } = stage.standings;
  const isLater = stage.number > 1;
  if (!isLater && !stage.standings.rows.some((row) => row.played)) return [];
  const isPerGame = order[0] === "points_per_game";
  const line = (kind, rank, who, played, score, twenties) =>
    h(
      "p",
      { class: `line ${kind}` },
      h("span", { class: "rank" }, rank),
      who,
      h("span", { class: "figure played" }, played),
      h("b", { class: isPerGame ? "figure score mean" : "figure score" }, score),
      h("span", { class: "figure" }, twenties),
    );
  const heading = () =>
    line("headings", "", name(""), small("Games"), small(isPerGame ? "Per game" : "Points"), small("20s"));
  const cell = (row) =>
    line(
      "",
      row.rank,
      name(row.name),
      row.played,
      isPerGame ? row.points_per_game?.toFixed(2) : row.points,
      row.twenties,
    );
  const note = `By ${order.map((criterion) => labels[criterion]).join(", then ")}. ${restText}`;
  return poolsOf(stage).flatMap((pool) => {
    const title = [isLater ? `${stage.name} standings` : "Standings", pool.name].filter(Boolean).join(" · ");
    return paged({ kind: "standings", title, note }, pool.rows, LIST, cell, heading);
  });
}

/** The clock, as large as the screen allows. `now` is from room-clock.js. */
export const clockFace = (/** @type {ClockFace} */ now) =>
  h("p", { class: `clock ${now.phase}`, role: "timer" }, h("span", {}, now.label), h("b", {}, now.text));

/** The slides for the event as it stands. `clock` is from room-clock.js. */
export function slidesOf(/** @type {ClubEvent} */ event, clock, /** @type {Hall} */ hall) {
  const game = gameOnShow(event);
  const isTimed = game?.state === "playing" && clock.now().phase !== "off";
  const slides = [
    ...(event.playoff ? playoffSlides(event) : game ? gameSlides(event, game) : []),
    ...(game ? liveSlides(game, hall) : []),
    ...(isTimed ? [{ kind: "clock", title: "", columns: 1, rows: 1, cells: () => [clockFace(clock.now())] }] : []),
    ...standingsSlides(event.stages.at(-1)),
  ];
  return slides.length ? slides : checkInSlides(event);
}
