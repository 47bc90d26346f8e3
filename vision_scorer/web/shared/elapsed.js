// A stopwatch that runs on while the device sleeps. performance.now() stops then, and the date can be set back.

const LEAST_SLEEP_MS = 1000; // the two clocks drift apart by less between readings

let lastOffsetMs = Date.now() - performance.now();
let sleptMs = 0;

/** Milliseconds since the page opened. It never steps back. */
export function elapsedMs() {
  const awakeMs = performance.now();
  const offsetMs = Date.now() - awakeMs;
  if (offsetMs - lastOffsetMs > LEAST_SLEEP_MS) sleptMs += offsetMs - lastOffsetMs;
  lastOffsetMs = offsetMs;
  return awakeMs + sleptMs;
}
