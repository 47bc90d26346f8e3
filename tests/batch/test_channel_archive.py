"""A batch's chapters, subtitles, reels and clips follow its roster and corrections."""

import re
from pathlib import Path

import pytest

from tests.support.batch_inputs import sides
from tests.support.fake_archive import doubt_at, measured, played
from vision_scorer.batch import channel_archive, channel_files
from vision_scorer.batch.sources import find_sources

ROSTER = "file,colour,player,match\n" + "".join(
    f"{file},red,Ada,Final\n{file},black,Bo,Final\n" for file in ("a.mp4", "b.mp4")
)


@pytest.fixture
def cuts(monkeypatch):
    """The starts of the spans of each file that is cut. The fake archive's videos have no pictures."""
    starts_s = {}

    def write_reels(paths, reels, on_frame):
        for path, spans in reels.items():
            path.write_text(paths[0])
            starts_s[path.name] = [span.start_s for span in spans]

    monkeypatch.setattr(channel_files, "write_reels", write_reels)
    monkeypatch.setattr(channel_archive, "is_reel", lambda path: path.read_text().startswith("weekend/"))
    return starts_s


def with_twenties(start_s, *times_s, **rest):
    fields = played(start_s, 50, twenties={"red": len(times_s)}, **rest)
    return fields | {"sunk": [{"time_s": time_s, "player": "red"} for time_s in times_s]}


def written(name, video="a.mp4"):
    return Path("results/channel/weekend", video, name)


def correction(time_s, total, twenties, action="correct"):
    return {"action": action, "file": "a.mp4", "time_s": time_s, "sides": sides(total, 10, twenties)}


def test_names_and_corrections_are_used_and_nothing_is_scored_again(archive):
    archive.video("a.mp4", played(20), played(100), played(200, doubt=doubt_at(205)), played(300))
    archive.video("b.mp4")
    archive.photo("c.jpg", red=5, black=0)
    archive.run()
    discard = {"action": "discard", "file": "a.mp4", "time_s": 300}
    archive.correct(correction(100, 5, 0), discard, correction(500, 25, 1, "add"))
    said = archive.run("--chapters", "--subtitles", roster=ROSTER)
    assert archive.scored == [] and "No round was found" in said
    assert written("chapters.txt").read_text().splitlines() == [
        "0:00 Start",
        "0:17 Round 1 - Ada 30, Bo 10",
        "1:37 Round 2 - Ada 5, Bo 10",
        "3:17 Round 3 - Ada 30, Bo 10 (unconfirmed)",
        "8:17 Round 4 - Ada 25, Bo 10",
    ]
    subtitles = written("subtitles.vtt").read_text()
    assert "Round 2: Ada 5, Bo 10. Bo wins by 5\n" in subtitles
    assert "Round 2: Ada v Bo\nMatch: Ada 2, Bo 0\n" in subtitles
    assert "Round 3: Ada v Bo (unconfirmed)\nMatch: Ada 2, Bo 2\n" in subtitles
    assert "Round 4: Ada 25, Bo 10. Ada wins by 15\nMatch: Ada 6, Bo 2. Ada wins the match (unc" in subtitles
    assert [path.name for path in Path("results/channel/weekend").iterdir()] == ["a.mp4"]


def test_files_that_a_run_does_not_renew_are_pointed_out(archive):
    archive.video("a.mp4", played(20), played(100), played(200))
    assert "earlier run" not in archive.run("--chapters", "--subtitles")
    said = archive.run("--chapters")
    assert "a.mp4/subtitles.vtt: It is from an earlier run" in said and "batch --subtitles to renew" in said
    assert said.count("earlier run") == 1
    Path("weekend/a.mp4").rename("weekend/b.mp4")
    assert archive.run("--chapters", "--subtitles").count("Its video is not in this run") == 2


def test_a_twenty_that_a_correction_takes_away_leaves_the_reel_and_the_clips(archive, cuts):
    archive.video("a.mp4", with_twenties(20, 20.5, 32.5, doubt=doubt_at(32.5)))
    archive.run("--reel", "--clips")
    assert cuts["reel.mp4"] == [18, 30] and len(list(written("clips").iterdir())) == 2
    archive.correct(correction(20, 30, 1))
    archive.run("--reel", "--clips")
    assert cuts["reel.mp4"] == [18]
    assert [path.name for path in written("clips").iterdir()] == ["a-00h00m18s-twenty.mp4"]
    archive.correct(correction(20, 10, 0))
    assert "No 20 or multiple take-out was seen" in archive.run("--reel")
    assert not written("reel.mp4").exists()


