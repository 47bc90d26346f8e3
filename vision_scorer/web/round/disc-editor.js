// Changing a disc of a round's photo, or adding one.

import { notify, redraw } from "../data/state.js";
import { withUnsentDiscs } from "../data/unsaved.js";
import { distance, samePlace } from "../shared/geometry.js";
import { editRound, sideLabel } from "../shared/parts.js";
import { button, h, quietButton } from "../shared/view.js";
import { detail, discWidthPx } from "./picture.js";

const VALUES = [0, 5, 10, 15, 20];
const TAKEN_DISCS = 0.25; // in disc widths: this near a listed disc, a new one would be the same disc
const CLEAR_DISCS = 0.9; // and this far from all, it overlaps none
const SEARCH_DISCS = 6; // how far out a clear place is looked for: further than 48 discs can cover
const MARGIN_PX = 32; // on the screen, between the chosen place and the editor

let picked = null; // the place being corrected, the disc there, and what had the focus before

export const closeEditor = () => (picked = null);

/** The place in the photo that is being corrected, if any. */
export const pickedPlace = () => picked && (picked.disc?.xy_px ?? picked.xy);

/** Open the editor at `xy`, on `disc` or to add one. With no `xy`, close it. */
export function pick(/** @type {Point} */ xy, /** @type {Disc} */ disc = null) {
  if (disc && !disc.xy_mm) return notify("That disc can be changed as soon as it is saved.");
  const opener = picked?.opener ?? document.activeElement;
  const wasOpen = picked && !picked.disc === !disc;
  picked = xy && { xy, disc, opener };
  redraw();
  if (!xy) return opener?.focus?.({ preventScroll: true });
  if (wasOpen) return;
  document.getElementById("editor").focus({ preventScroll: true });
  const { top, bottom } = document.querySelector(".attention").getBoundingClientRect();
  const hiddenPx = bottom + MARGIN_PX - document.querySelector(".dock").getBoundingClientRect().top;
  if (hiddenPx > 0 || top < 0) scrollBy(0, hiddenPx);
}

/** How many disc widths lie between `xy` and the nearest disc, counting those that are still being saved. */
function clearance(/** @type {Round} */ round, /** @type {Point} */ xy) {
  const discs = withUnsentDiscs(round).discs.filter((disc) => !disc.removed);
  return Math.min(...discs.map((disc) => distance(disc.xy_px, xy))) / discWidthPx(round);
}

/** Start adding a disc at the clear place nearest to `near`, which by default is the board's middle. */
export function addDisc(/** @type {Round} */ round, /** @type {Point} */ near = null) {
  const [inner] = round.reading.board.rings_px;
  const [x, y] = near ?? [0, 1].map((axis) => inner.reduce((sum, xy) => sum + xy[axis], 0) / inner.length);
  const places = [[x, y]];
  for (let widths = 1; widths <= SEARCH_DISCS; widths++) {
    const reach = widths * discWidthPx(round);
    for (let angle = 0; angle < 2 * Math.PI; angle += 1 / widths) {
      places.push([x + reach * Math.cos(angle), y + reach * Math.sin(angle)]);
    }
  }
  pick(places.find((xy) => clearance(round, xy) >= CLEAR_DISCS) ?? places[0], null);
}

export function editor(/** @type {Round} */ round) {
  const disc = picked.disc && round.discs.find((each) => samePlace(each.xy_mm, picked.disc.xy_mm));
  const isTaken = !disc && clearance(round, picked.xy) < TAKEN_DISCS;
  const finish = (edit) => () => (editRound(round, edit), pick(null));
  const change = (changes) => finish({ disc: { xy_mm: disc.xy_mm, removed: false, ...changes } });
  const sideButton = (_, side) => {
    const act = disc ? change({ side }) : finish({ add_disc: { xy_px: picked.xy, side } });
    const pressed = disc ? disc.side === side : null;
    return button(sideLabel(round.sides, side), act, { "aria-pressed": pressed, disabled: isTaken });
  };
  const valueButton = (value) =>
    button(value, change({ value }), { class: "number", "aria-pressed": disc.value === value });
  const advice = isTaken
    ? "A disc lies here already. Tap beside it."
    : "Tap either picture to put the cross on the disc. Then say whose it is.";
  return h(
    "section",
    {
      id: "editor",
      class: "editor",
      role: "dialog",
      tabindex: -1,
      "aria-label": disc ? "Change this disc" : "Add a disc",
      onkeydown: (event) => event.key === "Escape" && pick(null),
    },
    h(
      "div",
      { class: "question" },
      disc ? detail(round, disc.xy_px) : detail(round, picked.xy, (xy) => pick(xy, null)),
      disc
        ? h("div", { class: "choices values", role: "group", "aria-label": "Value" }, VALUES.map(valueButton))
        : h("div", { class: "asked" }, h("h2", {}, "Add a disc"), h("p", { class: "kicker" }, advice)),
    ),
    h("div", { class: "choices paired", role: "group", "aria-label": "Side" }, round.sides.map(sideButton)),
    h(
      "div",
      { class: "row" },
      disc && quietButton(disc.removed ? "Put back" : "Remove", change({ removed: !disc.removed })),
      disc && quietButton("Add beside", () => addDisc(round, disc.xy_px)),
      quietButton("Cancel", () => pick(null)),
    ),
  );
}
