"""What the HTTP API parses, returns and refuses."""

import asyncio
import base64
import io
import os
import tempfile
import threading

import httpx
import pytest
from fastapi import UploadFile
from PIL import Image
from vision_scorer.calibration.hints import Hint

from tests.support import fake_scores
from vision_scorer.media import limits
from vision_scorer.server.app import create_app
from vision_scorer.server.limits import FORM_ALLOWANCE_BYTES, PHOTOS_AT_ONCE
from vision_scorer.server.schemas import CalibrateForm, ScoreForm

JPEG = fake_scores.encoded(fake_scores.picture())
IMAGE = {"image": ("round.jpg", JPEG)}
TABLE = '{"colours": ["blue"]}'
TIMEOUT_S = 60  # only so that a deadlock fails the test and does not hang it


@pytest.fixture(autouse=True)
def vision(monkeypatch):
    return fake_scores.FakeVision().install(monkeypatch)


def client():
    transport = httpx.ASGITransport(create_app(), raise_app_exceptions=False)
    return httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1")


def ask(path="/v1/score", method="POST", **request):
    return asyncio.run(client().request(method, path, **request))


def failure(response):
    assert set(response.json()) == {"source", "error"}
    assert response.json()["error"]["message"]
    return response.status_code, response.json()["error"]["code"]


def test_the_body_is_the_librarys_result():
    response = ask(files=IMAGE, data={"twenties": "red=2"})
    assert (response.status_code, response.json()) == (200, fake_scores.score(twenties={"red": 2}).to_dict())


def test_every_field_reaches_the_library(vision):
    fields = {
        "twenties": ["red=2", "black=1"],
        "player": "red=Zoë",
        "line_rule": "outline",
        "board": "crokette",
        "sides": "3",
        "box": "1,2,3,4",
        "point": ["5,6", "inner:7,8"],
    }
    assert ask(files=IMAGE | {"profile": ("table.json", TABLE)}, data=fields).status_code == 200
    assert vision.calls == [
        {
            "twenties": {"red": 2, "black": 1},
            "players": {"red": "Zoë"},
            "profile": fake_scores.FakeProfile(("blue",)),
            "line_rule": "outline",
            "board": "crokette",
            "sides": 3,
            "hint": Hint((1, 2, 3, 4), (("outer", 5, 6), ("inner", 7, 8))),
        }
    ]


def test_blank_fields_count_as_not_given():
    names = ("twenties", "player", "line_rule", "board", "sides", "box", "point", "profile", "overlay")
    assert ask(files=IMAGE, data=dict.fromkeys(names, "")).json() == fake_scores.score().to_dict()


@pytest.mark.parametrize("form", [CalibrateForm, ScoreForm])
def test_a_form_drops_blank_fields_that_the_framework_hands_on(form):
    assert form.model_validate({"image": UploadFile(io.BytesIO()), "sides": ""}).sides is None


def test_a_profile_may_be_text(vision):
    ask(files=IMAGE, data={"profile": TABLE})
    assert vision.calls[0]["profile"] == fake_scores.FakeProfile(("blue",))


def test_no_field_can_name_a_file_on_the_server(vision, tmp_path):
    (tmp_path / "table.json").write_text(TABLE)
    (tmp_path / "a.jpg").write_bytes(JPEG)
    assert failure(ask(files=IMAGE, data={"profile": str(tmp_path / "table.json")})) == (400, "bad_profile")
    assert failure(ask(data={"image": str(tmp_path / "a.jpg")})) == (400, "bad_option")
    assert failure(ask(files={"image": (str(tmp_path / "a.jpg"), b"")})) == (422, "unreadable")
    assert vision.calls == []


@pytest.mark.parametrize("path", ["/v1/score", "/v1/calibrate"])
def test_the_overlay_comes_on_request(path):
    body = ask(path, files=IMAGE, data={"overlay": "true"}).json()
    assert Image.open(io.BytesIO(base64.b64decode(body.pop("overlay_jpeg_base64")))).format == "JPEG"
    assert body == ask(path, files=IMAGE).json()


def test_calibrate_returns_the_profile_itself():
    assert ask("/v1/calibrate", files=IMAGE).json() == fake_scores.FakeProfile().to_dict()


