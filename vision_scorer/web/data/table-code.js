// Whether this browser holds only a table's code, so that the screens offer no more than the code can do.

import { recall, remember } from "./storage.js";

const TABLE_ADDRESS = /^#\/table\/([\w-]+)\/(\d+)/;

/** `{event, table}` of the table last shown, when this browser is not the organiser's; otherwise null. */
export const ownTable = () => recall("table", null);

/** Take the scorer's word on who this is, from a table's view or its error. Only the organiser hears "not found". */
export function noteAccess(/** @type {Loaded<TableView>} */ { event, table, organiser, error }) {
  if (error && error.code !== "not_found") return;
  const own = organiser || error ? null : { event: event.id, table };
  if (JSON.stringify(own) !== JSON.stringify(ownTable())) remember("table", own);
}

/** Call before the token or the code is taken off the address. */
export function noteScannedCode() {
  const query = new URLSearchParams(location.search);
  const [, event, table] = TABLE_ADDRESS.exec(location.hash) ?? [];
  if (query.has("token")) remember("table", null);
  else if (query.has("table") && event) remember("table", { event, table: Number(table) });
}
