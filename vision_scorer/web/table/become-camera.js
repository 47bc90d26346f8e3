// The way to being a table's camera. A browser lends its camera only to a page on HTTPS or on this computer.

import { backend } from "../backend.js";
import { tableHash, tableViewOf } from "../club/data.js";
import { clubAnswer } from "../data/cache.js";
import { redraw } from "../data/state.js";
import { cameraAt, tableCameraUrl } from "../shared/camera.js";
import { go, screen, unready } from "../shared/frame.js";
import { redirect } from "../shared/navigation.js";
import { button, emptyNote, h, hint, icon } from "../shared/view.js";
import { allowSpeech } from "../watch/speech.js";
import { tableWatchHash } from "../watch/start.js";
import { canEncode } from "./encoder.js";
import { isFilming, startFilming, UNSUPPORTED } from "./phone-camera.js";

const NO_HTTPS =
  "A phone can be a camera only when the scorer is started with --lan. Ask the organiser, or score by photo or card.";

/** "Use this phone as the camera", or null where it cannot be, or is already. */
export function becomeCameraButton(/** @type {TablePlace} */ place, attributes = {}) {
  const { event, table } = place;
  if (backend.kind !== "server" || isFilming(place) || cameraAt(event, table)?.kind === "fixed") return null;
  const begin = () => {
    if (!canEncode()) return go(`${tableHash(event, table)}/camera`);
    allowSpeech();
    startFilming(place);
    if (location.hash === tableWatchHash(place)) redraw();
    else go(tableWatchHash(place));
  };
  return button([icon("eye"), "Use this phone as the camera"], begin, attributes);
}

function warningSteps() {
  const step = (phone, ...words) => h("li", {}, h("b", {}, phone), " ", ...words);
  return [
    h("h2", {}, "Your phone will warn you once"),
    h(
      "p",
      {},
      "The camera needs a secure page. The scorer made its own certificate for that, which your phone does not know, " +
        "so it will say that the connection is not private.",
    ),
    h(
      "ol",
      { class: "warning-steps card" },
      step("iPhone:", "tap “Show Details”, then “visit this website”, then “Visit Website”."),
      step("Android:", "tap “Advanced”, then “Proceed”."),
      step("Then", "allow the camera, and stand the phone where it sees the whole board."),
    ),
    hint(`Go on only if the warning names ${location.hostname}. The video goes only to the scorer.`),
  ];
}

/** The screen at a table's /camera. It leads a plain page to the secure one, and there starts the camera. */
export function becomeCameraScreen(/** @type {TablePlace} */ place) {
  const { event, table } = place;
  const bar = { title: `Table ${table} · Camera`, subtitle: tableViewOf(event, table).event.name };
  const show = (content, dock = null) => screen({ ...bar, back: tableHash(event, table) }, content, dock);
  if (isSecureContext) {
    if (!canEncode()) return show(emptyNote(UNSUPPORTED));
    redirect(tableWatchHash(place), () => startFilming(place));
    return unready();
  }
  /** @type {Loaded<{url: string, warns: boolean}>} */
  const address = clubAnswer(`${tableCameraUrl(event, table)}/address`);
  if (!address?.url) return show(emptyNote(address ? (address.error?.message ?? NO_HTTPS) : "Loading…"));
  return show(
    address.warns
      ? warningSteps()
      : emptyNote("The camera needs the scorer’s secure page. Allow it when you are asked."),
    h("a", { class: "button primary", href: address.url }, "Continue"),
  );
}
