"""`shots.csv` and `players.csv` follow the roster, split rounds and corrections."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.batch_inputs import ADA_AND_BO, JOINED, sides
from tests.support.fake_archive import doubt_at, measured, played

DOUBLES = "file,colour,player\na.mp4,black,Bo & Di\na.mp4,red,Ada & Cy\n"
FOUR_SEATS = (0, -305), (305, 0), (0, 305), (-305, 0)


def rates(archive, *names):
    return archive.table("players", "name", *(each for name in names for each in (name, f"{name}_of")))


def test_a_shot_has_a_row_and_a_player_has_each_count_with_its_total(archive):
    archive.video("a.mp4", measured(3661, {1}))
    archive.run(roster=ADA_AND_BO)
    assert archive.table("shots", "round", "time", "time_s", "player", "twenty", "from_x_mm", "tally")[
        :2
    ] == [
        "1 1:01:01 3661.00 Bo no 0 15",
        "1 1:01:02 3662.00 Ada yes 305 20",
    ]
    assert rates(archive, "open_twenties", "hammer_wins", "steals", "points_per_round") == [
        "Ada 1 2 1 1 0 0 35 1",
        "Bo 0 2 0 0 0 1 30 1",
    ]
    archive.run("--semicolons", roster=ADA_AND_BO)
    assert ";3661,00;" in Path("results/shots.csv").read_text("utf-8")


def test_what_was_not_measured_is_blank_and_a_name_stays_text(archive):
    archive.video("a.mp4", played(0, shots=4))
    archive.run(roster=ADA_AND_BO.replace("Ada", "=1+1"))
    assert archive.table("shots", "side", "valid", "facing", "twenty", "rest_x_mm")[3] == "'=1+1 no _ _ _"
    assert rates(archive, "open_twenties", "fouls")[0] == "'=1+1 0 0 1 2"


def test_a_warm_up_a_fragment_and_a_round_after_the_match_do_not_count(archive):
    rounds = measured(0, {1}), measured(100, {1}, complete=False), measured(200, {0}), measured(300, {1})
    archive.video("b.mp4", *rounds)
    archive.video("a.mp4")
    archive.correct({"action": "discard", "file": "b.mp4", "time_s": 0})
    archive.run("--format", "tournament", "--rounds", "1", roster=JOINED)
    assert archive.table("shots", "round", "time_s") == [f"1 {200 + number}.00" for number in range(4)]
    assert rates(archive, "open_twenties", "rounds_won") == ["Bo 1 2 1 1", "Ada 0 2 0 1"]


@pytest.mark.parametrize(
    ("correction", "twenty", "row"),
    [
        (None, "_", "Ada 0 1 0 0"),
        ({"action": "accept"}, "yes", "Ada 1 2 35 1"),
        ({"action": "correct", "sides": sides(15, 30)}, "no", "Ada 0 2 15 1"),
    ],
)
def test_a_doubted_20_counts_as_a_person_rules(archive, correction, twenty, row):
    archive.video("a.mp4", measured(0, {1}, doubt=doubt_at(1.5)))
    if correction:
        archive.correct({"file": "a.mp4", "time_s": 0} | correction)
    archive.run(roster=ADA_AND_BO)
    assert archive.table("shots", "twenty")[1] == twenty
    assert row in rates(archive, "open_twenties", "points_per_round")


def test_photos_and_added_rounds_feed_what_they_can(archive):
    archive.video("a.mp4")
    archive.photo("b.jpg", red=30, black=10)
    archive.correct({"action": "add", "file": "a.mp4", "time_s": 5, "sides": sides(160, 0, 8)})
    archive.run("--discs", "8", roster=ADA_AND_BO + "b.jpg,red,ada\nb.jpg,black,Bo\n")
    assert archive.table("shots", "time") == []
    columns = "rounds_won", "hammer_wins", "perfect_rounds", "points_per_round"
    assert rates(archive, *columns)[0] == "Ada 2 2 0 0 1 1 160 1"


@pytest.mark.parametrize(("options", "perfect"), [((), 1), (("--format", "tournament"), 0)])
def test_without_a_format_the_longest_round_shows_what_is_perfect(archive, options, perfect):
    archive.video("a.mp4", measured(0, {1, 3}))
    archive.run(*options, roster=ADA_AND_BO)
    assert rates(archive, "perfect_rounds")[0] == f"Ada {perfect} 1"


def test_partners_are_credited_by_seat_unless_the_match_began_in_a_fragment(archive):
    whole = measured(100, {3}, shots=8, seats=FOUR_SEATS)
    archive.video("a.mp4", whole)
    archive.run(roster=DOUBLES)
    assert archive.table("shots", "player") == ["Bo", "Ada", "Di", "Cy"] * 2
    assert rates(archive, "open_twenties")[:3] == ["Ada 0 2", "Ada & Cy 1 4", "Cy 1 2"]

    archive.video("a.mp4", measured(0, complete=False), whole)
    archive.run(roster=DOUBLES)
    assert archive.table("shots", "side", "player") == ["Bo & Di _", "Ada & Cy _"] * 4


def test_a_split_round_has_the_shots_of_both_files_and_carries_its_20s(archive):
    archive.video("b.mp4", measured(950, {1}, colours=("black", "white"), complete=False))
    archive.video("a.mp4", measured(0, shots=2, colours=("black", "natural"), complete=False))
    archive.run(roster=JOINED.replace("red", "white"))
    rows = archive.table("shots", "round", "file", "time_s", "player", "view", "tally")
    assert rows[1::4] == ["1 weekend/b.mp4 951.00 Ada 0 20", "1 weekend/a.mp4 1.00 Ada 0 35"]
    assert "Ada 1 3" in rates(archive, "open_twenties")


def test_a_round_whose_sides_are_not_the_rosters_keeps_its_place_and_credits_nobody(archive):
    archive.video("a.mp4", measured(0, colours=("green", "yellow")), measured(100))
    archive.run(roster=ADA_AND_BO)
    assert archive.table("shots", "round") == ["2"] * 4
    assert '"name":"Green"' in Path("results/report.html").read_text("utf-8")


def test_an_option_that_is_unset_does_not_decide_what_is_scored_again(archive):
    archive.photo("a.jpg", red=30, black=10)
    archive.run()
    with closing(sqlite3.connect("results/scored.sqlite")) as db, db:
        *facts, options = json.loads(db.execute("SELECT stamp FROM files").fetchone()[0])
        assert options.pop("hint") is None
        db.execute("UPDATE files SET stamp = ?", [json.dumps([*facts, options | {"withdrawn": None}])])
    archive.run()
    assert not archive.scored
    archive.run("--board", "crokette")
    assert archive.scored


def test_the_report_gives_20s_per_round_without_the_rounds_in_doubt(archive):
    doubted = measured(200, {1}, doubt=doubt_at(201.5))
    archive.video("a.mp4", measured(0, {1, 3}), measured(100, {1}), doubted)
    archive.run(roster=DOUBLES)
    players = Path("results/report.html").read_text("utf-8").partition('<section id="players">')[2]
    heading, *rows = players.partition("</table>")[0].split("</tr>")[:-1]
    assert heading.endswith("20s per round")
    for row in rows:
        expected = ("1.50", "(3 in 2)") if "Ada" in row or "Cy" in row else ("0.00", "(0 in 2)")
        assert row.endswith('{} <small class="faint">{}</small>'.format(*expected))
    assert len(rows) == 6
