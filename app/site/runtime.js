// Start Python in the worker, in two stages: first what matches need, then what scoring a photo needs.

import createPyodideModule from "./runtime/pyodide.asm.js";
import { loadPyodide } from "./runtime/pyodide.js";
import WASM_HASHES from "./runtime/wasm-hashes.js";

const RUNTIME = new URL("runtime/", import.meta.url).href;
const SITE_PACKAGES = "/app";
const ENVIRONMENT = { PYTHONPATH: SITE_PACKAGES, PYDANTIC_DISABLE_PLUGINS: "1" }; // there are none to search for
const NEWLINE = 10;
const WASM_TYPE = "application/wasm";

// Pyodide fetches its own WebAssembly, so this is the one place to adjust those requests. A browser keeps the
// compiled code only if the address is the one under which the service worker stores the file. And with no
// service worker to correct it, a host's wrong type would leave Pyodide waiting for ever.
const { fetch: plainFetch } = globalThis;
globalThis.fetch = async (address, options) => {
  const sha256 = WASM_HASHES[String(address).replace(RUNTIME, "")];
  if (!sha256) return plainFetch(address, options);
  const response = await plainFetch(`${address}?sha256=${sha256}`, options);
  if (response.headers.get("Content-Type") === WASM_TYPE) return response;
  return new Response(response.body, { status: response.status, headers: { "Content-Type": WASM_TYPE } });
};

let python;
let vision;
let visionParts;

async function download(name) {
  const response = await fetch(RUNTIME + name);
  if (!response.ok) throw new Error(`${name} could not be fetched (${response.status}).`);
  return response;
}

/** The bytes of a bundle written by the build: a JSON line of [path, size] pairs, then the files. */
async function downloadBundle(name) {
  const unpacked = (await download(name)).body.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(unpacked).arrayBuffer());
}

function install({ FS }, bundle) {
  let start = bundle.indexOf(NEWLINE) + 1;
  const folders = new Set();
  for (const [name, size] of JSON.parse(new TextDecoder().decode(bundle.subarray(0, start)))) {
    const path = `${SITE_PACKAGES}/${name}`;
    const folder = path.slice(0, path.lastIndexOf("/"));
    if (!folders.has(folder)) FS.mkdirTree(folder);
    folders.add(folder);
    FS.writeFile(path, bundle.subarray(start, (start += size)), { canOwn: true });
  }
}

/** Wait for all the steps, and report the share of them that is done. */
function finish(steps, onprogress) {
  let done = 0;
  return Promise.all(steps.map((step) => step.finally(() => onprogress?.(++done / (steps.length + 1)))));
}

/** Pyodide, with the scorer and its libraries importable. `onprogress` hears a share from 0 to 1. */
export function loadPython(onprogress) {
  return (python ??= (async () => {
    const options = { indexURL: RUNTIME, createPyodideModule, env: ENVIRONMENT };
    const [pyodide, ...bundles] = await finish(
      [loadPyodide(options), downloadBundle("libraries.bin"), downloadBundle("scorer.bin")],
      onprogress,
    );
    for (const bundle of bundles) install(pyodide, bundle);
    pyodide.runPython(`
import gc, importlib
gc.disable()  # until the imports are done: they make little garbage, and searching for it is slow
importlib.invalidate_caches()
from vision_scorer.system.threads import start_no_pools
start_no_pools()`);
    onprogress?.(1);
    return pyodide;
  })());
}

/** Start what the vision needs and Python does not: it downloads and compiles while Python starts. */
export function fetchVision() {
  visionParts ??= [
    downloadBundle("numpy.bin"),
    import("./vision/opencv.js").then(({ loadOpenCv }) => loadOpenCv(download("opencv.wasm"))),
    import("./vision/networks.js").then(({ loadNetworks }) => loadNetworks(RUNTIME)),
    import("./vision/decode.js"),
    import("./vision/pixels.js"),
  ];
  Promise.all(visionParts).catch(() => (visionParts = null)); // a download may succeed next time
  return visionParts;
}

/** Add NumPy, OpenCV and the networks to Python. */
export function loadVision(onprogress) {
  return (vision ??= (async () => {
    const [pyodide, numpy, opencv, networks, { encodeRgb }, { pixelLoops }] = await finish(
      [loadPython(), ...fetchVision()],
      onprogress,
    );
    install(pyodide, numpy);
    const heap = (address, length) => pyodide._module.HEAPU8.subarray(address, address + length);
    const onHeap = { opencv: opencv(heap), networks: networks(heap), ...pixelLoops(heap) };
    pyodide.registerJsModule("browser", { ...onHeap, heap, encodeRgb });
    pyodide.runPython(`
importlib.invalidate_caches()
import browser_photo, vision_scorer.photo
gc.freeze()
gc.enable()`);
    onprogress?.(1);
  })().catch((error) => {
    vision = null;
    throw error;
  }));
}

/**
 * Decode a file, and await `use(photo, content)`: a Python `Photo`, and bytes that identify the file.
 * Throws an Error with a `code` and a message for the user when the file is no photo.
 */
export async function withPhoto(file, use) {
  await loadVision();
  const [pyodide, { decode }] = await Promise.all([python, import("./vision/decode.js")]);
  const picture = await decode(file);
  const module = pyodide.pyimport("browser_photo");
  const photo = module.BrowserPhoto(picture);
  const content = module.identity(picture);
  try {
    return await use(photo, content);
  } finally {
    for (const proxy of [photo, content, module]) proxy.destroy();
    picture.close();
  }
}
