"""Round robins in pools, and Swiss pairing."""

import random
from collections import Counter
from functools import cache
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import draw_checks as check
from tests.support.draw_checks import examples, people
from vision_scorer.errors import BadOptionError
from vision_scorer.rules.draws import DrawnGame, Seating, draw_round_robin, draw_swiss, make_pools

SEEDS = st.integers(0, 10**6)


def game_of(*pairs, resting=""):
    return DrawnGame(tuple(Seating(at, ((a,), (b,))) for at, (a, b) in enumerate(pairs, 1)), tuple(resting))


def within(pools):
    return {frozenset(pair) for pool in pools for pair in combinations(pool, 2)}


def assert_plays_just(games, owed, present, tables):
    assert check.opponents(games) == Counter(owed)
    for game in games:
        assert sorted(game.present) == sorted(present)
        assert [each.table for each in game.tables] == list(range(1, min(len(game.tables), tables) + 1))


@cache
def fewest_games(owed, tables):
    """By trying every game that holds one particular meeting."""
    if not owed:
        return 0
    first = min(owed, key=sorted)
    others = [pair for pair in owed if not pair & first]
    games = [(first, *rest) for size in range(tables) for rest in combinations(others, size)]
    return 1 + min(
        fewest_games(owed - set(game), tables) for game in games if len(set().union(*game)) == 2 * len(game)
    )


