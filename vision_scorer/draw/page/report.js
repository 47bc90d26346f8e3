"use strict";
// Collects a person's changes and saves them as a file. The next run works out the results.

const $ = (selector, within = document) => within.querySelector(selector);
const report = JSON.parse($("#report-data").textContent);
const { hole_points: HOLE_POINTS, best_ring_points: BEST_RING_POINTS, colour_words: COLOUR_WORDS } = report.rules;
const editor = $("#editor"),
  form = $("form", editor),
  viewer = $("#viewer"),
  video = $("video", viewer);

// Changes are keyed by their round's id, or "new-N" for a round that the report does not have yet.
const rounds = new Map(
  [...document.querySelectorAll("article")].map((card) => [card.id, JSON.parse(card.dataset.round)]),
);
const applied = new Map(report.corrections.map((change, number) => [`unplaced-${number}`, change]));
for (const [id, round] of rounds) {
  if (round.correction === null) continue;
  applied.set(id, report.corrections[round.correction]);
  applied.delete(`unplaced-${round.correction}`);
}
const changes = new Map(applied);
let lastSaved = fingerprint();
let editing = null;

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;
const tallies = (sides) => sides.map(({ colour, total, twenties }) => ({ colour, total, twenties }));
const inWords = (sides) =>
  sides.map((side) => `${side.colour} ${side.total} with ${side.twenties} × 20`).join(", ");
const clock = (seconds) =>
  `${Math.floor(seconds / 3600)}:${new Date(seconds * 1000).toISOString().slice(14, 19)}`;
const changedIds = () =>
  [...new Set([...applied.keys(), ...changes.keys()])].filter(
    (id) => !same(applied.get(id), changes.get(id)),
  );

function correctionsJson() {
  const file = { format: "crokinole-corrections", version: 1, corrections: [...changes.values()] };
  return JSON.stringify(file, null, 1) + "\n";
}

// Equal for the same corrections in any order, since undoing and redoing one moves it to the end.
function fingerprint() {
  return JSON.stringify([...changes.values()].map((each) => JSON.stringify(each)).sort());
}

// A round's id shifts when files are added, so the draft names each round by its file and time.
function draftName(id) {
  const round = rounds.get(id);
  return round ? JSON.stringify([round.file, round.time_s, round.seen ? null : round.correction]) : id;
}

// A results folder has one draft, which holds only for the corrections that its report was made with.
function storeDraft() {
  const edits = changedIds().map((id) => [draftName(id), changes.get(id) ?? null]);
  try {
    localStorage.setItem(report.key, JSON.stringify({ base: report.corrections, edits, lastSaved }));
  } catch {
    // Without storage the warning on leaving still guards the changes.
  }
}

function restoreDraft() {
  const ids = new Map([...rounds.keys()].map((id) => [draftName(id), id]));
  try {
    const draft = JSON.parse(localStorage.getItem(report.key));
    if (same(draft.base, report.corrections)) {
      for (const [name, change] of draft.edits) put(ids.get(name) ?? name, change);
      lastSaved = draft.lastSaved;
    } else {
      localStorage.removeItem(report.key); // or it would return when its corrections are undone
    }
  } catch {
    // There is no draft.
  }
}

function put(id, change) {
  if (change) changes.set(id, change);
  else changes.delete(id);
}

function change(id, to) {
  put(id, to);
  storeDraft();
  show();
}

function changeRound(id, action, sides) {
  const { file, time_s, seen } = rounds.get(id);
  if (!seen) change(id, sides && { action: "add", file, time_s, sides });
  else change(id, { action, file, time_s, sides, seen });
}

function describe(id) {
  const now = changes.get(id);
  if (same(now, applied.get(id))) return "";
  if (!now) return rounds.get(id).seen ? "Goes back to the scorer's reading." : "To be removed.";
  if (now.action === "accept") return "To be accepted, with its 20s still unknown.";
  return now.action === "discard" ? "To be discarded." : `To count as ${inWords(now.sides)}.`;
}

