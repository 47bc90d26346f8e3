// The modules that the build puts into site/runtime/.

declare module "*/pyodide.js";
declare module "*/pyodide.asm.js";
declare module "*/wasm-hashes.js";
declare module "*/runtime/opencv.js";
declare module "*/tf-core.js";
declare module "*/tf-backend-wasm.js";
declare module "*/pbf.js";
declare module "*/exifr.js";
declare module "*/image-dimensions/index.js";

declare var MediaStreamTrackProcessor; // only Chromium has it on a page
declare var tf; // set by tf-core.js
