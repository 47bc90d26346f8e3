"""A network camera's password comes from the environment or a file, and is shown nowhere."""

from urllib.parse import parse_qs, unquote, urlsplit

import psutil
import pytest
from typer.testing import CliRunner

from benchmarks.support.server_process import serving
from tests.support.fake_videos import write_video
from tests.support.stream_server import PASSWORD, NetworkCamera
from vision_scorer.cli.app import app
from vision_scorer.cli.camera_options import CameraOptions
from vision_scorer.cli.camera_passwords import warn_of_typed_passwords, with_passwords
from vision_scorer.errors import BadOptionError

AWKWARD = "p@ss: /?#%41&+={env:HOME}\\ä"


@pytest.fixture(autouse=True)
def surroundings(monkeypatch, tmp_path):
    monkeypatch.setenv("CAMERA", AWKWARD)
    monkeypatch.delenv("http_proxy", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def camera(tmp_path_factory):
    with NetworkCamera(write_video(tmp_path_factory.mktemp("live") / "a.mp4")) as camera:
        yield camera


def test_a_password_needs_no_encoding_wherever_it_goes():
    parts = urlsplit(with_passwords("http://ada:{env:CAMERA}@cam.example/{env:CAMERA}?pwd={env:CAMERA}"))
    found = unquote(parts.password), unquote(parts.path[1:]), *parse_qs(parts.query)["pwd"]
    assert found == (AWKWARD,) * 3 and parts.hostname == "cam.example"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["", "\n", " \r\n\r\n"])
def test_a_file_is_read_as_people_save_it(tmp_path, encoding, ending):
    (path := tmp_path / "my camera.txt").write_bytes((AWKWARD + ending).encode(encoding))
    assert unquote(urlsplit(with_passwords(f"rtsp://ada:{{file:{path}}}@cam.example")).password) == AWKWARD


@pytest.mark.parametrize(
    ("rest", "content", "cause"),
    [
        ("{env:UNSET_NAME}@cam.example", b"", "UNSET_NAME is not set"),
        ("{env:CAMERA}", b"", "host and port"),
        ("{file:missing}@cam.example", b"", "no file missing"),
        ("{file:a}@cam.example", b"\r\n", "is empty"),
        ("{file:a}@cam.example", b"ada\nsesame", "several lines"),
        ("{file:a}@cam.example", b"sesame-\xe4", "not Unicode"),
        ("{file:a}@cam.example", b"PK\x03\x04sesame", "not plain text"),
    ],
)
def test_a_password_that_cannot_be_had_is_explained(tmp_path, rest, content, cause):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(BadOptionError, match=cause) as caught:
        with_passwords(f"rtsp://ada:{rest}")
    assert "sesame" not in caught.value.message


def test_each_camera_gets_only_its_own_password_and_keeps_its_id_when_that_changes(monkeypatch):
    options = CameraOptions(
        ["http://a.example/?pwd={env:CAMERA}", "rtsp://ada@b.example/", "{env:CAMERA}.mp4"]
    )
    before = options.sources()
    monkeypatch.setenv("CAMERA", "new")
    after = options.sources()
    assert [source.address for source in after] == ["http://a.example/?pwd=new", *options.camera[1:]]
    assert [source.key for source in before] == [source.key for source in after]


@pytest.mark.parametrize(
    ("address", "is_typed"),
    [
        ("rtsp://ada:word@cam.example/main", True),
        ("rtsp://ada:12/34@cam.example/main", True),
        ("http://cam.example/video?user=ada&pwd=word", True),
        ("rtsp://cam.example/user=ada_password=word.sdp", True),
        ("rtsp://ada:{file:C:/a.txt}@cam.example:554/main", False),
        ("rtsp://cam.example/user=ada_password={env:A}_channel=1", False),
        ("http://cam.example:81/video?pwd={env:A}&channel=1", False),
        ("password=1.mp4", False),
    ],
)
def test_a_typed_password_gets_one_line_of_advice(capsys, address, is_typed):
    warn_of_typed_passwords([address, address])
    assert capsys.readouterr().err.count("{env:NAME}") == is_typed


@pytest.mark.parametrize(
    "before",
    ["", "serve", "serve --port", "serve --camera 0 --box", "watch 0", "watch 0 --calibration", "video"],
)
@pytest.mark.parametrize("address", ["rtsp://ada:open sesame@127.0.0.1/a", "http://127.0.0.1/a?pwd=sesame"])
def test_an_address_in_the_wrong_place_is_not_quoted(before, address):
    result = CliRunner().invoke(app, [*before.split(), address], catch_exceptions=False)
    assert result.exit_code and result.output and "sesame" not in result.output


def test_watch_logs_in_with_a_password_from_the_environment(camera, monkeypatch):
    def output(password):
        monkeypatch.setenv("CAMERA", password)
        result = CliRunner().invoke(app, ["watch", camera.url("nothing", "{env:CAMERA}")])
        assert password not in result.output
        return result.output

    assert "404" in output(PASSWORD) and "refused" in output("wrong-word")


def test_a_server_shows_its_cameras_passwords_nowhere(camera, tmp_path, monkeypatch):
    (tmp_path / "right.txt").write_text(f"{PASSWORD}\n")
    monkeypatch.setenv("CAMERA", "wrong-word")
    right, wrong = camera.url("rtsp", "{file:right.txt}"), camera.url("ts", "{env:CAMERA}")
    with serving(tmp_path, "--camera", right, "--camera", wrong) as server, server.client() as http:
        cameras, parent = http.get("/v1/cameras").json()["cameras"], psutil.Process(server.process.pid)
        shown = str([cameras, server.log, *(each.cmdline() for each in (parent, *parent.children()))])
    assert [each["camera"] == "live" for each in cameras] == [True, False]
    assert PASSWORD not in shown and "wrong-word" not in shown
