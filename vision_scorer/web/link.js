export { accept, fetched, formats, matchOf, matchUrl, roundOf, roundUrl } from "./cache.js";
export { outbox } from "./outbox.js";
export { send, sendNow } from "./send.js";
export { start } from "./start.js";
export { notify, redraw, state } from "./state.js";
export { newId, recall, remember } from "./storage.js";
