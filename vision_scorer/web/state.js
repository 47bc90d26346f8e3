// What the page knows, the notice on show, and drawing it all again.

const NOTICE_MS = 7000;

export const state = {
  matches: new Map(),
  latest: null, // the id of the match that changed last
  live: null,
  offline: false, // the event stream is down, so the screen may be behind
  locked: false,
  notice: null,
  sendProblem: null, // why the outbox is not moving: {message, isStorage}
  refusals: [], // changes that the scorer turned down, shown until they are dismissed, each with its `message`
};

let draw = () => {};
let noticeTimer;

export const redraw = () => draw();
export const drawWith = (render) => (draw = render);

/** Show `text` for a few seconds. `action` is a button's label and its function. */
export function notify(text, action) {
  state.notice = text ? { text, action } : null;
  clearTimeout(noticeTimer);
  if (text) noticeTimer = setTimeout(notify, NOTICE_MS);
  redraw();
}
