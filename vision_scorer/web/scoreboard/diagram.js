// The board from above, drawn in millimetres from a round's discs.

import { shape } from "../shared/parts.js";
import { h } from "../shared/view.js";

const TOURNAMENT_BOARD = { rings_mm: [101.6, 203.2, 304.8], disc_mm: 31.8, hole_mm: 34.9 };
const SURFACE_RINGS = 1.08; // these are in outer-ring radii
const DITCH_RINGS = 1.16;
const RIM_RINGS = 1.2;

export function diagram(/** @type {Round} */ round) {
  const { rings_mm: rings, disc_mm: discMm, hole_mm: holeMm } = round?.reading?.board ?? TOURNAMENT_BOARD;
  const outer = rings.at(-1);
  const edge = outer * RIM_RINGS;
  const discs = round?.discs.filter((disc) => !disc.removed) ?? [];
  const draw = (disc) => {
    const { colour } = round.sides[disc.side];
    return h(
      "g",
      { class: "puck", "data-colour": colour, transform: `translate(${disc.xy_mm}) scale(${discMm / 2})` },
      h("circle", { r: 1 }),
      h("g", { transform: "scale(.4)" }, shape(disc.side, colour)),
    );
  };
  const values = [(holeMm / 2 + rings[0]) / 2, (rings[0] + rings[1]) / 2, (rings[1] + outer) / 2].map((radius, zone) =>
    h("text", { y: radius + outer / 40, "font-size": outer / 13 }, 15 - 5 * zone),
  );
  const words = discs.map((disc) => `${round.sides[disc.side].name} ${disc.value}`).join(", ") || "no discs";
  return h(
    "svg",
    {
      class: "diagram",
      viewBox: `${-edge} ${-edge} ${2 * edge} ${2 * edge}`,
      role: "img",
      "aria-label": `The board: ${words}`,
    },
    h("circle", { class: "rim", r: edge }),
    h("circle", { class: "ditch", r: outer * DITCH_RINGS }),
    h("circle", { class: "surface", r: outer * SURFACE_RINGS }),
    rings.map((r) => h("circle", { class: "line", r, "stroke-width": outer / 140 })),
    h("circle", { class: "hole", r: holeMm / 2, "stroke-width": outer / 140 }),
    values,
    discs.map(draw),
  );
}
