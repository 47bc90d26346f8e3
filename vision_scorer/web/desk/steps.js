// Which step is on show, and moving between steps. A step is a round, or a place where a match may start.

import { redraw } from "../data/state.js";
import { desk, isSaving } from "./data.js";

const SETTLE_MS = 500; // the second press of a double press comes sooner, and nobody reads a question so soon
export const SUMMARY = "matches"; // in the address, in place of a step's id

/**
 * @typedef {object} OpenForm
 * @property {"score" | "add" | "name"} kind
 * @property {DeskStep} step As it was when the form opened, so that a save after a change elsewhere is refused
 * @property {DeskSide[]} [sides]
 * @property {string} [file] Of a round to add
 * @property {string} [time]
 * @property {string} [returnTo]
 */

export const view = {
  form: /** @type {OpenForm} */ (null),
  screen: /** @type {"loop" | "whole" | "picture"} */ ("loop"),
};

let shown = { id: "", version: "", index: 0, sinceMs: 0 };

export const steps = () => desk.results.steps;
export const openSteps = () => steps().filter((step) => step.is_open);

/** The step in the address, or null for the list of matches. */
export const currentStep = () => steps().find((step) => step.id === shown.id) ?? null;

/** The first open doubt from `index` on, going round to those that were skipped. */
const openFrom = (/** @type {number} */ index) =>
  steps()
    .slice(index)
    .find((step) => step.is_open) ?? openSteps()[0];

export function show(/** @type {string} */ id = SUMMARY) {
  history.replaceState(null, "", `#${id}`);
  redraw();
}

/** Call before drawing. A step that is gone gives way to the next doubt. */
export function followAddress() {
  const wanted = location.hash.slice(1);
  const step = wanted === SUMMARY ? null : (steps().find((each) => each.id === wanted) ?? openFrom(shown.index));
  const { id, version } = step ?? { id: SUMMARY, version: "" };
  if (id !== wanted) history.replaceState(null, "", `#${id}`);
  if (id !== shown.id) Object.assign(view, { form: null, screen: "loop" });
  const sinceMs = id === shown.id && version === shown.version ? shown.sinceMs : performance.now();
  shown = { id, version, index: step ? steps().indexOf(step) : steps().length, sinceMs };
}

/** Whether an answer now is meant for what is on show, and is not the echo of one to the step before. */
export const takesAnswer = () => !isSaving() && performance.now() - shown.sinceMs >= SETTLE_MS;

/** After a write: stay on a step that still asks something, and otherwise go on to the next doubt. */
export function moveOn(/** @type {string} */ id, isFinished = true) {
  const index = steps().findIndex((step) => step.id === id);
  Object.assign(view, { form: null, screen: "loop" });
  shown.sinceMs = performance.now();
  show(isFinished ? openFrom(index < 0 ? shown.index : index)?.id : id);
}

/** The doubt that Skip goes to, if there is one. */
export const nextDoubt = () => steps().find((step, index) => step.is_open && index > shown.index);

/** The doubt that Back goes to, which may have been answered. */
export const previousDoubt = () =>
  steps().findLast((step, index) => (step.is_open || step.is_answered) && index < shown.index);

/** The step above or below in the list, whether or not it is in doubt. */
export const neighbour = (/** @type {-1 | 1} */ by) => steps()[shown.index + by];
