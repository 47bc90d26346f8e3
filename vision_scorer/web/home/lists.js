// The lists of earlier matches and quick scores.

import { fetched, matchUrl } from "../data/cache.js";
import { sendNow } from "../data/send.js";
import { redraw } from "../data/state.js";
import { link, matchHash, roundHash, screen, unready } from "../shared/frame.js";
import { damagedNotes, list, listRow } from "../shared/lists.js";
import { dashed, formatLine, matchScore, names, outcome, roundLine, winnerText } from "../shared/parts.js";
import { lacksTwenties, winnerLine } from "../shared/round-text.js";
import { button, emptyNote, heading, problemNote } from "../shared/view.js";

const ON_HOME = 4; // of each list, so that what lies under them stays in reach
const PAGE = 20;
const MATCHES = "v1/matches";
const QUICK_SCORES = "v1/matches/quick-scores";

const pagesShown = { [MATCHES]: 1, [QUICK_SCORES]: 1 };

/** The date of a timestamp, or "" for today. */
function day(timestamp) {
  const date = new Date(timestamp);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? "" : date.toLocaleDateString([], { dateStyle: "medium" });
}

function matchRow(/** @type {Match} */ match) {
  if (match.card) {
    const status = `${winnerText(match.sides, match.card.winning_side)}, by its card`;
    return listRow(matchHash(match.id), names(match), [day(match.started), status], dashed(match.card.points));
  }
  const status = match.finished ? outcome(match) : `${roundLine(match)} · ${formatLine(match.format)}`;
  return listRow(matchHash(match.id), names(match), [day(match.started), status], dashed(matchScore(match)));
}

function quickRow(/** @type {Round} */ round) {
  const taken = round.photographed;
  const when = taken && (day(taken) || new Date(taken).toLocaleTimeString([], { timeStyle: "short" }));
  const status = round.waiting ? "Needs a look" : lacksTwenties(round) ? "20s not given" : winnerLine(round);
  return listRow(roundHash(round.match, round.id), names(round), [when, status], dashed(round.totals ?? []));
}

/** Ask, and then delete a match. Resolves to whether it is gone. */
export const deleteMatch = async (/** @type {string} */ id) =>
  confirm("Delete this match, with its rounds and photos, for good?") && Boolean(await sendNow("DELETE", matchUrl(id)));

function section(title, rows, more) {
  return rows?.length > 0 && [heading(title, more), list(rows)];
}

const latestMatches = () => /** @type {Loaded<Api["matches"]>} */ (fetched(`${MATCHES}?limit=${ON_HOME}`));

/** Among the latest matches, the unfinished one that changed last. */
export const latestInPlay = () => latestMatches()?.matches?.find((match) => !match.finished && !match.card);

/** The latest few of each list, for the first screen, which shows the match in play by itself. */
export function latest() {
  const matches = latestMatches();
  const others = matches?.matches?.filter((match) => match !== latestInPlay());
  const quick = /** @type {Loaded<Api["quickScores"]>} */ (fetched(`${QUICK_SCORES}?limit=${ON_HOME}`));
  return [
    problemNote(matches?.error?.message),
    section("Matches", others?.map(matchRow), matches?.more && link("All matches", "#/matches", "quiet")),
    damagedNotes(matches?.damaged, deleteMatch),
    section("Quick scores", quick?.rounds?.map(quickRow), quick?.more && link("All quick scores", "#/quick", "quiet")),
  ];
}

/** The list under `field` in the answers from `url`, a page at a time. `row` draws one of its items. */
function pagedScreen(title, url, field, row) {
  const pages = [];
  for (let offset = 0; pages.length < pagesShown[url]; ) {
    const page = fetched(`${url}?limit=${PAGE}&offset=${offset}`);
    pages.push(page);
    if (!page?.more) break;
    offset += page[field].length + (page.damaged?.length ?? 0);
  }
  // One that changes between two pages' requests can be on both.
  const items = new Map(pages.flatMap((page) => page?.[field] ?? []).map((item) => [item.id, item]));
  const damaged = pages.flatMap((page) => page?.damaged ?? []);
  const showOlder = () => {
    pagesShown[url] += 1;
    redraw();
  };
  return (
    unready(pages[0]) ??
    screen({ title, back: "#/" }, [
      items.size ? list([...items.values()].map(row)) : emptyNote(`No ${title.toLowerCase()} yet.`),
      damagedNotes(damaged, deleteMatch),
      pages.at(-1)?.more && button(`Show older ${title.toLowerCase()}`, showOlder),
    ])
  );
}

export const matchesScreen = () => pagedScreen("Matches", MATCHES, "matches", matchRow);
export const quickScoresScreen = () => pagedScreen("Quick scores", QUICK_SCORES, "rounds", quickRow);
