// Which match and which camera a scoreboard or an overlay follows, by its address.
//
// `?table=3` is a table of the current event, or of the one after "#". `?table=CODE` becomes "#EVENT/3", as a code
// does not stay in the address. `?camera=2` is a camera's number or id, and `?match=ID` is one match.

import { EVENTS, tableViewOf } from "../club/data.js";
import { clubAnswer, matchOf } from "../data/cache.js";
import { state } from "../data/state.js";
import { recall, remember } from "../data/storage.js";
import { cameraAt, cameraWatching, hasCamera } from "../shared/camera.js";
import { option } from "./follow.js";

const idIn = (/** @type {string} */ text) => text?.replace(/[^\w-]/g, "");

let code = option("table"); // until the scorer has said whose it is

/** The chosen `{event, table}`, or an `error`. Undefined while it loads, and null when no table is chosen. */
function chosenPlace() {
  if (code && !option("table")) {
    const place = clubAnswer(`v1/club/code?table=${idIn(code)}`);
    if (!place || place.error) return place;
    if (!place.table) return { error: { message: "That is the TV’s code. Use a table’s." } };
    history.replaceState(null, "", `${location.pathname}${location.search}#${place.event}/${place.table}`);
    code = null;
  }
  const [event, table = option("table")] = location.hash.split("/").map(idIn);
  if (!table) return null;
  if (event) return { event, table };
  const listed = /** @type {Loaded<Api["events"]>} */ (clubAnswer(`${EVENTS}?limit=1`));
  if (!listed || listed.error) return listed;
  return listed.current ? { event: listed.current, table } : { error: { message: "There is no club night yet." } };
}

/** A card stands in place of a match's rounds, so its result is shown, and none of theirs. @returns {Match} */
function asOnCard(/** @type {Match} */ match, /** @type {Table["result"]} */ { points, twenties, winner }) {
  const noPlay = { rounds: [], open_round: null, hammer: null, ended_by: null };
  return { ...match, ...noPlay, finished: true, points, games_won: points, twenties, winner };
}

function loadedMatch(/** @type {string} */ id) {
  const match = id ? matchOf(id) : null;
  return match && !match.error ? match : null;
}

/** @typedef {{match?: Match, camera?: Camera, table?: TableView, absence?: string}} Followed */

/** @returns {Followed} */
function atTable(place) {
  const view = place?.table ? tableViewOf(place.event, place.table) : place;
  if (!view || view.error) return { absence: view?.error.message ?? "Loading…" };
  const match = loadedMatch(view.current?.match);
  if (!match) return { absence: `Table ${view.table} has no game just now. This changes when one starts there.` };
  const { result } = view.current;
  const camera = cameraAt(view.event.id, view.table);
  return { match: result?.source === "card" ? asOnCard(match, result) : match, camera, table: view };
}

/** After a restart a camera may have no match, so this browser remembers its last. @returns {Followed} */
function atCamera(/** @type {string} */ chosen) {
  const cameras = [...state.cameras.values()];
  const camera = cameras.find(({ id }) => id === chosen) ?? cameras.find(({ name }) => name === `Camera ${chosen}`);
  if (!camera) return { absence: state.live ? `This scorer has no camera ${chosen}.` : "Loading…" };
  const key = `match of camera ${camera.id}`;
  if (camera.match && camera.match !== recall(key, null)) remember(key, camera.match);
  const match = loadedMatch(idIn(option("match")) || recall(key, null));
  const isAnothers = match && !option("match") && (cameraWatching(match) ?? camera).id !== camera.id;
  return { match: isAnothers && camera.match !== match.id ? null : match, camera };
}

/**
 * What to show, or the reason for its `absence`. With no choice, that is the match that the first camera is watching,
 * or else the latest. @returns {Followed}
 */
export function followed() {
  const place = chosenPlace();
  if (place !== null) return atTable(place);
  if (option("camera")) return atCamera(option("camera"));
  const watched = ["playing", "paused"].includes(state.live?.state) && state.live.match;
  const match = loadedMatch(idIn(option("match")) || watched || state.latest);
  const own = option("match") && [...state.cameras.values()].find((camera) => camera.match === match?.id);
  return { match, camera: own || (hasCamera() ? state.live : null) };
}
