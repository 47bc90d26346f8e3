"""`batch --render` cuts each corrected match out as its own video."""

import shutil
from pathlib import Path

import av
import pytest

from tests.media.test_reels import beeps_in, filmed
from tests.support.batch_inputs import sides
from tests.support.fake_archive import WEBP, played
from tests.support.fake_videos import write_video
from vision_scorer.batch import archive as batch_archive
from vision_scorer.batch.file_scoring import FileOutcome
from vision_scorer.batch.match_videos import publish_matches
from vision_scorer.batch.results_folder import open_results
from vision_scorer.media.videos import open_video

FOLDER = Path("results/matches")
ROSTER = """file,colour,player,match,from
a.mp4,red,Ada,Semi,0
a.mp4,black,Bo,Semi,
a.mp4,red,Cy,Final,130
a.mp4,black,Di,Final,
"""
SEMI, FINAL = "Semi - Ada v Bo", "Final - Cy v Di"


@pytest.fixture
def rounds(archive, monkeypatch):
    """The rounds that the scorer finds in each video. `a.mp4` lasts 200 s, and has two matches."""
    Path("weekend").mkdir()
    write_video("weekend/a.mp4", ticks=range(200), rate=1)
    found = {"a.mp4": [played(20), played(80), played(140)]}

    def score(tasks, *_, **__):
        for task in tasks:
            own = found[Path(task.path).name]
            yield task, FileOutcome({"rounds": own, "warnings": []}, (WEBP,) * len(own), None, 200.0)

    monkeypatch.setattr(batch_archive, "run_locally", score)
    return found


def listing():
    return {path.name: path.stat().st_mtime_ns for path in FOLDER.iterdir()}


def files_of(*stems):
    return {stem + suffix for stem in stems for suffix in (".mp4", ".vtt", ".chapters.txt")}


def chapters_in(stem):
    with av.open(str(FOLDER / f"{stem}.mp4")) as video:
        return [(each["start"] * each["time_base"], each["metadata"]["title"]) for each in video.chapters()]


def correction(action, time_s, red=5):
    return {"action": action, "file": "a.mp4", "time_s": time_s, "sides": sides(red, 10)}


def test_each_match_is_on_its_own_clock_and_only_what_a_correction_changes_is_made_again(archive, rounds):
    archive.run("--render", roster=ROSTER)
    first = listing()
    assert set(first) == files_of(SEMI, FINAL)
    with open_video(FOLDER / f"{FINAL}.mp4") as video:
        assert video.duration_s == pytest.approx(53)
        before, during = (video.frame_at(time_s).rgb()[3:12, 8:28, 0].mean() for time_s in (0, 20))
        assert during < 100 < before  # the panel is dark, and the footage red
    assert chapters_in(FINAL)[0] == (0, "Round 1 - Cy 30, Di 10")
    assert "00:00:45.000 --> 00:00:53.000\nRound 1: Cy 30, Di 10." in (FOLDER / f"{FINAL}.vtt").read_text()

    archive.correct(correction("correct", 100))
    assert "Give --render to renew them" in archive.run(roster=ROSTER) and listing() == first
    assert "Kept 1 video" in archive.run("--render", roster=ROSTER)
    assert {name for name, stamp in listing().items() if stamp != first[name]} == files_of(SEMI)
    assert (62, "Round 2 - Ada 5, Bo 10") in chapters_in(SEMI)
    assert "1:02 Round 2 - Ada 5, Bo 10\n" in (FOLDER / f"{SEMI}.chapters.txt").read_text()
    assert (FOLDER / f"{SEMI}.vtt").read_text().endswith("Match: Ada 2, Bo 2. The match is drawn\n")


def test_a_discarded_round_is_cut_off_and_an_added_one_runs_up_to_the_next_match(archive, rounds):
    archive.correct(correction("discard", 30), correction("add", 125, red=25))
    archive.run("--render", roster=ROSTER)
    with open_video(FOLDER / f"{SEMI}.mp4") as video:
        assert video.duration_s == pytest.approx(140 - 75)
    assert (FOLDER / f"{SEMI}.vtt").read_text().endswith("Match: Ada 4, Bo 0. Ada wins the match\n")


