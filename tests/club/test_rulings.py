"""Forfeits, fixed teams, cards beside rounds, seasons, and which event is tonight's."""

import re
import time
from datetime import datetime

import pytest

from tests.support.club_nights import NAMES, column, seating
from vision_scorer.cli.event_options import find_event
from vision_scorer.cli.match_tables import format_list
from vision_scorer.club.codes import KEPT_S
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import ConflictError
from vision_scorer.rules.formats import FORMATS
from vision_scorer.rules.matches import Ending, Match, RoundResult, Team
from vision_scorer.rules.standings import rank_entrants


def test_a_side_that_leads_and_forfeits_loses_the_head_to_head(night):
    leader, other = seating(night.create(2, order=["head_to_head"])["games"][0])[0]
    night.start()
    match_id = night.type_rounds(1, 1, [0, 0, 0])
    night.matches.edit_match(match_id, {"ending": {"kind": "forfeit", "side": 0}})
    assert column(night.event, "points") == {leader: 6, other: 2}
    assert column(night.event, "rank") == {other: 1, leader: 2}


@pytest.mark.parametrize(("format", "names"), [("tournament", "AB"), ("three-colours", "ABC")])
def test_a_forfeit_loses_the_head_to_head_outside_an_event(format, names):
    teams = tuple(Team("red", (name,)) for name in names)
    rounds = (RoundResult((30, 20, 10)[: len(names)], (0,) * len(names)),) * 3
    match = Match("", datetime.min, FORMATS[format], teams, rounds, ending=Ending("forfeit", 0))
    assert "".join(row.name for row in rank_entrants([match], ["head_to_head"])) == names[1:] + "A"


def test_fixed_teams_are_ranked_as_teams(night):
    event = night.create(["Ada & Flo", "Bo & Ed", "Cy & Di"], play="teams", pairing="round-robin")
    assert list(column(event, "rank")) == ["Ada", "Flo", "Bo", "Ed", "Cy", "Di"]  # level, and kept in pairs
    assert column(night.play(3), "rank") == {"Ada": 1, "Flo": 1, "Bo": 2, "Ed": 2, "Cy": 3, "Di": 3}


def scored_rounds(night, count):
    """The first side wins so many rounds, each with two 20s to one. Returns the match's id and that side."""
    first, _ = seating(night.create(2)["games"][0])[0]
    match_id = night.start()["games"][0]["tables"][0]["match"]
    for number in range(count):
        night.matches.add_round(match_id, {"id": f"r{number}", "board_points": [10, 5], "set_aside": [2, 1]})
    return match_id, first


def test_a_card_without_20s_takes_the_tables_and_a_correction_keeps_the_cards(night):
    match_id, _ = scored_rounds(night, 2)
    in_play = night.matches.get_match(match_id)["open_round"]["id"]
    night.matches.edit_round(match_id, in_play, {"set_aside": [1, 0]})
    for text, more, twenties in [
        ("6-2", {}, [5, 2]),
        ("6-2, 20s 7-4", {"twenties": [1, 1]}, [7, 4]),
        ("5-3", {}, [7, 4]),
        ("5-3", {"twenties": [0, 0]}, [0, 0]),
    ]:
        night.card(1, 1, text, **more)
        assert night.table(1, 1)["result"]["twenties"] == twenties


def test_a_preview_names_the_winner_and_saves_nothing(night):
    scored_rounds(night, 1)
    read = night.club.preview_card(night.id, 1, 1, {"text": "3-5"})
    assert (list(read["points"]), list(read["twenties"]), read["winning_side"]) == ([3, 5], [2, 1], 1)
    assert night.table(1, 1)["result"] is None


def test_the_printed_cards_totals_read_as_a_card_is_typed(night):
    first, second = seating(night.create(2)["games"][0])[0]
    text = " ".join(re.sub("<.*?>", " ", night.club.export_event(night.id, "cards").content.decode()).split())
    assert f"A starts {first} B {second} Round Points A Points B 20s A 20s B" in text
    read = night.start() and night.club.preview_card(night.id, 1, 1, {"text": "5 3 7 4"})
    assert [*read["points"], *read["twenties"]] == [5, 3, 7, 4]


