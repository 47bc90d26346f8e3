"""The match CSV, and text that must stay text in a spreadsheet."""

import csv
import io
from datetime import UTC, datetime

import pytest

from vision_scorer.matches.csv_writer import csv_lines, escape_text
from vision_scorer.matches.exports import to_csv
from vision_scorer.matches.match import Setup, StoredMatch, StoredRound
from vision_scorer.matches.round import Corrections, RoundRecord
from vision_scorer.rules.formats import choose_format
from vision_scorer.rules.matches import Ending, Team

COLOURS = ("red", "black", "blue")
CONVERTED = [
    *("=1+1", " =1", "@home", "+Ada", "-Bo", "\t1", "\uff1d1+1"),
    *(
        "007",
        "1.50",
        "1,000",
        "1 1/2",
        "(5)",
        "50%",
        "$5",
        "5 €",
        "1E5",
        "2e-3",
        "12345678901234567",
        "\uff17.0",
    ),
    *("1-2", "1/2", "May 5", "5 May", "MARCH1", "Sept 2", "1-Dec-30", "3. Okt", "Mon, May 5", "5月5日"),
    *("12:30", "5pm", "5 PM", "5 p", "2030-01-02T19:30"),
    *("TRUE", "false", "Wahr", "#N/A", "#DIV/0!", "#NAME?"),
]
ORDINARY = ["Ada", "May", "June & April", "Mark 2", "Janet 1", "Team 7", "7", "E5", "A1", "#1", "50 Cent"]
ORDINARY += ["Sunny 5", "Trueman", "O'Neil", "Zoë 盤", 'Lee, "Bo"', "8f855e63-6195-4fd0-a062-7dba01f2a2a9"]


def stored(format, rounds, names=("Ada", "Bo", "Cy"), colours=None, ending=None, match_id="a-match"):
    """`colours` has each round's colours. The match has those of the last."""
    format = choose_format(format) if isinstance(format, str) else format
    colours = colours or [COLOURS[: format.sides]] * max(1, len(rounds))
    teams = tuple(
        Team(colour, (name,) if name else ()) for colour, name in zip(colours[-1], names, strict=False)
    )
    played = tuple(
        StoredRound(str(number), "played", RoundRecord(own, None, Corrections(board_points=points)))
        for number, (points, own) in enumerate(zip(rounds, colours, strict=False))
    )
    return StoredMatch(match_id, datetime(2030, 1, 2, tzinfo=UTC), 1, Setup(format, teams, 0, ending), played)


def column(match, name):
    return [row[name] for row in csv.DictReader(io.StringIO(to_csv([match]).removeprefix("\ufeff")))]


@pytest.mark.parametrize("text", CONVERTED)
def test_text_that_a_spreadsheet_would_change_gets_an_apostrophe(text):
    assert escape_text(text) == f"'{text}"


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert escape_text(text) == text


def test_names_and_ids_are_escaped_but_not_numbers_or_the_date():
    match = stored("classic", [(65, 25)], ("007", 'B,"o"'), match_id="1e5")
    assert column(match, "name") == ["'007", 'B,"o"']
    assert column(match, "match") == ["'1e5"] * 2
    assert column(match, "paid") == ["40", "0"]
    assert column(match, "date") == ["2030-01-02T00:00:00Z"] * 2


def test_rows_are_read_only_as_they_are_written():
    rows = iter([["a;b", 1], ["c"]])
    lines = csv_lines(["name", "total"], rows, ";")
    assert [next(lines) for _ in range(3)] == ["\ufeff", "name;total\r\n", '"a;b";1\r\n']
    assert list(rows) == [["c"]]


def test_the_last_of_three_has_lost_when_the_others_tie():
    match = stored("three-colours", [(30, 10, 30)], ending=Ending("time"))
    assert column(match, "result") == column(match, "match_result") == ["tie", "loss", "tie"]


def test_sides_level_on_games_have_tied_whoever_won_the_last():
    match = stored(choose_format("three-colours", target=2, games=2), [(30, 5, 10), (5, 30, 10)])
    assert column(match, "match_result")[:3] == ["tie", "tie", "loss"]


@pytest.mark.parametrize(
    ("rounds", "ending", "forfeit", "results"),
    [
        ([(65, 25)], Ending("forfeit", 0), ["1", "0"], ["loss", "win"]),
        ([], Ending("forfeit", 1), ["0", "1"], ["win", "loss"]),
        ([(65, 25)], Ending("time"), ["0", "0"], ["win", "loss"]),
        ([(125, 25)], Ending("forfeit", 0), ["0", "0"], ["win", "loss"]),  # corrected, so already decided
    ],
)
def test_a_forfeit_is_marked(rounds, ending, forfeit, results):
    match = stored("classic", rounds, ending=ending)
    assert (column(match, "forfeit"), column(match, "match_result")) == (forfeit, results)


@pytest.mark.parametrize(
    ("format", "rounds", "paid"),
    [
        ("tournament", [(65, 25), (5, 25)], "0040"),
        ("tournament", [], "80"),
        ("playoff", [(65, 25)] * 3, "000080"),  # in a second game, which has no round
        ("classic", [(65, 25)], "00"),
    ],
)
def test_what_a_forfeit_pays_is_on_each_sides_last_row(format, rounds, paid):
    assert column(stored(format, rounds, ending=Ending("forfeit", 1)), "forfeit_paid") == list(paid)


def test_each_round_has_the_colours_that_it_was_played_with():
    match = stored("classic", [(5, 0), (10, 0)], ("Ada", ""), [("red", "black"), ("black", "red")])
    assert column(match, "colour") == ["red", "black", "black", "red"]
    assert column(match, "name") == ["Ada", "Black", "Ada", "Red"]
