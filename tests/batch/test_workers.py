"""A batch with real workers and the real vision: the same scores, whatever dies."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest
from PIL import ExifTags, Image

import vision_scorer
from benchmarks.support.clusters import local_cluster, wait_until
from vision_scorer.batch import cluster, workers
from vision_scorer.batch.archive import BatchRequest, score_archive
from vision_scorer.batch.file_scoring import make_task, run_task
from vision_scorer.batch.results_folder import CACHE, OUTPUTS
from vision_scorer.batch.run_record import RUN_RECORD
from vision_scorer.batch.sources import find_sources
from vision_scorer.batch.workers import run_locally
from vision_scorer.cli import batch_progress
from vision_scorer.watching import handover

SAMPLES = Path(__file__).parents[2] / "sample_images"
STORED = Path(__file__).parents[1] / "contract" / "stored" / "batch-1" / "files.jsonl"


@dataclass
class RecordingListener:
    """Records a batch's progress, and may act as each file finishes."""

    on_finish: object = None
    messages: list = field(default_factory=list)
    shares: list = field(default_factory=list)

    def report(self, message):
        self.messages.append(message)

    def advance(self, _task, share):
        self.shares.append(share)

    def begin(self, _costs, _done):
        pass

    def finish(self, _task):
        if self.on_finish:
            self.on_finish()


class CrashOnUnpickle:
    """Ends the process that unpickles it, as a crash in a decoder would."""

    def __reduce__(self):
        return os._exit, (1,)


@pytest.fixture(scope="module")
def weekend(tmp_path_factory):
    """A video, photos and a bad file, and what the single commands make of them."""
    folder = tmp_path_factory.mktemp("weekend")
    for sample in (*SAMPLES.glob("*.jpg"), SAMPLES / "match.mp4"):
        shutil.copy(sample, folder)
    expected = {str(path): vision_scorer.score_photo(path).to_dict() for path in folder.glob("*.jpg")}
    expected[str(folder / "match.mp4")] = vision_scorer.score_video(folder / "match.mp4").to_dict()
    (folder / "p-empty.jpg").touch()
    return folder, expected


