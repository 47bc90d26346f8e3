// The TV page of a club night. It follows the event named after "#", or else the current one.

import { backend } from "../backend.js";
import { camerasByTable } from "../club/table-cameras.js";
import { roomClock, soundIsBlocked } from "../shared/room-clock.js";
import { button, emptyNote, h, patch } from "../shared/view.js";
import { keepAwake } from "../shared/wake-lock.js";
import { clockFace, gameHeading, gameOnShow, slidesOf, tablesPlaying } from "./slides.js";

const SLIDE_MS = 12000; // long enough to find a name among 33
const RETRY_MS = 3000;
const ANSWER_MS = 15000; // a request that hangs would hold up every later one
const MOST_TABLES_NAMED = 16; // more would not fit on a line, so they are counted
const SMALLER_NAMES = ["smaller", "smallest"]; // classes, tried in turn on a name that does not fit
const STEPS = { ArrowRight: 1, ArrowLeft: -1 };

const [header, main, footer] = /** @type {HTMLElement[]} */ ([...document.body.children]);
const address = new URL(location.href);
const chosenKinds = address.searchParams.get("show")?.split(",") ?? [];

/** @type {ClubEvent | null} */
let event = null;
const cameras = /** @type {Map<string, Camera>} */ (new Map()); // by id
let isStreamOpen = false; // without the stream, what the cameras last said may be old
let message = "Loading…"; // shown while there is no event
let connection = "open";
let slideIndex = 0;
let slideTimer, retryTimer;
let drawn = {}; // what was last on show, to tell what is news
let isFetching = false;
let isStale = false;

// The clock runs on after the last table has finished, when its signals would mean nothing.
const clock = roomClock(draw, () => gameOnShow(event)?.state === "playing");

function slides() {
  const isConnected = isStreamOpen && connection === "open";
  const all = event ? slidesOf(event, clock, { cameras: camerasByTable(cameras.values(), event), isConnected }) : [];
  const chosen = all.filter((slide) => chosenKinds.includes(slide.kind));
  return chosen.length ? chosen : all;
}

function turnTo(index) {
  slideIndex = index;
  clearTimeout(slideTimer);
  slideTimer = setTimeout(() => step(isLastMinute() ? 0 : 1), SLIDE_MS);
}

const isLastMinute = () => clock.now().phase === "warning" && drawn.kind === "clock";
const step = (count) => (turnTo(slideIndex + count), draw());

/** Another game starts the slides again, and the warning and the end bring up the clock. */
function currentSlide(/** @type {Game} */ game) {
  const all = slides();
  const { phase } = clock.now();
  const clockIndex = all.findIndex((slide) => slide.kind === "clock");
  if (game?.number !== drawn.game || event?.state !== drawn.state) turnTo(0);
  if (phase !== drawn.phase && ["warning", "ended"].includes(phase) && clockIndex >= 0) turnTo(clockIndex);
  slideIndex = (slideIndex + all.length) % all.length || 0;
  drawn = { game: game?.number, state: event?.state, phase, kind: all[slideIndex]?.kind };
  return all[slideIndex];
}

function status(slide) {
  if (connection !== "open") {
    const words = connection === "locked" ? "Ask the organiser for the TV’s new link." : "Reconnecting…";
    return h("p", { class: "trouble" }, `${words} This may be out of date.`);
  }
  const playing = event ? tablesPlaying(event) : [];
  if (slide?.kind === "standings" || !playing.length) return h("p", {}, slide?.note ?? event?.blocked);
  const named = `${playing.length > 1 ? "tables" : "table"} ${playing.join(", ")}`;
  const words = playing.length > MOST_TABLES_NAMED ? `${playing.length} tables` : named;
  return h("p", { class: "still-playing" }, `Still playing: ${words}`);
}

function fitNames() {
  const overflows = (name) => name.scrollWidth > name.clientWidth;
  let names = [...main.querySelectorAll(".name")];
  for (const name of names) name.classList.remove(...SMALLER_NAMES);
  for (const size of SMALLER_NAMES) {
    names = names.filter(overflows);
    for (const name of names) name.classList.add(size);
  }
}

function draw() {
  const game = event && gameOnShow(event);
  const slide = currentSlide(game);
  const hasClock = game && clock.now().phase !== "off";
  const titles = h(
    "div",
    { class: "titles" },
    h("p", {}, h("bdi", {}, event?.name ?? "Crokinole")),
    h("h1", {}, [game && slide?.kind !== "standings" && gameHeading(game), slide?.title].filter(Boolean).join(" · ")),
  );
  const hasSmallClock = hasClock && game.state === "playing" && slide?.kind !== "clock";
  patch(header, [titles, hasSmallClock && clockFace(clock.now())]);

  main.className = slide ? `${slide.kind} columns-${slide.columns}` : "";
  main.style.setProperty("--columns", String(slide?.columns ?? 1));
  main.style.setProperty("--rows", String(slide?.rows ?? 1));
  patch(main, slide?.cells() ?? [emptyNote(event ? "Nobody has checked in yet." : message)]);
  fitNames();

  // The button has nothing to do: room-clock.js hears any tap.
  const soundButton = hasClock && soundIsBlocked() && button("Tap to allow sound", () => {}, { class: "alert" });
  patch(footer, [h("div", { class: "status", role: "status" }, status(slide)), soundButton]);
  keepAwake(true);
}

/** The scorer's reply about the event to show, or null if there is none yet. */
async function fetchEvent() {
  const get = (path) => backend.request("GET", path, undefined, { signal: AbortSignal.timeout(ANSWER_MS) });
  let id = location.hash.replace(/[^\w-]/g, "");
  if (!id) {
    const listed = await get("v1/club/events");
    if (listed.status !== 200) return listed;
    id = listed.answer.current;
  }
  return id ? get(`v1/club/events/${id}`) : null;
}

/** One request at a time, so that an older answer never replaces a newer one. */
async function refresh() {
  isStale = isFetching;
  if (isFetching) return;
  isFetching = true;
  clearTimeout(retryTimer);
  const reply = await fetchEvent().catch(() => ({ status: 0, answer: null }));
  isFetching = false;
  if (reply?.status === 0 || reply?.status === 429 || reply?.status >= 500) {
    connection = "lost";
    retryTimer = setTimeout(refresh, RETRY_MS);
  } else {
    connection = reply?.status === 401 ? "locked" : "open";
    event = reply?.status === 200 ? reply.answer : null;
    message = reply?.answer.error?.message ?? "There is no club night yet. Start one on the phone page.";
    clock.set(event?.clock ?? null);
  }
  draw();
  if (isStale) refresh();
}

function hearCamera(/** @type {Camera} */ camera) {
  const isNews = drawn.kind === "live" || !cameras.has(camera.id);
  if (camera.state === "off") cameras.delete(camera.id);
  else cameras.set(camera.id, camera);
  if (isNews) draw();
}

function hearConnection(news) {
  isStreamOpen = news === "open";
  if (!isStreamOpen) return ((connection = news), draw());
  cameras.clear(); // a stream opens with every camera that there still is
  refresh();
}

address.searchParams.delete("token"); // it is in a cookie, and must not be on show to a room
history.replaceState(null, "", address);
backend.listen((name, data) => (name === "camera" ? hearCamera(data) : name === "club" && refresh()), hearConnection);
main.addEventListener("click", () => step(1));
addEventListener("keydown", ({ key }) => key in STEPS && step(STEPS[key]));
addEventListener("hashchange", refresh);
addEventListener("resize", draw);
turnTo(0);
refresh();
