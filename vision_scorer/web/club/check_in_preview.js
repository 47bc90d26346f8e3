// The people that a list would check in, shown first when it is not plain or when a name needs a look.

import { changeDraft, replaced } from "../shared/draft.js";
import { selectField } from "../shared/fields.js";
import { button, h, heading, hint } from "../shared/view.js";

/** @param {Api["checkIn"]} preview */
export const needsALook = ({ doubt, names }) => Boolean(doubt) || names.some(({ note }) => note);

/** @param {Api["checkIn"]} preview @param {Api["checkIn"]["names"][number]} entry @param {number} index */
function entryRow(preview, entry, index) {
  const change = (changes) =>
    changeDraft({ preview: { ...preview, names: replaced(preview.names, index, { ...entry, ...changes }) } });
  const { name, is_chosen: checked, note, instead } = entry;
  const swap = () => change({ name: instead, instead: name, is_chosen: true });
  return h(
    "li",
    { key: index },
    h(
      "label",
      { class: "tick" },
      h("input", { type: "checkbox", checked, onchange: ({ target }) => change({ is_chosen: target.checked }) }),
      h("bdi", {}, name),
    ),
    hint(note),
    instead && button(["Check in as ", h("bdi", {}, instead)], swap),
  );
}

/**
 * `read` reads the list again by a column, and `checkIn` gets the names that are ticked.
 * @param {Api["checkIn"]} preview @param {(column: string) => unknown} read @param {(names: string[]) => unknown} checkIn
 */
export function checkInPreview(preview, read, checkIn) {
  const { names, doubt, columns, column } = preview;
  const chosen = names.filter((each) => each.is_chosen).map(({ name }) => name);
  const labels = Object.fromEntries(columns.map((each) => [each.column, each.label]));
  return h(
    "section",
    { class: "stack", key: "preview" },
    heading("Check this list"),
    hint(doubt),
    columns.length > 0 && selectField("Column of names", labels, column, read),
    h(
      "ul",
      { class: "previewed card" },
      names.map((entry, index) => entryRow(preview, entry, index)),
    ),
    button(chosen.length ? `Check in ${chosen.length}` : "Check nobody in", () => checkIn(chosen), {
      class: "primary",
    }),
  );
}
