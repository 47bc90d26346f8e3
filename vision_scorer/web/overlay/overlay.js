// A score strip on a transparent page, for a browser source in OBS.

import { matchAfter } from "../data/cache.js";
import { start } from "../data/start.js";
import { redraw, state } from "../data/state.js";
import { followed } from "../scoreboard/choice.js";
import { foulListeners, foulWords, option, roundFigures } from "../scoreboard/follow.js";
import { cameraWatching, isPaused } from "../shared/camera.js";
import { formatLine, fullSideLabel, matchScore, nameSize, outcome, roundLine, waitingRound } from "../shared/parts.js";
import { h, icon, patch, unseen } from "../shared/view.js";

/** Why the figures are not following play, in words for an audience, or null. */
function whyStopped(/** @type {Match} */ match, /** @type {Camera} */ camera) {
  if (state.offline) return "Reconnecting…";
  if (match.finished) return null;
  if (isPaused(match)) return "Paused";
  if (camera?.camera === "reconnecting") return "The camera has dropped out";
  return camera?.state === "setup" && camera.problem ? "The camera has stopped" : null;
}

/** `camera` is the one that keeps this score, if any. */
function strip(/** @type {Match} */ match, /** @type {Camera} */ camera) {
  const figures = roundFigures(match);
  const columns = [
    match.format.games > 1 && !match.finished && ["Games", match.games_won],
    figures.left && ["Left", figures.left],
    figures.totals && [figures.totalsLabel, figures.totals],
    [figures.twentiesLabel, figures.twenties],
    ["Score", matchScore(match)],
  ].filter(Boolean);
  const row = (_, side) =>
    h(
      "tr",
      {},
      h(
        "th",
        { scope: "row", class: nameSize(match) },
        fullSideLabel(match.sides, side),
        match.hammer === side && [icon("hammer"), unseen("has the hammer")],
      ),
      columns.map(([, numbers]) => h("td", {}, numbers[side])),
    );
  const stage = match.finished ? outcome(match) : roundLine(match);
  const headings = [stage, ...columns.map(([name]) => name)].map((name) => h("th", { scope: "col" }, name));
  const waits = waitingRound(match) && "A round is being checked";
  const stopped = whyStopped(match, camera);
  const note = stopped || foulWords(match) || waits || formatLine(match.format);
  return h(
    "main",
    { class: "strip" },
    h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, match.sides.map(row))),
    h("p", { class: stopped && "stopped" }, note),
  );
}

function draw() {
  const shown = followed();
  let { match } = shown;
  // Nobody can tap a stream's overlay, so one that was given a match goes on to each next match by itself.
  while (option("match") && match?.finished && matchAfter(match)) match = matchAfter(match);
  const isChosen = shown.table || option("camera"); // its process may have stopped, and so be watching nothing
  const camera = match && (cameraWatching(match) ?? (isChosen ? shown.camera : null));
  patch(document.getElementById("app"), match && strip(match, camera));
}

addEventListener("hashchange", redraw);
start(draw, foulListeners);
