// The 20s of the round in play, and the match's names and format. The camera goes on watching meanwhile.

import { colourFields, swapColoursButton } from "../match/event-match.js";
import { setupButton, setupForm } from "../setup/setup.js";
import { discardButton, isWatched } from "../shared/camera.js";
import { screen } from "../shared/frame.js";
import { leaveFor } from "../shared/navigation.js";
import { sideLabel, twentiesStepper } from "../shared/parts.js";
import { button, h, heading } from "../shared/view.js";
import { beginWatching, watchHash } from "./start.js";

function twenties(/** @type {Round} */ round) {
  const row = (_, side) => h("li", {}, sideLabel(round.sides, side), twentiesStepper(round, side));
  return h("ul", { class: "tallies card" }, round.sides.map(row));
}

/** `back` is the address of the watching screen. */
export function optionsScreen(/** @type {Match} */ match, back = watchHash(match.id)) {
  const done = () => leaveFor(back);
  return screen(
    { title: "Options", back },
    [
      match.open_round && [heading("This round"), twenties(match.open_round)],
      match.open_round && isWatched(match) && discardButton(match, "Discard this round"),
      heading("This match"),
      match.event ? [swapColoursButton(match), colourFields(match)] : setupForm(done, match),
      !match.event && button("Watch a new match", () => beginWatching(undefined, leaveFor)),
    ],
    match.event ? button("Done", done, { class: "primary" }) : setupButton("Save"),
  );
}
