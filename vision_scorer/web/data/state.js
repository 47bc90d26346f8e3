// What the page knows, the notice on show, and drawing it all again.

const NOTICE_MS = 7000;
export const UNREACHABLE = "The scorer did not answer. Check the connection and try again.";

export const state = {
  matches: /** @type {Map<string, Match>} */ (new Map()),
  latest: null, // the id of the match that changed last
  live: /** @type {Camera} */ (null), // a server's first camera, or the app's only one
  cameras: /** @type {Map<string, ServerCamera>} */ (new Map()), // by id: those that this browser may hear of
  isFeeding: false, // this page is sending its own camera's frames to the scorer
  offline: false, // the event stream is down, so the screen may be behind
  locked: false,
  notice: /** @type {{text: string, action?: Action}} */ (null),
  sendProblem: /** @type {{message: string, isStorage?: boolean}} */ (null), // why the outbox is not moving
  refusals: /** @type {(Change & {message: string, code?: string})[]} */ ([]), // shown until they are dismissed
};

let draw = () => {};
let isDrawing = false;
let noticeTimer;

/** Draw the page. Drawing can itself fire an event that asks for another, which then follows it. */
export function redraw() {
  if (isDrawing) return queueMicrotask(redraw);
  isDrawing = true;
  try {
    draw();
  } finally {
    isDrawing = false;
  }
}

export const drawWith = (render) => (draw = render);

/** Show `text` for a few seconds. `action` is a button's label and its function. */
export function notify(/** @type {string} */ text = null, /** @type {Action} */ action = null) {
  state.notice = text ? { text, action } : null;
  clearTimeout(noticeTimer);
  if (text) noticeTimer = setTimeout(notify, NOTICE_MS);
  redraw();
}
