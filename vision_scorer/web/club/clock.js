// The room's clock on the phone, with the organiser's buttons.

import { elapsedMs } from "../shared/elapsed.js";
import { roomClock, soundIsBlocked } from "../shared/room-clock.js";
import { redrawUnprompted } from "../shared/taps.js";
import { button, h } from "../shared/view.js";

const STEP_S = 60;
const COUNTING = ["running", "warning"];

let latest = null; // the scorer's answer that the count is from
let isWatched = false;

// A new answer is set during a drawing, and the buttons are compared only once that has finished.
const redrawClock = () => queueMicrotask(() => document.querySelector(".clock") && redrawUnprompted());
const counter = roomClock(redrawClock, () => isWatched);

/** Call before each drawing. A clock that no screen follows may be out of date, so it gives no signal. */
export const unwatchClock = () => void (isWatched = false);

/** Count from the clock of an event or a table's view, which may have been cached for a while. */
export function watchClock(/** @type {Partial<ClubEvent>} */ { clock, receivedMs }) {
  isWatched = true;
  if (clock === latest) return;
  latest = clock;
  const ageS = clock.state === "running" ? (elapsedMs() - receivedMs) / 1000 : 0;
  counter.set({ ...clock, remaining_s: clock.remaining_s - ageS });
}

export const isTimeUp = () => isWatched && counter.now().phase === "ended";
export const isClockCounting = () => isWatched && COUNTING.includes(counter.now().phase);

function controls(phase, change) {
  const isCounting = COUNTING.includes(phase);
  const step = (words, label, byS) => {
    const state = isCounting || phase === "ended" ? "running" : "paused";
    const act = () => change({ state, remaining_s: Math.max(0, counter.now().remainingS + byS) });
    return button(words, act, { "aria-label": label, disabled: byS < 0 && phase === "ended" });
  };
  const reset = () =>
    (phase === "ended" || confirm("Set the clock back to the full time?")) && change({ state: "reset" });
  const run = isCounting ? "Pause" : phase === "ready" ? "Start" : "Resume";
  return h(
    "div",
    { class: "row" },
    step("−1 min", "A minute less", -STEP_S),
    button(run, () => change({ state: isCounting ? "paused" : "running" }), { disabled: phase === "ended" }),
    step("+1 min", "A minute more", STEP_S),
    button("Reset", reset, { disabled: phase === "ready" }),
  );
}

/** The watched clock. Given `change`, which sends a request's body, it has the organiser's buttons. */
export function clockPanel(change = null) {
  const { phase, text, label } = counter.now();
  if (phase === "off") return null;
  return h(
    "section",
    { class: `clock card ${phase}`, "aria-label": "The clock" },
    h("b", { role: "timer" }, text),
    h("p", { role: "status" }, phase === "ended" ? `${label}: finish the round in play` : label),
    change && controls(phase, change),
    change &&
      COUNTING.includes(phase) &&
      soundIsBlocked() &&
      h("small", {}, "Tap anywhere to allow the signal’s sound."),
  );
}
