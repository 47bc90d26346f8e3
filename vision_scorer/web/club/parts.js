// Pieces that a club night's screens share.

import { backend } from "../backend.js";
import { download } from "../data/files.js";
import { outbox } from "../data/outbox.js";
import { link } from "../shared/frame.js";
import { dashed } from "../shared/parts.js";
import { button, h, icon, unseen } from "../shared/view.js";
import { cardUrl, eventHash, eventUrl } from "./data.js";

/** A link to a page that opens beside this one. @param {View} label @param {string} href */
export const pageLink = (label, href) => h("a", { class: "button", href, target: "_blank" }, label);

/** A page to print. The app has no address to open it at, so it saves the file. */
export const printLink = (/** @type {View} */ label, /** @type {string} */ path) =>
  backend.kind === "server" ? pageLink(label, path) : button(label, () => download(path));

/** @param {ClubEvent} event @param {string} format */
export const exportUrl = (event, format) => `${eventUrl(event.id)}/export?format=${format}`;

export const importLink = (/** @type {ClubEvent} */ event) =>
  link("Import a schedule or results", eventHash(event.id, "import"), "quiet");

/** A box to tick. @param {string} label @param {boolean} checked @param {(checked: boolean) => unknown} ontick */
export const tickBox = (label, checked, ontick) =>
  h(
    "label",
    { class: "tick" },
    h("input", { type: "checkbox", checked, onchange: ({ target }) => ontick(target.checked) }),
    label,
  );

/** Whether this tab has a change to a table's card that is not saved yet. */
export const hasUnsentCard = (/** @type {string} */ eventId, /** @type {number} */ game, /** @type {number} */ table) =>
  outbox().some((item) => item.url === cardUrl(eventId, game, table));

export function resultText(/** @type {Table} */ { sides, result: { points, twenties, winner } }) {
  const through = points[0] === points[1] && winner !== null ? `, won by ${sides[winner].name}` : "";
  return `${dashed(points)}, 20s ${dashed(twenties)}${through}`;
}

function tableStatus(/** @type {Table} */ { state, result, rounds_played: played, problem }) {
  if (problem) return problem;
  if (state === "waiting") return "Needs a look";
  if (state === "playing") return played ? `Playing round ${played + 1}` : "Playing";
  return result && `${result.source === "card" ? "Card" : "Finished"} · 20s ${dashed(result.twenties)}`;
}

/** A table's number, sides and score. With an `href` it is a link. */
export function tableCard(table, href = null, status = tableStatus(table)) {
  const points = table.result?.points ?? (table.rounds_played ? table.running_points : null);
  const side = ({ name }, index) => [
    h("bdi", { class: table.result?.winner === index ? "won" : null }, name),
    h("b", {}, points?.[index]),
  ];
  const note = [table.label, status].filter(Boolean).join(" · ");
  return h(
    href ? "a" : "div",
    { class: `table card ${table.state}`, href, key: `table-${table.table}` },
    h("strong", {}, h("small", {}, "Table "), table.table, table.result && icon("tick")),
    h(
      "span",
      { class: "meeting" },
      side(table.sides[0], 0),
      h("i", {}, unseen(" against ")),
      side(table.sides[1], 1),
      note && h("small", {}, note),
    ),
    href && icon("next"),
  );
}
