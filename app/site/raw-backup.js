// Back up when the scorer cannot open its database: the stored file as it is, with its pictures put back.

const PATH = "/tmp/raw-backup.sqlite3";
const PUT_PICTURES = `
import contextlib, sqlite3

KEYS = {"round_pictures": "name", "pictures": "match_id || '/' || round_id"}  # after and before version 3

async def put_pictures(path, read_picture):
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        for table in KEYS.keys() & {name for (name,) in db.execute("SELECT name FROM sqlite_master")}:
            for row, key in db.execute(f"SELECT rowid, {KEYS[table]} FROM {table}").fetchall():
                if jpeg := await read_picture(key):
                    db.execute(f"UPDATE {table} SET jpeg = ? WHERE rowid = ?", (jpeg.to_bytes(), row))

put_pictures`;

/** @param {any} pyodide @param {{read: Function, picture: Function}} storage @returns {Promise<File>} */
export async function rawBackup(pyodide, storage) {
  const { blocks } = await storage.read();
  pyodide.FS.writeFile(PATH, new Uint8Array(await new Blob(blocks).arrayBuffer()), { canOwn: true });
  try {
    await pyodide.runPython(PUT_PICTURES)(PATH, storage.picture);
    return new File([pyodide.FS.readFile(PATH)], "crokinole-backup.sqlite3", { type: "application/vnd.sqlite3" });
  } finally {
    pyodide.FS.unlink(PATH);
  }
}
