// A practice under way, or looked at later: its counts, the camera, and where the misses stopped.

import { redraw, state } from "../data/state.js";
import { thisTab } from "../data/storage.js";
import { shotMap } from "../shared/charts.js";
import { changeDraft, draftHere } from "../shared/draft.js";
import { labelled, NAME_LENGTH, textInput } from "../shared/fields.js";
import { screen, unready } from "../shared/frame.js";
import { leaveFor } from "../shared/navigation.js";
import { button, h, hint, quietButton } from "../shared/view.js";
import {
  canWatch,
  hasStopped,
  isWatching,
  pauseWatching,
  startWatching,
  usesDeviceCamera,
  wantCamera,
} from "../watch/camera.js";
import { allowSpeech, say, speechButton } from "../watch/speech.js";
import { cameraAdvice, viewfinder } from "../watch/viewfinder.js";
import {
  change,
  deletePractice,
  PRACTICE_HASH,
  PRACTICES,
  practiceOf,
  putShot,
  shotsWithUnsent,
  takeBack,
} from "./data.js";
import { percent } from "./trend.js";

const RECENT_SHOTS = 10;
const CAMERA_KEY = "practice.camera"; // the id of the practice that this tab's camera counts
const READY = "Board found. Lift each 20 out.";

/** @typedef {Api["practice"]["practice"]} Summary */

let announced = /** @type {Summary} */ (null);

// A practice that is opened later is only looked at, until the camera is asked for again.
addEventListener("hashchange", () => {
  announced = null;
  if (location.hash !== `${PRACTICE_HASH}/${thisTab.recall(CAMERA_KEY)}`) stopCamera();
});

export function useCamera(/** @type {string} */ id) {
  thisTab.remember(CAMERA_KEY, id);
  allowSpeech();
  if (usesDeviceCamera() && state.live?.state === "setup" && !state.live.problem) return redraw();
  startWatching({ practice: id });
}

function stopCamera(id = thisTab.recall(CAMERA_KEY)) {
  thisTab.remember(CAMERA_KEY, null);
  if (id && state.live?.practice === id && state.live.state === "playing") pauseWatching({ practice: id });
  redraw();
}

function announce(/** @type {Summary} */ practice) {
  const { twenties, streak } = practice;
  if (announced?.id === practice.id && twenties.count > announced.twenties.count)
    say(streak > 1 ? `${streak} in a row.` : "Twenty.");
  announced = practice;
}

function counts(/** @type {Summary} */ { twenties, streak, best_streak: best }) {
  const item = (label, value, kind = null) => h("div", { class: kind }, h("dt", {}, label), h("dd", {}, value));
  return h(
    "dl",
    { class: "practice-counts card", "aria-live": "polite" },
    item("20s", [twenties.count, h("small", {}, ` of ${twenties.of}`)], "made"),
    item("Rate", percent(twenties)),
    item("Streak", streak),
    item("Best streak", best),
  );
}

function recentShots(/** @type {{id: string, twenty: boolean}[]} */ shots) {
  const item = ({ id, twenty }) =>
    h("li", { key: id, class: twenty ? "twenty" : null, "aria-label": twenty ? "20" : "Miss" }, twenty ? "20" : "–");
  return h("ol", { class: "recent-shots", "aria-label": "The latest shots" }, shots.slice(-RECENT_SHOTS).map(item));
}

function cameraSection(/** @type {string} */ id) {
  const subject = { practice: id };
  const isOn = usesDeviceCamera() ? thisTab.recall(CAMERA_KEY) === id && !hasStopped(subject) : isWatching(subject);
  if (!isOn)
    return [
      hint(thisTab.recall(CAMERA_KEY) === id && state.live?.problem),
      canWatch() && button("Count with the camera", () => useCamera(id)),
    ];
  wantCamera(subject);
  return [
    cameraAdvice(state.live, READY),
    h("div", { class: "practice-view" }, viewfinder(state.live)),
    quietButton("Stop the camera", () => stopCamera(id)),
  ];
}

function map(/** @type {Api["practice"]} */ { shots }) {
  if (!shots.some((shot) => shot.axes)) return null;
  const marks = shots.map((shot) => ({ ...shot, round: shot.axes }));
  const picture = shotMap({ name: "Where they stopped", shots: marks, listed: ["twenty", "ditch", "other"] });
  return h("section", { class: "practice-map card" }, picture);
}

function more(/** @type {Summary} */ { id, player }) {
  const draft = draftHere({ player: null });
  const rename = async ({ target }) => {
    await change("PATCH", `${PRACTICES}/${id}`, { player: target.value }, "The player’s name");
    if (draft.player === target.value && location.hash === draft.hash) changeDraft({ player: null });
  };
  const remove = () => confirm("Delete this practice and its shots?") && (deletePractice(id), leaveFor(PRACTICE_HASH));
  const attributes = { maxlength: NAME_LENGTH, autocapitalize: "words", onchange: rename };
  const input = textInput(draft.player ?? player, (typed) => (draft.player = typed), attributes);
  return h(
    "details",
    {},
    h("summary", {}, "More"),
    h("div", { class: "menu" }, labelled("Player", input), button("Delete this practice", remove, { class: "danger" })),
  );
}

function taps(/** @type {string} */ id, /** @type {{id: string, twenty: boolean}} */ last) {
  const onLast = { disabled: !last, "data-subject": last?.id };
  return [
    h(
      "div",
      { class: "row practice-taps" },
      button("Miss", () => putShot(id, false)),
      button("20", () => putShot(id, true), { class: "primary" }),
    ),
    h(
      "div",
      { class: "row" },
      quietButton("Take back", () => takeBack(id, last.id), onLast),
      quietButton(last?.twenty ? "That was a miss" : "That was a 20", () => putShot(id, !last.twenty, last.id), onLast),
    ),
  ];
}

export function shootingScreen(/** @type {string} */ id) {
  const found = practiceOf(id);
  if (unready(found)) return unready(found);
  const [{ practice }, shots] = [found, shotsWithUnsent(found)];
  announce(practice);
  return screen(
    { title: "Practice", subtitle: h("bdi", {}, practice.player), back: PRACTICE_HASH, aside: speechButton() },
    [counts(practice), recentShots(shots), cameraSection(id), map(found), more(practice)],
    taps(id, shots.at(-1)),
  );
}
