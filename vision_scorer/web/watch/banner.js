// Watching goes on while a round is corrected or the options are open, and those lead back to the watching screen.

import { matchOf } from "../data/cache.js";
import { thisTab } from "../data/storage.js";
import { h } from "../shared/view.js";
import { announceResults, stopAnnouncing } from "./announcements.js";
import { canWatch, isOnPause, wantCamera } from "./camera.js";
import { moveTo, subjectOf } from "./start.js";
import { cameraAdvice, viewfinder } from "./viewfinder.js";

const PARTS_WATCHED = ["round", "end"]; // of a match's screens

/** @type {{id: string, isAway: boolean}} */
let watched = thisTab.recall("watching", null); // the match, and whether one of its own screens is on show

let isReturning = false; // going back takes a moment, and must not be asked for twice

function note(/** @type {typeof watched} */ now) {
  if (JSON.stringify(now) !== JSON.stringify(watched)) thisTab.remember("watching", now);
  watched = now;
  isReturning = false;
}

/** Call for every drawing, with the steps of the address. Gives a strip with the camera's picture, or null. */
export function watchingBanner(/** @type {string} */ place, /** @type {string} */ id, /** @type {string} */ part) {
  const isSameMatch = place === "match" && id === watched?.id;
  if (place === "watch") note(id ? { id, isAway: false } : null);
  else if (isSameMatch && PARTS_WATCHED.includes(part)) note({ id, isAway: true });
  else if (!isSameMatch || part || !watched.isAway) note(null);
  else if (!isReturning) {
    isReturning = true;
    moveTo(id);
  }
  const match = watched && canWatch() && matchOf(id);
  if (!match || match.error) return stopAnnouncing();
  wantCamera(subjectOf(match));
  announceResults(match);
  const advice = cameraAdvice("Still watching", isOnPause({ match: id }) ? "Paused" : null);
  return (watched.isAway || part) && h("div", { class: "still-watching" }, viewfinder(), advice);
}
