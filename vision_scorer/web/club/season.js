// The season: players ranked over the events between two dates.

import { clubAnswer } from "../data/cache.js";
import { download } from "../data/files.js";
import { redraw } from "../data/state.js";
import { recall, remember } from "../data/storage.js";
import { labelled, selectField, textInput } from "../shared/fields.js";
import { screen } from "../shared/frame.js";
import { rankingTable } from "../shared/lists.js";
import { counted } from "../shared/parts.js";
import { button, emptyNote, h, hint, problemNote } from "../shared/view.js";
import { CLUB_HASH } from "./data.js";

const SEASON = "v1/club/season";
const MEASURES = { points: "Points", points_per_game: "Points per game" };
const FIRST_CHOICES = { since: "", until: "", best: "", by: "points", match_format: "" };

const rounded = (number) => Number(number.toFixed(2));

function ranking(/** @type {Loaded<Api["season"]>} */ season, query) {
  if (!season?.standings?.length)
    return emptyNote(season ? (season.error?.message ?? "No event was played between those dates.") : "Loading…");
  /** @type {Column<(typeof season.standings)[number]>[]} */
  const columns = [
    ["Events", "Events played", (row) => row.events_played],
    ["Total", "Total", (row) => h("b", {}, rounded(row.total))],
  ];
  const scores = (row) => row.scores.map(({ score, counts }) => (counts ? `${rounded(score)}` : `(${rounded(score)})`));
  const save = (label, format) => button(label, () => download(`${SEASON}/export?format=${format}&${query}`));
  return [
    season.damaged.map(({ message }) => problemNote(message)),
    problemNote(season.left_out),
    rankingTable(season.standings, columns, scores),
    hint(
      `${counted(season.events.length, "event")}. Under each name is its score in each; one in brackets does not count.`,
    ),
    h("div", { class: "row exports" }, save("Save a page to publish", "page"), save("Season CSV", "csv")),
  ];
}

export function seasonScreen() {
  const chosen = recall("season", FIRST_CHOICES);
  const set = (name, value) => (remember("season", { ...recall("season", FIRST_CHOICES), [name]: value }), redraw());
  const input = (name, label, attributes) =>
    labelled(
      label,
      textInput(chosen[name], (typed) => set(name, typed), attributes),
    );
  const query = new URLSearchParams(Object.entries(chosen).filter(([, value]) => value));
  /** @type {Loaded<Api["season"]>} */
  const season = clubAnswer(`${SEASON}?${query}`);
  const formats = [...new Set([...(season?.match_formats ?? []), chosen.match_format])].filter(Boolean);
  const formatChoices = { "": "The commonest", ...Object.fromEntries(formats.map((name) => [name, name])), all: "All" };
  return screen({ title: "Season", back: CLUB_HASH }, [
    h(
      "div",
      { class: "season" },
      input("since", "From", { type: "date" }),
      input("until", "To", { type: "date" }),
      input("best", "Best events that count", { type: "number", inputmode: "numeric", min: 1, placeholder: "All" }),
      selectField("An event scores", MEASURES, chosen.by, (by) => set("by", by)),
      (formats.length > 1 || Boolean(chosen.match_format)) &&
        selectField("Format", formatChoices, chosen.match_format ?? "", (name) => set("match_format", name)),
    ),
    ranking(season, query),
  ]);
}
