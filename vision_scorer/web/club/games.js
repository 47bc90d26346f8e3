// The game in play, the start of the next, and the schedule of them all.

import { notify, state } from "../data/state.js";
import { link } from "../shared/frame.js";
import { leaveFor } from "../shared/navigation.js";
import { counted } from "../shared/parts.js";
import { button, emptyNote, h, heading, hint, quietButton } from "../shared/view.js";
import { clockPanel } from "./clock.js";
import { changeEvent, eventHash, gameOf, gameTitle, resultHash, stageHash, stageNameOf } from "./data.js";
import { exportUrl, hasUnsentCard, importLink, printLink, tableCard } from "./parts.js";
import { placesList } from "./playoff.js";
import { disagreementNotes } from "./rulings.js";
import { standingsTables } from "./standings.js";
import { camerasByTable, whyNotScoring } from "./table-cameras.js";
import { attentionText } from "./tables.js";

const spokenList = (items) => new Intl.ListFormat("en-GB").format(items.map(String));
const tablesOut = (/** @type {Game} */ game) => game.tables.filter((table) => !table.result).map(({ table }) => table);
const stillPlaying = (tables) =>
  `${tables.length > 1 ? "Tables" : "Table"} ${spokenList(tables)} ${tables.length > 1 ? "are" : "is"} still playing`;
/** @param {Game} game */
const spokenTitle = (game) => (game.stage ? `the ${game.stage.toLowerCase()}` : `game ${game.number}`);
/** @param {ClubEvent} event @param {{number: number}} game */
const setGame = (event, game, to) => changeEvent(event, "PUT", `games/${game.number}`, { state: to });

function gameSection(/** @type {ClubEvent} */ event, /** @type {Game} */ game, title, aside = null) {
  const cameras = camerasByTable(game.number === event.current_game ? state.cameras.values() : [], event);
  const status = (/** @type {Table} */ table) => {
    if (hasUnsentCard(event.id, game.number, table.table)) return "Saving the card…";
    const fault =
      table.state === "playing" && cameras.has(table.table) && whyNotScoring(cameras.get(table.table), table);
    return fault ? `Camera: ${fault.toLowerCase()}` : undefined;
  };
  const card = (table) =>
    tableCard(table, game.state === "planned" ? null : resultHash(event.id, game.number, table.table), status(table));
  return h(
    "section",
    { class: "game stack", key: `game-${game.number}` },
    heading([stageNameOf(event, game), title].filter(Boolean).join(" · "), aside),
    h("div", { class: "tables" }, game.tables.map(card)),
    game.resting.length > 0 &&
      h(
        "p",
        { class: "resting" },
        h("b", {}, "Resting: "),
        game.resting.map(({ name }, index) => [index > 0 && ", ", h("bdi", {}, name)]),
      ),
  );
}

async function startGame(/** @type {ClubEvent} */ event, /** @type {Game} */ game) {
  const out = event.current_game ? tablesOut(gameOf(event, event.current_game)) : [];
  const warning = `${stillPlaying(out)}. Once the next game starts, only you can enter the result.`;
  if (out.length && !confirm(`${warning} Start ${spokenTitle(game)} anyway?`)) return;
  if (await setGame(event, game, "playing")) scrollTo(0, 0);
}

async function redrawGames(/** @type {ClubEvent} */ event) {
  if (event.current_game && !confirm("Draw the games that have not started again?")) return;
  if (await changeEvent(event, "POST", "draw", {})) notify("The games that have not started are drawn again.");
}

const redrawButton = (/** @type {ClubEvent} */ event) =>
  event.settings.pairing !== "given" &&
  event.games.some((game) => game.state === "planned" && !game.stage) &&
  quietButton("Draw again", () => redrawGames(event));

async function addGame(/** @type {ClubEvent} */ event) {
  if (await setGame(event, { number: event.game_to_add }, "planned")) notify(`Game ${event.game_to_add} is added.`);
}

const addGameButton = (/** @type {ClubEvent} */ event) =>
  event.game_to_add && event.settings.pairing !== "given" && quietButton("Add a game", () => addGame(event));

function takeBackButton(/** @type {ClubEvent} */ event, /** @type {Game} */ game) {
  const isUntouched = game.tables.every((table) => !table.result && !table.rounds_played);
  const takeBack = () => confirm(`Take back the start of ${spokenTitle(game)}?`) && setGame(event, game, "planned");
  return isUntouched && quietButton("Take back the start", takeBack, { "data-subject": game.number });
}

