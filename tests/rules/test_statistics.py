"""Each statistic by its definition, with unknown shots, corrections and partners."""

import cmath
from dataclasses import replace

import pytest

from vision_scorer.results import Rate, Shot
from vision_scorer.rules.matches import RoundResult, Team
from vision_scorer.rules.round_facts import RoundFacts
from vision_scorer.rules.seats import shooters
from vision_scorer.rules.statistics import (
    credited_shots,
    player_statistics,
    rate_text,
    round_statistics,
    statistics,
)

SINGLES = (Team("red", ("Ada",)), Team("black", ("Bo",)))
DOUBLES = (Team("red", ("Ada", "Cy")), Team("black", ("Bo", "Di")))


def red(time_s, facing=0, removed=0, sank=(), valid=True):
    return Shot(time_s, "red", valid, facing, removed, sank)


def facts(shots=(), totals=(40, 20), twenties=None, teams=SINGLES, **fields):
    seen = tuple(sum(team.colour in (shot.sank or ()) for shot in shots) for team in teams)
    result = RoundResult(totals, twenties or seen)
    return RoundFacts(teams, result, shots=shots, sides_of={"red": 0, "black": 1}, **fields)


def ada(*rounds):
    return player_statistics([rounds], "ada")


def test_no_shot_counts_towards_20s_that_a_card_has_overridden():
    row = ada(facts([red(1, sank=("red",)), red(2, facing=1, removed=1)], twenties_overridden=True))
    assert (row.open_twenties, row.other_twenties, row.take_outs) == (Rate(0, 0), Rate(0, 0), Rate(1, 1))


def test_each_shot_counts_in_the_rates_that_it_had_a_chance_of():
    shots = [
        red(1, sank=("red",)),
        red(2),
        red(3, valid=False),
        red(4, facing=1, removed=1, sank=("red",)),
        red(5, facing=2, removed=2),
        red(6, facing=3, removed=1),
        red(7, facing=1, sank=("black",)),
    ]
    row = ada(facts(shots))
    assert (row.shots, row.open_twenties, row.other_twenties) == (7, Rate(1, 3), Rate(1, 4))
    assert (row.take_outs, row.doubles) == (Rate(3, 4), Rate(1, 2))
    assert (row.fouls, row.twenties_given) == (Rate(1, 7), Rate(1, 4))
    assert rate_text(row, "take_outs") == "3 of 4 (75%)" and rate_text(row, "steals") == ""


@pytest.mark.parametrize(
    ("twenties", "ruled_on_s", "places"),
    [
        (2, (), ["hole", "hole"]),
        (3, (), ["hole", "hole"]),
        (1, (2,), ["hole", None]),
        (1, (), [None, None]),
        (0, (), [None, None]),
    ],
)
def test_a_twenty_that_may_have_been_taken_back_no_longer_rests_in_the_hole(twenties, ruled_on_s, places):
    shots = [replace(red(time_s, sank=("red",)), rests_in="hole") for time_s in (1, 2)]
    (credited,) = credited_shots(
        [facts(shots, twenties=(twenties, 0), doubted_s=ruled_on_s, answered_s=ruled_on_s)]
    )
    assert [each.shot.rests_in for each in credited] == places


def test_what_the_view_could_not_tell_is_in_neither_number():
    row = ada(facts([red(1, facing=None), red(2, sank=None), red(3, facing=1, removed=None, valid=None)]))
    assert (row.shots, row.open_twenties, row.take_outs, row.fouls) == (3, Rate(), Rate(), Rate(0, 2))


@pytest.mark.parametrize(
    ("twenties", "doubted_s", "answered_s", "rate"),
    [
        (2, (), (), Rate(2, 3)),
        (0, (), (), Rate(0, 3)),
        (1, (), (), Rate()),  # nobody said which one fell
        (3, (), (), Rate()),
        (2, (10.4,), (), Rate(1, 2)),
        (2, (10.4,), (10.4,), Rate(2, 3)),
        (1, (10.4,), (10.4,), Rate(1, 3)),
    ],
)
def test_open_twenties_follow_corrections(twenties, doubted_s, answered_s, rate):
    shots = [red(0, sank=("red",)), red(10, sank=("red",)), red(20)]
    corrected = facts(shots, twenties=(twenties, 0), doubted_s=doubted_s, answered_s=answered_s)
    assert ada(corrected).open_twenties == rate


