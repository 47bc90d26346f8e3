// Which taps count. Screens need no guard of their own: a tap that does not count never reaches them.
//
// The second tap of a double tap is dropped, whatever is under it by then. So is a tap on a control that came
// too late to have been seen. A control marked `data-repeats`, such as a stepper's button, counts every tap.

import { notify, redraw } from "../data/state.js";

const DOUBLE_TAP_MS = 500; // the longest default among operating systems; phones use about 300
const REACTION_MS = 350; // nobody sees a control and taps it sooner
const SAME_PLACE_PX = 40; // how far a finger strays between two taps
const IMPATIENT_MS = 1000; // a tap this long after another is no double tap, so dropping it is explained
const BUTTONS = "button, [role=button]";
const CONTROLS = "button, a, summary, input, select, textarea, label";

const changedAt = new WeakMap(); // when a button came, or changed its words, through no act of the user's
let last = null; // the last tap: {time, x, y, box, control, under, underMeaning, underSince}
let press = null; // the tap in progress: {time, x, y, isDropped}
let lastKey = null; // the last press by a key or a screen reader: {time, control}

const controlOf = (node) => node?.closest?.(CONTROLS) ?? node?.closest?.("svg") ?? node;

/** What a control does: its words or address, and its `data-subject` when those do not say what it acts on. */
function meaning(control) {
  if (control?.matches?.(BUTTONS))
    return `${control.getAttribute("aria-label") ?? control.textContent} ${control.dataset.subject}`;
  return control?.getAttribute?.("href");
}

const repeats = (control) => control.matches("[data-repeats]") || !control.matches("button, a, summary, svg");

/** Call after drawing, to notice when something else has come under the place of the last tap. */
export function noteRedraw() {
  if (!last) return;
  const under = controlOf(document.elementFromPoint(last.x, last.y));
  if (under === last.under && meaning(under) === last.underMeaning) return;
  Object.assign(last, { under, underMeaning: meaning(under), underSince: performance.now() });
}

/** Draw a change from elsewhere. The buttons that it brings take no tap until they can have been seen. */
export function redrawUnprompted() {
  const buttons = () => [...document.querySelectorAll(BUTTONS)];
  const before = new Map(buttons().map((each) => [each, meaning(each)]));
  redraw();
  for (const each of buttons()) if (before.get(each) !== meaning(each)) changedAt.set(each, performance.now());
}

function isWhereLastTapWas({ x, y }) {
  if (!last) return false;
  const { box } = last;
  const isInBox = box && x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
  return isInBox || Math.hypot(x - last.x, y - last.y) < SAME_PLACE_PX;
}

function isSecondTap(control) {
  const isQuick = isWhereLastTapWas(press) && press.time - last.time < DOUBLE_TAP_MS;
  return isQuick && !(control === last.control && repeats(control));
}

function isUnseen(control) {
  const isNewUnderFinger = isWhereLastTapWas(press) && control === last.under && control.matches("button, a, svg");
  const since = Math.max(changedAt.get(control) ?? -Infinity, isNewUnderFinger ? last.underSince : -Infinity);
  return press.time - since < REACTION_MS;
}

function drop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function onPointerDown(event) {
  const control = controlOf(event.target);
  press = { time: event.timeStamp, x: event.clientX, y: event.clientY };
  press.isDropped = isSecondTap(control) || isUnseen(control);
  if (press.isDropped) drop(event);
}

function onPointerUp(event) {
  if (!press) return;
  const control = controlOf(event.target);
  press.isDropped ||= isUnseen(control); // it changed while the finger was down
  if (!press.isDropped) {
    const box = control.matches("button, a") ? control.getBoundingClientRect() : null;
    const under = { under: control, underMeaning: meaning(control), underSince: -Infinity };
    last = { time: event.timeStamp, x: event.clientX, y: event.clientY, box, control, ...under };
    return;
  }
  drop(event);
  if (last && press.time - last.time < IMPATIENT_MS)
    last.time = event.timeStamp; // a third tap is dropped too
  else notify("The screen changed just as you tapped. Check it, and tap again.");
}

function onClick(event) {
  const control = controlOf(event.target);
  if (event.detail > 0) return press?.isDropped && drop(event);
  if (!event.isTrusted && control.matches("input")) return; // the page opening the camera
  const isRepeat = lastKey?.control === control && event.timeStamp - lastKey.time < DOUBLE_TAP_MS;
  lastKey = { time: event.timeStamp, control };
  if (isRepeat && !repeats(control)) drop(event);
}

/** A held Enter or Space presses once, though Space still repeats in a text field. */
function onKeyDown(event) {
  const isPress = event.key === "Enter" || (event.key === " " && event.target.matches(BUTTONS));
  if (isPress && event.repeat) drop(event);
}

export function guardTaps() {
  const listeners = {
    pointerdown: onPointerDown,
    pointerup: onPointerUp,
    pointercancel: () => (last = press = null), // the page is being scrolled
    mousedown: (event) => press?.isDropped && drop(event),
    click: onClick,
    keydown: onKeyDown,
  };
  for (const [name, listener] of Object.entries(listeners)) document.addEventListener(name, listener, true);
}
