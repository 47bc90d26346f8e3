"""Where the matches of a long recording start, and which of those places a person is asked about."""

from pathlib import Path

import numpy as np
import pytest

import vision_scorer
from tests.support.fake_archive import stream
from training.simulate.stream import MatchPlan, MatchStream
from vision_scorer.batch.file_scoring import _overlay_webp
from vision_scorer.batch.results_folder import open_results
from vision_scorer.batch.tables import table_changes
from vision_scorer.media.photos import open_photo


def cuts(matches):
    """Each round as `r`, with a space before a match and `?` before a round whose start is in question."""
    return " ".join(
        "".join("?" * any(q.round_id == each.id for q in match.questions) + "r" for each in match.listed)
        for match in matches
    )


@pytest.mark.parametrize(
    ("format", "filmed", "found"),
    [
        ("tournament", "rrrr rrrr rrrr", "rrrr rrrr rrrr"),
        ("tournament", "rrrrrrrrrr", "rrrr rrrr rr"),  # the pauses were edited out
        ("tournament", "rrrr rrrrrrrr rr", "rrrr rrrr rrrr rr"),  # a quick change of players
        ("tournament", "rrrrr rrrr rrrr", "rrrrr rrrr rrrr"),  # a warm-up
        ("tournament", "rrrr rrr rrrr rrrr", "rrrr rrr ?rrrr rrrr"),  # a missed round
        ("tournament", "rrrf rrrr rrrr", "rrrr ?rrrr rrrr"),
        ("tournament", "rr rrrr rrrr", "rr ?rrrr rrrr"),  # the recording starts late
        ("tournament", "rr rr rrrr rrrr", "rr?rr rrrr rrrr"),  # a time-out
        ("tournament", "rrr bbbb", "rrr rrrr"),
        ("tournament", "rryrrrrr", "rrrr rrrr"),  # a misread colour
        ("race --target 5", "rrr rrrr rrr", "rrr rrrr rrr"),  # a misread round decides a match early
        ("", "rrr rrrrr rr", "rrr rrrrr rr"),
        ("", "rrrbb", "rrr rr"),
        ("", "rrryy", "rrr ?rr"),
        ("", "rryrr", "rrrrr"),
        ("", "rrr-rrr", "rrr ?rrr"),
    ],
)
def test_the_format_the_pauses_and_the_colours_are_weighed_together(archive, format, filmed, found):
    archive.video("a.mp4", *stream(filmed))
    archive.run(*(f"--format {format}".split() if format else ()))
    assert cuts(open_results(Path("results")).matches()) == found


@pytest.mark.parametrize(("action", "found"), [("split", "rr rr ?rrrr"), ("join", "rrrr rrrr")])
def test_an_answer_settles_a_doubtful_start(archive, action, found):
    rounds = stream("rr rr rrrr")
    archive.video("a.mp4", *rounds)
    said = archive.run("--format", "tournament")
    assert "Does the round at 0:07:00 start a match? The pause is 0:05:20, where 0:00:20 is usual." in said
    assert "crokinole review results" in said
    archive.correct({"action": action, "file": "a.mp4", "time_s": rounds[2]["start_s"]})
    assert cuts(open_results(Path("results")).matches()) == found


@pytest.mark.parametrize(
    ("options", "found"),
    [("", "rr ?rr"), ("--format tournament", "rr?rr"), ("--format tournament --rounds 2", "rr rr")],
)
def test_another_table_is_sure_only_when_something_agrees(archive, options, found):
    archive.video("a.mp4", *stream("rrrr"))
    archive.run(*options.split())
    folder = open_results(Path("results"))
    folder.run = folder.run.model_copy(update={"table_changes": {"weekend/a.mp4": [0, 0, 1, 0]}})
    assert cuts(folder.matches()) == found


def test_another_table_is_a_change_and_another_camera_or_light_is_not():
    def seen(table, camera="above", light=1):
        frame = next(MatchStream([MatchPlan(1, table=table, camera=camera)], discs=1).frames((480, 360)))
        rgb = (frame.rgb() * light).astype(np.uint8)
        score = vision_scorer.score_photo(rgb)
        return score, _overlay_webp(open_photo(rgb), score)

    first, dim, angled, second = seen(20), seen(20, light=(0.8, 0.7, 0.55)), seen(20, "angled"), seen(21)
    assert table_changes([first, dim, angled, second, second]) == [0, 0, 0, 1, 0]
    assert table_changes([first, first, second, first, (first[0], b"")]) == [0] * 5
