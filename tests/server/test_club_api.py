"""The routes under /v1/club, as the organiser uses them, and what the server does for an event by itself."""

import asyncio
import re

import cv2
import numpy as np
import pytest

from tests.support.http_client import HttpClient
from vision_scorer.club.service import ClubService
from vision_scorer.matches.store import MatchStore
from vision_scorer.server import access, limits, polling
from vision_scorer.server.app import create_app

TOKEN = "a-token-for-these-tests"
EVENT = "/v1/club/events/night"
NIGHT = {"id": "night", "name": "<i>Night", "names": "Ada\nBo\nCy\nDi"}
TIMEOUT_S = 60  # only so that a hang fails


@pytest.fixture
def api(tmp_path):
    api = HttpClient(create_app(data=tmp_path))
    api.json("POST", "/v1/club/events", NIGHT)
    return api


def test_each_route_reaches_its_operation(api):
    eve = api.json("POST", f"{EVENT}/players", {"names": ["Eve", "Flo"]})["players"][4]["id"]
    assert not api.json("PATCH", f"{EVENT}/players/{eve}", {"present": False})["players"][4]["present"]
    assert len(api.json("DELETE", f"{EVENT}/players/{eve}")["players"]) == 5
    assert len(api.json("PATCH", EVENT, {"games": 2})["games"]) == 2
    assert api.json("POST", f"{EVENT}/draw", {"seed": 7})["settings"]["seed"] == 7
    assert api.json("POST", f"{EVENT}/draw")["settings"]["seed"] != 7
    assert api.json("PUT", f"{EVENT}/games/1", {"state": "playing"})["clock"]["state"] == "running"
    assert (
        api.json("PUT", f"{EVENT}/clock", {"state": "paused", "remaining_s": 5})["clock"]["remaining_s"] == 5
    )
    card = f"{EVENT}/games/1/tables/1/card"
    result = api.json("PUT", card, {"text": "5-3"})["games"][0]["tables"][0]["result"]
    assert api.refusal("DELETE", f"{card}?replaces=another") == (409, "stale")
    assert (
        api.json("DELETE", f"{card}?replaces={result['version']}")["games"][0]["tables"][0]["result"] is None
    )
    api.json("PUT", card, {"text": "8-0"})
    assert api.json("GET", "/v1/club/season?best=1")["standings"][0]["total"] == 8
    assert api.json("GET", "/v1/club/season?until=2000-01-01")["standings"] == []
    assert api.json("POST", f"{EVENT}/playoff", {"size": 2})["playoff"]["size"] == 2
    assert api.json("DELETE", f"{EVENT}/playoff")["playoff"] is None
    ada = api.json("GET", "/v1/club/players")["players"][0]["id"]
    assert api.json("PATCH", f"/v1/club/players/{ada}", {"name": "Abe"})["players"][0]["name"] == "Abe"
    assert api.refusal("POST", f"/v1/club/players/{ada}/merge", {"into": "nobody"}) == (404, "not_found")
    assert api.refusal("PUT", f"{EVENT}/camera", {"table": 1}) == (409, "conflict")
    assert [each["id"] for each in api.json("GET", "/v1/club/events")["events"]] == ["night"]
    assert api.json("DELETE", f"{EVENT}?matches=delete")["matches_deleted"] == 2


def test_a_backup_brings_its_events_back(api, tmp_path):
    other = HttpClient(create_app(data=tmp_path / "other"))
    other.json("POST", "/v1/matches/import", content=api.ask("GET", "/v1/matches/backup").content)
    assert other.json("GET", EVENT)["games"] == api.json("GET", EVENT)["games"]


def test_imported_results_may_be_longer_than_other_json(api):
    text = f"Player 1,Player 2,Points 1,Points 2,Notes\nYan,Zed,5,3,{'x' * limits.MAX_JSON_BYTES}\n"
    assert (
        api.json("POST", f"{EVENT}/import", {"text": text, "replace": True})["message"] == "Results added: 1."
    )


def test_a_pasted_sheet_may_be_longer_than_other_json_up_to_its_own_limit(api):
    sheet = "Name\tNotes\n" + "".join(f"Guest {'x' * n}\t{'é' * 3000}\n" for n in range(1, 9))
    assert len(sheet.encode()) > limits.MAX_JSON_BYTES
    assert len(api.json("POST", f"{EVENT}/players", {"names": sheet})["players"]) == 12
    assert api.refusal("POST", f"{EVENT}/players", {"names": "x" * limits.MAX_CHECK_IN_BYTES})[0] == 413


