// One round on the phone: its result, its questions, corrections to its discs, and typing it in.

import { isWatched } from "./camera.js";
import { button, h, icon } from "./dom.js";
import { go, link, matchHash, roundHash, screen } from "./frame.js";
import { recall, redraw, remember, roundUrl } from "./link.js";
import { does, editRound, roundLine, sideLabel, twentiesStepper, undoRound, unsentEdits } from "./parts.js";
import { boardPhoto, detail, nextQuestion, questionCard, samePlace } from "./picture.js";
import { takePhoto } from "./upload.js";

const VALUES = [0, 5, 10, 15, 20];
const MOST_POINTS = 480;

let picked = null; // the place being corrected, the disc there, and what had the focus before
let typed = recall("typed", null);

export function leaveRound() {
  picked = typed = null;
  remember("typed", null);
}

function pick(xy, disc) {
  const opener = picked?.opener ?? document.activeElement;
  const wasOpen = picked && !picked.disc === !disc;
  picked = xy && { xy, disc, opener };
  redraw();
  if (!xy) opener?.focus?.({ preventScroll: true });
  else if (!wasOpen) document.querySelector(".editor").focus({ preventScroll: true });
}

function title(round, match) {
  const row = match?.rounds.find((each) => each.id === round.id);
  if (!match) return "Quick score";
  if (!row?.counts) return round.status === "open" ? roundLine(match) : "A round that does not count";
  return match.format.games > 1 ? `Game ${row.game}, round ${row.number}` : `Round ${row.number}`;
}

function verdict(round) {
  const winner = round.sides[round.winner];
  const words = winner
    ? `${does(winner, round.waiting ? "lead" : "win")}${round.totals ? " by" : ""}`
    : "Tied";
  return h(
    "div",
    { class: `verdict${round.waiting ? " unsure" : ""}`, role: "status" },
    h("span", {}, h("bdi", {}, words), round.waiting && h("small", {}, "Not final: see below")),
    " ",
    winner && round.totals && h("strong", {}, round.differential),
  );
}

function tallies(round) {
  const row = (_, side) =>
    h(
      "li",
      {},
      sideLabel(round.sides, side),
      round.totals && h("b", { class: "total" }, round.totals[side]),
      twentiesStepper(round, side),
    );
  return h("ul", { class: "tallies card" }, round.sides.map(row));
}

function editor(round) {
  const disc = picked.disc && round.discs.find((each) => samePlace(each.xy_mm, picked.disc.xy_mm));
  const finish = (edit) => () => (editRound(round, edit), pick(null));
  const change = (changes) => finish({ disc: { xy_mm: disc.xy_mm, removed: false, ...changes } });
  const sideButton = (_, side) => {
    const act = disc ? change({ side }) : finish({ add_disc: { xy_px: picked.xy, side } });
    return button(sideLabel(round.sides, side), act, { "aria-pressed": disc ? disc.side === side : null });
  };
  const valueButton = (value) =>
    button(value, change({ value }), { class: "number", "aria-pressed": disc.value === value });
  return h(
    "section",
    {
      class: "editor",
      role: "dialog",
      tabindex: -1,
      "aria-label": disc ? "Change this disc" : "Add a disc",
      onkeydown: (event) => event.key === "Escape" && pick(null),
    },
    h(
      "div",
      { class: "question" },
      disc ? detail(round, disc.xy_px) : detail(round, picked.xy, (xy) => pick(xy, null)),
      h(
        "div",
        { class: "asked" },
        h("p", { class: "kicker" }, disc ? "Change this disc" : "Add a disc here for"),
        h("div", { class: "choices stacked" }, round.sides.map(sideButton)),
      ),
    ),
    disc &&
      h("div", { class: "choices values", role: "group", "aria-label": "Value" }, VALUES.map(valueButton)),
    h(
      "div",
      { class: "row" },
      disc &&
        button(disc.removed ? "Put back" : "Remove", change({ removed: !disc.removed }), { class: "quiet" }),
      disc && button("Add beside", () => pick(picked.xy, null), { class: "quiet" }),
      button("Cancel", () => pick(null), { class: "quiet" }),
    ),
  );
}

function play(round, edit = {}) {
  editRound(round, { ...edit, status: "played" });
  location.replace(matchHash(round.match));
}

