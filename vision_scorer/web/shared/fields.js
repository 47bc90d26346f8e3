// The controls of a form.

import { redraw } from "../data/state.js";
import { capital } from "./parts.js";
import { h } from "./view.js";

export const NAME_LENGTH = 80;
export const COLOURS = "red black blue green natural white yellow orange purple pink brown grey".split(" ");

export const colourOptions = (colours = COLOURS) =>
  Object.fromEntries(colours.map((colour) => [colour, capital(colour)]));

/** A list to choose from. `options` has the label of each value, and `onpick` gets the value as text. */
export function select(options, value, onpick, attributes = {}) {
  const onchange = (event) => (onpick(event.target.value), redraw());
  const option = ([key, label]) => h("option", { value: key }, label);
  return h("select", { ...attributes, value: String(value), onchange }, Object.entries(options).map(option));
}

/** @param {string} label @param {View} control */
export const labelled = (label, control) => h("label", { class: "field", key: label }, h("span", {}, label), control);

/** @type {(label: string, ...choice: Parameters<typeof select>) => View} */
export const selectField = (label, ...choice) => labelled(label, select(...choice));

/** @type {(value: string, ontype: (typed: string) => unknown, attributes: Attributes) => View} */
export const textInput = (value, ontype, attributes) =>
  h("input", { autocomplete: "off", ...attributes, value, oninput: ({ target }) => ontype(target.value) });

/** @type {(side: number, seat: number, value: string, ontype: (typed: string) => unknown) => View} */
export const nameInput = (side, seat, value, ontype) =>
  textInput(value, ontype, {
    "aria-label": `Side ${side + 1}, ${seat ? "partner’s " : ""}name`,
    placeholder: seat ? "Partner" : "Name",
    list: "known-names",
    maxlength: NAME_LENGTH,
    autocapitalize: "words",
    onchange: redraw,
  });
