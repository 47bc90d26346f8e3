"""`crokinole video`: its statistics, CSV files, chapters, subtitles, reel and clips."""

import csv
import errno
import json
import os
from dataclasses import fields, replace
from pathlib import Path
from unittest.mock import Mock

import av
import pytest
from typer.testing import CliRunner

import vision_scorer
from tests.support.fake_videos import write_video
from vision_scorer.cli.app import app
from vision_scorer.media.videos import open_video
from vision_scorer.results import Player, Round, Shot, Sunk, VideoScore
from vision_scorer.rules.round_facts import watched_facts
from vision_scorer.rules.statistics import statistics

PLAYED = Round(
    **dict.fromkeys((field.name for field in fields(Round)), ())
    | {
        "players": (Player("red", "=Ada", 1, 1, 65), Player("black", "black", 0, 0, 25)),
        "shots": tuple(Shot(4 + 4 * n, ("red", "black")[n % 2], True, 2, 2 * (n == 5)) for n in range(8)),
        "sunk": (Sunk(4.5, "red"),),
        "needs_review": False,
        **{"start_s": 4, "end_s": 34, "complete": True, "winner": "red", "differential": 40},
    }
)


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("footage") / "a.mp4", ticks=range(80), rate=2).read_bytes()


@pytest.fixture
def rounds(monkeypatch, tmp_path, footage):
    """What the scorer finds in `a.mp4` or in a log, in a fresh working folder."""
    monkeypatch.chdir(tmp_path)
    Path("a.mp4").write_bytes(footage)
    found = [PLAYED]

    def score(path, **_):
        source = path if isinstance(path, str) else path[0]
        return VideoScore(source, tuple(found), (), tuple(statistics([watched_facts(found)])))

    for name in ("score_video", "score_log"):
        monkeypatch.setitem(vars(vision_scorer), name, score)
    return found


def run(arguments, status=0):
    result = CliRunner().invoke(app, ["video", *arguments.split()], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def length_s(path):
    with open_video(path) as video:
        return video.duration_s


def test_every_output_is_written_and_json_stays_alone(rounds):
    outputs = "--chapters c.txt --subtitles s.vtt --reel out/r.mp4 --clips clips"
    assert json.loads(run(f"a.mp4 --json {outputs}").stdout)["source"] == "a.mp4"
    assert Path("c.txt").read_text().startswith("0:00 Round 1 - =Ada 65, Black 25\n0:1")
    assert "=Ada wins by 40" in Path("s.vtt").read_text()
    assert length_s("out/r.mp4") == pytest.approx(9.5)
    assert {path.name: length_s(path) for path in Path("clips").iterdir()} == {
        "a-00h00m02s-twenty.mp4": 5,
        "a-00h00m22s-take-out.mp4": 4.5,
    }
    run("a.mp4 --reel out/r.mp4 --start 3 --end 25")  # a reel may replace a reel
    assert length_s("out/r.mp4") == pytest.approx(7)


def test_joined_pieces_are_rendered_as_one_copy_with_chapters_on_its_own_clock(rounds):
    write_video("b.mp4", ticks=range(60), rate=2)
    rounds.append(replace(PLAYED, start_s=50, end_s=60, shots=(), sunk=()))
    run("a.mp4 b.mp4 --join --render r.mp4 --start 2 --subtitles s.vtt")
    assert length_s("r.mp4") == pytest.approx(68)
    with av.open("r.mp4") as copy:
        last = copy.chapters()[-1]
    assert (last["start"] * last["time_base"], last["metadata"]["title"]) == (
        45,
        "Round 2 - =Ada 65, Black 25",
    )
    assert Path("s.vtt").read_text().endswith("wins by 40\nRounds won: =Ada 2, Black 0\n")


def test_a_log_gives_the_text_files_and_ends_with_the_statistics(rounds):
    printed = run("a.jsonl --chapters c.txt --no-results --subtitles s.vtt").stdout
    assert printed.splitlines()[-1].split()[:4] == ["Points", "per", "round", "65.0"]
    assert Path("c.txt").read_text().startswith("0:00 Round 1 - =Ada v Black\n")
    assert Path("s.vtt").read_text().startswith("WEBVTT\n")


def test_the_csv_files_cover_every_recording(rounds):
    assert "Wrote shots.csv and players.csv to out." in run("a.mp4 b.jsonl --csv out --semicolons").stderr
    shots, players = (
        list(csv.DictReader(Path("out", name).read_text("utf-8-sig").splitlines(), delimiter=";"))
        for name in ("shots.csv", "players.csv")
    )
    assert [row["match"] for row in shots] == ["a.mp4"] * 8 + ["b.jsonl"] * 8
    assert [(row["name"], row["doubles"]) for row in players] == [("'=Ada", "0"), ("Black", "2")]


def test_a_player_named_as_the_other_colour_is_told_from_it(rounds):
    rounds[0] = replace(PLAYED, players=(replace(PLAYED.players[0], name="Black"), PLAYED.players[1]))
    run("a.jsonl --csv out --subtitles s.vtt")
    assert "Black (red) 65, Black 25" in Path("s.vtt").read_text()
    assert "\n1,Black (red),no,4," in Path("out/players.csv").read_text("utf-8")


def test_what_would_be_empty_is_not_written_and_the_reason_is_given(rounds):
    rounds[0] = replace(PLAYED, shots=PLAYED.shots[:2], sunk=())
    said = run("a.mp4 --chapters c.txt --reel r.mp4").stderr
    assert "YouTube needs 3 chapters" in said and "No 20 or multiple take-out was seen" in said
    assert [path.name for path in Path().iterdir()] == ["a.mp4"]


def test_a_failure_to_write_keeps_the_score(rounds, monkeypatch):
    monkeypatch.setattr(os, "fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left")))
    result = run("a.mp4 --clips clips", status=1)
    assert "wins by 40" in result.stdout and "No space left" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("a.mp4 --reel a.mp4", "overwrite"),
        ("--reel a.mp4 b.mp4", "not an earlier output"),
        ("a.mp4 --reel r.mp4 --render r.mp4", "overwrite"),
        ("--chapters a.mp4 b.mp4", "ending in .txt"),
        ("a.mp4 --subtitles s.srt", "ending in .vtt"),
        ("a.mp4 --clips a.mp4", "Cannot make the folder"),
        ("a.mp4 --csv a.mp4", "Cannot make the folder"),
        ("a.mp4 --csv --json", "folder before --json"),
        ("a.mp4 --clips --reel r.mp4", "folder before --reel"),
        ("a.mp4 --reel r.mp4 --clips r.mp4", "a folder that this command writes to"),
        ("a.mp4 b.mp4 --chapters c.txt", "one recording"),
        ("a.jsonl --clips out", "no pictures"),
        ("a.mp4 --no-results", "--chapters too"),
        ("a.mp4 --semicolons", "--csv too"),
    ],
)
def test_a_bad_output_is_refused_before_any_scoring(rounds, footage, arguments, reason):
    result = run(arguments, status=2)
    assert reason in result.stderr and not result.stdout
    assert Path("a.mp4").read_bytes() == footage
