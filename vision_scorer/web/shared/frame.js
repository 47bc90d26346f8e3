// The frame of a phone screen: a bar to go back by, the content, and a dock under the thumb.

import { leaveFor } from "./navigation.js";
import { emptyNote, h, icon } from "./view.js";

export const matchHash = (/** @type {string} */ id) => `#/match/${id}`;
/** @param {string} matchId @param {string} id */
export const roundHash = (matchId, id) => `${matchHash(matchId)}/round/${id}`;
export const go = (/** @type {string} */ hash) => location.assign(hash);
/** @param {View} label @param {string} href */
export const link = (label, href, kind = "") => h("a", { class: `button ${kind}`, href }, label);

/** @param {Bar} bar @param {View} content @param {View} dock */
export function screen({ title, subtitle, back, aside }, content, dock = null) {
  const goBack = (event) => (event.preventDefault(), leaveFor(back));
  return [
    h(
      "header",
      { class: "bar" },
      back
        ? h("a", { class: "back", href: back, "aria-label": "Back", onclick: goBack }, icon("back"))
        : h("img", { class: "logo", src: "web/icon.svg", alt: "" }),
      h("div", { class: "titles" }, h("h1", { tabindex: -1 }, title), subtitle && h("p", {}, subtitle)),
      aside,
    ),
    h("main", { key: location.hash }, content),
    dock && h("footer", { class: "dock", tabindex: -1 }, dock),
  ];
}

/** What to show in place of something that is loading or gone; null when it is there. */
export function unready(/** @type {Loaded<object>} */ thing = null) {
  if (thing && !thing.error) return null;
  const message = emptyNote(thing?.error.message ?? "Loading…");
  return screen({ title: "Crokinole", back: "#/" }, message);
}
