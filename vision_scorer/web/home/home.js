// The first screen: the match in play, watching and a photo, then everything else and the latest results.

import { backend, extras } from "../backend.js";
import { takePhoto } from "../capture/upload.js";
import { viewfinderSetting } from "../capture/viewfinder.js";
import { CLUB_HASH } from "../club/data.js";
import { recall, remember } from "../data/storage.js";
import { hasCamera } from "../shared/camera.js";
import { select } from "../shared/fields.js";
import { link, matchHash, screen } from "../shared/frame.js";
import { dashed, formatLine, matchScore, names, roundLine, sideLabel, waitingRound } from "../shared/parts.js";
import { button, h, hint, icon, quietButton } from "../shared/view.js";
import { watchButton } from "../watch/start.js";
import { backupSection } from "./backup.js";
import { conflictsLink } from "./conflicts.js";
import { latest, latestInPlay } from "./lists.js";

const SIDE_COUNTS = { 2: "2 colours", 3: "3 colours", 4: "4 colours" };

const newMatchLink = () => link("Start a match", "#/new");

function matchCard(/** @type {Match} */ match) {
  if (!match)
    return h("div", { class: "in-play vacant card" }, newMatchLink(), hint("Keep the score, round by round."));
  const side = (points, index) => h("span", {}, sideLabel(match.sides, index), h("strong", {}, points));
  const onward = waitingRound(match) ? "A round needs a look" : "Back to the match";
  const label = `${onward}: ${names(match)}, ${dashed(matchScore(match))}`;
  return h(
    "a",
    { class: "in-play card", href: matchHash(match.id), "aria-label": label },
    h("small", {}, `${roundLine(match)} · ${formatLine(match.format)}`),
    h("span", { class: "sides" }, matchScore(match).map(side)),
    h("span", { class: "onward" }, onward, icon("next")),
  );
}

function waysToScore() {
  const watch = watchButton(null, { class: "primary" });
  const choose = (count) => remember("sides", Number(count));
  return h(
    "div",
    { class: "ways" },
    watch && [watch, hint("It keeps the score as you play, 20s and all.")],
    button([icon("camera"), "Score the board"], () => takePhoto(), { class: watch ? null : "primary" }),
    h(
      "div",
      { class: "row" },
      quietButton("Choose a photo", () => takePhoto(null, "library")),
      select(SIDE_COUNTS, recall("sides", 2), choose, { class: "quiet", "aria-label": "Colours on the board" }),
    ),
  );
}

export function homeScreen() {
  const inPlay = latestInPlay();
  return screen({ title: "Crokinole", aside: link("Standings", "#/standings", "quiet") }, [
    conflictsLink(),
    matchCard(inPlay),
    waysToScore(),
    h(
      "div",
      { class: "row further" },
      link("Practice", "#/practice"),
      link("Club night", CLUB_HASH),
      backend.kind === "server" && link(hasCamera() ? "Live table" : "Scoreboard", "scoreboard"),
      inPlay && newMatchLink(),
    ),
    latest(),
    viewfinderSetting(),
    backupSection(),
    extras.settings(),
  ]);
}
