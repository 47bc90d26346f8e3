// A table's paper card: its score in one tap, or the whole card typed.

import { matchOf } from "../data/cache.js";
import { send } from "../data/send.js";
import { changeDraft, draftHere, replaced, sendDraft } from "../shared/draft.js";
import { labelled, selectField, textInput } from "../shared/fields.js";
import { screen, unready } from "../shared/frame.js";
import { dashed, does, stepper } from "../shared/parts.js";
import { button, h, heading, hint, problemNote } from "../shared/view.js";
import { cardUrl, gameTitle } from "./data.js";
import { hasUnsentCard, resultText } from "./parts.js";

const ROUND_POINTS = 2; // that a tournament round shares out
const MOST_ROUNDS_AS_BUTTONS = 8;
const MOST_TWENTIES = 99;
const TEXT_LENGTH = 80;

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

/** A card that is typed as two numbers has no 20s of its own, and takes those that are set above it. */
function withTwenties(text, twenties) {
  const isPointsOnly = text.match(/\p{Nd}+/gu)?.length === 2;
  return isPointsOnly && twenties.some(Boolean) ? `20s ${twenties.join("-")}, ${text}` : text;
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
  const twenties = draft.twenties ?? result?.twenties ?? [0, 0]; // the saved ones, until a counter is tapped
  const isSaving = Boolean(draft.isSaved) || hasUnsentCard(eventId, game.number, table.table);
  const url = cardUrl(eventId, game.number, table.table);
  const title = `${gameTitle(game)}, table ${table.table}`;
  const submit = (method, body, words) =>
    isSaving || sendDraft(() => send(method, url, body, { summary: `${title}: ${words}` }), back);
  const save = (card) =>
    submit("PUT", { ...card, ...(card.points && { twenties }), replaces: version }, card.text ?? dashed(card.points));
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
  const saveTyped = (card) => save(buttons ? { ...card, text: withTwenties(card.text, twenties) } : card);
  return screen({ title, subtitle: table.label ?? "Paper card", back }, [
    problemNote(draft.problem ?? table.problem),
    isOutdated
      ? problemNote(`Meanwhile this table’s result was saved as ${resultText(table)}. Another score replaces it.`)
      : hint(
          isSaving
            ? "Saving…"
            : result
              ? `${result.source === "card" ? "The card" : "The rounds"}: ${resultText(table)}`
              : buttons && "Set the 20s, if the card has them. Then tap the score.",
        ),
    buttons
      ? [h("ul", { class: "tallies card sides" }, table.sides.map(sideRow)), buttons]
      : heading(table.sides.map(({ name }) => name).join(" v ")),
    typedCard(place, draft, saveTyped, isSaving),
    further,
    result?.source === "card" && button("Remove the card", remove, { class: "danger", disabled: isSaving }),
  ]);
}
