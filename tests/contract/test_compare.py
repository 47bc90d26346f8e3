"""The comparison fails on each kind of break, and passes on each kind of addition."""

from copy import deepcopy
from functools import reduce
from operator import getitem

import pytest

from tests.contract.answers import fields_of
from tests.contract.compare import assert_compatible, breaks, snapshots
from tests.contract.interfaces import describe_object

REMOVED = object()
SCORE_PHOTO = ("names", "score_photo", "parameters")
NEW_MATCH = ("POST /v1/matches", "body", "application/json")
LIMIT = ("GET /v1/matches", "parameters", "query limit")


def edited(name, path, value):
    """The first release's snapshot with one value set or removed."""
    surface = deepcopy(snapshots(name)["0.1.0"])
    holder = reduce(getitem, path[:-1], surface)
    if value is REMOVED:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    return surface


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("python", ("names", "Hint"), REMOVED),
        ("python", ("names", "Disc", "attributes", "overlap"), REMOVED),
        ("python", ("names", "Profile", "methods", "load"), REMOVED),
        ("python", ("names", "NoBoardError", "bases", "ScorerError"), REMOVED),
        ("python", ("names", "NoBoardError", "code"), "no_rings"),
        ("python", ("to_dict", "Score", "discs", 0, "sigma_mm"), REMOVED),
        ("python", (*SCORE_PHOTO, "lighting"), {"required": True, "keyword": True}),
        ("commands", ("commands", "watch"), REMOVED),
        ("commands", ("commands", "batch", "flags", "-o"), REMOVED),
        ("commands", ("commands", "batch", "flags", "--tie", "choices", "pair"), REMOVED),
        ("commands", ("commands", "score", "flags", "--json", "takes_value"), True),
        ("commands", ("commands", "serve", "arguments", "0"), {"required": True}),
        ("openapi", ("DELETE /v1/matches/{match_id}",), REMOVED),
        ("openapi", (*NEW_MATCH, ".first"), REMOVED),
        ("openapi", (*NEW_MATCH, ".first", "required"), True),
        ("openapi", (*LIMIT, "maximum"), 199),
        ("openapi", (*LIMIT, "minimum"), 2),
        ("answers-matches", ("GET /v1/matches/{match}", ".hammer"), REMOVED),
        ("answers-failures", ("no such match", "status"), 400),
        ("stored-matches-1", ("csv", 0, "total"), "45"),
        ("stored-matches-1", ("json", "matches", 0, "finished"), 0),
        ("stored-batch", ("rounds.jsonl",), []),
    ],
)
def test_a_break_fails_and_is_named(name, path, value):
    with pytest.raises(AssertionError, match=f"> {path[-1]} (is|was) "):
        assert_compatible(name, edited(name, path, value))


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("python", ("names", "draw_games"), {"parameters": {"players": {"required": True}}}),
        ("python", (*SCORE_PHOTO, "lighting"), {"required": False, "keyword": True}),
        ("commands", ("commands", "event"), {"arguments": {"0": {"required": True}}}),
        ("commands", ("commands", "batch", "flags", "--tie", "choices", "toss"), True),
        ("openapi", (*NEW_MATCH, ".sides", "required"), False),
        ("openapi", (*LIMIT, "maximum"), 201),
        ("stored-matches-1", ("csv", 0, "table"), "3"),
    ],
)
def test_an_addition_passes(name, path, value):
    assert breaks(snapshots(name)["0.1.0"], edited(name, path, value), (name,)) == []


@pytest.mark.parametrize(
    ("present", "is_compatible"),
    [
        (lambda source, sides=2, *, hint=None, extra=0: None, True),
        (lambda source, sides=2, hint=None: None, True),
        (lambda source=None, sides=2, *, hint=None: None, True),
        (lambda source, sides=2, *, hint=None, extra: None, False),
        (lambda source, extra=0, sides=2, *, hint=None: None, False),
        (lambda source, sides=3, *, hint=None: None, False),
        (lambda source, *, sides=2, hint=None: None, False),
        (lambda source, /, sides=2, *, hint=None: None, False),
        (lambda photo, sides=2, *, hint=None: None, False),
    ],
)
def test_a_signature_may_change_only_if_every_old_call_means_the_same(present, is_compatible):
    released = describe_object(lambda source, sides=2, *, hint=None: None)
    assert (not breaks(released, describe_object(present))) == is_compatible


@pytest.mark.parametrize(
    ("released", "present", "is_compatible"),
    [
        ([1, None], [2], True),
        ([None], ["a"], True),
        ([0.5], [1], True),
        ([{"a": 1}], [{"a": 1, "b": 2}], True),
        ([1], [0.5], False),
        ([1], ["1"], False),
        ([1], [True], False),
        ([1], [1, None], False),
        ([1, None], [None], False),
        ([{"a": 1}], [{"b": 1}], False),
    ],
)
def test_an_answer_may_not_give_a_type_that_the_release_did_not(released, present, is_compatible):
    assert (not breaks(fields_of([released]), fields_of([present]))) == is_compatible
