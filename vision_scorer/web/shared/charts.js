// Pictures of play, in SVG: a shot map, the lead, and a position. Their styles are in charts.css.
// The batch report holds a copy of this file and of view.js, so it imports nothing else.

import { h } from "./view.js";

/** A tap or an arrow key calls `onChoose` with an index. Draw again with that as `chosen` to mark it.
 * @typedef {{chosen?: number, onChoose?: (index: number) => void}} Choice */

const RINGS_MM = [101.6, 203.2, 304.8]; // shots are scaled to the tournament board
const LINE_MM = RINGS_MM.at(-1);
const [HOLE_MM, SURFACE_MM, DITCH_MM] = [17.5, 330, 378]; // radii
const MARK_MM = 19; // a little over a disc's radius, so that its shape shows on a small board
const FEW_MARKS = 60; // with more, each is drawn smaller
const ONE_SEAT_AGREEMENT = 0.6; // directions within one quadrant average 0.7 or more, and partners' near 0

// Each kind of shot: its name, and its mark within a radius of about 1.
const KINDS = {
  twenty: ["20", "M0-1.35L.36-.5L1.28-.42L.58.19L.79 1.09L0 .61L-.79 1.09L-.58.19L-1.28-.42L-.36-.5z"],
  "take-out": ["Take-out", "M0-1.1L1.05.75H-1.05z"],
  foul: ["Foul", "M-.9-.55l.35-.35l.55.55l.55-.55l.35.35l-.55.55l.55.55l-.35.35l-.55-.55l-.55.55l-.35-.35l.55-.55z"],
  ditch: ["Ditch", "M-.9-.35h1.8v.7h-1.8z"],
  other: ["Other", "M-.7 0a.7.7 0 1 0 1.4 0a.7.7 0 1 0-1.4 0"],
};

/** The key in KINDS of the most telling thing that is known of a shot. */
export function shotKind(/** @type {ChartShot} */ shot) {
  if (shot.valid === false) return "foul";
  if (shot.twenty ?? shot.rests_in === "hole") return "twenty";
  if (shot.removed) return "take-out";
  return shot.rests_in === "ditch" ? "ditch" : "other";
}

const kindPath = (kind, attributes = {}, ...children) =>
  h("path", { class: `shot-mark ${kind}`, d: KINDS[kind][1], ...attributes }, children);
const key = (...children) => h("svg", { class: "chart-key", viewBox: "-1.5 -1.5 3 3", "aria-hidden": true }, children);

/** A shot's mark at the size of a letter. */
export const kindKey = (kind) => key(kindPath(kind));

function badge(/** @type {Side[]} */ sides, side, attributes = {}) {
  const { colour, badge: number = side } = sides[side];
  const points = getComputedStyle(document.documentElement).getPropertyValue(`--badge-${number}`).trim();
  return h("polygon", { class: "side-badge", points, "data-colour": colour, ...attributes });
}

/** A side's badge at the size of a letter. */
export const sideKey = (/** @type {Side[]} */ sides, /** @type {number} */ side) => key(badge(sides, side));

const legend = (items) =>
  h(
    "ul",
    { class: "chart-legend" },
    items.map((item) => h("li", {}, item)),
  );
/** @param {Side[]} sides */
const sideLegend = (sides) => legend(sides.map(({ name }, side) => [sideKey(sides, side), h("bdi", {}, name)]));
const place = (/** @type {Point} */ [x, y], scale) => `translate(${x.toFixed(1)} ${y.toFixed(1)}) scale(${scale})`;
const scaled = (/** @type {Point} */ [x, y], factor) => [x * factor, y * factor];
const direction = (/** @type {Point} */ point) => scaled(point, 1 / (Math.hypot(...point) || 1));
/** @param {Point[]} points */
const mean = (points) => [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);

/** `point` on the board that is turned to bring the direction `seat` to the bottom. */
const turned = (/** @type {Point} */ [x, y], /** @type {Point} */ [seatX, seatY]) => [
  x * seatY - y * seatX,
  x * seatX + y * seatY,
];

