"""Forfeits, fixed teams, cards beside rounds, seasons, and which event is tonight's."""

from datetime import datetime

import pytest

from tests.support.club_nights import column, seating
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