function show() {
  for (const id of rounds.keys()) {
    const card = document.getElementById(id);
    $(".change", card).textContent = describe(id);
    $("[data-do=undo]", card).hidden = !changes.has(id) && !applied.has(id);
  }
  const additions = [...changes]
    .filter(([id]) => id.startsWith("new-"))
    .map(([id, added]) => {
      const item = document.createElement("li"),
        remove = document.createElement("button");
      remove.textContent = "Remove";
      remove.onclick = () => change(id, null);
      item.append(
        `${added.file}${added.time_s === null ? "" : ` at ${clock(added.time_s)}`}: ${inWords(added.sides)} `,
        remove,
      );
      return item;
    });
  $("#additions ul").replaceChildren(...additions);
  $("#additions").hidden = !additions.length;
  const count = changedIds().length,
    unsaved = fingerprint() !== lastSaved;
  $("#save").disabled = !count && !unsaved;
  $("#pending").textContent = unsaved
    ? count
      ? `${counted(count, "change")} not saved yet.`
      : "The file that you saved holds changes that you have undone. Save it again."
    : count
      ? "Saved to your downloads. Put the file beside this report as corrections.json, replacing any that is there, and run the same command again."
      : "";
}

function save() {
  const link = document.createElement("a");
  lastSaved = fingerprint();
  link.href = URL.createObjectURL(new Blob([correctionsJson()], { type: "application/json" }));
  link.download = "corrections.json";
  link.click();
  storeDraft();
  show();
}

function fillSides(sides, twentiesKnown) {
  $("tbody", form).replaceChildren(
    ...sides.map((side) => {
      const row = $("#side").content.firstElementChild.cloneNode(true);
      const [colour, twenties, total] = row.querySelectorAll("input");
      let before = side.twenties ?? 0;
      $("bdi", row).textContent = side.players?.join(" & ") ?? "";
      [colour.value, twenties.value, total.value] = [
        side.colour,
        twentiesKnown ? before : "",
        side.total ?? 0,
      ];
      twenties.oninput = () => {
        // a 20 more or less moves the total with it
        if (!twenties.validity.valid) return;
        total.value = Math.max(0, Number(total.value) + HOLE_POINTS * (twenties.valueAsNumber - before));
        before = twenties.valueAsNumber;
      };
      return row;
    }),
  );
}

function chooseSection() {
  const section = report.sections[form.section.selectedIndex];
  $("#when").hidden = !section.is_video;
  fillSides([...section.sides, { colour: "" }, { colour: "" }].slice(0, Math.max(2, section.sides.length)), true);
}

function edit(id) {
  editing = id;
  $("#editor-title").textContent = id ? "Correct the round" : "Add a round";
  $("#where").hidden = Boolean(id);
  $("#problem").textContent = "";
  if (id) {
    const round = rounds.get(id),
      typed = changes.get(id)?.sides;
    const sides = typed?.map((side) => ({
      ...round.sides.find((own) => own.colour === side.colour),
      ...side,
    }));
    fillSides(sides ?? round.sides, round.twenties_known || Boolean(typed));
  } else {
    if (!form.section.length) {
      for (const section of report.sections)
        form.section.add(new Option(section.match ? `${section.file} (${section.match})` : section.file));
    }
    chooseSection();
  }
  editor.showModal();
}

function readTime(section) {
  if (!section.is_video) return null;
  const written = form.time.value.trim();
  if (!/^\d{1,5}$|^\d{1,3}:[0-5]\d$|^\d\d?(:[0-5]\d){2}$/.test(written))
    throw new RangeError("Give the time as 0:12:30, 12:30 or 750.");
  const seconds = written.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  if (seconds < section.from_s || seconds >= (section.to_s ?? Infinity)) {
    throw new RangeError(
      `This match runs from ${clock(section.from_s)} to ${section.to_s === null ? "the end" : clock(section.to_s)}.`,
    );
  }
  const last = Math.ceil(Math.max(section.duration_s ?? Infinity, section.from_s));
  if (seconds > last) {
    throw new RangeError(
      `${clock(seconds)} is past the end of the video. For a round after the camera stopped, give ${clock(last)}.`,
    );
  }
  return seconds;
}

