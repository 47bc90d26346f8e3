// The forms that take the place of a question: a typed score, a round to add, and a match's names.
//
// The server checks every value, and a refused form stays open with what was typed.

import { redraw } from "../data/state.js";
import { colourOptions, labelled, NAME_LENGTH } from "../shared/fields.js";
import { clock } from "../shared/footage-time.js";
import { HOLE_POINTS, sideLabel } from "../shared/parts.js";
import { button, h, hint } from "../shared/view.js";
import { answer, keyCap, openForm } from "./actions.js";
import { desk, isSaving, sendNewRound } from "./data.js";
import { position } from "./player.js";
import { moveOn, view } from "./steps.js";

const SCORE_HINT = "A total includes its 20s, and the 20s include one that is still in the hole.";
const opened = new WeakSet(); // of forms, whose first field has had the focus

function focusFirst(/** @type {HTMLFormElement} */ form) {
  if (!form || opened.has(form)) return;
  opened.add(form);
  queueMicrotask(() => (form.querySelector("input").focus(), form.querySelector("input").select()));
}

/** @type {(title: string, save: (typed: FormData) => unknown, ...fields: View[]) => View} */
function formView(title, save, ...fields) {
  const onsubmit = (event) => {
    event.preventDefault();
    if (!isSaving()) save(new FormData(event.target));
  };
  return h(
    "form",
    { key: title, ref: focusFirst, onsubmit, autocomplete: "off", "aria-label": title },
    h("h2", {}, title),
    fields,
    h(
      "div",
      { class: "row" },
      h("button", { class: "primary" }, keyCap("↵"), "Save"),
      button([keyCap("Esc"), "Cancel"], () => isSaving() || openForm(null)),
    ),
  );
}

/** @type {(name: string, options: Record<string, string>, chosen: string, attributes?: Attributes) => View} */
const listField = (name, options, chosen, attributes = {}) =>
  h(
    "select",
    { name, ...attributes },
    Object.entries(options).map(([value, label]) => h("option", { value, defaultSelected: value === chosen }, label)),
  );

/** One 20 more or fewer moves the side's total with it. */
function moveTotal(/** @type {HTMLInputElement} */ twenties, /** @type {number} */ side) {
  const total = /** @type {HTMLInputElement} */ (twenties.form.querySelectorAll("[name=total]")[side]);
  const count = twenties.valueAsNumber || 0;
  total.valueAsNumber = Math.max(
    0,
    (total.valueAsNumber || 0) + HOLE_POINTS * (count - Number(twenties.dataset.counted)),
  );
  twenties.dataset.counted = `${count}`;
}

/** A column for each side. The 20s come first, since they are all that a photo lacks. */
function scoreFields(/** @type {DeskSide[]} */ sides, isKnown = true) {
  const number = { type: "number", min: 0, required: true };
  /** @type {(title: string, field: (side: DeskSide, index: number, label: Attributes) => View) => View} */
  const row = (title, field) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, title),
      sides.map((side, index) => h("td", {}, field(side, index, { "aria-label": `${title} of ${side.name}` }))),
    );
  const heads = sides.map((_, index) => h("th", { scope: "col" }, sideLabel(sides, index)));
  return h(
    "table",
    { class: "typed", key: sides.map((side) => side.colour).join() },
    h("tr", {}, h("td", {}), heads),
    row("20s", ({ twenties }, index, label) =>
      h("input", {
        ...number,
        ...label,
        name: "twenties",
        defaultValue: isKnown || twenties ? twenties : "",
        "data-counted": twenties,
        oninput: ({ target }) => moveTotal(target, index),
      }),
    ),
    row("Total", ({ total }, _, label) => h("input", { ...number, ...label, name: "total", defaultValue: total })),
    row("Colour", ({ colour }, _, label) =>
      listField("colour", { ...colourOptions([colour]), ...colourOptions() }, colour, label),
    ),
  );
}

const typedSides = (/** @type {FormData} */ typed) =>
  typed
    .getAll("colour")
    .map((colour, side) => ({
      colour: String(colour),
      total: Number(typed.getAll("total")[side]),
      twenties: Number(typed.getAll("twenties")[side]),
    }));

function scoreForm({ step, sides } = view.form) {
  const save = (typed) => answer(step, { action: "correct", sides: typedSides(typed) });
  return formView("Type the score", save, scoreFields(sides, step.twenties_known), hint(SCORE_HINT));
}

function addForm(form = view.form) {
  const { files } = desk.results;
  const file = files.find((each) => each.name === (form.file ?? form.step?.file)) ?? files[0];
  form.time ??= position() ? clock(position().timeS) : "";
  const sides = (file.name === form.step?.file ? form.step.sides : file.sides).map((side) => ({
    ...side,
    total: 0,
    twenties: 0,
  }));
  async function save(/** @type {FormData} */ typed) {
    const saved = await sendNewRound({ file: file.name, time: typed.get("time"), sides: typedSides(typed) });
    if (saved) moveOn(saved.step, false);
    else redraw();
  }
  const names = Object.fromEntries(files.map(({ name }) => [name, name]));
  const onchange = ({ target }) => ((form.file = target.value), redraw());
  const time = h("input", { name: "time", defaultValue: form.time, placeholder: "0:12:30", required: true });
  return formView(
    "Add a round",
    save,
    files.length > 1 && labelled("File", listField("file", names, file.name, { onchange })),
    file.is_video && labelled("Time in the video", time),
    scoreFields(sides),
    hint(SCORE_HINT),
  );
}

function nameForm({ step } = view.form) {
  const save = (/** @type {FormData} */ typed) =>
    answer(step, {
      action: "name",
      label: String(typed.get("label")),
      players: step.sides.map(({ colour }, side) => ({ colour, name: String(typed.getAll("name")[side]) })),
    });
  const field = ({ colour, name, is_named }) =>
    labelled(
      `Who plays ${colour}?`,
      h("input", { name: "name", defaultValue: is_named ? name : "", list: "known-names", required: true }),
    );
  return formView(
    "Name the match",
    save,
    step.sides.map(field),
    hint("Write partners as Ada & Bo."),
    labelled(
      "Title",
      h("input", {
        name: "label",
        defaultValue: step.label,
        maxlength: NAME_LENGTH,
        placeholder: "Optional, such as Final",
      }),
    ),
    h(
      "datalist",
      { id: "known-names" },
      desk.results.names.map((value) => h("option", { value })),
    ),
  );
}

export const openedForm = () => view.form && { score: scoreForm, add: addForm, name: nameForm }[view.form.kind]();
