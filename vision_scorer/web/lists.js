// The lists of earlier matches and quick scores.

import { fetched, matchUrl } from "./cache.js";
import { button, h, icon } from "./dom.js";
import { link, matchHash, roundHash, screen, unready } from "./frame.js";
import { dashed, formatLine, matchScore, names, outcome, roundLine } from "./parts.js";
import { winnerLine } from "./round-text.js";
import { sendNow } from "./send.js";
import { redraw } from "./state.js";

const ON_HOME = 4; // of each list, so that what lies under them stays in reach
const PAGE = 20;
const QUICK_SCORES = "v1/matches/quick-scores";

let pagesShown = 1;

const list = (rows) => h("ul", { class: "list card" }, rows);

/** The date of a timestamp, or "" for today. */
function day(timestamp) {
  const date = new Date(timestamp);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? "" : date.toLocaleDateString([], { dateStyle: "medium" });
}

function row(href, title, notes, numbers) {
  const status = notes.filter(Boolean).join(" · ");
  const what = h("span", { class: "what" }, h("bdi", {}, title), h("small", {}, status));
  return h("li", {}, h("a", { href }, what, h("b", {}, dashed(numbers)), icon("next")));
}

function matchRow(match) {
  const status = match.finished ? outcome(match) : `${roundLine(match)} · ${formatLine(match.format)}`;
  return row(matchHash(match.id), names(match), [day(match.started), status], matchScore(match));
}

function quickRow(round) {
  const taken = round.photographed;
  const when = taken && (day(taken) || new Date(taken).toLocaleTimeString([], { timeStyle: "short" }));
  const status = round.waiting ? "Needs a look" : winnerLine(round);
  return row(roundHash(round.match, round.id), names(round), [when, status], round.totals ?? []);
}

/** Ask, and then delete a match. Resolves to whether it is gone. */
export const deleteMatch = async (id) =>
  confirm("Delete this match, with its rounds and photos, for good?") &&
  Boolean(await sendNow("DELETE", matchUrl(id)));

export const damagedNotes = (damaged = []) =>
  damaged.map(({ id, message }) =>
    h(
      "div",
      { class: "problem" },
      h("p", {}, message),
      button("Delete it", () => deleteMatch(id), { class: "danger" }),
    ),
  );

function section(title, rows, more) {
  return rows.length > 0 && [h("div", { class: "heading" }, h("h2", {}, title), more), list(rows)];
}

/** The latest few of each list, for the first screen. */
export function latest() {
  const { matches = [], more, damaged, error } = fetched(`v1/matches?limit=${ON_HOME}`) ?? {};
  const { rounds = [] } = fetched(QUICK_SCORES) ?? {};
  return [
    error && h("p", { class: "problem" }, error.message),
    section("Matches", matches.map(matchRow), more && link("All matches", "#/matches", "quiet")),
    damagedNotes(damaged),
    section(
      "Quick scores",
      rounds.slice(0, ON_HOME).map(quickRow),
      rounds.length > ON_HOME && link("All quick scores", "#/quick", "quiet"),
    ),
  ];
}

export function matchesScreen() {
  const pages = [];
  for (let offset = 0; pages.length < pagesShown;) {
    const page = fetched(`v1/matches?limit=${PAGE}&offset=${offset}`);
    pages.push(page);
    if (!page?.more) break;
    offset += page.matches.length + (page.damaged?.length ?? 0);
  }
  // A match that changes between two pages' requests can be on both.
  const matches = new Map(pages.flatMap((page) => page?.matches ?? []).map((match) => [match.id, match]));
  return (
    unready(pages[0]) ??
    screen({ title: "Matches", back: "#/" }, [
      matches.size
        ? list([...matches.values()].map(matchRow))
        : h("p", { class: "empty" }, "No matches yet."),
      damagedNotes(pages.flatMap((page) => page?.damaged ?? [])),
      pages.at(-1)?.more && button("Show older matches", () => ((pagesShown += 1), redraw())),
    ])
  );
}

export function quickScoresScreen() {
  const found = fetched(QUICK_SCORES);
  return (
    unready(found) ??
    screen({ title: "Quick scores", back: "#/" }, [
      found.rounds.length > 0 && list(found.rounds.map(quickRow)),
      h("p", { class: "hint" }, "The last 30 photos scored outside a match are kept here, newest first."),
    ])
  );
}
