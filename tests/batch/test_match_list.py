"""Naming a recording's matches in order, from a roster that lists them or from an event's schedule."""

import shutil
from pathlib import Path

import pytest

from tests.support.batch_inputs import STORED
from tests.support.club_nights import Night, seating
from tests.support.fake_archive import stream
from vision_scorer.batch.corrections_file import match_correction
from vision_scorer.batch.results_folder import open_results, rewrite_outputs
from vision_scorer.matches.archive import GameReference

RESULTS = Path("results")
THREE = "match,red,black\nFirst,Ada,Bo\nSecond,Cy,Di\nFinal,Ada,Cy\n"
WITH_COLOURS = [
    "red,black\nAda,Bo\nCy & Ed,Di",
    "Start,Red player,Team black,Red score\n10:00,Ada,Bo,4\n10:20,Cy & Ed,Di,6",
    "Spring Open\n\nPlayer 1;Colour 1;Player 2\nAda;Red;Bo\nDi;black;Cy&Ed",
    "player,colour\nAda,red\nBo,black\nCy & Ed,red\nDi,black",
    "match,colour,player\n1,red,Ada\n,black,Bo\n2,red,Cy\n2,red,Ed\n2,black,Di",
    "file,colour,player,match\na,red,Ada,1\na,black,Bo,1\na,red,Cy & Ed,2\na,black,Di,2",
    "colour,player,from\nred,Ada,0\nblack,Bo,\nred,Cy & Ed,5:00\nblack,Di,",
]


def named():
    """Each match's label, its sides in the order black and red, and the kinds of its questions."""
    return [
        " ".join(
            [match.label, *(team.name for team in match.setup.teams), *(q.kind for q in match.questions)]
        ).replace("weekend/", "")
        for match in open_results(RESULTS).matches()
    ]


def name(number, **players):
    folder = open_results(RESULTS)
    new = match_correction(folder.matches()[number].listed[0], "name", players=players)
    folder.save_corrections([*folder.corrections(), new])


@pytest.mark.parametrize("roster", WITH_COLOURS)
def test_a_list_with_colours_names_the_matches_in_order(archive, roster):
    archive.video("a.mp4", *stream("rr rrr"))
    assert "2 matches:" in archive.run(roster=roster)
    assert archive.standings() == ["Cy & Ed 6 0 no", "Ada 4 0 no", "Bo 0 0 no", "Di 0 0 no"]


@pytest.mark.parametrize("roster", ["player,opponent\nAda,Bo\nCy,Ada", "match,player\n,Ada\n,Bo\n,Cy\n,Ada"])
def test_names_without_colours_do_not_count_until_a_person_gives_them_sides(archive, roster):
    archive.video("a.mp4", *stream("rr rr"))
    assert "Who has which colour in the match at 0:07:00, Cy against Ada?" in archive.run(roster=roster)
    assert named() == ["a.mp4 Black Red colours", "a.mp4 (2) Black Red colours"]
    assert archive.standings() == archive.table("players", "name") == []
    name(0, red="Bo", black="Ada")
    rewrite_outputs(RESULTS)
    assert archive.standings() == ["Bo 4 0 no", "Ada 0 0 yes"]


def test_with_fewer_matches_than_listed_the_names_wait_for_a_person(archive):
    archive.video("a.mp4", *stream("rr rr"))
    assert "It shows 2 matches, where the list has 3. So the names wait" in archive.run(roster=THREE)
    assert named() == ["a.mp4 Black Red names", "a.mp4 (2) Black Red names"]
    name(1, red="cy", black="Di")
    assert named() == ["First Bo Ada", "Second Di cy"]


def test_a_match_that_is_not_listed_shifts_no_name(archive):
    archive.video("a.mp4", *stream("rr rr rr rr"))
    assert "Who plays the match at 0:21:00?" in archive.run(roster=THREE)
    assert archive.standings() == []
    name(1, red="Yan", black="Zed")
    assert named() == ["First Bo Ada", "a.mp4 (2) Zed Yan", "Second Di Cy", "Final Cy Ada"]