@pytest.mark.parametrize(
    ("doubted_s", "total", "twenties", "tallies", "reel_s"),
    [
        (31.5, 50, 1, "20 35 35 50", [19]),  # the doubted one went, and the tallies lose it from there
        (31.5, 30, 0, "0 15 15 30", None),
        (None, 50, 1, "_ _ _ 50", None),  # there is no telling which went
        (None, 65, 2, "_ _ _ 65", [19, 29]),  # a disc was misread, at some time
        (None, 75, 3, "_ _ _ 75", [19, 29]),
        (None, 70, 2, "20 35 55 70", [19, 29]),
    ],
)
def test_no_tally_or_highlight_contradicts_a_correction(
    archive, cuts, doubted_s, total, twenties, tallies, reel_s
):
    seen = measured(20, sank=(1, 5), shots=8, doubt=doubted_s and doubt_at(doubted_s))
    for shot in seen["shots"][5:]:
        shot["time_s"] += 6
    archive.video("a.mp4", seen | {"sunk": [{"time_s": time_s, "player": "red"} for time_s in (21.5, 31.5)]})
    fixed = correction(20, total, twenties)
    fixed["sides"][1]["total"] = 60
    archive.correct(fixed)
    archive.run("--reel", "--subtitles")
    assert " ".join(archive.table("shots", "tally")[1::2]) == tallies
    shown = set(re.findall(r"Round 1: (?:Black \d+, )?Red (\d+)", written("subtitles.vtt").read_text()))
    assert shown - {"0"} == set(tallies.split()) - {"_", "0"}
    assert cuts.get("reel.mp4") == reel_s


def test_a_match_of_several_games_shows_the_games_won(archive):
    archive.video("a.mp4", played(20), played(80), played(140, 5), played(200, 5), played(260), played(320))
    archive.run(
        "--subtitles",
        "--format",
        "tournament",
        "--rounds",
        "2",
        "--games",
        "3",
        roster=ROSTER.split("b.mp4")[0],
    )
    lines = re.findall(r"\n(Game \d: .*)", written("subtitles.vtt").read_text())
    assert list(dict.fromkeys(lines))[2:] == [
        "Game 1: Ada 4, Bo 0. Games: Ada 1, Bo 0",
        *(f"Game 2: Ada 0, Bo {points}. Games: Ada 1, Bo {points // 4}" for points in (0, 2, 4)),
        *(f"Game 3: Ada {points}, Bo 0. Games: Ada 1, Bo 1" for points in (0, 2)),
        "Game 3: Ada 4, Bo 0. Games: Ada 2, Bo 1. Ada wins the match",
    ]


def test_each_half_of_a_split_round_is_on_its_own_files_clock(archive, cuts):
    archive.video("a.mp4", with_twenties(900, 900.5, shots=8, complete=False))
    archive.video("b.mp4", with_twenties(3, 5.5, shots=8, complete=False))
    archive.run("--subtitles", "--clips", roster=ROSTER)
    first, second = (written("subtitles.vtt", video).read_text() for video in ("a.mp4", "b.mp4"))
    assert "00:14:58.000 -->" in first and "wins" not in first
    assert "00:00:43.000 --> 00:00:51.000\nRound 1, continued: Ada 70, Bo 10. Ada wins by 60 (unc" in second
    assert cuts == {"a-00h14m58s-twenty.mp4": [898], "b-00h00m03s-twenty.mp4": [3]}


def test_footage_that_cannot_be_cut_does_not_stop_the_rest(archive):
    archive.video("a.mp4", with_twenties(20, 20.5))
    archive.video("b.mp4", played(20))
    assert "Error: weekend/a.mp4: " in archive.run("--reel", "--subtitles", status=1)
    assert written("subtitles.vtt", "b.mp4").exists()


@pytest.mark.parametrize("output", ["weekend/results", "weekend"])
def test_reels_among_the_footage_are_not_scored_by_the_next_run(archive, cuts, output):
    archive.video("a.mp4", with_twenties(20, 20.5))
    archive.run("--reel", "--clips", "-o", output)
    assert Path(output, "channel/weekend/a.mp4/reel.mp4").exists()
    assert "1 round in 1 file." in archive.run("-o", output)


@pytest.mark.parametrize("folder", [".", "channel"])
def test_the_users_own_channel_folder_beside_the_results_is_footage(tmp_path, folder):
    (tmp_path / "channel").mkdir()
    (tmp_path / "channel/final.mp4").touch()
    (source,) = find_sources([str(tmp_path / folder)], pytest.fail, tmp_path)
    assert source.name.endswith("channel/final.mp4")
