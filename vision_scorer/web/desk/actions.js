// Everything that a key does. The buttons that show the keys come from the same list.

import { redraw } from "../data/state.js";
import { button, h } from "../shared/view.js";
import { desk, isSaving, savedAnswers, sendAnswer, sendUndo } from "./data.js";
import { player, position, seek, toggle } from "./player.js";
import { currentStep, moveOn, neighbour, nextDoubt, previousDoubt, show, steps, takesAnswer, view } from "./steps.js";

const JUMP_S = 2;
const KEY_SIGNS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", " ": "Space" };

/** @typedef {{key: string, label: string, act: false | (() => unknown), isOn?: boolean}} KeyAction */

/** Save an answer to `step`. Only one that settles the doubt on show leads on to the next. */
export async function answer(/** @type {DeskStep} */ step, /** @type {DeskAnswer} */ given) {
  const shownId = view.form?.returnTo ?? currentStep().id; // a match is also named or joined from its rounds
  const saved = await sendAnswer(step, given);
  if (saved) return moveOn(shownId, step.is_open && step.id === shownId);
  if (steps().find((each) => each.id === step.id)?.version !== step.version) view.form = null;
  redraw();
}

export function openForm(/** @type {typeof view.form} */ form) {
  [view.form, desk.message] = [form, null];
  redraw();
}

export function choose(/** @type {DeskStep} */ step, /** @type {DeskChoice} */ choice) {
  if (!takesAnswer()) return;
  if (choice.answer) answer(step, choice.answer);
  else openForm({ kind: choice.form, step, sides: choice.sides.length ? choice.sides : step.sides });
}

async function undo() {
  const last = savedAnswers().at(-1);
  if (!takesAnswer()) return;
  if (await sendUndo(last)) moveOn(last.step, false);
  else redraw();
}

function showOnScreen(/** @type {typeof view.screen} */ screen) {
  view.screen = view.screen === screen ? "loop" : screen;
  redraw();
}

/** @returns {Record<"move" | "change" | "watch", KeyAction[]>} One whose `act` is false cannot be done now. */
export function keyActions() {
  const step = currentStep();
  const match = steps().find((each) => each.id === step?.match);
  const going = (/** @type {DeskStep} */ to) => Boolean(to) && (() => isSaving() || show(to.id));
  const answering = (/** @type {DeskAnswer["action"]} */ action, to = step) =>
    Boolean(to?.actions.includes(action)) && (() => takesAnswer() && answer(to, { action }));
  const opening = (/** @type {typeof view.form.kind} */ kind, /** @type {DeskStep} */ on, isPossible) =>
    Boolean(isPossible) && (() => isSaving() || openForm({ kind, step: on, sides: on?.sides }));
  const playing = (/** @type {() => unknown} */ act) => Boolean(position()) && act;
  const screen = (/** @type {typeof view.screen} */ name, isPossible) => ({
    act: Boolean(isPossible) && (() => showOnScreen(name)),
    isOn: view.screen === name,
  });
  return {
    move: [
      { key: "ArrowLeft", label: "Back", act: going(previousDoubt()) },
      { key: "ArrowRight", label: "Skip", act: Boolean(step) && (() => isSaving() || show(nextDoubt()?.id)) },
      { key: "ArrowUp", label: "Above", act: going(neighbour(-1)) },
      { key: "ArrowDown", label: "Below", act: going(neighbour(1)) },
      { key: "m", label: "Matches", act: Boolean(step) && (() => isSaving() || show()) },
      { key: "z", label: "Undo", act: savedAnswers().length > 0 && undo },
    ],
    change: [
      { key: "t", label: "Type a score", act: opening("score", step, step?.actions.includes("correct")) },
      { key: "d", label: "Discard", act: answering("discard") },
      { key: "r", label: "Reset", act: answering("reset") },
      { key: "a", label: "Add a round", act: opening("add", step, true) },
      { key: "n", label: "Name", act: opening("name", match, match?.actions.includes("name")) },
      { key: "s", label: "Split match here", act: answering("split") },
      { key: "j", label: "Join to previous", act: answering("join", match) },
    ],
    watch: [
      { key: " ", label: "Pause", act: playing(() => toggle("isPaused")), isOn: player.isPaused },
      { key: "l", label: "Slow", act: playing(() => toggle("isSlow")), isOn: player.isSlow },
      { key: ",", label: `−${JUMP_S} s`, act: playing(() => seek(position().timeS - JUMP_S)) },
      { key: ".", label: `+${JUMP_S} s`, act: playing(() => seek(position().timeS + JUMP_S)) },
      { key: "w", label: "Whole round", ...screen("whole", step?.whole.length) },
      {
        key: "p",
        label: step?.start_s === null ? "Plain photo" : "Final position",
        ...screen("picture", step?.picture),
      },
    ],
  };
}

export const keyCap = (/** @type {string} */ key) =>
  h("kbd", { "aria-hidden": true }, KEY_SIGNS[key] ?? key.toUpperCase());

export const keyButtons = (/** @type {KeyAction[]} */ actions) =>
  actions.map(({ key, label, act, isOn }) =>
    button([keyCap(key), label], act || null, {
      class: "key",
      disabled: !act,
      "aria-pressed": isOn,
      "aria-keyshortcuts": key.trim() || "Space",
      onmousedown: (event) => event.preventDefault(), // with the focus, it would take the space bar
    }),
  );

/** The key as its cap reads. On a keyboard with another alphabet, or with shifted digits, it goes by its place. */
function keyOf(/** @type {KeyboardEvent} */ { key, code }) {
  const [, digit, letter] = /^Digit(\d)$|^Key(\w)$/.exec(code) ?? [];
  return digit ?? (key.length > 1 ? key : (/[ -~]/.test(key) ? key : (letter ?? key)).toLowerCase());
}

export function onKeyDown(/** @type {KeyboardEvent} */ event) {
  if (!desk.results) return;
  if (view.form) return event.key === "Escape" && !isSaving() && openForm(null);
  const key = keyOf(event);
  const isBrowsers = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z");
  if (isBrowsers || (key === " " && /** @type {Element} */ (event.target).matches("button"))) return;
  const step = currentStep();
  const choice = /^\d$/.test(key) && step?.choices[Number(key) - 1];
  const listed = Object.values(keyActions()).flatMap((group) => group.filter((each) => each.key === key));
  const act = choice ? () => choose(step, choice) : listed[0]?.act;
  if (!act) return;
  event.preventDefault();
  if (!event.repeat || /^Arrow|[,.]/.test(key)) act();
}
