// What only a quick score needs: asking for its 20s, moving it into a match, and deleting it.

import { forgetPhoto } from "../capture/photos.js";
import { fetched, forgetMatch, formats } from "../data/cache.js";
import { outbox } from "../data/outbox.js";
import { send, sendNow } from "../data/send.js";
import { notify } from "../data/state.js";
import { recall } from "../data/storage.js";
import { changeDraft, draftHere, isCurrent, replaced } from "../shared/draft.js";
import { select } from "../shared/fields.js";
import { matchHash } from "../shared/frame.js";
import { cameFrom, leaveFor } from "../shared/navigation.js";
import { dashed, editRound, mark, matchScore, names, roundLine, sideLabel } from "../shared/parts.js";
import { button, emptyNote, h, hint, quietButton } from "../shared/view.js";

const USUAL_TWENTIES = [0, 1, 2, 3, 4]; // a tournament player sinks 1.7 a round; five buttons fill a phone's width
const MOST_MATCHES = 3; // to move to; more would push the dock off the screen

const quickUrl = (/** @type {Round} */ round) => `v1/matches/quick-scores/${round.id}`;

/** Where a quick score's screen goes back to. */
export const quickBackHash = () => (cameFrom() === "#/quick" ? "#/quick" : "#/");

/** Two sides' 20s are given in one tap. Among more, that is so only when there were none. */
export function twentiesQuestion(/** @type {Round} */ round) {
  const give = (/** @type {number[]} */ counts) => () => editRound(round, { set_aside: counts });
  const cell = (/** @type {number[]} */ counts) =>
    button(
      counts.map((count, side) => h("span", {}, mark(side, round.sides[side].colour), count)),
      give(counts),
      { "aria-label": counts.map((count, side) => `${round.sides[side].name} ${count}`).join(", ") },
    );
  const pairs = USUAL_TWENTIES.flatMap((first) => USUAL_TWENTIES.map((second) => [first, second]));
  return h(
    "section",
    { class: "asked", "aria-label": "The 20s" },
    h("h2", { role: "alert" }, "How many 20s were set aside?"),
    round.sides.length === 2
      ? [h("div", { class: "twenties-grid" }, pairs.map(cell)), h("small", {}, "For more, tap the nearest and then +.")]
      : [hint("Tap + for each, above."), button("No 20s", give(round.sides.map(() => 0)), { class: "primary" })],
  );
}

export async function deleteQuickScore(/** @type {Round} */ round) {
  if (!confirm("Delete this score, with its photo, for good?") || !(await sendNow("DELETE", quickUrl(round)))) return;
  leave(round, quickBackHash());
}

function leave(/** @type {Round} */ round, /** @type {string} */ hash) {
  forgetPhoto(round);
  if (location.hash.endsWith(`/${round.id}`)) leaveFor(hash);
  forgetMatch(round.match);
}

/** The move that is being chosen. `order` has the photo's side for each side of the match `matchId`, or null. */
const moveDraft = () => draftHere({ isChoosing: false, matchId: null, order: [], format: recall("setup")?.format });

export const startMove = () => (moveDraft(), changeDraft({ isChoosing: true, matchId: null }));

/** `order` with the last side filled in, when only one is left. */
function completed(/** @type {number[]} */ order) {
  const left = [...order.keys()].filter((side) => !order.includes(side));
  return left.length === 1 ? order.map((side) => side ?? left[0]) : order;
}

/** The photo's side for each of the match's: the one of its name, or else of its colour, or else null. */
function likelyOrder(/** @type {Round} */ round, /** @type {Match} */ match) {
  const order = match.sides.map(() => null);
  for (const field of ["name", "colour"]) {
    for (const [place, own] of match.sides.entries()) {
      const side = round.sides.findIndex((each) => each[field] === own[field]);
      if (side >= 0 && !order.includes(side)) order[place] ??= side;
    }
  }
  return completed(order);
}

async function move(/** @type {Round} */ round, body) {
  const draft = moveDraft();
  const summary = "A quick score moved into a match";
  const answer = await send("POST", `${quickUrl(round)}/move`, body, { revision: round.revision, summary });
  if (!answer) return isCurrent(draft) && changeDraft({ matchId: null });
  leave(round, matchHash(answer.match.id));
  if (answer.match.open_round?.set_aside.some(Boolean))
    notify("The 20s that were tapped in here count for the next round. Take off any that were for this one.");
}

function moveInto(/** @type {Round} */ round, /** @type {Match} */ match, /** @type {number[]} */ order) {
  if (order.includes(null)) changeDraft({ matchId: match.id, order });
  else move(round, { match: match.id, order });
}

function whoPlayed(/** @type {Round} */ round, /** @type {Match} */ match, /** @type {number[]} */ order) {
  const side = [...order.keys()].find((each) => !order.includes(each));
  const choice = (own, place) =>
    order[place] === null &&
    button(own.name, () => moveInto(round, match, completed(replaced(order, place, side))), { "data-subject": side });
  return [
    h("h2", { role: "alert" }, "Who played ", sideLabel(round.sides, side), "?"),
    h("div", { class: "choices paired" }, match.sides.map(choice)),
  ];
}

function destinations(/** @type {Round} */ round, /** @type {Match[]} */ matches, /** @type {Format[]} */ known) {
  const fitting = known.filter((each) => each.players.length === round.sides.length);
  const format = (fitting.find((each) => each.name === moveDraft().format) ?? fitting[0]).name;
  const titles = Object.fromEntries(fitting.map((each) => [each.name, each.title]));
  const row = (/** @type {Match} */ match) =>
    button(
      [
        h("span", {}, h("bdi", {}, names(match)), h("small", {}, `As ${roundLine(match).toLowerCase()}`)),
        h("b", {}, dashed(matchScore(match))),
      ],
      () => moveInto(round, match, likelyOrder(round, match)),
      { class: "move-to", "data-subject": match.id },
    );
  return [
    h("h2", { role: "alert" }, "Which match?"),
    matches.slice(0, MOST_MATCHES).map(row),
    h(
      "div",
      { class: "row" },
      select(titles, format, (name) => changeDraft({ format: name }), { "aria-label": "The new match’s format" }),
      button("New match", () => move(round, { format }), { class: "move-to-new" }),
    ),
  ];
}

/** What the dock shows while a match is being chosen for this quick score, and otherwise null. */
export function movePanel(/** @type {Round} */ round) {
  if (outbox().some((item) => item.url.startsWith(quickUrl(round)))) return emptyNote("Moving it into the match…");
  const { isChoosing, matchId, order } = moveDraft();
  if (!isChoosing) return null;
  const listed = /** @type {Loaded<Api["matches"]>} */ (fetched("v1/matches"));
  const known = formats()?.formats;
  const fits = (/** @type {Match} */ match) =>
    !match.finished && !match.ending && match.sides.length === round.sides.length;
  const matches = listed?.matches?.filter(fits) ?? [];
  const chosen = matches.find((match) => match.id === matchId);
  const choices = () => (chosen ? whoPlayed(round, chosen, order) : destinations(round, matches, known));
  return h(
    "section",
    { class: "asked", "aria-label": "Move into a match" },
    listed && known ? choices() : emptyNote("Loading…"),
    quietButton("Cancel", () => changeDraft({ isChoosing: false })),
  );
}
