// The last screen: every match with its result, and what can be made of them.

import { counted, names } from "../shared/parts.js";
import { button, h } from "../shared/view.js";
import { openForm } from "./actions.js";
import { command, desk } from "./data.js";
import { openSteps, SUMMARY, show, steps } from "./steps.js";

function matchRow(/** @type {DeskStep} */ step) {
  const name = () => (show(step.id), openForm({ kind: "name", step, returnTo: SUMMARY }));
  return h(
    "tr",
    { key: step.id },
    h("td", {}, h("a", { href: `#${step.id}` }, h("bdi", {}, step.title))),
    h("td", {}, h("bdi", {}, names(step))),
    h("td", { class: "score" }, step.score),
    h("td", { class: "soft" }, step.status),
    h(
      "td",
      {},
      step.actions.includes("name") && button("Name", name, { class: "quiet", "aria-label": `Name ${step.title}` }),
    ),
  );
}

function publishCard() {
  const { share, files, problem, is_outdated } = desk.status.publishing;
  const isRunning = share !== null;
  return h(
    "section",
    { class: "card", "aria-label": "Videos" },
    h("h2", {}, "Videos"),
    h(
      "p",
      { class: "soft" },
      `One for each match, with its score, chapters and subtitles, in ${desk.status.folder}/matches.`,
    ),
    button("Publish", () => command("publish"), { class: "primary", disabled: isRunning }),
    openSteps().length > 0 && h("p", { class: "soft" }, "Whatever is still in doubt is published as it was read."),
    isRunning && h("p", {}, h("progress", { value: share }), " You can go on working meanwhile."),
    problem && h("p", { class: "warning", role: "alert" }, problem),
    is_outdated && h("p", { class: "warning" }, "The results have changed since. Publish again."),
    h(
      "ul",
      { class: "files" },
      files.map((name) =>
        h(
          "li",
          {},
          h("a", { href: `v1/desk/published?${new URLSearchParams({ name })}`, target: "_blank" }, h("bdi", {}, name)),
        ),
      ),
    ),
  );
}

const clubCard = () =>
  h(
    "section",
    { class: "card", "aria-label": "The club" },
    h("h2", {}, "The club"),
    h("p", { class: "soft" }, "Count the named matches in their players’ history. None is added twice."),
    button("Add to the club’s database", () => command("club")),
    h(
      "ul",
      { class: "files", role: "status" },
      desk.status.club.map((line) => h("li", {}, line)),
    ),
  );

export function summary() {
  const open = openSteps();
  const matches = steps().filter((step) => step.kind === "match" && step.counts);
  const { notes } = desk.status;
  return h(
    "main",
    { class: "summary" },
    h(
      "div",
      { class: "verdict" },
      h("h2", {}, open.length ? `${counted(open.length, "doubt")} still open` : "Nothing is in doubt"),
      open.length > 0 && button("Go to the first", () => show(open[0].id), { class: "primary" }),
    ),
    h("div", { class: "finish" }, publishCard(), clubCard()),
    h("table", { class: "card matches", "aria-label": "Matches" }, matches.map(matchRow)),
    notes.length > 0 &&
      h(
        "section",
        { class: "card" },
        h("h2", {}, "Notes"),
        h(
          "ul",
          { class: "files" },
          notes.map((note) => h("li", {}, note)),
        ),
      ),
  );
}
