// What a table's camera says of that table, for the organiser's screens and the TV.

/** @type {Partial<Record<Camera["health"], string>>} */
const FAULTS = {
  starting: "Starting",
  dropped_out: "Dropped out",
  ended: "Ended",
  stopped: "Stopped",
  no_board: "No board in view",
};
const FEWER_FRAMES = "The computer takes fewer frames, so more rounds may ask.";

/** The event's cameras by their tables. @param {Iterable<Camera>} cameras @param {ClubEvent} event */
export const camerasByTable = (cameras, event) =>
  new Map([...cameras].filter((camera) => camera.event === event.id).map((camera) => [camera.table, camera]));

/** Why a camera is not scoring the game at its table, in a few words, or null. `table` may be undefined. */
export function whyNotScoring(/** @type {Camera} */ camera, /** @type {Table} */ table) {
  if (FAULTS[camera.health]) return FAULTS[camera.health];
  if (!table?.match || table.result) return null;
  if (camera.state === "setup") return "Not watching";
  if (camera.match !== table.match) return "Watching something else";
  return camera.state === "paused" ? "Paused" : null;
}

/** The camera's `totals` and `twenties` of the table's round in play, or null unless they follow that play now. */
export function liveFigures(/** @type {Camera} */ camera, /** @type {Table} */ table) {
  if (!camera || !table.match || table.result || whyNotScoring(camera, table)) return null;
  const none = table.sides.map(() => 0);
  return { totals: camera.totals ?? none, twenties: camera.twenties ?? none };
}

/** `{title, detail, isFault}` of a camera, which may be undefined, at its `table`. */
export function healthOf(/** @type {Camera} */ camera, /** @type {Table} */ table = undefined) {
  if (!camera) return { title: "No camera", detail: null, isFault: false };
  const fault = whyNotScoring(camera, table);
  const placing = camera.placing.map(({ text }) => text).join(" ") || camera.advice[0];
  if (fault) return { title: fault, detail: camera.problem ?? placing, isFault: true };
  if (camera.health === "overloaded") return { title: "Overloaded", detail: FEWER_FRAMES, isFault: true };
  return { title: camera.state === "playing" ? "Scoring" : "Ready", detail: placing, isFault: false };
}

/** The tables, of any game, whose match waits for an answer, each as `{game, table}`. The earliest game is first. */
export const waitingTables = (/** @type {ClubEvent} */ event) =>
  event.games.flatMap((game) =>
    game.tables.filter(({ state }) => state === "waiting").map((table) => ({ game, table })),
  );
