// Watching goes on while a round is corrected or the options are open, and those lead back to the watching screen.

import { tableViewOf } from "../club/data.js";
import { matchOf } from "../data/cache.js";
import { thisTab } from "../data/storage.js";
import { cameraAt } from "../shared/camera.js";
import { link } from "../shared/frame.js";
import { redirect } from "../shared/navigation.js";
import { h } from "../shared/view.js";
import { filmedTable } from "../table/phone-camera.js";
import { announceResults, stopAnnouncing } from "./announcements.js";
import { cameraOf, canWatch, isOnPause, wantCamera } from "./camera.js";
import { subjectOf, tableWatchHash, watchHash } from "./start.js";
import { cameraAdvice, viewfinder } from "./viewfinder.js";

const PARTS_WATCHED = ["round", "end"]; // of a match's screens

/** @type {{id: string, table?: TablePlace, isAway?: boolean}} */
let watched = thisTab.recall("watching", null); // the match, and whether one of its own screens is on show

let isReturning = false; // going back takes a moment, and must not be asked for twice

function note(/** @type {typeof watched} */ now) {
  if (JSON.stringify(now) !== JSON.stringify(watched)) thisTab.remember("watching", now);
  watched = now;
  isReturning = false;
}

function follow(/** @type {string[]} */ [place, id, part, tablePart]) {
  const isSameMatch = place === "match" && id === watched?.id;
  if (place === "watch") note(id ? { id } : null);
  else if (place === "table" && tablePart === "watch")
    note({ id: tableViewOf(id, part)?.current?.match, table: { event: id, table: Number(part) } });
  else if (isSameMatch && PARTS_WATCHED.includes(part)) note({ ...watched, isAway: true });
  else if (!isSameMatch || part || !watched.isAway) note(null);
  else if (!isReturning) {
    isReturning = true;
    redirect(watched.table ? tableWatchHash(watched.table) : watchHash(id));
  }
}

/** @param {Camera} camera @param {Match} match @param {View} more */
function strip(camera, match, more = null) {
  const advice = cameraAdvice(camera, "Still watching", match && isOnPause({ match: match.id }) ? "Paused" : null);
  return h("div", { class: "still-watching" }, viewfinder(camera), advice, more);
}

/** Call for every drawing, with the steps of the address. Gives a strip with the camera's picture, or null. */
export function watchingBanner(/** @type {string[]} */ steps) {
  follow(steps);
  const [place, , part] = steps;
  const found = watched?.id && matchOf(watched.id);
  const match = found?.sides && (watched.table || canWatch(found)) ? found : null;
  if (match) announceResults(match);
  else stopAnnouncing();
  if (match || watched?.table) wantCamera(subjectOf(match));
  const filmed = filmedTable();
  if (!filmed)
    return match && !watched.table && (watched.isAway || part) && strip(cameraOf({ match: match.id }), match);
  if (place === "match" && part === "camera") return null; // a photo needs the camera for a moment
  wantCamera(null);
  const home = tableWatchHash(filmed);
  return location.hash !== home && strip(cameraAt(filmed.event, filmed.table), match, link("Show", home));
}
