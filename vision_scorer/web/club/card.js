// A table's paper card: its score in one tap, or the whole card typed.

import { matchOf, request } from "../data/cache.js";
import { send } from "../data/send.js";
import { state } from "../data/state.js";
import { ownTable } from "../data/table-code.js";
import { changeDraft, draftHere, isCurrent, replaced, sendDraft } from "../shared/draft.js";
import { labelled, selectField, textInput } from "../shared/fields.js";
import { screen, unready } from "../shared/frame.js";
import { dashed, does, stepper, winnerText } from "../shared/parts.js";
import { button, h, hint, problemNote } from "../shared/view.js";
import { cardUrl, gameTitle } from "./data.js";
import { hasUnsentCard, resultText } from "./parts.js";

const ROUND_POINTS = 2; // that a tournament round shares out
const MOST_ROUNDS_AS_BUTTONS = 8;
const MOST_TWENTIES = 99;
const TEXT_LENGTH = 80;

let isAsking = false; // about a typed card, so that a double tap asks once

/** A button for each score that a whole game can have. Formats with too many have none. */
function scoreButtons(/** @type {CardPlace} */ { table, game }, /** @type {Format} */ format, save, isSaving) {
  if (format?.pays !== "rank" || !format.rounds || format.rounds > MOST_ROUNDS_AS_BUTTONS || format.games > 1)
    return null;
  const half = (ROUND_POINTS * format.rounds) / 2;
  const choice = (lead, winner = undefined, label = null) => {
    const points = [half + lead, half - lead];
    const isStored =
      String(table.result?.points) === String(points) && (winner === undefined || winner === table.result.winner);
    return button(label ?? dashed(points), () => save({ points, winner }), {
      class: label ? null : "number",
      "aria-pressed": isStored,
      "data-subject": table.result?.version,
      disabled: isSaving,
    });
  };
  const group = (title, choices) =>
    h(
      "div",
      { class: "outcome", role: "group", "aria-label": title },
      h("h2", {}, title),
      h("div", { class: "choices" }, choices),
    );
  const leads = Array.from({ length: half }, (_, index) => index + 1);
  const level = dashed([half, half]);
  return [
    group(
      does(table.sides[0], "win"),
      leads.map((lead) => choice(lead)),
    ),
    game.stage
      ? group(
          "Level, and then decided",
          table.sides.map(({ name }, side) => choice(0, side, `${level}, won by ${name}`)),
        )
      : group("A draw", choice(0)),
    group(
      does(table.sides[1], "win"),
      leads.map((lead) => choice(-lead)),
    ),
  ];
}

/**
 * Name the winner of a typed card back, as the scorer reads it. Resolves to whether to save it.
 * With no connection the card will wait to be sent, so the question can only give the order of the sides.
 */
async function isConfirmed(/** @type {string} */ url, /** @type {Table["sides"]} */ sides, card, draft) {
  const [first, second] = sides.map(({ name }) => name);
  const reply = await request("POST", `${url}/preview`, card).catch(() => null);
  if (!isCurrent(draft) || draft.text !== card.text) return false;
  if (!reply) return confirm(`Save “${card.text}”, with ${first} first and ${second} second?`);
  if (!reply.ok) {
    changeDraft({ problem: reply.answer.error.message, playedOn: null });
    return false;
  }
  const { points, twenties, winning_side: winner } = reply.answer;
  const lines = sides.map(({ name }, side) => `${name}: ${points[side]}, 20s ${twenties[side]}`);
  return confirm([`${winnerText(sides, winner)}.`, ...lines, "Save this card?"].join("\n"));
}

/** What becomes of later games with a score, when a correction changes who should have played in them. */
function laterGamesChoice(/** @type {(later: string) => unknown} */ resend) {
  const replay = () => confirm("Erase the scores of those later games, and draw them again?") && resend("replay");
  return h(
    "div",
    { class: "row" },
    button("Save, and let them stand", () => resend("keep")),
    button("Save, and draw them again", replay, { class: "danger" }),
  );
}

