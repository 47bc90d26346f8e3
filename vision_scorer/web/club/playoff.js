// An event's play-off, or one for each pool: the form that draws it, its brackets and its places.

import { clubPreview } from "../data/cache.js";
import { changeDraft, draftHere, replaced } from "../shared/draft.js";
import { selectField } from "../shared/fields.js";
import { leaveFor } from "../shared/navigation.js";
import { button, h, heading, hint, icon, problemNote } from "../shared/view.js";
import { changeEvent, eventHash, eventUrl, hasStageStarted } from "./data.js";
import { tickBox } from "./parts.js";
import { NO_CHOICES, tieBreakNotes, tieBreaksOf, tieForms } from "./rulings.js";

const ROUND_NAMES = { 2: "Final", 4: "Semi-final", 8: "Quarter-final", 16: "Last 16" }; // by the sides left
const SIZES = Object.keys(ROUND_NAMES).map(Number);
const USUAL_SIZE = 4;
const LENGTHS = [
  ...[5, 7, 9, 11, 13, 15, 21].map((points) => ({ race_to: points })),
  ...[3, 5, 7].map((games) => ({ best_of: games })),
];
const PLACES = ["1st", "2nd", "3rd", "4th"];

const lengthText = (length) =>
  length?.race_to ? `Race to ${length.race_to}` : length?.best_of ? `Best of ${length.best_of} games` : "One game";
const roundsOf = (/** @type {number} */ size) =>
  SIZES.filter((left) => left <= size)
    .reverse()
    .map((left) => ROUND_NAMES[left]);
const startedGames = (/** @type {ClubEvent} */ event) =>
  event.games.filter((game) => game.stage && game.state !== "planned");

export function placesList(/** @type {ClubEvent} */ event) {
  const row = ({ place, name }) =>
    h("li", {}, h("b", {}, PLACES[place - 1] ?? `${place}th`), h("bdi", {}, name), place === 1 && icon("cup"));
  return event.playoff?.brackets.map(
    ({ name, places }) =>
      places.length > 0 && [
        name && heading(`${name}: places`),
        h("ol", { class: "places list card", "aria-label": `${name} Places`.trim() }, places.map(row)),
      ],
  );
}

/** A play-off that exists opens as it was drawn. Pools that were made by rank each get their own. */
function firstDraft(/** @type {ClubEvent} */ { playoff, stages }) {
  return {
    isByPool: playoff ? playoff.sizes.length > 0 : stages.length > 1,
    size: playoff?.size ?? USUAL_SIZE,
    sizes: stages.at(-1).pool_names.map((_, index) => playoff?.sizes[index] ?? USUAL_SIZE),
    third: playoff?.third ?? true,
    lengths: playoff?.lengths ?? {},
    ...NO_CHOICES,
  };
}

/** The choice of how many play, from those present in `pool` or, if that is null, in any. Returns it with its control. */
function sizeChoice(/** @type {ClubEvent} */ event, draft, /** @type {number | null} */ pool) {
  const { play } = event.settings;
  const people = event.standings.rows.filter((row) => row.present && (!pool || row.pool === pool));
  const sizes = SIZES.filter((size) => size <= people.length / (play === "singles" ? 1 : 2));
  const size = Math.min(pool ? draft.sizes[pool - 1] : draft.size, sizes.at(-1) ?? 0);
  const label = (count) =>
    ({
      singles: `The top ${count}`,
      teams: `The top ${count} teams`,
      partners: `The top ${2 * count}, as ${count} pairs`,
    })[play];
  const options = { ...(pool && { 0: "No play-off" }), ...Object.fromEntries(sizes.map((n) => [n, label(n)])) };
  const choose = (count) =>
    changeDraft({
      ...NO_CHOICES,
      ...(pool ? { sizes: replaced(draft.sizes, pool - 1, Number(count)) } : { size: Number(count) }),
    });
  const title = pool ? event.stages.at(-1).pool_names[pool - 1] : "Who plays";
  return { size, control: selectField(title, options, size, choose) };
}

function lengthField(/** @type {ClubEvent} */ event, draft, /** @type {string} */ round) {
  const lengths = Object.fromEntries(
    [undefined, ...LENGTHS, draft.lengths[round]].map((one) => [lengthText(one), one]),
  );
  const options = Object.fromEntries(Object.keys(lengths).map((text) => [text, text]));
  const choose = (text) => changeDraft({ lengths: { ...draft.lengths, [round]: lengths[text] } });
  const disabled = startedGames(event).some((game) => game.stage === round);
  return selectField(round, options, lengthText(draft.lengths[round]), choose, { disabled });
}