def test_a_lone_warm_up_takes_no_name_and_other_colours_are_a_question(archive):
    archive.video("a.mp4", *stream("r rrr rrr bbb"))
    archive.run(roster=THREE)
    assert named() == ["a.mp4 Black Red", "First Bo Ada", "Second Di Cy", "Final Blue Green names"]


@pytest.mark.parametrize(
    ("roster", "options", "said"),
    [
        ("player,opponent\nAda,Bo\nCy,", "", "line 3: Cannot tell the sides of the match of Cy."),
        ("match,player\n1,A\n1,B\n1,C\n1,D", "", "with partners as Ada & Cy"),
        ("Ada,Bo\nCy,Di", "", "A list of matches in order may have player and opponent"),
        ("red,black\nAda,ada", "", "line 2: Two sides have the same name"),
        ("player,opponent,from\nAda,Bo,1:00", "", "Times need a row for each side"),
        ("file,player,opponent\nb,Ada,Bo", "", "'b' names 0 videos"),
        ("red,black,blue\nA,B,C", "--format race", "Race has 2 sides, not 3"),
        ("player,player 2,colour\nA,B,red", "", "a partner or an opponent?"),
        ("game,table,name,opponents\n1,1,A,B\n#REF!,1,B,A", "", "line 3: Write its game"),
        (THREE, "--table 2", "lists no match at table 2"),
        (THREE, "--event last", "Leave out --roster"),
    ],
)
def test_a_list_that_could_be_misread_is_refused(archive, roster, options, said):
    archive.video("a.mp4", *stream("rr"))
    assert said in archive.run(*options.split(), roster=roster, status=2)
    assert not archive.scored


def test_a_list_needs_a_file_column_for_several_videos(archive):
    archive.video("a.mp4", *stream("rr"))
    archive.video("b.mp4", *stream("rr rr"))
    assert "in one video, and the folders have 2" in archive.run(roster=THREE, status=2)
    archive.run(roster="file,red,black\nb,Ada,Bo\n,Cy,Di\na,Ed,Flo")
    assert named() == ["a.mp4 Flo Ed", "b.mp4 Bo Ada", "b.mp4 (2) Di Cy"]


@pytest.mark.parametrize("is_exported", [False, True])
def test_a_schedule_gives_each_match_its_game_its_format_and_its_players(archive, tmp_path, is_exported):
    night = Night(tmp_path / "data")
    night.create(5, games=2, format="best-of", rounds=4)
    for game in (1, 2):
        night.start()
        for table in (1, 2):
            night.card(game, table, "6-0")
    night.club.start_playoff(
        night.id,
        {"size": 2, "third": False, "tie_breaks": [{"by": "lot"}], "lengths": {"Final": {"best_of": 3}}},
    )
    event = night.start()
    archive.video("a.mp4", *stream("r" * 12))
    Path("schedule.csv").write_bytes(night.club.export_event(night.id, "schedule").content)
    options = ("--roster", "schedule.csv") if is_exported else ("--event", "last", "--data", "data")
    assert "If one table was filmed, give --table" in archive.run(*options)
    assert "is not used" not in archive.run(*options, "--table", "1")
    matches = open_results(RESULTS).matches()
    assert [(each.label, len(each.placed)) for each in matches] == [
        *(("Game 1, table 1", 3), ("Game 2, table 1", 3), ("Final", 6))
    ]
    assert [each.expected for each in matches] == [tuple(zip(seating(game)[0])) for game in event["games"]]
    (first,), (second,) = matches[1].expected
    name(1, red=second, black=first)
    assert open_results(RESULTS).matches()[1].game == GameReference(None if is_exported else night.id, 2, 1)


def test_the_first_released_schedule_is_a_list(archive):
    archive.video("a.mp4", *stream("rr"))
    archive.run("--table", "2", roster=(STORED.parent / "event-schedule-1.csv").read_bytes())
    assert open_results(RESULTS).run.listed[0].sides[0].players == ("Bo",)


def test_a_stored_run_gives_its_matches(archive):
    archive.video("a.mp4", *stream("rrrr"))
    archive.run()
    shutil.copy(STORED.with_name("batch-2") / "run.json", RESULTS)
    assert named() == ["Game 1, table 1 Black Red colours", "Game 2, table 1 Black Red colours"]
