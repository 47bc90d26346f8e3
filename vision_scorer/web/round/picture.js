// A round's photo with its rings and values, magnified details of it, and the question about one.

import { pictureUrl } from "../data/files.js";
import { unsentEdits } from "../data/unsaved.js";
import { distance, ringPath, samePlace } from "../shared/geometry.js";
import { corners, editRound, shape, sideLabel } from "../shared/parts.js";
import { button, h } from "../shared/view.js";

const BADGES_ACROSS = 16; // how many value badges would span the picture
const BADGE_GAP_RADII = 1.25; // from a disc's edge to its badge's centre, so that a corner does not hide it
const DETAIL_DISCS = 2.6; // how many discs would span a magnified detail
const FULL_WIDTH_PX = 1000; // wider than the page, which then shrinks it to fit
const FINGER_PX = 16; // a tap this near a disc, on the screen, means that disc
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Where a tap fell, in the units of the SVG that was tapped, and how many of them make a screen pixel. */
export function tapped(event) {
  const toPicture = event.currentTarget.getScreenCTM().inverse();
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toPicture);
  return { xy: [Math.round(x * 10) / 10, Math.round(y * 10) / 10], unitsPerPx: toPicture.a };
}

/** A key handler that moves a point by `step` with the arrow keys. */
export const nudging = (/** @type {Point} */ xy, /** @type {number} */ step, move) => (event) => {
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  move(xy.map((part, axis) => part + ARROWS[event.key][axis] * step));
};

export function discWidthPx(/** @type {Round} */ round) {
  const { rings_px: rings, rings_mm: radii, disc_mm: discMm } = round.reading.board;
  const across = rings[0].map((point, i) => distance(point, rings[0][(i + rings[0].length / 2) % rings[0].length]));
  return (Math.max(...across) * discMm) / (2 * radii[0]);
}

function image(/** @type {Round} */ round) {
  const [x, y, width, height] = round.picture.box_px;
  return h("image", { href: pictureUrl(round), x, y, width, height, preserveAspectRatio: "none" });
}

/** In the photo's pixels: a disc's width, a value badge's radius, and the centre of each disc's badge. */
export function badgeLayout(/** @type {Round} */ round) {
  const box = round.picture.box_px;
  const discPx = discWidthPx(round);
  const badgePx = box[2] / BADGES_ACROSS / 2;
  const taken = round.discs.map((disc) => disc.xy_px);
  const badges = round.discs.map((disc) =>
    placeBadge(disc.xy_px, discPx / 2 + BADGE_GAP_RADII * badgePx, badgePx, taken, box),
  );
  return { discPx, badgePx, badges };
}

/** `onpick(xy, disc)` hears of a tap, and of the disc under it if there is one. One with no side has no badge. */
export function boardPhoto(/** @type {Round} */ round, /** @type {Point} */ attention, onpick) {
  const box = round.picture.box_px;
  const { discPx, badgePx, badges } = badgeLayout(round);
  const onclick = (event) => {
    const { xy, unitsPerPx } = tapped(event);
    const toBadge = (disc, index) => (disc.side === null ? Infinity : distance(badges[index], xy));
    const gaps = round.discs.map((disc, index) => Math.min(distance(disc.xy_px, xy), toBadge(disc, index)));
    const nearest = Math.min(...gaps);
    const isHit = nearest < Math.max(0.6 * discPx, FINGER_PX * unitsPerPx);
    onpick(xy, isHit ? round.discs[gaps.indexOf(nearest)] : null);
  };
  const frame = { viewBox: box.join(" "), width: FULL_WIDTH_PX, height: (FULL_WIDTH_PX * box[3]) / box[2] };
  const doubts = round.questions.filter((question) => question.code !== "whose_colour");
  const drawDisc = (disc, index) => {
    const [width, height] = disc.top_px ?? [discPx, discPx];
    const doubtful = !disc.unsaved && doubts.some((question) => samePlace(question.xy_px, disc.xy_px));
    const choose = (event) => {
      event.preventDefault();
      event.stopPropagation();
      onpick(disc.xy_px, disc);
    };
    const { name, colour } = round.sides[disc.side] ?? { name: "A disc", colour: null };
    const worth = disc.removed ? "removed" : disc.value !== null && `${disc.value} points`;
    return h(
      "g",
      {
        class: `disc${disc.removed ? " removed" : ""}${doubtful ? " doubtful" : ""}${disc.unsaved ? " unsaved" : ""}`,
        role: "button",
        tabindex: 0,
        "aria-label": [name, worth, doubtful && "in doubt", disc.unsaved && "not saved yet"].filter(Boolean).join(", "),
        onkeydown: (event) => ["Enter", " "].includes(event.key) && choose(event),
        onclick: (event) => event.detail === 0 && choose(event), // a screen reader's tap has no place
      },
      h("ellipse", { cx: disc.xy_px[0], cy: disc.xy_px[1], rx: width / 2, ry: height / 2 }),
      disc.side !== null &&
        h(
          "g",
          { transform: `translate(${badges[index]}) scale(${badgePx})`, "data-colour": colour },
          h("polygon", { class: "outline", points: corners(disc.side) }),
          shape(disc.side, colour),
          h(
            "text",
            { transform: "scale(.1)", y: 3.8 },
            disc.removed ? "×" : `${disc.value ?? "…"}${doubtful ? "?" : ""}`,
          ),
        ),
    );
  };
  return h(
    "svg",
    { class: "photo", ...frame, role: "group", "aria-label": "The board and its discs", onclick },
    image(round),
    h("path", { class: "rings", d: round.reading.board.rings_px.map(ringPath).join("") }),
    attention &&
      ["attention-outline", "attention"].map((layer) =>
        h("circle", { class: layer, cx: attention[0], cy: attention[1], r: discPx }),
      ),
    round.discs.map(drawDisc),
  );
}

