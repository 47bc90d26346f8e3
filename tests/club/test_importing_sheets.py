"""Schedules and results from a spreadsheet, and our own exports read again."""

import csv
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.support.club_nights import Night, column, seating
from vision_scorer.cli.app import app as command_line
from vision_scorer.club.sheets import MAX_SHEET_ROWS
from vision_scorer.errors import ScorerError

STORED = Path(__file__).parents[1] / "contract" / "stored"
BY_GAME = "Player 1,Player 2,Points 1,Points 2,20s 1,20s 2\n"
BY_PLAYER = "Name,Opponent,Points,20s\n"
RESULTS = f"{BY_GAME}Ada,Bo,5,3,7,4\nAda,Cy,8,0,2,1\nBo,Ada,6,2,3,0\n"
SCHEDULE = "Game,Table,Player 1,Player 2\n1,2,Ada,Bo\n1,1,Di,Cy\n2,1,Cy,Ada\n2,2,Bo,Di\n"


def empty_event(folder, names=0, **settings):
    night = Night(folder)
    night.create(names, **settings)
    return night


@pytest.fixture
def paper(tmp_path):
    return empty_event(tmp_path)


def send(night, text, **choices):
    return night.club.import_sheet(night.id, {"text": text, **choices})


def refusal(night, text):
    before = night.event, night.club.list_people()
    with pytest.raises(ScorerError) as refused:
        send(night, text)
    assert (night.event, night.club.list_people()) == before
    return refused.value


def exported(night, format):
    return night.club.export_event(night.id, format).content.decode()


@pytest.mark.parametrize(
    "text",
    [
        RESULTS,
        f"{BY_PLAYER}Ada,Bo,5,7\nAda,Cy,8,2\nAda,Bo,2,0\nBo,Ada,3,4\nbo,ADA,6,3\nCy,Ada,0,1\n",
        "Winter Open\n\nRound\tPlayer\tOpponent\tPts\tPoints against\t20s\t20s against\n"
        "1\tAda\tBo\t5\t3\t7\t4\n1\tBo\tAda\t3\t5\t4\t7\n2\tAda\tCy\t8\t0\t2\t1\n3\tBo\tAda\t6.0\t2\t3\t0\n",
    ],
)
def test_each_shape_gives_the_standings_and_a_second_import_changes_nothing(paper, text):
    done = send(paper, text)
    assert done["message"] == "Results added: 3."
    assert column(done["event"], "points") == {"Ada": 15, "Bo": 9, "Cy": 0}
    assert column(done["event"], "twenties") == {"Ada": 9, "Bo": 7, "Cy": 1}
    assert done["event"]["state"] == "finished"
    assert send(paper, text) == {
        "event": done["event"],
        "message": "Results added: 0. Already in: 3.",
        "notes": [],
    }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{RESULTS}Cy,Bo,5,4\n", "Row 5: 5-4 cannot be right"),
        (f"{RESULTS}Cy,Bo,five,3\n", "Row 5: Under points 1, 'five'"),
        (f"{RESULTS}Cy,cy,5,3\n", "Row 5: Two sides have the same name"),
        (f"{RESULTS}Cy & Di,Bo & Ed,5,3\n", "Rows 2 and 5 mix singles and doubles"),
        (
            f"{BY_PLAYER}Ada,Bo,5,1\nBo,Ada,3,0\nAda,Cy,8,0\n",
            "Row 4: In Ada against Cy, no row gives the points of Cy",
        ),
        (
            "Name,Opponent,Points,Points against\nAda,Bo,5,3\nBo,Ada,5,3\n",
            "Row 3: It and row 2 differ on the points",
        ),
        ("Name,Opponent,Points,Result\nAda,Bo,5,L\nBo,Ada,3,W\n", "Row 2: The winner has fewer points"),
        (f"{SCHEDULE}2,3,Ed,Ada\n", "Row 6: Ada is in game 2 already, in row 4"),
        (f"{SCHEDULE}2,1,Ed,Flo\n", "Row 6: Table 1 is used in game 2 already, in row 4"),
        (f"{SCHEDULE}4,1,Ada,Di\n", "Row 6: Nobody plays in game 3"),
        ("Game,Pool,Name,Opponent\n1,A,Ada,Bo\n2,B,Ada,Cy\n", "Row 3: Ada is in another pool in row 2"),
        ("Game,Player 1,Player 2,Player 3,Player 4\n1,Ada,Bo,Cy,Di\n", "Row 2: Each side has one column"),
        ("Name,Opponent,Total\nAda,Bo,5\n", "No points were found"),
        (
            f"Stage,{BY_GAME},Ada,Bo,5,3\nFinal,Ada,Cy,5,3\n",
            "Row 3: Cy played no game before",
        ),
        pytest.param(BY_GAME + "Ada,Bo,5,3\n" * (MAX_SHEET_ROWS + 1), "up to 10,000 rows", id="too long"),
    ],
)
def test_a_mistake_names_its_row_and_nothing_is_imported(paper, text, words):
    assert words in refusal(paper, text).message


