"""A phone's storage as release 0.2.0 of the app left it, and a way to put it into a browser.

It holds a match with a photographed round, a match for each kind of open question, and an event with a card.
"""

import json
import zipfile
from base64 import b64encode
from pathlib import Path

_STORED = zipfile.Path(Path(__file__).with_name("stored") / "storage-0.2.0.zip")
DATABASE = (_STORED / "matches.sqlite3").read_bytes()
PICTURES = {
    f"{match.name}/{picture.name}": picture.read_bytes()
    for match in (_STORED / "pictures").iterdir()
    for picture in match.iterdir()
}
LOCAL_STORAGE = json.loads((_STORED / "local-storage.json").read_bytes())
ANSWERS = json.loads((_STORED / "answers.json").read_bytes())  # that release's: {"matches", "event"}

_BLOCK_BYTES = 16384
_WRITE = """async (content) => {
    const opening = indexedDB.open(`crokinole ${new URL(".", location).pathname}`, 1);
    const stores = ["state", "blocks", "pictures"];
    opening.onupgradeneeded = () => stores.forEach((name) => opening.result.createObjectStore(name));
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const transaction = opening.result.transaction(stores, "readwrite");
    for (const name of stores) transaction.objectStore(name).clear();
    transaction.objectStore("state").put(crypto.randomUUID(), "version");
    for (const [name, key, text] of content)
        transaction.objectStore(name).put(Uint8Array.from(atob(text), (byte) => byte.charCodeAt()), key);
    await new Promise((resolve) => (transaction.oncomplete = resolve));
    opening.result.close();
}"""


def write_storage(page, database=DATABASE, pictures=PICTURES):
    """Replace the matches of the app in whose folder `page` is, in the released layout of IndexedDB."""
    starts = range(0, len(database), _BLOCK_BYTES)
    content = [("blocks", index, database[at : at + _BLOCK_BYTES]) for index, at in enumerate(starts)]
    content += [("pictures", key, jpeg) for key, jpeg in pictures.items()]
    page.evaluate(_WRITE, [[store, key, b64encode(value).decode()] for store, key, value in content])
