"""`LiveScorer`: the manual's example on the sample match, and the care that it takes of frames and times."""

import json
import re
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.support import fake_scores
from vision_scorer import BadOptionError, Event, LiveScorer, UnreadableError, VideoScore, live_scorer
from vision_scorer.watching.watcher import Watcher

ROOT = Path(__file__).parents[2]
TRUTH = json.loads((ROOT / "sample_images" / "match.json").read_bytes())["rounds"]
NAMES = {"red": "Ada", "black": "Bo"}
BLANK = np.zeros((48, 64, 3), np.uint8)


@pytest.fixture(scope="module")
def example():
    """The manual's example, its variables after a run, and the arguments of each `print`."""
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    code = re.search(r"### Frames from your own loop\s+```python\n(.*?)```", page, re.S)[1]
    printed = []
    variables = {"print": lambda *values: printed.append(values)}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        exec(code, variables)
    return code, variables, printed


def test_the_manuals_ten_lines_score_the_sample_match(example):
    code, variables, printed = example
    assert len(code.splitlines()) <= 10
    assert printed[-1] == (
        [{NAMES[side]: total for side, total in each["totals"].items()} for each in TRUTH],
    )
    shot_times_s = [time_s for time_s, kind in printed[:-1] if kind == "shot"]
    assert shot_times_s == pytest.approx(
        [shot["time_s"] for each in TRUTH for shot in each["shots"]], abs=0.5
    )

    result = variables["scorer"].result()
    assert (result.source, result.warnings) == ("<frames>", ())
    assert {row.name: row.shots for row in result.statistics} == dict.fromkeys(
        NAMES.values(), len(shot_times_s) // 2
    )
    assert VideoScore.from_json(result.to_json()) == result


def test_a_finished_scorer_keeps_its_result_and_takes_no_frames(example):
    scorer = example[1]["scorer"]
    before = scorer.result()
    assert scorer.finish() == scorer.end_round() == []
    with pytest.raises(BadOptionError, match="has finished"):
        scorer.feed_bgr(BLANK, 1000)
    assert scorer.result() == before


@pytest.fixture
def fed(monkeypatch):
    """The frames that reach the engine, which reports a position for each."""
    frames = []

    def feed(_, frame):
        frames.append(frame)
        return [Event("position", frame.time_s, fake_scores.score())]

    monkeypatch.setattr(Watcher, "feed", feed)
    return frames


@pytest.mark.parametrize(("method", "rgb"), [("feed_bgr", [3, 2, 1]), ("feed_rgb", [1, 2, 3])])
@pytest.mark.parametrize("pixel", [(1, 2, 3), (1, 2, 3, 255)])
def test_the_engine_gets_rgb_that_outlives_the_callers_buffer(fed, method, rgb, pixel):
    buffer = np.full((4, 6, len(pixel)), pixel, np.uint8)
    getattr(LiveScorer(), method)(buffer, 0)
    assert (buffer == pixel).all()
    buffer[:] = 0
    assert (fed[0].rgb() == rgb).all()


def test_events_name_the_players_as_they_were_given(fed):
    players = dict(NAMES)
    scorer = LiveScorer(players=players)
    players.clear()
    (event,) = scorer.feed_rgb(BLANK, 0)
    assert {player.colour: player.name for player in event.score.players} == NAMES


def test_a_round_ended_by_request_is_in_the_result(example, monkeypatch):
    played = example[1]["scorer"].result().rounds[0]
    monkeypatch.setattr(Watcher, "end_round", lambda _: [Event("round", played.end_s, played)])
    scorer = LiveScorer()
    assert [event.score for event in scorer.end_round()] == [played] == list(scorer.result().rounds)


@pytest.mark.parametrize(
    ("frame", "time_s", "error", "words"),
    [
        (BLANK, 4.9, BadOptionError, "went back from 5.000 to 4.900"),
        *((BLANK, time_s, BadOptionError, "zero or more") for time_s in (np.nan, np.inf, -1)),
        (BLANK, "9", BadOptionError, "a number of seconds, not str"),
        (None, 9, UnreadableError, "no more frames"),
        (BLANK.ravel(), 9, UnreadableError, "not a picture"),
    ],
)
def test_a_refused_frame_changes_nothing(fed, frame, time_s, error, words):
    scorer = LiveScorer()
    scorer.feed_bgr(BLANK, 5)
    with pytest.raises(error, match=words):
        scorer.feed_bgr(frame, time_s)
    scorer.feed_bgr(BLANK, 6)
    assert [each.time_s for each in fed] == [5, 6]


def test_a_time_may_repeat_until_the_clock_has_plainly_stopped(fed):
    scorer = LiveScorer()
    for time_s in (0, 1):
        for _ in range(live_scorer.MAX_FRAMES_AT_ONE_TIME):
            scorer.feed_bgr(BLANK, time_s)
    with pytest.raises(BadOptionError, match="monotonic"):
        scorer.feed_bgr(BLANK, 1)


def test_the_board_is_lost_and_found_again_when_the_size_changes():
    bgr, scorer = cv2.imread(str(ROOT / "sample_images" / "overhead.jpg")), LiveScorer()
    sizes = [cv2.resize(bgr, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) for zoom in (0.5, 0.61)]
    frames = [sizes[0]] * 8 + [bgr[:1, :1]] * 8 + [sizes[1]] * 12
    events = [event for number, frame in enumerate(frames) for event in scorer.feed_bgr(frame, number / 4)]
    first, lost, second = (event for event in events if event.kind != "position")
    assert (first.kind, lost.kind, second.kind) == ("board_found", "board_lost", "board_found")
    assert [each.score.image_size for each in (first, second)] == [each.shape[1::-1] for each in sizes]
    assert first.score.players == second.score.players


def test_with_no_frames_the_result_says_that_no_board_was_found():
    scorer = LiveScorer(source="table 3")
    assert scorer.finish() == []
    assert (scorer.result().source, scorer.result().warnings[0].code) == ("table 3", "no_board")
