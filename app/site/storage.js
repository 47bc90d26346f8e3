// The matches in IndexedDB: the database file in blocks, each picture by itself, and a version.
// Every write names the version that it started from, so that no tab can overwrite another's.

const STORES = ["state", "blocks", "pictures"];
const RESERVE_BYTES = 2 ** 20; // given up when the store is full, so that a deletion can still be written
const RANDOM_BYTES_AT_ONCE = 65536; // the most that getRandomValues fills

export class OutdatedError extends Error {}

const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

function randomBytes(length) {
  const bytes = new Uint8Array(length);
  for (let start = 0; start < length; start += RANDOM_BYTES_AT_ONCE)
    crypto.getRandomValues(bytes.subarray(start, start + RANDOM_BYTES_AT_ONCE));
  return bytes;
}

class IndexedStorage {
  lasts = true;
  #name;
  #connection = null;

  constructor(name) {
    this.#name = name;
  }

  async #connect() {
    const request = indexedDB.open(this.#name, 1);
    request.onupgradeneeded = () => STORES.forEach((name) => request.result.createObjectStore(name));
    const connection = await result(request);
    connection.onclose = connection.onversionchange = () => this.#disconnect();
    return connection;
  }

  #disconnect() {
    this.#connection?.close();
    this.#connection = null;
  }

  /** Run `use(stores)` in one transaction. Resolves to its result once the transaction is on the disk. */
  async #transaction(mode, use) {
    try {
      this.#connection ??= await this.#connect();
      const transaction = this.#connection.transaction(STORES, mode, { durability: "strict" });
      const done = new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = () => reject(transaction.error ?? new Error("The write was cancelled."));
      });
      const stores = Object.fromEntries(STORES.map((name) => [name, transaction.objectStore(name)]));
      const work = async () => {
        try {
          return await use(stores);
        } catch (error) {
          if (!transaction.error) transaction.abort();
          throw error;
        }
      };
      return (await Promise.all([work(), done]))[0];
    } catch (error) {
      this.#disconnect(); // Safari drops the connections of a page in the background
      throw error;
    }
  }

  version = () => this.#transaction("readonly", ({ state }) => result(state.get("version")));

  picture = (key) => this.#transaction("readonly", ({ pictures }) => result(pictures.get(key)));

  /** Resolves to `{version, blocks}`, the blocks in order. */
  read = () =>
    this.#transaction("readonly", async ({ state, blocks }) => ({
      version: await result(state.get("version")),
      blocks: await result(blocks.getAll()),
    }));

  /** Write all of `change` or none. Resolves to the new version, and rejects with OutdatedError after another's. */
  write = (fromVersion, change) =>
    this.#transaction("readwrite", async ({ state, blocks, pictures }) => {
      if ((await result(state.get("version"))) !== fromVersion) throw new OutdatedError();
      const version = randomBytes(8).join();
      state.put(version, "version");
      blocks.delete(IDBKeyRange.lowerBound(change.blockCount));
      for (const [index, bytes] of change.blocks) blocks.put(bytes, index);
      for (const [key, jpeg] of change.pictures) jpeg ? pictures.put(jpeg, key) : pictures.delete(key);
      return version;
    });

  /** Set room aside, if there is some. It is random, as browsers compress what they store. */
  reserveRoom = () =>
    this.#transaction("readwrite", async ({ state }) => {
      if (!(await result(state.count("reserve")))) state.put(randomBytes(RESERVE_BYTES), "reserve");
    }).catch(() => {});

  /** Delete the reserve and these pictures. A full store accepts only a transaction that adds nothing. */
  freeRoom = (fromVersion, pictureKeys) =>
    this.#transaction("readwrite", async ({ state, pictures }) => {
      if ((await result(state.get("version"))) !== fromVersion) throw new OutdatedError();
      state.delete("reserve");
      for (const key of pictureKeys) pictures.delete(key);
    });
}

/** For a browser that stores nothing. It lasts as long as the worker. */
class MemoryStorage {
  lasts = false;
  #blocks = [];
  #pictures = new Map();

  version = async () => undefined;
  picture = async (key) => this.#pictures.get(key);
  read = async () => ({ blocks: this.#blocks });
  async reserveRoom() {}

  async write(fromVersion, change) {
    this.#blocks.length = change.blockCount;
    for (const [index, bytes] of change.blocks) this.#blocks[index] = bytes;
    for (const [key, jpeg] of change.pictures) jpeg ? this.#pictures.set(key, jpeg) : this.#pictures.delete(key);
  }
}

/** The storage of this name, or one in memory when the browser refuses it twice. */
export async function openStorage(name) {
  const storage = new IndexedStorage(name);
  return storage
    .version()
    .catch(storage.version)
    .then(
      () => storage,
      () => new MemoryStorage(),
    );
}
