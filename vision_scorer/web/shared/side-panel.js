// One side's panel on a scoreboard: its name, match score, tally, 20s and discs left.

import { fullSideLabel, hammerTag, hasAgreedDiscs, mark, matchScore, nameSize } from "./parts.js";
import { h, icon } from "./view.js";

/** `figures` is from `roundFigures`, with the side whose shot it is as `shooter` where that is shown. */
export function sidePanel(/** @type {Match} */ match, side, figures) {
  const left = figures.left?.[side] ?? null;
  const isShooting = figures.shooter === side;
  const tag = match.winner === side ? [icon("cup"), "Winner"] : isShooting && "To shoot";
  const figure = (label, value, kind) => h("div", { class: kind }, h("dt", {}, label), h("dd", {}, value));
  const pip = (_, index) =>
    h("span", { class: index < left ? "pip" : "pip spent" }, mark(side, match.sides[side].colour));
  return h(
    "section",
    {
      class: `side card${match.winner === side ? " won" : ""}${isShooting ? " shooting" : ""}`,
      "data-colour": match.sides[side].colour,
    },
    h("h2", { class: nameSize(match) }, fullSideLabel(match.sides, side)),
    h("strong", { class: "points" }, matchScore(match)[side]),
    h("p", { class: "turn" }, tag ? h("span", { class: "tag" }, tag) : hammerTag(match, side)),
    h(
      "dl",
      {},
      match.format.games > 1 && !match.finished && figure("Games", match.games_won[side], "games"),
      figure(figures.totalsLabel, figures.totals?.[side] ?? "–", "tally"),
      figure(figures.twentiesLabel, figures.twenties[side], "twenties"),
    ),
    left !== null &&
      h(
        "div",
        { class: "left" },
        h(
          "div",
          { class: "pips" },
          Array.from({ length: hasAgreedDiscs(match.format) ? match.format.discs : left }, pip),
        ),
        `${left} left`,
      ),
  );
}