@pytest.mark.parametrize(
    ("rounds", "card", "won", "tallied"),
    [
        (4, "8-0 8-4", 4, 4),
        (4, "0-8 8-4", 0, 0),
        (4, "8-0 7-4", 4, 0),
        (2, "5-3 6-6", 2, 2),
        (2, "2-6", 0, 0),
    ],
)
def test_statistics_leave_out_what_a_card_contradicts(night, rounds, card, won, tallied):
    _, first = scored_rounds(night, rounds)
    night.card(1, 1, card)
    (row,) = night.matches.statistics(True, first)["players"]
    assert (row["rounds_won"]["of"], row["points_per_round"]["of"]) == (won, tallied)
    night.club.delete_card(night.id, 1, 1)
    assert night.matches.statistics(True, first)["players"][0]["rounds_won"]["count"] == rounds


def test_a_game_that_a_card_settled_is_listed_with_its_result(night):
    scored_rounds(night, 1)
    night.card(1, 1, "3-5")
    (match,) = night.matches.list_matches()["matches"]
    assert f"{match['sides'][1]['name']} won by its card, 3-5" in " ".join(format_list([match]).split())


def test_someone_who_only_rested_is_in_the_season(night):
    (rested,) = night.create(3, games=1, rest_pay="drawn")["games"][0]["resting"]
    night.play()
    rows = night.club.season()["standings"]
    assert [(row["total"], row["events_played"]) for row in rows if row["id"] == rested["id"]] == [(4, 1)]


def test_a_season_counts_one_format_and_names_the_events_that_it_leaves_out(night):
    events = [("a", {}, "6-2"), ("b", {"play": "partners"}, "5-3"), ("c", {"format": "classic"}, "100-40")]
    for night.id, settings, card in [*events, ("d", {"rounds": 6}, "7-5")]:
        night.create(4, name=night.id, tables=1, **settings)
        night.start()
        night.card(1, 1, card)

    def counted(format):
        season = night.club.season(match_format=format)
        return sorted(each["id"] for each in season["events"]), sum(r["total"] for r in season["standings"])

    for night.id in "abcd":
        night.club.edit_event(night.id, {"rest_pay": "none"})
    assert [counted(each) for each in (None, "classic")] == [(["a", "b"], 24), (["c"], 140)]
    assert counted("all") == (list("abcd"), 176)
    page = night.club.export_season("page").content.decode()
    assert re.search(r"Left out: c, \S+ \(classic\); d, \S+ \(tournament-6\)", page)
    with pytest.raises(BadOptionError, match="tournament-6"):
        counted("race")


def test_the_current_event_is_tonights_and_not_a_later_one(night):
    def add(name, **fields):
        night.id = name
        night.create(2, games=1, **fields)
        return find_event(night.club, None)

    assert add("past", date="2026-01-01") == "past"
    assert add("summer", date="2026-07-01") == "summer"
    assert add("spring", date="2026-04-01") == "spring"
    assert add("tonight") == "tonight"
    assert find_event(night.club, "last") == "summer"
    night.start()
    night.now_s += 24 * 3600
    assert night.club.list_events()["current"] == "tonight"  # it is still being played
    night.card(1, 1, "5-3")
    assert night.club.list_events()["current"] == "spring"


def test_codes_end_a_day_after_their_event_and_stay_ended_when_it_is_reopened(night):
    night.create(NAMES[:2], games=1)
    codes = night.club.codes(night.id)
    night.now_s = time.time() + 2 * KEPT_S
    assert night.club.table_grant(codes.room)  # printed days ahead
    night.play()
    assert [night.club.table_grant(code) for code in (codes.room, codes.tables[1])] == [None, None]
    with pytest.raises(ConflictError, match="codes have ended"):
        night.club.codes(night.id)
    night.club.start_playoff(night.id, {"size": 2})
    assert night.club.table_grant(codes.tables[1]) is None
    assert night.club.table_grant(night.club.codes(night.id).tables[1]).table == 1


def test_a_card_is_found_for_the_match_of_a_final_that_was_drawn_again(night):
    night.create(4, games=1)
    night.play()
    night.club.start_playoff(night.id, {"size": 4, "third": False, "tie_breaks": [{"by": "lot"}]})
    night.play()
    night.start()
    night.card(2, 1, "-".join(map(str, night.table(2, 1)["result"]["points"][::-1])))
    night.card(3, 1, "1-7")
    assert list(night.matches.get_match(night.table(3, 1)["match"])["card"]["points"]) == [1, 7]
