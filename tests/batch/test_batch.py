"""A batch: which files it takes, how rounds become matches and standings, and what it writes."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import fields
from pathlib import Path

import pytest

import vision_scorer
from tests.support import fake_scores
from tests.support.batch_inputs import ADA_AND_BO, JOINED, STORED, sides
from tests.support.fake_archive import played
from tests.support.fake_videos import write_video
from vision_scorer.batch import exports
from vision_scorer.batch.result_cache import ResultCache
from vision_scorer.batch.results_folder import OUTPUTS, open_results
from vision_scorer.batch.sources import SourceIndex, find_sources
from vision_scorer.matches.match import StoredMatch


def test_files_are_found_by_content_once_each_and_in_counting_order(tmp_path):
    folder = tmp_path / "day"
    (folder / "sub").mkdir(parents=True)
    jpeg = fake_scores.encoded(fake_scores.picture()[::20, ::20])
    for name in ("r10.jpg", "r2.mp4", "sub/plain", ".hidden.jpg", "GOPR1.THM", "r2.overlay.jpg"):
        (folder / name).write_bytes(jpeg)
    write_video(folder / "clip.mp4").rename(folder / "clip.dat")
    (folder / "cut.mov").write_bytes(b"")
    (folder / "notes.txt").write_text("BMW for sale")
    (folder / "sub" / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.mp4")
    found = find_sources([str(folder), str(folder / "sub")], pytest.fail)
    assert [f"{source.name} {source.kind}" for source in found] == [
        *("day/clip.dat video", "day/cut.mov video"),
        *("day/r2.mp4 photo", "day/r10.jpg photo", "day/sub/plain photo"),
    ]


@pytest.mark.parametrize(
    ("written", "found"),
    [
        ("A.MP4", "sat sun"),
        ("sun\\cam\\a", "sun"),
        ("D:\\backup\\sat\\cam\\a.mp4", "sat"),
        ("mon/cam/a.mp4", ""),
        ("b.mp4", ""),
    ],
)
def test_a_file_is_looked_up_as_people_write_it(archive, written, found):
    archive.video("sat/cam/a.mp4")
    archive.video("sun/cam/a.mp4")
    names = SourceIndex(find_sources(["weekend/sat/cam", "weekend/sun/cam"], pytest.fail))
    assert [source.name for source in names.find(written)] == [f"{day}/cam/a.mp4" for day in found.split()]


def test_only_changed_files_and_temporary_failures_are_scored_again(archive):
    archive.photo("a.jpg", red=5, black=0)
    archive.photo("b.jpg", red=5, black=0)
    archive.put("cat.jpg", {"error": {"code": "no_board", "message": "No board."}})
    archive.put("d.jpg", {"error": {"code": "worker_died", "message": "It died."}})
    assert "cat.jpg: No board." in archive.run(status=1)
    archive.photo("b.jpg", red=9, black=0)
    archive.run("--format", "race", roster="file,colour,player,20s\na.jpg,red,Ada,1", status=1)
    assert [task.source.name for task in archive.scored] == ["weekend/b.jpg", "weekend/d.jpg"]
    archive.run("--line-rule", "outline", status=1)
    assert len(archive.scored) == 4


def test_a_damaged_store_is_started_afresh_and_a_second_run_is_kept_out(archive):
    archive.photo("a.jpg", red=5, black=0)
    archive.run()
    with closing(ResultCache(Path("results/scored.sqlite"))):
        assert "Another run" in archive.run(status=2)
    Path("results/scored.sqlite").write_bytes(b"damage" * 999)
    archive.run()
    assert [path.read_bytes() for path in Path("results").glob("scored.sqlite.*")] == [b"damage" * 999]
    with closing(sqlite3.connect("results/scored.sqlite")) as other_version:
        other_version.execute("PRAGMA user_version = 99")
    archive.run()
    assert len(archive.scored) == 1


def test_a_failure_while_writing_leaves_the_old_file(archive, monkeypatch):
    archive.photo("a.jpg", red=5, black=0)
    archive.run()
    before = {path: path.read_bytes() for path in Path("results").iterdir()}

    def fill_the_disk(*_):
        yield "half a file"
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(exports, "rounds_csv", fill_the_disk)
    assert "No space left" in archive.run(status=1)
    assert {path: path.read_bytes() for path in Path("results").iterdir()} == before


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("nowhere", "no folder nowhere"),
        ("--format chess", "not a format"),
        ("--target 5", "Give --format"),
        ("--roster none.csv", "no file none.csv"),
        ("--corrections none.json", "no file none.json"),
        ("--roster results/rounds.csv", "would overwrite"),
        ("-o weekend/a.jpg", "Cannot make the folder"),
    ],
)
def test_bad_usage_stops_before_any_scoring(archive, options, said):
    archive.photo("a.jpg", red=5, black=0)
    assert said in archive.run(*options.split(), status=2)
    assert not archive.scored


def test_a_format_groups_rounds_and_new_colours_start_a_match(archive):
    blue = played(400, totals={"blue": 5, "green": 0})
    archive.video(
        "a.mp4", played(0, 70, 0), played(99, complete=False), played(200, 40, 5), played(300), blue
    )
    archive.run("--format", "classic")
    assert archive.table("rounds", "match", "round", "status", "points_2") == [
        *("weekend/a.mp4 1 ok 70", "weekend/a.mp4 _ fragment _", "weekend/a.mp4 2 ok 105"),
        *("weekend/a.mp4 (2) 1 ok 20", "weekend/a.mp4 (3) 1 ok 0"),
    ]
    assert "only finished matches. So it leaves out 2" in archive.run("--format", "classic")
    assert json.loads(Path("results/matches.cmn.json").read_text())["match"]["winner"] == 1
    archive.run("--format", "classic", "--target", "5")
    assert (
        len({item["id"] for item in json.loads(Path("results/matches.cmn.json").read_text())["matches"]}) == 4
    )


def test_a_playoff_has_games(archive):
    archive.video("a.mp4", *(played(100 * n) for n in range(6)))
    archive.run("--format", "playoff", roster=ADA_AND_BO)
    assert archive.table("rounds", "game", "round") == ["1 1", "1 2", "1 3", "2 1", "2 2", "2 3"]


def test_the_roster_splits_a_long_file(archive):
    archive.video("a.mp4", played(10), played(100, twenties={"red": 1}), played(290, 0, 5), played(800))
    roster = """file,colour,player,match,from,to
        a.mp4,red,Ada,1,,
        a.mp4,black,Bo,1,,
        a.mp4,red,Cy,2,5:00,0:10:00
        a.mp4,black,ADA,2,5:00,0:10:00"""
    assert "no players for 1 round" in archive.run(roster=roster)
    assert archive.standings() == ["Ada 6 1 no", "Bo 0 0 no", "Cy 0 0 no"]


def test_a_round_that_the_camera_split_is_joined_and_in_doubt(archive):
    archive.video("b.mp4", played(0), played(90, 55, 0, shots=7, complete=False, twenties={"red": 2}))
    archive.video(
        "a.mp4", played(1, 15, 25, shots=9, complete=False, twenties={"black": 1}), played(100, 0, 5)
    )
    archive.run("--format", "tournament", "--rounds", "3", roster=JOINED)
    assert archive.table("rounds", "round", "status", "total_1", "total_2") == [
        *("1 ok 30 10", "2 doubtful 55 25", "3 ok 0 5")
    ]
    assert archive.table("rounds", "end_file") == ["_", "weekend/a.mp4", "_"]
    assert archive.standings() == ["Ada 4 2 yes", "Bo 2 1 yes"]


@pytest.mark.parametrize(("shots", "statuses"), [(12, ["doubtful"]), (16, ["ok", "fragment"])])
def test_a_half_that_seemed_whole_is_joined_only_if_it_had_discs_left(archive, shots, statuses):
    archive.video("b.mp4", played(0, shots=shots))
    archive.video("a.mp4", played(1, shots=4, complete=False))
    archive.run("--format", "tournament", roster=JOINED)
    assert archive.table("rounds", "status") == statuses


def test_players_may_change_colours_within_a_match(archive):
    archive.photo("1.jpg", red=20, black=5)
    archive.photo("2.jpg", natural=15, unknown=0)
    roster = "file,colour,player,match,20s\n1,red,Ada,m,0\n1,black,Bo,m,\n2,blue,Bo,m,2\n2,white,Ada,m,"
    archive.run(roster=roster)
    assert archive.table("rounds", "name_1", "total_1", "colour_2", "total_2") == [
        *("Ada 20 black 5", "Ada 15 blue 40")
    ]
    assert archive.standings() == ["Bo 2 2 no", "Ada 2 0 no"]


@pytest.mark.parametrize(("cy", "bo"), [("", ""), ("?", "0"), ("0", "#N/A")])
def test_only_those_whose_twenties_are_unknown_are_partial(archive, cy, bo):
    archive.photo("1.jpg", red=20, black=5)
    archive.photo("2.jpg", red=20, black=5)
    archive.run(roster=f"file,colour,player,20s\n1,red,Ada,1\n1,black,Bo,0\n2,red,Cy,{cy}\n2,black,Bo,{bo}")
    assert archive.standings() == ["Ada 2 1 no", "Cy 2 0 yes", "Bo 0 0 yes"]
    matches = json.loads(Path("results/matches.cmn.json").read_text())["matches"]
    assert [(m["match"]["partial"], m["match"]["games"][0].get("twenties")) for m in matches] == [
        *((False, [1, 0]), (True, None))
    ]


@pytest.mark.parametrize(
    ("totals", "row"), [({"red": 5, "green": 9}, "1 Ada Bo"), ({"blue": 5, "green": 9}, "_ Blue Green")]
)
def test_colours_other_than_the_rosters_are_a_doubt(archive, totals, row):
    archive.video("a.mp4", played(0, totals=totals))
    archive.run(roster=ADA_AND_BO)
    assert archive.table("rounds", "status", "round", "name_1", "name_2") == [f"doubtful {row}"]


def test_a_bare_board_with_too_few_sides_for_its_roster_is_a_doubt(archive):
    archive.photo("a.jpg", unknown=0, other=0)
    archive.run("--sides", "2", roster="file,colour,player\na,red,Ada\na,black,Bo\na,blue,Cy")
    assert archive.table("rounds", "status", "round") == ["doubtful _"]


def test_a_round_after_a_named_match_is_decided_is_a_doubt(archive):
    archive.video("b.mp4", played(0), played(100))
    archive.video("a.mp4", played(0))
    archive.run("--format", "tournament-long", roster=JOINED)
    assert archive.table("rounds", "round", "status") == ["1 ok", "2 ok", "_ doubtful"]
    assert archive.standings() == ["Ada 4 0 yes", "Bo 0 0 yes"]


def test_a_missing_file_leaves_its_match_partial_until_its_round_is_added(archive):
    archive.video("b.mp4", played(0))
    assert "a.mp4: The roster names this file" in archive.run(roster=JOINED, status=1)
    assert archive.standings() == ["Ada 2 0 yes", "Bo 0 0 yes"]
    archive.correct({"action": "add", "file": "a.mp4", "time_s": 5, "sides": sides(20, 0, 1)})
    archive.run(roster=JOINED, status=1)
    assert archive.standings() == ["Ada 4 1 no", "Bo 0 0 no"]


@pytest.mark.parametrize("times", ["12:30:00,", "1:00:00,", "0:01:00,12:30:00", "12:30 PM,"])
def test_a_roster_time_far_past_the_end_of_the_video_is_refused(archive, times):
    archive.video("a.mp4", played(800))
    roster = f"file,colour,player,from,to\na,red,Ada,{times}\n,black,Bo,,"
    output = archive.run(roster=roster, status=2)
    assert "line 2: The time" in output and "write 0:12:30" in output
    archive.run(roster=ADA_AND_BO)
    assert not archive.scored


@pytest.mark.parametrize(
    ("start", "warnings"),
    [("0:59:59", []), ("2:00:00", [{"code": "cut_short", "message": "It is cut short."}])],
)
def test_a_match_that_the_camera_missed_is_partial(archive, start, warnings):
    archive.video("a.mp4", played(800), warnings=warnings)
    assert "but the file ends at" in archive.run(
        roster=f"file,colour,player,from\na,red,Ada,{start}\n,black,Bo,"
    )


def test_the_hammer_is_given_only_where_the_footage_shows_it(archive):
    red_first = played(100, totals={"red": 5, "black": 0})
    missed = played(400, doubt={"code": "missed_play", "message": "Play was missed."})
    archive.video("a.mp4", played(0), red_first, played(200, shots=15), played(300, complete=False), missed)
    archive.photo("b.jpg", red=5, black=0)
    archive.correct({"action": "correct", "file": "a.mp4", "time_s": 300, "sides": sides(5, 0)})
    archive.run(roster=ADA_AND_BO.replace("Bo", "007"))
    assert archive.table("rounds", "hammer") == ["Ada", "'007", "_", "_", "_", "_"]
    lines = Path("results/rounds.jsonl").read_text().splitlines()
    assert [json.loads(line)["hammer"] for line in lines] == ["red", "black", None, None, None, None]


def test_the_hammer_keeps_its_column_when_rounds_have_different_numbers_of_sides(archive):
    archive.video("a.mp4", played(0))
    archive.video("b.mp4", played(0, shots=18, totals={"black": 5, "red": 10, "blue": 15}))
    archive.run()
    assert archive.table("rounds", "name_3", "hammer") == ["_ Red", "Blue Blue"]


@pytest.mark.parametrize(("shots", "hammer"), [(8, "Ada"), (6, "_")])
def test_a_split_round_has_a_hammer_only_when_every_shot_was_seen(archive, shots, hammer):
    archive.video("b.mp4", played(0, shots=8, complete=False))
    archive.video("a.mp4", played(1, shots=shots, complete=False))
    archive.run("--format", "tournament", roster=JOINED)
    assert archive.table("rounds", "hammer") == [hammer]


def test_three_colours_are_scored_as_three_and_left_out_of_cmn(archive):
    archive.video("a.mp4", played(0, totals={"black": 5, "blue": 15, "red": 10}))
    assert "leaves out 1" in archive.run(roster=ADA_AND_BO + "a.mp4,blue,Cy")
    assert archive.scored[0].options["sides"] == 3
    assert archive.standings() == ["Cy 2 0 no", "Ada 1 0 no", "Bo 0 0 no"]


def test_partners_are_one_entrant_in_two_rows_or_one(archive):
    archive.video("a.mp4", played(0))
    archive.run(roster="file,colour,player\na,red,Ada\na,red,Cy\na,black,Bo & Di")
    assert archive.standings() == ["Ada & Cy 2 0 no", "Bo & Di 0 0 no"]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        *((name, f"'{name}") for name in ("=1+1", "@home", "007", "1-2", "May 5", "TRUE")),
        *((name, name) for name in ("May", "Zoë 盤", 'Lee, "Bo"', "Team 7")),
    ],
)
def test_names_stay_text_in_a_spreadsheet(archive, name, cell):
    archive.video("a.mp4", played(0))
    archive.run(roster=ADA_AND_BO.replace("Ada", '"{}"'.format(name.replace('"', '""'))))
    assert archive.table("rounds", "winner") == archive.table("standings", "name")[:1] == [cell]


def test_a_match_label_stays_text_and_an_escaped_name_is_read_back(archive):
    archive.video("a.mp4", played(0))
    archive.run(roster="file,colour,player,match\na,red,'TRUE,1-2\na,black,'t Hart,1-2")
    assert archive.table("rounds", "match", "name_1", "name_2") == ["'1-2 'TRUE 't Hart"]
    assert json.loads(Path("results/rounds.jsonl").read_text())["players"][0]["name"] == "TRUE"


def test_semicolons(archive):
    archive.video("a.mp4", played(3725.4))
    archive.run("--semicolons")
    assert ";weekend/a.mp4;1:02:05;1:02:45;" in Path("results/rounds.csv").read_text("utf-8")


def test_an_upgrade_scores_again_and_corrections_find_their_rounds(archive, monkeypatch):
    archive.video("a.mp4", played(20), played(100))
    add = {"action": "add", "file": "a.mp4", "time_s": 210, "sides": sides(20, 0)}
    archive.correct({"action": "correct", "file": "a.mp4", "time_s": 40, "sides": sides(5, 0)}, add)
    archive.run()
    assert "Another version" not in archive.run()
    monkeypatch.setattr(vision_scorer, "__version__", "99")
    archive.misread = lambda _: {"rounds": [played(25), played(100, 45), played(200)], "warnings": []}
    assert "Another version of the scorer read 1 file" in archive.run(roster=ADA_AND_BO)
    assert archive.table("rounds", "status", "total_1") == ["corrected 5", "ok 45", "ok 30", "doubtful 20"]
    archive.correct(add, {"action": "discard", "file": "a.mp4", "time_s": 220})
    archive.run()
    assert archive.table("rounds", "status")[2:] == ["discarded", "added"] and not archive.scored


@pytest.mark.parametrize(
    "name", [*OUTPUTS, "channel/weekend/a.mp4/subtitles.vtt", "channel/weekend/a.mp4/reel.mp4"]
)
def test_a_file_that_we_did_not_write_is_never_replaced(archive, name):
    archive.video("a.mp4", played(20))
    mine = Path("results", name)
    mine.parent.mkdir(parents=True)
    mine.write_text("version,name\n1,Ada\n")
    assert "not an earlier output" in archive.run("--subtitles", "--reel", status=2)
    assert mine.read_text() == "version,name\n1,Ada\n" and not archive.scored


def test_the_outputs_of_an_earlier_release_are_replaced(archive):
    archive.video("a.mp4", played(20))
    shutil.copytree(STORED, "results", ignore=shutil.ignore_patterns("corrections.json"))
    archive.run("--semicolons")
    archive.run()
    assert archive.table("rounds", "status") == ["ok"]


def test_another_database_under_the_caches_name_is_left_alone(archive):
    archive.video("a.mp4", played(20))
    Path("results").mkdir()
    with closing(sqlite3.connect("results/scored.sqlite")) as mine:
        mine.execute("CREATE TABLE files (name)")
    before = Path("results/scored.sqlite").read_bytes()
    assert "not a batch's own database" in archive.run(status=2)
    assert Path("results/scored.sqlite").read_bytes() == before


def test_the_results_are_ordinary_matches_with_ordinary_corrections(archive):
    close_call = {"code": "close_call", "message": "Close.", "disc": 0, "options": [5, 10]}
    archive.video("a.mp4", played(0, doubt=close_call), played(100), played(200, complete=False))
    at = {"file": "a.mp4", "time_s": 0}
    archive.correct(
        at | {"action": "accept"}, at | {"action": "correct", "time_s": 100, "sides": sides(5, 25)}
    )
    archive.run()
    (cut,) = open_results(Path("results")).matches()
    stored = StoredMatch(**{each.name: getattr(cut, each.name) for each in fields(StoredMatch)})
    assert [each.status for each in stored.rounds] == ["played", "played", "undone", "open"]
    assert stored.state.finished and stored.state.points == cut.state.points == (2, 2)
