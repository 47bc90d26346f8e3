"""Real cameras in real processes, which fail, hang and are killed."""

import pickle
import signal
import sys
import time
from operator import methodcaller

import psutil
import pytest
from typer.testing import CliRunner

from benchmarks.support.server_process import TIMEOUT_S, serving
from tests.support.fake_videos import write_video
from tests.support.http_client import ADA_AND_BO
from tests.support.stream_server import PASSWORD, NetworkCamera
from vision_scorer.cameras import process
from vision_scorer.cameras.driver import NOT_ANSWERING, CameraSource
from vision_scorer.cli.app import app
from vision_scorer.live.schemas import LiveCommand
from vision_scorer.matches.errors import ConflictError, DamagedMatchError, NotFoundError
from vision_scorer.matches.store import MatchStore
from vision_scorer.system.processes import ChildProcess


def wait_until(condition):
    deadline_s = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.05)


def camera_processes(parent):
    children = psutil.Process(parent).children()
    try:
        return [child for child in children if "spawn_main" in " ".join(child.cmdline())]
    except psutil.NoSuchProcess:  # one is dying
        return []


@pytest.fixture
def stream(tmp_path, monkeypatch):
    monkeypatch.delenv("http_proxy", raising=False)
    with NetworkCamera(write_video(tmp_path / "a.mp4")) as camera:
        yield camera


def test_cameras_outlast_each_other_and_a_killed_server_and_show_no_password(stream, tmp_path):
    late = tmp_path / "late.mp4"
    flags = [
        word for each in (stream.url("mjpeg"), late, stream.url("ts")) for word in ("--camera", str(each))
    ]

    def listed(field):
        answer = http.get("/v1/cameras")
        assert PASSWORD not in answer.text
        return [camera[field] for camera in answer.json()["cameras"]]

    with serving(tmp_path, *flags) as served, served.client() as http:
        wait_until(lambda: listed("health") == ["no_board", "dropped_out", "no_board"])
        ids, matches = listed("id"), []
        for camera_id in ids:
            matches.append(http.post("/v1/matches", json={"sides": ADA_AND_BO}).json()["id"])
            answer = http.post(f"/v1/cameras/{camera_id}", json={"action": "start", "match": matches[-1]})
            assert answer.status_code == (409 if camera_id == ids[1] else 200)
        watched = [matches[0], None, matches[2]]
        assert http.get(f"/v1/cameras/{ids[2]}/picture?size_px=64").headers["content-type"] == "image/jpeg"

        write_video(late)
        wait_until(lambda: listed("health")[1] == "ended")
        first, *others = sorted(camera_processes(served.process.pid), key=psutil.Process.create_time)
        first.kill()
        wait_until(lambda: first not in (now := camera_processes(served.process.pid)) and len(now) == 3)
        wait_until(lambda: listed("match") == watched)
        assert all(each.is_running() for each in others)

        children = camera_processes(served.process.pid)
        assert not any(PASSWORD in " ".join(child.cmdline()) for child in children)
        served.process.kill()
        wait_until(lambda: not any(c.is_running() and c.status() != psutil.STATUS_ZOMBIE for c in children))
        assert PASSWORD not in served.log and "Traceback" not in served.log

    with serving(tmp_path, *flags) as served, served.client() as http:
        wait_until(lambda: listed("match") == watched)
        assert listed("id") == ids and listed("state") == ["playing", "setup", "playing"]


@pytest.mark.skipif(sys.platform == "win32", reason="It stops a process by a signal.")
def test_a_process_that_hangs_says_so_refuses_at_once_and_is_replaced(tmp_path, monkeypatch):
    problems = []
    camera = process.CameraProcess(
        CameraSource.of_phone("night", 1),
        MatchStore(tmp_path),
        lambda _, body: problems.append(body["problem"]),
    )
    try:
        camera.first_try.result(TIMEOUT_S)
        with pytest.raises(NotFoundError):
            camera.command(LiveCommand(action="start", match="unheard-of"))
        with monkeypatch.context() as patch:
            patch.setattr(process, "SILENT_S", 1.5)
            patch.setattr(process, "HUNG_S", 3.0)
            with pytest.raises(NotFoundError):  # the wait after this answer has the new limits
                camera.preview_jpeg(64)
            psutil.Process(camera._child.process.pid).suspend()
            wait_until(lambda: NOT_ANSWERING in problems)
            with pytest.raises(ConflictError):
                camera.preview_jpeg(64)
            wait_until(lambda: camera.run != 1)
        wait_until(lambda: camera.run)
    finally:
        camera.close()


@pytest.mark.skipif(sys.platform == "win32", reason="It sends a signal.")
def test_ctrl_c_does_not_break_off_a_process_that_is_starting():
    child = ChildProcess(methodcaller("send", "started"))
    try:
        psutil.Process(child.process.pid).send_signal(signal.SIGINT)
        assert child.pipe.recv() == "started"
    finally:
        child.stop()


def test_an_error_is_the_same_in_another_process():
    error = DamagedMatchError("final", "a reason")
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), vars(copy), str(copy)) == (DamagedMatchError, vars(error), str(error))


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--camera 0 --camera 1 --box 0,0,9,9", "once for each --camera"),
        ("--camera rtsp://a:secret@cam --camera 1 --camera rtsp://cam", "Cameras 1 and 3 are the same"),
        ("--box 0,0,9,9", "needs --camera"),
    ],
)
def test_flags_that_do_not_fit_the_cameras_are_refused(tmp_path, flags, words):
    result = CliRunner().invoke(app, ["serve", "--data", str(tmp_path), *flags.split()])
    assert result.exit_code == 2 and words in result.stderr and "secret" not in result.stderr
