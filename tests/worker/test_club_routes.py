"""The app's worker answers under /v1/club as the HTTP server does."""

import itertools
import json
import re
import secrets
import uuid

from tests.support.http_client import HttpClient
from vision_scorer.server.app import create_app
from vision_scorer.server.events import Events
from vision_scorer.worker.routes import WorkerApi

CLUB_PREFIX = "/v1/club"
EVENT = f"{CLUB_PREFIX}/events/night"
CARD = f"{EVENT}/games/1/tables/2/card"
FIRST_MATCH, ADA, BO = "/v1/matches/{match}", "{Ada}", "{Bo}"  # filled in from the event
STEPS = [
    ("POST", f"{CLUB_PREFIX}/events", {"id": "night", "names": "Ada; Bo; Cy; Di", "seed": 1, "minutes": 0}),
    ("PATCH", EVENT, {"tablez": 2}),
    ("PATCH", EVENT, {"games": 1}),
    ("POST", f"{EVENT}/players", {"names": ["Ed"]}),
    ("PATCH", f"{EVENT}/players/{ADA}", {"present": False}),
    ("POST", f"{EVENT}/draw", {"seed": 3}),
    ("PUT", f"{EVENT}/games/1", {"state": "playing"}),
    ("DELETE", f"{EVENT}/players/{BO}", None),
    ("POST", f"{FIRST_MATCH}/rounds", {"id": "one", "winner": 0}),
    ("PUT", CARD, {"text": "5-3, 20s 7-4"}),
    ("DELETE", f"{CARD}?replaces=other", None),
    ("DELETE", CARD, None),
    ("PUT", f"{EVENT}/clock", {"state": "running"}),
    ("POST", f"{EVENT}/playoff", {"size": 2}),
    ("DELETE", f"{EVENT}/playoff", None),
    ("PATCH", f"{CLUB_PREFIX}/players/{BO}", {"name": "Bob"}),
    ("POST", f"{CLUB_PREFIX}/players/{ADA}/merge", {"into": BO}),
    ("GET", f"{CLUB_PREFIX}/players", None),
    ("GET", f"{CLUB_PREFIX}/events", None),
    ("GET", f"{EVENT}/export?format=schedule", None),
    ("GET", f"{CLUB_PREFIX}/season?since=2026-01-01&best=4", None),
    ("GET", f"{CLUB_PREFIX}/season/export?format=csv&by=points_per_game", None),
    ("POST", f"{EVENT}/import", {"text": "Player 1,Player 2,Points 1,Points 2\nCy,Bobb,5,3"}),
    ("POST", f"{EVENT}/import", {"text": "Player 1,Player 2,Points 1,Points 2\nCy,Flo,5,3"}),
    ("DELETE", f"{EVENT}?matches=delete", None),
    ("GET", EVENT, None),
]


def play_steps(ask, monkeypatch):
    """Each step's status, content and events, with the same ids in every run and no times."""
    uuids, tokens = itertools.count(), itertools.count()
    monkeypatch.setattr(uuid, "uuid4", lambda: uuid.UUID(int=next(uuids)))
    monkeypatch.setattr(secrets, "token_hex", lambda size: f"{next(tokens):0{2 * size}}")
    results, ids = [], {}
    for method, url, body in STEPS:
        body = body and {key: each.format(**ids) if key == "into" else each for key, each in body.items()}
        status, content, _ = answer = ask(method, url.format(**ids), body)
        results.append(re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+", "TIME", repr(answer)))
        if status == 200 and b'"current_game"' in content and "games" in (event := json.loads(content)):
            ids |= {each["name"]: each["id"] for each in event["players"]}
            ids["match"] = event["games"] and event["games"][0]["tables"][0]["match"]
    return results


def test_the_worker_and_the_server_give_the_same_answers_and_events(tmp_path, monkeypatch):
    published = []
    monkeypatch.setattr(Events, "_enqueue_for_all", lambda _, item_for: published.append(item_for("")[0]))
    http, api = HttpClient(create_app(data=tmp_path / "server")), WorkerApi(str(tmp_path / "worker"), None)

    def ask_server(method, url, body):
        published.clear()
        response = http.ask(method, url, json=body)
        return response.status_code, response.content, json.dumps(published)

    def ask_worker(method, url, body):
        reply = api.handle(method, url.lstrip("/"), json.dumps(body))
        return reply.status, reply.content or reply.text.encode(), api.events()

    expected = play_steps(ask_server, monkeypatch)
    assert play_steps(ask_worker, monkeypatch) == expected
    assert [each[1:4] for each in expected if each[1:4] != "200"] == ["400", *["409"] * 4, "404"]
    assert '["club", {"id": "night"}]' in expected[8]