// Why a side's discs cannot make its numbers, or "" when they can. Its 20s include one lying in the hole.
function tallyProblem({ colour, total, twenties }, discsEach) {
  const most = HOLE_POINTS * twenties + BEST_RING_POINTS * (discsEach - twenties),
    discs = counted(discsEach, "disc"),
    remedy = "Check the numbers. If each side has more discs, run the command again with --discs.";
  if (total < HOLE_POINTS * twenties) return "A total includes its 20s, so it cannot be less than they are.";
  if (twenties > discsEach) return `With ${discs}, ${colour} cannot have ${twenties} × 20. ${remedy}`;
  if (total <= most) return "";
  return `With ${discs} and ${twenties} × 20, ${colour} cannot have ${total}: the most is ${most}. ${remedy}`;
}

// The first reason why these sides cannot be a round, or "".
function sidesProblem(sides, discsEach) {
  const unknown = sides.find((side) => !COLOUR_WORDS.includes(side.colour));
  if (unknown) {
    const choices = [...$("#colours").options].map((option) => option.value).join(", ");
    return `"${unknown.colour}" is not a colour. Use one of ${choices}.`;
  }
  if (new Set(sides.map((side) => side.colour)).size < sides.length) return "Give each side its own colour.";
  return sides.map((side) => tallyProblem(side, discsEach)).find(Boolean) ?? "";
}

// Takes a round's numbers as they are shown. If they are impossible, opens the editor with the reason.
function confirmTallies(id) {
  const { sides, discs_each } = rounds.get(id),
    problem = sidesProblem(sides, discs_each);
  if (!problem) return changeRound(id, "correct", tallies(sides));
  edit(id);
  $("#problem").textContent = problem;
}

function readSides(discsEach) {
  const sides = [...$("tbody", form).rows].map((row) => {
    const [colour, twenties, total] = row.querySelectorAll("input");
    return {
      colour: colour.value.trim().toLowerCase(),
      total: total.valueAsNumber,
      twenties: twenties.valueAsNumber,
    };
  });
  const problem = sidesProblem(sides, discsEach);
  if (problem) throw new RangeError(problem);
  return sides;
}

form.onsubmit = (event) => {
  event.preventDefault();
  try {
    if (editing) {
      changeRound(editing, "correct", readSides(rounds.get(editing).discs_each));
    } else {
      const section = report.sections[form.section.selectedIndex];
      change(`new-${Date.now()}`, {
        action: "add",
        file: section.file,
        time_s: readTime(section),
        sides: readSides(section.discs_each),
      });
    }
    editor.close();
  } catch (error) {
    $("#problem").textContent = error.message;
  }
};

function view(picture, link) {
  const caption = $("span", viewer);
  [$("img", viewer).hidden, video.hidden] = [!picture, !link];
  caption.textContent = link ? `${link.dataset.file} at ${link.textContent}` : "";
  if (picture) $("img", viewer).src = picture.src;
  if (link) {
    video.onerror = video.onloadedmetadata = () => {
      if (video.videoWidth) return video.play().catch(() => {}); // refused only until Play is pressed
      video.hidden = true;
      caption.textContent = `This browser cannot find or play ${link.dataset.file}. Open it in a video player, at ${link.textContent}.`;
    };
    video.src = link.href;
  }
  viewer.showModal();
}

const actions = {
  accept: (id) => (rounds.get(id).twenties_known ? confirmTallies(id) : changeRound(id, "accept")),
  noTwenties: confirmTallies,
  correct: edit,
  discard: (id) => changeRound(id, "discard"),
  undo: (id) => change(id, same(changes.get(id), applied.get(id)) ? null : applied.get(id)),
  close: (_, target) => target.closest("dialog").close(),
};

document.onclick = (event) => {
  const { target } = event;
  if (target.matches("a.moment") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    view(null, target);
  } else if (target.closest("button.picture")) {
    view($("img", target.closest("button")), null);
  } else {
    actions[target.dataset.do]?.(target.closest("article")?.id, target);
  }
};
viewer.onclose = () => video.pause();
form.section.onchange = chooseSection;
$("#add").onclick = () => edit(null);
$("#save").onclick = save;
addEventListener("beforeunload", (event) => {
  if (fingerprint() !== lastSaved) event.preventDefault();
});
restoreDraft();
show();
