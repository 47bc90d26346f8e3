// The organiser's view of every table: its camera's picture and health, its score, and the questions that wait.
// Each part keeps its size whatever it says, so that news moves no button.

import { matchOf, request } from "../data/cache.js";
import { redraw, state } from "../data/state.js";
import { noteMatchPlace } from "../match/event-match.js";
import { waitingDoubt } from "../round/doubt.js";
import { cameraPicture } from "../shared/camera-pictures.js";
import { link, matchHash } from "../shared/frame.js";
import { counted, dashed } from "../shared/parts.js";
import { redrawUnprompted } from "../shared/taps.js";
import { button, h, hint, quietButton } from "../shared/view.js";
import { changeEvent, eventHash, gameOf, gameTitle, resultHash } from "./data.js";
import { fixedCameraList } from "./fixed-cameras.js";
import { pageLink, tableCard } from "./parts.js";
import { camerasByTable, healthOf, liveFigures, waitingTables } from "./table-cameras.js";

const OUT_OF_DATE = { title: "Not known", detail: "This page is reconnecting.", isFault: false };

const overload = { load: null, message: null };
let askedMatch = null; // the id of the match whose question is on show
let isPutOff = false;

/** The server's message when it has too many cameras. It is asked for again when their load changes. */
function overloadMessage(/** @type {Camera[]} */ cameras) {
  const load = `${state.offline} ${cameras.length} ${cameras.filter((camera) => camera.overloaded).length}`;
  if (load !== overload.load) {
    overload.load = load;
    request("GET", "v1/cameras").then(
      ({ answer }) => load === overload.load && ((overload.message = answer.overload), redrawUnprompted()),
      () => state.offline || (overload.load = null),
    );
  }
  return overload.message;
}

/** The tables that wait for an answer and those whose camera has a fault, in words, or "" with none. */
export function attentionText(/** @type {ClubEvent} */ event) {
  const tables = gameOf(event, event.current_game)?.tables ?? [];
  const faults = [...camerasByTable(state.cameras.values(), event)].filter(([number, camera]) => {
    const table = tables.find((each) => each.table === number);
    return healthOf(camera, table).isFault;
  });
  const sentence = (words, found) => {
    const numbers = [...new Set(found)].sort((one, other) => one - other);
    return numbers.length > 0 && `${words}: table${numbers.length > 1 ? "s" : ""} ${numbers.join(", ")}.`;
  };
  const waiting = waitingTables(event).map(({ table }) => table.table);
  const faulty = faults.map(([number]) => number);
  return [sentence("To answer", waiting), sentence("Check the camera", faulty)].filter(Boolean).join(" ");
}

function ask(/** @type {string} */ matchId) {
  [askedMatch, isPutOff] = [matchId, false];
  redraw();
}

/** One question at a time. It stays until it is answered, whatever others come, and only its match is fetched. */
function questionDock(/** @type {ClubEvent} */ event) {
  const waiting = waitingTables(event);
  isPutOff &&= waiting.length > 0;
  if (!waiting.length) return null;
  const { game, table } = waiting.find((each) => each.table.match === askedMatch) ?? waiting[0];
  askedMatch = table.match;
  if (isPutOff) return button(`Answer ${counted(waiting.length, "table")}`, () => ask(askedMatch), { class: "alert" });
  noteMatchPlace(table.match, { event: event.id, table: table.table, back: eventHash(event.id, "tables") });
  const match = matchOf(table.match);
  const others = waiting.length > 1 && h("small", {}, ` ${waiting.length - 1} more to answer`);
  return [
    h(
      "div",
      { class: "heading" },
      h("h2", {}, `Table ${table.table} · ${gameTitle(game)}`, others),
      quietButton("Later", () => ((isPutOff = true), redraw())),
    ),
    match?.sides
      ? (waitingDoubt(match) ?? link("See the rounds", matchHash(match.id)))
      : hint(match?.error.message ?? "Loading…"),
  ];
}

function removePhone(/** @type {ClubEvent} */ event, /** @type {number} */ number) {
  if (confirm(`Stop using the phone as the camera at table ${number}?`))
    changeEvent(event, "DELETE", `tables/${number}/camera/video`);
}

/** @param {ClubEvent} event @param {Game} game @param {Table} table @param {Camera} camera */
function scoreCard(event, game, table, camera) {
  const figures = !state.offline && liveFigures(camera, table);
  const round = table.state === "waiting" ? "In play" : `Round ${table.rounds_played + 1}`;
  return tableCard(
    table,
    game.state === "planned" ? null : resultHash(event.id, game.number, table.table),
    figures ? `${round}: ${dashed(figures.totals)} · 20s ${dashed(figures.twenties)}` : undefined,
  );
}

/**
 * `waitingId` is the table's earliest match that waits for an answer, if any.
 * @param {ClubEvent} event @param {Game} game @param {number} number @param {Camera} camera @param {string} waitingId
 */
function tableTile(event, game, number, camera, waitingId) {
  const table = game?.tables.find((each) => each.table === number);
  const { title, detail, isFault } = camera && state.offline ? OUT_OF_DATE : healthOf(camera, table);
  const address = `?table=${number}#${event.id}`;
  return h(
    "li",
    { class: "station card", key: number, "aria-label": `Table ${number}` },
    table
      ? scoreCard(event, game, table, camera)
      : h("div", { class: "table card" }, h("strong", {}, h("small", {}, "Table "), number), hint("No game")),
    cameraPicture(camera),
    h(
      "p",
      { class: isFault ? "health fault" : "health" },
      h("b", {}, title),
      camera && h("small", {}, [camera.kind === "fixed" ? camera.name : "A phone", detail].filter(Boolean).join(". ")),
    ),
    h(
      "div",
      { class: "links" },
      pageLink("Scoreboard", `scoreboard${address}`),
      pageLink("Overlay", `overlay${address}`),
      h("span", {}, camera?.kind === "phone" && quietButton("Take phone off", () => removePhone(event, number))),
      h("span", {}, waitingId && button("Answer", () => ask(waitingId), { class: "alert", "data-subject": waitingId })),
    ),
  );
}

export function tablesTab(/** @type {ClubEvent} */ event) {
  const cameras = [...state.cameras.values()];
  const byTable = camerasByTable(cameras, event);
  const game = gameOf(event, event.current_game ?? event.next_game);
  const count = Math.max(event.settings.tables, ...(game?.tables.map(({ table }) => table) ?? []), ...byTable.keys());
  const numbers = Array.from({ length: count }, (_, index) => index + 1);
  const waiting = waitingTables(event);
  const waitingAt = (number) => waiting.find(({ table }) => table.table === number)?.table.match;
  const trouble = [overloadMessage(cameras), attentionText(event)].filter(Boolean).join(" ");
  const calm = byTable.size
    ? `${counted(byTable.size, "table")} with a camera. Nothing needs you.`
    : "No table has a camera. A player can scan the table’s code, and use that phone as one.";
  return {
    content: [
      h("p", { class: trouble ? "to-do fault" : "to-do", role: "status" }, trouble || calm),
      fixedCameraList(event, numbers),
      h(
        "ul",
        { class: "stations" },
        numbers.map((number) => tableTile(event, game, number, byTable.get(number), waitingAt(number))),
      ),
    ],
    dock: questionDock(event),
  };
}
