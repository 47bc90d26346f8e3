// Paper first: a schedule or results that are typed, pasted from a spreadsheet, or in a CSV file.

import { accept, refreshClub } from "../data/cache.js";
import { sendNow } from "../data/send.js";
import { changeDraft, draftHere, isCurrent } from "../shared/draft.js";
import { labelled } from "../shared/fields.js";
import { link, screen } from "../shared/frame.js";
import { button, h, hint, problemNote } from "../shared/view.js";
import { eventHash, eventUrl } from "./data.js";

const MOST_FILE_BYTES = 2_000_000; // as the scorer's limit, so that a wrong file is not read whole
const EXAMPLE = "Game,Player 1,Player 2,Points 1,Points 2,20s 1,20s 2\n1,Ada,Bo,5,3,7,4\n2,Ada,Cy";
const UNASKED = { replace: false, new_people: false, question: null, report: null };
// By a refusal's code: what the organiser can answer, and the field that says so.
const QUESTIONS = {
  stale: ["Replace them with the sheet’s", "replace"],
  similar_name: ["They are different people", "new_people"],
};

let isSending = false;

async function readFile(/** @type {HTMLInputElement} */ input) {
  const [file] = input.files;
  if (!file) return;
  const bytes = file.size <= MOST_FILE_BYTES && (await file.arrayBuffer());
  input.value = ""; // so that the same file can be chosen again once it is corrected
  if (!bytes) return changeDraft({ ...UNASKED, problem: `${file.name} is over 2 MB. Is it the right file?` });
  try {
    changeDraft({ ...UNASKED, text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) });
  } catch {
    changeDraft({ ...UNASKED, problem: `Save ${file.name} as CSV UTF-8, or copy its cells and paste them here.` });
  }
}

async function send(/** @type {ClubEvent} */ event, draft) {
  if (isSending) return;
  if (!draft.text.trim()) return changeDraft({ problem: "Paste the cells, or choose a file, first." });
  const refused = (question) => (problem) => void (isCurrent(draft) && changeDraft({ problem, question }));
  const onrefusal = Object.fromEntries(
    ["bad_option", "conflict", ...Object.keys(QUESTIONS)].map((code) => [code, refused(code)]),
  );
  const { text, replace, new_people } = draft;
  isSending = true;
  changeDraft({ question: null, report: null });
  const answer = await sendNow("POST", `${eventUrl(event.id)}/import`, { text, replace, new_people }, onrefusal);
  isSending = false;
  if (answer) accept(answer.event);
  refreshClub();
  if (!isCurrent(draft)) return;
  changeDraft(
    answer ? { ...UNASKED, text: "", report: [answer.message, ...answer.notes] } : { problem: draft.problem },
  );
}

export function importScreen(/** @type {ClubEvent} */ event) {
  const draft = draftHere({ text: "", ...UNASKED });
  const cells = h("textarea", {
    rows: 8,
    wrap: "off",
    placeholder: EXAMPLE,
    spellcheck: false,
    readonly: isSending,
    value: draft.text,
    oninput: ({ target }) => changeDraft({ ...UNASKED, text: target.value }),
  });
  const [answer, field] = QUESTIONS[draft.question] ?? [];
  const agree = () => (changeDraft({ [field]: true }), send(event, draft));
  const report = draft.report && [
    h(
      "div",
      { role: "status" },
      draft.report.map((text) => h("p", {}, text)),
    ),
    h(
      "div",
      { class: "row" },
      link("Schedule", eventHash(event.id, "schedule")),
      link("Standings", eventHash(event.id, "standings")),
    ),
  ];
  return screen(
    { title: "Import a schedule or results", subtitle: event.name, back: eventHash(event.id, "more") },
    h(
      "div",
      { class: "stack" },
      report,
      problemNote(draft.problem && `${draft.problem} Nothing was imported.`),
      answer && button(answer, agree),
      labelled("Type the rows, or paste the cells with their headings", cells),
      labelled("Or choose a CSV file", h("input", { type: "file", onchange: ({ target }) => readFile(target) })),
      hint("A row for each game: Player 1, Player 2, Points 1, Points 2, 20s 1, 20s 2."),
      hint("Or a row for each player in each game: Name, Opponent, Points, 20s."),
      hint("Game, Table, Pool and Stage can be added. A schedule has Game and no points. Write a team as Ada & Bo."),
    ),
    button(isSending ? "Importing…" : "Import", () => send(event, draft), { class: "primary", disabled: isSending }),
  );
}
