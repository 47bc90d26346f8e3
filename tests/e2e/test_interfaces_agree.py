"""Real processes and the real vision: the library, the command line and the server agree."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from PIL import Image

import vision_scorer

SAMPLES = Path(__file__).parents[2] / "sample_images"
PHOTO = "overhead.jpg"
COMMAND = [sys.executable, "-m", "vision_scorer"]
PATIENCE_S = 120  # only so that a hang fails the test

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and file names")


def run(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": SAMPLES, **options}
    return subprocess.run([*COMMAND, *arguments], timeout=PATIENCE_S, **options)


@pytest.fixture(scope="module")
def scored():
    done = run("score", PHOTO, "--twenties", "red=2", "--json")
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def server_url():
    arguments = [*COMMAND, "serve", "--port", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            server.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
            assert "Traceback" not in server.communicate(timeout=PATIENCE_S)[1]
        finally:
            server.kill()


@pytest.fixture
def http(server_url):
    with httpx.Client(base_url=server_url, timeout=PATIENCE_S, trust_env=False) as client:
        yield client


def upload():
    return {"image": (PHOTO, (SAMPLES / PHOTO).read_bytes())}


def values(result):
    return sorted((disc["player"], disc["value"]) for disc in result["discs"])


def test_the_command_line_gives_the_librarys_result(scored):
    score = vision_scorer.score_photo(SAMPLES / PHOTO, twenties={"red": 2})
    assert score.to_dict() | {"source": PHOTO} == scored
    assert {player.colour: player.set_aside for player in score.players} == {"red": 2, "black": 0}


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_curl_gives_the_command_lines_result(server_url, scored):
    curl = ["curl", "-sS", "--noproxy", "*", "-F", f"image=@{PHOTO}", "-F", "twenties=red=2"]
    answer = subprocess.check_output([*curl, f"{server_url}/v1/score"], cwd=SAMPLES, timeout=PATIENCE_S)
    assert json.loads(answer) == scored


def test_photos_scored_at_once_do_not_disturb_each_other(http, scored):
    def post(_):
        return http.post("/v1/score", files=upload(), data={"twenties": "red=2"}).json()

    with ThreadPoolExecutor(4) as callers:
        assert list(callers.map(post, range(4))) == [scored] * 4


def test_a_table_from_the_server_scores_the_same_discs(http, scored):
    table = http.post("/v1/calibrate", files=upload(), data={"overlay": "true"}).json()
    del table["overlay_jpeg_base64"]
    response = http.post("/v1/score", files=upload() | {"profile": ("table.json", json.dumps(table))})
    assert values(response.json()) == values(scored)


def test_a_table_from_the_command_line_scores_the_same_discs(tmp_path, scored):
    table = tmp_path / "table.json"
    assert run("calibrate", PHOTO, "-o", table).returncode == 0
    done = run("score", PHOTO, "--calibration", table, "--overlay", tmp_path, "--json")
    assert values(json.loads(done.stdout)) == values(scored)
    for name in ("table.check.jpg", "overhead.overlay.jpg"):
        with Image.open(tmp_path / name) as picture:
            assert picture.format == "JPEG"


def test_a_missing_table_is_bad_usage(tmp_path):
    done = run("score", PHOTO, "--calibration", tmp_path / "gone.json")
    assert (done.returncode, done.stdout) == (2, b"")
    assert done.stderr.startswith(b"Error: ")


def test_an_ascii_console_shows_any_name():
    done = run("score", PHOTO, "--player", "red=Zoë 盤", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, b"")
    assert rb"Zo\xeb \u76e4" in done.stdout


@posix_only
def test_a_file_name_that_is_not_utf8_is_reported(tmp_path):
    done = run("score", b"caf\xe9.jpg", "--json", cwd=tmp_path)
    assert os.fsencode(json.loads(done.stdout)["source"]) == b"caf\xe9.jpg"


@posix_only
def test_a_closed_pipe_ends_the_command_quietly(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = run("score", "gone.jpg", "--json", stdout=writer, cwd=tmp_path)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")