def test_a_different_result_is_replaced_only_when_asked_and_can_be_corrected_by_a_card(paper):
    send(paper, RESULTS)
    changed = RESULTS.replace("8,0,2,1", "6,2,2,1")
    assert "Row 3: Ada against Cy is 8-0, 20s 2-1 here, and 6-2, 20s 2-1" in refusal(paper, changed).message
    assert column(send(paper, changed, replace=True)["event"], "points")["Cy"] == 2
    event = paper.card(2, 1, "4-4", replaces=paper.table(2, 1)["result"]["version"])
    assert column(event, "points")["Cy"] == 4


@pytest.mark.parametrize("typed", ["Jose Diaz", "José Dias", "Díaz José", "José", "José D."])
def test_a_near_miss_is_a_new_person_only_when_asked(tmp_path, typed):
    night, text = empty_event(tmp_path, ["José Díaz", "Bo"]), f"{BY_GAME}{typed},Bo,5,3\n"
    assert f"Row 2: {typed} is new, and is nearly José Díaz." in refusal(night, text).message
    assert f"Checked in: {typed}." in send(night, text, new_people=True)["notes"]


def test_a_slip_within_the_sheet_is_noticed_but_two_who_meet_are_two_people(paper):
    assert refusal(paper, f"{BY_GAME}Ada Kim,Bo,5,3\nAda Kin,Cy,5,3\n").code == "similar_name"
    assert len(send(paper, f"{BY_GAME}Ada Kim,Ada Kin,5,3\n")["event"]["players"]) == 2


def test_a_schedule_is_kept_and_is_played_with_cards_and_imported_results(tmp_path):
    night = empty_event(tmp_path, 4)
    wanted = [[("Di", "Cy"), ("Ada", "Bo")], [("Cy", "Ada"), ("Bo", "Di")]]
    send(night, SCHEDULE)
    night.club.check_in(night.id, {"names": "Ed"})
    assert list(map(seating, night.set_present("Bo", False)["games"])) == wanted
    with pytest.raises(ScorerError):
        night.club.redraw(night.id)
    with pytest.raises(ScorerError):
        night.club.remove_player(night.id, night.person("Bo"))
    assert list(map(seating, night.event["games"])) == wanted
    other = "Game,Player 1,Player 2\n2,Cy,Ada\n2,Ed,Di\n"
    assert "Row 3: The schedule has another game 2." in refusal(night, other).message
    assert seating(send(night, other, replace=True)["event"]["games"][1]) == [("Cy", "Ada"), ("Ed", "Di")]
    night.play()
    event = send(night, f"{BY_GAME}Ada,Cy,7,1\n")["event"]
    assert event["games"][1]["tables"][0]["result"]["points"] == [1, 7]
    assert event["missing_results"] == [{"game": 2, "table": 2}] and night.table(2, 2)["match"]