function dock(/** @type {ClubEvent} */ event, /** @type {Game} */ current, /** @type {Game} */ next) {
  const show = (label, part) => button(label, () => leaveFor(eventHash(event.id, part)), { class: "primary" });
  if (!current && (event.blocked || !next)) return [hint(event.blocked), show("Check players in", "players")];
  const isOver = !current || !tablesOut(current).length;
  if (event.ties.length) {
    const settle = "Choose who goes through";
    const stage = stageHash(event, event.stages.length);
    return [hint(event.blocked), event.playoff ? show(settle, "standings") : link(settle, stage, "primary")];
  }
  if (event.disagreements.some(({ kept }) => !kept)) return hint("Nothing can start until you have chosen, above.");
  if (event.blocked) return hint(event.blocked);
  if (next)
    return button(`Start ${spokenTitle(next)}`, () => startGame(event, next), {
      class: isOver ? "primary" : null,
      key: `start-${next.number}`,
    });
  if (event.playoff) return isOver && show("See the standings", "standings");
  return isOver && [show("Standings and play-off", "standings"), addGameButton(event)];
}

/** Links to the tables of earlier games that never gave a result. */
function missingResults(/** @type {ClubEvent} */ event) {
  const earlier = event.missing_results.filter(({ game }) => game < event.current_game);
  return earlier.map(({ game, table }) =>
    link(`${gameTitle(gameOf(event, game))}, table ${table} has no result`, resultHash(event.id, game, table), "alert"),
  );
}

function resultsIn(/** @type {ClubEvent} */ { missing_results: { length } }) {
  return length ? `${counted(length, "earlier result")} ${length > 1 ? "are" : "is"} missing` : "Every result is in";
}

/** While the event has cameras, a line that keeps its place, and leads to the tables that need the organiser. */
function attentionButton(/** @type {ClubEvent} */ event) {
  if (!camerasByTable(state.cameras.values(), event).size) return null;
  const trouble = attentionText(event);
  return button(h("span", {}, trouble || "See every table’s camera"), () => leaveFor(eventHash(event.id, "tables")), {
    class: trouble ? "glance alert" : "glance",
  });
}

export function gameTab(/** @type {ClubEvent} */ event) {
  const [current, next] = [gameOf(event, event.current_game), gameOf(event, event.next_game)];
  const out = current ? tablesOut(current) : [];
  const title = (game) => (game.stage ? gameTitle(game) : `Game ${game.number} of ${event.game_count}`);
  const coming = next && !out.length && gameSection(event, next, `Next: ${title(next)}`, redrawButton(event));
  const isNextFirst = next?.stage_number !== current?.stage_number || Boolean(next?.stage && !current?.stage);
  const room = [
    disagreementNotes(event),
    placesList(event),
    out.length > 0 && clockPanel((body) => changeEvent(event, "PUT", "clock", body)),
    current && h("p", { class: "still-out", role: "status" }, out.length ? stillPlaying(out) : resultsIn(event)),
    attentionButton(event),
    missingResults(event),
    isNextFirst && coming,
    current && gameSection(event, current, title(current), takeBackButton(event, current)),
    out.length > 0 && hint("Tap a table to enter its card, or to score its rounds."),
    !isNextFirst && coming,
    !current && !next && emptyNote("The draw appears here once enough players are in."),
    !current && next && hint("The side named first starts."),
    !current && importLink(event),
  ];
  const beside =
    current && h("aside", { class: "stack wide-only" }, heading("Standings"), standingsTables(event.stages.at(-1)));
  return {
    content: h("div", { class: "columns" }, h("div", { class: "stack" }, room), beside),
    dock: dock(event, current, next),
  };
}

export function scheduleTab(/** @type {ClubEvent} */ event) {
  const title = (game) =>
    `${gameTitle(game)}${game.state === "planned" ? "" : tablesOut(game).length ? ": playing" : ": played"}`;
  if (!event.games.length) return { content: emptyNote(event.blocked ?? "Nothing is drawn yet.") };
  return {
    content: [
      heading(counted(event.games.length, "game"), redrawButton(event)),
      hint("The side named first starts. Tap a table that has played to correct it."),
      event.games.map((game) => gameSection(event, game, title(game))),
      addGameButton(event),
      printLink("Print the schedule", exportUrl(event, "schedule-page")),
    ],
  };
}
