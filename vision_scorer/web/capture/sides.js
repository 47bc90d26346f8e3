// Saying how many sides there are, and tapping one disc of each colour in a round's photo.

import { redraw, state } from "../data/state.js";
import { thisTab } from "../data/storage.js";
import { boardPhoto } from "../round/picture.js";
import { screen } from "../shared/frame.js";
import { samePlace } from "../shared/geometry.js";
import { button, h, hint, problemNote, quietButton } from "../shared/view.js";

const SIDE_COUNTS = [2, 3, 4];
const FEWEST_SIDES = 2;
const MIXED_DOUBTS = 2; // one disc of unclear colour is quicker to answer for by itself
const ONE_SIDED_DISCS = 4; // with fewer, it is usual for one side to have knocked all the other's off

/** Whether the photo looks as if its colours were taken for too few sides, or mixed up. */
export function hasMixedSides(/** @type {Round} */ { reading, discs, questions }) {
  const doubts = reading.warnings.filter((warning) => warning.code === "doubtful_side");
  const isMixed = doubts.length >= MIXED_DOUBTS || doubts.some((warning) => warning.disc == null);
  const isOneSided = discs.length >= ONE_SIDED_DISCS && discs.every((disc) => disc.side === discs[0].side);
  return isOneSided || (isMixed && questions.length > 0) || questions.some(({ code }) => code === "too_many_discs");
}

/** The sides to tap: a match's own, or numbered ones whose colours are still to be found. */
function sidesToTap(/** @type {Round} */ round, /** @type {number} */ count) {
  const isMatch = round.match !== "quick" && count === round.sides.length;
  return isMatch
    ? round.sides
    : Array.from({ length: count }, (_, n) => ({ name: `Side ${n + 1}`, colour: "unknown" }));
}

function sideChoices(/** @type {Round} */ round, /** @type {SideTaps} */ taps, change) {
  const restart = (sides, coloursEach) => () => change({ sides, coloursEach, places: [] });
  const count = (sides) => button(`${sides} sides`, restart(sides, 1), { "aria-pressed": taps.sides === sides });
  const hasPartners = taps.coloursEach > 1;
  const isFixed = Boolean(state.matches.get(round.match)?.event); // a club event chooses its matches' format
  return h(
    "div",
    { class: "side-tapping" },
    !isFixed && h("div", { class: "choices", role: "group", "aria-label": "How many sides" }, SIDE_COUNTS.map(count)),
    taps.sides === FEWEST_SIDES &&
      button("Partners play different colours", restart(taps.sides, hasPartners ? 1 : 2), {
        "aria-pressed": hasPartners,
      }),
    round.match !== "quick" &&
      taps.sides !== round.sides.length &&
      hint(
        `This match has ${round.sides.length} sides, and stays as it is. You get a quick score, to move into a new match.`,
      ),
  );
}

/** `ondone(sides, discs)` gets the number of sides, and the tapped discs as the scorer takes them. */
export function sidesScreen(/** @type {Bar} */ bar, /** @type {Round} */ round, ondone) {
  const [kept, picture] = [thisTab.recall("sideTaps"), round.picture.url];
  /** @type {SideTaps} */
  const taps = kept?.picture === picture ? kept : { picture, sides: round.sides.length, coloursEach: 1, places: [] };
  const { places, coloursEach } = taps;
  const change = (changes) => (thisTab.remember("sideTaps", { ...taps, problem: null, ...changes }), redraw());
  const sides = sidesToTap(round, taps.sides);
  const sideOf = (turn) => Math.floor(turn / coloursEach);
  const isDone = places.length === taps.sides * coloursEach;
  const withSide = (/** @type {Disc} */ disc) => {
    const turn = places.findIndex((xy) => xy && samePlace(xy, disc.xy_px));
    return { ...disc, side: turn < 0 ? null : sideOf(turn) };
  };
  const discs = round.discs.filter((disc) => !disc.added && !disc.removed).map(withSide);
  const onpick = (_, /** @type {Disc} */ disc) => {
    if (isDone) return change({ problem: "Every colour has its disc. Undo a tap to change one." });
    if (!disc) return change({ problem: "No disc was found there. Tap one that has a ring round it." });
    if (disc.side !== null) return change({ problem: "That disc is tapped already. Tap one of another colour." });
    return change({ places: [...places, disc.xy_px] });
  };
  const tapped = places.flatMap((xy, turn) => (xy ? [{ side: sideOf(turn), xy }] : []));
  const isEnough = new Set(tapped.map(({ side }) => side)).size >= FEWEST_SIDES;
  const asked = places.length % coloursEach ? "Tap a disc of the other colour for " : "Tap one disc for ";
  const doneWords = isEnough ? "Ready to score again" : "Tap discs of at least two sides";
  const finish = () =>
    ondone(
      taps.sides,
      tapped.map(({ side, xy }) => `${side}:${xy}`),
    );
  return screen(
    bar,
    [sideChoices(round, taps, change), boardPhoto({ ...round, sides, discs, questions: [] }, null, onpick)],
    [
      h("h2", { role: "status" }, isDone ? doneWords : [asked, h("bdi", {}, sides[sideOf(places.length)].name)]),
      problemNote(taps.problem),
      isDone && button("Score it", finish, { class: "primary", disabled: !isEnough }),
      h(
        "div",
        { class: "row" },
        quietButton("Undo tap", () => change({ places: places.slice(0, -1) }), { disabled: !places.length }),
        !isDone && quietButton("None on the board", () => change({ places: [...places, null] })),
      ),
    ],
  );
}
