// An event's standings, the rules that order them, and its play-off.

import { changeDraft, draftHere } from "../shared/draft.js";
import { selectField } from "../shared/fields.js";
import { orderText, rankingTable } from "../shared/lists.js";
import { leaveFor } from "../shared/navigation.js";
import { button, emptyNote, h, heading, hint, icon } from "../shared/view.js";
import { changeEvent, eventHash } from "./data.js";

const ORDERS = [
  "points,head_to_head,twenties",
  "points,twenties,head_to_head",
  "points,head_to_head,head_to_head_twenties,twenties",
  "points,buchholz,twenties",
  "points_per_game,head_to_head,twenties",
  "wins,points,twenties",
];
const REST_PAYS = { drawn: "A drawn game", per_game: "Nothing: rank by points per game", none: "Nothing" };
const PLAYOFF_SIZES = [2, 4, 8, 16];
const PLACES = ["1st", "2nd", "3rd", "4th"];

export function standingsTable(/** @type {ClubEvent} */ event) {
  const { rows, order, labels } = event.standings;
  /** @type {Column<(typeof rows)[number]>[]} */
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
  const pools = [...new Set(rows.map((row) => row.pool))];
  return pools.map((pool) => [
    pools.length > 1 && heading(pool ? `Pool ${pool}` : "In no pool"),
    rankingTable(
      rows.filter((row) => row.pool === pool),
      columns.filter(Boolean),
      notes,
    ),
  ]);
}

export function placesList(/** @type {ClubEvent} */ event) {
  const row = ({ place, name }) =>
    h("li", {}, h("b", {}, PLACES[place - 1] ?? `${place}th`), h("bdi", {}, name), place === 1 && icon("cup"));
  const places = event.playoff?.places ?? [];
  return places.length > 0 && h("ol", { class: "places list card", "aria-label": "Places" }, places.map(row));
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
      selectField("A rest pays", REST_PAYS, event.settings.rest_pay, (pay) => change({ rest_pay: pay })),
    ),
  ];
}

function playoffForm(/** @type {ClubEvent} */ event) {
  const { play } = event.settings;
  const sides = event.players.filter((player) => player.present).length / (play === "singles" ? 1 : 2);
  const sizes = PLAYOFF_SIZES.filter((size) => size <= sides);
  if (!sizes.length) return null;
  const draft = draftHere({ size: 4, third: true });
  const size = Math.min(draft.size, sizes.at(-1));
  const label = (count) =>
    ({
      singles: `The top ${count}`,
      teams: `The top ${count} teams`,
      partners: `The top ${2 * count}, as ${count} pairs`,
    })[play];
  const here = location.hash;
  const begin = async () => {
    const isEarly = event.games.some((game) => game.tables.some((table) => !table.result));
    if (isEarly && !confirm("Not every game has been played. Seed the play-off from the standings as they are?"))
      return;
    const drawn = await changeEvent(event, "POST", "playoff", { size, third: draft.third && size > 2 });
    if (drawn && location.hash === here) leaveFor(eventHash(event.id));
  };
  return [
    heading("Play-off"),
    selectField("Who plays", Object.fromEntries(sizes.map((count) => [count, label(count)])), size, (count) =>
      changeDraft({ size: Number(count) }),
    ),
    size > 2 &&
      h(
        "label",
        { class: "tick" },
        h("input", {
          type: "checkbox",
          checked: draft.third,
          onchange: ({ target }) => changeDraft({ third: target.checked }),
        }),
        "A game for third place",
      ),
    button("Draw the play-off", begin),
  ];
}

function playoffSeeds(/** @type {ClubEvent} */ event) {
  const cancel = () => confirm("Cancel the play-off?") && changeEvent(event, "DELETE", "playoff");
  const row = ({ seed, name }) => h("li", {}, h("b", {}, seed), h("bdi", {}, name));
  return [
    heading("Play-off seeds"),
    h("ol", { class: "seeds list card" }, event.playoff.seeds.map(row)),
    hint("The play-off does not count in the standings."),
    button("Cancel the play-off", cancel, { class: "danger" }),
  ];
}

export function standingsTab(/** @type {ClubEvent} */ event) {
  if (!event.standings.rows.length) return { content: emptyNote("Nobody has checked in yet.") };
  const playoff = event.playoff ? playoffSeeds(event) : event.current_game && playoffForm(event);
  return {
    content: h(
      "div",
      { class: "columns" },
      h("div", { class: "stack" }, placesList(event), rules(event), standingsTable(event)),
      playoff && h("div", { class: `stack${event.playoff || event.next_game ? "" : " first"}` }, playoff),
    ),
  };
}
