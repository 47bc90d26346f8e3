// The phone page: its first screen, and which screen each address shows.

import { backend, extras } from "./backend.js";
import { hasCamera } from "./camera.js";
import { button, h, icon, patch } from "./dom.js";
import { link, matchHash, screen, unready } from "./frame.js";
import { fetched, matchOf, recall, redraw, remember, roundOf, start } from "./link.js";
import { matchScreen } from "./match.js";
import { dashed, formatLine, matchScore, names, notices, outcome, roundLine } from "./parts.js";
import { leaveRound, roundScreen, typeScreen } from "./round.js";
import { leaveSetup, setupForm } from "./setup.js";
import { standingsScreen } from "./standings.js";
import { takePhoto, uploadScreen, watchForPhotos } from "./upload.js";

const SIDE_COUNTS = [2, 3, 4];

function matchRow(match) {
  const status = match.finished ? outcome(match) : `${roundLine(match)} · ${formatLine(match.format)}`;
  return h(
    "li",
    {},
    h(
      "a",
      { href: matchHash(match.id) },
      h("span", { class: "what" }, h("bdi", {}, names(match)), h("small", {}, status)),
      h("b", {}, dashed(matchScore(match))),
      icon("next"),
    ),
  );
}

function homeScreen() {
  const { matches = [], damaged = [] } = fetched("v1/matches") ?? {};
  const colours = h(
    "select",
    {
      class: "quiet",
      "aria-label": "Colours on the board",
      value: String(recall("sides", SIDE_COUNTS[0])),
      onchange: (event) => remember("sides", Number(event.target.value)),
    },
    SIDE_COUNTS.map((count) => h("option", { value: count }, `${count} colours`)),
  );
  return screen({ title: "Crokinole", aside: link("Standings", "#/standings", "quiet") }, [
    h(
      "div",
      { class: "hero" },
      button([icon("camera"), "Score the board"], () => takePhoto(), { class: "shutter" }),
      h("p", { class: "hint" }, "Get all three rings in the picture, with hands away."),
      h(
        "div",
        { class: "row" },
        button("Choose a photo", () => takePhoto(null, "library"), { class: "quiet" }),
        colours,
      ),
    ),
    h(
      "div",
      { class: "row" },
      link("Start a match", "#/new"),
      backend.kind === "server" && link(hasCamera() ? "Live table" : "Scoreboard", "scoreboard"),
    ),
    matches.length > 0 && [
      h("h2", { class: "heading" }, "Matches"),
      h("ul", { class: "list card" }, matches.map(matchRow)),
    ],
    damaged.map(({ message }) => h("p", { class: "hint" }, message)),
    extras.settings(),
  ]);
}

function setupScreen(match) {
  return screen(
    { title: match ? "Names and colours" : "New match", back: match ? matchHash(match.id) : "#/" },
    setupForm((done) => location.replace(matchHash(done.id)), match),
    h("button", { class: "primary", form: "setup" }, match ? "Save" : "Start the match"),
  );
}

function currentScreen() {
  const [place, matchId, part, roundId, mode] = location.hash
    .split("/")
    .slice(1)
    .map((step) => step.replace(/[^\w-]/g, ""));
  if (place === "new") return setupScreen();
  if (place === "standings") return standingsScreen();
  if (place !== "match" || !matchId) return homeScreen();
  const match = matchId === "quick" ? null : matchOf(matchId);
  if (match !== null && unready(match)) return unready(match);
  if (part === "round" && roundId) {
    const round = roundOf(matchId, roundId);
    return unready(round) ?? (mode && match ? typeScreen(round, match) : roundScreen(round, match));
  }
  return !match ? homeScreen() : part === "edit" ? setupScreen(match) : matchScreen(match);
}

addEventListener("hashchange", () => {
  leaveRound();
  leaveSetup();
  redraw();
  scrollTo(0, 0);
  document.querySelector("h1").focus({ preventScroll: true });
});

function draw() {
  const focused = document.activeElement;
  const wasInDock = focused?.closest(".dock");
  const banners = h("div", { class: "banners" }, extras.banners());
  const shown = [notices(), banners, ...(uploadScreen() ?? currentScreen())];
  patch(document.getElementById("app"), shown.filter(Boolean));
  if (wasInDock && !focused.isConnected) document.querySelector(".dock")?.focus({ preventScroll: true });
}

start(draw);
watchForPhotos();
