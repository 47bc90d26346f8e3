// Collects a person's changes and saves them as a file. The next run works out the results.

/**
 * @typedef {{colour: string, total?: number, twenties?: number, players?: string[]}} Side
 * @typedef {{action: string, file: string, time_s: number | null, sides?: Side[], seen?: object}} Correction
 * @typedef {{key: string, file: string, time_s: number | null, seen: object | null, sides: Side[],
 *   twenties_known: boolean, discs_each: number}} Round
 */

/** @type {(selector: string, within?: ParentNode) => any} */
const $ = (selector, within = document) => within.querySelector(selector);
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const clock = (seconds) => `${Math.floor(seconds / 3600)}:${new Date(seconds * 1000).toISOString().slice(14, 19)}`;
/** @type {(sides: Side[]) => string} */
const inWords = (sides) => sides.map((side) => `${side.colour} ${side.total} with ${side.twenties} × 20`).join(", ");

const report = JSON.parse($("#report-data").textContent);
const [editor, form, viewer, video] = ["#editor", "#editor form", "#viewer", "video"].map((selector) => $(selector));
/** @type {Map<HTMLElement, Round>} by its card */
const rounds = new Map([...document.querySelectorAll("article")].map((card) => [card, JSON.parse(card.dataset.round)]));
/** @type {Map<string, Correction>} by the `key` of its round, which for these is the place in their file */
const applied = new Map(report.corrections.map((correction, index) => [`${index}`, correction]));
const changes = new Map(applied);
const changedKeys = () =>
  [...new Set([...applied.keys(), ...changes.keys()])].filter((key) => !same(applied.get(key), changes.get(key)));
// Equal for the same corrections in any order, since undoing and redoing one moves it to the end.
const fingerprint = () => JSON.stringify([...changes.values()].map((each) => JSON.stringify(each)).sort());
/** @type {(key: string, correction: Correction | null) => void} */
const put = (key, correction) => (correction ? changes.set(key, correction) : changes.delete(key));
let lastSaved = fingerprint();
/** @type {Round | null} null while a round is being added */
let editing = null;

/** Keeps the changes as a draft, which holds only for the corrections that this report was made with. */
function storeDraft() {
  const edits = changedKeys().map((key) => [key, changes.get(key) ?? null]);
  show();
  try {
    localStorage.setItem(report.key, JSON.stringify({ base: report.corrections, edits, lastSaved }));
  } catch {} // without storage, the warning on leaving still guards the changes
}

function restoreDraft() {
  try {
    const draft = JSON.parse(localStorage.getItem(report.key));
    // An outdated draft is removed, or it would return when its corrections are undone.
    if (!same(draft.base, report.corrections)) return localStorage.removeItem(report.key);
    for (const [key, correction] of draft.edits) put(key, correction);
    lastSaved = draft.lastSaved;
  } catch {} // there is no draft
}

/** @type {typeof put} */
function change(key, correction) {
  put(key, correction);
  storeDraft();
}

/** @type {(round: Round, action: string, sides?: Side[]) => void} One that a person added has no `seen`. */
const changeRound = ({ key, file, time_s, seen }, action, sides) =>
  change(key, seen ? { action, file, time_s, sides, seen } : sides && { action: "add", file, time_s, sides });

/** @param {Round} round */
function pendingText({ key, seen }) {
  const now = changes.get(key);
  if (same(now, applied.get(key))) return "";
  if (!now) return seen ? "Goes back to the scorer's reading." : "To be removed.";
  if (now.action === "accept") return "To be accepted, with its 20s still unknown.";
  return now.action === "discard" ? "To be discarded." : `To count as ${inWords(now.sides)}.`;
}

