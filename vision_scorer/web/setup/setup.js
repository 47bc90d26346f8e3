// Setting up a match, and the next one. The last choices are remembered on this device.

import { fetched, formats, matchAfter, matchUrl } from "../data/cache.js";
import { send } from "../data/send.js";
import { notify, state } from "../data/state.js";
import { newId, recall, remember } from "../data/storage.js";
import { draftHere, isCurrent, storeDraft } from "../shared/draft.js";
import { COLOURS, colourOptions, labelled, nameInput, select, selectField, textInput } from "../shared/fields.js";
import { matchHash, screen } from "../shared/frame.js";
import { leaveFor } from "../shared/navigation.js";
import { capital, hasAgreedDiscs, MOST_DISCS, mark } from "../shared/parts.js";
import { button, emptyNote, h, hint } from "../shared/view.js";

const TIES = { stands: "The tie stands", round: "One more round", pair: "Two more rounds" };
const LINE_RULES = { base: "By its base (tournament)", outline: "By its outline" };
const BOARDS = {
  "": "Measure it from the picture",
  tournament: "Tournament",
  traditional: "Traditional",
  crokette: "Crokette",
  other: "Another size",
};
// The scorer's name for each measurement, its label, and an example for those that must be given.
const SIZES = [
  ["outer", "Outer ring, across", "560 or 22 in"],
  ["disc", "Disc, across", "28.6 or 1 1/8 in"],
  ["middle", "Middle ring, across"],
  ["inner", "Inner ring, across"],
  ["hole", "Hole, across"],
  ["height", "Disc height"],
];
const SIZE_LENGTH = 20;
const MOST = { target: 1000, rounds: 50, games: 9, discs: MOST_DISCS };

const firstChoices = () => ({ format: "classic", numbers: {}, sides: [], first: 0, line_rule: "base" });

function choicesOf(/** @type {Match} */ match) {
  const { name, target, rounds, games, discs, tie } = match.format;
  return {
    format: name,
    numbers: target ? { target, games, discs } : { rounds, games, discs, tie },
    sides: match.sides.map(({ colour, players }) => ({ colour, players: [...players] })),
    first: match.first,
    line_rule: match.line_rule,
    board: match.board,
  };
}

/** The kind of board and its measurements, from the scorer's spelling such as "outer=560,disc=28.6". */
function boardChoice(board) {
  if (!board?.includes("=")) return { kind: board ?? "", sizes: {} };
  return { kind: "other", sizes: Object.fromEntries(board.split(",").map((item) => item.split("="))) };
}

function boardSpelling({ kind, sizes }) {
  if (kind !== "other") return kind || null;
  const given = SIZES.filter(([name, , example]) => example || sizes[name]?.trim());
  return given.map(([name]) => `${name}=${sizes[name] ?? ""}`).join(",");
}

async function create(choices) {
  const { numbers, ...rest } = choices;
  const match = await send("POST", "v1/matches", { ...rest, ...numbers });
  if (match) {
    remember("setup", choicesOf(match));
    state.refusals = state.refusals.filter(({ url }) => url !== "v1/matches"); // the form has been put right
  }
  return match;
}

/** The same players again, with the first start passed on. Swapping passes each colour on too. */
async function nextMatch(/** @type {Match} */ match, swap) {
  const next = choicesOf(match);
  const count = next.sides.length;
  next.first = (match.first + 1) % count;
  if (swap)
    next.sides = next.sides.map((side, index) => ({ ...side, colour: match.sides[(index + 1) % count].colour }));
  const started = await create({ ...next, after: match.id }); // every screen that asks gets the same match
  if (started?.sides.some(({ colour }, side) => colour !== next.sides[side].colour)) {
    notify("The next match had been started already. Its colours can be changed under Match options.");
  }
  return started;
}

/** The buttons that start the match after this one. Once there is one, a button gives it to `onshow` instead. */
export function nextMatchButtons(/** @type {Match} */ match, onstarted, onshow) {
  const existing = matchAfter(match);
  if (existing) return button("See the match after this", () => onshow(existing));
  const begin = (swap) => async () => {
    const next = await nextMatch(match, swap);
    if (next) onstarted(next);
  };
  return [button("Next match", begin(false), { class: "primary" }), button("Swap colours", begin(true))];
}

function sideFields(draft, side, index, seats) {
  const recolour = (colour) => {
    const holder = draft.sides.find((other) => other.colour === colour);
    if (holder) holder.colour = side.colour;
    side.colour = colour;
  };
  const nameField = (_, seat) =>
    nameInput(index, seat, side.players[seat] ?? "", (name) => (side.players[seat] = name));
  return h(
    "div",
    { class: "seat" },
    mark(index, side.colour),
    h("div", { class: "players" }, Array.from({ length: seats }, nameField)),
    select(colourOptions(), side.colour, recolour, { "aria-label": `Side ${index + 1}, colour` }),
  );
}

function boardFields(choice) {
  const size = (/** @type {string[]} */ [name, label, example]) =>
    labelled(
      label,
      textInput(choice.sizes[name] ?? "", (typed) => (choice.sizes[name] = typed), {
        placeholder: example ?? "Optional",
        maxlength: SIZE_LENGTH,
        autocapitalize: "none",
      }),
    );
  return [
    selectField("Board", BOARDS, choice.kind, (kind) => (choice.kind = kind)),
    choice.kind === "other" && h("div", { class: "sizes" }, SIZES.map(size)),
    choice.kind === "other" && hint("In millimetres, unless you write in or cm."),
  ];
}