function playoffForm(/** @type {ClubEvent} */ event) {
  const draft = draftHere({});
  // The form starts again when another screen draws or changes the play-off, or adds a stage.
  const first = firstDraft(event);
  if (draft.first !== JSON.stringify(first)) Object.assign(draft, first, { first: JSON.stringify(first) });
  const hasPools = draft.sizes.length > 1;
  const isByPool = hasPools && draft.isByPool;
  const choices = (isByPool ? draft.sizes.map((_, index) => index + 1) : [null]).map((pool) =>
    sizeChoice(event, draft, pool),
  );
  const isFixed = startedGames(event).length > 0;
  const sizes = isFixed ? (isByPool ? draft.sizes : [draft.size]) : choices.map(({ size }) => size);
  const largest = Math.max(...sizes);
  if (!largest && !isByPool) return hint("Too few are here for a play-off.");
  const body = {
    ...(isByPool ? { sizes } : { size: largest }),
    format: event.playoff?.format,
    third: draft.third && largest > 2,
    lengths: Object.fromEntries(roundsOf(largest).map((round) => [round, draft.lengths[round]])),
    tie_breaks: tieBreaksOf(draft),
  };
  // While games are left, most ties would be gone before they mattered.
  const isEarly = !event.playoff && (event.game_count > event.current_game || event.missing_results.length > 0);
  /** @type {Loaded<Api["playoffPreview"]>} */
  const preview = isEarly && !draft.isAsked ? undefined : clubPreview(`${eventUrl(event.id)}/playoff`, body);
  const here = location.hash;
  const save = async () => {
    if (preview?.ties?.length) return document.querySelector(".ruling").scrollIntoView({ block: "center" });
    if (isEarly && !confirm("Not every game has been played. Seed the play-off from the standings as they are?"))
      return;
    draft.isAsked = true;
    if ((await changeEvent(event, "POST", "playoff", body)) && location.hash === here) leaveFor(eventHash(event.id));
  };
  return [
    !isFixed && [
      hasPools &&
        tickBox("A play-off for each pool", isByPool, (ticked) => changeDraft({ ...NO_CHOICES, isByPool: ticked })),
      choices.map(({ control }) => control),
      largest > 2 && tickBox("A game for third place", draft.third, (third) => changeDraft({ third })),
    ],
    h(
      "details",
      { class: "rules", open: isFixed || undefined },
      h("summary", {}, "Length of each round"),
      roundsOf(largest).map((round) => lengthField(event, draft, round)),
    ),
    !preview?.ties?.length && problemNote(preview?.error?.message ?? preview?.problem),
    !isFixed && tieForms(preview?.ties ?? [], draft),
    button(event.playoff ? "Save the play-off" : "Draw the play-off", save),
  ];
}

function seedList(/** @type {Bracket} */ { name, seeds }) {
  const row = (seed) => h("li", {}, h("b", {}, seed.seed), h("bdi", {}, seed.name));
  return [
    heading(name ? `${name}: play-off seeds` : "Play-off seeds"),
    seeds.length > 0 && h("ol", { class: "seeds list card" }, seeds.map(row)),
  ];
}

/** The play-off's seeds, or the form to draw one once the last stage has started. */
export function playoffSection(/** @type {ClubEvent} */ event) {
  const { playoff } = event;
  if (!playoff) return hasStageStarted(event) && [heading("Play-off"), playoffForm(event)];
  const cancel = () => confirm("Cancel the play-off?") && changeEvent(event, "DELETE", "playoff");
  const rounds = roundsOf(Math.max(...playoff.brackets.map(({ size }) => size)));
  const lengths = rounds.map((round) => `${round}: ${lengthText(playoff.lengths[round]).toLowerCase()}.`);
  const change = h(
    "details",
    { open: event.ties.length > 0 || undefined },
    h("summary", {}, "Change the play-off"),
    h("div", { class: "stack" }, playoffForm(event)),
  );
  return [
    event.state !== "finished" && change,
    playoff.brackets.map(seedList),
    tieBreakNotes(playoff.tie_breaks),
    hint(`${lengths.join(" ")} The play-off does not count in the standings.`),
    !startedGames(event).length && button("Cancel the play-off", cancel, { class: "danger" }),
  ];
}