function mainAction(round, match) {
  if (!match) return button([icon("camera"), "Score another"], () => takePhoto(), { class: "primary" });
  if (round.status === "played") return link("Done", matchHash(match.id), "primary");
  if (round.status === "open" && isWatched(match)) {
    return link("Back to play", matchHash(match.id), "primary");
  }
  const label = round.status === "open" ? "Add round" : "Put this round back";
  return button(label, () => play(round), { class: "primary" });
}

function furtherActions(round, match, showsPhoto) {
  const quiet = (label, act) => button(label, act, { class: "quiet" });
  const colours = round.sides.map((side) => side.colour);
  const [left, top, width, height] = round.picture?.box_px ?? [];
  const isOpen = round.status === "open" && !isWatched(match);
  return h(
    "div",
    { class: "actions" },
    showsPhoto && quiet("Add a disc", () => pick([left + width / 2, top + height / 2], null)),
    match &&
      showsPhoto &&
      quiet("Swap sides", () => editRound(round, { colours: [...colours.slice(1), colours[0]] })),
    isOpen && quiet("Retake", () => takePhoto(round)),
    match && link("Type it in", `${roundHash(match.id, round.id)}/type`, "quiet"),
    round.picture && !showsPhoto && quiet("Use the photo", () => editRound(round, { board_points: null })),
    isOpen && quiet("Drop the photo", () => (editRound(round, { clear: true }), go(matchHash(match.id)))),
    match &&
      round.status === "played" &&
      quiet("Undo this round", () => (undoRound(match.id, round.id), go(matchHash(match.id)))),
  );
}

export function roundScreen(round, match) {
  const { board_points: points, winner } = round.corrections;
  const showsPhoto = Boolean(round.picture) && !points && winner === null;
  if (!showsPhoto) picked = null;
  const question = nextQuestion(round);
  const attention = picked ? (picked.disc?.xy_px ?? picked.xy) : question?.xy_px;
  const dock = picked
    ? editor(round)
    : [question && questionCard(round, question), !(question && round.waiting) && mainAction(round, match)];
  return screen(
    { title: title(round, match), back: match ? matchHash(match.id) : "#/" },
    [
      verdict(round),
      showsPhoto && boardPhoto(round, attention, pick),
      tallies(round),
      showsPhoto && h("p", { class: "hint" }, "Tap a disc to change it, or the board to add one."),
      furtherActions(round, match, showsPhoto),
    ],
    dock,
  );
}

export function typeScreen(round, match) {
  const url = roundUrl(match.id, round.id);
  if (typed?.url !== url) {
    const known = round.reading || round.corrections.board_points;
    const points = round.sides.map((_, side) =>
      known && round.totals ? round.totals[side] - 20 * round.set_aside[side] : "",
    );
    typed = { url, points };
  }
  const field = (_, side) =>
    h(
      "li",
      {},
      h("label", { for: `points-${side}` }, sideLabel(round.sides, side)),
      h("input", {
        id: `points-${side}`,
        class: "total",
        type: "number",
        inputmode: "numeric",
        min: 0,
        max: MOST_POINTS,
        step: 5,
        placeholder: "0",
        value: String(typed.points[side]),
        oninput: (event) => {
          typed.points[side] = event.target.value;
          remember("typed", typed);
        },
      }),
      twentiesStepper(round, side),
    );
  const onsubmit = (event) => {
    event.preventDefault();
    play(round, { board_points: typed.points.map(Number) });
  };
  const onlyWinner = match.format.pays === "rank" && [
    h("h2", { class: "heading" }, "Or just say who won"),
    h(
      "div",
      { class: "choices" },
      round.sides.map((_, side) => button(sideLabel(round.sides, side), () => play(round, { winner: side }))),
      button("A tie", () => play(round, { winner: "tie" })),
    ),
  ];
  const isSent = unsentEdits(round).some((edit) => edit.status);
  return screen(
    { title: title(round, match), back: matchHash(match.id) },
    [
      h("h2", { class: "heading" }, "Points on the board, and 20s set aside"),
      h("form", { id: "typed", onsubmit }, h("ul", { class: "tallies card" }, round.sides.map(field))),
      onlyWinner,
    ],
    h(
      "button",
      { class: "primary", form: "typed", disabled: isSent },
      round.status === "open" ? "Add round" : "Save",
    ),
  );
}
