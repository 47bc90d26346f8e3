// The form for a new event, and for an event's settings. The last choices are remembered on this device.

import { formats } from "../data/cache.js";
import { newId, recall, remember } from "../data/storage.js";
import { changeDraft, draftHere } from "../shared/draft.js";
import { labelled, NAME_LENGTH, selectField, textInput } from "../shared/fields.js";
import { screen, unready } from "../shared/frame.js";
import { leaveFor } from "../shared/navigation.js";
import { hasAgreedDiscs } from "../shared/parts.js";
import { h, hint } from "../shared/view.js";
import { CLUB_HASH, changeEvent, changeNow, EVENTS, eventHash, hasStageStarted } from "./data.js";

const PLAYS = { singles: "Singles", partners: "Doubles, a new partner each game", teams: "Doubles, fixed teams" };
const PAIRINGS = {
  rotating: "Rotating: new opponents each game",
  "round-robin": "Round robin: everyone meets once",
  swiss: "Swiss: opponents on similar points",
};
const SINGLES = { format: "tournament", minutes: 10 };
const DOUBLES = { format: "tournament-doubles", minutes: 13 };
const FIRST_SETTINGS = {
  play: "singles",
  pairing: "rotating",
  tables: null,
  games: 6,
  pools: 1,
  rounds: null,
  warning_s: 60,
  seed: null,
  ...SINGLES,
};

// The least and the most that the scorer takes.
const RANGES = {
  tables: [1, 128],
  games: [1, 64],
  pools: [1, 32],
  size: [2, 256],
  rounds: [1, 50],
  minutes: [0, 180],
  warning_s: [0, 180 * 60],
  seed: [0, 2 ** 32 - 1],
};

/** Makers of the controls for `values`, which are in this screen's draft. Those named in `fixed` cannot be changed. */
export function settingControls(values, /** @type {string[]} */ fixed = []) {
  const set = (changes) => changeDraft({ values: Object.assign(values, changes) });
  const input = (name, label, attributes, parse = (text) => text) =>
    labelled(
      label,
      textInput(String(values[name] ?? ""), (typed) => set({ [name]: parse(typed) }), attributes),
    );
  const number = (name, label, placeholder = "") => {
    const [min, max] = RANGES[name];
    const limits = { min, max, required: !placeholder, disabled: fixed.includes(name) };
    const parse = (text) => (text === "" ? null : Number(text));
    return input(name, label, { type: "number", inputmode: "numeric", placeholder, ...limits }, parse);
  };
  const choice = (name, label, options, follows = (_) => ({})) =>
    selectField(label, options, values[name], (chosen) => set({ ...follows(chosen), [name]: chosen }), {
      disabled: fixed.includes(name),
    });
  const draw = () => [
    values.play !== "partners" &&
      choice("pairing", "Draw", values.pairing === "given" ? { ...PAIRINGS, given: "From paper" } : PAIRINGS),
    h(
      "div",
      { class: "numbers" },
      number("tables", "Tables", "Enough"),
      values.pairing === "round-robin"
        ? number("pools", "Pools")
        : values.pairing !== "given" && number("games", "Games"),
      number("minutes", "Minutes a game"),
    ),
  ];
  const format = () => {
    const seats = values.play === "singles" ? "1,1" : "2,2";
    const fitting = formats()
      .formats.filter(hasAgreedDiscs)
      .filter((each) => String(each.players) === seats || each.name === values.format);
    const usualRounds = fitting.find((each) => each.name === values.format)?.rounds;
    const titles = Object.fromEntries(fitting.map(({ name, title }) => [name, title]));
    return [
      choice("format", "Format of a game", titles, () => ({ rounds: null })),
      usualRounds && number("rounds", "Rounds in a game", String(usualRounds)),
    ];
  };
  return { input, number, choice, draw, format };
}

/** The settings as the scorer takes them: a rotating or Swiss draw has no pools. */
export const withPools = (values) =>
  ["rotating", "swiss"].includes(values.pairing) ? { ...values, pools: 1 } : values;

function eventFields(values, /** @type {string[]} */ fixed = []) {
  const { input, number, choice, draw, format } = settingControls(values, fixed);
  const followsPlay = (play) => {
    const isSameSize = (play === "singles") === (values.play === "singles");
    const usual = !isSameSize && { ...(play === "singles" ? SINGLES : DOUBLES), rounds: null };
    return { ...usual, ...(play === "partners" && { pairing: "rotating" }) };
  };
  return [
    input("name", "Name", { maxlength: NAME_LENGTH, required: true }),
    choice("play", "Play", PLAYS, followsPlay),
    draw(),
    hint("With 0 minutes there is no clock. Tables, games and minutes can be changed at any time."),
    fixed.length > 0 && hint("What is greyed out is fixed, as games have been played with it."),
    h(
      "details",
      {},
      h("summary", {}, "More settings"),
      input("date", "Date, if not tonight", { type: "date" }, (text) => text || null),
      format(),
      number("warning_s", "Warning, in seconds before the end"),
      number("seed", "Seed, to repeat a draw", "Any"),
    ),
  ];
}

/** A form of `fields()` that is sent by a button with `label`. `save` resolves to the address to leave for, if any. */
export function formScreen(/** @type {Bar} */ bar, /** @type {() => View} */ fields, label, save) {
  if (!formats()?.formats) return unready();
  const here = location.hash;
  const onsubmit = async (event) => {
    event.preventDefault();
    const next = await save();
    if (next && location.hash === here) leaveFor(next);
  };
  return screen(
    bar,
    h("form", { id: "event", class: "setup", onsubmit }, fields()),
    h("button", { class: "primary", form: "event" }, label),
  );
}

/** The names of the settings that the scorer no longer lets change. */
function fixedSettings(/** @type {ClubEvent} */ event) {
  if (!hasStageStarted(event)) return event.stages.length > 1 ? ["play"] : [];
  return ["play", "format", "rounds", "pools", ...(event.settings.pools > 1 ? ["pairing"] : [])];
}

export function newEventScreen() {
  const values = { name: "Club night", ...FIRST_SETTINGS, ...recall("event", {}), date: null };
  const draft = draftHere({ id: newId(), values });
  const fields = () => eventFields(draft.values);
  return formScreen({ title: "New event", back: CLUB_HASH }, fields, "Go to check-in", async () => {
    const chosen = withPools(draft.values);
    const given = Object.entries(chosen).filter(([, value]) => value !== null);
    const event = await changeNow("POST", EVENTS, { id: draft.id, ...Object.fromEntries(given) });
    if (event) remember("event", { ...chosen, seed: null });
    return event && eventHash(event.id, "players");
  });
}

export function settingsScreen(/** @type {ClubEvent} */ event) {
  const settings = Object.keys(FIRST_SETTINGS).map((name) => [name, event.settings[name] ?? null]);
  const before = { name: event.name, date: event.date, ...Object.fromEntries(settings) };
  const draft = draftHere({ before, values: { ...before } });
  const back = eventHash(event.id, "more");
  const subtitle = event.stages.length > 1 ? `${event.name} · ${event.stages.at(-1).name}` : event.name;
  const fields = () => eventFields(draft.values, fixedSettings(event));
  return formScreen({ title: "Settings", subtitle, back }, fields, "Save", async () => {
    const chosen = withPools(draft.values);
    // Only what was changed here is sent, to spare another screen's changes.
    const changes = Object.entries(chosen).filter(([name, value]) => value !== draft.before[name]);
    return (!changes.length || (await changeEvent(event, "PATCH", "", Object.fromEntries(changes)))) && back;
  });
}
