// A player's rate of open 20s by day, in practice and in matches: a chart, and its numbers.

import { h, hint } from "../shared/view.js";

const MOST_DAYS = 14; // the latest; more would not fit a phone's width
const PLOT = { width: 400, height: 170, left: 38, right: 392, top: 10, bottom: 146 };
const SERIES = { practice: "Practice", matches: "Matches" };

/** @typedef {Api["trend"]["practice"]} Rate */

export const percent = (/** @type {Rate} */ { count, of }) => (of ? `${Math.round((100 * count) / of)}%` : "–");
export const outOf = (/** @type {Rate} */ { count, of }) => `${count} of ${of}`;
const dayText = (/** @type {string} */ day) =>
  new Date(`${day}T12:00`).toLocaleDateString([], { day: "numeric", month: "short" });

function chart(/** @type {Api["trend"]["days"]} */ days) {
  const x = (index) => PLOT.left + ((PLOT.right - PLOT.left) * (index + 0.5)) / days.length;
  const y = (share) => PLOT.bottom - share * (PLOT.bottom - PLOT.top);
  const line = (/** @type {"practice" | "matches"} */ series) => {
    const points = days.flatMap(({ [series]: { count, of } }, index) => (of ? [[x(index), y(count / of)]] : []));
    const dots = points.map(([cx, cy]) => h("circle", { cx, cy, r: 5 }));
    return h("g", { class: `trend-line ${series}` }, h("polyline", { points: points.join(" ") }), dots);
  };
  return h(
    "svg",
    { class: "chart-plot", viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, "aria-hidden": true },
    [0, 0.5, 1].map((share) => [
      h("path", { class: share ? "grid" : "zero", d: `M${PLOT.left} ${y(share)}H${PLOT.right}` }),
      h("text", { class: "value", x: PLOT.left - 4, y: y(share) + 4 }, `${100 * share}%`),
    ]),
    [...new Set([0, days.length - 1])].map((index) =>
      h("text", { class: "step", x: x(index), y: PLOT.height - 5 }, dayText(days[index].day)),
    ),
    line("practice"),
    line("matches"),
  );
}

/** @param {string} title @param {{practice: Rate, matches: Rate}} rates */
function row(title, { practice, matches }) {
  const cell = (rate) => h("td", {}, h("b", {}, percent(rate)), rate.of > 0 && h("small", {}, outOf(rate)));
  return h("tr", {}, h("th", { scope: "row" }, title), cell(practice), cell(matches));
}

export function trendCard(/** @type {Api["trend"]} */ trend) {
  const days = trend.days.slice(-MOST_DAYS);
  const column = ([series, label]) => h("th", { scope: "col", class: series }, label);
  return h(
    "section",
    { class: "trend card" },
    chart(days),
    h(
      "table",
      { class: "records" },
      h("thead", {}, h("tr", {}, h("td", {}, "Open 20s"), Object.entries(SERIES).map(column))),
      h(
        "tbody",
        {},
        row("All days", trend),
        days.toReversed().map((day) => row(dayText(day.day), day)),
      ),
    ),
    hint(!trend.matches.of && "Matches count here when a camera has watched them, under the same name."),
    hint(trend.damaged > 0 && `Damaged practices or matches are left out: ${trend.damaged}.`),
  );
}
