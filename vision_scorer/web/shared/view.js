// The view library, Preact, and the smallest pieces of a page. Text goes in as text, so a name cannot become markup.

import { createElement, render } from "../vendor/preact.js";

/** @type {(tag: string, attributes?: Attributes, ...children: View[]) => import("preact").VNode} */
export const h = createElement;

/** Make `parent` show `view`, keeping the nodes that it can: focus, scroll and a tap in progress survive. */
export const patch = (/** @type {Element} */ parent, /** @type {View} */ view) => render(view, parent);

export const button = (/** @type {View} */ label, /** @type {() => unknown} */ onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);
export const quietButton = (/** @type {View} */ label, /** @type {() => unknown} */ onclick, attributes = {}) =>
  button(label, onclick, { class: "quiet", ...attributes });
export const unseen = (/** @type {View} */ text) => h("span", { class: "unseen" }, text);
/** @param {View} title @param {View} aside */
export const heading = (title, aside = null) => h("div", { class: "heading" }, h("h2", {}, title), aside);
export const hint = (/** @type {View} */ text) => text && h("p", { class: "hint" }, text);
export const emptyNote = (/** @type {View} */ text) => h("p", { class: "empty" }, text);
export const problemNote = (/** @type {View} */ text) => text && h("p", { class: "problem", role: "alert" }, text);

const ICONS = {
  camera:
    "M4 7h3l2-3h6l2 3h3a1 1 0 0 1 1 1v11a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1V8a1 1 0 0 1 1-1zM8 13a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  eye: "M2 12c3-5 6-7 10-7s7 2 10 7c-3 5-6 7-10 7s-7-2-10-7zM9 12a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
  flip: "M4 11a8 8 0 0 1 15-3M19 3v5h-5M20 13a8 8 0 0 1-15 3M5 21v-5h5",
  speaker: "M4 9h4l5-4v14l-5-4H4zM16 9a4 4 0 0 1 0 6M18.5 6a8 8 0 0 1 0 12",
  back: "M15 5l-7 7l7 7",
  next: "M9 5l7 7l-7 7",
  minus: "M6 12h12",
  tick: "M5 13l5 5l9-11",
  plus: "M6 12h12M12 6v12",
  hammer: "M4 20l9-9M10 6l3-3l8 8l-3 3z",
  cup: "M7 4h10v5a5 5 0 0 1-10 0zM7 6H3.5c0 3 1 5 4 5M17 6h3.5c0 3-1 5-4 5M12 14v6M8 20h8",
};

export const icon = (/** @type {keyof typeof ICONS} */ name) =>
  h("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[name] }));