def test_a_new_name_is_made_safe_and_removes_only_our_own_files(archive, rounds):
    del rounds["a.mp4"][:2]
    roster = "file,colour,player,match\na.mp4,red,Cy,{0}\na.mp4,black,Di,{0}\n".format
    archive.run("--render", roster=roster("Final"))
    shutil.copy(FOLDER / f"{FINAL}.mp4", FOLDER / "keep.mp4")
    (FOLDER / f"{FINAL}.vtt").write_text("WEBVTT\n\nNOTE my commentary\n")
    (FOLDER / "Last - Cy v Di.mp4").write_text("mine")
    theirs = {"keep.mp4", f"{FINAL}.vtt", "Last - Cy v Di.mp4"}
    assert "not an earlier output" in archive.run("--render", roster=roster("Last"), status=1)
    assert set(listing()) == theirs and (FOLDER / "Last - Cy v Di.mp4").read_text() == "mine"
    archive.run("--render", roster=roster("../1/2: " + "é" * 40))
    assert set(listing()) == theirs | files_of(f"1 2 {'é' * 28} - Cy v Di")


def test_our_videos_are_never_footage(archive, rounds):
    del rounds["a.mp4"][:2]
    archive.run("--render", "-o", "weekend")
    assert Path("weekend/matches/a 00h02m20s - Black v Red.mp4").exists()
    assert "1 round in 1 file." in (said := archive.run("-o", "weekend")) and "left out" not in said
    assert "1 round in 1 file." in (said := archive.run()) and "left out" in said


def test_a_match_runs_on_into_the_next_file_with_its_sound_in_step(archive, rounds):
    filmed(Path("weekend/a.mp4"), 12, beeps_s=[9])
    filmed(Path("weekend/b.mp4"), 8, beeps_s=[3], first_number=120)
    rounds["a.mp4"] = [played(7, shots=4, complete=False) | {"end_s": 11}]
    rounds["b.mp4"] = [played(1, shots=4, complete=False) | {"end_s": 5}]
    rows = (f"{file},red,Cy,Final\n{file},black,Di,Final\n" for file in rounds)
    archive.run("--render", roster="file,colour,player,match\n" + "".join(rows))
    assert beeps_in(FOLDER / f"{FINAL}.mp4") == pytest.approx([7, 13], abs=0.03)
    assert chapters_in(FINAL) == [(0, "Round 1 - Cy 30, Di 10 (unconfirmed)")]
    assert "00:00:15.000 --> 00:00:18.000\nRound 1: Cy 30, Di 10." in (FOLDER / f"{FINAL}.vtt").read_text()


def test_a_released_reports_correction_finds_its_round_when_the_picture_starts_late(archive, rounds):
    filmed(Path("weekend/a.mp4"), 1, delay_s=2.5)
    rounds["a.mp4"] = [played(22.5)]
    archive.correct(correction("correct", 20) | {"seen": {"black": 10, "red": 30}})
    archive.run()
    assert archive.table("rounds", "status") == ["corrected"]
    folder = open_results(Path("results"))
    folder.save_corrections(folder.corrections())
    assert [each.time_s for each in folder.corrections()] == [22.5]


def test_a_stop_keeps_the_finished_videos_and_leaves_nothing_half_made(archive, rounds):
    def stop_in_the_second(share):
        if share > 0.8:
            raise KeyboardInterrupt

    archive.run(roster=ROSTER)
    job = open_results(Path("results")).matches(), {"weekend/a.mp4": "weekend/a.mp4"}, Path("results")
    with pytest.raises(KeyboardInterrupt):
        publish_matches(*job, stop_in_the_second)
    assert set(listing()) == files_of(SEMI)
    assert publish_matches(*job).written == [FOLDER / f"{FINAL}.mp4"]
    Path("weekend/a.mp4").unlink()
    assert [note.message[:38] for note in publish_matches(*job).failures] == [
        "Its footage, weekend/a.mp4, is missing"
    ] * 2
    assert set(listing()) == files_of(SEMI, FINAL)
