// The report's shots and statistics. Each part is read and drawn only when it is opened.

import { kindKey, leadChart, positionDiagram, shotKind, shotMap, sideKey } from "../../web/shared/charts.js";
import { clock } from "../../web/shared/footage-time.js";
import { button, h, patch } from "../../web/shared/view.js";

const MOST_MAPPED = 500; // of one player's shots: more would only cover each other
const UNMEASURED = "None of these shots was measured.";
const readJson = (id) => JSON.parse(document.getElementById(id).textContent);
let settings;

/** A round with its shots in the form that the charts take. */
function readRound(id) {
  const round = readJson(`play-${id}`);
  const discs = (position) =>
    position?.map(([side, ...xyMm]) => ({ player: round.sides[side]?.colour ?? "", xy_mm: xyMm }));
  const shots = round.shots.map((shot, index) => {
    const { name, colour, key } = round.sides[shot.side];
    return {
      ...shot,
      round: id,
      sides: round.sides,
      player: colour,
      name: shot.shooter ?? name,
      key: shot.key ?? key,
      title: `Shot ${index + 1}, ${shot.shooter ?? name}`,
      before: discs(shot.before),
      after: discs(shot.after),
    };
  });
  return { ...round, shots };
}

/** What a shot did, in words. */
function outcome(shot) {
  const words = [
    shot.valid === false && "foul",
    shot.twenty && (shot.facing === 0 ? "open 20" : "20"),
    shot.removed > 0 && (["take-out", "double take-out"][shot.removed - 1] ?? `${shot.removed} taken out`),
    shot.gave_twenty && "20 given away",
    shot.facing === 0 && shot.twenty === false && "missed the open 20",
    shot.rests_in === "ditch" && "in the ditch",
  ];
  return words.filter(Boolean).join(", ") || (shot.valid ? "valid" : "unjudged");
}

// `clock` is report.js's, which also plays the video when such a link is followed.
function momentLink({ file, time_s: timeS }) {
  const href = `${settings.links[file]}#t=${Math.max(0, Math.floor(timeS) - settings.lead_in_s)}`;
  return h("a", { class: "moment", href, "data-file": file, target: "_blank" }, clock(timeS));
}

function statisticsTable(rows) {
  const line = (label, cells) =>
    cells.some(Boolean) &&
    h("tr", {}, h("th", { scope: "row" }, label), cells.map((cell) => h("td", { class: "n" }, cell || "–")));
  const lines = [
    line("Shots", rows.map((row) => row.shots)),
    ...settings.rate_labels.map((label, rate) => line(label, rows.map((row) => row.rates[rate]))),
  ];
  const names = rows.map((row) => h("th", { class: "n", scope: "col" }, h("bdi", {}, row.name)));
  return lines.some(Boolean) && h("div", { class: "rates" }, h("table", {}, h("tr", {}, h("th"), names), lines));
}

function chosenShot(shot, namesRound) {
  if (!shot) return h("p", { class: "unchosen faint" }, "Choose a shot to see the position before and after it.");
  const { sides } = shot;
  const heading = () => document.querySelector(`#${shot.round} h3`).textContent.trim().replace(/\s+/g, " ");
  return h(
    "div",
    { class: "chosen-shot" },
    h("p", { role: "status" }, h("b", {}, h("bdi", {}, shot.title)), `: ${outcome(shot)}`),
    h(
      "p",
      { class: "faint" },
      "At ",
      momentLink(shot),
      " in ",
      h("bdi", {}, shot.file),
      namesRound && [" · ", h("a", { href: `#${shot.round}` }, heading())],
    ),
    h(
      "div",
      { class: "positions" },
      positionDiagram({ sides, title: "Before", discs: shot.before, from_mm: shot.from_mm }),
      positionDiagram({ sides, title: "After", discs: shot.after, rest_mm: shot.rest_mm }),
    ),
    h(
      "ul",
      { class: "chart-legend" },
      sides.map(({ name }, side) => h("li", {}, sideKey(sides, side), h("bdi", {}, name), " ", shot.tallies?.[side])),
    ),
  );
}

