// The frame of a phone screen: a bar to go back by, the content, and a dock under the thumb.

import { h, icon } from "./dom.js";
import { leaveFor } from "./navigation.js";

export const matchHash = (id) => `#/match/${id}`;
export const roundHash = (matchId, id) => `${matchHash(matchId)}/round/${id}`;
export const go = (hash) => location.assign(hash);
export const link = (label, href, kind = "") => h("a", { class: `button ${kind}`, href }, label);

export function screen({ title, subtitle, back, aside }, content, dock) {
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
    h("main", { "data-key": location.hash }, content),
    dock && h("footer", { class: "dock", tabindex: -1 }, dock),
  ];
}

/** What to show in place of something that is loading or gone; null when it is there. */
export function unready(thing) {
  if (thing && !thing.error) return null;
  const message = h("p", { class: "empty" }, thing?.error.message ?? "Loading…");
  return screen({ title: "Crokinole", back: "#/" }, message);
}
