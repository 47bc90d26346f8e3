"""A card is read as people write it, and refused when no play gives it."""

from dataclasses import replace
from datetime import datetime
from itertools import product

import pytest

from tests.support.club_nights import column
from vision_scorer.club.bodies import CardBody
from vision_scorer.club.cards import parse_card, read_card, refuse_short_card
from vision_scorer.errors import BadOptionError
from vision_scorer.rules.formats import FORMATS, choose_format
from vision_scorer.rules.matches import Match, RoundResult, play_match

SPELLINGS = """5-3, 20s 7-4|5-3 20s 7-4|5 - 3 ; 20's: 7 - 4.|5\u20133, 20\u2019S 7\u20134|5:3 (7:4)
5/3 7/4|5 3 7 4
5,3,7,4|5-3 (20s 7-4)|5 to 3, twenties 7 to 4
20s 7-4, 5-3|5-3, 7-4 20s|5 (7) - 3 (4)|5(7) 3(4)|5\t3\t7\t4
Points: 5-3 20s: 7-4|5-3 pts, 20s 7-4|\uff15\uff0d\uff13 7-4|5 v 3, 20 s 7 v 4"""


@pytest.mark.parametrize("text", SPELLINGS.replace("\n", "|").split("|"))
def test_every_spelling_gives_the_same_card(text):
    assert parse_card(text) == ((5, 3), (7, 4))


def test_twenty_as_a_number_is_not_the_word_and_20s_may_be_left_out():
    assert parse_card("5-3 20-4") == ((5, 3), (20, 4))
    assert parse_card(" 5-3 ") == ((5, 3), (0, 0))
    assert [parse_card(text, (7, 4))[1] for text in ("5-3", "5-3 0-0")] == [(7, 4), (0, 0)]


@pytest.mark.parametrize(
    "text", ["", "53", "5-3-7", "5-3, 20s 7", "Ada 5, Bo 3", "-5-3", "5.5-2.5", "1 " * 99]
)
def test_what_is_no_card_is_refused_with_an_example(text):
    with pytest.raises(BadOptionError, match="5-3, 20s 7-4"):
        parse_card(text)


@pytest.mark.parametrize(
    "format",
    [
        FORMATS["tournament"],
        replace(FORMATS["tournament"], tie="round"),
        choose_format("race", target=5),
        choose_format("best-of", rounds=5),
    ],
)
def test_a_card_is_accepted_exactly_when_some_rounds_give_it(format):
    most, given = 6, set()
    for winners in product((0, 1, None), repeat=most):
        rounds = tuple(RoundResult(None, (0, 0), winner) for winner in winners)
        given |= {each.points for each in play_match(Match("", datetime.min, format, (), rounds)).rounds}
    accepted = set()
    for points in product(range(2 * most + 1), repeat=2):
        try:
            if 0 < sum(points) <= 2 * most:
                accepted.add(read_card(CardBody(points=points), format, False).points)
        except BadOptionError:
            continue
    assert accepted == given


@pytest.mark.parametrize(
    ("format", "fields", "reason"),
    [
        ("tournament", {"text": "5-4"}, "even number"),
        ("tournament", {"text": "6-4"}, "4 rounds pay 8"),
        ("tournament", {"text": "5-3, 20s 33-0"}, "at most 32 shots"),
        ("tournament", {"text": "2-0, 20s 0-9"}, "at most 8 shots"),
        ("tournament", {"text": "5-3", "winner": 1}, "fewer points"),
        ("tournament", {"text": "4-4", "winner": 1}, "is a draw"),
        ("tournament", {"text": "4-4", "points": [4, 4]}, "or as text"),
        ("tournament", {}, "or as text"),
        ("race", {"text": "11-3"}, "won before that"),
        ("classic", {"text": "102-40"}, "in fives"),
        ("classic", {"text": "100-105"}, "ends when one side has 100"),
        ("playoff", {"text": "2-2"}, "best of 3"),
    ],
)
def test_a_refusal_gives_its_reason(format, fields, reason):
    with pytest.raises(BadOptionError, match=reason):
        read_card(CardBody(**fields), FORMATS[format], False)


@pytest.mark.parametrize(
    ("format", "in_playoff", "whole", "short"),
    [
        ("tournament", False, "6-2", "6-0"),
        ("tournament", True, "6-0", "4-2"),
        ("best-of", False, "11-1", "10-2"),
        ("race", False, "9-3", "8-4"),
        ("classic", False, "100-40", "95-40"),
        ("playoff", True, "2-0", "1-0"),
    ],
)
def test_less_than_a_whole_game_must_be_marked_as_short(format, in_playoff, whole, short):
    def enter(**fields):
        body = CardBody(**fields)
        refuse_short_card(body, read_card(body, FORMATS[format], in_playoff), FORMATS[format], in_playoff)

    enter(text=whole)
    enter(text=f"{short}, 20s 1-0 (Short)")
    enter(text=short, short=True)
    with pytest.raises(BadOptionError, match="less than a whole game"):
        enter(text=short)


def test_a_short_card_needs_no_mark_where_the_clock_can_have_stopped_the_game(night):
    night.create(8)
    night.start()
    with pytest.raises(BadOptionError, match='"short"'):
        night.card(1, 1, "4-2")
    for state in ("paused", "reset", "running"):
        night.club.set_clock(night.id, {"state": state})
        with pytest.raises(BadOptionError, match='"short"'):
            night.card(1, 1, "4-2")
    night.card(1, 1, "4-2 short")
    night.card(1, 1, "4-2, 20s 3-1")  # only its 20s are corrected
    night.now_s += 600
    night.card(1, 2, "4-2")
    night.start()
    night.card(1, 3, "4-2")
    night.club.edit_event(night.id, {"minutes": 0})
    with pytest.raises(BadOptionError, match='"short"'):
        night.card(1, 4, "4-2")
    assert sum(column(night.event, "points").values()) == 18
