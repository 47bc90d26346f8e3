// Starting a page, and keeping it in step with the scorer and with other screens.

import { backend, onBackendChange } from "../backend.js";
import { guardTaps, noteRedraw, redrawUnprompted } from "../shared/taps.js";
import { accept, forgetMatch, refreshAll, refreshClub, request } from "./cache.js";
import { claimAbandoned, outbox } from "./outbox.js";
import { flush } from "./send.js";
import { drawWith, redraw, state } from "./state.js";

const TABLE_NUMBER = /^\d{1,3}$/;

async function findLatest() {
  const reply = await request("GET", "v1/matches?limit=1").catch(() => null);
  state.latest ??= reply?.answer.matches?.[0]?.id;
  redraw();
}

const HANDLERS = {
  club: refreshClub,
  live: (status) => (state.live = status),
  camera: (status) => (status.state === "off" ? state.cameras.delete(status.id) : state.cameras.set(status.id, status)),
  match(match) {
    accept(match);
    state.latest = match.id;
  },
  deleted({ id }) {
    forgetMatch(id);
    if (state.latest !== id) return;
    state.latest = null;
    findLatest();
  },
};

function onconnection(connection) {
  if (connection === "open") {
    refreshAll();
    state.cameras.clear(); // a stream opens with every camera that there still is
  }
  Object.assign(state, { offline: connection !== "open", locked: connection === "locked" });
  redraw();
}

/** Draw with `render` whenever anything changes. `listeners` hear of further events by name. */
export function start(render, listeners = {}) {
  const handlers = { ...HANDLERS, ...listeners };
  const onevent = (name, data) => {
    if (!handlers[name]) return;
    handlers[name](data);
    if (outbox().length)
      redraw(); // most likely the news of this tab's own change
    else redrawUnprompted();
  };

  const address = new URL(location.href);
  address.searchParams.delete("token"); // it is in a cookie, as a table's code is
  if (!TABLE_NUMBER.test(address.searchParams.get("table"))) address.searchParams.delete("table");
  history.replaceState(history.state, "", address);
  drawWith(() => (render(), noteRedraw()));
  guardTaps();
  onBackendChange(redraw);
  backend.listen(onevent, onconnection);
  // Quick scores have no events, so another window's changes to one are fetched on coming back.
  addEventListener("focus", () => (refreshAll(), redraw()));
  claimAbandoned(() => (redraw(), flush()));
  redraw();
}
