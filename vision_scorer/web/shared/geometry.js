// Places in a picture or on the board.

const SAME_PLACE = 1; // in millimetres or pixels: the scorer gives a place back as it was given, but rounded

/** @param {Point} xy @param {Point} otherXy */
export const distance = (xy, otherXy) => Math.hypot(xy[0] - otherXy[0], xy[1] - otherXy[1]);
/** @param {Point} xy @param {Point} otherXy */
export const samePlace = (xy, otherXy) => Boolean(xy && otherXy) && distance(xy, otherXy) < SAME_PLACE;

/** A closed curve through a ring's points. */
export function ringPath(/** @type {Point[]} */ points) {
  const at = (index) => points[(index + points.length) % points.length];
  const handle = (index, way) =>
    [0, 1].map((axis) => at(index)[axis] + (way * (at(index + 1)[axis] - at(index - 1)[axis])) / 6);
  return `M${at(0)}${points.map((_, i) => `C${handle(i, 1)} ${handle(i + 1, -1)} ${at(i + 1)}`).join("")}z`;
}
