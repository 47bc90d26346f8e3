// The table of tonight or of all nights, in the order that the event has chosen, and its exports.

import { dayText, EVENTS, eventHash } from "../club/data.js";
import { clubAnswer, fetched, formats } from "../data/cache.js";
import { redraw } from "../data/state.js";
import { recall, remember } from "../data/storage.js";
import { deleteMatch } from "../home/lists.js";
import { exportButtons, statisticsExportButtons } from "../shared/exports.js";
import { selectField } from "../shared/fields.js";
import { link, screen, unready } from "../shared/frame.js";
import { damagedNotes, orderText, rankingTable } from "../shared/lists.js";
import { cameFrom } from "../shared/navigation.js";
import { dashed } from "../shared/parts.js";
import { button, emptyNote, h, hint } from "../shared/view.js";

const ORDERS = [
  "points,twenties,head_to_head",
  "points,head_to_head,twenties",
  "wins,points,twenties,head_to_head",
  "wins,head_to_head,twenties",
  "twenties,points",
];
/** @type {Column<Api["standings"]["standings"][number]>[]} */
const COLUMNS = [
  ["W–D–L", "Won, drawn, lost", (row) => dashed([row.wins, row.draws, row.losses])],
  ["Pts", "Match points", (row) => h("b", {}, row.points)],
  ["20s", "20s", (row) => row.twenties],
];

let allNights = false;

function periods() {
  const period = (label, isAll) =>
    button(label, () => ((allNights = isAll), redraw()), { "aria-pressed": allNights === isAll });
  return h("div", { class: "choices paired" }, period("Tonight", false), period("All nights", true));
}

/** An event's games are left out of this table, so the latest event's own is offered. */
function eventLink() {
  const [event] = clubAnswer(EVENTS)?.events ?? [];
  return (
    event && [
      link(h("bdi", {}, `${event.name}, ${dayText(event.date)}`), eventHash(event.id, "standings")),
      hint("A club night has standings of its own, and its games are left out here."),
    ]
  );
}

export function standingsScreen() {
  const order = recall("order", ORDERS[0]);
  const criteria = formats()?.criteria;
  /** @type {Loaded<Api["standings"]>} */
  const table = fetched(`v1/matches/standings?order=${order}&all_nights=${allNights}`);
  if (!criteria) return unready();
  const notes = (row) => [row.ahead_on && row.ahead_on !== table.order[0] && `ahead on ${criteria[row.ahead_on]}`];
  const orders = Object.fromEntries(ORDERS.map((each) => [each, orderText(each.split(","), criteria, ", ")]));
  const empty = `No match has been finished ${allNights ? "yet" : "tonight"}.`;
  return screen({ title: "Standings", back: cameFrom() ?? "#/" }, [
    periods(),
    eventLink(),
    table?.standings?.length
      ? rankingTable(table.standings, COLUMNS, notes, "")
      : emptyNote(table ? (table.error?.message ?? empty) : "Loading…"),
    damagedNotes(table?.damaged, deleteMatch),
    selectField("Ordered by", orders, order, (chosen) => remember("order", chosen)),
    hint("Match points are a tournament game’s own. Any other match gives 2 for a win and 1 for a draw."),
    h("h2", { class: "heading" }, allNights ? "Every match, as a file" : "Tonight’s matches, as a file"),
    exportButtons("v1/matches/export", { all_nights: allNights }, true),
    statisticsExportButtons("v1/matches/export", { all_nights: allNights }),
  ]);
}
