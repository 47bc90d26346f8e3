// Lists of things to open, and tables of standings.

import { capital } from "./parts.js";
import { button, h, icon } from "./view.js";

export const list = (/** @type {View} */ rows) => h("ul", { class: "list card" }, rows);

/** A row that leads to `href`. Empty `notes` are left out.
 * @param {string} href @param {View} title @param {unknown[]} notes @param {View} score */
export function listRow(href, title, notes, score = undefined) {
  const what = h("span", { class: "what" }, h("bdi", {}, title), h("small", {}, notes.filter(Boolean).join(" · ")));
  return h("li", {}, h("a", { href }, what, score !== undefined && h("b", {}, score), icon("next")));
}

/** Why each of these cannot be opened, with a button that gives its id to `ondelete`. */
export const damagedNotes = (damaged, ondelete) =>
  damaged?.map(({ id, message }) =>
    h(
      "div",
      { class: "problem" },
      h("p", {}, message),
      button("Delete it", () => ondelete(id), { class: "danger" }),
    ),
  );

/** A table of standings. Each column is its heading, that heading in full, and a function of a row. */
export function rankingTable(rows, columns, notesOf, kind = "ranking") {
  const all = [["#", "Rank"], ["Name", "Name"], ...columns];
  const line = (row) =>
    h(
      "tr",
      {},
      h("td", {}, row.rank),
      h("th", { scope: "row" }, h("bdi", {}, row.name), h("small", {}, notesOf(row).filter(Boolean).join(" · "))),
      columns.map(([, , cell]) => h("td", {}, cell(row))),
    );
  return h(
    "table",
    { class: `standings card ${kind}` },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        all.map(([short, full]) => h("th", { scope: "col", "aria-label": full, title: full }, short)),
      ),
    ),
    h("tbody", {}, rows.map(line)),
  );
}

/** The criteria that rank a table, in words. */
export const orderText = (/** @type {string[]} */ order, labels, joiner = ", then ") =>
  capital(order.map((name) => labels[name] ?? name.replaceAll("_", " ")).join(joiner));