def test_results_go_to_the_tables_of_our_own_draw_which_is_kept(tmp_path):
    night = empty_event(tmp_path, 4, pairing="round-robin")
    drawn = list(map(seating, night.event["games"]))
    event = send(night, BY_GAME + "".join(f"{second},{first},6,2\n" for first, second in drawn[0]))["event"]
    assert (event["settings"]["pairing"], list(map(seating, event["games"]))) == ("round-robin", drawn)
    assert [table["result"]["points"] for table in event["games"][0]["tables"]] == [[2, 6], [2, 6]]
    assert "Row 2: Ada against Ed would end the draw" in refusal(night, f"{BY_GAME}Ada,Ed,5,3\n").message


def test_results_that_are_scattered_over_an_unplayed_draw_replace_it(tmp_path):
    night = empty_event(tmp_path, 5, pairing="round-robin", rest_pay="drawn")
    first, second = seating(night.event["games"][-1])[0]
    event = send(night, f"{BY_GAME}{first},{second},6,2\n")["event"]
    assert list(map(seating, event["games"])) == [[(first, second)]]
    assert sorted(column(event, "points").values()) == [0, 0, 0, 2, 6]


def test_fixed_teams_in_pools_with_a_bye_and_a_final(paper):
    event = send(
        paper,
        "Pool,Stage,Length,Team 1,Team 2,Score 1,Score 2\n"
        "A,,,Ada & Bo,Cy & Di,6,2\nB,,,Ed & Flo,Gus & Hal,0,8\n"
        "B,,,Ivy & Jo,Bye\n,final,Race to 11,Bo & Ada,Gus & Hal,11,7\n",
    )["event"]
    assert event["settings"]["play"] == "teams"
    assert [(row["pool"], row["points"]) for row in event["standings"]["rows"]][::2] == [
        *((1, 6), (1, 2)),
        *((2, 8), (2, 0), (2, 0)),
    ]
    assert [each["name"] for each in event["playoff"]["places"]] == ["Ada & Bo", "Gus & Hal"]


def test_a_papers_play_off_settles_a_tie_stands_against_the_seeding_and_must_follow_from_itself(tmp_path):
    pools = f"Stage,{BY_GAME},Ada,Bo,8,0\n,Cy,Di,6,2\n,Ed,Flo,6,2\n"
    semi_finals = "Semi-final 1,Ada,Flo,6,2\nSemi-final 2,Cy,Ed,2,6\n"
    night = empty_event(tmp_path / "a")
    wrong = refusal(night, f"{pools}{semi_finals}Final,Ada,Cy,5,3\n")
    assert "Row 7: The results give no Final of Ada against Cy." in wrong.message
    event = send(night, f"{pools}{semi_finals}Final,Ed,Ada,5,3\n")["event"]
    assert [each["name"] for each in event["playoff"]["places"]][:2] == ["Ed", "Ada"]
    assert [(each["by"], each["order"][0]["name"]) for each in event["playoff"]["tie_breaks"]] == [
        ("hand", "Flo")
    ]
    assert (event["state"], event["disagreements"]) == ("finished", [])
    done = send(empty_event(tmp_path / "b"), f"{pools}Final,Ada,Bo,5,3\n")
    assert [each["name"] for each in done["event"]["playoff"]["places"]] == ["Ada", "Bo"]
    assert [(each["kept"], each["text"] in done["notes"]) for each in done["event"]["disagreements"]] == [
        (True, True)
    ]


def test_a_sheet_adds_a_stage_whose_games_count_from_1_again(paper):
    send(paper, f"Game,{BY_GAME}1,Ada,Bo,8,0\n1,Cy,Di,6,2\n")
    later = f"Stage,Game,Pool,{BY_GAME}2,1,A,Ada,Cy,3,5\n2,1,B,Di,Bo,6,2\n"
    event = send(paper, later)["event"]
    assert [(row["pool"], row["name"]) for row in event["standings"]["rows"]] == [
        (1, "Cy"),
        (1, "Ada"),
        (2, "Di"),
        (2, "Bo"),
    ]
    assert (event["state"], send(paper, later)["event"]) == ("finished", event)
    assert "Row 2: Give its stage's number" in refusal(paper, f"{BY_GAME}Ada,Bo,8,0\n").message


