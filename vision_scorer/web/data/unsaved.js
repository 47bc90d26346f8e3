// Changes that are not saved yet, as the screens show them. Nothing here works out a score.

import { samePlace } from "../shared/geometry.js";
import { h } from "../shared/view.js";
import { matchUrl, roundUrl } from "./cache.js";
import { outbox } from "./outbox.js";

/** The bodies of a round's unsent changes, oldest first. An undo reads as `{status: "undone"}`.
 * @returns {RoundEdit[]} */
export const unsentEdits = (/** @type {RoundKey} */ round) =>
  outbox()
    .filter((item) => item.url === roundUrl(round.match, round.id))
    .map((item) => (item.method === "DELETE" ? { status: "undone" } : item.body));

/** Whether the round with this id is on its way out of its match. */
export const isBeingUndone = (/** @type {Match} */ match, /** @type {string} */ id) =>
  unsentEdits({ match: match.id, id }).findLast((edit) => edit.status)?.status === "undone";

/** Whether a round is on its way into or out of the match, so that its last round is not the one on show. */
export const hasUnsentStatus = (/** @type {Match} */ match) =>
  outbox().some(
    ({ method, url, body }) => url.startsWith(`${matchUrl(match.id)}/`) && (method === "DELETE" || body.status),
  );

/** Whether a change to how the match ends is unsent. */
export const hasUnsentEnding = (/** @type {Match} */ match) =>
  outbox().some((item) => item.url === matchUrl(match.id) && item.body?.ending !== undefined);

/** `round` with its discs as the unsent changes leave them. Its totals stay the scorer's. */
export const withUnsentDiscs = (/** @type {Round} */ round) => ({ ...round, discs: discsWithUnsent(round) });

/** A round's discs with the unsent changes made, and those discs marked `unsaved`. An added one has no value. */
function discsWithUnsent(/** @type {Round} */ round) {
  /** @type {Disc[]} */
  let discs = round.discs;
  const change = (isIt, changes) =>
    (discs = discs.map((each) => (isIt(each) ? { ...each, ...changes, unsaved: true } : each)));
  for (const { disc, add_disc: added, answer } of unsentEdits(round)) {
    const question = round.questions.find((each) => each.id === answer?.question);
    if (disc) change((each) => samePlace(each.xy_mm, disc.xy_mm), disc);
    if (question) change((each) => samePlace(each.xy_px, question.xy_px), { value: null });
    if (added && !discs.some((each) => samePlace(each.xy_px, added.xy_px) && !each.removed))
      discs = [
        ...discs,
        { ...added, added: true, xy_mm: null, top_px: null, value: null, removed: false, unsaved: true },
      ];
  }
  return discs;
}

/** @param {Round} round @param {RoundEdit["disc"]} roundEdit */
function discSummary(round, { xy_mm: xyMm, side, value, removed }) {
  const owner = round.sides[round.discs.find((each) => samePlace(each.xy_mm, xyMm))?.side]?.name;
  const disc = owner ? `${owner}’s disc` : "A disc";
  if (removed) return `${disc} removed`;
  if (side != null) return `${disc} given to ${round.sides[side].name}`;
  return value == null ? `${disc} put back` : `${disc} set to ${value}`;
}

/** A few words for an edit to `round`. */
export function editSummary(/** @type {Round} */ round, /** @type {RoundEdit} */ edit) {
  const name = (side) => round.sides[side].name;
  if (edit.disc) return discSummary(round, edit.disc);
  if (edit.add_disc) return `A disc added for ${name(edit.add_disc.side)}`;
  if (edit.answer) {
    const question = round.questions.find((each) => each.id === edit.answer.question);
    const choice = question?.choices[edit.answer.choice];
    return choice ? `Answered: ${choice.label ?? name(choice.side)}` : "A question answered";
  }
  if (edit.board_points) return `Round typed in: ${edit.board_points.join("–")}`;
  if (edit.winner != null) return edit.winner === "tie" ? "Round tied" : `Round won by ${name(edit.winner)}`;
  if (edit.set_aside)
    return edit.set_aside.flatMap((count, side) => (count == null ? [] : `20s for ${name(side)}: ${count}`)).join(", ");
  if (edit.colours) return "The sides’ colours changed";
  if (edit.clear) return "Photo dropped";
  return { played: "Round added", undone: "Round undone" }[edit.status] ?? "Round changed";
}

/** A few words for any change in the outbox. */
export function summaryOf(/** @type {Change} */ { summary, method, url, body }) {
  if (summary) return summary;
  if (url.includes("/rounds")) return method === "DELETE" ? "Round undone" : "Round changed";
  if (method === "POST") return "A new match";
  if (body?.ending === undefined) return "Match changed";
  return { forfeit: "Match forfeited", time: "Match ended on time" }[body.ending?.kind] ?? "Playing on";
}

/** Every unsent change, when there are more than the notice at the top can name. */
export function unsavedList() {
  const items = outbox();
  return (
    items.length > 1 &&
    h(
      "section",
      { class: "unsaved-list" },
      h("h2", {}, "Not saved yet"),
      h(
        "ol",
        {},
        items.map((item) => h("li", {}, summaryOf(item))),
      ),
    )
  );
}
