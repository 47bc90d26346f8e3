"""The fairness of a draw, counted from its games alone, and a search of every possible draw."""

from collections import Counter
from functools import cache
from itertools import combinations, product

from hypothesis import settings


def examples(count):
    return settings(derandomize=True, deadline=None, database=None, max_examples=count)


def people(count, first=0):
    return [f"p{number}" for number in range(first, first + count)]


def seated(game):
    return [name for seating in game.tables for side in seating.sides for name in side]


def opponents(games):
    return Counter(frozenset(pair) for game in games for each in game.tables for pair in product(*each.sides))


def partnerships(games):
    return Counter(frozenset(side) for game in games for each in game.tables for side in each.sides)


def pairs(games, side_size):
    """What must not repeat."""
    return opponents(games) if side_size == 1 else partnerships(games)


def start_leads(games):
    leads = Counter()
    for first, second in (seating.sides for game in games for seating in game.tables):
        leads.update(first)
        leads.subtract(second)
    return leads


def spread(counts, names):
    return max(counts[name] for name in names) - min(counts[name] for name in names)


def assert_seated_once(game, present, tables, side_size=1):
    """Everyone present has one place, and as many tables are in use as can be, from the first."""
    assert sorted([*seated(game), *game.resting]) == sorted(present)
    in_use = min(tables, len(present) // (2 * side_size))
    assert [seating.table for seating in game.tables] == list(range(1, in_use + 1))
    assert {len(side) for seating in game.tables for side in seating.sides} == {side_size}


def assert_rests_go_round(games):
    """After every game, the rests of those who have been there throughout differ by at most one."""
    rests, throughout = Counter(), set(games[0].present)
    for game in games:
        rests.update(game.resting)
        throughout &= set(game.present)
        assert not throughout or spread(rests, throughout) <= 1


def rests_counted(history, present):
    """Rests as the manual counts them, for a history in which nobody has left and come back."""
    rests, before = {}, []
    for names, resting in [*((game.present, game.resting) for game in history), (present, ())]:
        most = max((rests[name] for name in names if name in before), default=0)
        rests = {name: rests.get(name, most) + (name in resting) for name in names}
        before = names
    return rests


def all_pairings(names):
    if not names:
        yield []
    for other in names[1:]:
        for rest in all_pairings([name for name in names[1:] if name != other]):
            yield [frozenset((names[0], other)), *rest]


def possible_games(rests, pair_count):
    """Every (resting, pairs) in which nobody rests while someone with fewer rests plays."""
    for resting in combinations(rests, len(rests) - 2 * pair_count):
        playing = [name for name in rests if name not in resting]
        if all(rests[name] <= rests[other] for name in resting for other in playing):
            yield from ((resting, pairing) for pairing in all_pairings(playing))


def most_games_without_repeat(used, rests, pair_count, games):
    """By trying every draw of up to `games` games."""

    @cache
    def longest(used, counts, left):
        best = 0
        for resting, pairing in possible_games(dict(counts), pair_count) if left else ():
            if used.isdisjoint(pairing):
                after = tuple((name, count + (name in resting)) for name, count in counts)
                best = max(best, 1 + longest(used | frozenset(pairing), after, left - 1))
                if best == left:
                    break
        return best

    unused = sum(frozenset(pair) not in used for pair in combinations(rests, 2))
    return longest(frozenset(used), tuple(rests.items()), min(games, unused // pair_count))


def games_before_repeat(history, games, side_size):
    used = set(pairs(history, side_size))
    for number, game in enumerate(games):
        if used & set(pairs([game], side_size)):
            return number
        used |= set(pairs([game], side_size))
    return len(games)
