// The messages over a page: the connection, changes that are unsaved or were refused, and the last notice.

import { backend } from "../backend.js";
import { isOutboxVolatile, outbox } from "../data/outbox.js";
import { discardUnsent } from "../data/send.js";
import { notify, redraw, state } from "../data/state.js";
import { ownTable } from "../data/table-code.js";
import { summaryOf } from "../data/unsaved.js";
import { button, h } from "./view.js";

const MOST_NAMED = 4; // refused changes; more would cover the screen

function connectionProblem() {
  if (state.locked)
    return ownTable() ? "Ask the organiser for the table’s QR code." : "Scan the scorer’s QR code again.";
  return state.offline && backend.kind === "server" && "Reconnecting…";
}

function unsavedNotice(/** @type {Change[]} */ items) {
  const { message, isStorage } = state.sendProblem ?? {};
  const problem = isStorage ? message : connectionProblem() || message;
  const count = `${items.length} ${items.length > 1 ? "changes are" : "change is"} not saved yet.`;
  const discard = () => confirm("Give up the changes that are not saved?") && discardUnsent();
  return h(
    "p",
    { class: `trouble${problem ? "" : " delayed"}` },
    h(
      "span",
      {},
      [problem, count, isOutboxVolatile() && "Keep this page open."].filter(Boolean).join(" "),
      h("small", {}, summaryOf(items.at(-1))),
    ),
    isStorage && button("Discard", discard),
  );
}

function refusalNotice(refusals) {
  const summaries = refusals.slice(-MOST_NAMED).map(summaryOf);
  if (refusals.length > MOST_NAMED) summaries.push(`and ${refusals.length - MOST_NAMED} more`);
  const dismiss = () => ((state.refusals = []), redraw());
  return h(
    "p",
    { class: "refusal", role: "alert" },
    h("span", {}, h("b", {}, `Not saved: ${summaries.join("; ")}. `), refusals.at(-1).message),
    button("OK", dismiss),
  );
}

/** Goes first on a page. While it has the class `unsaved`, base.css marks the scores after it as provisional. */
export function notices() {
  const items = outbox();
  const { text, action } = state.notice ?? {};
  return h(
    "div",
    { class: `notices${items.length ? " unsaved" : ""}`, role: "status" },
    items.length ? unsavedNotice(items) : connectionProblem() && h("p", { class: "trouble" }, connectionProblem()),
    state.refusals.length > 0 && refusalNotice(state.refusals),
    text &&
      h(
        "p",
        { class: "notice", key: text },
        h("span", {}, text),
        action && button(action[0], () => (notify(), action[1]())),
      ),
  );
}