def test_typed_rounds_feed_the_statistics_of_rounds():
    rounds = [
        facts(totals=(160, 20), twenties=(8, 1), hammer=0, discs_each=8),
        facts(totals=(10, 20), hammer=0, discs_each=8),
        facts(totals=(30, 30), hammer=1, discs_each=8, paid=(1, 1)),
        facts(totals=(30, 30), hammer=1, discs_each=8),
        replace(facts(hammer=1), result=RoundResult(None, (0, 0), winner=0)),
        replace(facts(hammer=1), result=RoundResult((99, 0), (0, 0), waiting=True)),
        facts(totals=(15, 20), discs_each=8, twenties_known=False),
    ]
    row = ada(*rounds)
    assert (row.rounds_won, row.hammer_wins, row.steals) == (Rate(2, 6), Rate(1, 2), Rate(2, 3))
    assert (row.perfect_rounds, row.points_per_round, row.open_twenties) == (Rate(1, 4), Rate(230, 4), Rate())
    assert rate_text(row, "points_per_round") == "57.5 (230 in 4)"
    assert round_statistics(rounds[1], [])[1].steals == Rate(1, 1)


def test_an_archive_joins_spellings_and_colours_of_one_player():
    swapped = (Team("red", ("BO",)), Team("black", ("ada",)))
    rows = statistics([[facts()], [facts(teams=swapped)]])
    assert [(row.name, row.points_per_round) for row in rows] == [("Ada", Rate(60, 2)), ("Bo", Rate(60, 2))]


def seated(seats, view=0, turn_deg=0, **fields):
    """A doubles round whose shots come from these seats, numbered clockwise from Ada's."""
    shots = []
    for number, seat in enumerate(seats):
        at = cmath.rect(304.8, cmath.pi * (seat / 2 + (turn_deg + 30 * (number % 3 - 1)) / 180))
        shot = Shot(number, ("red", "black")[seat % 2], True, 0, 0, (), (at.real, at.imag), view=view)
        shots.append(shot)
    return facts(shots, teams=DOUBLES, **{"has_every_shot": True} | fields)


FIRST, THIRD = [0, 1, 2, 3] * 3, [2, 3, 0, 1] * 3


def test_partners_are_told_apart_by_their_seats_whoever_starts():
    first, later = shooters([seated(FIRST), seated(THIRD, has_every_shot=False)])
    assert (first, later) == (["Ada", "Bo", "Cy", "Di"] * 3, ["Cy", "Di", "Ada", "Bo"] * 3)


def test_a_round_in_doubt_shows_the_seats_if_the_side_s_shots_add_up():
    assert (
        next(shooters([seated(FIRST, has_every_shot=False, discs_each=6)])) == ["Ada", "Bo", "Cy", "Di"] * 3
    )


def test_a_camera_that_changes_in_a_round_is_followed_and_one_between_rounds_is_not():
    shots = [*seated(THIRD).shots[:4], *seated(THIRD, view=1, turn_deg=180).shots[4:]]
    rounds = [seated(FIRST), replace(seated(THIRD), shots=shots), seated(FIRST, view=2, turn_deg=180)]
    assert list(shooters(rounds))[1:] == [["Cy", "Di", "Ada", "Bo"] * 3, [None] * 12]


@pytest.mark.parametrize("opening", [seated(FIRST, has_every_shot=False), seated([0, 1] * 6)])
def test_the_pair_alone_is_credited_when_the_seats_do_not_tell(opening):
    rows = {row.name: row for row in statistics([[opening, seated(THIRD)]])}
    assert (rows["Ada & Cy"].shots, rows["Ada & Cy"].is_pair) == (12, True)
    assert (rows["Ada"].shots, rows["Ada"].rounds_won) == (0, Rate(2, 2))
