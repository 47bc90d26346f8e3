"""Stages, a play-off for each pool, its lengths, and ties across a cut."""

import pytest

from tests.support.club_nights import NAMES, Night, column, seated, seating
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import ConflictError

LOT = {"tie_breaks": [{"by": "lot"}]}


def pools(event):
    own = column(event, "pool")
    return [sorted(name for name in own if own[name] == pool) for pool in sorted(set(own.values()))]


def six_ranked(night):
    """Ada to Flo, in that order, with 30 points down to 10."""
    night.create(6, pairing="round-robin")
    return night.play(5)


def three_level(night):
    """Ada beats everyone, and Bo, Cy and Di beat each other in a ring."""
    beats = {("Bo", "Cy"), ("Cy", "Di"), ("Di", "Bo")}
    night.create(4, pairing="round-robin")
    for game in (1, 2, 3):
        for table, sides in enumerate(seating(night.start()["games"][game - 1]), 1):
            night.card(game, table, "6-2" if sides in beats or sides[0] == "Ada" else "2-6")


def test_pools_by_rank_each_have_their_own_form_standings_and_playoff(night):
    morning = six_ranked(night)["standings"]
    body = {"name": "Afternoon", "pools": 2, "rounds": 4, "minutes": 8}
    preview = night.club.preview_stage(night.id, 2, body)
    assert [[each["name"] for each in pool["entrants"]] for pool in preview["pools"]] == [
        NAMES[:3],
        NAMES[3:6],
    ]
    assert preview["problem"] is None and len(night.event["stages"]) == 1
    event = night.club.set_stage(night.id, 2, body)
    assert night.club.set_stage(night.id, 2, body) == event
    assert pools(event) == [NAMES[:3], NAMES[3:6]] and set(column(event, "points").values()) == {0}
    assert [(each["name"], each["settings"]["minutes"]) for each in event["stages"]] == [
        ("Stage 1", 10),
        ("Afternoon", 8),
    ]
    event = night.play(3)
    assert [game["stage_number"] for game in event["games"]] == [1] * 5 + [2] * 3
    assert event["stages"][0]["standings"] == morning
    assert list(column(event, "points").values()) == [12, 8, 4] * 2
    assert night.club.season()["standings"][0]["total"] == 42
    event = night.club.start_playoff(night.id, {"sizes": [2, 2]})
    assert [table["label"] for table in event["games"][8]["tables"]] == ["Pool A: Final", "Pool B: Final"]
    event = night.play()
    places = [[each["name"] for each in bracket["places"]] for bracket in event["playoff"]["brackets"]]
    assert (places, event["state"]) == ([["Ada", "Bo"], ["Di", "Ed"]], "finished")


def test_the_organiser_moves_people_leaves_some_out_and_carries_points(night):
    before = six_ranked(night)
    event = night.club.set_stage(night.id, 2, {"sizes": [2, 2], "carry": True, "moves": {"flo": 1}})
    assert pools(event) == [["Ada", "Bo", "Flo"], ["Cy", "Di"]]
    assert column(event, "points") == {"Ada": 30, "Bo": 26, "Flo": 10, "Cy": 22, "Di": 18}
    assert all("Ed" not in seated(game) for game in event["games"][5:])
    assert pools(night.club.check_in(night.id, {"names": ["Zed"]}))[1] == ["Cy", "Di", "Zed"]
    night.club.remove_player(night.id, night.person("Zed"))
    assert night.club.remove_stage(night.id, 2)["standings"] == before["standings"]


def test_a_swiss_stage_counts_its_own_games_and_takes_another(night):
    six_ranked(night)
    night.club.set_stage(night.id, 2, {"pairing": "swiss", "games": 2, "sizes": [4]})
    event = night.start()
    assert (event["game_count"], event["game_to_add"], len(event["games"])) == (7, 8, 6)
    for _ in range(2):
        assert night.club.set_game(night.id, 8, {"state": "planned"})["settings"]["games"] == 3
    assert night.event["missing_results"] == [{"game": 6, "table": 1}, {"game": 6, "table": 2}]


def test_a_stage_waits_for_every_result_and_drops_no_game_unasked(night):
    night.create(4, pairing="round-robin")
    night.start()
    night.card(1, 1, "5-3")
    night.play()
    assert night.event["missing_results"] == [{"game": 1, "table": 2}]
    with pytest.raises(ConflictError, match="table 2 in game 1"):
        night.club.set_stage(night.id, 2, {"cut_short": True})
    night.card(1, 2, "5-3")
    with pytest.raises(ConflictError, match="games left"):
        night.club.set_stage(night.id, 2, {})
    assert len(night.club.set_stage(night.id, 2, {"cut_short": True})["games"]) == 5


