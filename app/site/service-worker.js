// Serves one version of the site from the phone's storage. Every file is checked against its hash before it
// is stored or served, so neither the host nor an HTTP cache can slip in a file of another version.
// The build puts `BUILD` before this text: {version, policy, files: {path: {sha256, bytes, type, isPage}}},
// where `isPage` marks the small files that the pages need in order to show.

const SCOPE = registration.scope;
const CACHE_NAME = `crokinole files ${SCOPE}`; // every version's, stored by hash, so an update shares files
const COMPLETE_KEY = `${SCOPE}stored/complete`; // there once some version has been stored whole
const FILES = new Map(Object.entries(BUILD.files).map(([path, file]) => [path, { path, ...file }]));
const STALL_MS = 30_000; // a download that is silent for this long has lost its connection
const CHECKPOINT_MS = 5000; // how much of a download a closed tab can lose
const RETRY_MS = 2000;
const RETRY_CHANGED_MS = 120_000; // a wrong file mostly stays wrong, and each try costs its whole download
const WAIT_FOR_CONNECTION_MS = 240_000; // browsers end a request to a service worker after five minutes

const fileKey = (file) => `${SCOPE}${file.path}?sha256=${file.sha256}`;
const partKey = (file) => `${fileKey(file)}.part`;
const receivedBytes = new Map(); // by hash, for the files that are not whole yet
const changedAtMs = new Map(); // by hash: when the host last sent other bytes
const requested = new Set(); // downloads that a page is waiting for
let downloading = null;
let problem = null; // why the last download failed: "connection", "changed" or "storage"

// The types are the build's, because many hosts know neither .mjs nor .wasm. A worker takes its policy from
// these headers, and not from its page. A page carries its own policy, and the worker's would bar its photos.
function responseWith(body, file) {
  const policy = file.type.startsWith("text/html") ? {} : { "Content-Security-Policy": BUILD.policy };
  return new Response(body, { headers: { "Content-Type": file.type, "Content-Length": file.bytes, ...policy } });
}
const failure = (kind) => Object.assign(new Error(`The app's download failed: ${kind}`), { kind });
const pause = (delayMs) => new Promise((resolve) => setTimeout(resolve, delayMs));

function fileAt(url) {
  const { origin, pathname } = new URL(url);
  const address = origin + pathname;
  return address.startsWith(SCOPE) ? FILES.get(address.slice(SCOPE.length) || "index.html") : undefined;
}

async function matchesHash(blob, file) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await blob.arrayBuffer()));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("") === file.sha256;
}

/** The host's bytes for `file`, continuing from `part` where the host allows. Saves its progress in `cache`. */
async function receive(file, part, cache) {
  const stall = new AbortController();
  let chunks = [part];
  let savedAtMs = Date.now();
  let timer;
  const expectBytes = () => {
    clearTimeout(timer);
    timer = setTimeout(() => stall.abort(), STALL_MS);
  };
  // With no room for the part, the download only starts again from its beginning.
  const savePart = () => cache.put(partKey(file), new Response(new Blob(chunks))).catch(() => {});
  try {
    expectBytes();
    // The query gets past a CDN's copy of an older version.
    const response = await fetch(fileKey(file), {
      cache: "no-store",
      headers: part.size ? { Range: `bytes=${part.size}-` } : {},
      signal: stall.signal,
    });
    if ([404, 410, 416].includes(response.status)) return new Blob();
    if (!response.ok) throw failure("connection");
    if (response.status !== 206) chunks = [];
    let bytes = chunks.length ? part.size : 0;
    const reader = response.body.getReader();
    for (let chunk; (chunk = (await reader.read()).value); ) {
      expectBytes();
      problem = null;
      chunks.push(chunk);
      receivedBytes.set(file.sha256, (bytes += chunk.length));
      if (Date.now() - savedAtMs > CHECKPOINT_MS) {
        await savePart();
        savedAtMs = Date.now();
      }
    }
    return new Blob(chunks);
  } catch {
    if (new Blob(chunks).size > part.size) await savePart();
    throw failure("connection");
  } finally {
    clearTimeout(timer);
  }
}

/** The checked bytes of `file` from the host. Rejects with kind "connection", or "changed" for other bytes. */
async function download(file, cache) {
  if (Date.now() - changedAtMs.get(file.sha256) < RETRY_CHANGED_MS) throw failure("changed");
  const part = (await (await cache.match(partKey(file)))?.blob()) ?? new Blob();
  const blob = await receive(file, part, cache);
  const isRight = await matchesHash(blob, file);
  await cache.delete(partKey(file));
  if (isRight) return blob;
  receivedBytes.delete(file.sha256);
  if (part.size) return download(file, cache);
  changedAtMs.set(file.sha256, Date.now());
  throw failure("changed");
}

