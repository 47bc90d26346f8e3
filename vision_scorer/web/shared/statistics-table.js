// Players' statistics as a table, with a column for each player and the counts behind each rate.

import { mark } from "./parts.js";
import { h } from "./view.js";

const NOT_A_SHARE = "points_per_round";

/** The record of each side, in their order. A pair's comes before its partners'. */
export const sideRecords = (/** @type {Statistics["players"]} */ players, sideOf) =>
  players.filter((row) => row === players.find((other) => sideOf[other.name] === sideOf[row.name]));

/** Those of the names in `rates` of which something is known for any of these players.
 * @param {Statistics["players"]} players */
export const knownRates = (players, rates) => rates.filter((rate) => players.some((row) => row[rate].of > 0));

function cell(rate, { count, of }) {
  if (!of) return h("td", { "aria-label": "Unknown" }, "–");
  const [figure, detail] =
    rate === NOT_A_SHARE
      ? [(count / of).toFixed(1), `${count} in ${of}`]
      : [`${count} of ${of}`, `${Math.round((100 * count) / of)}%`];
  return h("td", {}, h("b", {}, figure), " ", h("small", {}, detail));
}

/** `statistics` is a match's, and gives the labels and each player's side. `sides` give their colours. */
export function statisticsTable({ caption, statistics, sides, players, rates }) {
  const heading = ({ name }) => {
    const side = statistics.side_of[name];
    return h("th", { scope: "col" }, mark(side, sides[side].colour), h("bdi", {}, name));
  };
  const row = (rate) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, statistics.labels[rate]),
      players.map((player) => cell(rate, player[rate])),
    );
  return h(
    "table",
    { class: `records card ${players.length > 2 ? "crowded" : ""}`, "aria-label": caption },
    h("thead", {}, h("tr", {}, h("td", {}, caption), players.map(heading))),
    h("tbody", {}, rates.map(row)),
  );
}
