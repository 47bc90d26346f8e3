// Tapping points round one ring of a photo, with a magnifier above the photo, where no finger covers it.

import { redraw } from "../data/state.js";
import { nudging, tapped } from "../round/picture.js";
import { screen } from "../shared/frame.js";
import { distance } from "../shared/geometry.js";
import { capital } from "../shared/parts.js";
import { button, h, quietButton } from "../shared/view.js";
import { changePhoto, previewOf } from "./photos.js";

const POINTS_NEEDED = 5;
const RINGS = ["outer", "middle", "inner"];
const GRAB_PX = 16; // a finger this near a point, on the screen, moves it instead of adding one
const POINTS_ACROSS = 45; // how many drawn points would span the photo's longer side
const MAGNIFIED_SHARE = 0.08; // of the photo's longer side
const KEY_STEP_SHARE = 1 / 80;
const FINE_KEY_STEP_SHARE = 1 / 800; // with Shift

let drag = null; // `{pointer, index, offset}`: the finger, the point that it moves, and the gap between them

/** @param {Point} xy @param {Point} size */
const clamped = (xy, size) => xy.map((part, axis) => Math.min(Math.max(part, 0), size[axis]));
const image = (/** @type {Preview} */ { url, size: [width, height] }) => h("image", { href: url, width, height });

function magnifier(/** @type {Photo} */ photo, /** @type {Preview} */ preview) {
  const span = MAGNIFIED_SHARE * Math.max(...preview.size);
  const xy = photo.cursor ?? photo.record.points.at(-1) ?? preview.size.map((side) => side / 2);
  const viewBox = [xy[0] - span / 2, xy[1] - span / 2, span, span].join(" ");
  const cross = { d: "M0-1v.85M0 1v-.85M-1 0h.85M1 0h-.85", transform: `translate(${xy}) scale(${span / 2})` };
  return h(
    "svg",
    { class: "detail", viewBox, role: "img", "aria-label": "The point, magnified" },
    image(preview),
    h("path", { class: "ticks", ...cross }),
  );
}

function pointerHandlers(/** @type {Photo} */ photo, /** @type {Point} */ size) {
  const move = (event) => {
    if (drag?.pointer !== event.pointerId) return;
    const xy = tapped(event).xy.map((part, axis) => part + drag.offset[axis]);
    photo.record.points[drag.index] = photo.cursor = clamped(xy, size);
    redraw();
  };
  const press = (event) => {
    const { xy, unitsPerPx } = tapped(event);
    if (!event.isPrimary || event.button !== 0 || String(clamped(xy, size)) !== String(xy)) return;
    const { points } = photo.record;
    const gaps = points.map((point) => distance(point, xy));
    const nearest = Math.min(...gaps);
    const index = nearest < GRAB_PX * unitsPerPx ? gaps.indexOf(nearest) : points.length;
    const offset = xy.map((part, axis) => (points[index] ?? xy)[axis] - part);
    drag = { pointer: event.pointerId, index, offset };
    event.currentTarget.setPointerCapture(event.pointerId);
    move(event);
  };
  const lift = (event) => {
    if (drag?.pointer !== event.pointerId) return;
    drag = null;
    changePhoto(photo, {});
  };
  return { onpointerdown: press, onpointermove: move, onpointerup: lift, onpointercancel: lift };
}

function marker(/** @type {Photo} */ photo, /** @type {Preview} */ preview) {
  const { size } = preview;
  const { points } = photo.record;
  const longSide = Math.max(...size);
  const radius = longSide / POINTS_ACROSS / 2;
  const cursor = photo.cursor ?? size.map((side) => side / 2);
  const isMarked = points.some((xy) => String(xy) === String(cursor));
  const onkeydown = (event) => {
    if (event.key === "Enter") return isMarked || changePhoto(photo, { points: [...points, cursor] });
    const step = longSide * (event.shiftKey ? FINE_KEY_STEP_SHARE : KEY_STEP_SHARE);
    nudging(cursor, step, (xy) => ((photo.cursor = clamped(xy, size)), redraw()))(event);
  };
  return h(
    "svg",
    {
      class: "photo marking",
      viewBox: `0 0 ${size.join(" ")}`,
      role: "application",
      tabindex: 0,
      "aria-label": "Your photo. The arrow keys move a cross, slowly with Shift, and Enter marks a point.",
      onkeydown,
      ...pointerHandlers(photo, size),
    },
    image(preview),
    points.map(([cx, cy]) => h("circle", { class: "point", cx, cy, r: radius })),
    photo.cursor &&
      h("path", { class: "ticks", d: "M-1 0h2M0-1v2", transform: `translate(${cursor}) scale(${2 * radius})` }),
  );
}

/** `ondone(hint)` gets the points as the scorer takes them, all on the ring that is chosen at that moment. */
export function ringsScreen(/** @type {Bar} */ bar, /** @type {Photo} */ photo, ondone) {
  const preview = previewOf(photo);
  if (!preview.url) {
    const again = () => ((photo.preview = null), redraw());
    return screen(
      bar,
      h("p", { class: "empty", role: "alert" }, preview.error ?? "Opening the photo…"),
      preview.error && button("Try again", again, { class: "primary" }),
    );
  }
  const { ring, points } = photo.record;
  const left = POINTS_NEEDED - points.length;
  const ringButton = (name) =>
    button(capital(name), () => changePhoto(photo, { ring: name }), { "aria-pressed": ring === name });
  const keepOnly = (label, remaining) => {
    const act = () => ((photo.cursor = null), changePhoto(photo, { points: remaining }));
    return quietButton(label, act, { disabled: !points.length });
  };
  return screen(
    bar,
    h(
      "div",
      { class: "ring-tapping" },
      h(
        "div",
        { class: "question" },
        magnifier(photo, preview),
        h("p", { class: "asked" }, `Tap five points spread round the ${ring} ring’s line. Drag one to adjust it.`),
      ),
      h("div", { class: "choices", role: "group", "aria-label": "Which ring" }, RINGS.map(ringButton)),
      marker(photo, preview),
    ),
    [
      button(left > 0 ? `Tap ${left} more` : "Score it", () => ondone(points.map((xy) => `${ring}:${xy}`)), {
        class: "primary",
        disabled: left > 0,
      }),
      h("div", { class: "row" }, keepOnly("Undo point", points.slice(0, -1)), keepOnly("Clear points", [])),
    ],
  );
}
