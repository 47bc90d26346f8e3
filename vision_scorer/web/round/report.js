// "This score is wrong": a dialog that asks for the right score, shows what the report holds, and hands it over.
// It lies outside the page's own drawing, so the screen beneath, and any camera, carry on.

import { backend } from "../backend.js";
import { request, roundUrl } from "../data/cache.js";
import { UNREACHABLE } from "../data/state.js";
import { unsentEdits } from "../data/unsaved.js";
import { textInput } from "../shared/fields.js";
import { capital } from "../shared/parts.js";
import { canShare, OUTCOME_TEXT, save, share } from "../shared/save.js";
import { button, h, hint, patch, problemNote, quietButton } from "../shared/view.js";

const TITLE = "This score is wrong";
const UNSAVED = "Your last change to this round is not saved yet. Try again in a moment.";
const PRIVACY = "It has no names, dates or places, and goes nowhere unless you share or save it.";
const SAVING_MS = 3000; // how long a correction that is on its way is waited for
const SAVING_POLL_MS = 100;

/** @typedef {Api["report"] & {file: File, pictureUrls: string[]}} Made */

/** The answer at `url`. Rejects with a message that can be shown. */
async function answerAt(/** @type {string} */ url) {
  const { ok, answer } = await request("GET", url).catch(() => Promise.reject(new Error(UNREACHABLE)));
  if (!ok) throw new Error(answer.error.message);
  return answer;
}

async function untilSaved(/** @type {RoundKey} */ key) {
  for (let waitedMs = 0; unsentEdits(key).length; waitedMs += SAVING_POLL_MS) {
    if (waitedMs > SAVING_MS) throw new Error(UNSAVED);
    await new Promise((resolve) => setTimeout(resolve, SAVING_POLL_MS));
  }
}

/** The file and what is in it, or null when no score but the scorer's is known. @returns {Promise<Made>} */
async function make(/** @type {string} */ url, query = "") {
  /** @type {Api["report"]} */
  const preview = await answerAt(`${url}/report?${query}`);
  if (!preview.report) return null;
  const names = preview.report.replay ? ["picture", "replay"] : ["picture"];
  const [file, ...pictures] = await Promise.all(
    [`report/file?${query}`, ...names].map((name) => backend.file(`${url}/${name}`)),
  );
  return { ...preview, file, pictureUrls: pictures.map((picture) => URL.createObjectURL(picture)) };
}

/** @param {Made} made */
function contents({ report, has_log: hasLog, file, pictureUrls }) {
  const tally = ({ totals }) => report.colours.map((colour, side) => `${capital(colour)} ${totals[side]}`).join(", ");
  const items = [
    `The scorer gave ${tally(report.given)}`,
    `You say ${tally(report.right)}`,
    report.replay ? "The board’s picture and the replay’s frames, as above" : "The board’s picture, as above",
    hasLog && "The log of where the camera saw discs and hands",
    `The scorer’s version, ${report.scorer_version}`,
  ];
  return [
    pictureUrls.map((src, index) => h("img", { src, alt: index ? "The replay’s frames" : "The board’s picture" })),
    h("h3", {}, `In this file (${Math.ceil(file.size / 1000)} kB)`),
    h("ul", {}, ...items.map((item) => item && h("li", {}, item))),
    h("details", {}, h("summary", {}, "All of its text"), h("pre", {}, JSON.stringify(report, null, 1))),
    hint(PRIVACY),
  ];
}

/** @param {Round} round @param {Record<"totals" | "set_aside", string[]>} typed @param {() => void} onsubmit */
function scoreForm(round, typed, onsubmit) {
  const field = (name, side, words, limits) =>
    h(
      "label",
      { class: "field" },
      h("span", {}, `${round.sides[side].name}, ${words}`),
      textInput(typed[name][side], (text) => (typed[name][side] = text), {
        type: "number",
        inputmode: "numeric",
        required: true,
        min: 0,
        ...limits,
      }),
    );
  const row = (_, side) => [
    field("totals", side, "total", { step: 5, max: 995 }),
    field("set_aside", side, "20s set aside", { max: 48 }),
  ];
  return h(
    "form",
    { id: "right-score", onsubmit: (event) => (event.preventDefault(), onsubmit()) },
    h("h3", {}, "What is the right score?"),
    h("div", { class: "sizes" }, round.sides.map(row)),
    hint("A total includes its 20s. This is only for the report: the round stays as it is."),
  );
}

function openDialog(/** @type {RoundKey} */ key) {
  if (document.querySelector("dialog.report")) return;
  const url = roundUrl(key.match, key.id);
  const dialog = Object.assign(document.createElement("dialog"), { className: "report card" });
  const typed = { totals: [], set_aside: [] };
  let round = /** @type {Round} */ (null);
  let made = /** @type {Made} */ (null);
  let [isBusy, problem, outcome] = [false, "", ""];

  function replaceMade(next = null) {
    for (const pictureUrl of made?.pictureUrls ?? []) URL.revokeObjectURL(pictureUrl);
    made = next;
  }

  async function work(/** @type {() => Promise<unknown>} */ job) {
    if (isBusy) return;
    [isBusy, problem, outcome] = [true, "", ""];
    draw();
    await job().catch((error) => (problem = error.message));
    isBusy = false;
    if (dialog.open) draw();
    else replaceMade();
  }

  async function load() {
    await untilSaved(key);
    const answer = await answerAt(url);
    replaceMade(await make(url));
    round = answer.round;
    typed.totals = round.sides.map((_, side) => String(round.totals?.[side] ?? ""));
    typed.set_aside = round.set_aside.map(String);
  }

  async function makeTyped() {
    const numbers = Object.entries(typed).map(([name, texts]) => [name, texts.map(Number).join()]);
    replaceMade(await make(url, String(new URLSearchParams(numbers))));
  }

  // The file is made before these buttons show, so a tap on one is fresh enough for a share sheet.
  const handOver = (how) => () => work(async () => (outcome = OUTCOME_TEXT[await how(made.file, true)]));

  function actions() {
    const primary = { class: "primary", disabled: isBusy };
    if (!round) return problem && button("Try again", () => work(load), primary);
    if (!made) return h("button", { ...primary, form: "right-score" }, "Make the file");
    return [canShare(made.file) && button("Share", handOver(share)), button("Save the file", handOver(save), primary)];
  }

  function draw() {
    const change = () => work(async () => replaceMade());
    const form = round ? scoreForm(round, typed, () => work(makeTyped)) : isBusy && hint("Loading…");
    patch(dialog, [
      h("header", {}, h("h2", {}, TITLE), quietButton("Close", close)),
      h("div", { class: "shown" }, made ? [contents(made), quietButton("Change the right score", change)] : form),
      problemNote(problem),
      h("p", { class: "hint", role: "status" }, outcome),
      h("div", { class: "row" }, actions()),
    ]);
  }

  const close = () => dialog.close();
  addEventListener("hashchange", close);
  dialog.onclose = () => {
    removeEventListener("hashchange", close);
    replaceMade();
    dialog.remove();
  };
  dialog.setAttribute("aria-label", TITLE);
  document.body.append(dialog);
  work(load);
  dialog.showModal();
}

/** The button for a round, or for only its ids. A round that is known to have no picture gets none. */
export const reportButton = (/** @type {RoundKey & Partial<Pick<Round, "picture">>} */ round) =>
  round.picture !== null && quietButton(TITLE, () => openDialog(round));
