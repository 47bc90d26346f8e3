// A match's statistics on the phone: the table, the lead and the shot maps, for the match or one round.

import { matchUrl, statisticsOf } from "../data/cache.js";
import { ownTable } from "../data/table-code.js";
import { leadChart, shotMap } from "../shared/charts.js";
import { statisticsExportButtons } from "../shared/exports.js";
import { select } from "../shared/fields.js";
import { matchHash, screen } from "../shared/frame.js";
import { names } from "../shared/parts.js";
import { roundTitle } from "../shared/round-text.js";
import { knownRates, sideRecords, statisticsTable } from "../shared/statistics-table.js";
import { emptyNote, h, heading, hint } from "../shared/view.js";

// The other rates are of whole rounds, so they are the same for both partners.
const SHOT_RATES = ["open_twenties", "other_twenties", "take_outs", "doubles", "fouls", "twenties_given"];

const chosenRounds = new Map(); // a round's id by its match's, or "" for the whole match

function roundChooser(/** @type {Match} */ match, /** @type {RoundStatistics[]} */ rounds, chosen) {
  const titles = {
    "": "Whole match",
    ...Object.fromEntries(rounds.map((round) => [round.id, roundTitle(round, match)])),
  };
  const choose = (id) => chosenRounds.set(match.id, id);
  return select(titles, chosen?.id ?? "", choose, { class: "quiet", "aria-label": "Statistics of" });
}

/** @param {Statistics} statistics @param {Side[]} sides @param {Statistics["players"]} players */
function tables(statistics, sides, players) {
  const ofSides = sideRecords(players, statistics.side_of);
  const sideOf = (row) => statistics.side_of[row.name];
  const partnersOf = (pair) => players.filter((row) => row !== pair && sideOf(row) === sideOf(pair));
  const table = (caption, rows, wanted) => {
    const rates = knownRates(rows, wanted);
    return rates.length > 0 && statisticsTable({ caption, statistics, sides, players: rows, rates });
  };
  return [
    table(ofSides.some((row) => row.is_pair) ? "Sides" : "Players", ofSides, Object.keys(statistics.labels)),
    ofSides.map((pair) => table("Partners", partnersOf(pair), SHOT_RATES)),
  ];
}

/** A chart for each game that has more than one round. */
function matchLead(/** @type {Match} */ match, /** @type {RoundStatistics[]} */ rounds) {
  return match.games.map((_, index) => {
    const steps = rounds.filter(({ game }) => game === index + 1).map((round) => (round.waiting ? null : round.points));
    const title = `The lead through ${match.format.games > 1 ? `game ${index + 1}` : "the match"}`;
    return steps.length > 1 && leadChart({ sides: match.sides, steps, unit: "round", title });
  });
}

/** A correction seldom says which shot it is about, so it shows in the last step. */
function roundLead(/** @type {RoundStatistics} */ { sides, shots, totals }) {
  const steps = shots.map((shot) => shot.tallies);
  if (!steps.some(Boolean)) return null;
  return leadChart({ sides, steps: steps.with(-1, totals ?? steps.at(-1)), title: "The lead through the round" });
}

/** A map for each player, and one for a pair's shots whose seat is unknown.
 * @param {Statistics} statistics @param {Side[]} sides @param {RoundStatistics[]} rounds */
function shotMaps(statistics, sides, rounds) {
  const shots = rounds.flatMap((round) =>
    round.shots.map((shot) => ({ ...shot, round: round.id, twenty: shot.own_twenty })),
  );
  const maps = statistics.players.map(({ name, is_pair: isPair }) => {
    const side = statistics.side_of[name];
    const ofSide = shots.filter((shot) => shot.side === side);
    const own = ofSide.filter((shot) => shot.shooter === (isPair ? null : name));
    const title = isPair && own.length < ofSide.length ? `${name}, seat unknown` : name;
    return own.some((shot) => shot.rests_in) && shotMap({ name: title, colour: sides[side].colour, shots: own });
  });
  return maps.some(Boolean) && h("div", { class: "shot-maps card" }, maps);
}

/** @param {Match} match @param {Statistics} statistics @param {RoundStatistics} round */
function figures(match, statistics, round) {
  const { sides } = round ?? match;
  const charts = round ? [roundLead(round)] : matchLead(match, statistics.rounds);
  const waiting = (round ? [round] : statistics.rounds).some((each) => each.waiting);
  return [
    tables(statistics, sides, (round ?? statistics).players),
    waiting && hint("The result of a round that needs a look is left out."),
    charts.some(Boolean) && h("div", { class: "leads card" }, charts),
    shotMaps(statistics, sides, round ? [round] : statistics.rounds),
    !ownTable() && statisticsExportButtons(`${matchUrl(match.id)}/export`, {}),
  ];
}

export function statisticsSection(/** @type {Match} */ match) {
  const statistics = statisticsOf(match);
  const rounds = statistics?.rounds ?? [];
  const round = rounds.find((each) => each.id === chosenRounds.get(match.id));
  const lacking = statistics ? (statistics.error?.message ?? "No round has been scored yet.") : "Loading…";
  return h(
    "section",
    { class: "statistics" },
    heading("Statistics", rounds.length > 0 && roundChooser(match, rounds, round)),
    rounds.length > 0 ? figures(match, statistics, round) : emptyNote(lacking),
  );
}

export const statisticsScreen = (/** @type {Match} */ match) =>
  screen({ title: "The match so far", subtitle: names(match), back: matchHash(match.id) }, statisticsSection(match));
