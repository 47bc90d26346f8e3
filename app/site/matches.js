// Answers requests about matches from Python, and stores each change before its answer goes out.

import { OutdatedError } from "./storage.js";

const FOLDER = "/matches";
const DATABASE = `${FOLDER}/matches.sqlite3`;
const BLOCK_BYTES = 16384; // four of SQLite's pages: a tap changes about five blocks
const KEY_BYTES = 32; // fewer than any JPEG has
const ROOM_TRIES = 10; // a browser counts the room that was freed only after a moment
const ROOM_WAIT_MS = 300;
const NO_PICTURE = "This round has no picture.";
const NOT_STORED = "What the camera saw last could not be saved.";
const FULL = "This phone's storage is full, so that was not saved. Back up, then delete an old match or free some space.";

const START_PYTHON = `
import uuid
from vision_scorer.matches import backups
from vision_scorer.worker.routes import WorkerApi
from vision_scorer.worker.store import put_picture

def put_js_picture(backup, key, jpeg):
    put_picture(backup, key, jpeg.to_bytes())

def lend_js_picture(key, jpeg):
    api.lend_picture(key, jpeg.to_bytes())

def encode_crop(photo, crop, quality):
    from browser_photo import start_jpeg
    key = uuid.uuid4().hex
    start_jpeg(photo, crop, quality, key)
    return key.encode()

def feed(sent=None):
    from browser_frame import frame_of
    api.feed(sent and frame_of(sent))

api = WorkerApi("${FOLDER}", encode_crop)
`;

/**
 * A browser encodes asynchronously, so Python stores a key in a JPEG's place. Here is each key's JPEG, which joins the
 * change when that is stored.
 * @type {Map<string, Promise<Uint8Array>>}
 */
export const newJpegs = new Map();

export const refusal = (status, code, message) => ({ status, answer: { source: null, error: { code, message } } });
const isFull = (error) => error.name === "QuotaExceededError";

/** Call `use` with a Python object, and free it. */
function using(proxy, use) {
  try {
    return use(proxy);
  } finally {
    proxy?.destroy?.();
  }
}

const copied = (pythonBytes) => using(pythonBytes, (bytes) => bytes?.toJs());

/** Its methods must be called one at a time. */
export class Matches {
  #files;
  #python;
  #storage;
  #version = null; // of what is in memory; null when that must be read again
  #changedBlocks = new Set();

  constructor(pyodide, storage) {
    const names = pyodide.toPy({});
    pyodide.runPython(START_PYTHON, { globals: names });
    const api = names.get("api");
    const [backups, putPicture, feed] = ["backups", "put_js_picture", "feed"].map((name) => names.get(name));
    this.#python = { api, store: api.store, backups, putPicture, feed, lendPicture: names.get("lend_js_picture") };
    this.#files = pyodide.FS;
    this.#files.mkdirTree(FOLDER);
    this.#storage = storage;
  }

  /** Bring the file in memory into step with the storage, which another tab may have written to. */
  async #refresh() {
    if (this.#version !== null && this.#version === (await this.#storage.version())) return;
    const { version, blocks } = await this.#storage.read();
    using(this.#python.store.database, (database) => database.close());
    this.#remove(DATABASE);
    const stream = this.#files.open(DATABASE, "w");
    this.#files.ftruncate(stream.fd, blocks.reduce((sum, block) => sum + block.length, 0));
    for (const block of blocks) this.#files.write(stream, block, 0, block.length);
    this.#files.close(stream);
    this.#noteWrites(this.#files.lookupPath(DATABASE).node);
    this.#version = version;
    this.#python.api.reload();
  }

  #noteWrites(node) {
    const { write } = node.stream_ops;
    this.#changedBlocks.clear();
    node.stream_ops = {
      ...node.stream_ops,
      write: (stream, buffer, offset, length, position, canOwn) => {
        for (let index = Math.floor(position / BLOCK_BYTES); index * BLOCK_BYTES < position + length; index++)
          this.#changedBlocks.add(index);
        return write(stream, buffer, offset, length, position, canOwn);
      },
    };
  }

  #remove(path) {
    if (this.#files.analyzePath(path).exists) this.#files.unlink(path);
  }

