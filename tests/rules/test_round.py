"""Tallies, and which side a colour word means."""

from contextlib import suppress
from itertools import combinations_with_replacement, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.fake_scores import disc
from vision_scorer.errors import BadOptionError, UnknownSideError
from vision_scorer.results import COLOUR_WORDS, needs_review
from vision_scorer.rules.round import MAX_SET_ASIDE, check_tally, find_lead, tally_round
from vision_scorer.rules.sides import match_sides

seeded = settings(derandomize=True, deadline=None, database=None)


def discs(**values):
    pairs = [(colour, value) for colour, each in values.items() for value in each]
    return [disc(number, colour, value) for number, (colour, value) in enumerate(pairs)]


def totals(tally):
    return {player.colour: player.total for player in tally.players}


def test_classic_round_of_65_against_25_pays_40():
    board = discs(black=[15, 10, 10, 5, 5, 0], natural=[15, 5, 5])
    tally = tally_round(["black", "natural"], board, {"black": 1}, {"black": "Ada"})
    assert totals(tally) == {"black": 65, "natural": 25}
    assert (tally.winner, tally.differential, tally.warnings) == ("black", 40, ())
    assert [(p.name, p.set_aside, p.twenties) for p in tally.players] == [("Ada", 1, 1), ("natural", 0, 0)]


def test_crokette_round_of_45_against_15_pays_30():
    tally = tally_round(["black", "natural"], discs(black=[10, 5], natural=[20, 15, 10]))
    assert totals(tally) == {"black": 15, "natural": 45}
    assert (tally.winner, tally.differential) == ("natural", 30)


def test_a_disc_in_the_hole_adds_to_those_set_aside():
    red = tally_round(["red"], discs(red=[20]), {"red": 2}).players[0]
    assert (red.set_aside, red.twenties, red.total) == (2, 3, 60)


@pytest.mark.parametrize("twenties", [None, {}])
def test_unsaid_twenties_are_a_notice_and_not_a_doubt(twenties):
    tally = tally_round(["red"], discs(red=[5]), twenties)
    assert [player.set_aside for player in tally.players] == [None, None]
    assert [warning.code for warning in tally.warnings] == ["twenties_unknown"]
    assert not needs_review(tally.warnings)


def test_twenties_count_on_an_empty_board():
    assert totals(tally_round([], [], {"Red": 2, "black": 1})) == {"red": 40, "black": 20}


def test_a_tie_at_the_top_has_no_winner():
    tally = tally_round(["red", "blue", "black"], discs(red=[15], blue=[10, 5], black=[5]))
    assert (tally.winner, tally.differential) == (None, 0)


@pytest.mark.parametrize(
    ("colours", "side_count", "absent", "expected"),
    [
        ([], 2, [], ["unknown", "other"]),
        (["red"], 2, [], ["red", "unknown"]),
        ([], 4, [], ["unknown", "other", "other2", "other3"]),
        (["red"], 3, ["red", "black"], ["red", "black", "unknown"]),
        (["red", "green"], 2, ["black"], ["red", "green"]),
    ],
)
def test_sides_are_padded(colours, side_count, absent, expected):
    assert list(totals(tally_round(colours, [], None, None, side_count, absent))) == expected


@pytest.mark.parametrize(
    ("known", "expected"),
    [
        (["black", "natural"], {"WHITE": "natural"}),
        (["black", "natural"], {" tan ": "natural", "wood": "natural"}),
        (["natural"], {"white": "natural"}),
        (["white", "red"], {"tan": "white"}),
        (["white", "natural"], {"white": "white", "tan": "natural"}),
        (["natural"], {"white": "white", "natural": "natural"}),
        (["blue", "grey"], {"navy": "blue", "gray": "grey"}),
        (["black", "red"], {"navy": "black", "pink": "red"}),
        (["red"], {"pink": "pink"}),
        (["red"], {"pink": "red", "green": "green"}),
        (["red"], {"navy": "blue"}),
        (["red"], {"mauve": "mauve"}),
        (["red"], {"unknown": "unknown"}),
    ],
)
def test_colour_words_are_matched_kindly(known, expected):
    assert match_sides(known, expected).by_word == expected


@pytest.mark.parametrize(
    ("known", "words", "problem"),
    [
        (["black", "red"], ["green"], "No side is 'green'. The sides are black and red"),
        (["black", "red"], ["blue"], "No side is 'blue'"),
        (["black", "natural"], ["white", "natural"], "would be the same side"),
        (["red", "yellow"], ["orange"], "not clear"),
        (["black", "red"], ["pink", "orange"], "not clear"),
        (["red"], ["green", "blue"], "No side is 'blue'"),
    ],
)
def test_a_word_that_picks_out_no_side_is_refused(known, words, problem):
    with pytest.raises(UnknownSideError, match=problem):
        match_sides(known, words)


