// The scorer's latest answers, which screens read while they draw. Anything out of date is asked for again.

import { backend } from "../backend.js";
import { elapsedMs } from "../shared/elapsed.js";
import { redrawUnprompted } from "../shared/taps.js";
import { redraw, state } from "./state.js";
import { ownTable } from "./table-code.js";

export const RETRY_MS = 1500;
const REQUEST_TIMEOUT_MS = 15000;
const WORTH_RETRYING = [401, 408, 502, 503, 504];

const resources = new Map(); // by address: {version, answer}
let connections = 0;
let changes = 0;
let clubChanges = 0;

export const matchUrl = (/** @type {string} */ id) => `v1/matches/${id}`;
/** @param {string} matchId @param {string} id */
export const roundUrl = (matchId, id) => `${matchUrl(matchId)}/rounds/${id}`;

/** Resolves to `{ok, status, answer}`. Rejects when there is no answer, or one that means "try again". */
export async function request(/** @type {string} */ method, /** @type {string} */ url, body = undefined) {
  // The app's scorer cannot be cut off, and takes as long to load as the download does.
  const signal = backend.kind === "server" ? AbortSignal.timeout(REQUEST_TIMEOUT_MS) : undefined;
  const { status, answer } = await backend.request(method, url, body, { signal });
  if (state.locked !== (status === 401)) {
    state.locked = !state.locked;
    redraw();
  }
  if (WORTH_RETRYING.includes(status)) throw new Error(`The scorer answered ${status}`);
  if (answer?.clock) answer.receivedMs = elapsedMs(); // the clock is counted on from here
  return { ok: status < 300, status, answer };
}

/** Ask again for everything on show, as after a time in which events may have been missed. */
export function refreshAll() {
  connections += 1;
}

/** Ask again for the club's answers that are on show. */
export function refreshClub() {
  clubChanges += 1;
}

export function forgetMatch(/** @type {string} */ id) {
  state.matches.delete(id);
  for (const url of resources.keys()) if (url.startsWith(matchUrl(id))) resources.delete(url);
  changes += 1;
}

function acceptRound(/** @type {Round} */ round, /** @type {Match} */ match) {
  const url = roundUrl(round.match, round.id);
  const known = resources.get(url)?.answer?.round?.revision;
  if (known > round.revision) return;
  if (!match && known !== round.revision) changes += 1; // the list of quick scores is out of date
  resources.set(url, { version: `${connections}:${match?.revision}`, answer: { round } });
}

function acceptMatch(/** @type {Match} */ match) {
  // A deleted match can be started again under its id, and then nothing that was heard of that id holds.
  const heard = state.matches.get(match.id) ?? resources.get(matchUrl(match.id))?.answer;
  if (!heard?.id || match.started > heard.started) forgetMatch(match.id);
  if (match.revision <= state.matches.get(match.id)?.revision) return;
  state.matches.set(match.id, match);
  changes += 1;
  if (match.open_round) acceptRound(match.open_round, match);
}

/** Show an event or a table's view at once. It is asked for again, as a newer one may have passed it. */
function acceptClubAnswer(answer) {
  const path = answer.event ? `${answer.event.id}/tables/${answer.table}` : answer.id;
  resources.set(`v1/club/events/${path}`, { version: null, answer });
  refreshClub();
}

/** Take in any of the scorer's answers. An older revision never replaces a newer one. */
export function accept(answer) {
  if (answer.clock) return acceptClubAnswer(answer);
  const match = answer.revision ? answer : answer.match;
  if (match?.revision) acceptMatch(match);
  if (answer.round) acceptRound(answer.round, match);
}

/** The last answer from `url`, which is asked for again whenever `version` changes. A `body` is posted. */
function resource(url, version, body = undefined) {
  const known = resources.get(url);
  if (known?.version !== `${connections}:${version}`) {
    const entry = { version: `${connections}:${version}`, answer: known?.answer };
    resources.set(url, entry);
    request(body ? "POST" : "GET", url, body).then(
      ({ answer }) => {
        if (resources.get(url) !== entry) return;
        const wasShown = Boolean(entry.answer);
        entry.answer = answer;
        if (!answer.clock) accept(answer);
        if (wasShown) redrawUnprompted();
        else redraw();
      },
      () => setTimeout(() => ((entry.version = null), redraw()), RETRY_MS),
    );
  }
  return resources.get(url).answer;
}

// An event's card shows in lists and statistics, and leaves its match's revision as it was.
export const fetched = (/** @type {string} */ url) => resource(url, `${changes}:${clubChanges}`);
export const clubAnswer = (/** @type {string} */ url) => resource(url, clubChanges);
/** What sending `body` to `url` would do. Nothing is stored. @param {string} url @param {object} body */
export const clubPreview = (url, body) => resource(`${url}/preview`, `${clubChanges}:${JSON.stringify(body)}`, body);

/** @returns {Loaded<Api["formats"]>} */
export const formats = () => resource("v1/matches/formats", 0);

/**
 * A table's code does not ask again when its event changes, as its game may have moved on.
 * @param {Match} match @returns {Loaded<Statistics>}
 */
export const statisticsOf = (match) =>
  resource(`${matchUrl(match.id)}/statistics`, `${match.revision}:${match.event && !ownTable() && clubChanges}`);

/** @returns {Loaded<Match>} */
export function matchOf(/** @type {string} */ id) {
  const answer = resource(matchUrl(id), 0);
  if (answer?.error?.code === "not_found") state.matches.delete(id);
  return answer?.error ? answer : state.matches.get(id);
}

/** The match that was started as this one's next, if there is one. */
export function matchAfter(/** @type {Match} */ match) {
  const next = matchOf(match.next_id);
  return next?.error ? undefined : next;
}

/** @returns {Loaded<Round>} */
export function roundOf(/** @type {string} */ matchId, /** @type {string} */ id) {
  const match = state.matches.get(matchId);
  if (match?.open_round?.id === id) return match.open_round;
  const answer = resource(roundUrl(matchId, id), match?.revision);
  return answer?.round ?? answer;
}
