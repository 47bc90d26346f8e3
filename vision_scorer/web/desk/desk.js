// The review desk: a batch's matches and rounds in a list, and one of them as a question beside its footage.

import { drawWith, redraw } from "../data/state.js";
import { clock } from "../shared/footage-time.js";
import { counted, names, sideLabel } from "../shared/parts.js";
import { button, h, patch, unseen } from "../shared/view.js";
import { choose, keyActions, keyButtons, keyCap, onKeyDown } from "./actions.js";
import { desk, follow, isSaving } from "./data.js";
import { openedForm } from "./forms.js";
import { play, playerView, prepareStretch, retry } from "./player.js";
import { currentStep, followAddress, nextDoubt, openSteps, SUMMARY, steps, view } from "./steps.js";
import { summary } from "./summary.js";

const LOST = "The desk is not answering. If it has stopped, start crokinole review again.";
const WELCOME = "Press a number to choose. Every answer is saved at once.";
let [scrolledTo, wasOffline] = ["", false];

function header() {
  const open = openSteps().length;
  const answered = steps().filter((step) => step.is_answered && !step.is_open).length;
  const { folder, outputs, publishing } = desk.status;
  return h(
    "header",
    {},
    h("h1", {}, "Review ", h("bdi", { class: "soft" }, folder)),
    h("progress", { value: open ? answered / (answered + open) : 1, "aria-hidden": true }),
    h("b", { class: "left" }, open ? `${counted(open, "doubt")} left` : "No doubts left"),
    h("span", { class: "soft outputs" }, outputs),
    h(
      "a",
      { class: "button", href: `#${SUMMARY}` },
      publishing.share === null ? "Matches and publishing" : `Publishing: ${Math.floor(100 * publishing.share)}%`,
    ),
  );
}

/** Scroll the list to a step's line, once. In a narrow window the list lies below, and must not take the page there. */
function reveal(/** @type {HTMLElement} */ link, /** @type {string} */ id) {
  if (!link || scrolledTo === id) return;
  scrolledTo = id;
  queueMicrotask(() => {
    const list = link.parentElement;
    if (list?.scrollHeight > list?.clientHeight) link.scrollIntoView({ block: "nearest" });
  });
}

function listEntry(/** @type {DeskStep} */ step, /** @type {boolean} */ isCurrent) {
  const state = step.is_open ? "open" : step.is_answered ? "answered" : "";
  const isNamed = step.kind === "match" && step.sides.some((side) => side.is_named);
  return h(
    "a",
    {
      key: step.id,
      href: `#${step.id}`,
      class: `${step.kind} ${state}${step.counts ? "" : " uncounted"}`,
      ...(isCurrent && { "aria-current": "step", ref: (link) => reveal(link, step.id) }),
    },
    h("i", {}, state && unseen(state === "open" ? "In doubt:" : "Answered:")),
    h("bdi", {}, isNamed ? names(step) : step.title),
    h("span", { class: "score" }, step.score),
  );
}

function footage(/** @type {DeskStep} */ step, /** @type {DeskStretch[]} */ stretches) {
  if (stretches.length) return playerView(view.screen === "whole" ? step.loops : []);
  const isPlain = step.start_s === null && view.screen === "picture";
  const [src, alt] = isPlain
    ? [`v1/desk/photo?${new URLSearchParams({ file: step.file })}`, "The photo"]
    : [step.picture, "The final position, with each disc’s value"];
  return h(
    "div",
    { class: "screen" },
    src
      ? h("a", { href: src, target: "_blank", title: "Enlarge" }, h("img", { src, alt, key: src }))
      : h("p", { class: "caption" }, "No picture"),
  );
}

