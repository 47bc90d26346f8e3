"""Rotating singles and partners, with arrivals and departures."""

import json
import os
import subprocess
import sys
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import draw_checks as check
from tests.support.draw_checks import examples, people
from vision_scorer.errors import BadOptionError
from vision_scorer.rules.draws import MAX_ENTRANTS, MAX_GAMES, MAX_TABLES, DrawnGame, Seating, draw_rotating
from vision_scorer.rules.draws.circle import all_pairs_in_order
from vision_scorer.rules.draws.whist import FIRST_GAMES, whist_games

SEEDS = st.integers(0, 10**6)


def draw(names, tables, games, side_size=1, history=(), seed=0):
    return draw_rotating(names, tables=tables, games=games, side_size=side_size, history=history, seed=seed)


def test_the_known_order_cuts_into_fair_games_for_every_field_and_number_of_tables():
    for count in range(3, 65):
        order = all_pairs_in_order(count)
        seats = [player for pair in order for player in pair]
        assert len(set(map(frozenset, order))) == len(order) == count * (count - 1) // 2
        assert all(len(set(seats[at : at + count])) == count for at in range(0, len(seats), count))
        for size in range(2, count + 1, 2):
            games = [seats[at : at + size] for at in range(0, len(seats), size)]
            assert all(len(set(game)) == len(game) for game in games), (count, size)


@pytest.mark.parametrize("count", FIRST_GAMES)
def test_in_a_whist_design_everyone_partners_once_and_opposes_twice(count):
    games = [
        DrawnGame(tuple(Seating(1, sides) for sides in game), ())
        for game in whist_games(count, count - 1 + count % 2)
    ]
    every_pair = count * (count - 1) // 2
    assert list(check.partnerships(games).values()) == [1] * every_pair
    assert list(check.opponents(games).values()) == [2] * every_pair


@examples(15)
@given(st.integers(3, 64), st.integers(1, 34), st.integers(1, 10), st.sampled_from([1, 2]), SEEDS)
def test_a_whole_night_is_fair(count, tables, games, side_size, seed):
    names = people(max(count, 2 * side_size))
    drawn = draw(names, tables, games, side_size, seed=seed)
    assert len(drawn) == games
    for game in drawn:
        check.assert_seated_once(game, names, tables, side_size)
    check.assert_rests_go_round(drawn)
    possible = len(names) * (len(names) - 1) // 2 // (side_size * len(drawn[0].tables))
    assert check.games_before_repeat([], drawn, side_size) == min(games, possible)
    starts = Counter(name for game in drawn for seating in game.tables for name in seating.sides[0])
    assert check.spread(starts, names) <= side_size


@examples(8)
@given(st.integers(3, 62), st.integers(1, 32), st.sampled_from([1, 2]), SEEDS, st.data())
def test_a_night_stays_fair_as_people_come_and_go(count, tables, side_size, seed, data):
    present, history = people(max(count, 2 * side_size)), []
    for stage in range(3):
        drawn = draw(present, tables, 3, side_size, history, seed)
        if len(present) >= 16:  # nobody has met half of the field, so there is always a way
            assert check.games_before_repeat(history, drawn, side_size) == 3
        for game in drawn[: data.draw(st.integers(1, 2))]:
            check.assert_seated_once(game, present, tables, side_size)
            rests = check.rests_counted(history, present)
            assert all(rests[name] <= rests[other] for name in game.resting for other in check.seated(game))
            history.append(game)
        leaving = data.draw(st.integers(0, min(2, len(present) - 2 * side_size)))
        present = present[leaving:] + people(data.draw(st.integers(0, 1)), 100 + stage)
    check.assert_rests_go_round(history)


@examples(18)
@given(st.integers(4, 6), st.integers(1, 3), st.sampled_from([1, 2]), SEEDS, st.data())
def test_no_draw_at_all_puts_off_the_first_repeat_for_longer(count, tables, side_size, seed, data):
    history = draw(people(count), tables, data.draw(st.integers(1, 3)), side_size, seed=seed)
    leaving = data.draw(st.integers(0, min(2, count - 2 * side_size)))
    present = people(count)[leaving:] + people(data.draw(st.integers(0, 1)), 100)
    drawn = draw(present, tables, 5, side_size, history, seed)
    used, rests = check.pairs(history, side_size), check.rests_counted(history, present)
    best = check.most_games_without_repeat(used, rests, side_size * len(drawn[0].tables), 5)
    assert check.games_before_repeat(history, drawn, side_size) == best