function formatFields(draft, /** @type {Format} */ format, /** @type {Format[]} */ known, isNew) {
  const isCasual = format.name === "casual"; // it has no end, and its number of discs may be left to a camera
  const discs = draft.numbers.discs || format.discs;
  const hasDiscs = hasAgreedDiscs({ ...format, discs: Number(discs) });
  const shown = (name) => (name === "discs" && !hasDiscs ? "" : String(draft.numbers[name] ?? format[name]));
  const number = (name, label) =>
    labelled(
      label,
      textInput(shown(name), (typed) => (draft.numbers[name] = typed), {
        type: "number",
        inputmode: "numeric",
        min: 1,
        max: MOST[name],
        required: !(isCasual && name === "discs"),
        placeholder: isCasual && name === "discs" ? "Counted by the camera" : null,
      }),
    );
  const titles = Object.fromEntries(known.map((each) => [each.name, each.title]));
  const pays = { difference: "the difference", rank: "2, 1 or 0", tally: "each side its own tally" }[format.pays];
  return {
    main: [
      h(
        "div",
        { class: isCasual ? null : "pair" },
        selectField("Format", titles, format.name, (name) => Object.assign(draft, { format: name, numbers: {} })),
        !isCasual && (format.target ? number("target", "Play to") : number("rounds", "Rounds")),
      ),
      hint(`${hasDiscs ? `${discs} discs a side. ` : ""}A round pays ${pays}.`),
    ],
    more: h(
      "details",
      {},
      h("summary", {}, "More rules"),
      number("discs", "Discs for each side"),
      !isCasual && number("games", "Games: the best of"),
      format.rounds &&
        selectField("If level at the end", TIES, draft.numbers.tie ?? format.tie, (tie) => (draft.numbers.tie = tie)),
      isNew && selectField("A disc touches a line", LINE_RULES, draft.line_rule, (rule) => (draft.line_rule = rule)),
      isNew && boardFields(draft.board),
    ),
  };
}

/** The button that submits `setupForm`. It is disabled while the form loads, when a tap would do nothing. */
export const setupButton = (/** @type {View} */ label) =>
  h("button", { class: "primary", form: "setup", disabled: !formats()?.formats }, label);

/** The form for a new match. Given a `match`, it changes that one's names, colours and format. */
export function setupForm(ondone, /** @type {Match} */ match = null) {
  const known = formats()?.formats?.filter(({ players }) => !match || players.length === match.sides.length);
  if (!known) return emptyNote("Loading…");
  const choices = match ? choicesOf(match) : recall("setup", firstChoices());
  const draft = draftHere({ ...choices, board: boardChoice(choices.board), id: newId(), revision: match?.revision });
  // Only the same choices, sent again, give the same match. A field also reports a change as its form goes.
  const keep = () => isCurrent(draft) && storeDraft({ id: newId() });
  const format = known.find((each) => each.name === draft.format) ?? known[0];
  while (draft.sides.length < format.players.length) {
    draft.sides.push({
      colour: COLOURS.find((word) => !draft.sides.some((side) => side.colour === word)),
      players: [],
    });
  }
  const sides = () =>
    format.players.map((seats, index) => ({
      colour: draft.sides[index].colour,
      players: draft.sides[index].players.slice(0, seats).filter((name) => name?.trim()),
    }));
  const first = () => Math.min(draft.first, format.players.length - 1);
  const onsubmit = async (event) => {
    event.preventDefault();
    const { id, line_rule, board, revision } = draft;
    const numbers = { ...draft.numbers, discs: draft.numbers.discs || undefined };
    const seats = { sides: sides(), first: first() };
    const done = await (match
      ? send("PATCH", matchUrl(match.id), { ...seats, format: format.name, ...numbers }, { revision })
      : create({ ...seats, id, format: format.name, numbers, line_rule, board: boardSpelling(board) }));
    if (!isCurrent(draft)) return;
    if (done) return ondone(done);
    delete draft.revision; // the refusal has been shown, so a second Save is meant
  };
  const starters = { ...sides().map((side) => side.players.join(" & ") || capital(side.colour)) };
  const played = fetched("v1/matches")?.matches ?? [];
  const knownNames = new Set(played.flatMap((each) => each.sides.flatMap((side) => side.players)));
  const fields = formatFields(draft, format, known, !match);
  return h(
    "form",
    { id: "setup", class: "setup", onsubmit, oninput: keep, onchange: keep },
    fields.main,
    h(
      "div",
      { class: "seats card" },
      format.players.map((seats, index) => sideFields(draft, draft.sides[index], index, seats)),
    ),
    selectField("Who shoots first", starters, first(), (side) => (draft.first = Number(side))),
    fields.more,
    h(
      "datalist",
      { id: "known-names" },
      [...knownNames].map((name) => h("option", { value: name })),
    ),
  );
}

export function setupScreen(/** @type {Match} */ match = null) {
  return screen(
    { title: match ? "Names and format" : "New match", back: match ? matchHash(match.id) : "#/" },
    setupForm((done) => leaveFor(matchHash(done.id)), match),
    setupButton(match ? "Save" : "Start the match"),
  );
}