def ranked(night):
    """The standings export, which has every stage, the play-off's places and the tie-breaks."""
    return list(csv.DictReader(exported(night, "standings").splitlines()))


@pytest.mark.parametrize("play", ["singles", "partners"])
def test_our_own_exports_give_the_same_standings_with_rests_leavers_and_escaped_names(tmp_path, play):
    night = empty_event(tmp_path / "a", ["=1+1", "May 5", "True", "'t Hart", "Zoë", "Bo"], play=play, games=3)
    night.play()
    night.set_present("Bo", False)
    night.play(2)
    for formats in (["results"], ["schedule", "results"], ["results", "schedule"]):
        copy = empty_event(tmp_path / "-".join(formats))
        for format in formats:
            send(copy, exported(night, format))
        assert ranked(copy) == ranked(night)
    assert send(night, exported(night, "results"))["event"] == night.event


def test_a_forfeit_and_the_rests_of_a_late_arrival_are_imported_again(tmp_path):
    night = empty_event(tmp_path / "a", 4, pairing="round-robin", rest_pay="drawn")
    night.start()
    night.card(1, 1, "5-3")
    match_id = night.type_rounds(1, 2, [0, 0, 0])
    night.matches.edit_match(match_id, {"ending": {"kind": "forfeit", "side": 0}})
    result = night.table(1, 2)["result"]
    assert (result["points"], result["winner"]) == ([6, 2], 1)
    night.club.check_in(night.id, {"names": "Ed"})
    night.play(2)
    copy = empty_event(tmp_path / "b")
    send(copy, exported(night, "results"))
    assert ranked(copy) == ranked(night)
    assert send(night, exported(night, "results"))["event"] == night.event


def test_stages_tie_breaks_and_a_play_off_for_each_pool_are_published_and_imported_again(tmp_path):
    night = empty_event(tmp_path / "a", 8, pairing="round-robin", pools=2)
    night.play(3)
    night.club.set_stage(
        night.id, 2, {"name": "Afternoon", "sizes": [5, 3], "carry": True, "tie_breaks": [{"by": "lot"}]}
    )
    while night.event["next_game"]:
        night.play()
    night.club.start_playoff(
        night.id, {"sizes": [4, 2], "lengths": {"Final": {"race_to": 11}}, "tie_breaks": [{"by": "lot"}]}
    )
    night.play()
    game = night.start()["games"][-1]
    for table in game["tables"]:
        night.card(game["number"], table["table"], "11-5")
    page, decided = exported(night, "page"), night.event["stages"][1]["tie_breaks"][0]["text"]
    for words in (
        "Play-off: Pool A",
        "Play-off: Pool B",
        "Final: race to 11",
        "Stage 1: ",
        "Afternoon: ",
        decided,
    ):
        assert words in page
    assert all(words in exported(night, "schedule-page") for words in ("Afternoon", "Pool B: Final"))
    assert [row["tie_breaks"] for row in ranked(night)].count(decided) >= 1
    copy = empty_event(tmp_path / "b")
    event = send(copy, exported(night, "results"))["event"]
    assert ranked(copy) == ranked(night)
    assert (event["state"], event["disagreements"]) == ("finished", [])
    assert event["playoff"]["brackets"] == night.event["playoff"]["brackets"]
    assert send(copy, exported(night, "results"))["event"] == event


def test_the_command_imports_the_version_1_exports(tmp_path):
    def run(*arguments):
        done = CliRunner().invoke(command_line, ["event", *map(str, arguments), "--data", str(tmp_path)])
        assert done.exit_code == 0, done.output
        return done.stdout

    run("new", "--date", "2026-03-14")
    run("import", STORED / "event-schedule-1.csv")
    run("leave", "Ed")
    assert "Results added: 3." in run("import", STORED / "event-results-1.csv")
    old = csv.DictReader((STORED / "event-standings-1.csv").read_text("utf-8-sig").splitlines())
    new = csv.DictReader(run("export").removeprefix("\ufeff").splitlines())
    assert all(row.items() >= before.items() for row, before in zip(new, old, strict=True))
