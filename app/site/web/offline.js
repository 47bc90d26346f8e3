// What the app says about working offline: the download's progress, an update, and how to install it.

import { button, h, hint, quietButton } from "./shared/view.js";

const POLL_MS = 400;
const RETRY_MS = { connection: 3000, changed: 15_000, storage: 60_000 };
const PROBLEMS = {
  connection: "The download is paused. It goes on when the connection is back.",
  changed: "The site changed during the download. Looking for the new version…",
  storage: "There is no room to save the app for offline use. Free some space on this phone.",
};
const UNAVAILABLE = {
  insecure: "This address is not HTTPS, so the app works only while it is connected.",
  browser: "This browser window cannot save the app, so it works only while connected. A private window may be why.",
  download: "The app could not be saved, so it works only while connected. Reload to try again.",
};

const INSTALL_FIRST =
  "Install this before you play: tap Share, then Add to Home Screen. Safari deletes its matches after a week " +
  "without a visit. To bring any along, Back up here and Restore there.";

const { version, prepared, ask } = globalThis.appStart; // from start.js
const listeners = [];
let registration = null;
let unavailable = null;
let download = null; // the service worker's {isReady, share, problem}
let isPolling = false;
let wakePoll = null;
let isUpdateRefused = false;
let installPrompt = null;

const changed = () => listeners.forEach((listener) => listener());
const isHomeScreen = () => !location.hash.replace(/^#\/?/, "");
const isInstalled = () => matchMedia("(display-mode: standalone)").matches;
// Only browsers on iOS have `standalone` and touch. An app installed from one has storage of its own, which lasts.
const isIosTab = () => "standalone" in navigator && navigator.maxTouchPoints > 0 && !navigator.standalone;
const lookForUpdate = () => registration.update().catch(() => {}); // it fails when offline

async function pollDownload() {
  if (isPolling) return wakePoll();
  isPolling = true;
  for (;;) {
    const before = JSON.stringify(download);
    download = (await ask(registration.active, "download")) ?? download;
    if (JSON.stringify(download) !== before) changed();
    if (download?.isReady) break;
    if (download?.problem === "changed") lookForUpdate();
    await new Promise((resolve) => setTimeout((wakePoll = resolve), RETRY_MS[download?.problem] ?? POLL_MS));
  }
  isPolling = false;
}

/** Redraw when the version being installed is ready. The questions keep the browser from stopping it. */
async function followUpdate() {
  const worker = registration.installing;
  worker?.addEventListener("statechange", changed);
  while (worker?.state === "installing") {
    await ask(worker, "progress");
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS.connection));
  }
}

async function update() {
  // When the new version takes over, start.js reloads the page.
  isUpdateRefused = registration.waiting && (await ask(registration.waiting, "update")) === false;
  changed();
}

function check() {
  if (document.hidden) return;
  pollDownload();
  lookForUpdate();
}

prepared.then((outcome) => {
  ({ registration, unavailable } = outcome);
  changed();
  if (!registration) return;
  registration.addEventListener("updatefound", followUpdate);
  document.addEventListener("visibilitychange", check);
  addEventListener("online", check);
  followUpdate();
  pollDownload();
  lookForUpdate();
});

addEventListener("beforeinstallprompt", (event) => {
  event.preventDefault();
  installPrompt = event;
  changed();
});

// Browsers keep an installed app's storage if it asks, and do not trouble its user with the question.
const askToPersist = () => navigator.storage?.persist?.().catch(() => {});
addEventListener("appinstalled", askToPersist);
if (isInstalled()) askToPersist();

function install() {
  installPrompt?.prompt();
  installPrompt = null;
  changed();
}

/** @param {string} key */
export const banner = (key, ...children) => h("p", { class: "offline-banner", key, "data-key": key }, children);
export const statusText = (text) => h("span", { role: "status" }, text);

function updateBanner() {
  const words = isUpdateRefused ? "Close the app's other tabs, then update." : "A new version is ready.";
  return banner("update", statusText(words), quietButton("Update", update));
}

function downloadBanner() {
  if (download.problem) return banner("download", statusText(PROBLEMS[download.problem]));
  const percent = Math.min(99, Math.floor(100 * download.share));
  return banner(
    "download",
    h("span", {}, `Saving for offline use: ${percent}%`),
    h("progress", { max: 100, value: percent, "aria-label": "Saved for offline use" }),
  );
}

/** An update waits for the home screen, unless this version cannot be completed. */
function versionBanners() {
  const isStuck = download?.problem === "changed";
  if (registration?.waiting && (isHomeScreen() || isStuck)) return [updateBanner()];
  if (download && !download.isReady && (isHomeScreen() || download.problem)) return [downloadBanner()];
  if (!isHomeScreen()) return [];
  if (unavailable) return [banner("unavailable", statusText(UNAVAILABLE[unavailable]))];
  return download ? [banner("download", h("span", { role: "status", class: "ready" }, "Ready to use offline"))] : [];
}

/** Nodes for the top of the screen. */
export const offlineBanners = () => [
  isHomeScreen() && isIosTab() && banner("install", statusText(INSTALL_FIRST)),
  ...versionBanners(),
];

function installHint() {
  if (!registration || isInstalled() || isIosTab()) return null;
  if (installPrompt) return button("Add to home screen", install);
  return hint("To install, choose Add to Home screen in the browser's menu.");
}

/** Nodes for the foot of the home screen. */
export function offlineSettings() {
  const about = h(
    "p",
    { class: "hint" },
    `Pictures never leave this phone. Version ${version} · `,
    h("a", { href: "licences.html" }, "Licences"),
  );
  return [installHint(), about];
}

/** Call `redraw` whenever the banners or the home screen's entries change. */
export const onOfflineChange = (redraw) => void listeners.push(redraw);