@pytest.mark.parametrize("twenties", [{"tan": 1, "natural": 2}, {"Red": 1, "red": 2}])
def test_one_side_cannot_be_given_two_counts(twenties):
    with pytest.raises(UnknownSideError, match="same side"):
        tally_round(["natural", "red"], [], twenties)


@pytest.mark.parametrize("count", [0, MAX_SET_ASIDE])
def test_counts_at_the_limits_are_taken(count):
    assert totals(tally_round([], [], {"red": count}))["red"] == 20 * count


@pytest.mark.parametrize(
    "options",
    [
        *({"twenties": {"red": count}} for count in (-1, MAX_SET_ASIDE + 1, 1.5, "2", True, None)),
        *({"twenties": {word: 1}} for word in ("", "dark red", 3)),
        *({"names": {"red": name}} for name in (" ", "x" * 81, 7)),
        *({"side_count": count} for count in (1, 5, 2.0)),
        {"twenties": "red=2"},
    ],
)
def test_bad_values_are_refused(options):
    with pytest.raises(BadOptionError):
        tally_round(["red"], [], **options)


@seeded
@given(
    st.dictionaries(
        st.sampled_from(COLOUR_WORDS),
        st.tuples(st.lists(st.sampled_from([0, 5, 10, 15, 20]), max_size=12), st.integers(0, 12)),
        min_size=2,
        max_size=4,
    )
)
def test_totals_and_winner_follow_the_discs(sides):
    board = discs(**{colour: values for colour, (values, _) in sides.items()})
    tally = tally_round(list(sides), board, {colour: lifted for colour, (_, lifted) in sides.items()})
    expected = {colour: sum(values) + 20 * lifted for colour, (values, lifted) in sides.items()}
    best, second = sorted(expected.values(), reverse=True)[:2]
    assert totals(tally) == expected
    assert tally.differential == best - second
    assert expected.get(tally.winner) == (best if best > second else None)


@seeded
@given(
    st.lists(st.sampled_from(COLOUR_WORDS), unique=True, max_size=4),
    st.lists(st.sampled_from(COLOUR_WORDS), unique=True, max_size=4),
    st.integers(2, 4),
)
def test_different_colours_never_share_a_side(known, words, side_count):
    try:
        sides = match_sides(known, words, side_count)
    except UnknownSideError as error:
        assert all(colour in error.message for colour in known)
        assert not set(words) <= set(known)
        return
    assert len(set(sides.colours)) == len(sides.colours) == max(side_count, len(known))
    assert len(set(sides.by_word.values()) & set(sides.colours)) == len(words)
    assert all(sides.by_word[word] == word for word in words if word in known)


@pytest.mark.parametrize(
    ("round_totals", "lead"),
    [((65, 25), (0, 40)), ((30, 30), (None, 0)), ((5, 40, 30), (1, 10)), ((40, 5, 40), (None, 0))],
)
def test_the_lead_is_over_the_second_best(round_totals, lead):
    assert find_lead(round_totals) == lead


@pytest.mark.parametrize("disc_count", [1, 2, 4])
def test_a_tally_is_accepted_exactly_when_the_discs_can_make_it(disc_count):
    values = (0, 5, 10, 15, 20)
    possible = {
        (sum(board), aside)
        for aside in range(disc_count + 1)
        for board in combinations_with_replacement(values, disc_count - aside)
        if board.count(20) <= 1
    }
    accepted = set()
    for points, aside in product(range(-5, 100), range(disc_count + 2)):
        with suppress(BadOptionError):
            check_tally([0, points], [0, aside], disc_count)
            accepted.add((points, aside))
    assert accepted == possible


@pytest.mark.parametrize(
    ("points", "aside", "reason"),
    [
        ([300, 0], [0, 0], "Ada cannot have 300 on the board: the most is 125 with 8 discs"),
        ([0, 25], [0, 7], "Bo cannot have 25 on the board: the most is 20 with 1 disc left after 7"),
        ([0, 0], [9, 0], "Ada cannot have 9 20s with 8 discs"),
        ([125, 20], [0, 7], "Ada and Bo would each need a disc in the hole"),
    ],
)
def test_an_impossible_tally_is_refused_with_the_reason(points, aside, reason):
    with pytest.raises(BadOptionError, match=reason):
        check_tally(points, aside, 8, ["Ada", "Bo"])
