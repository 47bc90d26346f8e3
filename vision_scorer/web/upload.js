// Taking a photo and getting it to the server. It is kept on the phone until the server has answered.

import { backend } from "./backend.js";
import { button, h, icon, svg } from "./dom.js";
import { go, roundHash, screen } from "./frame.js";
import { accept, newId, recall, redraw, remember, roundUrl } from "./link.js";
import { capital } from "./parts.js";
import { nudging, tapped } from "./picture.js";

const RETRY_S = 2;
const SILENCE_MS = 60000; // with no progress and no answer for this long, the connection is dead
const POINTS_NEEDED = 5;
const RINGS = ["outer", "middle", "inner"];

let upload = null;

/** Run one request against the phone's own store. A browser that has none just keeps nothing. */
function stored(act) {
  return new Promise((resolve) => {
    const opening = indexedDB.open("crokinole", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("photo");
    opening.onerror = () => resolve();
    opening.onsuccess = () => {
      const request = act(opening.result.transaction("photo", "readwrite").objectStore("photo"));
      request.transaction.oncomplete = () => resolve(request.result); // a reload before this undoes it
      request.transaction.onabort = () => resolve();
      opening.result.close();
    };
  }).catch(() => {});
}

/** Open the camera, for a match's round or else for a quick score. */
export function takePhoto(round, input = "camera") {
  remember("aim", round ? { match: round.match, id: round.id } : null); // the camera app may evict the page
  document.getElementById(input).click();
}

export async function watchForPhotos() {
  for (const input of document.querySelectorAll("input[type=file]")) {
    input.onchange = () => {
      const [file] = input.files;
      if (!file) return;
      const photo = { file, ...recall("aim", { match: "quick", id: newId() }), sides: recall("sides", 2) };
      const mine = begin(photo);
      stored((store) => store.put(photo, "waiting")).then((key) => (mine.isKept = Boolean(key)));
      input.value = "";
    };
  }
  const photo = await stored((store) => store.get("waiting"));
  if (photo && !upload) begin({ ...photo, isKept: true });
}

function begin(photo) {
  upload?.request.abort();
  const mine = (upload = { ...photo, url: URL.createObjectURL(photo.file), points: [], ring: RINGS[0] });
  const picture = new Image();
  picture.onload = () => {
    mine.size = [picture.naturalWidth, picture.naturalHeight];
    redraw();
  };
  picture.src = mine.url;
  transmit();
  return mine;
}

function drop() {
  upload.request.abort();
  URL.revokeObjectURL(upload.url);
  upload = null;
  stored((store) => store.delete("waiting"));
}

function transmit() {
  const mine = upload;
  const request = new AbortController();
  let watchdog;
  const update = (changes) => {
    clearTimeout(watchdog);
    Object.assign(mine, changes);
    redraw();
  };
  const later = (waiting, delayS = RETRY_S) => {
    update({ waiting, share: 0 });
    setTimeout(() => upload === mine && transmit(), delayS * 1000);
  };
  const progress = (share) => {
    update({ share });
    watchdog = setTimeout(() => (request.abort(), lost()), SILENCE_MS);
  };
  const fields = {
    sides: mine.match === "quick" ? mine.sides : null,
    point: mine.points.map(({ ring, xy }) => `${ring}:${xy}`),
  };
  const lost = () =>
    later(
      mine.isKept
        ? "No connection. The photo is kept, and goes as soon as there is one."
        : "No connection. Leave this page open, and the photo goes as soon as there is one.",
    );
  const answered = ({ status, answer: response, retryAfterS }) => {
    if (status === 503) return later("The scorer is busy. Yours is next…", retryAfterS ?? RETRY_S);
    if (status === 408) return lost();
    if (status !== 200) return update({ error: response.error });
    clearTimeout(watchdog);
    accept(response);
    drop();
    go(roundHash(mine.match, mine.id));
    redraw();
  };
  Object.assign(mine, { request, error: null, waiting: null });
  progress(0);
  backend
    .putPhoto(`${roundUrl(mine.match, mine.id)}/photo`, mine.file, fields, {
      signal: request.signal,
      onprogress: progress,
    })
    .then(answered, () => request.signal.aborted || lost());
}

const cancel = () => button("Cancel", () => (drop(), redraw()), { class: "quiet" });

function retake(kind) {
  const round = upload.match === "quick" ? null : upload;
  return button([icon("camera"), "Take it again"], () => takePhoto(round), { class: kind });
}

function progressScreen() {
  const percent = Math.round(100 * upload.share);
  const words = upload.waiting ?? (percent < 100 ? `Sending the photo… ${percent}%` : "Reading the board…");
  return screen(
    { title: "Scoring" },
    upload.size && h("img", { class: "sending", src: upload.url, alt: "" }),
    [
      h("p", { class: "progress-words", role: "status" }, words),
      h("progress", {
        "data-key": percent < 100,
        max: 100,
        "aria-label": "Upload",
        ...(percent < 100 && { value: percent }),
      }),
      cancel(),
    ],
  );
}

function marker() {
  const [width, height] = upload.size;
  const unit = width / 40;
  const cursor = upload.cursor ?? [width / 2, height / 2];
  const add = (xy) => {
    upload.points.push({
      ring: upload.ring,
      xy: xy.map((part, axis) => Math.min(Math.max(part, 0), upload.size[axis])),
    });
    redraw();
  };
  const move = nudging(cursor, unit / 2, (xy) => ((upload.cursor = xy), redraw()));
  return svg(
    "svg",
    {
      class: "photo marking",
      viewBox: `0 0 ${width} ${height}`,
      role: "application",
      tabindex: 0,
      "aria-label": "Your photo. The arrow keys move a cross, and Enter marks a point.",
      onclick: (event) => add(tapped(event).xy),
      onkeydown: (event) => (event.key === "Enter" ? add(cursor) : move(event)),
    },
    svg("image", { href: upload.url, width, height }),
    upload.cursor &&
      svg("path", { class: "ticks", d: `M${cursor}m${-unit} 0h${2 * unit}m${-unit} ${-unit}v${2 * unit}` }),
    upload.points.map(({ xy }) => svg("circle", { class: "point", cx: xy[0], cy: xy[1], r: unit / 2 })),
  );
}

function markingScreen() {
  const most = Math.max(...RINGS.map((ring) => upload.points.filter((point) => point.ring === ring).length));
  const left = POINTS_NEEDED - most;
  const ringButton = (ring) =>
    button(capital(ring), () => ((upload.ring = ring), redraw()), { "aria-pressed": upload.ring === ring });
  return screen(
    { title: "Show me the rings" },
    [
      h(
        "p",
        { role: "alert" },
        upload.tried ? upload.error.message : "Tap five points spread round one ring’s line.",
      ),
      marker(),
      h(
        "div",
        { class: "choices", role: "group", "aria-label": "The ring that you are tapping" },
        RINGS.map(ringButton),
      ),
    ],
    [
      button(left > 0 ? `Tap ${left} more` : "Score it", () => ((upload.tried = true), transmit()), {
        class: "primary",
        disabled: left > 0,
      }),
      h(
        "div",
        { class: "row" },
        button("Undo point", () => (upload.points.pop(), redraw()), {
          class: "quiet",
          disabled: !upload.points.length,
        }),
        cancel(),
      ),
    ],
  );
}

function failureScreen() {
  const isLost = upload.error.code === "no_board";
  const mark = () => ((upload.marking = true), redraw());
  return screen(
    { title: isLost ? "No board found" : "That photo was not scored" },
    [
      h(
        "p",
        { role: "alert" },
        isLost ? upload.error.message.replace(/ If it is,.*/, "") : upload.error.message,
      ),
      upload.size && h("img", { class: "sending", src: upload.url, alt: "Your photo" }),
    ],
    [
      retake("primary"),
      h("div", { class: "row" }, isLost && upload.size && button("Tap the rings", mark), cancel()),
    ],
  );
}

/** The screen that stands in for any other while a photo is on its way; null when none is. */
export function uploadScreen() {
  if (!upload) return null;
  if (!upload.error) return progressScreen();
  return upload.marking ? markingScreen() : failureScreen();
}