/** The attributes of a picture. With `onChoose`, one of its `points` is chosen by nearness or by the arrow keys. */
function pictureAttributes(label, /** @type {Point[]} */ points = [], chosen = null, onChoose = null) {
  const indices = points.flatMap((point, index) => (point ? [index] : []));
  if (!onChoose || !indices.length) return { role: "img", "aria-label": label };
  return {
    role: "application",
    tabindex: 0,
    "aria-label": `${label} Choose with the arrow keys.`,
    onclick(event) {
      const toPicture = event.currentTarget.getScreenCTM().inverse();
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toPicture);
      const gaps = indices.map((index) => Math.hypot(points[index][0] - x, points[index][1] - y));
      const least = Math.min(...gaps);
      const nearest = indices.filter((_, at) => gaps[at] === least);
      onChoose(nearest[(nearest.indexOf(chosen) + 1) % nearest.length]); // marks in one place take turns
    },
    onkeydown(event) {
      const at = indices.indexOf(chosen);
      const next = { ArrowRight: at + 1, ArrowLeft: Math.max(0, at - 1), Home: 0, End: indices.length - 1 }[event.key];
      if (next === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      onChoose(indices[Math.min(next, indices.length - 1)]);
    },
  };
}

function board(attributes, ...children) {
  return h(
    "svg",
    { class: "chart-board", viewBox: `${-DITCH_MM} ${-DITCH_MM} ${2 * DITCH_MM} ${2 * DITCH_MM}`, ...attributes },
    h("circle", { class: "board-ditch", r: DITCH_MM - 2 }),
    h("circle", { class: "board-surface", r: SURFACE_MM }),
    [HOLE_MM, ...RINGS_MM].map((r) => h("circle", { class: "board-line", r })),
    children,
  );
}

/** The direction of each shot's seat, or null. One shot's start may be anywhere in its quadrant, so they are pooled. */
function seatsOf(/** @type {ChartShot[]} */ shots) {
  const axesOf = (shot) => JSON.stringify([shot.round, shot.view]);
  const starts = new Map();
  for (const shot of shots.filter((each) => each.from_mm)) {
    if (!starts.has(axesOf(shot))) starts.set(axesOf(shot), []);
    starts.get(axesOf(shot)).push(direction(shot.from_mm));
  }
  return shots.map((shot) => {
    const own = starts.get(axesOf(shot));
    if (!own) return null;
    if (Math.hypot(...mean(own)) >= ONE_SEAT_AGREEMENT) return direction(mean(own));
    if (!shot.from_mm) return null;
    // Partners sit opposite: doubling each angle makes their two seats one.
    const [x, y] = mean(own.map(([x, y]) => [x * x - y * y, 2 * x * y]));
    const angle = Math.atan2(y, x) / 2;
    const axis = [Math.cos(angle), Math.sin(angle)];
    return turned(shot.from_mm, axis)[1] < 0 ? scaled(axis, -1) : axis;
  });
}

/** Where a shot is marked. A disc in the ditch has no place of its own, so it goes behind its start. */
function markPoint(/** @type {ChartShot} */ shot, seat) {
  if (shot.rests_in === "hole") return [0, 0];
  if (!seat) return null;
  if (shot.rests_in !== "ditch") return shot.rest_mm ? turned(shot.rest_mm, seat) : null;
  return shot.from_mm ? scaled(turned(direction(shot.from_mm), seat), (SURFACE_MM + DITCH_MM) / 2) : null;
}

/** One player's or one pair's shots, each where it came to rest, turned so that its seat is at the bottom.
 * `listed` are the kinds of shot in its legend.
 * @param {{name: string, colour?: string, shots: ChartShot[], listed?: string[]} & Choice} options */
