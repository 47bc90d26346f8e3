// The pages' one way to the scorer: here, over HTTP. The app lays its own backend.js over this file.

import { UNREACHABLE } from "./data/state.js";

const RECONNECT_MS = 1500;
const CLOCK_CHECK_MS = 2000;
const SLEEP_MS = 10000; // a gap between clock checks that no busy page explains
const SILENCE_MS = 25000; // over two of the server's heartbeats
const EVENT_NAMES = ["beat", "club", "live", "camera", "match", "deleted", "shot", "sunk", "practice"];

async function answered(path, options) {
  const response = await fetch(path, options);
  return { status: response.status, answer: await response.json() };
}

/** A successful response. Rejects with a message that can be shown. */
async function succeeded(path, options = {}) {
  const response = await fetch(path, options).catch(() => null);
  if (response?.ok) return response;
  const answer = await response?.json().catch(() => null);
  throw new Error(answer?.error?.message ?? UNREACHABLE);
}

function photoForm(/** @type {File} */ file, fields = {}) {
  const form = new FormData();
  form.append("image", file, file.name || "photo");
  for (const [name, values] of Object.entries(fields))
    for (const value of [values].flat()) if (value != null) form.append(name, value);
  return form;
}

export const backend = {
  kind: "server",

  /** @type {undefined | ((video: HTMLVideoElement) => () => void)} Only the app watches with the page's camera. */
  feedCamera: undefined,

  /** Resolves to `{status, answer}`, with JSON in and out. Rejects when the scorer cannot be reached. */
  request: (method, path, body, { signal = null } = {}) =>
    answered(path, {
      method,
      headers: body ? { "Content-Type": "application/json" } : {},
      body: body && JSON.stringify(body),
      signal,
    }),

  /** Resolves to `{status, answer, retryAfterS}`. `onprogress` hears of the share that has been sent, 0 to 1. */
  putPhoto: (path, file, fields, { signal = null, onprogress = null } = {}) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const request = new XMLHttpRequest(); // fetch does not report an upload's progress
      request.open("PUT", path);
      request.responseType = "json";
      request.upload.onprogress = (event) => onprogress?.(event.loaded / event.total);
      const fail = () => reject(new Error(UNREACHABLE));
      request.onerror = request.onabort = fail;
      request.onload = () => {
        const retryAfterS = Number(request.getResponseHeader("Retry-After")) || null;
        if (request.response) resolve({ status: request.status, answer: request.response, retryAfterS });
        else fail();
      };
      signal?.addEventListener("abort", () => request.abort());
      request.send(photoForm(file, fields));
    }),

  /** A picture, an export or the backup, as a File. Rejects with a message that can be shown. */
  async file(path, { signal = null } = {}) {
    const response = await succeeded(path, { signal });
    const [, name = "picture.jpg"] = /filename="(.+)"/.exec(response.headers.get("Content-Disposition")) ?? [];
    const blob = await response.blob().catch(() => Promise.reject(new Error(UNREACHABLE)));
    return new File([blob], name, { type: blob.type });
  },

  /** Post raw bytes. Resolves to `{status, answer}`. */
  sendFile: (path, blob, { signal = null } = {}) =>
    answered(path, { method: "POST", headers: { "Content-Type": "application/octet-stream" }, body: blob, signal }),

  /** For a photo that the browser cannot show: `{blob, size}`, an upright copy and the photo's full size. */
  async preview(file) {
    const response = await succeeded("v1/preview", { method: "POST", body: photoForm(file) });
    const { size, jpeg_base64: text } = await response.json();
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    return { blob: new Blob([bytes], { type: "image/jpeg" }), size };
  },

  /** `onevent(name, data)` hears each event, and `onconnection` hears "open", "lost" or "locked". */
  listen(onevent, onconnection) {
    let source, timer;
    const reconnectIn = (delayMs, reconnect = connect) => {
      clearTimeout(timer);
      timer = setTimeout(reconnect, delayMs);
    };
    const expectEvents = () => reconnectIn(SILENCE_MS, () => (onconnection("lost"), connect()));

    function connect() {
      const isFirst = !source;
      source?.close();
      clearTimeout(timer);
      // A browser allows six connections to a server, so a tab out of sight gives its own up.
      if (document.hidden && !isFirst) return;
      expectEvents();
      const opened = (source = new EventSource("v1/events"));
      opened.onopen = () => onconnection("open");
      opened.onerror = async () => {
        const wasRefused = opened.readyState === EventSource.CLOSED;
        opened.close();
        reconnectIn(RECONNECT_MS);
        const reason = wasRefused && (await fetch("v1/live").catch(() => null));
        if (source === opened) onconnection(reason?.status === 401 ? "locked" : "lost");
      };
      for (const name of EVENT_NAMES) {
        opened.addEventListener(name, (event) => {
          expectEvents();
          onevent(name, JSON.parse(event.data));
        });
      }
    }

    document.addEventListener("visibilitychange", connect);
    addEventListener("online", connect);
    // Timers stand still while a device sleeps, and its connection may be dead on waking without a sign.
    let checkedAt = Date.now();
    setInterval(() => {
      if (Date.now() - checkedAt > SLEEP_MS) connect();
      checkedAt = Date.now();
    }, CLOCK_CHECK_MS);
    connect();
  },
};

/** Nodes that a backend adds: banners on every screen, and entries on the home screen. */
export const extras = { banners: (_backUpButton) => [], settings: () => [] };

/** Call `redraw` whenever the extras change. The server has none. */
export function onBackendChange(_redraw) {}
