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

export const nameInput = (/** @type {number} */ side, /** @type {number} */ seat, value, ontype) =>
  h("input", {
    "aria-label": `Side ${side + 1}, ${seat ? "partner’s " : ""}name`,
    placeholder: seat ? "Partner" : "Name",
    list: "known-names",
    maxlength: NAME_LENGTH,
    autocomplete: "off",
    autocapitalize: "words",
    value,
    oninput: (event) => ontype(event.target.value),
    onchange: redraw,
  });
