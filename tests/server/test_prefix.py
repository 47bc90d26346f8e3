"""The pages and the API under a path prefix, in each way that one can be set up."""

import asyncio
import json
from urllib.parse import urljoin

import httpx
import pytest
from fastapi import FastAPI

from tests.support import fake_scores
from tests.support.http_client import HttpClient
from vision_scorer.server import limits
from vision_scorer.server.app import create_app

TOKEN = "0123456789abcdef"
HOST = "http://table.example"
IMAGE = {"image": ("round.jpg", fake_scores.encoded(fake_scores.picture()))}
PHOTO = "/club/v1/matches/quick/rounds/a/photo"


def mounted(app):
    parent = FastAPI()
    parent.mount("/club", app)
    return parent


def proxied(root_path, path_start):
    """A proxy that strips /club, and an ASGI server that puts `path_start` back."""

    def wrap(app):
        async def proxy(scope, receive, send):
            assert scope["path"].startswith("/club")
            path = path_start + (scope["path"].removeprefix("/club") or "/")
            await app({**scope, "root_path": root_path, "path": path}, receive, send)

        return proxy

    return wrap


def with_root_path(app):
    return lambda scope, receive, send: app({**scope, "root_path": "/club"}, receive, send)


KNOWN = {
    "mounted": mounted,
    "root_path": with_root_path,
    "uvicorn": proxied("/club", "/club"),
    "uvicorn with a slash": proxied("/club/", "/club/"),
    "root_path left out of path": proxied("/club", ""),
}
SET_UPS = KNOWN | {"stripped": proxied("", "")}


def visit(app, steps):
    async def run():
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url=HOST, follow_redirects=True) as http:
            await steps(http)

    asyncio.run(run())


@pytest.mark.parametrize("name", SET_UPS)
def test_the_guard_the_pages_the_limits_and_the_pictures(name, tmp_path, monkeypatch):
    fake_scores.FakeVision().install(monkeypatch)

    async def steps(http):
        assert (await http.get("/club/healthz")).json()["status"] == "ok"
        locked = await http.get("/club/scoreboard")
        assert locked.status_code == 401 and "Scan the code" in locked.text
        assert "web/phone.js" in (await http.get(f"/club/?token={TOKEN}")).text
        assert [cookie.path for cookie in http.cookies.jar] == ["/club"]
        for path in ("web/phone.js", "overlay", "openapi.json"):
            assert (await http.get(f"/club/{path}")).status_code == 200

        assert len(IMAGE["image"][1]) > limits.MAX_JSON_BYTES
        picture = (await http.put(PHOTO, files=IMAGE)).json()["round"]["picture"]
        assert picture["url"] == ("/club/" if name in KNOWN else "/") + picture["path"]
        assert (await http.get(urljoin("/club/", picture["path"]))).headers["content-type"] == "image/jpeg"
        monkeypatch.setattr(limits, "MAX_EVENT_STREAMS", 0)
        assert (await http.get("/club/v1/events")).status_code == 503

    visit(SET_UPS[name](create_app(data=tmp_path, token=TOKEN)), steps)


@pytest.mark.parametrize("name", KNOWN)
def test_the_page_opens_without_the_trailing_slash(name, tmp_path):
    async def steps(http):
        page = await http.get(f"/club?token={TOKEN}")
        assert page.status_code == 200 and '<base href="/club/">' in page.text

    visit(KNOWN[name](create_app(data=tmp_path, token=TOKEN)), steps)


def test_each_stream_gives_a_picture_under_its_own_prefix(tmp_path, monkeypatch):
    fake_scores.FakeVision().install(monkeypatch)
    api = HttpClient(create_app(data=tmp_path))
    photo = f"{api.open_round(api.start())}/photo"

    async def listen():
        streams = {prefix: api.app.state.events.stream(prefix, list) for prefix in ("", "/club")}
        for stream in streams.values():
            await anext(stream)
        await asyncio.to_thread(api.json, "PUT", photo, files=IMAGE)
        for prefix, stream in streams.items():
            picture = json.loads((await anext(stream)).partition("data: ")[2])["open_round"]["picture"]
            assert picture["url"] == f"{prefix}/{picture['path']}"

    asyncio.run(listen())
