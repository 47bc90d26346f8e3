// The buttons that save matches as a file.

import { button, h } from "./dom.js";
import { download } from "./files.js";

/** One button for each kind of export at `path`. CMN cannot hold a match of more than two sides. */
export function exportButtons(path, query, offersCmn) {
  const save = (kind) =>
    button(`Export ${kind.toUpperCase()}`, () =>
      download(`${path}?${new URLSearchParams({ ...query, kind })}`),
    );
  return h("div", { class: "row exports" }, save("csv"), save("json"), offersCmn && save("cmn"));
}