function show() {
  for (const [card, round] of rounds) {
    $(".change", card).textContent = pendingText(round);
    $("[data-do=undo]", card).hidden = !changes.has(round.key) && !applied.has(round.key);
  }
  $("#additions ul").replaceChildren();
  for (const [key, { file, time_s, sides }] of [...changes].filter(([key]) => /^new-\d+$/.test(key))) {
    const item = $("#addition").content.cloneNode(true);
    $("span", item).textContent = `${file}${time_s === null ? "" : ` at ${clock(time_s)}`}: ${inWords(sides)}`;
    $("button", item).onclick = () => change(key, null);
    $("#additions ul").append(item);
  }
  $("#additions").hidden = !$("#additions li");
  const [count, isSaved] = [changedKeys().length, fingerprint() === lastSaved];
  const saved = "Put the file beside this report as corrections.json, replacing any that is there";
  const [changed, unchanged] = isSaved
    ? [`Saved to your downloads. ${saved}, and run the same command again.`, ""]
    : [
        `${count} change${count === 1 ? "" : "s"} not saved yet.`,
        "Your saved file has changes that you have undone. Save it again.",
      ];
  $("#save").disabled = !count && isSaved;
  $("#pending").textContent = count ? changed : unchanged;
}

function save() {
  const file = { format: "crokinole-corrections", version: 1, corrections: [...changes.values()] };
  const href = URL.createObjectURL(new Blob([`${JSON.stringify(file, null, 1)}\n`], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: "corrections.json" }).click();
  lastSaved = fingerprint();
  storeDraft();
}

const chosenSection = () => JSON.parse(form.section.selectedOptions[0].dataset.section);
/** @type {() => number[][]} The least and the most total that the rules allow, for each number of 20s. */
const totalLimits = () => report.rules.totals[(editing ?? chosenSection()).discs_each];

/** @type {(side: Side, twentiesKnown: boolean) => Element} */
function sideRow(side, twentiesKnown) {
  const row = $("#side").content.firstElementChild.cloneNode(true);
  const [colour, twenties, total] = row.querySelectorAll("input");
  let [least] = totalLimits()[side.twenties ?? 0] ?? [0];
  $("bdi", row).textContent = side.players?.join(" & ") ?? "";
  [colour.value, twenties.value, total.value] = [
    side.colour,
    twentiesKnown ? (side.twenties ?? 0) : "",
    side.total ?? 0,
  ];
  twenties.oninput = () => {
    const before = least; // a 20 more or less moves the total with it
    [least] = totalLimits()[twenties.value] ?? [before];
    total.value = Math.max(0, Number(total.value) + least - before);
  };
  return row;
}

/** @type {(round: Round | null, problem?: string) => void} Fills the editor, for a new round if given none. */
function edit(round, problem = "") {
  editing = round;
  const { sides, is_video } = round ?? chosenSection();
  const typed = changes
    .get(round?.key)
    ?.sides?.map((side) => ({ ...sides.find((own) => own.colour === side.colour), ...side }));
  const shown = typed ?? [...sides, { colour: "" }, { colour: "" }].slice(0, Math.max(2, sides.length));
  $("tbody", form).replaceChildren(
    ...shown.map((side) => sideRow(side, Boolean(typed) || round?.twenties_known !== false)),
  );
  $("#editor-title").textContent = round ? "Correct the round" : "Add a round";
  [$("#where").hidden, $("#when").hidden] = [Boolean(round), !is_video];
  $("#problem").textContent = problem;
  editor.showModal();
}

/** The typed time in seconds. Throws unless it is in the chosen part of the video. */
function readTime() {
  const [{ from_s, to_s, duration_s }, written] = [chosenSection(), form.time.value.trim()];
  if (!/^\d{1,5}$|^\d{1,3}:[0-5]\d$|^\d\d?(:[0-5]\d){2}$/.test(written))
    throw new RangeError("Give the time as 0:12:30, 12:30 or 750.");
  const seconds = written.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  if (seconds < from_s || seconds >= (to_s ?? Infinity))
    throw new RangeError(`This match runs from ${clock(from_s)} to ${to_s === null ? "the end" : clock(to_s)}.`);
  const last = Math.ceil(Math.max(duration_s ?? Infinity, from_s));
  if (seconds <= last) return seconds;
  throw new RangeError(`That is past the end of the video. For a round after the camera stopped, give ${clock(last)}.`);
}