export function shotMap({ name, colour, shots, listed = Object.keys(KINDS), chosen, onChoose }) {
  const seats = seatsOf(shots);
  const points = shots.map((shot, index) => markPoint(shot, seats[index]));
  const starts = shots.map((shot, index) => shot.from_mm && turned(direction(shot.from_mm), seats[index]));
  const kinds = shots.map(shotKind);
  const counts = listed.map((kind) => [kind, `${KINDS[kind][0]}: ${kinds.filter((each) => each === kind).length}`]);
  const size = shots.length > FEW_MARKS ? 0.7 * MARK_MM : MARK_MM;
  const unplaced = points.filter((point) => !point).length;
  const inHole = shots.filter((shot) => shot.rests_in === "hole").length;
  const notes = [inHole > 1 && `${inHole} share the hole.`, unplaced && `${unplaced} could not be placed.`];
  const ticks = starts.map((start) => (start ? `M${scaled(start, LINE_MM - 9)}L${scaled(start, LINE_MM + 9)}` : ""));
  const marks = shots.map((shot, index) => {
    if (!points[index]) return null;
    const title = h("title", {}, [shot.title, KINDS[kinds[index]][0]].filter(Boolean).join(": "));
    return kindPath(kinds[index], { transform: place(points[index], size) }, title);
  });
  const label = `Shot map of ${name}, seated at the bottom. ${counts.map(([, words]) => words).join(", ")}.`;
  return h(
    "figure",
    { class: "shot-map", "data-colour": colour },
    h("figcaption", {}, h("bdi", {}, name), h("small", {}, ` ${shots.length} shot${shots.length === 1 ? "" : "s"}`)),
    board(
      pictureAttributes(label, points, chosen, onChoose),
      h("path", { class: "shot-starts", d: ticks.join("") }),
      h("g", { class: "shot-marks" }, marks),
      points[chosen] && h("circle", { class: "chosen-ring", r: 1.9, transform: place(points[chosen], size) }),
    ),
    legend(counts.map(([kind, words]) => [kindKey(kind), words])),
    h("small", { class: "chart-note" }, notes.filter(Boolean).join(" ")),
  );
}

/** A shot's `before` or `after`, as it lies in the footage. The points mark where the shot started and stopped. */
export function positionDiagram({ sides, discs, title, from_mm: fromMm, rest_mm: restMm }) {
  const counts = sides.map(({ name, colour }) => `${name} ${discs?.filter((disc) => disc.player === colour).length}`);
  const draw = ({ player, xy_mm: xyMm }) => {
    const side = sides.findIndex(({ colour }) => colour === player);
    const transform = place(xyMm, MARK_MM);
    return side < 0 ? kindPath("other", { transform }) : badge(sides, side, { transform });
  };
  const arrow = () => {
    const [x, y] = fromMm;
    const transform = `translate(${x} ${y}) rotate(${(Math.atan2(-x, y) * 180) / Math.PI})`;
    return h("path", { class: "shot-start", d: "M0-22L24 26L0 14L-24 26z", transform });
  };
  return h(
    "figure",
    { class: "position-diagram" },
    h("figcaption", {}, title),
    board(
      pictureAttributes(`${title}. ${discs ? `Discs on the board: ${counts.join(", ")}.` : "Not seen."}`),
      discs ? discs.map(draw) : h("text", { class: "not-seen", y: -130 }, "Not seen"),
      fromMm && arrow(),
      restMm && h("circle", { class: "chosen-ring", r: 1.9, transform: place(restMm, MARK_MM) }),
    ),
  );
}

const PLOT = { width: 400, height: 190, left: 34, right: 12, top: 22, bottom: 42 };
const MOST_STEP_LABELS = 12;

/** Who leads with these totals, in words. */
function leadInWords(/** @type {Side[]} */ sides, totals) {
  const [best, second] = [...totals].sort((one, other) => other - one);
  const { name } = sides[totals.indexOf(best)];
  return best === second ? "Level" : `${name} ${name.includes(" & ") ? "lead" : "leads"} by ${best - second}`;
}

/** Whose lead one half of the plot shows. It is HTML, as only that can end a long name in an ellipsis. */
const aheadLabel = (arrow, name, y) =>
  h(
    "foreignObject",
    { x: PLOT.left, y, width: PLOT.width - PLOT.left - PLOT.right, height: 16 },
    h("div", { class: "ahead" }, `${arrow} `, h("bdi", {}, name), " ahead"),
  );

