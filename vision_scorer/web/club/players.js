// Check-in, leaving and returning, and the people that the club remembers.

import { clubAnswer } from "../data/cache.js";
import { sendNow } from "../data/send.js";
import { notify, state } from "../data/state.js";
import { changeDraft, draftHere, isCurrent } from "../shared/draft.js";
import { labelled, NAME_LENGTH, selectField, textInput } from "../shared/fields.js";
import { link, screen, unready } from "../shared/frame.js";
import { list, listRow } from "../shared/lists.js";
import { cameFrom, leaveFor } from "../shared/navigation.js";
import { byName, counted } from "../shared/parts.js";
import { button, emptyNote, h, heading, hint, icon, quietButton } from "../shared/view.js";
import { checkInPreview, needsALook } from "./check_in_preview.js";
import { CLUB_HASH, changeEvent, changeNow, dayText, eventHash, eventUrl, PEOPLE } from "./data.js";

const MOST_SUGGESTED = 24; // typing a few letters finds the others
const LAST_NAME = /[^\n,;&]*$/;
const PEOPLE_HASH = `${CLUB_HASH}/people`;

/** @returns {Loaded<Api["people"]>} */
const people = () => clubAnswer(PEOPLE);
const unaccented = (/** @type {string} */ name) => name.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const personHash = (id) => `${PEOPLE_HASH}/${id}`;
const checkIn = (/** @type {ClubEvent} */ event, names) => changeEvent(event, "POST", "players", { names });

const hasPlayed = (/** @type {ClubEvent} */ event, id) =>
  event.games
    .filter((game) => game.state !== "planned")
    .some((game) =>
      game.tables.some(({ sides }) => sides.some(({ players }) => players.some((each) => each.id === id))),
    );

/** Earlier players. One who is tapped keeps their place, so that nobody else comes under the finger. */
function suggestions(/** @type {ClubEvent} */ event, draft) {
  const typed = unaccented(LAST_NAME.exec(draft.text.slice(-NAME_LENGTH))[0].trim());
  const isIn = ({ id }) => event.players.some((player) => player.id === id);
  const earlierEvents = (person) => person.events - Number(isIn(person));
  const offered = (people()?.players ?? [])
    .filter((person) => (!isIn(person) || draft.tapped.includes(person.id)) && unaccented(person.name).includes(typed))
    .sort((one, other) => earlierEvents(other) - earlierEvents(one) || byName(one, other))
    .slice(0, MOST_SUGGESTED)
    .sort(byName);
  const choose = (person) => {
    const kept = draft.text.replace(LAST_NAME, "");
    if (event.settings.play === "teams")
      return changeDraft({ text: kept.endsWith("&") ? `${kept} ${person.name}\n` : `${kept}${person.name} & ` });
    changeDraft({ text: kept, tapped: [...draft.tapped, person.id] });
    checkIn(event, [person.name]);
  };
  const chip = (person) =>
    button([isIn(person) && icon("tick"), h("bdi", {}, person.name)], () => isIn(person) || choose(person), {
      key: person.id,
      "aria-pressed": isIn(person),
    });
  return offered.length > 0 && [heading("Played before"), h("div", { class: "chips" }, offered.map(chip))];
}

let isCheckingIn = false; // a second tap would find that the first tap's people are here already

/** Check in `names`, or else the typed list. That is shown first if it needs a look, or is read by a `column`. */
async function sendList(/** @type {ClubEvent} */ event, draft, { names = undefined, column = undefined } = {}) {
  if (isCheckingIn) return;
  isCheckingIn = true;
  try {
    const { text } = draft;
    if (!names) {
      const preview = await sendNow("POST", `${eventUrl(event.id)}/players/preview`, { names: text, column });
      if (!preview || !isCurrent(draft)) return;
      if (column || needsALook(preview)) return changeDraft({ preview, previewed: text });
      if (!preview.names.length) return notify("There is no name to check in. Type one on each line.");
    }
    const isIn = names?.length === 0 || (await checkIn(event, names ?? text));
    if (isIn && isCurrent(draft) && draft.text.startsWith(text))
      changeDraft({ text: draft.text.slice(text.length), preview: null });
  } finally {
    isCheckingIn = false;
  }
}

function checkInForm(/** @type {ClubEvent} */ event) {
  const draft = draftHere({ text: "", tapped: [], preview: null, previewed: "" });
  const preview =
    draft.preview &&
    draft.previewed === draft.text &&
    checkInPreview(
      draft.preview,
      (column) => sendList(event, draft, { column }),
      (names) => sendList(event, draft, { names }),
    );
  const onsubmit = (submission) => {
    submission.preventDefault();
    if (!draft.text.trim()) return notify("Type a name first.");
    if (state.notice) notify(); // the refusal of the list before it was corrected
    sendList(event, draft);
  };
  const isTeams = event.settings.play === "teams";
  const names = h("textarea", {
    rows: 3,
    placeholder: isTeams ? "Ada & Bo\nCy & Di" : "Type or paste them",
    autocapitalize: "words",
    spellcheck: false,
    value: draft.text,
    oninput: ({ target }) => changeDraft({ text: target.value }),
  });
  return h(
    "form",
    { class: "stack", onsubmit },
    labelled(isTeams ? "Teams, one on each line" : "Names, one on each line", names),
    preview || [h("button", {}, "Check in"), suggestions(event, draft)],
  );
}

