// Club events as the screens read and change them, and their addresses.

import { accept, clubAnswer, refreshClub } from "../data/cache.js";
import { sendNow } from "../data/send.js";
import { redraw } from "../data/state.js";

export const EVENTS = "v1/club/events";
export const PEOPLE = "v1/club/players";
export const CLUB_HASH = "#/club";

export const eventUrl = (/** @type {string} */ id) => `${EVENTS}/${id}`;
/** @param {string} id @param {number} game @param {number} table */
export const cardUrl = (id, game, table) => `${eventUrl(id)}/games/${game}/tables/${table}/card`;

/** @param {string} id @param {string} part */
export const eventHash = (id, part = "") => `${CLUB_HASH}/${id}${part ? `/${part}` : ""}`;
/** @param {string} id @param {number} game @param {number} table */
export const resultHash = (id, game, table) => eventHash(id, `result/${game}/${table}`);
export const tableHash = (/** @type {string} */ id, /** @type {number|string} */ table) => `#/table/${id}/${table}`;

/** @returns {Loaded<ClubEvent>} */
export const eventOf = (/** @type {string} */ id) => clubAnswer(eventUrl(id));

/** @param {string} id @param {number|string} table @returns {Loaded<TableView>} */
export const tableViewOf = (id, table) => clubAnswer(`${eventUrl(id)}/tables/${table}`);

/** @param {ClubEvent} event @param {number} number */
export const gameOf = (event, number) => event.games.find((game) => game.number === number);
export const gameTitle = (/** @type {CardPlace["game"]} */ { number, stage }) => stage ?? `Game ${number}`;
/** @param {ClubEvent} event @param {number} number */
export const stageHash = (event, number) => eventHash(event.id, `stage/${number}`);
/** Whether a game of the event's last stage, or of its play-off, has started. */
export const hasStageStarted = (/** @type {ClubEvent} */ event) =>
  gameOf(event, event.current_game)?.stage_number === event.stages.length;
/** The name of the stage that a game is in, where that tells it from others. @param {ClubEvent} event @param {Game} game */
export const stageNameOf = (event, game) =>
  event.stages.length > 1 && !game.stage ? event.stages[game.stage_number - 1].name : null;

/** A stage's standings by pool, with those in none last. A stage's only pool has no `name`. */
export function poolsOf(/** @type {Stage} */ { standings: { rows }, pool_names: names }) {
  const pools = [...new Set(rows.map((row) => row.pool))];
  return pools.map((pool) => ({
    pool,
    name: pools.length > 1 ? (pool ? (names[pool - 1] ?? "Playing") : "In no pool") : null,
    rows: rows.filter((row) => row.pool === pool),
  }));
}

/** "3 Jan 2026", from "2026-01-03". @param {string} date */
export const dayText = (date) => new Date(`${date}T12:00`).toLocaleDateString([], { dateStyle: "medium" });

/**
 * Send one of the organiser's changes. It is never kept for later, when the room may have moved on.
 * Resolves to the answer, or to null after showing why it was not made.
 */
export async function changeNow(/** @type {string} */ method, /** @type {string} */ url, body = undefined) {
  const answer = await sendNow(method, url, body);
  if (answer) accept(answer);
  refreshClub();
  redraw();
  return answer;
}

/** @param {ClubEvent} event @param {string} method @param {string} path */
export const changeEvent = (event, method, path, body = undefined) =>
  changeNow(method, `${eventUrl(event.id)}${path && `/${path}`}`, body);