/** `steps` has every side's total after each shot or round, or null. Two sides get bars, and more a line each.
 * @param {{sides: Side[], steps: number[][], unit?: string, title?: string} & Choice} options */
export function leadChart({ sides, steps, unit = "shot", title = "The lead", chosen, onChoose }) {
  const isPair = sides.length === 2;
  const values = steps.map((totals) => totals && (isPair ? [totals[0] - totals[1]] : totals));
  const most = Math.max(1, ...values.flatMap((own) => own ?? []).map(Math.abs));
  const least = isPair ? -most : 0;
  const [right, floor] = [PLOT.width - PLOT.right, PLOT.height - PLOT.bottom];
  const pitch = (right - PLOT.left) / Math.max(1, steps.length);
  const x = (step) => PLOT.left + pitch * (step + 0.5);
  const y = (value) => floor - ((value - least) / (most - least)) * (floor - PLOT.top);
  const text = (kind, atX, atY, ...words) => h("text", { class: kind, x: atX, y: atY }, words);
  const words = (step) =>
    `After ${unit} ${step + 1}: ${steps[step] ? `${leadInWords(sides, steps[step])} (${steps[step].join("–")})` : "unknown"}`;

  const bar = (own, step) => {
    if (!own) return null;
    const width = Math.min(0.72 * pitch, 36);
    const height = Math.max(Math.abs(y(own[0]) - y(0)), 2);
    const top = own[0] ? Math.min(y(own[0]), y(0)) : y(0) - 1;
    const colour = own[0] ? sides[own[0] > 0 ? 0 : 1].colour : "";
    const box = { x: x(step) - width / 2, y: top, width, height };
    return h("rect", { class: "lead-bar", "data-colour": colour, ...box }, h("title", {}, words(step)));
  };
  const line = (_, side) => {
    const moves = values.map((own, step) => (own ? `${values[step - 1] ? "L" : "M"}${x(step)} ${y(own[side])}` : ""));
    return h(
      "g",
      { class: `lead-line side-${side}` },
      h("path", { d: moves.join("") }),
      values.map((own, step) => own && badge(sides, side, { transform: place([x(step), y(own[side])], 4) })),
    );
  };
  const labelEvery = Math.ceil(steps.length / MOST_STEP_LABELS);
  const shown = steps[chosen] === undefined ? steps.length - 1 : chosen;
  const label = `${title}. ${steps.map((_, step) => words(step)).join(". ")}.`;
  return h(
    "figure",
    { class: "lead-chart" },
    h("figcaption", {}, title, steps.length > 0 && h("small", {}, ` ${words(shown)}`)),
    h(
      "svg",
      {
        class: "chart-plot",
        viewBox: `0 0 ${PLOT.width} ${PLOT.height}`,
        ...pictureAttributes(
          label,
          steps.map((_, step) => [x(step), 0]),
          chosen,
          onChoose,
        ),
      },
      shown === chosen &&
        h("rect", {
          class: "chosen-step",
          x: x(chosen - 0.5),
          y: PLOT.top - 2,
          width: pitch,
          height: floor - PLOT.top + 4,
        }),
      h(
        "g",
        { class: "lead-axes" },
        [...new Set([least, 0, most])].map((value) => [
          h("path", { class: value ? "grid" : "zero", d: `M${PLOT.left} ${y(value)}H${right}` }),
          text("value", PLOT.left - 5, y(value) + 4, Math.abs(value)),
        ]),
        steps.map((_, step) => (step + 1) % labelEvery === 0 && text("step", x(step), PLOT.height - 5, step + 1)),
        text("unit", 0, PLOT.height - 5, unit),
        isPair
          ? [aheadLabel("▲", sides[0].name, PLOT.top - 19), aheadLabel("▼", sides[1].name, floor + 4)]
          : text("leader", PLOT.left, PLOT.top - 7, "Each side's total"),
        values.map((own, step) => !own && text("step", x(step), y(0) - 4, "?")),
      ),
      h("g", { class: "lead-values" }, isPair ? values.map(bar) : sides.map(line)),
    ),
    !isPair && sideLegend(sides),
  );
}