def test_stages_and_their_cards_merge_through_a_backup(night, tmp_path):
    six_ranked(night)
    other = Night(tmp_path / "other")
    other.restore(night.back_up())
    other.club.edit_event(night.id, {"name": "Open"})
    night.club.set_stage(night.id, 2, {"pools": 2})
    night.start()
    other.restore(night.back_up())
    night.card(6, 1, "8-0")
    other.card(6, 2, "5-3")
    assert not night.restore(other.back_up()).conflicts + other.restore(night.back_up()).conflicts
    assert night.event["stages"] == other.event["stages"] and night.event["name"] == "Open"
    assert sorted(column(night.event, "points").values()) == [0, 0, 0, 3, 5, 8]


def test_each_round_of_a_playoff_has_its_own_length(night):
    six_ranked(night)
    lengths = {"Semi-final": {"best_of": 3}, "Final": {"race_to": 9}}
    night.club.start_playoff(night.id, {"lengths": lengths})
    night.start()
    assert night.store.setup(night.table(6, 1)["match"]).format.games == 3
    for table in (1, 2):
        night.card(6, table, "2-1")
    with pytest.raises(ConflictError, match="has started"):
        night.club.start_playoff(night.id, {})
    night.club.start_playoff(night.id, {"lengths": lengths | {"Final": {"race_to": 11}}})
    night.start()
    night.type_rounds(7, 1, [0] * 5)
    assert night.table(7, 1)["result"] is None
    night.type_rounds(7, 1, [0])
    assert night.table(7, 1)["result"]["points"] == [12, 0]
    for wrong in ({"Last 16": {"race_to": 9}}, {"Final": {}}, {"Final": {"best_of": 2}}):
        with pytest.raises(BadOptionError):
            night.club.start_playoff(night.id, {"lengths": wrong})


def test_a_tie_for_the_last_playoff_place_is_refused_until_it_is_settled(night):
    three_level(night)
    with pytest.raises(ConflictError, match="Bo, Cy and Di are level for the last place in the play-off"):
        night.club.start_playoff(night.id, {"size": 2})
    with pytest.raises(ConflictError, match="are level"):
        night.club.start_playoff(night.id, {"size": 2, "tie_breaks": [{"by": "hand", "order": ["Ada"]}]})
    assert night.event["playoff"] is None
    (tie,) = night.club.preview_playoff(night.id, {"size": 2})["ties"]
    assert (tie["places"], sorted(each["name"] for each in tie["level"])) == (1, ["Bo", "Cy", "Di"])
    night.club.start_playoff(night.id, {"size": 2, "tie_breaks": [{"by": "shoot_out", "order": ["Di"]}]})
    event = night.start()
    assert seating(event["games"][3]) == [("Ada", "Di")] and event["disagreements"] == []
    (choice,) = event["playoff"]["tie_breaks"]
    assert choice["text"] == "Bo, Cy and Di were level. Put first by a shoot-out: Di."


def test_a_tie_that_the_last_card_makes_blocks_the_playoff_and_a_lot_follows_the_seed(night):
    three_level(night)
    points = night.table(3, 1)["result"]["points"]
    night.club.delete_card(night.id, 3, 1)
    night.club.start_playoff(night.id, {"size": 2})
    assert night.card(3, 1, "{}-{}".format(*points))["ties"]
    with pytest.raises(ConflictError, match="are level"):
        night.start(4)
    drawn = set()
    for seed in range(8):
        night.club.cancel_playoff(night.id)
        night.club.redraw(night.id, {"seed": seed})
        drawn.add(night.club.start_playoff(night.id, {"size": 2, **LOT})["playoff"]["seeds"][1]["name"])
    assert drawn == {"Bo", "Cy", "Di"}


def test_a_tie_between_two_pools_of_the_next_stage_is_refused_too(night):
    three_level(night)
    with pytest.raises(ConflictError, match="Bo, Cy and Di are level for the last place in Pool A"):
        night.club.set_stage(night.id, 2, {"pools": 2})
    event = night.club.set_stage(night.id, 2, {"pools": 2, "tie_breaks": [{"by": "hand", "order": ["Cy"]}]})
    assert (
        pools(event) == [["Ada", "Cy"], ["Bo", "Di"]] and event["stages"][1]["tie_breaks"][0]["by"] == "hand"
    )


@pytest.mark.parametrize(("settings", "paid"), [({}, 0), ({"rest_pay": "drawn"}, 4)])
def test_a_rest_in_an_odd_round_robin_pays_nothing_by_default(night, settings, paid):
    night.create(3, pairing="round-robin", **settings)
    assert column(night.play(3), "points") == {"Ada": 12 + paid, "Bo": 8 + paid, "Cy": 4 + paid}


def test_two_pools_never_silently_become_one(night):
    with pytest.raises(BadOptionError, match="Only a round robin has pools"):
        night.create(8, pools=2)
    night.create(8, pools=2, pairing="round-robin")
    with pytest.raises(BadOptionError, match="Only a round robin has pools"):
        night.club.edit_event(night.id, {"pairing": "rotating"})
    assert night.club.edit_event(night.id, {"pairing": "rotating", "pools": 1})["settings"]["pools"] == 1