@examples(10)
@given(st.integers(3, 64), st.integers(1, 8), st.integers(1, 33), SEEDS)
def test_a_round_robin_is_whole_fair_and_as_short_as_can_be(count, pool_count, tables, seed):
    names = people(count)
    pools = make_pools(names, min(pool_count, count // 2), seed=seed)
    assert max(map(len, pools)) - min(map(len, pools)) <= 1
    games = draw_round_robin(pools, tables=tables, seed=seed)
    assert_plays_just(games, within(pools), names, tables)
    longest_pool = max(len(pool) - 1 + len(pool) % 2 for pool in pools)
    assert len(games) == max(longest_pool, -(-len(within(pools)) // tables))
    assert check.spread(Counter(name for game in games for name in game.resting), names) <= 1
    assert max(map(abs, check.start_leads(games).values())) <= 1
    if len(pools) == 1:
        check.assert_rests_go_round(games)


def changed_field(count, pool_count, tables, seed, data):
    """The pools, the history and what is owed, when one may have left and two may have arrived."""
    pools = make_pools(people(count), pool_count, seed=seed)
    history = draw_round_robin(pools, tables=tables, seed=seed)[: data.draw(st.integers(1, 4))]
    present = people(count)[data.draw(st.integers(0, 1)) :] + people(data.draw(st.integers(0, 2)), 100)
    later = make_pools(present, pool_count, pools, seed)
    assert all(set(old) & set(present) <= set(new) for old, new in zip(pools, later, strict=True))
    return later, history, within(later) - set(check.opponents(history))


@examples(6)
@given(st.integers(8, 62), st.integers(2, 4), st.integers(1, 32), SEEDS, st.data())
def test_after_arrivals_and_departures_just_the_meetings_owed_are_played(
    count, pool_count, tables, seed, data
):
    pools, history, owed = changed_field(count, pool_count, tables, seed, data)
    games = draw_round_robin(pools, tables=tables, history=history, seed=seed)
    assert_plays_just(games, owed, [name for pool in pools for name in pool], tables)


@examples(20)
@given(st.integers(3, 5), st.integers(1, 3), SEEDS, st.data())
def test_no_order_at_all_finishes_a_changed_round_robin_sooner(count, tables, seed, data):
    pools, history, owed = changed_field(count, 1, tables, seed, data)
    games = draw_round_robin(pools, tables=tables, history=history, seed=seed)
    assert_plays_just(games, owed, pools[0], tables)
    assert len(games) == fewest_games(frozenset(owed), tables)


def test_meetings_that_cannot_fit_the_fewest_games_get_one_more():
    triangle_and_pair = {frozenset(pair) for pair in ("ab", "bc", "ac", "de")}
    history = [game_of(sorted(pair)) for pair in within(["abcde"]) - triangle_and_pair]
    games = draw_round_robin([list("abcde")], tables=2, history=history, seed=0)
    assert_plays_just(games, triangle_and_pair, "abcde", 2)
    assert len(games) == 3


def test_a_round_robin_that_is_too_long_or_has_someone_twice_is_refused():
    with pytest.raises(BadOptionError, match="takes 2080 games"):
        draw_round_robin([people(65)], tables=1, seed=0)
    with pytest.raises(BadOptionError, match="b is in the draw twice"):
        draw_round_robin([["a", "b"], ["b", "c"]], tables=1, seed=0)
    with pytest.raises(BadOptionError, match="1 to 128 pools"):
        make_pools(people(4), 0)


def swiss_night(count, tables, games, seed, changes=False):
    """Yields (points, history, game), with random results."""
    rng, points, history = random.Random(seed), dict.fromkeys(people(count), 0), []
    for number in range(games):
        if changes and number == 2:
            del points["p0"]
            points |= dict.fromkeys(people(rng.randrange(3), 100), 0)
        game = draw_swiss(points, tables=tables, history=history, seed=seed, games_left=games - number)
        yield dict(points), list(history), game
        history.append(game)
        for (first,), (second,) in (seating.sides for seating in game.tables):
            points[first] += (won := rng.randrange(9))
            points[second] += 8 - won


@examples(6)
@given(st.integers(3, 62), st.integers(1, 33), SEEDS)
def test_a_swiss_night_is_fair_as_people_come_and_go(count, tables, seed):
    for points, history, game in swiss_night(count, tables, 3, seed, changes=True):
        check.assert_seated_once(game, list(points), tables)
        rests = check.rests_counted(history, list(points))
        assert all(rests[name] <= rests[other] for name in game.resting for other in check.seated(game))
        if count >= 12:
            assert check.games_before_repeat(history, [game], 1) == 1
            assert max(map(abs, check.start_leads([*history, game]).values())) <= 2


@examples(14)
@given(st.integers(3, 6), st.integers(1, 3), st.booleans(), SEEDS)
def test_no_swiss_pairing_at_all_puts_off_a_rematch_for_longer(count, tables, changes, seed):
    night = list(swiss_night(count, tables, 5, seed, changes))
    points, history, game = night[2 if changes else 0]
    rest = [game for _, _, game in night[len(history) :]]
    rests = check.rests_counted(history, list(points))
    best = check.most_games_without_repeat(check.opponents(history), rests, len(game.tables), len(rest))
    assert check.games_before_repeat(history, rest, 1) == best


@examples(14)
@given(st.sampled_from([4, 6, 8]), SEEDS)
def test_no_pairing_without_a_rematch_has_closer_points(count, seed):
    points, history, game = list(swiss_night(count, 4, 2, seed))[-1]

    def gaps(pairs):
        return sum((points[one] - points[other]) ** 2 for one, other in pairs)

    allowed = [
        each for each in check.all_pairings(list(points)) if check.opponents(history).keys().isdisjoint(each)
    ]
    assert gaps(check.opponents([game])) == min(map(gaps, allowed))


def test_the_lowest_who_has_not_rested_rests():
    history = [game_of("ab", "cd", resting="e")]
    points = {"a": 8, "b": 1, "c": 6, "d": 2, "e": 0}
    assert draw_swiss(points, tables=2, history=history, seed=0, games_left=1).resting == ("b",)


def test_close_points_give_way_only_when_a_later_game_needs_it():
    history = [game_of("ab", "cd", "ef"), game_of("bc", "de", "fa")]
    points = {"a": 9, "d": 9, "b": 5, "e": 5, "c": 1, "f": 1}
    closest = {frozenset(pair) for pair in ("ad", "be", "cf")}  # it leaves two triangles, and no fourth game
    last, not_last = (
        draw_swiss(points, tables=3, history=history, seed=0, games_left=left) for left in (1, 2)
    )
    assert set(check.opponents([last])) == closest != set(check.opponents([not_last]))
    assert check.games_before_repeat(history, [not_last], 1) == 1


def test_the_first_swiss_game_depends_on_the_seed():
    games = [draw_swiss(dict.fromkeys(people(9), 0), tables=4, seed=seed, games_left=1) for seed in (1, 1, 2)]
    assert games[0] == games[1] and check.opponents(games[1:2]) != check.opponents(games[2:])


def test_points_that_are_no_number_are_refused():
    with pytest.raises(BadOptionError, match="ordinary number"):
        draw_swiss({"a": float("nan"), "b": 0}, tables=1, seed=0)