/** A side's total is marked where it is not the one that counts now. */
function choiceButton(/** @type {DeskStep} */ step, /** @type {DeskChoice} */ choice, /** @type {number} */ index) {
  const { label, sides, is_current } = choice;
  const line = (/** @type {DeskSide} */ { total, twenties }, /** @type {number} */ side) => {
    const differs = total !== step.sides[side].total;
    const numbers = step.kind === "round" && [
      h("small", {}, step.twenties_known || choice.answer?.action === "correct" ? `${twenties} × 20` : "20s unknown"),
      h("b", { class: differs ? "differs" : "" }, total),
    ];
    return h(
      "span",
      { class: "line" },
      sideLabel(sides, side),
      numbers || (sides[side].is_named && h("small", {}, sides[side].colour)),
    );
  };
  return button(
    [
      keyCap(`${index + 1}`),
      h("span", { class: "lines" }, label && h("strong", {}, label), sides.map(line)),
      is_current && h("span", { class: "tag" }, step.is_answered && !step.is_open ? "Your answer" : "As read"),
    ],
    () => choose(step, choice),
    { class: "choice", key: index, "aria-keyshortcuts": index + 1, onmousedown: (event) => event.preventDefault() },
  );
}

const question = (/** @type {DeskStep} */ step) => [
  h("h2", { "aria-live": "polite" }, step.question),
  h(
    "ul",
    { class: "reasons" },
    step.reasons.map((reason) => h("li", {}, reason)),
  ),
  step.choices.map((choice, index) => choiceButton(step, choice, index)),
];

function stepView(/** @type {DeskStep} */ step, /** @type {DeskStretch[]} */ stretches) {
  const match = steps().find((each) => each.id === step.match);
  return h(
    "main",
    { class: "step" },
    h(
      "section",
      { class: "footage", "aria-label": "Footage" },
      h(
        "p",
        { class: "place" },
        h("b", {}, h("bdi", {}, match.title), step !== match && ` · ${step.title}`),
        step.status && h("span", { class: step.is_open && step !== match ? "tag doubt" : "tag" }, step.status),
        h("span", { class: "soft" }, h("bdi", {}, step.file), step.start_s !== null && ` at ${clock(step.start_s)}`),
      ),
      footage(step, stretches),
      h("div", { class: "keys" }, keyButtons(keyActions().watch)),
    ),
    h("section", { class: "asking", "aria-label": "Question" }, openedForm() || question(step)),
  );
}

function message() {
  const lost = desk.isOffline && `${isSaving() ? "Your answer is kept, and will be saved. " : ""}${LOST}`;
  const trouble = lost || (desk.message?.isRefusal && desk.message.text);
  const text = trouble || (isSaving() ? "Saving…" : (desk.message?.text ?? WELCOME));
  return h("p", { class: trouble ? "message warning" : "message", role: "status" }, text);
}

function page() {
  if (!desk.results) return h("p", { class: "empty" }, desk.isOffline ? LOST : "Opening the results…");
  followAddress();
  const step = currentStep();
  const stretches = (step && { loop: step.loops, whole: step.whole }[view.screen]) ?? [];
  play(stretches, view.screen === "whole" ? step.whole_from_s : undefined);
  prepareStretch(nextDoubt()?.loops[0]);
  if (wasOffline && !desk.isOffline) retry();
  wasOffline = desk.isOffline;
  const { move, change } = keyActions();
  return [
    header(),
    h(
      "nav",
      { "aria-label": "Matches and rounds" },
      steps().map((each) => listEntry(each, each === step)),
    ),
    step ? stepView(step, stretches) : view.form ? h("main", { class: "asking" }, openedForm()) : summary(),
    h(
      "footer",
      {},
      desk.status.problem && h("p", { class: "warning", role: "alert" }, desk.status.problem),
      message(),
      h("div", { class: "keys" }, keyButtons(move), h("hr", {}), keyButtons(change)),
    ),
  ];
}

drawWith(() => patch(document.getElementById("desk"), page()));
addEventListener("keydown", onKeyDown);
addEventListener("hashchange", redraw);
redraw();
follow();