/** A map for each of `groups` of shots, if any of its shots was measured. */
function maps(groups, chosen, choose) {
  const drawn = groups
    .filter(({ shots }) => shots.some((shot) => shot.rests_in))
    .map(({ name, shots: all }) => {
      const shots = all.slice(-MOST_MAPPED);
      return shotMap({
        name: shots.length < all.length ? `${name}, the last` : name,
        colour: shots.every((shot) => shot.player === shots[0].player) ? shots[0].player : null,
        shots,
        chosen: shots.indexOf(chosen),
        onChoose: (index) => choose(shots[index]),
      });
    });
  const key = "The seat is at the bottom. A tick shows where a shot began, and a disc in the ditch is drawn behind it.";
  return drawn.length > 0 && h("div", { class: "maps" }, drawn, h("p", { class: "faint" }, key));
}

/** The shots of each player. Those of partners that no seat tells apart go to the pair. */
function byPlayer(shots) {
  const groups = new Map();
  for (const shot of [...shots].sort((one, other) => one.side - other.side)) {
    const name = shot.shooter ?? `${shot.name}, seat unknown`;
    if (!groups.has(shot.key)) groups.set(shot.key, { name, shots: [] });
    groups.get(shot.key).shots.push(shot);
  }
  return [...groups.values()];
}

function shotList({ shots, sides }, chosen, choose) {
  const item = (shot, index) =>
    button(
      [h("span", { class: "n" }, index + 1), sideKey(sides, shot.side), h("bdi", {}, shot.name), h("span", { class: "faint" }, outcome(shot)), kindKey(shotKind(shot))],
      () => choose(shot),
      { "aria-pressed": shot === chosen },
    );
  return h("ol", { class: "shots" }, shots.map((shot, index) => h("li", { "data-colour": shot.player }, item(shot, index))));
}

// Each of these reads its data once, and returns a function that gives its columns for a chosen shot.
const views = {
  round({ play }) {
    const round = readRound(play);
    const { shots, sides } = round;
    const steps = shots.map((shot) => shot.tallies ?? null);
    const title = "The lead through the round";
    return (chosen, choose) => [
      [maps(byPlayer(shots), chosen, choose), shots.length > 0 && chosenShot(chosen)],
      [
        steps.some(Boolean) &&
          leadChart({ sides, steps, title, chosen: shots.indexOf(chosen), onChoose: (index) => choose(shots[index]) }),
        shotList(round, chosen, choose),
      ],
      [statisticsTable(round.statistics)],
    ];
  },
  match({ play }) {
    const { sides, games, rounds, statistics } = readJson(`play-${play}`);
    const groups = byPlayer(rounds.flatMap((round) => readRound(round).shots));
    const title = (game) => `The lead through ${games.length > 1 ? `game ${game + 1}` : "the match"}`;
    const isWide = statistics.length > 2; // more columns need the card's whole width
    return (chosen, choose) => [
      mapsAndShot(groups, chosen, choose),
      [
        games.map((steps, game) => leadChart({ sides, steps, unit: "round", title: title(game) })),
        !isWide && statisticsTable(statistics),
      ],
      [isWide && statisticsTable(statistics)],
    ];
  },
  player({ key, name }) {
    const shots = [...document.querySelectorAll("script[id^=play-match-]")]
      .map(({ id }) => readJson(id))
      .flatMap((match) => (match.keys.includes(key) ? match.rounds : []))
      .flatMap((round) => readRound(round).shots)
      .filter((shot) => shot.key === key || shot.sides[shot.side].key === key);
    return (chosen, choose) => {
      const [map, shot] = mapsAndShot([{ name, shots }], chosen, choose);
      return map ? [[map], [shot]] : [[h("p", {}, UNMEASURED)]];
    };
  },
};

function mapsAndShot(groups, chosen, choose) {
  const drawn = maps(groups, chosen, choose);
  return drawn ? [drawn, chosenShot(chosen, true)] : [];
}

function drawPlay(details) {
  settings ??= readJson("play-settings");
  const columns = views[details.dataset.play.split("-")[0]](details.dataset);
  const body = details.appendChild(Object.assign(document.createElement("div"), { className: "play" }));
  const draw = (chosen) =>
    patch(
      body,
      columns(chosen, choose)
        .filter((parts) => parts.flat(Infinity).some(Boolean))
        .map((parts) => h("div", {}, parts)),
    );
  function choose(shot) {
    draw(shot);
    body.querySelector(".chosen-shot").scrollIntoView({ block: "nearest" });
  }
  draw(null);
}

// One may have been opened while the rest of a long report was loading.
document.querySelectorAll("details[data-play][open]").forEach(drawPlay);
// A toggle does not bubble, so it is caught on its way down.
document.addEventListener(
  "toggle",
  ({ target }) => target.dataset.play && target.open && !target.querySelector(".play") && drawPlay(target),
  true,
);