  #takeChange() {
    const pictures = [];
    using(this.#python.store.take_pictures(), (taken) => {
      for (const pair of taken) pictures.push(using(pair, () => [pair.get(0), copied(pair.get(1))]));
    });
    const blockCount = Math.ceil(this.#files.stat(DATABASE).size / BLOCK_BYTES);
    const stream = this.#files.open(DATABASE, "r");
    // A file that shrinks is not written to at its new end, so its last block is always stored.
    const indices = [...this.#changedBlocks.add(blockCount - 1)].filter((index) => index < blockCount);
    const blocks = indices.map((index) => {
      const bytes = new Uint8Array(BLOCK_BYTES);
      return [index, bytes.slice(0, this.#files.read(stream, bytes, 0, BLOCK_BYTES, index * BLOCK_BYTES))];
    });
    this.#files.close(stream);
    this.#changedBlocks.clear();
    return { blockCount, blocks, pictures };
  }

  async #save(isDeletion) {
    if (!this.#changedBlocks.size) return;
    const fromVersion = this.#version;
    this.#version = null; // so that memory goes back to what is stored, should this fail
    const change = this.#takeChange();
    for (const picture of change.pictures)
      if (picture[1]?.length === KEY_BYTES) picture[1] = await newJpegs.get(new TextDecoder().decode(picture[1]));
    for (let tries = 1; ; tries++) {
      try {
        this.#version = await this.#storage.write(fromVersion, change);
        break;
      } catch (error) {
        if (!(isFull(error) && isDeletion) || tries === ROOM_TRIES) throw error;
        await this.#storage.freeRoom(fromVersion, change.pictures.map(([key]) => key));
        await new Promise((resolve) => setTimeout(resolve, ROOM_WAIT_MS));
      }
    }
    if (isDeletion || fromVersion === undefined) await this.#storage.reserveRoom();
  }

  /**
   * Resolves to `{status, answer, events}`, or to `{status, file}`. `backup` is a Blob to restore.
   * `withPhoto(use)` calls `use` with the request's decoded photo and its bytes.
   */
  async answer({ method, path, body, backup = null }, withPhoto = (use) => use()) {
    const { api, backups } = this.#python;
    if (backup?.size > backups.MAX_BACKUP_BYTES) return refusal(413, "too_large", backups.TOO_LARGE);
    const read = (reply) => ({
      status: reply.status,
      answer: reply.text && JSON.parse(reply.text),
      download: reply.name && { name: reply.name, type: reply.media_type },
      content: copied(reply.content),
      pictureKey: reply.picture_key,
      needsPicture: reply.needs_picture,
    });
    for (;;) {
      try {
        await this.#refresh();
        if (backup) this.#files.writeFile(api.backup_path, new Uint8Array(await backup.arrayBuffer()), { canOwn: true });
        const reply = await withPhoto((...photo) => using(api.handle(method, path, body, ...photo), read));
        if (reply.needsPicture) {
          const jpeg = await this.#storage.picture(reply.needsPicture);
          if (!jpeg) return refusal(404, "not_found", NO_PICTURE);
          this.#python.lendPicture(reply.needsPicture, jpeg);
          continue;
        }
        if (reply.download) return await this.#file(reply);
        const events = JSON.parse(api.events());
        if (method !== "GET") await this.#save(events.some(([name]) => name === "deleted"));
        // A read may have upgraded an earlier version's database. If that cannot be stored, the next does it again.
        else if (this.#version !== undefined) await this.#save(false).catch(console.error);
        return { status: reply.status, answer: reply.answer, events };
      } catch (error) {
        this.#version = null;
        if (isFull(error)) return { ...refusal(507, "storage", FULL), isFull: true };
        if (!(error instanceof OutdatedError)) throw error; // otherwise, do it again on top of the other tab's
      } finally {
        this.#remove(api.backup_path);
        newJpegs.clear();
      }
    }
  }

  /**
   * Watch a camera's frame, and resolve to `{status, events}`. Null says that the frames have stopped.
   * A frame cannot be fed twice, so after a write that fails, the session goes on from what is stored.
   * @param {import("./web/frames.js").CameraFrame | null} frame
   */
  async feed(frame) {
    const { api, feed } = this.#python;
    try {
      if (this.#version === null) await this.#refresh();
      feed(frame ?? undefined);
      const events = JSON.parse(api.events());
      await this.#save(false);
      return { status: 200, events };
    } catch (error) {
      this.#version = null;
      if (!(error instanceof OutdatedError)) api.stop_watching(isFull(error) ? FULL : NOT_STORED);
      if (!(error instanceof OutdatedError || isFull(error))) throw error;
      return { status: 507, isFull: isFull(error) };
    } finally {
      newJpegs.clear();
    }
  }

  async #file({ status, download: { name, type }, content, pictureKey }) {
    const bytes = content ?? (await (pictureKey ? this.#storage.picture(pictureKey) : this.#finishBackup()));
    if (!bytes) return refusal(404, "not_found", NO_PICTURE);
    return { status, file: new File([bytes], name, { type }) };
  }

  async #finishBackup() {
    const { api, store, putPicture } = this.#python;
    for (const key of using(store.picture_keys(), (keys) => keys.toJs())) {
      const jpeg = await this.#storage.picture(key);
      if (jpeg) putPicture(api.backup_path, key, jpeg);
    }
    if (this.#version !== (await this.#storage.version())) throw new OutdatedError();
    return this.#files.readFile(api.backup_path);
  }
}
