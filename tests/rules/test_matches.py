"""Formats, match state, standings and the exports that need no database."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vision_scorer.errors import BadOptionError
from vision_scorer.matches.exports import cmn_document
from vision_scorer.rules.formats import FORMATS, choose_format
from vision_scorer.rules.matches import (
    Ending,
    Match,
    RoundResult,
    Team,
    match_outcome,
    pay_round,
    play_match,
)
from vision_scorer.rules.standings import parse_order, rank_entrants

SPELLED = {"A": (40, 10), "B": (10, 40), "T": (20, 20)}  # a round won by either side, or tied


def result(totals, twenties=None):
    return RoundResult(SPELLED.get(totals, totals), twenties or (0,) * len(SPELLED.get(totals, totals)))


def match(name, rounds=(), names=("Ada", "Bo", "Cy", "Di"), first=0, ending=None, **numbers):
    format = choose_format(name, **numbers)
    teams = tuple(map(Team, ("red", "black", "blue", "green")[: format.sides], zip(names)))
    results = tuple(each if isinstance(each, RoundResult) else result(each) for each in rounds)
    return Match("m", datetime(2030, 1, 2, 19, 30, tzinfo=UTC), format, teams, results, first, ending)


@pytest.mark.parametrize(
    ("name", "totals", "paid"),
    [
        ("classic", (65, 25), (40, 0)),
        ("doubles", (25, 25), (0, 0)),
        ("crokette", (15, 45), (0, 30)),
        ("two-against-one", (5, 0), (5, 0)),
        ("tournament", (65, 60), (2, 0)),
        ("tournament", (0, 0), (1, 1)),
        ("three-colours", (10, 30, 20), (0, 2, 1)),
        ("three-colours", (30, 30, 20), (1, 1, 0)),
        ("three-colours", (10, 30, 10), (0, 2, 0)),
        ("four-individuals", (10, 30, 10, 0), (10, 30, 10, 0)),
    ],
)
def test_what_a_round_pays(name, totals, paid):
    assert pay_round(FORMATS[name], result(totals)) == paid


@pytest.mark.parametrize(
    ("name", "numbers", "rounds", "points", "winner"),
    [
        ("classic", {}, [(95, 0), (0, 60), (10, 5)], (100, 60), 0),
        ("classic", {"target": 50}, [(0, 45), "B"], (0, 75), 1),
        ("tournament", {}, "AAAB", (6, 2), 0),
        ("tournament", {}, "ABTT", (4, 4), None),
        ("tournament", {"tie": "round"}, "ABABTB", (5, 7), 1),
        ("tournament", {"tie": "pair"}, "ABABABAT", (9, 7), 0),
        ("tournament-long", {}, "BT", (1, 3), 1),
        ("race", {"target": 5}, "AABBTTA", (8, 6), 0),
        ("best-of", {}, "AAAAAT", (11, 1), 0),
        ("playoff", {}, "AAA" + "ATA", (5, 1), 0),
        ("playoff", {}, "AAA" + "BBB" + "AABBB", (4, 6), 1),
        ("three-colours", {"target": 2}, [(5, 5, 0), (5, 5, 0), (0, 10, 5)], (2, 4, 1), 1),
        ("three-individuals", {}, [(100, 115, 0), (25, 5, 0)], (125, 120, 0), 0),
    ],
)
def test_a_match_ends_on_its_last_round_and_not_before(name, numbers, rounds, points, winner):
    state = play_match(match(name, rounds, **numbers))
    assert (state.finished, state.points, state.winner) == (True, points, winner)
    assert len(state.rounds) == len(rounds)
    assert not play_match(match(name, rounds[:-1], **numbers)).finished


def test_the_start_passes_on_and_the_hammer_is_the_last_shot():
    three = play_match(match("three-colours", [(5, 0, 0)] * 3, first=1))
    assert [(each.starter, each.hammer) for each in three.rounds] == [(1, 0), (2, 1), (0, 2)]
    assert (three.starter, three.hammer) == (1, 0)
    assert [each.starter for each in play_match(match("playoff", "AABAA")).rounds] == [0, 1, 0, 1, 1]


def test_a_round_with_only_a_winner_needs_a_format_that_pays_by_rank():
    assert pay_round(FORMATS["tournament"], RoundResult(None, (0, 0), winner=1)) == (0, 2)
    assert pay_round(FORMATS["tournament"], RoundResult(None, (0, 0))) == (1, 1)
    with pytest.raises(BadOptionError, match="each side's points"):
        pay_round(FORMATS["classic"], RoundResult(None, (0, 0), winner=1))


@pytest.mark.parametrize(
    ("name", "rounds", "ending", "points", "winner"),
    [
        ("classic", "A", Ending("time"), (30, 0), 0),
        ("classic", "AB", Ending("time"), (30, 30), None),
        ("classic", "A", Ending("forfeit", 0), (30, 0), 1),
        ("tournament", "A", Ending("forfeit", 0), (2, 6), 1),
        ("playoff", "AAA", Ending("forfeit", 0), (0, 8), 1),
        ("playoff", "AAA", Ending("time"), (0, 0), 0),
        ("three-individuals", [(50, 10, 20)], Ending("forfeit", 0), (50, 10, 20), 2),
    ],
)
def test_a_forfeit_or_the_clock_ends_a_match(name, rounds, ending, points, winner):
    state = play_match(match(name, rounds, ending=ending))
    assert (state.finished, state.points, state.winner) == (True, points, winner)


def test_no_winner_is_declared_over_a_waiting_round():
    waiting = replace(result((0, 100), (0, 5)), waiting=True)
    state = play_match(match("classic", [waiting, (100, 0)]))
    assert (state.finished, state.points, state.twenties, state.starter) == (False, (100, 0), (0, 0), 0)


@pytest.mark.parametrize(
    "options",
    [
        {"name": "darts"},
        {"target": 0},
        {"rounds": 4},
        {"name": "tournament", "target": 5},
        {"name": "playoff", "tie": "coin"},
        {"games": 10},
    ],
)
def test_a_format_refuses_numbers_that_do_not_fit_it(options):
    with pytest.raises(BadOptionError):
        choose_format(**options)


NIGHT = [
    match("tournament", "AAAB", ("Ada", "Bo")),
    match("tournament", [result("A", (3, 0)), *"AAB"], ("bo", "Cy")),
    match("tournament", "AAAB", ("Cy", "Ada")),
    match("tournament", "BBBB", ("Cy", "Di")),
    match("tournament", "AA", ("Cy", "Unfinished")),
]


@pytest.mark.parametrize(
    ("order", "rows"),
    [
        (
            "points,twenties,head_to_head",
            [(1, "Bo", "twenties"), (2, "Di", "head_to_head"), (3, "Cy", "head_to_head"), (4, "Ada", None)],
        ),
        (
            "points,head_to_head,twenties",
            [
                (1, "Di", "head_to_head"),
                (2, "Ada", "head_to_head"),
                (3, "Bo", "head_to_head"),
                (4, "Cy", None),
            ],
        ),
        ("points", [(1, "Ada", None), (1, "Bo", None), (1, "Cy", None), (1, "Di", None)]),
    ],
)
def test_standings_follow_the_chosen_order_and_say_what_separates_each_row(order, rows):
    table = rank_entrants(NIGHT, parse_order(order))
    assert {row.points for row in table} == {8}
    assert [(row.rank, row.name, row.ahead_on) for row in table] == rows


def test_a_classic_win_is_two_match_points_and_a_draw_one():
    night = [match("classic", [(100, 0)]), match("classic", ending=Ending("time"))]
    rows = [(row.name, row.points, row.wins, row.draws, row.losses) for row in rank_entrants(night)]
    assert rows == [("Ada", 3, 1, 1, 0), ("Bo", 1, 0, 1, 1)]


def test_cmn_holds_raw_tallies_and_only_two_sides():
    played = match("tournament-long", [result((65, 25), (1, 0)), RoundResult(None, (0, 0))])
    assert cmn_document([played])["match"] == {
        "date": "2030-01-02T19:30:00Z",
        "format": "singles",
        "teams": [{"players": [{"name": "Ada"}]}, {"players": [{"name": "Bo"}]}],
        "gameFormat": {"type": "fixed", "count": 2},
        "games": [
            {"winner": 0, "scores": [65, 25], "twenties": [1, 0]},
            {"winner": None, "twenties": [0, 0]},
        ],
        "winner": 0,
    }
    assert cmn_document([played, played])["batch"] is True
    with pytest.raises(BadOptionError, match="two sides"):
        cmn_document([match("three-colours")])


def test_cmn_leaves_out_and_names_what_it_cannot_hold():
    ended = Ending("time")
    held = match("classic", ending=ended)
    others = [
        match("three-colours", ending=ended),
        match("two-against-one", ending=ended),
        match("classic", "A"),
    ]
    document = cmn_document([*others, held])
    assert [each["match"] for each in document["matches"]] == [cmn_document([held])["match"]]
    for each, left_out, reason in zip(
        others, document["left_out"], ("two sides", "doubles", "finished"), strict=True
    ):
        assert left_out["id"] == each.id and reason in left_out["message"]
        with pytest.raises(BadOptionError, match=reason):
            cmn_document([each])


@pytest.mark.parametrize(
    ("players", "names"),
    [((), ["Red", "Red's partner"]), (("Ada",), ["Ada", "Ada's partner"]), (("Ada & Bo",), ["Ada", "Bo"])],
)
def test_cmn_doubles_have_two_players_a_side(players, names):
    teams = Team("red", players), Team("black", ("Cy", "Di"))
    written = cmn_document([replace(match("doubles", ending=Ending("time")), teams=teams)])["match"]
    assert written["format"] == "doubles"
    assert [[one["name"] for one in team["players"]] for team in written["teams"]] == [names, ["Cy", "Di"]]


@st.composite
def ended_matches(draw):
    name = draw(st.sampled_from(list(FORMATS)))
    sides = FORMATS[name].sides
    totals = st.tuples(*[st.sampled_from((0, 20, 60, 120))] * sides)
    waiting = st.sampled_from((False, False, False, True))
    rounds = st.lists(st.builds(RoundResult, totals, st.just((0,) * sides), st.none(), waiting), max_size=10)
    ending = st.just(Ending("time")) | st.builds(Ending, st.just("forfeit"), st.integers(0, sides - 1))
    return match(name, draw(rounds), ending=draw(ending), games=draw(st.sampled_from((1, 3, 5))))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(ended_matches())
def test_an_ending_is_reported_only_when_it_decided_and_whoever_forfeits_loses(ended):
    state, played = play_match(ended), play_match(replace(ended, ending=None))
    is_waiting = any(each.result.waiting for each in played.rounds)
    leaves_one_side = ended.ending.kind == "forfeit" and ended.format.sides == 2
    if played.finished or (is_waiting and not leaves_one_side):
        assert state == played and state.ended_by is None
        return
    assert state.finished and state.ended_by == ended.ending.kind
    if (side := ended.ending.side) is not None:
        assert match_outcome(ended, state, side) == "loss"
        assert state.winner == 1 - side if leaves_one_side else state.winner != side


@pytest.mark.parametrize(
    ("name", "numbers", "rounds", "winner", "ended_by"),
    [
        ("playoff", {"games": 5}, "AAA" + "AAA", 1, "forfeit"),
        ("classic", {}, [replace(result((100, 0)), waiting=True)], 1, "forfeit"),
        ("classic", {}, [(100, 0)], 0, None),
    ],
)
def test_a_leader_who_forfeits_wins_only_a_match_that_was_played_out(name, numbers, rounds, winner, ended_by):
    state = play_match(match(name, rounds, ending=Ending("forfeit", 0), **numbers))
    assert (state.winner, state.ended_by) == (winner, ended_by)


@pytest.mark.parametrize(
    ("winner", "second", "paid"), [(2, 0, (1, 0, 2)), (2, None, (0, 0, 2)), (None, 0, (1, 1, 1))]
)
def test_among_three_a_round_with_no_tallies_still_pays_second_place(winner, second, paid):
    assert pay_round(FORMATS["three-colours"], RoundResult(None, (0, 0, 0), winner, second=second)) == paid


def test_an_observed_starter_sets_its_rounds_hammer_and_the_start_passes_on_from_it():
    rounds = tuple(RoundResult((5, 5, 5), (0, 0, 0), starter=seen) for seen in (None, 0, None))
    state = play_match(Match("", datetime.min, FORMATS["three-colours"], (), rounds))
    assert [(each.starter, each.hammer) for each in state.rounds] == [(0, 2), (0, 2), (1, 0)]
    assert (state.starter, state.hammer) == (2, 1)
