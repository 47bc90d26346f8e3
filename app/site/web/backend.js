// The pages' one way to the scorer: here, Python in a worker, with the matches stored in this browser.

import { feedCamera } from "./feed.js";
import { banner, offlineBanners, offlineSettings, onOfflineChange, statusText } from "./offline.js";
import { ask, startScorer, status } from "./scorer.js";
import { h, hint } from "./shared/view.js";

const NAME = `crokinole ${new URL("..", import.meta.url).pathname}`; // apps at other paths share nothing
const VERSION = globalThis.appStart.version;
const LIST = "v1/matches";
const FORMATS = "v1/matches/formats";
const LIVE = "v1/live";
const CAMERA_EVENTS = ["live", "shot", "sunk"]; // each tab has a camera of its own
const MATCHES_REMEMBERED = 20; // as many as the home screen lists at first
const LOADING = { matches: "Starting the scorer", vision: "Getting ready for photos" };
const CANNOT_SHOW = "This browser cannot open that kind of photo. Take it with the camera here, or choose a JPEG.";
const FULL = "This phone's storage is full. Back up, then delete an old match or free some space.";
const NOT_STORED =
  "Matches will not last in this window: it is private, or its storage is blocked. Back up before you close it.";
const NOT_PERSISTED =
  "Matches are stored only in this browser, which has not promised to keep them. A private window forgets them when it closes, so back up.";

const otherTabs = new BroadcastChannel(NAME);
const listeners = [];
const redraws = new Set();
const storage = { isFull: false, isPrivate: false, isPersisted: null, hasAsked: false };

let isWatching = false;

const redraw = () => redraws.forEach((each) => each());
const loadedShare = () => ({ matches: status.share / 2, vision: (1 + status.share) / 2 })[status.loading] ?? 1;
const publish = (events) => events.forEach(([name, data]) => listeners.forEach(({ onevent }) => onevent(name, data)));

/** The last answer from `path`, to show while Python loads. */
function remembered(path) {
  try {
    const { version, answer } = JSON.parse(localStorage.getItem(`${NAME} ${path}`));
    return version === VERSION ? answer : null; // another version's may have another shape
  } catch {
    return null;
  }
}

function remember(path, answer) {
  try {
    if (status.lasts) localStorage.setItem(`${NAME} ${path}`, JSON.stringify({ version: VERSION, answer }));
  } catch {
    // The next visit waits for Python instead.
  }
}

function rememberChange([name, match]) {
  const others = (remembered(LIST)?.matches ?? []).filter(({ id }) => id !== match.id);
  remember(LIST, { matches: (name === "match" ? [match, ...others] : others).slice(0, MATCHES_REMEMBERED) });
}

function earlyAnswer(path) {
  const [address, query] = path.split("?");
  if (address === FORMATS || (address === LIST && !Number(new URLSearchParams(query).get("offset"))))
    return remembered(address);
  return remembered(LIST)?.matches.find(({ id }) => path === `${LIST}/${id}`);
}

async function requestPersistence() {
  storage.hasAsked = true; // only once there is something to keep, as Firefox puts it to the user
  storage.isPersisted = (await navigator.storage?.persist?.().catch(() => false)) ?? false;
  redraw();
}

async function write(method, path, content, signal = null) {
  const { status: code, answer } = await ask(method, path, content, signal);
  if (code === 200) {
    if (!storage.hasAsked) requestPersistence();
    if (storage.isFull) (storage.isFull = false), redraw();
  }
  return { status: code, answer };
}

export const backend = {
  kind: "app",
  feedCamera,

  // A request takes no signal: it cannot be lost on its way, and waits for as long as Python loads.
  async request(method, path, body) {
    if (method !== "GET") return write(method, path, { body });
    const early = status.loading === "matches" && earlyAnswer(path);
    const { status: code, answer } = early ? { status: 200, answer: early } : await ask(method, path);
    return { status: code, answer };
  },

  putPhoto(path, photo, fields = {}, { signal = null, onprogress = null } = {}) {
    const given = Object.entries(fields).filter(([, value]) => value != null && value !== "");
    const report = () => onprogress?.(loadedShare()); // what holds a photo up here is the scorer's loading
    report();
    redraws.add(report);
    return write("PUT", path, { body: Object.fromEntries(given), photo }, signal).finally(() => redraws.delete(report));
  },

  async file(path) {
    const { file, answer } = await ask("GET", path);
    if (!file) throw new Error(answer.error.message);
    return file;
  },

  sendFile: (path, backup) => write("POST", path, { backup }),

  // The app decodes with the browser, so it can show no more than the page can.
  preview: () => Promise.reject(new Error(CANNOT_SHOW)),

  listen(onevent, onconnection) {
    listeners.push({ onevent, onconnection });
    queueMicrotask(() => onconnection("open"));
  },
};

/** An ordinary start ends while people are already tapping, so its bar takes no room: nothing moves as it goes. */
function loadingBanner() {
  if (!status.loading) return null;
  const label = status.hasFailed ? "The scorer stopped, and is starting again" : LOADING[status.loading];
  const bar = { max: 100, value: Math.floor(100 * loadedShare()), "aria-label": label };
  if (status.hasFailed) return banner("loading", statusText(label), h("progress", bar));
  return h("progress", { ...bar, class: "starting", "data-key": "loading" });
}

function storageBanner(/** @type {View} */ backUpButton) {
  const trouble = storage.isFull ? FULL : (storage.isPrivate || !status.lasts) && NOT_STORED;
  return trouble && banner("storage", statusText(trouble), backUpButton);
}

export const extras = {
  banners: (backUpButton) => [storageBanner(backUpButton), loadingBanner(), offlineBanners()],
  settings: () => [storage.isPersisted === false && hint(NOT_PERSISTED), offlineSettings()],
};

export function onBackendChange(listener) {
  redraws.add(listener);
  onOfflineChange(listener);
}

otherTabs.onmessage = ({ data: events }) => {
  if (isWatching) ask("GET", LIVE); // a request, unlike a frame, has the worker read what the other tab stored
  publish(events);
};
navigator.storage?.persisted?.().then(
  (is) => ((storage.isPersisted = is), redraw()),
  () => {},
);
// Firefox and Safari refuse this in a private window. Chromium gives no sign of one.
navigator.storage?.getDirectory?.().catch(({ name }) => {
  storage.isPrivate = name === "SecurityError" || name === "UnknownError";
  redraw();
});

startScorer({
  onstatus: redraw,
  onready() {
    // A new worker is watching nothing, and the page must hear of that.
    if (isWatching) ask("GET", LIVE).then(({ status: code, answer }) => code === 200 && publish([["live", answer]]));
    for (const { onconnection } of listeners) onconnection("open"); // so that early answers are asked for again
    for (const path of [LIST, FORMATS])
      ask("GET", path).then((reply) => reply.status === 200 && remember(path, reply.answer));
  },
  onreply({ events = [], isFull }) {
    if (isFull) (storage.isFull = true), redraw();
    if (!events.length) return;
    events.filter(([name]) => name === "match" || name === "deleted").forEach(rememberChange);
    for (const [name, data] of events) if (name === "live") isWatching = data.state !== "setup";
    publish(events);
    const changes = events.filter(([name]) => !CAMERA_EVENTS.includes(name));
    if (status.lasts && changes.length) otherTabs.postMessage(changes);
  },
});