/** Above its disc if there is room, and otherwise wherever round it is clearest. Adds itself to `taken`. */
function placeBadge(/** @type {Point} */ xy, reach, radius, /** @type {Point[]} */ taken, box) {
  const [left, top, width, height] = box;
  const places = [0, 1, -1, 2, -2, 3, -3, 4].map((eighth) => {
    const angle = (eighth * Math.PI) / 4;
    return [xy[0] + reach * Math.sin(angle), xy[1] - reach * Math.cos(angle)];
  });
  const room = (/** @type {Point} */ [x, y]) => {
    const toEdge = Math.min(x - left, y - top, left + width - x, top + height - y);
    const gaps = taken.filter((other) => other !== xy).map((other) => distance(other, [x, y]));
    return Math.min(2.1 * radius, 2 * toEdge, ...gaps);
  };
  taken.push(places.reduce((best, place) => (room(place) > room(best) ? place : best)));
  return taken.at(-1);
}

/** The picture round one place, with nothing drawn over the disc. With `onmove`, the place can be moved. */
export function detail(/** @type {Round} */ round, /** @type {Point} */ xy, onmove = null) {
  const span = discWidthPx(round) * DETAIL_DISCS * (onmove ? 1.5 : 1);
  const movable = onmove && {
    role: "application",
    tabindex: 0,
    "aria-label": "The new disc’s place. The arrow keys move it.",
    onclick: (event) => onmove(tapped(event).xy),
    onkeydown: nudging(xy, span / 10, onmove),
  };
  const viewBox = [xy[0] - span / 2, xy[1] - span / 2, span, span].join(" ");
  const ticks = onmove ? "M0-.2v.4M-.2 0h.4" : "M0-1v.14M0 1v-.14M-1 0h.14M1 0h-.14";
  return h(
    "svg",
    { class: "detail", viewBox, role: "img", "aria-label": "The place, magnified", ...movable },
    image(round),
    h("path", { class: "ticks", d: ticks, transform: `translate(${xy}) scale(${span / 2})` }),
  );
}

const hasUnsentAnswer = (/** @type {Round} */ round, /** @type {Question} */ question) =>
  unsentEdits(round).some((edit) => edit.answer?.question === question.id);

/** Whether a watched round's colours are on their way to the server. They change its match's other questions. */
export const hasUnsentColours = (/** @type {Round} */ round) =>
  "shots" in (round.reading ?? {}) &&
  round.questions.some((question) => question.code === "whose_colour" && hasUnsentAnswer(round, question));

/** The next question that has no answer on its way to the server. */
export const nextQuestion = (/** @type {Round} */ round) =>
  hasUnsentColours(round) ? undefined : round.questions.find((question) => !hasUnsentAnswer(round, question));

export function questionCard(/** @type {Round} */ round, /** @type {Question} */ question) {
  const isLook = question.choices.length === 1;
  const isColour = question.code === "whose_colour"; // then the sides' old colours would only mislead
  const choose = (choice, index) => {
    const reply = () => editRound(round, { answer: { question: question.id, choice: index } });
    const isNumber = /^\d+$/.test(choice.label);
    const label = choice.label ?? (isColour ? round.sides[choice.side].name : sideLabel(round.sides, choice.side));
    return button(label, reply, { class: isNumber ? "number" : null });
  };
  const disc =
    !isColour && question.code !== "doubtful_side" && round.discs.find((each) => samePlace(each.xy_px, question.xy_px));
  const side = disc ? disc.side : question.side;
  const left = round.questions.length;
  return h(
    "section",
    { class: "question", key: `${round.id} ${question.id}`, "aria-label": "A question about this round" },
    question.xy_px && !isLook && round.picture && detail(round, question.xy_px),
    h(
      "div",
      { class: "asked" },
      h("p", { class: "kicker" }, side != null && sideLabel(round.sides, side), left > 1 && `1 of ${left}`),
      h("div", { role: "alert" }, h(isLook ? "p" : "h2", {}, question.text)),
      question.rule && h("p", { class: "rule" }, question.rule),
      h("div", { class: "choices" }, question.choices.map(choose)),
    ),
  );
}
