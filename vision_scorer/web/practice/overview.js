// Before a practice: who is shooting, their trend, and the earlier practices.

import { fetched } from "../data/cache.js";
import { redraw } from "../data/state.js";
import { newId, recall, remember } from "../data/storage.js";
import { labelled, NAME_LENGTH, textInput } from "../shared/fields.js";
import { go, screen } from "../shared/frame.js";
import { damagedNotes, list, listRow } from "../shared/lists.js";
import { button, emptyNote, heading, problemNote, quietButton } from "../shared/view.js";
import { canWatch } from "../watch/camera.js";
import { change, deletePractice, PRACTICE_HASH, PRACTICES } from "./data.js";
import { useCamera } from "./shooting.js";
import { outOf, percent, trendCard } from "./trend.js";

const [PAGE, MOST_LISTED] = [10, 200];
const PLAYER_KEY = "practice.player";

let player = recall(PLAYER_KEY, ""); // as it was when typing stopped
let listed = PAGE;

async function start(/** @type {boolean} */ withCamera) {
  const body = { id: newId(), player: recall(PLAYER_KEY, "") };
  const answer = await change("POST", PRACTICES, body, "A new practice");
  if (!answer || location.hash !== PRACTICE_HASH) return;
  go(`${PRACTICE_HASH}/${answer.practice.id}`);
  if (withCamera) useCamera(answer.practice.id);
}

function nameField() {
  const onchange = ({ target }) => ((player = target.value), redraw());
  const attributes = { maxlength: NAME_LENGTH, autocapitalize: "words", placeholder: "As in your matches", onchange };
  const input = textInput(recall(PLAYER_KEY, ""), (typed) => remember(PLAYER_KEY, typed), attributes);
  return labelled("Your name", input);
}

function practiceRow(/** @type {Api["practices"]["practices"][number]} */ practice) {
  const started = new Date(practice.started).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const notes = [practice.player, outOf(practice.twenties), `best streak ${practice.best_streak}`];
  return listRow(`${PRACTICE_HASH}/${practice.id}`, started, notes, percent(practice.twenties));
}

export function overviewScreen() {
  /** @type {Loaded<Api["trend"]>} */
  const trend = fetched(`${PRACTICES}/trend?${new URLSearchParams({ player })}`);
  /** @type {Loaded<Api["practices"]>} */
  const found = fetched(`${PRACTICES}?limit=${listed}`);
  const showMore = () => ((listed = MOST_LISTED), redraw());
  return screen(
    { title: "Practice", back: "#/" },
    [
      nameField(),
      problemNote(trend?.error?.message ?? found?.error?.message),
      trend?.days?.length > 0 && trendCard(trend),
      trend?.days?.length === 0 && emptyNote("Shoot at an open 20. Your rate will show here, day by day."),
      damagedNotes(found?.damaged, (id) => confirm("Delete this practice for good?") && deletePractice(id)),
      found?.practices?.length > 0 && [heading("Practices"), list(found.practices.map(practiceRow))],
      found?.more && listed < MOST_LISTED && quietButton("Show more", showMore),
    ],
    canWatch()
      ? [
          button("Start with the camera", () => start(true), { class: "primary" }),
          quietButton("Start with taps", () => start(false)),
        ]
      : button("Start with taps", () => start(false), { class: "primary" }),
  );
}
