// Small values saved in the browser. Scorers under different paths of one host each have their own.

import { backend } from "../backend.js";

const FOLDER = new URL(".", location.href).pathname;
const VERSION_1 = "crokinole.1."; // written only by a server's pages at "/", with addresses that begin with "/"

/** Begins the name of everything that these pages store in the browser. */
export const STORAGE_NAME = `crokinole.2.${backend.kind}:${FOLDER}:`;

/** JSON values by key, in one of the browser's two stores. What it refuses to store stays in memory. */
function values(/** @type {"localStorage" | "sessionStorage"} */ store) {
  const inMemory = new Map();
  return {
    inMemory,
    recall(key, fallback = undefined) {
      try {
        return (inMemory.has(key) ? inMemory.get(key) : JSON.parse(window[store][STORAGE_NAME + key])) ?? fallback;
      } catch {
        return fallback;
      }
    },
    /** Store `value`, or delete the key when it is null. */
    remember(key, value) {
      try {
        if (value === null) window[store].removeItem(STORAGE_NAME + key);
        else window[store].setItem(STORAGE_NAME + key, JSON.stringify(value));
        inMemory.delete(key);
      } catch {
        inMemory.set(key, value);
      }
    },
  };
}

const { inMemory, recall, remember } = values("localStorage");

export { recall, remember };

/** Values that outlast a reload, and that no other tab sees. */
export const thisTab = values("sessionStorage");

/** Whether the value under `key` would outlast this page. */
export const isDurable = (/** @type {string} */ key) => !inMemory.has(key);

function keysAfter(prefix) {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(prefix))
      .map((key) => key.slice(prefix.length));
  } catch {
    return [];
  }
}

/** Every value whose key begins with `prefix`, in no order. */
export function recallAll(/** @type {string} */ prefix) {
  const keys = [...new Set([...keysAfter(STORAGE_NAME), ...inMemory.keys()])];
  return keys.flatMap((key) => (key.startsWith(prefix) ? recall(key, []) : []));
}

/** A random UUID. The browser's own maker of them is missing on plain HTTP. */
export const newId = () =>
  "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () =>
    (crypto.getRandomValues(new Uint8Array(1))[0] % 16).toString(16),
  );

function upgradeVersion1(key) {
  const relative = (name, value) => (name === "url" ? value.replace(/^\//, "") : value);
  const value = JSON.parse(localStorage.getItem(VERSION_1 + key), relative);
  const entries =
    key === "outbox" ? value.map((item, order) => [`outbox.${item.id}`, { ...item, order }]) : [[key, value]];
  for (const [newKey, newValue] of entries) remember(newKey, newValue);
  localStorage.removeItem(VERSION_1 + key);
}

if (backend.kind === "server" && FOLDER === "/") {
  for (const key of keysAfter(VERSION_1)) {
    try {
      upgradeVersion1(key);
    } catch {
      // A damaged value stays where it is, and must not stop the page.
    }
  }
}
