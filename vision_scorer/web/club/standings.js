// An event's standings, stage by stage, and the rules that order them.

import { selectField } from "../shared/fields.js";
import { orderText, rankingTable } from "../shared/lists.js";
import { emptyNote, h, heading } from "../shared/view.js";
import { changeEvent, poolsOf } from "./data.js";
import { placesList, playoffSection } from "./playoff.js";
import { disagreementNotes, tieBreakNotes } from "./rulings.js";
import { stageSection } from "./stage.js";

const ORDERS = [
  "points,head_to_head,twenties",
  "points,twenties,head_to_head",
  "points,head_to_head,head_to_head_twenties,twenties",
  "points,buchholz,twenties",
  "points_per_game,head_to_head,twenties",
  "wins,points,twenties",
];
const REST_PAYS = { drawn: "A drawn game", per_game: "Nothing: rank by points per game", none: "Nothing" };

export function standingsTables(/** @type {Stage} */ stage) {
  const { order, labels } = stage.standings;
  /** @type {Column<Stage["standings"]["rows"][number]>[]} */
  const columns = [
    ["Pts", "Points", (row) => h("b", {}, row.points)],
    ["Avg", "Points per game", (row) => row.points_per_game?.toFixed(2) ?? "–"],
    order.includes("buchholz") && ["Opp.", "Opponents’ points (Buchholz)", (row) => row.buchholz],
    ["20s", "20s", (row) => row.twenties],
  ];
  const notes = (row) => [
    `${row.wins}–${row.draws}–${row.losses}`,
    row.rests > 0 && `rested ${row.rests}`,
    !row.present && "left",
    row.ahead_on && row.ahead_on !== order[0] && `ahead on ${labels[row.ahead_on]}`,
  ];
  return poolsOf(stage).map(({ name, rows }) => [
    name && heading(name),
    rankingTable(rows, columns.filter(Boolean), notes),
  ]);
}

function rules(/** @type {ClubEvent} */ event) {
  const { labels } = event.standings;
  const chosen = event.settings.order.join();
  const orders = Object.fromEntries([...ORDERS, chosen].map((order) => [order, orderText(order.split(","), labels)]));
  const change = (body) => changeEvent(event, "PATCH", "", body);
  return [
    h(
      "p",
      { class: "note" },
      `Ranked by: ${orderText(event.standings.order, labels)}. ${event.standings.rest_text} Avg is points per game, and under each name is won–drawn–lost.`,
    ),
    h(
      "details",
      { class: "rules" },
      h("summary", {}, "Change the ranking"),
      selectField("Ranked by", orders, chosen, (order) => change({ order: order.split(",") })),
      selectField("A rest pays", REST_PAYS, event.standings.rest_pay, (pay) => change({ rest_pay: pay })),
    ),
  ];
}

function earlierStage(/** @type {Stage} */ stage) {
  const { order, labels } = stage.standings;
  return h(
    "details",
    { key: `stage-${stage.number}` },
    h("summary", {}, h("bdi", {}, stage.name), ": standings"),
    h(
      "div",
      { class: "stack" },
      h("p", { class: "note" }, `Ranked by: ${orderText(order, labels)}.`),
      tieBreakNotes(stage.tie_breaks),
      standingsTables(stage),
    ),
  );
}

export function standingsTab(/** @type {ClubEvent} */ event) {
  if (!event.standings.rows.length) return { content: emptyNote("Nobody has checked in yet.") };
  const [stage, ...earlier] = [...event.stages].reverse();
  const tables = [
    disagreementNotes(event),
    placesList(event),
    earlier.map(earlierStage),
    earlier.length > 0 && h("h2", {}, h("bdi", {}, stage.name)),
    stage.carry && h("p", { class: "note" }, "Points from before this stage are carried over."),
    tieBreakNotes(stage.tie_breaks),
    rules(event),
    standingsTables(stage),
  ];
  const isToDecide = event.ties.length > 0 || !(event.playoff || event.next_game);
  const next = event.current_game && [playoffSection(event), stageSection(event)];
  return {
    content: h(
      "div",
      { class: "columns" },
      h("div", { class: "stack" }, tables),
      next && h("div", { class: `stack${isToDecide || event.state === "playoff" ? " first" : ""}` }, next),
    ),
  };
}