/** @param {ClubEvent} event @param {ClubEvent["players"][number]} clubEvent */
function playerRow(event, { id, name, present, team, pool }) {
  const act = (label, onclick) => quietButton(label, onclick, { "aria-label": `${label}: ${name}` });
  const undo = () => changeEvent(event, "POST", "players/restore", { name });
  const remove = async () =>
    (await changeEvent(event, "DELETE", `players/${id}`)) &&
    notify(`Removed ${partner ? `${name} & ${partner.name}` : name}.`, ["Undo", undo]);
  const replace = () => {
    const kept = `The team keeps its results, and the season counts them for the newcomer instead of ${name}.`;
    const newcomer = prompt(`Who replaces ${name} as ${partner.name}’s partner? ${kept}`);
    if (newcomer) changeEvent(event, "POST", `players/${id}/replace`, { name: newcomer });
  };
  const partner = team && event.players.find((other) => other.team === team && other.id !== id);
  const notes = [
    !present && "Has left",
    partner && `With ${partner.name}`,
    event.settings.pools > 1 && event.stages.at(-1).pool_names[pool - 1],
  ];
  return h(
    "li",
    { class: present ? null : "absent", key: id },
    h(
      "a",
      { href: personHash(id) },
      h("span", { class: "what" }, h("bdi", {}, name), h("small", {}, notes.filter(Boolean).join(" · "))),
    ),
    !hasPlayed(event, id) && act("Remove", remove),
    partner && event.settings.play === "teams" && act("Replace", replace),
    (event.current_game || !present) &&
      act(present ? "Leave" : "Return", () => changeEvent(event, "PATCH", `players/${id}`, { present: !present })),
  );
}

export function playersTab(/** @type {ClubEvent} */ event) {
  const here = event.players.filter((player) => player.present).length;
  const gone = event.players.length - here;
  const roster = h(
    "section",
    { class: "stack" },
    heading(`${counted(here, "player")} here${gone ? `, ${gone} gone` : ""}`),
    event.players.length > 0 && [
      h(
        "ul",
        { class: "roster list card" },
        [...event.players].sort(byName).map((player) => playerRow(event, player)),
      ),
      hint("Tap a name to respell it. When someone comes or goes, the games not yet started are drawn again."),
    ],
  );
  const isDrawn = !event.current_game && event.games.length > 0;
  return {
    content: h("div", { class: "columns" }, checkInForm(event), roster),
    dock: isDrawn && button("See the draw", () => leaveFor(eventHash(event.id)), { class: "primary" }),
  };
}

export function peopleScreen() {
  const found = people();
  const row = ({ id, name, events, last_played: last }) =>
    listRow(personHash(id), name, [counted(events, "event"), last && `last on ${dayText(last)}`]);
  return (
    unready(found) ??
    screen(
      { title: "Club players", back: CLUB_HASH },
      found.players.length
        ? list([...found.players].sort(byName).map(row))
        : emptyNote("Players are remembered here once they have checked in."),
    )
  );
}

export function personScreen(/** @type {string} */ id) {
  const found = people();
  if (unready(found)) return unready(found);
  const [here, back] = [location.hash, cameFrom() ?? PEOPLE_HASH];
  const person = found.players.find((each) => each.id === id);
  if (!person) return screen({ title: "Player", back }, emptyNote("This player has been merged or removed."));
  const draft = draftHere({ name: person.name, into: "" });
  const others = Object.fromEntries(
    found.players
      .filter((each) => each !== person)
      .sort(byName)
      .map((each) => [each.id, each.name]),
  );
  const change = async (method, path, body) =>
    (await changeNow(method, `${PEOPLE}/${id}${path}`, body)) && location.hash === here && leaveFor(back);
  const rename = (event) => (event.preventDefault(), change("PATCH", "", { name: draft.name }));
  const merge = () =>
    confirm(`Give all of ${person.name}’s games to ${others[draft.into]}? This cannot be undone.`) &&
    change("POST", "/merge", { into: draft.into });
  const ontype = (name) => changeDraft({ name });
  return screen({ title: "Player", subtitle: person.name, back }, [
    h(
      "form",
      { class: "stack", onsubmit: rename },
      labelled("Name", textInput(draft.name, ontype, { required: true, maxlength: NAME_LENGTH })),
      h("button", { class: "primary" }, "Rename"),
    ),
    h("h2", { class: "heading" }, "Two spellings of one person"),
    selectField("The same person as", { "": "Choose a player", ...others }, draft.into, (into) =>
      changeDraft({ into }),
    ),
    button("Merge", merge, { disabled: !draft.into }),
    hint("The chosen player keeps their name and gains these games. This spelling will check them in too."),
  ]);
}

export const peopleLink = () => link("Club players", PEOPLE_HASH);