@pytest.mark.parametrize(
    ("count", "tables", "games", "side_size"), [(8, 4, 7, 1), (13, 3, 13, 2), (16, 4, 15, 2), (20, 2, 95, 1)]
)
def test_a_night_that_needs_every_pair_has_no_repeat_even_when_redrawn(count, tables, games, side_size):
    first = draw(people(count), tables, games, side_size)
    again = first[:2] + draw(people(count), tables, games - 2, side_size, first[:2], seed=1)
    assert again != first
    for night in (first, again):
        assert list(check.pairs(night, side_size).values()) == [1] * (count * (count - 1) // 2)
        assert max(map(abs, check.start_leads(night).values())) <= side_size
        check.assert_rests_go_round(night)
    assert set(check.opponents(first).values()) == {side_size}


def test_a_long_night_goes_all_round_before_anyone_meets_a_third_time():
    assert list(check.opponents(draw(people(6), 3, 10)).values()) == [2] * 15


def test_partners_meet_no_opponent_twice_when_there_is_room():
    assert set(check.opponents(draw(people(16), 4, 5, side_size=2)).values()) == {1}


def test_eight_partners_over_three_games_share_the_starts():
    drawn = draw(people(8), 2, 3, side_size=2)
    starts = Counter(name for game in drawn for seating in game.tables for name in seating.sides[0])
    assert check.spread(starts, people(8)) <= 2


@pytest.mark.parametrize(("count", "tables", "games", "most"), [(8, 4, 7, 2), (20, 10, 6, 1), (12, 3, 12, 3)])
def test_tables_are_shared_out(count, tables, games, most):
    seatings = [seating for game in draw(people(count), tables, games) for seating in game.tables]
    assert max(Counter((side, each.table) for each in seatings for side in each.sides).values()) <= most


def test_a_late_arrival_plays_at_once_and_rests_only_in_the_next_turn():
    history = draw(people(7), 3, 3)
    drawn = draw([*people(7), "late", "later"], 4, 8, history=history)
    resting = [name for game in history + drawn for name in game.resting]
    assert sorted(resting[:7]) == people(7) and len(set(resting[7:])) == 4


def test_stepping_out_for_a_game_neither_dodges_a_rest_nor_earns_another():
    first = draw(people(7), 3, 1)
    (rested,), due = first[0].resting, check.seated(first[0])[0]
    history = first + draw([name for name in people(7) if name not in (rested, due)], 2, 1, history=first)
    night = history + draw(people(7), 3, 5, history=history)
    assert sorted(name for game in night for name in game.resting) == people(7)


def test_someone_back_after_a_long_absence_owes_no_rests():
    history = draw(people(4), 2, 1)
    history += draw(people(3), 1, 9, history=history)
    drawn = draw(people(5), 2, 5, history=history)
    assert sorted(name for game in drawn for name in game.resting) == people(5)


def test_nobody_rests_twice_running_in_an_ordinary_redraw():
    history = draw(people(11), 4, 2)
    night = history + draw(people(11), 4, 9, history=history, seed=3)
    assert not any(set(one.resting) & set(other.resting) for one, other in pairwise(night))


def test_a_seed_repeats_a_draw_whatever_the_order_of_names_and_the_hash_seed():
    program = """
import json
from vision_scorer.rules.draws import *
names = list({f"p{number}" for number in range(7)})
games = draw_rotating(names, tables=2, games=2, side_size=2, seed=5)
games += draw_rotating(names, tables=2, games=8, side_size=1, history=games, seed=5)[-1:]
games += draw_round_robin(make_pools(names, 2, seed=5), tables=2, history=games, seed=5)[:1]
games.append(draw_swiss(dict.fromkeys(names, 0), tables=2, history=games, seed=5, games_left=2))
print(json.dumps(["".join(name[1] for name in game.present) for game in games]))
"""
    done = subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | {"PYTHONHASHSEED": "7"},
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout) == ["3650124", "2413056", "6432015", "2651034", "1054236"]
    assert (
        draw(people(9), 4, 3, seed=5) == draw(people(9)[::-1], 4, 3, seed=5) != draw(people(9), 4, 3, seed=6)
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((people(3), 1, 1, 2), "at least 4"),
        ((people(1), 1, 1), "at least 2"),
        ((people(MAX_ENTRANTS + 1), 1, 1), "at most 256"),
        ((["Ada", "Bo", "Ada"], 1, 1), "Ada is in the draw twice"),
        ((people(4), 0, 1), "1 to 256 tables"),
        ((people(4), MAX_TABLES + 1, 1), "1 to 256 tables"),
        ((people(4), 1, -1), "1 to 256 games"),
        ((people(4), 1, MAX_GAMES + 1), "1 to 256 games"),
        ((people(6), 1, 1, 3), "1 or 2 players"),
    ],
)
def test_what_cannot_be_drawn_is_refused(arguments, message):
    with pytest.raises(BadOptionError, match=message):
        draw(*arguments)


def test_the_limits_themselves_are_allowed():
    assert len(draw(people(MAX_ENTRANTS), MAX_TABLES, 1)[0].tables) == MAX_ENTRANTS // 2
    assert [len(draw(people(2), 1, games)) for games in (0, MAX_GAMES)] == [0, MAX_GAMES]