def test_pages_open_with_their_style_and_no_script_and_csv_is_saved(api):
    for path in (f"{EVENT}/export?format=cards", "/v1/club/season/export?format=page", f"{EVENT}/codes/page"):
        page = api.ask("GET", path)
        policy = page.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'; style-src 'unsafe-inline'") and "script" not in policy
        assert "attachment" not in page.headers.get("content-disposition", "")
        assert page.headers["content-type"] == "text/html; charset=utf-8" and "<i>" not in page.text
    assert api.ask("GET", f"{EVENT}/export").headers["content-disposition"].startswith("attachment")
    assert api.refusal("GET", f"{EVENT}/export?format=xls") == (400, "bad_option")


def read_qr_code(svg):
    """Draw segno's strokes, each a run of dark modules after a move, and decode the picture."""
    modules = np.full([int(re.search(r'viewBox="0 0 (\d+)', svg)[1])] * 2, 255, np.uint8)
    x = y = 0
    for move_x, move_y, run in re.findall(r"[Mm](-?\d+) ?(-?[\d.]+)h(\d+)", svg):
        x, y = x + int(move_x), y + float(move_y)
        modules[int(y), x : x + int(run)] = 0
        x += int(run)
    return cv2.QRCodeDetectorAruco().detectAndDecode(np.kron(modules, np.ones((6, 6), np.uint8)))[0]


def test_each_printed_code_holds_its_own_tables_link(api, monkeypatch):
    codes = iter(("first-code-here", "second-code-here", "third-code-here"))
    monkeypatch.setattr("vision_scorer.club.codes.secrets.token_urlsafe", lambda _: next(codes))
    links, page = api.json("GET", f"{EVENT}/codes"), api.ask("GET", f"{EVENT}/codes/page")
    printed = {title: read_qr_code(svg) for title, svg in re.findall(r"<h2>(.*)</h2>\s*(<svg.*)", page.text)}
    assert printed == {f"Table {each['table']}": each["url"] for each in links["tables"]} | {
        "TV": links["room"]
    }
    assert len(printed) == 3 and page.headers["cache-control"] == "no-store"
    assert "serve --lan" in page.text and not links["shared"]


@pytest.mark.parametrize(
    ("host", "listening", "network", "root", "advice"),
    [
        ("127.0.0.1:8000", "0.0.0.0", ["192.0.2.7"], "http://192.0.2.7:8000", None),
        ("[::1]", "::", ["192.0.2.7"], "http://192.0.2.7", None),
        ("club.example:81", "0.0.0.0", ["192.0.2.7"], "http://club.example:81", None),
        ("localhost:8000", "127.0.0.1", ["192.0.2.7"], "http://localhost:8000", "--lan"),
        ("localhost:8000", "0.0.0.0", [], "http://localhost:8000", "no network"),
    ],
)
def test_codes_lead_to_an_address_that_phones_reach(api, monkeypatch, host, listening, network, root, advice):
    monkeypatch.setattr(access, "lan_addresses", lambda: network)
    shared = HttpClient(create_app(data=api.app.state.store.database.path.parent, token=TOKEN))
    shared.app.state.listening_host = listening
    links = shared.json("GET", f"{EVENT}/codes?token={TOKEN}", headers={"host": host})
    assert re.fullmatch(rf"{re.escape(root)}/\?table=[\w-]+#/table/night/1", links["tables"][0]["url"])
    assert links["shared"] == (advice is None) and (advice is None or advice in links["advice"])


def test_a_change_by_another_process_is_published(api, tmp_path, monkeypatch):
    monkeypatch.setattr(polling, "POLL_S", 0.01)
    elsewhere, club = ClubService(MatchStore(tmp_path)), api.app.state.club

    async def listen():
        loop, has_looked, revisions = asyncio.get_running_loop(), asyncio.Event(), club.revisions
        monkeypatch.setattr(
            club, "revisions", lambda: (revisions(), loop.call_soon_threadsafe(has_looked.set))[0]
        )
        async with asyncio.timeout(TIMEOUT_S), api.app.router.lifespan_context(api.app):
            stream = api.app.state.events.stream("", list)
            await anext(stream)
            await has_looked.wait()
            for change in (
                lambda: elsewhere.edit_event("night", {"games": 9}),
                lambda: elsewhere.delete_event("night"),
            ):
                change()
                assert await anext(stream) == 'event: club\ndata: {"id": "night"}\n\n'

    asyncio.run(listen())