/** Resolves to `{response, isStored}`, downloading `file` if need be. The lock lets all who ask share one download. */
async function obtain(file) {
  const cache = await caches.open(CACHE_NAME);
  const stored = await cache.match(fileKey(file));
  if (stored) return { response: stored, isStored: true };
  return navigator.locks.request(fileKey(file), async () => {
    const storedMeanwhile = await cache.match(fileKey(file));
    if (storedMeanwhile) return { response: storedMeanwhile, isStored: true };
    const body = await download(file, cache);
    const isStored = await cache.put(fileKey(file), responseWith(body, file)).then(
      () => true,
      () => false,
    );
    if (!isStored) receivedBytes.delete(file.sha256);
    return { response: responseWith(body, file), isStored };
  });
}

async function store(file) {
  if (!(await obtain(file)).isStored) throw failure("storage");
}

async function missingFiles() {
  const keys = new Set((await (await caches.open(CACHE_NAME)).keys()).map((request) => request.url));
  return [...FILES.values()].filter((file) => !keys.has(fileKey(file)));
}

/** Store what is missing, smallest first, giving way to the files that a page is waiting for. */
async function storeMissing() {
  for (const file of (await missingFiles()).sort((one, other) => one.bytes - other.bytes)) {
    while (requested.size) await Promise.allSettled(requested);
    await store(file);
  }
  await (await caches.open(CACHE_NAME)).put(COMPLETE_KEY, new Response());
}

/** The pages' files first. An update of a whole version stores everything, so that it too works offline. */
async function install() {
  await Promise.all([...FILES.values()].filter((file) => file.isPage).map(store));
  if (registration.active && (await caches.match(COMPLETE_KEY, { cacheName: CACHE_NAME }))) await storeMissing();
}

async function deleteOtherVersions() {
  const cache = await caches.open(CACHE_NAME);
  const wanted = new Set([COMPLETE_KEY, ...[...FILES.values()].flatMap((file) => [fileKey(file), partKey(file)])]);
  for (const request of await cache.keys()) {
    if (registration.installing || registration.waiting) return; // a newer version is using the cache
    if (!wanted.has(request.url)) await cache.delete(request);
  }
}

/** Like `obtain`, but waits out a dropped connection, so that the scorer goes on loading when it is back. */
async function obtainWhenConnected(file, waitMs) {
  const untilMs = Date.now() + waitMs;
  for (;;) {
    try {
      return await obtain(file);
    } catch (error) {
      problem = error.kind ?? "storage";
      if (problem !== "connection" || Date.now() >= untilMs) throw error;
      await pause(RETRY_MS);
    }
  }
}

/** What shows when the browser has deleted the stored page, and the host cannot supply this version's. */
function missingPage() {
  registration.update().catch(() => {});
  registration.waiting?.postMessage({ ask: "update" });
  const page =
    '<!doctype html><meta name="viewport" content="width=device-width"><meta http-equiv="refresh" content="3">' +
    "<title>Crokinole</title><p>The app must be downloaded again. Connect to the internet, and it will open.";
  return new Response(page, { status: 503, headers: { "Content-Type": "text/html; charset=utf-8" } });
}

async function respond(file, isNavigation) {
  const obtained = obtainWhenConnected(file, isNavigation ? 0 : WAIT_FOR_CONNECTION_MS);
  requested.add(obtained);
  try {
    const { response } = await obtained;
    // Only the stored response itself carries compiled code. Any other gets this version's headers.
    if (file.type === "application/wasm") return response;
    const current = responseWith(response.body, file);
    current.headers.set("Cache-Control", "no-store");
    return current;
  } catch {
    return isNavigation ? missingPage() : Response.error();
  } finally {
    requested.delete(obtained);
  }
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

async function progress() {
  const missing = await missingFiles();
  const remaining = missing.map((file) => Math.max(0, file.bytes - (receivedBytes.get(file.sha256) ?? 0)));
  const share = 1 - sum(remaining) / sum([...FILES.values()].map((file) => file.bytes));
  return { isReady: missing.length === 0, share, problem: missing.length ? problem : null };
}

/** What a page can ask. Each answer goes to the port that came with the question. */
const ANSWERS = {
  /** Take control of the asking page, and name the version that it will be served. */
  async claim() {
    await clients.claim();
    return BUILD.version;
  },

  progress,

  /** Go on downloading. A page repeats this, which keeps the service worker running, or starts it again. */
  download() {
    downloading ??= storeMissing()
      .catch((error) => (problem = error.kind ?? "storage"))
      .finally(() => (downloading = null));
    return progress();
  },

  /** Take over from the running version, unless another tab is using it. Answers whether it did. */
  async update() {
    const tabs = await clients.matchAll({ type: "window", includeUncontrolled: true });
    if (tabs.filter((tab) => fileAt(tab.url)?.isPage).length > 1) return false;
    skipWaiting();
    return true;
  },
};

addEventListener("install", (event) => event.waitUntil(install()));
addEventListener("activate", (event) => event.waitUntil(deleteOtherVersions()));

addEventListener("fetch", (event) => {
  const file = event.request.method === "GET" && fileAt(event.request.url);
  if (file) event.respondWith(respond(file, event.request.mode === "navigate"));
});

addEventListener("message", (event) => {
  event.waitUntil(ANSWERS[event.data.ask]().then((answer) => event.ports[0]?.postMessage(answer)));
});
