// Naming a quick score's sides, and giving a colour to one that has no disc in view.

import { unsentEdits } from "../data/unsaved.js";
import { changeDraft, draftHere, replaced, saveDraft } from "../shared/draft.js";
import { COLOURS, colourOptions, nameInput, select } from "../shared/fields.js";
import { roundHash, screen } from "../shared/frame.js";
import { capital, mark } from "../shared/parts.js";
import { h, problemNote } from "../shared/view.js";

const hasColour = (side) => COLOURS.includes(side.colour);

/** The name that a person gave a side, or "" when it goes by its colour or its number. */
const givenName = (side, index) =>
  side.name === (hasColour(side) ? capital(side.colour) : `Side ${index + 1}`) ? "" : side.name;

export function sideNamesScreen(/** @type {Round} */ round) {
  const back = roundHash(round.match, round.id);
  const stored = { names: round.sides.map(givenName), colours: round.sides.map((side) => side.colour) };
  const draft = draftHere({ ...stored, before: stored });
  const row = (side, index) => {
    const colour = draft.colours[index];
    // A side with discs in the photo is known by their colour, so only one without can be given another.
    const isInView = round.discs.some((disc) => disc.side === index && !disc.added);
    const free = COLOURS.filter((word) => word === colour || !draft.colours.includes(word));
    const options = colourOptions(free);
    const set = (field) => (value) => changeDraft({ [field]: replaced(draft[field], index, value) });
    return h(
      "div",
      { class: "seat" },
      mark(index, colour),
      nameInput(index, 0, draft.names[index], set("names")),
      select(hasColour(side) ? options : { [side.colour]: "Colour", ...options }, colour, set("colours"), {
        "aria-label": `Side ${index + 1}, colour`,
        disabled: isInView && hasColour(side),
      }),
    );
  };
  const onsubmit = (event) => {
    event.preventDefault();
    const { names, colours, before } = draft; // only what was changed here is sent, to spare another screen's
    const edit = { names: names.map((name, side) => (name === before.names[side] ? null : name)) };
    saveDraft(round, String(colours) === String(before.colours) ? edit : { ...edit, colours }, back);
  };
  const isSaving = draft.isSaved || unsentEdits(round).some((edit) => edit.names);
  return screen(
    { title: "Name the sides", back },
    [h("form", { id: "names", class: "seats card", onsubmit }, round.sides.map(row)), problemNote(draft.problem)],
    h("button", { class: "primary", form: "names", disabled: isSaving }, isSaving ? "Saving…" : "Save"),
  );
}
