"""A long video is shared out in parts, and gives exactly what `score_video` does."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pytest

import vision_scorer
from benchmarks.support.long_videos import join_videos
from tests.support.fake_videos import write_video
from vision_scorer.batch import file_scoring, scheduling
from vision_scorer.batch.archive import BatchRequest, score_archive
from vision_scorer.batch.file_parts import ObservedPart, score_parts
from vision_scorer.batch.file_scoring import FileOutcome, JoinTask, failure, make_task, run_task
from vision_scorer.batch.result_cache import ResultCache
from vision_scorer.batch.scheduling import Schedule
from vision_scorer.batch.sources import Source
from vision_scorer.media.lengths import seekable_length_s
from vision_scorer.watching import handover

SAMPLE = Path(__file__).parents[2] / "sample_images" / "match.mp4"
STORED = Path(__file__).parents[1] / "contract" / "stored"
TASK = make_task(Source("a.mp4", "a.mp4", "video", "1-2-3"), {})


class FakeWorker:
    """Hands each 150 s part over to the next, or as `outcomes` says by its start."""

    def __init__(self, outcomes=()):
        self.outcomes, self.done = dict(outcomes), []

    def __call__(self, waiting, listener):
        while waiting:
            task = waiting.pop(0)
            if isinstance(task, JoinTask):
                self.done.append([part.log.decode() for part in task.parts])
                yield task, FileOutcome({"rounds": []})
                continue
            start_s, following_s, *_ = *task.starts_s, None
            self.done.append(start_s)
            listener.advance(task, 0.5)
            outcome = self.outcomes.get(start_s, following_s)
            if outcome is KeyboardInterrupt:
                raise outcome
            part = ObservedPart(b"%d" % start_s, start_s + 160, outcome, False)
            yield task, failure(task, "worker_died", "It died.") if outcome == "dies" else part


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Runs a worker on a video of four parts, and returns what it did, the progress and the result."""
    monkeypatch.setattr(scheduling, "seekable_length_s", lambda _: 600)

    def run(worker, task=TASK):
        with closing(ResultCache(tmp_path / "scored.sqlite")) as cache:
            Schedule([task], cache, progress := Mock()).run(worker)
            return worker.done, progress, cache.outcome(task.source).result

    return run


def test_a_part_that_an_earlier_observer_went_through_is_not_observed(run):
    done, progress, _ = run(FakeWorker({0: 300}))
    assert done == [0, 300, 450, ["0", "300", "450"]]
    assert [call.args[1] for call in progress.advance.call_args_list] == [1 / 8, 5 / 8, 7 / 8]
    assert progress.finish.call_count == 1


def test_nor_is_one_after_the_end_of_a_file_that_is_shorter_than_it_says(run):
    assert run(FakeWorker({150: None}))[0] == [0, 150, ["0", "150"]]


def test_a_stopped_run_keeps_its_parts_until_the_file_changes_or_is_done(run, tmp_path):
    changed = replace(TASK, source=replace(TASK.source, stamp="1-2-4"))
    for task in (changed, TASK):
        with pytest.raises(KeyboardInterrupt):
            run(worker := FakeWorker({300: KeyboardInterrupt}), task)
        assert worker.done == [0, 150, 300]
    done, progress, _ = run(FakeWorker())
    assert done == [300, 450, ["0", "150", "300", "450"]]
    progress.begin.assert_called_once_with({"a.mp4": 300}, 0)
    with closing(sqlite3.connect(tmp_path / "scored.sqlite")) as db:
        assert db.execute("SELECT * FROM parts").fetchall() == []


def test_a_part_that_kills_its_workers_fails_the_file_and_costs_no_earlier_part(run):
    assert run(FakeWorker({150: "dies"}))[2]["error"]["code"] == "worker_died"
    done, _, result = run(FakeWorker())
    assert (done[:-1], result["rounds"]) == ([150, 300, 450], [])


def test_parts_that_do_not_meet_give_way_to_watching_the_whole_file(monkeypatch):
    monkeypatch.setattr(file_scoring, "score_parts", Mock(side_effect=handover.HandoverError))
    monkeypatch.setattr(file_scoring, "_score_video", lambda *_: "whole")
    monkeypatch.setattr("cv2.setNumThreads", lambda _: None)
    assert run_task(JoinTask(**vars(TASK), parts=()), pytest.fail) == "whole"


def test_a_stored_part_is_read(tmp_path):
    path = shutil.copy(STORED / "batch-2-resume" / "scored.sqlite", tmp_path)
    with closing(ResultCache(Path(path))) as cache:
        part = cache.part(TASK, 0)
    played = score_parts("a.mp4", {}, [part], lambda _: None).rounds[0]
    assert (part.next_start_s, played.complete) == (40, True)


def test_the_length_is_counted_where_the_clock_restarts_and_unknown_where_there_is_none(tmp_path):
    restarting = write_video(tmp_path / "a.ts", ticks=range(50))
    restarting.write_bytes(restarting.read_bytes() * 3)
    assert seekable_length_s(str(restarting)) == pytest.approx(6)
    assert seekable_length_s(str(write_video(tmp_path / "a.h264"))) is None


def test_two_workers_give_what_score_video_does_for_a_stream_that_breaks_off(tmp_path, monkeypatch):
    monkeypatch.setattr(handover, "SHORTEST_PART_S", 18)
    store = Mock(wraps=ResultCache.store_part)
    monkeypatch.setattr(ResultCache, "store_part", lambda *arguments: store(*arguments))
    join_videos([SAMPLE], path := tmp_path / "a.ts")
    path.write_bytes(path.read_bytes()[:-1001])
    score_archive(BatchRequest([str(path)], tmp_path / "results", workers=2), Mock())
    result = json.loads((tmp_path / "results" / "files.jsonl").read_text())
    expected = vision_scorer.score_video(path).to_dict()
    assert {key: result[key] for key in expected} == expected
    assert any(call.args[3].next_start_s for call in store.call_args_list)
    assert [warning["code"] for warning in result["warnings"]] == ["cut_short"]
    assert [played["complete"] and not played["needs_review"] for played in result["rounds"]] == [True] * 2
    with closing(ResultCache(tmp_path / "results" / "scored.sqlite")) as cache:
        assert all(cache.picture(result["file"], number).startswith(b"RIFF") for number in range(2))