/** @type {(sides: Side[]) => Side[]} The sides as they are saved. Throws if the rules' limits exclude them. */
function checked(sides) {
  if (new Set(sides.map((side) => side.colour)).size < sides.length)
    throw new RangeError("Give each side its own colour.");
  const remedy = "Check the numbers. If each side has more discs, run the command again with --discs.";
  return sides.map(({ colour, total, twenties }) => {
    const [least, most] = totalLimits()[twenties] ?? [];
    const cannot = `With ${totalLimits().length - 1} discs, ${colour} cannot have`;
    if (!report.rules.colour_words.includes(colour))
      throw new RangeError(`"${colour}" is not a colour. Use one from the list.`);
    if (most === undefined) throw new RangeError(`${cannot} ${twenties} × 20. ${remedy}`);
    if (total < least) throw new RangeError("A total includes its 20s, so it cannot be less than they are.");
    if (total > most) throw new RangeError(`${cannot} ${total}: the most is ${most} with ${twenties} × 20. ${remedy}`);
    return { colour, total, twenties };
  });
}

/** @param {Round} round Takes its numbers as shown. If they are impossible, opens the editor with the reason. */
function confirmNumbers(round) {
  editing = round;
  try {
    changeRound(round, "correct", checked(round.sides));
  } catch (error) {
    edit(round, error.message);
  }
}

form.onsubmit = (event) => {
  event.preventDefault();
  const sides = [...$("tbody", form).rows].map((row) => {
    const [colour, twenties, total] = row.querySelectorAll("input");
    return { colour: colour.value.trim().toLowerCase(), total: total.valueAsNumber, twenties: twenties.valueAsNumber };
  });
  try {
    const { file, is_video } = editing ?? chosenSection();
    const round = editing ?? { key: `new-${Date.now()}`, file, time_s: is_video ? readTime() : null };
    changeRound(/** @type {Round} */ (round), "correct", checked(sides));
    editor.close();
  } catch (error) {
    $("#problem").textContent = error.message;
  }
};

/** @type {(picture: HTMLImageElement | null, link: HTMLAnchorElement | null) => void} Shows one or the other. */
function view(picture, link) {
  const caption = $("span", viewer);
  [$("img", viewer).hidden, video.hidden] = [!picture, !link];
  caption.textContent = link ? `${link.dataset.file} at ${link.textContent}` : "";
  video.onerror = video.onloadedmetadata = () => {
    if (video.videoWidth) return video.play().catch(() => {}); // refused only until Play is pressed
    video.hidden = true;
    caption.textContent = `This browser cannot find or play ${link?.dataset.file}. Open it in a video player, at ${link?.textContent}.`;
  };
  if (link) video.src = link.href;
  else $("img", viewer).src = picture.src;
  viewer.showModal();
}

/** @type {Record<string, (round: Round, button: HTMLElement) => void>} */
const actions = {
  accept: (round) => (round.twenties_known ? confirmNumbers(round) : changeRound(round, "accept")),
  noTwenties: confirmNumbers,
  correct: (round) => edit(round),
  discard: (round) => changeRound(round, "discard"),
  undo: ({ key }) => change(key, same(changes.get(key), applied.get(key)) ? null : applied.get(key)),
  close: (_, button) => button.closest("dialog").close(),
};

document.onclick = (event) => {
  const target = /** @type {HTMLAnchorElement} */ (event.target);
  if (target.matches("a.moment") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    view(null, target);
  } else if (target.closest("button.picture")) view($("img", target.closest("button")), null);
  else actions[target.dataset.do]?.(rounds.get(target.closest("article")), target);
};
viewer.onclose = () => video.pause();
$("#add").onclick = form.section.onchange = () => edit(null);
$("#save").onclick = save;
addEventListener("beforeunload", (event) => fingerprint() !== lastSaved && event.preventDefault());
restoreDraft();
show();
