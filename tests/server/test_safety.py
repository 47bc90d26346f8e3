"""Who the server answers, and its limits."""

import asyncio
import os
import re
import socket
import stat
import threading
from types import SimpleNamespace

import httpx
import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.specs.openapi.checks import response_schema_conformance

from benchmarks.robustness.server_kills import PHOTO
from benchmarks.support.server_process import TIMEOUT_S, serving
from tests.support import fake_scores
from tests.support.http_client import ADA_AND_BO, HttpClient
from vision_scorer.cli import serve
from vision_scorer.cli.camera_options import CameraOptions
from vision_scorer.errors import BadOptionError
from vision_scorer.server import access, limits
from vision_scorer.server.app import create_app
from vision_scorer.server.pages import PAGES

TOKEN = "a-token-for-these-tests"
EXAMPLES = int(os.environ.get("CROKINOLE_EXAMPLES", 12))  # for each route; set it for a longer search
IMAGE = {"image": fake_scores.encoded(fake_scores.picture())}
OPERATIONS = [
    (method.upper(), path) for path, item in create_app().openapi()["paths"].items() for method in item
]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:8000", "origin": "http://localhost:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"host": "rebound.example:8000", "origin": "http://rebound.example:8000"}, 403),
        ({"host": "127.0.0.1.example"}, 403),
        ({"host": "["}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:9000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
    ],
)
def test_another_website_cannot_drive_a_local_server(tmp_path, headers, status):
    client = HttpClient(create_app(data=tmp_path))
    assert (
        client.ask("POST", "/v1/matches", json={"sides": ADA_AND_BO}, headers=headers).status_code == status
    )
    assert len(client.json("GET", "/v1/matches")["matches"]) == (status == 200)


def test_with_no_token_another_computer_gets_only_the_health_check():
    client = HttpClient(create_app(), client=("192.0.2.7", 1234))  # only a label: no socket is opened
    assert [client.ask("GET", path).status_code for path in ("/v1/matches", "/", "/healthz")] == [
        403,
        403,
        200,
    ]


def test_with_a_token_every_route_but_the_health_check_needs_it():
    client = HttpClient(create_app(token=TOKEN))
    routes = [
        *OPERATIONS,
        *(("GET", path) for path in (*PAGES, "/web/phone.js", "/openapi.json", "/nowhere")),
    ]
    for wrong in ({}, {"params": {"token": "é" * len(TOKEN)}}, {"headers": {"authorization": "Bearer x"}}):
        assert [path for method, path in routes if client.ask(method, path, **wrong).status_code != 401] == [
            "/healthz"
        ]


def test_the_token_is_taken_from_the_address_a_cookie_or_a_header_but_not_from_another_site():
    client = HttpClient(create_app(token=TOKEN))
    cookie = client.ask("GET", f"/?token={TOKEN}").headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie
    for headers in ({"cookie": cookie.partition(";")[0]}, {"authorization": f"Bearer {TOKEN}"}):
        assert client.ask("GET", "/v1/matches", headers=headers | {"host": "club.example"}).status_code == 200
        assert (
            client.ask("GET", "/v1/matches", headers=headers | {"origin": "http://x.example"}).status_code
            == 403
        )


def test_the_lan_token_survives_a_restart_until_it_is_reset(tmp_path):
    def token_shown(*options):
        with serving(tmp_path, "--lan", *options) as served, served.client() as http:
            token = re.search(r"Scan this .*\?token=(\S+)", served.log)[1]
            assert "█" in served.log or "\x1b[7m" in served.log
            assert [http.get("/", params=query).status_code for query in ({}, {"token": token})] == [401, 200]
        return token

    assert token_shown() == token_shown() != token_shown("--reset-token")
    assert os.name != "posix" or stat.S_IMODE((tmp_path / access.TOKEN_FILE).stat().st_mode) == 0o600


@pytest.mark.parametrize(("host", "status"), [("0.0.0.0", 401), ("192.0.2.7", 401), ("127.0.0.1", 200)])
def test_listening_off_loopback_needs_the_token_without_being_asked(monkeypatch, tmp_path, host, status):
    class Listener(socket.socket):  # never bound: it only claims the address
        def getsockname(self):
            return host, 8000

    apps = []
    monkeypatch.setattr(serve, "listen", lambda *_: Listener())
    monkeypatch.setattr(serve, "run_server", lambda app, *_: apps.append(app))
    serve.serve(CameraOptions(), host=host, data=str(tmp_path))
    assert HttpClient(apps[0]).ask("GET", "/v1/matches").status_code == status


def test_a_weak_token_is_refused(monkeypatch):
    monkeypatch.setenv(access.TOKEN_VARIABLE, "1234")
    with pytest.raises(BadOptionError, match="at least 16"):
        create_app()


def test_the_wifi_address_comes_before_virtual_ones(monkeypatch):
    listed = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth1": "169.254.3.4", "wlan0": "192.168.1.20"}
    adapters = [
        SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=("::1", 0, 0)), SimpleNamespace(ip=address)])
        for name, address in listed.items()
    ]
    monkeypatch.setattr(access.ifaddr, "get_adapters", lambda: adapters)
    assert access.lan_addresses() == ["192.168.1.20", "172.17.0.1"]


