"""The standings of a club night, its play-off and a season."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from vision_scorer.errors import BadOptionError
from vision_scorer.rules.matches import RoundResult, round_outcome
from vision_scorer.rules.playoff import PLAYOFF_SIZES, next_stage, pair_best_with_last, places
from vision_scorer.rules.season import rank_season, season_score
from vision_scorer.rules.standings import CRITERIA, TableScore, Totals, ranking_order


def game(first, second, points, twenties=(0, 0)):
    """Each letter of a side is a person."""
    outcomes = [round_outcome(RoundResult(points, twenties), side) for side in (0, 1)]
    return TableScore((tuple(first), tuple(second)), points, twenties, outcomes)


def ranked(people, scores, order=("points", "head_to_head", "twenties"), rests=None, rest_pay="none"):
    totals = Totals(by_mean_lead=True)
    for score in scores:
        totals.add(score)
    for person in Counter(rests).elements():
        totals.add_rest(person, 4 if rest_pay == "drawn" else 0)
    return totals.rank({person: person.upper() for person in people}, ranking_order(order, rest_pay))


def summary(rows):
    return [(row.rank, row.id, row.ahead_on) for row in rows]


def test_partners_each_get_the_score_and_share_a_rank():
    rows = ranked("dcba", [game("ab", "cd", (6, 2), (7, 4))])
    assert summary(rows) == [(1, "b", None), (1, "a", "points"), (3, "d", None), (3, "c", None)]
    assert [(row.points, row.twenties, row.wins, row.losses) for row in rows[1:3]] == [
        (6, 7, 1, 0),
        (2, 4, 0, 1),
    ]


@pytest.mark.parametrize(
    ("rest_pay", "order", "points"), [("drawn", "bac", 9), ("per_game", "bac", 5), ("none", "abc", 5)]
)
def test_a_rest_is_paid_as_the_event_says(rest_pay, order, points):
    rows = ranked("abc", [game("a", "b", (3, 5)), game("a", "c", (5, 3))], rests={"b": 1}, rest_pay=rest_pay)
    assert "".join(row.id for row in rows) == order
    rested = rows[order.index("b")]
    assert (rested.points, rested.points_per_game, rested.rests, rested.played) == (points, 5, 1, 1)


def test_points_per_game_replace_points_unless_both_are_asked_for():
    assert ranking_order(["points", "twenties"], "per_game") == ("points_per_game", "twenties")
    assert ranking_order(["points", "points-per-game"], "per_game") == ("points_per_game", "points")
    for order in ([], ["luck"], ["wins", "wins"]):
        with pytest.raises(BadOptionError, match="buchholz"):
            ranking_order(order, "none")


def test_head_to_head_separates_fixed_teams_that_met():
    scores = [game("ab", "cd", (3, 5), (9, 0)), game("ab", "ef", (5, 3)), game("cd", "ef", (3, 5))]
    assert summary(ranked("abcd", scores))[:3] == [(1, "c", None), (1, "d", "head_to_head"), (3, "a", None)]


def test_head_to_head_is_skipped_when_the_level_have_not_all_met():
    scores = [game("a", "b", (5, 3), (0, 2)), game("b", "x", (2, 6)), game("c", "x", (5, 3), (1, 0))]
    assert summary(ranked("abc", scores)) == [(1, "b", "twenties"), (2, "c", "twenties"), (3, "a", None)]
    assert summary(ranked("ab", scores)) == [(1, "a", "head_to_head"), (2, "b", None)]


def test_head_to_head_is_applied_again_to_the_two_that_it_leaves_level():
    among = [game("a", "b", (5, 3), (0, 9)), game("b", "c", (7, 1)), game("c", "a", (3, 5))]
    others = [game("a", "x", (0, 8)), game("b", "x", (0, 8)), game("c", "x", (6, 2))]
    rows = ranked("abc", among + others)  # all have 10 points, and leads of 4, 4 and -8
    assert summary(rows) == [(1, "a", "head_to_head"), (2, "b", "head_to_head"), (3, "c", None)]


def slow_ranks(people, scores, rests, order, rest_points):
    """Each person's rank, worked out from the rules' words with no shared totals."""

    def games_of(person):
        return [(score, side) for score in scores for side in (0, 1) if person in score.sides[side]]

    def points(person):
        return sum(score.points[side] for score, side in games_of(person)) + rests[person] * rest_points

    def lead(person, other, field):
        met = [(getattr(s, field), side) for s, side in games_of(person) if other in s.sides[1 - side]]
        return sum(Fraction(pair[side] - pair[1 - side], len(met)) for pair, side in met)

    def value(person, criterion, level):
        games = games_of(person)
        if criterion.startswith("head_to_head"):
            tables = [set(score.sides[0] + score.sides[1]) for score in scores]
            all_met = all(any({a, b} <= table for table in tables) for a in level for b in level if a != b)
            field = "twenties" if criterion.endswith("twenties") else "points"
            return sum(lead(person, other, field) for other in level) if all_met else 0
        return {
            "points": points(person),
            "points_per_game": sum(Fraction(score.points[side], len(games)) for score, side in games),
            "twenties": sum(score.twenties[side] for score, side in games),
            "wins": sum(score.points[side] > score.points[1 - side] for score, side in games),
            "buchholz": sum(
                Fraction(points(o), len(s.sides[0])) for s, side in games for o in s.sides[1 - side]
            ),
        }[criterion]

    keys = dict.fromkeys(people, ())
    for criterion in order:
        for _ in people:  # again and again, among those who are still level
            keys = {
                p: (*keys[p], value(p, criterion, [o for o in people if keys[o] == keys[p]])) for p in people
            }
    return {person: 1 + sum(keys[other] > keys[person] for other in people) for person in people}


def test_random_nights_rank_as_a_slow_calculation_does():
    deciders = set()
    for seed in range(250):
        rng = random.Random(seed)
        people, size = list("abcdefghi"[: rng.randint(4, 9)]), rng.choice((1, 2))
        scores, rests = [], dict.fromkeys(people, 0)
        for _ in range(rng.randint(1, 4)):
            left = rng.sample(people, rng.randint(len(people) - 1, len(people)))
            while len(left) >= 2 * size:
                won, twenties = rng.randint(3, 5), (rng.randint(0, 1), rng.randint(0, 1))
                scores.append(game(left[:size], left[size : 2 * size], (won, 8 - won), twenties))
                del left[: 2 * size]
            rests |= {person: rests[person] + 1 for person in left}
        order, rest_pay = rng.sample(list(CRITERIA), 3), rng.choice(("drawn", "none"))
        rows = ranked(people, scores, order, rests, rest_pay)
        expected = slow_ranks(people, scores, rests, order, 4 if rest_pay == "drawn" else 0)
        assert [(row.rank, row.id) for row in rows] == sorted((expected[p], p) for p in people), seed
        deciders |= {row.ahead_on for row in rows}
    assert deciders == {*CRITERIA, None}


def test_a_play_off_of_four_has_a_game_for_third():
    assert [pairing.sides for pairing in next_stage("abcd", [], True).pairings] == [("a", "d"), ("b", "c")]
    last = next_stage("abcd", [[1, 0]], True)
    assert [(each.label, each.sides) for each in last.pairings] == [
        ("Final", ("b", "d")),
        ("Third place", ("a", "c")),
    ]
    assert places("abcd", [[1, 0]], True) == []
    assert places("abcd", [[1, 0], [1, 1]], True) == [(1, "d"), (2, "b"), (3, "c"), (4, "a")]
    assert places("abcd", [[1, 0], [0]], False) == [(1, "b"), (2, "d"), (3, "a"), (3, "c")]


@pytest.mark.parametrize(("size", "third"), list(product(PLAYOFF_SIZES, (False, True))))
def test_the_favourites_meet_as_late_as_they_can(size, third):
    seeds, winners = range(1, size + 1), []
    while stage := next_stage(seeds, winners, third):
        sums = {sum(pairing.sides) for pairing in stage.pairings if pairing.label != "Third place"}
        assert sums == {(size >> len(winners)) + 1}
        winners.append([0] * len(stage.pairings))
    expected = [1, 2, 3, 4 if third else 3, *[5] * 4, *[9] * 8][:size]
    assert places(seeds, winners, third) == list(zip(expected, seeds, strict=True))


def test_a_play_off_has_a_size_that_halves_and_pairs_the_best_with_the_last():
    with pytest.raises(BadOptionError, match="not 6"):
        next_stage("abcdef", [], False)
    assert pair_best_with_last("abcd") == [("a", "d"), ("b", "c")]


SEASON_NAMES = {"a": "Ada", "b": "Bo", "c": "Cy"}


def test_a_season_counts_the_best_events():
    scores = {"a": {"x": 9, "y": 9, "z": 9}, "b": {"x": 2, "y": 10, "z": 8}, "c": {"z": 19}}
    rows = rank_season(scores, SEASON_NAMES, best=2)
    assert [(row.rank, row.id, row.total) for row in rows] == [(1, "c", 19), (2, "a", 18), (2, "b", 18)]
    assert [[score.counts for score in row.scores] for row in rows[1:]] == [[1, 1, 0], [0, 1, 1]]
    assert [(row.total, row.events_played) for row in rank_season(scores, SEASON_NAMES, None)] == [
        (27, 3),
        (20, 3),
        (19, 1),
    ]


def test_a_season_adds_points_per_game_exactly():
    def night(points):
        games = [game("a", "b", (points * (number == 0), 0)) for number in range(10)]
        return season_score(ranked("a", games, rests={"a": 1}, rest_pay="drawn")[0], "points_per_game")

    rows = rank_season(
        {"a": {"x": night(1), "y": night(2)}, "b": {"x": night(3)}}, SEASON_NAMES, None
    )  # 0.1 + 0.2, and 0.3
    assert [row.rank for row in rows] == [1, 1]
