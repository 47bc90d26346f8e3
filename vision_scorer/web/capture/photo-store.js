// Photos in the browser's database, one a round, so that they outlast a reload. Each belongs to one tab.

import { silentTabs, tab } from "../data/outbox.js";
import { STORAGE_NAME } from "../data/storage.js";

const NAME = `${STORAGE_NAME}photos`;
const STORES = ["records", "bytes"]; // apart, so that changing a record does not rewrite its photo

const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** What `act(records, bytes)` returns, once it is written. Undefined in a browser that cannot store it. */
async function transact(act) {
  let database;
  try {
    const opening = indexedDB.open(NAME, 1);
    opening.onupgradeneeded = () => STORES.forEach((name) => opening.result.createObjectStore(name));
    database = await resultOf(opening);
    const transaction = database.transaction(STORES, "readwrite");
    const written = new Promise((resolve, reject) => {
      Object.assign(transaction, { oncomplete: resolve, onabort: reject });
    });
    const [result] = await Promise.all([act(...STORES.map((name) => transaction.objectStore(name))), written]);
    return result;
  } catch {
    return undefined;
  } finally {
    database?.close();
  }
}

export const photoKey = (/** @type {RoundKey} */ { match, id }) => `${match}/${id}`;

/** Store `file` for `record.round`, in place of any earlier photo. Resolves to whether it is stored. */
export async function savePhoto(/** @type {PhotoRecord} */ record, /** @type {File} */ file) {
  const key = photoKey(record.round);
  // As bytes: a private Safari window refuses to store a File, and a gallery's File may not outlast the page.
  const content = await file.arrayBuffer().catch(() => null);
  const write = (records, bytes) => {
    records.put({ ...record, tab, name: file.name, type: file.type }, key);
    return bytes.put(content, key);
  };
  if (content && (await transact(write))) return true;
  await transact((records, bytes) => (records.delete(key), bytes.delete(key))); // or the earlier returns
  return false;
}

/** Run `act` if this tab's photo is still its round's. Resolves to false when another has taken its place. */
const ifOwned = (/** @type {PhotoRecord} */ record, act) =>
  transact(async (records, bytes) => {
    const key = photoKey(record.round);
    const stored = await resultOf(records.get(key));
    const isOwned = stored?.id === record.id && stored.tab === tab;
    if (isOwned) act(key, stored, records, bytes);
    return isOwned;
  });

export const updatePhoto = (/** @type {PhotoRecord} */ record) =>
  ifOwned(record, (key, stored, records) => records.put({ ...stored, ...record, tab }, key));

export const deletePhoto = (/** @type {PhotoRecord} */ record) =>
  ifOwned(record, (key, _, records, bytes) => (records.delete(key), bytes.delete(key)));

/** Take over the photos that `isWanted(record)` accepts. Resolves to `{record, file}` for each. */
export async function claimPhotos(isWanted) {
  const claim = async (records, bytes) => {
    const claimed = [];
    for (const record of await resultOf(records.getAll())) {
      if (record.tab === tab || !isWanted(record)) continue;
      const key = photoKey(record.round);
      records.put({ ...record, tab }, key);
      const file = new File([await resultOf(bytes.get(key))], record.name, { type: record.type });
      claimed.push({ record, file });
    }
    return claimed;
  };
  return (await transact(claim)) ?? [];
}

/** `claimPhotos` for those whose tab is closed or frozen. */
export async function claimAbandonedPhotos() {
  const stored = (await transact((records) => resultOf(records.getAll()))) ?? [];
  const silent = await silentTabs(stored);
  return claimPhotos((record) => silent.has(record.tab));
}
