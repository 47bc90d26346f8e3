"""Check-in's preview and limits, undoing a removal, and replacing a partner."""

import pytest

from tests.support.club_nights import Night, column, seating
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import ConflictError, NotFoundError

ACCENTS = "\u0301\u0316"


def preview(night, names, **more):
    return night.club.preview_check_in(night.id, {"names": names, **more})


def entries(answer):
    return [(each["name"], each["is_chosen"], each["instead"]) for each in answer["names"]]


def replace(night, name, newcomer):
    return night.club.replace_partner(night.id, night.person(name), {"name": newcomer})


def test_a_namesake_is_told_of_and_offered_a_name_while_a_retry_changes_nothing(night):
    before = night.create(["Ada", "José"])
    answer = preview(night, "ada\nJose\nCy")
    assert entries(answer) == [("ada", False, "ada 2"), ("Jose", True, "José"), ("Cy", True, None)]
    notes = ["Already here: Ada.", "Jose is new, and is spelt much like José.", None]
    assert [each["note"] for each in answer["names"]] == notes
    assert night.club.check_in(night.id, {"names": "ada"}) == before
    night.set_present("Ada", False)
    assert entries(preview(night, "Ada")) == [("Ada", True, None)]


def test_a_preview_shows_a_doubtful_list_by_any_column(night):
    night.create([])
    sheet = "Vorname;Name\nAda;Kim\nBo;Li"
    answer = preview(night, sheet)
    assert "Line 1" in answer["doubt"] and {"column": "1+2", "label": "Vorname + Name"} in answer["columns"]
    assert entries(preview(night, sheet, column="1+2")) == [("Ada Kim", True, None), ("Bo Li", True, None)]
    waiting = preview(night, "Winter Open 2027\nAda\nBo\n\nWaiting list:\nCy")
    assert [name for name, is_chosen, _ in entries(waiting) if is_chosen] == ["Ada", "Bo"]
    assert len(waiting["names"]) == 5 and night.event["players"] == []


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["&" * 50_000], "1 to 80"),
        (["A" + ACCENTS * 50_000], "1 to 80"),
        ("A" + ACCENTS * 40_000, "over 1,000 characters"),
        (["A" + ACCENTS * 6], "over 10 accents"),
        ([f"N{n}" for n in range(1000)], "up to 256"),
        ("\n".join(f"N{n} & M{n}" for n in range(129)), "up to 256"),
    ],
    ids=range(6),
)
def test_a_list_past_a_limit_is_refused_before_any_write(night, monkeypatch, names, message):
    night.create([])
    monkeypatch.delattr(type(night.club._store), "writing")
    with pytest.raises(BadOptionError, match=message):
        night.club.check_in(night.id, {"names": names})
    with pytest.raises(BadOptionError, match=message):
        night.club.create_event({"names": names})


def test_a_huge_name_is_refused_in_a_match_a_rename_and_a_query(night):
    night.create(2)
    night.start()
    night.type_rounds(1, 1, [0])
    huge = "A" + ACCENTS * 50_000
    with pytest.raises(BadOptionError, match="at most 1000 characters"):
        night.matches.start_match({"sides": [{"colour": "red", "players": [huge]}, {"colour": "black"}]})
    with pytest.raises(BadOptionError, match="over 10 accents"):
        night.club.rename_person(night.person("Ada"), {"name": huge[:20]})
    with pytest.raises(BadOptionError, match="characters"):
        night.matches.statistics(player=huge)


def test_undoing_a_removal_gives_back_the_place_the_rest_and_the_draw(night):
    night.create(5, rest_pay="drawn")
    rested = night.play()["games"][0]["resting"][0]
    before = night.club.redraw(night.id, {"seed": 1})
    assert column(before, "points")[rested["name"]] == 4
    assert len(night.club.remove_player(night.id, rested["id"])["players"]) == 4
    after = night.club.restore_player(night.id, {"name": rested["name"].upper()})
    assert all(after[part] == before[part] for part in ("players", "games", "standings"))
    assert night.club.restore_player(night.id, {"name": rested["name"]}) == after
    assert night.person(rested["name"]) == rested["id"]
    with pytest.raises(NotFoundError, match="Nobody called Zed was removed"):
        night.club.restore_player(night.id, {"name": "Zed"})


def test_a_removed_team_comes_back_whole_unless_one_has_a_new_partner(night):
    before = night.create(["Ada and Bo", "Cy & Di"], play="teams")["players"]
    night.club.remove_player(night.id, night.person("Bo"))
    assert night.club.restore_player(night.id, {"name": "Bo"})["players"] == before
    night.club.remove_player(night.id, night.person("Bo"))
    night.club.check_in(night.id, {"names": "Ada and Ed"})
    with pytest.raises(ConflictError, match="Ada has been checked in again"):
        night.club.restore_player(night.id, {"name": "Bo"})


def test_a_new_partner_takes_over_the_results_and_the_match_in_play(night):
    night.create("Ada & Bo\nCy & Di", play="teams")
    night.play()
    night.start()
    bo = night.person("Bo")
    with pytest.raises(ConflictError, match="Cy is in the team Cy & Di"):
        replace(night, "Bo", "Cy")
    event = replace(night, "Bo", "Ed")
    assert night.club.replace_partner(night.id, bo, {"name": "Ed"}) == event
    assert column(event, "points") == {"Ada": 6, "Ed": 6, "Cy": 2, "Di": 2}
    assert [set(seating(game)[0]) for game in event["games"]] == [{"Ada & Ed", "Cy & Di"}] * 6
    totals = {row["name"]: row["total"] for row in night.club.season()["standings"]}
    assert totals == {"Ada": 6, "Ed": 6, "Cy": 2, "Di": 2}
    for game, pair in ((1, ["Ada", "Bo"]), (2, ["Ada", "Ed"])):
        teams = night.matches.get_match(night.table(game, 1)["match"])["sides"]
        assert pair in [team["players"] for team in teams]
    singles = Night(night.folder, "singles")
    singles.create(2)
    with pytest.raises(BadOptionError, match="Only a fixed team"):
        replace(singles, "Ada", "Ed")


def test_a_schedule_from_paper_outlasts_a_removal_and_keeps_its_players(night):
    night.create(["Cy"])
    night.club.import_sheet(night.id, {"text": "Game,Table,Player 1,Player 2\n1,1,Ada,Bo"})
    with pytest.raises(ConflictError, match="Ada has a seat in the schedule"):
        night.club.remove_player(night.id, night.person("Ada"))
    games = night.club.remove_player(night.id, night.person("Cy"))["games"]
    assert [seating(game) for game in games] == [[("Ada", "Bo")]]
    with pytest.raises(BadOptionError, match="1 to 80"):
        night.club.import_sheet(night.id, {"text": f"Game,Table,Player 1,Player 2\n2,1,Ada,{'x' * 81}"})
