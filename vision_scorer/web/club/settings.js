// The form for a new event, and for an event's settings. The last choices are remembered on this device.

import { formats } from "../data/cache.js";
import { newId, recall, remember } from "../data/storage.js";
import { changeDraft, draftHere } from "../shared/draft.js";
import { labelled, NAME_LENGTH, selectField, textInput } from "../shared/fields.js";
import { screen, unready } from "../shared/frame.js";
import { leaveFor } from "../shared/navigation.js";
import { h, hint } from "../shared/view.js";
import { CLUB_HASH, changeEvent, changeNow, EVENTS, eventHash } from "./data.js";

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

function fields(values, /** @type {Format[]} */ known) {
  const set = (changes) => changeDraft({ values: Object.assign(values, changes) });
  const input = (name, label, attributes, parse = (text) => text) =>
    labelled(
      label,
      textInput(String(values[name] ?? ""), (typed) => set({ [name]: parse(typed) }), attributes),
    );
  const number = (name, label, min, placeholder = "") =>
    input(name, label, { type: "number", inputmode: "numeric", min, placeholder, required: !placeholder }, (text) =>
      text === "" ? null : Number(text),
    );
  const choosePlay = (play) => {
    const isSameSize = (play === "singles") === (values.play === "singles");
    const usual = !isSameSize && { ...(play === "singles" ? SINGLES : DOUBLES), rounds: null };
    set({ play, ...usual, ...(play === "partners" && { pairing: "rotating" }) });
  };
  const seats = values.play === "singles" ? "1,1" : "2,2";
  const fitting = known.filter((format) => String(format.players) === seats);
  const usualRounds = fitting.find((format) => format.name === values.format)?.rounds;
  const titles = Object.fromEntries(fitting.map(({ name, title }) => [name, title]));
  return [
    input("name", "Name", { maxlength: NAME_LENGTH, required: true }),
    selectField("Play", PLAYS, values.play, choosePlay),
    values.play !== "partners" && selectField("Draw", PAIRINGS, values.pairing, (pairing) => set({ pairing })),
    h(
      "div",
      { class: "numbers" },
      number("tables", "Tables", 1, "Enough"),
      values.pairing === "round-robin" ? number("pools", "Pools", 1) : number("games", "Games", 1),
      number("minutes", "Minutes a game", 0),
    ),
    hint("With 0 minutes there is no clock. Tables, games and minutes can be changed at any time."),
    h(
      "details",
      {},
      h("summary", {}, "More settings"),
      input("date", "Date, if not tonight", { type: "date" }, (text) => text || null),
      selectField("Format of a game", titles, values.format, (format) => set({ format, rounds: null })),
      usualRounds && number("rounds", "Rounds in a game", 1, String(usualRounds)),
      number("warning_s", "Warning, in seconds before the end", 0),
      number("seed", "Seed, to repeat a draw", 0, "Any"),
    ),
  ];
}

function formScreen(/** @type {Bar} */ bar, draft, label, save) {
  const known = formats()?.formats;
  if (!known) return unready();
  const here = location.hash;
  const onsubmit = async (event) => {
    event.preventDefault();
    if (draft.values.pairing !== "round-robin") draft.values.pools = 1;
    const next = await save(draft.values);
    if (next && location.hash === here) leaveFor(next);
  };
  return screen(
    bar,
    h("form", { id: "event", class: "setup", onsubmit }, fields(draft.values, known)),
    h("button", { class: "primary", form: "event" }, label),
  );
}

export function newEventScreen() {
  const values = { name: "Club night", ...FIRST_SETTINGS, ...recall("event", {}), date: null };
  const draft = draftHere({ id: newId(), values });
  return formScreen({ title: "New event", back: CLUB_HASH }, draft, "Go to check-in", async (chosen) => {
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
  return formScreen({ title: "Settings", subtitle: event.name, back }, draft, "Save", async (chosen) => {
    // Only what was changed here is sent, to spare another screen's changes.
    const changes = Object.entries(chosen).filter(([name, value]) => value !== draft.before[name]);
    return (!changes.length || (await changeEvent(event, "PATCH", "", Object.fromEntries(changes)))) && back;
  });
}
