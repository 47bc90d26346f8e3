"""The corrections file: how it is read, and what it does to the results."""

import os
import re
from pathlib import Path

import pytest

from tests.support.batch_inputs import ADA_AND_BO, JOINED, STORED, sides
from tests.support.fake_archive import doubt_at, played


def test_stored_corrections_give_the_stored_exports(archive):
    doubtful = played(100, doubt=doubt_at(110), twenties={"red": 1})
    archive.video("a.mp4", played(0), doubtful, played(200, complete=False), played(400, 0, 5))
    archive.run(
        "--format", "tournament", "--corrections", str(STORED / "corrections.json"), roster=ADA_AND_BO
    )
    assert archive.table("rounds", "status") == ["ok", "corrected", "discarded", "added", "ok"]
    assert archive.standings() == ["Bo 5 0 no", "Ada 3 1 no"]
    for name, added in (
        ("rounds.csv", r",[^,\n]*$"),  # the hammer
        ("rounds.jsonl", r', "hammer": [^}]*'),
        ("standings.csv", "$"),
    ):
        written = re.sub(added, "", Path("results", name).read_text("utf-8"), flags=re.MULTILINE)
        assert written == (STORED / name).read_text("utf-8")


def test_a_correction_is_doubted_when_its_round_changes_and_reported_when_it_goes(archive):
    archive.video("a.mp4", played(100.4, red=35))
    change = {
        "action": "correct",
        "file": "weekend/a.mp4",
        "sides": sides(5, 0),
        "seen": {"black": 10, "red": 30},
    }
    archive.correct(change | {"time_s": 100}, change | {"time_s": 300})
    assert "fits no round" in archive.run()
    assert archive.table("rounds", "status", "total_1") == ["doubtful 5"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"sides": sides(15, 0, 1)}, "includes its 20s"),
        ({"sides": sides(7, 0)}, "multiple of 5"),
        ({"sides": sides(5, 0)[:1]}, "two sides"),
        ({"action": "mend"}, "action"),
        ({"time_s": float("nan")}, "time_s"),
    ],
)
def test_an_impossible_correction_stops_the_run(archive, change, said):
    archive.video("a.mp4", played(0))
    archive.correct({"action": "correct", "file": "a.mp4", "time_s": 0, "sides": sides(5, 0)} | change)
    assert said in archive.run(status=2)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"action": "add", "time_s": 45_000}, "correction 1: The time 12:30:00 is far past the end"),
        (
            {"sides": [sides(5, 0)[0], {"colour": "blak", "total": 0, "twenties": 0}]},
            "correction 1: 'blak' is not a colour. Did you mean black?",
        ),
    ],
)
def test_a_saved_correction_that_the_report_would_refuse_is_applied_with_a_note(archive, change, said):
    archive.video("a.mp4", played(0))
    archive.correct({"action": "correct", "file": "a.mp4", "time_s": 0, "sides": sides(5, 0)} | change)
    assert said in archive.run()
    assert archive.table("rounds", "total_1", "total_2")[-1] in ("5 0", "0 5")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b'{"format": "crokinole-corrections",\n"version": 1\n"corrections": []}', "line 3, column 1"),
        (b'{"format":\n"Zo\xeb"}', "line 2: This is not Unicode"),
        (
            b'{"format": "crokinole-corrections", "version": "1", "corrections": []}',
            "a number for its version",
        ),
    ],
)
def test_a_corrections_file_that_cannot_be_read_is_refused_with_the_cause(archive, content, said):
    archive.video("a.mp4", played(0))
    Path("mine.json").write_bytes(content)
    assert said in archive.run("--corrections", "mine.json", status=2)


def test_a_colour_typed_into_the_corrections_file_may_be_in_any_case(archive):
    archive.video("a.mp4", played(0))
    typed = [side | {"colour": f" {side['colour'].title()}"} for side in sides(5, 0)]
    archive.correct({"action": "correct", "file": "a.mp4", "time_s": 0, "sides": typed})
    archive.run()
    assert archive.table("rounds", "status", "colour_1", "total_1") == ["corrected red 5"]


def test_a_stored_tally_that_the_discs_cannot_make_is_applied_with_a_note(archive):
    archive.video("a.mp4", played(0))
    archive.correct({"action": "correct", "file": "a.mp4", "time_s": 0, "sides": sides(150, 0)})
    assert "Red cannot have 150" in archive.run("--format", "tournament")
    assert archive.table("rounds", "status", "total_1") == ["corrected 150"]
    assert "cannot" not in archive.run("--format", "tournament", "--discs", "12")


def test_a_round_added_after_its_match_was_decided_stays_in_doubt(archive):
    archive.video("b.mp4", played(0), played(100))
    archive.video("a.mp4")
    archive.correct({"action": "add", "file": "a.mp4", "time_s": 1200, "sides": sides(5, 0)})
    archive.run("--format", "tournament-long", roster=JOINED)
    assert archive.table("rounds", "round", "status") == ["1 ok", "2 ok", "_ doubtful"]


@pytest.mark.parametrize(
    ("old", "new", "has_cache"),
    [
        ("weekend", "spring-open", True),
        ("weekend", "spring-open", False),
        ("weekend", "2027/spring", True),
        ("weekend/sat", "weekend/day-1", True),
        ("weekend/sat/a.mp4", "weekend/final.mp4", True),
    ],
)
def test_corrections_follow_a_file_that_is_renamed_or_moved(archive, old, new, has_cache):
    archive.video("sat/a.mp4", played(0))
    archive.video("sun/a.mp4", played(0, 45))
    at = {"file": "weekend/sat/a.mp4", "sides": sides(5, 0)}
    archive.correct(at | {"action": "correct", "time_s": 20}, at | {"action": "add", "time_s": 99})
    archive.run()
    if not has_cache:
        Path("results/scored.sqlite").unlink()
    os.renames(old, new)
    archive.folder = new.split("/")[0]
    assert ("whose folder is gone" in archive.run()) is not has_cache
    assert archive.table("rounds", "status") == ["corrected", "added", "ok"]
    assert "weekend/sat" not in Path("results/report.html").read_text("utf-8") or not has_cache


def test_corrections_do_not_pass_to_other_footage_of_the_same_name(archive):
    archive.video("a.mp4", played(0))
    archive.correct({"action": "discard", "file": "weekend/a.mp4", "time_s": 20})
    archive.run()
    archive.video("a.mp4", played(0, 45))
    archive.folder = str(Path("weekend").rename("next-weekend"))
    assert "fits no round" in archive.run()
    assert archive.table("rounds", "status") == ["ok"]