@pytest.mark.parametrize(
    ("request_parts", "expected"),
    [
        ({}, (400, "bad_option")),
        ({"json": {"image": "round.jpg"}}, (400, "bad_option")),
        ({"content": JPEG, "headers": {"content-type": "image/jpeg"}}, (400, "bad_option")),
        ({"content": b"?", "headers": {"content-type": "multipart/form-data"}}, (400, "bad_request")),
        ({"files": {"image": ("a.jpg", JPEG[:2000])}}, (422, "unreadable")),
        ({"files": [*IMAGE.items(), *IMAGE.items()]}, (400, "bad_option")),
        ({"files": IMAGE, "data": {"twenties": "green=1"}}, (422, "unknown_side")),
        ({"files": IMAGE, "data": {"twenties": "red"}}, (400, "bad_option")),
        ({"files": IMAGE, "data": {"twentys": "red=1"}}, (400, "bad_option")),
        ({"files": IMAGE, "data": {"sides": "many"}}, (400, "bad_option")),
        ({"files": IMAGE | {"twenties": ("a.txt", b"red=1")}}, (400, "bad_option")),
        ({"files": IMAGE | {"profile": ("table.json", b"")}}, (400, "bad_profile")),
        ({"method": "GET"}, (405, "wrong_method")),
        ({"path": "/redoc", "method": "GET"}, (404, "not_found")),
    ],
)
def test_every_failure_has_the_one_shape(request_parts, expected):
    assert failure(ask(**request_parts)) == expected


def test_a_bug_is_a_500_in_the_same_shape_with_no_details(vision):
    vision.before = lambda: {}["a secret"]
    response = ask(files=IMAGE)
    assert failure(response) == (500, "failed")
    assert "secret" not in response.text


@pytest.mark.parametrize(("headers", "most_chunks"), [({}, 4), ({"content-length": "900000000"}, 0)])
def test_an_endless_upload_is_cut_off_as_it_arrives(monkeypatch, headers, most_chunks):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", FORM_ALLOWANCE_BYTES)
    sent = []

    async def body():
        yield b'--edge\r\nContent-Disposition: form-data; name="image"; filename="a.jpg"\r\n\r\n'
        for number in range(100):
            sent.append(number)
            yield bytes(FORM_ALLOWANCE_BYTES // 2)

    response = ask(content=body(), headers={"content-type": "multipart/form-data; boundary=edge", **headers})
    assert failure(response) == (413, "too_large")
    assert len(sent) <= most_chunks


def test_health_answers_while_every_worker_is_busy_and_other_photos_wait(vision):
    started, release = threading.Semaphore(0), threading.Event()
    vision.before = lambda: (started.release(), release.wait(TIMEOUT_S))

    async def scenario():
        http = client()
        scores = [asyncio.create_task(http.post("/v1/score", files=IMAGE)) for _ in range(PHOTOS_AT_ONCE + 2)]
        for _ in range(PHOTOS_AT_ONCE):
            await asyncio.to_thread(started.acquire, timeout=TIMEOUT_S)
        health, at_work = await http.get("/healthz"), len(vision.calls)
        release.set()
        return health.json()["status"], at_work, {done.status_code for done in await asyncio.gather(*scores)}

    assert asyncio.run(scenario()) == ("ok", PHOTOS_AT_ONCE, {200})


def test_openapi_describes_the_form():
    operation = ask("/openapi.json", "GET").json()["paths"]["/v1/score"]["post"]
    assert list(operation["requestBody"]["content"]) == ["multipart/form-data"]


@pytest.mark.parametrize(
    ("content", "place"),
    [
        (b'{\n "first": 0\n "sides": []}', "line 3, column 2"),
        (b'{"format": "clas', "line 1, column 12"),
        (b'{\n "format": "Zo\xeb"}', "line 2, column 15: Not UTF-8"),
    ],
)
def test_broken_json_is_placed_by_line_and_column(content, place):
    response = ask("/v1/matches", content=content, headers={"content-type": "application/json"})
    assert response.status_code == 400 and place in response.json()["error"]["message"]


@pytest.mark.parametrize("state", ["full", "missing"])
def test_an_unusable_temporary_folder_is_the_servers_fault(monkeypatch, tmp_path, state, caplog):
    if state == "missing":
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    elif os.path.exists("/dev/full"):
        monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: open("/dev/full", "w+b"))  # noqa: SIM115
    else:
        pytest.skip("needs /dev/full")
    response = ask(files={"image": ("round.jpg", JPEG + bytes(2_000_000))})  # too large to stay in memory
    assert failure(response) == (507, "storage") and "TMPDIR" in caplog.text and "TMPDIR" not in response.text
