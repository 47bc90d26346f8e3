// The page's link to the server: what it knows, the changes that it has yet to send, and the event stream.

import { backend, onBackendChange } from "./backend.js";

const RETRY_MS = 1500;
const REQUEST_PATIENCE_MS = 15000;
const NOTICE_MS = 7000;

export const state = {
  matches: new Map(),
  latest: null,
  live: null,
  offline: false,
  locked: false,
  notice: null,
};

const resources = new Map();
const unsaved = new Map(); // stands in for a browser that refuses to store anything
const waiters = new Map();
let draw = () => {};
let connections = 0;
let changes = 0;
let isSending = false;
let noticeTimer;

export const redraw = () => draw();

export function recall(key, fallback) {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(`crokinole.1.${key}`)) ?? fallback;
  } catch {
    return fallback;
  }
}

export function remember(key, value) {
  try {
    localStorage.setItem(`crokinole.1.${key}`, JSON.stringify(value));
  } catch {
    unsaved.set(key, value);
  }
}

/** A random UUID. The browser's own maker of them is missing on plain HTTP. */
export const newId = () =>
  "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () =>
    (crypto.getRandomValues(new Uint8Array(1))[0] % 16).toString(16),
  );

export function notify(text, action) {
  state.notice = text ? { text, action } : null;
  clearTimeout(noticeTimer);
  if (text) noticeTimer = setTimeout(notify, NOTICE_MS);
  redraw();
}

export const matchUrl = (id) => `v1/matches/${id}`;
export const roundUrl = (matchId, id) => `${matchUrl(matchId)}/rounds/${id}`;

/** Take in any of the server's answers. An older revision never replaces a newer one. */
export function accept(answer) {
  const match = answer.revision ? answer : answer.match;
  if (match?.revision > (state.matches.get(match?.id)?.revision ?? 0)) {
    state.matches.set(match.id, match);
    changes += 1;
  }
  if (answer.round) {
    const version = `${connections}:${match?.revision}`;
    resources.set(roundUrl(answer.round.match, answer.round.id), { version, answer });
  }
}

/** The last answer from `url`, which is asked for again whenever `version` changes. */
function resource(url, version) {
  const known = resources.get(url);
  if (known?.version !== `${connections}:${version}`) {
    const entry = { version: `${connections}:${version}`, answer: known?.answer };
    resources.set(url, entry);
    request("GET", url).then(
      ({ answer }) => {
        if (resources.get(url) !== entry) return;
        entry.answer = answer;
        accept(answer);
        redraw();
      },
      () => setTimeout(() => ((entry.version = null), redraw()), RETRY_MS),
    );
  }
  return resources.get(url).answer;
}

export const fetched = (url) => resource(url, changes);
export const formats = () => resource("v1/matches/formats", 0);

/** A match, an object with an `error`, or undefined while it loads. */
export function matchOf(id) {
  const answer = resource(matchUrl(id), 0);
  return answer?.error ? answer : state.matches.get(id);
}

export function roundOf(matchId, id) {
  const match = state.matches.get(matchId);
  if (match?.open_round?.id === id) return match.open_round;
  const answer = resource(roundUrl(matchId, id), match?.revision);
  return answer?.round ?? answer;
}

async function request(method, url, body) {
  const signal = backend.kind === "server" ? AbortSignal.timeout?.(REQUEST_PATIENCE_MS) : undefined;
  const { status, answer } = await backend.request(method, url, body, { signal });
  if (state.locked !== (status === 401)) {
    state.locked = !state.locked;
    redraw();
  }
  if ([401, 502, 503, 504].includes(status)) throw new Error("Worth another try");
  return { ok: status < 300, answer };
}

export const outbox = () => recall("outbox", []);

/**
 * Send a change, in its turn, until the server has answered: across dropped connections and reloads.
 * Resolves to the answer, or to null when the server refuses, which the user is told.
 */
export function send(method, url, body) {
  const id = newId();
  remember("outbox", [...outbox(), { id, method, url, body }]);
  redraw();
  flush();
  return new Promise((resolve) => waiters.set(id, resolve));
}

async function flush() {
  if (isSending) return;
  isSending = true;
  for (let item; (item = outbox()[0]);) {
    let result;
    try {
      result = await request(item.method, item.url, item.body);
    } catch {
      state.offline = true;
      redraw();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    }
    state.offline = false;
    remember(
      "outbox",
      outbox().filter((other) => other.id !== item.id),
    );
    if (result.ok) accept(result.answer);
    else notify(result.answer.error?.message ?? "The scorer refused that change.");
    waiters.get(item.id)?.(result.ok ? result.answer : null);
    waiters.delete(item.id);
    redraw();
  }
  isSending = false;
}

/** Send what only makes sense now, such as End round. It is never kept for later. */
export async function sendNow(method, url, body) {
  try {
    const { ok, answer } = await request(method, url, body);
    if (ok) return answer;
    notify(answer.error.message);
  } catch {
    notify("The scorer did not answer. Check the connection and try again.");
  }
  return null;
}

/** Start drawing, and keep in step with the server. `listeners` hear of further events by name. */
export function start(render, listeners = {}) {
  const handlers = {
    live: (status) => (state.live = status),
    match(match) {
      accept(match);
      state.latest = match.id;
    },
    deleted({ id }) {
      state.matches.delete(id);
      resources.delete(matchUrl(id));
      state.latest = null;
      changes += 1;
      request("GET", "v1/matches?limit=1").then(
        ({ answer }) => ((state.latest ??= answer.matches?.[0]?.id), redraw()),
        () => {},
      );
    },
    ...listeners,
  };
  const onconnection = (connection) => {
    if (connection === "open") connections += 1;
    Object.assign(state, { offline: connection !== "open", locked: connection === "locked" });
    redraw();
  };

  const address = new URL(location.href);
  address.searchParams.delete("token"); // it is in a cookie now, and need not be on show
  history.replaceState(history.state, "", address);
  draw = render;
  onBackendChange(redraw);
  backend.listen((name, data) => (handlers[name]?.(data), redraw()), onconnection);
  flush();
  redraw();
}
