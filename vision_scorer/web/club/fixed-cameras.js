// Giving a server's fixed cameras their tables, by their pictures.

import { redraw } from "../data/state.js";
import { cameraAt } from "../shared/camera.js";
import { cameraPicture, fixedCameras } from "../shared/camera-pictures.js";
import { selectField } from "../shared/fields.js";
import { button, h } from "../shared/view.js";
import { changeEvent } from "./data.js";
import { healthOf } from "./table-cameras.js";

const isOpenByEvent = new Map(); // only a person opens or closes the list once it is drawn, as that moves the page

/** Give each camera its table, in turn. It asks before it replaces a phone. */
async function place(/** @type {ClubEvent} */ event, /** @type {[Camera, number][]} */ places) {
  const phones = places.map(([, table]) => table).filter((table) => cameraAt(event.id, table)?.kind === "phone");
  if (phones.length && !confirm(`Stop using the phone as the camera at table ${phones.join(", ")}?`)) return;
  for (const [camera, table] of places) {
    if (!(await changeEvent(event, "PUT", "camera", { camera: camera.id, table }))) return;
  }
}

function inOrderLabel(/** @type {number} */ count) {
  return ["Camera 1 at table 1", "2 at 2", "…"].slice(0, count).join(", ");
}

/** A list that opens to show each fixed camera with its choice of `tables`, or null with none. */
export function fixedCameraList(/** @type {ClubEvent} */ event, /** @type {number[]} */ tables) {
  const fixed = fixedCameras();
  if (!fixed.length) return null;
  const placed = fixed.filter((camera) => camera.event === event.id).length;
  if (!isOpenByEvent.has(event.id)) isOpenByEvent.set(event.id, placed < Math.min(fixed.length, tables.length));
  const open = isOpenByEvent.get(event.id);
  const toggle = (tap) => (tap.preventDefault(), isOpenByEvent.set(event.id, !open), redraw());

  const choices = Object.fromEntries(tables.map((table) => [`table ${table}`, `Table ${table}`]));
  const row = (/** @type {Camera} */ camera) => {
    const isElsewhere = camera.event && camera.event !== event.id;
    const choose = (key) => place(event, [[camera, Number(key.split(" ")[1]) || null]]);
    return h(
      "li",
      { class: "card", key: camera.id },
      cameraPicture(camera),
      h(
        "div",
        {},
        selectField(
          `${camera.name} scores`,
          { none: isElsewhere ? "At another event" : "No table", ...choices },
          camera.event === event.id ? `table ${camera.table}` : "none",
          choose,
        ),
        h("small", {}, healthOf(camera).title),
      ),
    );
  };
  /** @type {[Camera, number][]} */
  const inOrder = fixed.slice(0, tables.length).map((camera, index) => [camera, tables[index]]);
  return h(
    "details",
    { class: "fixed-cameras", open },
    h("summary", { onclick: toggle }, `Fixed cameras: ${placed} of ${fixed.length} at a table`),
    open && [
      h("ul", {}, fixed.map(row)),
      inOrder.length > 0 && button(inOrderLabel(inOrder.length), () => place(event, inOrder)),
    ],
  );
}
