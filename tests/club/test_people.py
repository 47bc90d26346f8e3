"""People across events: check-in, fixed teams, renaming and merging."""

import pytest

from tests.support.club_nights import Night, column, seating
from tests.support.stored_matches import damage
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import ConflictError


def merge(night, gone, kept):
    return night.club.merge_person(night.person(gone), {"into": night.person(kept)})


def remembered(night):
    return {each["name"]: each["events"] for each in night.club.list_people()["players"]}


def names_in_matches(night):
    return {
        name for match in night.store.recent().matches for team in match.setup.teams for name in team.players
    }


def test_people_are_remembered_and_a_slip_that_is_removed_is_not(night):
    night.create("Players:\n1. Ada\n2. Bo\n3. Cyy")
    night.club.remove_player(night.id, night.person("Cyy"))
    second = Night(night.folder, "second")
    assert [each["name"] for each in second.create(["ada", "BO", "Di"])["players"]] == ["Ada", "Bo", "Di"]
    second.club.remove_player("second", night.person("Bo"))
    assert remembered(night) == {"Ada": 2, "Bo": 1, "Di": 1}
    night.start()
    with pytest.raises(ConflictError, match="Ada has played"):
        night.club.remove_player(night.id, night.person("Ada"))


def test_a_damaged_person_is_remembered_again_from_their_event(night):
    night.create(2)
    ada = night.person("Ada")
    damage(night.folder, ada)
    assert len(night.club.check_in(night.id, {"names": "ada"})["players"]) == 2 and night.person("Ada") == ada


def test_fixed_teams_check_in_leave_and_return_together(night):
    night.create(["Ada", "Bo", "Cy", "Di"])
    assert "Ada has no partner" in night.club.edit_event(night.id, {"play": "teams"})["blocked"]
    night.club.check_in(night.id, {"names": "Ada & Cy\nBo & Di\nEd & Flo"})
    with pytest.raises(ConflictError, match="in the team Ada & Cy"):
        night.club.check_in(night.id, {"names": "Gus & Ada"})
    with pytest.raises(BadOptionError, match="not a team"):
        night.club.check_in(night.id, {"names": "Gus"})
    event = night.set_present("Flo", False)
    assert [set(pair) for game in event["games"] for pair in seating(game)] == [{"Ada & Cy", "Bo & Di"}] * 6
    assert all(column(night.club.check_in(night.id, {"names": "Ed"}), "present").values())
    with pytest.raises(ConflictError, match="different places in the teams"):
        merge(night, "Ed", "Flo")


def test_a_new_name_reaches_every_event_and_match_and_frees_the_old_one(night):
    for each in (night, Night(night.folder, "second")):
        each.create(play="partners")
        each.start()
    with pytest.raises(ConflictError, match="Merge the two"):
        night.club.rename_person(night.person("Ada"), {"name": "bo"})
    with pytest.raises(BadOptionError, match="between partners"):
        night.club.rename_person(night.person("Ada"), {"name": "A & B"})
    revisions = night.club.revisions()
    night.club.rename_person(night.person("Ada"), {"name": "Ada Lee"})
    assert names_in_matches(night) == {"Ada Lee", "Bo", "Cy", "Di"}
    assert all(revision > revisions[key] for key, revision in night.club.revisions().items())
    assert len(night.club.check_in(night.id, {"names": "Ada"})["players"]) == 5


def test_two_spellings_become_one_person_in_the_season_and_at_the_next_check_in(night):
    for each, names in ((night, ["Ada", "Bo"]), (Night(night.folder, "second"), ["Adda", "Bo"])):
        each.create(names)
        each.play()
    gone = night.person("Adda")
    answer = merge(night, "Adda", "Ada")
    assert night.club.merge_person(gone, {"into": night.person("Ada")}) == answer
    assert [(row["name"], row["total"]) for row in night.club.season()["standings"]] == [
        ("Ada", 12),
        ("Bo", 4),
    ]
    assert names_in_matches(night) == {"Ada", "Bo"}
    Night(night.folder, "third").create(["adda"])
    assert remembered(night) == {"Ada": 3, "Bo": 2}


@pytest.mark.parametrize("keeps_the_one_who_played", [True, False])
def test_a_spelling_that_only_rested_merges_without_its_rest(night, keeps_the_one_who_played):
    night.create(3)
    game = night.play()["games"][0]
    played, rested = seating(game)[0][0], game["resting"][0]["name"]
    points = column(night.event, "points")[played]
    gone, kept = (rested, played) if keeps_the_one_who_played else (played, rested)
    merge(night, gone, kept)
    event = night.event
    assert (column(event, "points")[kept], len(event["players"])) == (points, 2)
    assert not any(game["resting"] for game in event["games"]) and gone not in names_in_matches(night)


def test_two_who_sat_in_one_game_are_not_merged_anywhere(night):
    Night(night.folder, "earlier").create(["Ada"])
    night.create(name="Cup")
    night.start()
    with pytest.raises(ConflictError, match=r"Ada and Bo both sat in game 1 of Cup \(2026-03-1"):
        merge(night, "Ada", "Bo")
    assert remembered(night) == {"Ada": 2, "Bo": 1, "Cy": 1, "Di": 1}
