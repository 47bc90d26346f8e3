// What only the organiser can decide: who goes through from a tie, and what follows from a late correction.

import { notify } from "../data/state.js";
import { changeDraft, replaced } from "../shared/draft.js";
import { selectField } from "../shared/fields.js";
import { button, h, quietButton } from "../shared/view.js";
import { changeEvent } from "./data.js";

const WAYS = { shoot_out: "A shoot-out", lot: "Drawing lots", hand: "The organiser’s choice" };
const MOST_CHANGES_NAMED = 4; // in a notice on a phone

let lastPlacings = new Map();

const ruling = (/** @type {string} */ text, /** @type {View[]} */ ...controls) =>
  h("section", { class: "problem ruling", key: text }, h("p", { role: "alert" }, text), controls);

/** How each tie was settled, as the scorer recorded it. */
export const tieBreakNotes = (/** @type {{text: string}[]} */ tieBreaks) =>
  tieBreaks.map(({ text }) => h("p", { class: "note tie-break" }, text));

/** The fields of a draft that `tieForms` fills. */
export const NO_CHOICES = { tieBreaks: [], answers: {} };

/** The draft's choices, as a request takes them. */
export const tieBreaksOf = (draft) =>
  draft.tieBreaks.map(({ by, order }) => ({ by, order: order.map(({ id }) => id) }));

function tieForm(/** @type {Tie} */ { text, places, level }, draft) {
  const answer = draft.answers[text] ?? { by: "shoot_out", ids: Array(places).fill("") };
  const change = (changes) => changeDraft({ answers: { ...draft.answers, [text]: { ...answer, ...changes } } });
  const settle = (order) => changeDraft({ tieBreaks: [...draft.tieBreaks, { by: answer.by, order }] });
  const place = (chosen, index) => {
    const free = level.filter(({ id }) => id === chosen || !answer.ids.includes(id));
    const options = Object.fromEntries([["", "Choose…"], ...free.map(({ id, name }) => [id, name])]);
    const label = places > 1 ? `Goes through, ${index + 1} of ${places}` : "Goes through";
    return selectField(label, options, chosen, (id) => change({ ids: replaced(answer.ids, index, id) }));
  };
  const chosen = answer.ids.map((id) => level.find((each) => each.id === id));
  return ruling(
    text,
    selectField("Decided by", WAYS, answer.by, (by) => change({ by })),
    answer.by === "lot"
      ? button("Draw the lots", () => settle([]))
      : [answer.ids.map(place), button("Settle the tie", () => settle(chosen), { disabled: !chosen.every(Boolean) })],
  );
}

/** A question for each open tie, and the answers so far, which are kept in a draft that starts with `NO_CHOICES`. */
export function tieForms(/** @type {Tie[]} */ ties, draft) {
  const note = ({ by, order }) => {
    const through = `${WAYS[by]} puts through: ${order.map(({ name }) => name).join(", ")}.`;
    return h("p", { class: "note" }, order.length ? through : "Lots decide every tie that is left.");
  };
  return [
    ties.map((tie) => tieForm(tie, draft)),
    draft.tieBreaks.map(note),
    draft.tieBreaks.length > 0 && quietButton("Decide the ties again", () => changeDraft(NO_CHOICES)),
  ];
}

/** The seats and pools that no longer follow from the results, with the choice of what to do about them. */
export function disagreementNotes(/** @type {ClubEvent} */ event) {
  const open = event.disagreements.filter(({ kept }) => !kept);
  const isPlayed = open.some(({ played }) => played);
  const rule = (later) => changeEvent(event, "POST", "ruling", { later });
  const replay = () =>
    (!isPlayed || confirm("Erase the scores of the games that no longer follow, and draw them again?")) &&
    rule("replay");
  const keep = () => confirm("Go on with those who are there now? The results will say so.") && rule("keep");
  return [
    open.length > 0 &&
      ruling(
        `A result has changed. ${open.map(({ text }) => text).join(" ")}`,
        button(isPlayed ? "Erase those games and play them again" : "Draw those games again", replay),
        button("Let them stand", keep),
      ),
    event.disagreements.map(({ kept, text }) => kept && h("p", { class: "note" }, text)),
  ];
}

/** What was taken from results: each play-off table's sides, and each person's pool in a later stage. */
function placings(/** @type {ClubEvent} */ { id, games, players, stages }) {
  const tables = games.flatMap((game) => (game.stage ? game.tables : []));
  const { number, pool_names: pools } = stages.at(-1);
  const seats = tables.map(({ label, sides }) => ({
    key: label,
    value: sides.flatMap((side) => side.players.map((player) => player.id)).join(),
    text: `${label} is now ${sides.map(({ name }) => name).join(" v ")}.`,
  }));
  const members = (number > 1 ? players : []).map((player) => ({
    key: player.id,
    value: String(player.pool),
    text: `${player.name} is now in ${pools[player.pool - 1] ?? "no pool"}.`,
  }));
  return new Map([...seats, ...members].map((each) => [`${id} ${number} ${each.key}`, each]));
}

/** Say which seats and pools have changed since the event was last on show, as after a corrected result. */
export function announceChanges(/** @type {ClubEvent} */ event) {
  const before = lastPlacings;
  lastPlacings = placings(event);
  const changed = [...lastPlacings].filter(([key, { value }]) => (before.get(key)?.value ?? value) !== value);
  const named = changed.slice(0, MOST_CHANGES_NAMED).map(([, { text }]) => text);
  const more = changed.length > named.length ? ` And ${changed.length - named.length} more.` : "";
  if (changed.length) notify(`The draw has changed. ${named.join(" ")}${more}`);
}
