"use strict";
// Collects a person's changes and saves them as a file. The next run does the sums, so no rule lives here.

const HOLE_POINTS = 20;
const $ = (selector, within = document) => within.querySelector(selector);
const given = JSON.parse($("#given").textContent);
const editor = $("#editor"),
  form = $("form", editor),
  viewer = $("#viewer"),
  video = $("video", viewer);

// Changes are keyed by their round's id, or "new-N" for a round that the report does not have yet.
const rounds = new Map(
  [...document.querySelectorAll("article")].map((card) => [card.id, JSON.parse(card.dataset.round)]),
);
const applied = new Map(given.corrections.map((change, number) => [`unplaced-${number}`, change]));
for (const [id, round] of rounds) {
  if (round.correction === null) continue;
  applied.set(id, given.corrections[round.correction]);
  applied.delete(`unplaced-${round.correction}`);
}
const changes = new Map(applied);
let savedText = text();
let editing = null;

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;
const tallies = (sides) => sides.map(({ colour, total, twenties }) => ({ colour, total, twenties }));
const inWords = (sides) =>
  sides.map((side) => `${side.colour} ${side.total} with ${side.twenties} × 20`).join(", ");
const clock = (seconds) =>
  `${Math.floor(seconds / 3600)}:${new Date(seconds * 1000).toISOString().slice(14, 19)}`;
const touched = () =>
  [...new Set([...applied.keys(), ...changes.keys()])].filter(
    (id) => !same(applied.get(id), changes.get(id)),
  );

function text() {
  const file = { format: "crokinole-corrections", version: 1, corrections: [...changes.values()] };
  return JSON.stringify(file, null, 1) + "\n";
}

// A round's id shifts when files are added, so the draft names each round by its file and time.
function draftName(id) {
  const round = rounds.get(id);
  return round ? JSON.stringify([round.file, round.time_s, round.seen ? null : round.correction]) : id;
}

function keepDraft() {
  try {
    localStorage.setItem(
      given.key,
      JSON.stringify(touched().map((id) => [draftName(id), changes.get(id) ?? null])),
    );
  } catch {
    // Without storage the warning on leaving still guards the changes.
  }
}

function restoreDraft() {
  const ids = new Map([...rounds.keys()].map((id) => [draftName(id), id]));
  try {
    for (const [name, change] of JSON.parse(localStorage.getItem(given.key)) ?? [])
      put(ids.get(name) ?? name, change);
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
  keepDraft();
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
  const count = touched().length,
    unsaved = text() !== savedText;
  $("#save").disabled = !count && !unsaved;
  $("#pending").textContent = unsaved
    ? `${counted(count, "change")} not saved yet.`
    : count
      ? "Saved to your downloads. Put the file beside this report as corrections.json, replacing any that is there, and run the same command again."
      : "";
}

function save() {
  const link = document.createElement("a");
  savedText = text();
  link.href = URL.createObjectURL(new Blob([savedText], { type: "application/json" }));
  link.download = "corrections.json";
  link.click();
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

function choosePlace() {
  const place = given.places[form.place.selectedIndex];
  $("#when").hidden = !place.is_video;
  fillSides([...place.sides, { colour: "" }, { colour: "" }].slice(0, Math.max(2, place.sides.length)), true);
}

function edit(id) {
  editing = id;
  $("#editor-title").textContent = id ? "Correct the round" : "Add a round";
  $("#where").hidden = Boolean(id);
  $("#problem").textContent = "";
  if (id) {
    const round = rounds.get(id),
      told = changes.get(id)?.sides;
    const sides = told?.map((side) => ({
      ...round.sides.find((own) => own.colour === side.colour),
      ...side,
    }));
    fillSides(sides ?? round.sides, round.twenties_known || Boolean(told));
  } else {
    if (!form.place.length) {
      for (const place of given.places)
        form.place.add(new Option(place.match ? `${place.file} (${place.match})` : place.file));
    }
    choosePlace();
  }
  editor.showModal();
}

function readTime(place) {
  if (!place.is_video) return null;
  const written = form.time.value.trim();
  if (!/^\d{1,5}$|^\d{1,3}:[0-5]\d$|^\d\d?(:[0-5]\d){2}$/.test(written))
    throw new RangeError("Give the time as 0:12:30, 12:30 or 750.");
  const seconds = written.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  if (seconds < place.from_s || seconds >= (place.to_s ?? Infinity)) {
    throw new RangeError(
      `This match runs from ${clock(place.from_s)} to ${place.to_s === null ? "the end" : clock(place.to_s)}.`,
    );
  }
  return seconds;
}

function readSides() {
  const sides = [...$("tbody", form).rows].map((row) => {
    const [colour, twenties, total] = row.querySelectorAll("input");
    return {
      colour: colour.value.trim().toLowerCase(),
      total: total.valueAsNumber,
      twenties: twenties.valueAsNumber,
    };
  });
  if (new Set(sides.map((side) => side.colour)).size < sides.length)
    throw new RangeError("Give each side its own colour.");
  if (sides.some((side) => side.total < HOLE_POINTS * side.twenties))
    throw new RangeError("A total includes its 20s, so it cannot be less than they are.");
  return sides;
}

form.onsubmit = (event) => {
  event.preventDefault();
  try {
    if (editing) {
      changeRound(editing, "correct", readSides());
    } else {
      const place = given.places[form.place.selectedIndex];
      change(`new-${Date.now()}`, {
        action: "add",
        file: place.file,
        time_s: readTime(place),
        sides: readSides(),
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
  accept: (id) => changeRound(id, "correct", tallies(rounds.get(id).sides)),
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
form.place.onchange = choosePlace;
$("#add").onclick = () => edit(null);
$("#save").onclick = save;
addEventListener("beforeunload", (event) => {
  if (text() !== savedText) event.preventDefault();
});
restoreDraft();
show();
