"""The app's worker answers as the HTTP server does."""

import itertools
import json
import re
import sqlite3
import subprocess
import sys
import uuid
from contextlib import closing
from pathlib import Path

from tests.support.browser import SAMPLES
from tests.support.http_client import ADA_AND_BO, HttpClient
from tests.support.stored_matches import PICTURE, import_backup, play
from vision_scorer.matches.store import MatchStore
from vision_scorer.media.encoding import encode_crop
from vision_scorer.media.photos import open_photo
from vision_scorer.server.app import create_app
from vision_scorer.server.events import Events
from vision_scorer.worker.routes import WorkerApi
from vision_scorer.worker.store import put_picture

PREFIX = "/v1/matches"
MATCH_ID = "00000000-0000-4000-8000-000000000001"
MATCH = f"{PREFIX}/{MATCH_ID}"
PHOTO = (SAMPLES / "overhead.jpg").read_bytes()
STEPS = [
    ("GET", f"{PREFIX}/formats", None),
    ("POST", PREFIX, {"id": MATCH_ID, "sides": ADA_AND_BO}),
    ("POST", PREFIX, {"sides": ADA_AND_BO, "formatt": "classic"}),
    ("POST", f"{MATCH}/rounds", {"id": "typed", "board_points": [20, 5]}),
    ("POST", f"{MATCH}/rounds", {"id": "odd", "board_points": [21, 5]}),
    ("PATCH", f"{MATCH}/rounds/typed", {"set_aside": [1, 0]}),
    ("PATCH", f"{MATCH}/rounds/typed", {"set_aside": [2, 0], "revision": 2}),
    ("PATCH", f"{MATCH}/rounds/typed", {"clear": True}),
    ("PUT", f"{MATCH}/rounds/photo/photo", {"set_aside": [1, 0]}),
    ("GET", f"{MATCH}/rounds/photo", None),
    ("GET", f"{MATCH}/rounds/typed/picture", None),
    ("DELETE", f"{MATCH}/rounds/typed?revision=1", None),
    ("DELETE", f"{MATCH}/rounds/typed", None),
    ("PATCH", MATCH, {"ending": {"kind": "forfeit", "side": 1}}),
    ("GET", MATCH, None),
    ("GET", f"{PREFIX}?limit=1&offset=0&unknown=1", None),
    ("GET", f"{PREFIX}?limit=0", None),
    ("GET", f"{PREFIX}/quick-scores", None),
    ("GET", f"{PREFIX}/standings?order=wins%2Cpoints&all_nights=true", None),
    ("GET", f"{PREFIX}/export?kind=csv", None),
    ("GET", f"{PREFIX}/statistics?all_nights=true&player=ada", None),
    ("GET", f"{PREFIX}/statistics?player=Nobody", None),
    ("GET", f"{MATCH}/statistics", None),
    ("GET", f"{MATCH}/export?kind=players", None),
    ("GET", f"{MATCH}/export", None),
    ("GET", f"{MATCH}/export?kind=pdf", None),
    ("DELETE", f"{MATCH}?revision=1", None),
    ("DELETE", MATCH, None),
    ("GET", MATCH, None),
]


def play_steps(ask, monkeypatch):
    """Each step's status, content and events, with the same ids in every run and no times."""
    numbers = itertools.count()
    monkeypatch.setattr(uuid, "uuid4", lambda: uuid.UUID(int=next(numbers)))
    return [re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+", "TIME", repr(ask(*step))) for step in STEPS]


def test_the_worker_and_the_server_give_the_same_answers_and_events(tmp_path, monkeypatch):
    published = []
    monkeypatch.setattr(Events, "_enqueue_for_all", lambda _, item_for: published.append(item_for("")[0]))
    http = HttpClient(create_app(data=tmp_path / "server"))
    api = WorkerApi(str(tmp_path / "worker"), encode_crop)

    def ask_server(method, url, body):
        published.clear()
        fields = {"data": body, "files": {"image": ("a.jpg", PHOTO)}} if method == "PUT" else {"json": body}
        response = http.ask(method, url, **fields)
        return response.status_code, response.content, json.dumps(published)

    def ask_worker(method, url, body):
        photo = (open_photo(PHOTO, "a.jpg"), PHOTO) if method == "PUT" else ()
        reply = api.handle(method, url.lstrip("/"), json.dumps(body), *photo)
        return reply.status, reply.content or reply.text.encode(), api.events()

    expected = play_steps(ask_server, monkeypatch)
    assert play_steps(ask_worker, monkeypatch) == expected
    assert {each[1:4] for each in expected} == {"200", "400", "404", "409"}


def test_pictures_leave_the_database_and_return_in_a_backup(tmp_path):
    api = WorkerApi(str(tmp_path / "worker"), encode_crop)
    for match_id in ("a", "b"):
        play(api.store, match_id)
    assert dict(api.store.take_pictures()) == {PICTURE.digest: PICTURE.jpeg}
    assert dict(api.store.take_pictures()) == {}
    with closing(sqlite3.connect(api.store.database.path)) as db:
        assert db.execute("SELECT sum(length(jpeg)) FROM round_pictures").fetchone() == (0,)
    api.handle("DELETE", "v1/matches/b")
    assert dict(api.store.take_pictures()) == {}
    assert api.handle("GET", "v1/matches/a/rounds/one/picture?v=1").picture_key == PICTURE.digest

    assert api.handle("GET", "v1/matches/backup").name.endswith(".sqlite3")
    (key,) = api.store.picture_keys()
    put_picture(api.backup_path, key, PICTURE.jpeg)
    computer = MatchStore(tmp_path / "computer")
    import_backup(computer, Path(api.backup_path))
    assert computer.picture("a", "one") == PICTURE.jpeg
    api.handle("DELETE", "v1/matches/a")
    assert dict(api.store.take_pictures()) == {PICTURE.digest: None}


def test_photographed_matches_are_restored_listed_and_played_on_without_numpy_or_opencv(tmp_path):
    program = """
import json, shutil, sys
sys.modules.update(numpy=None, cv2=None, PIL=None, fastapi=None)
from vision_scorer.worker.routes import WorkerApi

api = WorkerApi(sys.argv[1], None)
api.handle("GET", "v1/matches/standings")
loaded_early = "vision_scorer.club" in sys.modules
shutil.copy(sys.argv[2], api.backup_path)
ids = json.loads(api.handle("POST", "v1/matches/import").text)["added"]
paths = ["", "/formats", "/standings", "/quick-scores", "/export?all_nights=1", *(f"/{id}" for id in ids)]
statuses = {api.handle("GET", "v1/matches" + path).status for path in paths}
match = json.loads(api.handle("POST", "v1/matches", sys.argv[3]).text)
statuses.add(api.handle("POST", f"v1/matches/{match['id']}/rounds", '{"id": "a", "winner": 0}').status)
assert "vision_scorer.club.service" in sys.modules and not loaded_early
assert ids and api.store.picture_keys() and statuses == {200}, statuses
"""
    stored = Path(__file__).parents[1] / "contract" / "stored" / "matches-1-corrected.sqlite3"
    new_match = json.dumps({"format": "tournament", "sides": ADA_AND_BO})
    subprocess.run([sys.executable, "-c", program, tmp_path, stored, new_match], check=True)


def test_a_database_that_cannot_be_read_is_reported_by_requests_and_stops_no_start(tmp_path):
    api = WorkerApi(str(tmp_path), None)
    api.store.database.path.write_bytes(b"not a database" * 99)
    assert api.handle("GET", "v1/matches").status == 507