function typedCard(/** @type {CardPlace} */ { table, game }, draft, save, isSaving) {
  const onsubmit = (event) => (
    event.preventDefault(), save({ text: draft.text, winner: draft.winner ? Number(draft.winner) : undefined })
  );
  const text = textInput(draft.text, (typed) => changeDraft({ text: typed }), {
    placeholder: "5-3, 20s 7-4",
    required: true,
    maxlength: TEXT_LENGTH,
    autocapitalize: "none",
  });
  const winners = { "": "It was not level", ...table.sides.map(({ name }) => name) };
  return h(
    "form",
    { class: "stack", onsubmit },
    h("div", { class: "pair" }, labelled("Type the whole card", text), h("button", { disabled: isSaving }, "Save")),
    hint(`${table.sides[0].name} first, then ${table.sides[1].name}, as on the printed card.`),
    game.stage &&
      draft.text &&
      selectField("If level, who won", winners, draft.winner, (winner) => changeDraft({ winner })),
  );
}

/**
 * The card of `place`: `{eventId, game, table}`. Its address names the game, so a card that is sent late
 * cannot land on the next one. `further` is shown below it.
 */
export function cardScreen(
  /** @type {CardPlace} */ place,
  /** @type {string} */ back,
  /** @type {View} */ further = null,
) {
  const { eventId, game, table } = place;
  const { result } = table;
  const match = table.match && matchOf(table.match);
  if (match === undefined) return unready();
  const version = result?.version ?? null;
  const draft = draftHere({ version, twenties: null, text: "", winner: "" });
  const twenties = draft.twenties ?? result?.twenties ?? match?.twenties_so_far ?? [0, 0];
  const isSaving = Boolean(draft.isSaved) || hasUnsentCard(eventId, game.number, table.table);
  const url = cardUrl(eventId, game.number, table.table);
  const title = `${gameTitle(game)}, table ${table.table}`;
  const submit = (method, body, words, later = undefined) =>
    isSaving ||
    sendDraft(async () => {
      const address = later && !body ? `${url}?later=${later}` : url;
      const answer = await send(method, address, body && { ...body, later }, { summary: `${title}: ${words}` });
      draft.playedOn = !answer && state.refusals.at(-1)?.code === "played_on" && { method, body, words };
      return answer;
    }, back);
  const resend = (later) => submit(draft.playedOn.method, draft.playedOn.body, draft.playedOn.words, later);
  const save = (card) => submit("PUT", { ...card, twenties, replaces: version }, card.text ?? dashed(card.points));
  const remove = () =>
    confirm("Remove this card? Any rounds scored at the table count again.") &&
    submit("DELETE", undefined, "card removed");
  const sideRow = ({ name }, side) =>
    h(
      "li",
      {},
      h("bdi", {}, name),
      stepper(name, twenties[side], (to) => changeDraft({ twenties: replaced(twenties, side, to) }), MOST_TWENTIES),
    );
  const isOutdated = draft.version !== version && result && !isSaving;
  const buttons = scoreButtons(place, match?.format, save, isSaving);
  const saveTyped = async (card) => {
    if (isAsking || isSaving) return;
    isAsking = true;
    const isRight = await isConfirmed(url, table.sides, { ...card, twenties }, draft).finally(() => (isAsking = false));
    if (isRight) save(card);
  };
  const saveTwenties = () => save({ points: result.points, winner: result.winner, short: true });
  const hasNewTwenties = result && !draft.text && String(twenties) !== String(result.twenties);
  const body = [
    problemNote(draft.problem ?? table.problem),
    draft.problem && draft.playedOn && !ownTable() && laterGamesChoice(resend),
    isOutdated
      ? problemNote(`Meanwhile this table’s result was saved as ${resultText(table)}. Another score replaces it.`)
      : hint(
          isSaving
            ? "Saving…"
            : result
              ? `${result.source === "card" ? "The card" : "The rounds"}: ${resultText(table)}`
              : `Check the 20s. Then ${buttons ? "tap" : "type"} the score.`,
        ),
    h("ul", { class: "tallies card sides" }, table.sides.map(sideRow)),
    buttons,
    typedCard(place, draft, saveTyped, isSaving),
    further,
    result?.source === "card" && button("Remove the card", remove, { class: "danger", disabled: isSaving }),
  ];
  const dock = hasNewTwenties ? button("Save the 20s", saveTwenties, { class: "primary", disabled: isSaving }) : null;
  return screen({ title, subtitle: table.label ?? "Paper card", back }, body, dock);
}