def test_the_pages_load_nothing_from_elsewhere_and_no_path_reaches_other_files():
    client = HttpClient(create_app())
    for path in PAGES:
        assert client.ask("GET", path).headers["content-security-policy"].startswith("default-src 'self'")
    assert {
        client.ask("GET", f"/web/{name}").status_code for name in ("..%2Fapp.py", "..%5Capp.py", "%00")
    } == {404}
    assert client.refusal("POST", "/v1/live", {"action": "start", "source": "clip.mp4"}) == (
        400,
        "bad_option",
    )


def test_a_long_json_body_is_cut_off():
    assert (
        HttpClient(create_app()).refusal("POST", "/v1/matches", {"format": "x" * limits.MAX_JSON_BYTES})[0]
        == 413
    )


def test_past_the_queue_photos_get_503_and_the_rest_still_works(monkeypatch):
    release = threading.Event()
    fake_scores.FakeVision(before=lambda: release.wait(TIMEOUT_S)).install(monkeypatch)
    places = limits.PHOTOS_AT_ONCE + limits.PHOTOS_WAITING

    async def scenario():
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(create_app()), base_url="http://[::1]"
        ) as http:
            posts = [asyncio.create_task(http.post("/v1/score", files=IMAGE)) for _ in range(places + 1)]
            (first,), _ = await asyncio.wait(posts, return_when=asyncio.FIRST_COMPLETED)
            others = [
                await http.put("/v1/matches/quick/rounds/a/photo", files=IMAGE),
                await http.get("/v1/matches"),
            ]
            release.set()
            return first.result(), [
                *others,
                *await asyncio.gather(*posts),
                await http.post("/v1/score", files=IMAGE),
            ]

    busy, rest = asyncio.run(scenario())
    assert (busy.status_code, busy.headers["retry-after"], busy.json()["error"]["code"]) == (503, "2", "busy")
    assert sorted(response.status_code for response in rest) == [200] * (places + 2) + [503] * 2


def test_an_upload_that_stalls_gives_up_its_place(monkeypatch):
    monkeypatch.setattr(limits, "STALL_TIMEOUT_S", 0.01)

    async def body():
        yield b"--edge\r\n"
        await asyncio.Event().wait()

    request = {"content": body(), "headers": {"content-type": "multipart/form-data; boundary=edge"}}
    assert HttpClient(create_app()).refusal("POST", "/v1/score", **request) == (408, "stalled")


@pytest.fixture(scope="module")
def described(tmp_path_factory):
    with (
        serving(tmp_path_factory.mktemp("fuzzed")) as served,
        served.client() as http,
        requests.Session() as session,
    ):
        session.trust_env = False
        yield http, session, schemathesis.openapi.from_dict(http.get("/openapi.json").json())
        assert "Traceback" not in served.log


@pytest.mark.parametrize(("method", "path"), [each for each in OPERATIONS if each[1] != "/v1/events"])
def test_schemathesis_finds_no_server_error_and_no_answer_unlike_its_schema(described, method, path):
    """Each case is sent again with real ids, to get past the look-up. The event stream never ends."""
    http, session, schema = described
    operation, modes = schema[path][method], schemathesis.GenerationMode
    match = http.post("/v1/matches", json={"format": "tournament", "sides": ADA_AND_BO}).json()
    real = {"match_id": match["id"], "round_id": match["open_round"]["id"], "camera_id": "none"}
    if "/club/" in path:
        event = http.post("/v1/club/events", json={"names": ["Ada", "Bo", "Cy"]}).json()
        http.put(f"/v1/club/events/{event['id']}/games/1", json={"state": "playing"}).raise_for_status()
        real |= {"event_id": event["id"], "person_id": event["players"][0]["id"], "game": 1, "table": 1}
        real["stage"] = 2
    if "practice_id" in path:
        real |= {
            "practice_id": http.post("/v1/practices", json={}).json()["practice"]["id"],
            "shot_id": "one",
        }
    if "round_id" in path:
        photo_path = "/v1/matches/{match_id}/rounds/{round_id}/photo".format(**real)
        http.put(photo_path, files={"image": PHOTO.read_bytes()}).raise_for_status()

    examples = EXAMPLES // 3 if "/club/" in path else EXAMPLES  # there are as many of these as of the rest

    @settings(derandomize=True, max_examples=examples, deadline=None, suppress_health_check=list(HealthCheck))
    @given(operation.as_strategy(modes.POSITIVE) | operation.as_strategy(modes.NEGATIVE))
    def check(case):
        for parameters in (case.path_parameters, {name: real[name] for name in case.path_parameters or ()}):
            case.path_parameters = parameters
            response = case.call(base_url=str(http.base_url), session=session)
            assert response.status_code < 500 and response.status_code != 403
            case.validate_response(response, checks=[response_schema_conformance])

    check()
    assert http.get("/v1/matches").status_code == 200