def scores(results):
    lines = [json.loads(line) for line in (results / "files.jsonl").read_text().splitlines()]
    assert [line["file"].split("/")[1] for line in lines if "error" in line] == ["p-empty.jpg"]
    for stored in map(json.loads, STORED.read_text().splitlines()):  # no field of version 1 has gone
        assert any(stored.keys() <= line.keys() and line["version"] == stored["version"] for line in lines)
    added = ("version", "file", "kind")
    return {
        line["source"]: {key: line[key] for key in line if key not in added}
        for line in lines
        if "error" not in line
    }


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_leaves_no_worker_and_resumes_to_the_same_scores(weekend, tmp_path, how):
    folder, expected = weekend
    command = [sys.executable, "-m", "vision_scorer", "batch", folder, "-o", tmp_path, "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as first:
        assert any("p-empty.jpg" in line for line in first.stderr)  # so the photo before it is saved
        workers = psutil.Process(first.pid).children()
        (os.killpg if how == signal.SIGINT else os.kill)(first.pid, how)
        assert "Traceback" not in first.stderr.read()
    wait_until(lambda: not any(each.is_running() and each.status() != "zombie" for each in workers))
    assert not any((tmp_path / name).exists() for name in OUTPUTS)

    (tmp_path / ".crokinole-0a.tmp").write_text("half a report")
    second = subprocess.run(command, capture_output=True, text=True)
    assert second.returncode == 1 and "already done" in second.stderr
    assert scores(tmp_path) == expected
    assert {path.name for path in tmp_path.iterdir()} == {*OUTPUTS, CACHE, RUN_RECORD}


def test_results_name_a_file_as_it_was_given_and_never_by_its_absolute_path(weekend, tmp_path, monkeypatch):
    folder = weekend[0]
    monkeypatch.chdir(folder)
    score_archive(BatchRequest(["match.mp4"], tmp_path), RecordingListener())
    video = json.loads((tmp_path / "files.jsonl").read_text())
    assert [part["source"] for part in (video, *video["rounds"])] == ["match.mp4"] * 3
    for name in ("rounds.csv", "rounds.jsonl"):
        assert str(folder) not in (tmp_path / name).read_text(encoding="utf-8")


def test_a_file_that_kills_its_worker_is_reported_and_the_rest_go_on(weekend):
    sources = find_sources([str(weekend[0] / name) for name in ("side.jpg", "overhead.jpg")], pytest.fail)
    tasks, listener = (
        [make_task(sources[0], {"board": CrashOnUnpickle()}), make_task(sources[1], {})],
        RecordingListener(),
    )
    with closing(run_locally(tasks, listener, 1)) as finished:
        crashed, scored = (outcome.result for _, outcome in finished)
    assert crashed["error"]["code"] == "worker_died"
    assert scored == weekend[1][sources[1].path]
    assert len(listener.messages) == 1 and "side.jpg: Its worker died" in listener.messages[0]


def test_a_cluster_gives_the_same_scores_though_a_worker_is_killed_then_its_loss_is_reported(
    weekend, tmp_path, monkeypatch
):
    folder, expected = weekend
    monkeypatch.setattr(handover, "SHORTEST_PART_S", 40)  # so that the video is shared between them
    expected = expected | {
        str(folder / "match.mp4"): vision_scorer.score_video(folder / "match.mp4").to_dict()
    }
    with local_cluster(tmp_path) as (address, (scheduler, worker, _)):
        listener = RecordingListener(worker.kill)
        score_archive(BatchRequest([str(folder)], tmp_path / "results", scheduler=address), listener)
        assert scores(tmp_path / "results") == expected
        assert any("is gone" in message for message in listener.messages)
        assert any(0 < share < 1 for share in listener.shares)

        photos = [str(path) for path in folder.glob("*.jpg")]
        with pytest.raises(vision_scorer.ScorerError, match="was lost"):
            score_archive(
                BatchRequest(photos, tmp_path / "again", scheduler=address), RecordingListener(scheduler.kill)
            )


@pytest.mark.parametrize(("platform", "started"), [("win32", 60), ("linux", 64)])
def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch, platform, started):
    wait = Mock(side_effect=InterruptedError)
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform=platform), raising=False)
    monkeypatch.setattr(workers, "ChildProcess", lambda work: Mock())
    monkeypatch.setattr(workers, "wait", wait)
    with pytest.raises(InterruptedError):
        next(run_locally([Mock()] * 100, RecordingListener(), 64))
    assert len(wait.call_args.args[0]) == started


def test_a_scheduler_that_does_not_answer_is_bad_usage(weekend, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_S", 0.5)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        request = BatchRequest(
            [str(weekend[0])], tmp_path, scheduler=f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        )
        with pytest.raises(vision_scorer.BadOptionError, match="No Dask scheduler answers"):
            score_archive(request, RecordingListener())


def test_a_photo_is_dated_by_its_camera(tmp_path, monkeypatch):
    monkeypatch.setattr("cv2.setNumThreads", lambda _: None)
    exif = Image.Exif()
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    tags[ExifTags.Base.DateTimeOriginal], tags[ExifTags.Base.OffsetTimeOriginal] = (
        "2025:06:07 09:30:00",
        "-04:00",
    )
    with Image.open(SAMPLES / "side.jpg") as photo:
        photo.save(tmp_path / "a.jpg", exif=exif)
    task = make_task(find_sources([str(tmp_path)], pytest.fail)[0], {})
    assert run_task(task, pytest.fail).recorded == "2025-06-07T13:30:00+00:00"


def test_the_time_left_follows_the_work_done_not_the_count_of_files(weekend, monkeypatch, capsys):
    monkeypatch.setattr(batch_progress, "monotonic", iter([0, 0, 30]).__next__)
    task = make_task(find_sources([str(weekend[0])], pytest.fail)[0], {})
    with batch_progress.BatchProgress() as progress:
        progress.begin({task.source.name: 10, "longer": 30}, 3)
        progress.finish(task)
    assert capsys.readouterr().err == "Scoring 2 files; 3 already done.\n25%, 4 of 5 files, about 1:30 left\n"
