// Setting up an event's next stage, with a view of who goes to which pool.

import { clubPreview } from "../data/cache.js";
import { changeDraft, draftHere } from "../shared/draft.js";
import { NAME_LENGTH, select } from "../shared/fields.js";
import { link, screen } from "../shared/frame.js";
import { list } from "../shared/lists.js";
import { counted } from "../shared/parts.js";
import { button, emptyNote, h, heading, hint, problemNote } from "../shared/view.js";
import { changeEvent, eventHash, eventUrl, hasStageStarted, stageHash } from "./data.js";
import { tickBox } from "./parts.js";
import { NO_CHOICES, tieBreakNotes, tieBreaksOf, tieForms } from "./rulings.js";
import { formScreen, settingControls, withPools } from "./settings.js";

/** The way to the next stage or, until the last one has started, to changing that. */
export function stageSection(/** @type {ClubEvent} */ event) {
  if (event.playoff) return null;
  const { number, name } = event.stages.at(-1);
  const kind = number === 1 && event.settings.pools > 1 ? "" : "quiet"; // the usual step after morning pools
  if (hasStageStarted(event)) return link("Regroup for another stage", stageHash(event, number + 1), kind);
  const cancel = () => confirm(`Cancel ${name}?`) && changeEvent(event, "DELETE", `stages/${number}`);
  return [
    link("Change this stage", stageHash(event, number)),
    button("Cancel this stage", cancel, { class: "danger", "data-subject": number }),
  ];
}

/** Whether a stage's pools hold fewer than were there to go on. @param {Stage} before @param {Stage} stage */
function isCutDown({ standings, settings }, { sizes }) {
  const people = standings.rows.filter((row) => row.present && row.pool !== 0).length;
  return sizes.reduce((sum, size) => sum + size, 0) < people / (settings.play === "teams" ? 2 : 1);
}

/** A stage that exists opens as it was set up. A new one follows the stage `before` it. */
function firstDraft(/** @type {Stage} */ before, /** @type {Stage | undefined} */ stage) {
  const { play, pairing, pools, games, format, rounds, minutes, tables } = (stage ?? before).settings;
  const values = {
    ...{ play, pools, games, format, rounds, minutes, tables },
    name: stage?.name ?? "",
    pairing: stage ? pairing : play === "partners" ? "rotating" : "round-robin",
    size: stage && isCutDown(before, stage) ? stage.sizes[0] : null,
  };
  const moves = stage?.moves ?? {};
  return { values, carry: stage?.carry ?? false, moves, isNew: !stage, ...NO_CHOICES };
}

function requestBody(draft, /** @type {boolean} */ isEarly) {
  const { play: _, size, pools, name, ...settings } = withPools(draft.values);
  const count = Math.min(Math.max(Math.trunc(pools), 1), 99); // whatever has been typed so far
  return {
    ...settings,
    ...(size ? { sizes: Array(count).fill(size) } : { pools: count }),
    ...(name.trim() && { name }),
    carry: draft.carry,
    moves: Object.fromEntries(Object.entries(draft.moves).filter(([, pool]) => pool <= count)),
    tie_breaks: tieBreaksOf(draft),
    cut_short: isEarly,
  };
}

function poolLists(/** @type {Api["stagePreview"]["pools"]} */ pools, /** @type {Stage} */ before, draft) {
  const places = { ...Object.fromEntries(pools.map(({ pool, name }) => [pool, name])), 0: "Sits out" };
  const row = (pool, { id, name, from_pool: from, rank, points, moved }) => {
    const notes = [before.pool_names[from - 1], rank && `rank ${rank}`, counted(points, "point"), moved && "moved"];
    const move = (to) => changeDraft({ moves: { ...draft.moves, [id]: Number(to) } });
    return h(
      "li",
      { key: id },
      h("span", { class: "what" }, h("bdi", {}, name), h("small", {}, notes.filter(Boolean).join(" · "))),
      select(places, draft.moves[id] in places ? draft.moves[id] : pool, move, { "aria-label": `Pool for ${name}` }),
    );
  };
  const section = ({ pool, name, entrants }) =>
    h(
      "section",
      { class: "stack entrants", key: pool },
      heading(`${name} · ${entrants.length}`),
      list(entrants.map((entrant) => row(pool, entrant))),
    );
  return h("div", { class: "stack pools" }, h("h2", {}, "Who goes where"), pools.map(section));
}

/** The form for stage `number`. Its address has the number, so sending it twice, or from two tabs, adds one stage. */
export function stageScreen(/** @type {ClubEvent} */ event, /** @type {number} */ number) {
  const [before, stage] = [event.stages[number - 2], event.stages[number - 1]];
  const bar = { title: `Stage ${number}`, subtitle: event.name, back: eventHash(event.id, "standings") };
  if (!before) return screen(bar, emptyNote("That stage cannot be set up yet."));
  if (stage && (number < event.stages.length || hasStageStarted(event)))
    return screen(bar, emptyNote("This stage has started. To change it, take back its games first."));
  const draft = draftHere(firstDraft(before, stage));
  const cuts = String([draft.values.pairing, draft.values.pools, draft.values.size]);
  if (draft.cuts !== cuts) Object.assign(draft, NO_CHOICES, { cuts }); // other cuts have other ties
  const isEarly = !stage && event.game_count > event.current_game;
  const body = requestBody(draft, isEarly || Boolean(stage));
  /** @type {Loaded<Api["stagePreview"]>} */
  const preview = clubPreview(`${eventUrl(event.id)}/stages/${number}`, body);
  const isSecond = Boolean(draft.isNew && stage && !draft.isSending);
  const ties = (!event.missing_results.length && preview?.ties) || []; // until then they may not last
  const fields = () => {
    const { input, number: count, draw, format } = settingControls(draft.values);
    return [
      isSecond && problemNote("Meanwhile this stage was set up on another screen. Saving replaces that."),
      draw(),
      tickBox("Carry the points over", draft.carry, (carry) => changeDraft({ carry })),
      h(
        "details",
        {},
        h("summary", {}, "More settings"),
        input("name", "Name", { maxlength: NAME_LENGTH, placeholder: `Stage ${number}` }),
        count("size", draft.values.pairing === "round-robin" ? "How many in each pool" : "How many go on", "Everyone"),
        format(),
      ),
      !ties.length && problemNote(preview?.error?.message ?? preview?.problem),
      tieBreakNotes(stage?.tie_breaks ?? []),
      tieForms(ties, draft),
      preview ? preview.pools && poolLists(preview.pools, before, draft) : hint("Loading…"),
    ];
  };
  return formScreen(bar, fields, "Draw this stage", async () => {
    if (ties.length) return document.querySelector(".ruling").scrollIntoView({ block: "center" });
    if (isSecond && !confirm("Replace the stage that was set up on another screen?")) return;
    if (isEarly && !confirm(`${before.name} has games left. Drop them, and go by the standings as they are?`)) return;
    draft.isSending = true;
    draft.isSending = Boolean(await changeEvent(event, "PUT", `stages/${number}`, body));
    return draft.isSending && eventHash(event.id);
  });
}
