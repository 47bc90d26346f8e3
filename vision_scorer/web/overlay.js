// A score strip on a transparent page, for a browser source in OBS.

import { h, icon, patch, unseen } from "./dom.js";
import { followedMatch, foulListeners, foulWords } from "./follow.js";
import { formatLine, matchScore, outcome, roundLine, sideLabel } from "./parts.js";
import { start } from "./start.js";
import { redraw, state } from "./state.js";

function strip(match) {
  const round = match.open_round;
  const columns = [
    match.format.games > 1 && !match.finished && ["Games", match.games_won],
    round?.discs_left && ["Left", round.discs_left],
    ["20s", (round ?? match).twenties],
    round?.reading && round.totals && ["Round", round.totals],
    ["Score", matchScore(match)],
  ].filter(Boolean);
  const row = (_, side) =>
    h(
      "tr",
      {},
      h(
        "th",
        { scope: "row" },
        sideLabel(match.sides, side),
        match.hammer === side && [icon("hammer"), unseen("has the hammer")],
      ),
      columns.map(([, numbers]) => h("td", {}, numbers[side])),
    );
  const stage = match.finished ? outcome(match) : roundLine(match);
  const headings = [stage, ...columns.map(([name]) => name)].map((name) => h("th", { scope: "col" }, name));
  const waits = match.rounds.some((each) => each.waiting && each.counts) && "A round is being checked";
  const note = state.offline ? "Reconnecting…" : foulWords(match) || waits || formatLine(match.format);
  return h(
    "main",
    { class: "strip" },
    h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, match.sides.map(row))),
    h("p", {}, note),
  );
}

function draw() {
  const match = followedMatch();
  patch(document.getElementById("app"), match ? [strip(match)] : []);
}

start(draw, foulListeners(redraw));
