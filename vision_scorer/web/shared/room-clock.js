// The room's clock, counted on from the scorer's last answer, with its warning and its end signal.
// Show its `label` beside its `text`, so that a phase is told by more than its colour.

import { elapsedMs } from "./elapsed.js";
import { playOnSilent } from "./sound.js";

const TICK_MS = 200;
const LATE_S = 5; // a signal that is overdue by more, as on waking or reconnecting, would only mislead
const SAME_TIME_S = 0.5; // answers that differ by less differ only by their time on the network
const VOLUME = 0.5;
const FADE_S = 0.02; // a tone that starts or stops at once clicks
// Each tone's pitch in Hz, its start and its length in seconds: two short high ones, and three long falling ones.
const SIGNALS = {
  warning: [
    [880, 0, 0.2],
    [880, 0.35, 0.2],
  ],
  ended: [
    [660, 0, 0.7],
    [550, 0.85, 0.7],
    [440, 1.7, 1.6],
  ],
};
const LABELS = { off: "", ready: "Ready", running: "", paused: "Paused", ended: "Time is up" };

let audio = null;

/** Whether signals would be silent until someone taps the page. */
export function soundIsBlocked() {
  playOnSilent();
  audio ??= new AudioContext();
  return audio.state !== "running";
}

function sound(signal) {
  if (soundIsBlocked()) return; // or it would play late, at the first tap
  for (const [pitchHz, afterS, lengthS] of SIGNALS[signal]) {
    const startS = audio.currentTime + afterS;
    const tone = new OscillatorNode(audio, { type: "square", frequency: pitchHz });
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setTargetAtTime(VOLUME, startS, FADE_S / 4);
    volume.gain.setTargetAtTime(0, startS + lengthS - FADE_S, FADE_S / 4);
    tone.connect(volume).connect(audio.destination);
    tone.start(startS);
    tone.stop(startS + lengthS);
  }
}

/** Whole seconds as "9:41". @param {number} seconds */
const clockText = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;

const warningLabel = (warningS) => (warningS === 60 ? "Last minute" : "Nearly time");

/** Give `set` every fresh answer, or null for no clock. `onchange` is called when the text or the phase changes. */
export function roomClock(onchange, isAudible) {
  let clock = null;
  let endsAtMs = 0; // by elapsedMs()
  let shown = now();

  function secondsLeft() {
    return clock?.state === "running" ? (endsAtMs - elapsedMs()) / 1000 : (clock?.remaining_s ?? 0);
  }

  /** @returns {ClockFace} */
  function now() {
    const remainingS = Math.max(0, Math.ceil(secondsLeft()));
    let phase = clock?.state ?? "off";
    if (phase === "running" && remainingS <= clock.warning_s) phase = remainingS ? "warning" : "ended";
    const label = LABELS[phase] ?? warningLabel(clock.warning_s);
    return { phase, remainingS, text: phase === "off" ? "" : clockText(remainingS), label };
  }

  function tick() {
    const before = shown;
    shown = now();
    if (shown.phase === before.phase && shown.text === before.text) return;
    const wasCounting = before.phase === "running" || (before.phase === "warning" && shown.phase === "ended");
    const overdueS = (shown.phase === "warning" ? clock.warning_s : 0) - secondsLeft();
    if (wasCounting && shown.phase in SIGNALS && overdueS <= LATE_S && isAudible()) sound(shown.phase);
    onchange(shown);
  }

  function set(answer) {
    const answeredEndMs = elapsedMs() + 1000 * (answer?.remaining_s ?? 0);
    const isSameRun = clock?.state === "running" && Math.abs(answeredEndMs - endsAtMs) < 1000 * SAME_TIME_S;
    // An answer can only be late, so the earlier end is the truer one. The count never steps back over a signal.
    endsAtMs = isSameRun ? Math.min(endsAtMs, answeredEndMs) : answeredEndMs;
    clock = answer;
    tick();
  }

  async function allowSound() {
    if (!clock || clock.state === "off" || !soundIsBlocked()) return;
    await audio.resume().catch(() => {}); // refused during a call; the next tap tries again
    onchange(shown);
  }

  for (const name of ["click", "keydown"]) addEventListener(name, allowSound, { capture: true });
  // iOS stops the sound of a page out of sight, and may let it go on without another tap.
  document.addEventListener("visibilitychange", () => document.hidden || allowSound());
  setInterval(tick, TICK_MS);
  return { set, now };
}
