// The buttons that save matches as a file.

import { download } from "../data/files.js";
import { button, h } from "./view.js";

const saveButton = (label, path, query) => button(label, () => download(`${path}?${new URLSearchParams(query)}`));

/** One button for each kind of export at `path`. CMN holds only a finished match of two equal sides. */
export function exportButtons(/** @type {string} */ path, query, /** @type {boolean} */ offersCmn) {
  const save = (kind) => saveButton(`Export ${kind.toUpperCase()}`, path, { ...query, kind });
  return h("div", { class: "row exports" }, save("csv"), save("json"), offersCmn && save("cmn"));
}

/** The buttons for the statistics' two CSV files at `path`. */
export function statisticsExportButtons(/** @type {string} */ path, query) {
  const save = (kind) => saveButton(`Save ${kind}.csv`, path, { ...query, kind });
  return h("div", { class: "row exports" }, save("players"), save("shots"));
}
