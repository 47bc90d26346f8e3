// The first screen: a quick score, the ways to start, and the latest results.

import { backend, extras } from "../backend.js";
import { takePhoto } from "../capture/upload.js";
import { viewfinderSetting } from "../capture/viewfinder.js";
import { CLUB_HASH } from "../club/data.js";
import { recall, remember } from "../data/storage.js";
import { hasCamera } from "../shared/camera.js";
import { select } from "../shared/fields.js";
import { link, screen } from "../shared/frame.js";
import { button, h, hint, icon, quietButton } from "../shared/view.js";
import { backupSection } from "./backup.js";
import { conflictsLink } from "./conflicts.js";
import { latest } from "./lists.js";

const SIDE_COUNTS = { 2: "2 colours", 3: "3 colours", 4: "4 colours" };

export function homeScreen() {
  const choose = (count) => remember("sides", Number(count));
  const colours = select(SIDE_COUNTS, recall("sides", 2), choose, {
    class: "quiet",
    "aria-label": "Colours on the board",
  });
  return screen({ title: "Crokinole", aside: link("Standings", "#/standings", "quiet") }, [
    conflictsLink(),
    h(
      "div",
      { class: "hero" },
      button([icon("camera"), "Score the board"], () => takePhoto(), { class: "shutter" }),
      hint("Get all three rings in the picture, with hands away."),
      h(
        "div",
        { class: "row" },
        quietButton("Choose a photo", () => takePhoto(null, "library")),
        colours,
      ),
    ),
    h(
      "div",
      { class: "row starts" },
      link("Start a match", "#/new"),
      link("Club night", CLUB_HASH),
      backend.kind === "server" && link(hasCamera() ? "Live table" : "Scoreboard", "scoreboard"),
    ),
    latest(),
    viewfinderSetting(),
    backupSection(),
    extras.settings(),
  ]);
}
