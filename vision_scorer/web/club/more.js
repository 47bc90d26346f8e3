// The rest of an event: its settings, the room's screens, printing and exports.

import { backend } from "../backend.js";
import { clubAnswer } from "../data/cache.js";
import { download } from "../data/files.js";
import { notify } from "../data/state.js";
import { labelled } from "../shared/fields.js";
import { link } from "../shared/frame.js";
import { leaveFor } from "../shared/navigation.js";
import { button, h, heading, hint } from "../shared/view.js";
import { CLUB_HASH, changeEvent, eventHash, eventUrl } from "./data.js";
import { exportUrl, importLink, pageLink, printLink } from "./parts.js";

const group = (title, ...content) => h("section", { class: "stack", key: title }, heading(title), content);

function roomSection(/** @type {ClubEvent} */ event) {
  const url = `${eventUrl(event.id)}/codes`;
  const codes = clubAnswer(url);
  const renew = async () => {
    if (!confirm("Make new codes? The printed ones and the TV’s link will stop working.")) return;
    if (await changeEvent(event, "POST", "codes")) notify("The old codes no longer work. Print the new ones.");
  };
  const address = h("input", { readonly: true, value: codes?.room ?? "", onfocus: ({ target }) => target.select() });
  return group(
    "Tables and TV",
    pageLink("Print the tables’ QR codes", `${url}/page`),
    hint(codes?.advice ?? codes?.error?.message ?? "A table’s code can score that table, and nothing else."),
    pageLink("Open the TV page", `room#${event.id}`),
    labelled("The link for a TV, which can change nothing", address),
    button("The camera scores: choose tables", () => leaveFor(eventHash(event.id, "tables"))),
    button("Make new codes", renew),
  );
}

export function moreTab(/** @type {ClubEvent} */ event) {
  const save = (label, format) => button(label, () => download(exportUrl(event, format)));
  const erase = async () => {
    if (!confirm(`Delete ${event.name}, with its draw, cards and standings, for good?`)) return;
    const deleted = await changeEvent(event, "DELETE", "");
    if (deleted) leaveFor(CLUB_HASH), notify(deleted.message);
  };
  const sections = [
    backend.kind === "server" && roomSection(event),
    group(
      "On paper",
      h(
        "div",
        { class: "row" },
        printLink("Print cards", exportUrl(event, "cards")),
        printLink("Print the schedule", exportUrl(event, "schedule-page")),
      ),
      backend.kind !== "server" && hint("Each is saved as a page. Open the saved file to print it."),
      importLink(event),
    ),
    group(
      "Results, as a file",
      save("Save a page to publish", "page"),
      h(
        "div",
        { class: "row exports" },
        save("Standings CSV", "standings"),
        save("Results CSV", "results"),
        save("Schedule CSV", "schedule"),
      ),
    ),
    group(
      "This event",
      link("Settings", eventHash(event.id, "settings")),
      button("Delete this event", erase, { class: "danger" }),
    ),
  ];
  return { content: h("div", { class: "columns even" }, sections) };
}
