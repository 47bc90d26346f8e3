"""One observer takes over from another only where they agree, and the referee sees no seam."""

import cmath
import math
from dataclasses import asdict, replace

import numpy as np
import pytest

from tests.support.observations import BOARD, Script, black, red, refereed, totals
from vision_scorer.tracking.observations import Gap, HoleEntry, Idle, SettledPosition
from vision_scorer.watching.axes import turned
from vision_scorer.watching.handover import (
    MOST_PARTS,
    BoardState,
    Handover,
    HandoverError,
    joined,
    part_starts_s,
)

RING_PX = ((100, 0), (0, 100), (-100, 0), (0, -100))
DISCS = red(60, 0), black(0, 150), red(-250, 0), black(-90, -120)
TURN = cmath.rect(1, math.radians(4))  # a bumped camera's: it takes the outer disc 17 mm


def placed(position, ring_px=RING_PX):
    return replace(position, scored=replace(position.scored, board=replace(BOARD, rings_px=(ring_px,))))


def game():
    """The observations of a round, and the number of those up to a rest in its middle."""
    script = Script().gap(1, new_view=True).shows().shot("red", *DISCS[:1]).shot("black", *DISCS[:2])
    count = len(script.wait(10).log)
    script.shot("red", *DISCS[:3]).shot("black", *DISCS).wait(5).hand()
    return [placed(each) if isinstance(each, SettledPosition) else each for each in script.log], count


def later_observer(log, count):
    """What one that starts in that rest sees: with its own view numbers, on other axes."""
    first = replace(log[count - 2], time_s=log[count - 2].time_s + 1, previous_s=None, movement=None)
    rest = [first, log[count - 1], replace(log[count], previous_s=first.time_s), *log[count + 1 :]]
    return [
        Gap(first.time_s, first.time_s, "start"),
        *(replace(turned(each, TURN), view=0) if each.kind == "position" else each for each in rest),
    ]


def state_of(*observations):
    state = BoardState()
    state.add(observations)
    return state


@pytest.mark.parametrize(
    ("length_s", "count"), [(None, 1), (269, 1), (300, 2), (1200, 8), (21600, MOST_PARTS)]
)
def test_a_long_recording_has_an_even_number_of_equal_parts(length_s, count):
    assert part_starts_s(length_s) == [(length_s or 0) / count * number for number in range(count)]


def test_a_round_that_is_handed_over_is_refereed_as_one_observers_is():
    log, count = game()
    handover = Handover(0, log[count - 1].time_s)
    together = [*joined([(log[:count], handover), (later_observer(log, count), None)])]
    assert [(each.kind, each.time_s) for each in together] == [(each.kind, each.time_s) for each in log]
    for got, wanted in zip(together, log, strict=True):
        if got.kind == "position":
            assert (got.view, got.previous_s) == (wanted.view, wanted.previous_s)
            assert np.allclose([d.xy_mm for d in got.discs], [d.xy_mm for d in wanted.discs], atol=0.05)
    [played], [unbroken] = refereed(together), refereed(log)
    assert (totals(played), played.warnings) == ({"black": 20, "red": 20}, unbroken.warnings)
    assert [shot.valid for shot in played.shots] == [shot.valid for shot in unbroken.shots]


def test_a_camera_that_the_later_observer_finds_gets_a_number_of_its_own():
    log, count = game()
    later = later_observer(log, count)
    later[-1] = replace(later[-1], view=1)
    *earlier, last = joined([(log[:count], Handover(0, log[count - 1].time_s)), (later, None)])
    assert last.view not in {each.view for each in earlier if each.kind == "position"}


def test_parts_whose_times_do_not_meet_are_refused():
    log, count = game()
    late = [replace(each, time_s=each.time_s + 5) for each in later_observer(log, count)]
    with pytest.raises(HandoverError):
        list(joined([(log[:count], Handover(0, log[count - 1].time_s)), (late, None)]))


@pytest.mark.parametrize(
    "other",
    [
        {"discs": DISCS[:1]},
        {"discs": (red(63, 0), DISCS[1])},
        {"discs": (black(60, 0), red(0, 150))},
        {"sides": ("red",)},
        {"hole_occupied": True},
        {"hole_entry": HoleEntry(0, -1, None)},
        {"hidden_cells": 3},
        {"time_s": 5.0},  # it has only just found this view
    ],
)
def test_observers_that_differ_do_not_hand_over(other):
    position = placed(Script(*DISCS[:2]).log[-1])
    before = state_of(position, Idle(10))
    assert before.agrees_with(state_of(position, Idle(10)))
    assert not before.agrees_with(state_of(replace(position, **other), Idle(10)))


def test_nor_do_those_of_two_boards_or_with_a_shot_still_to_report():
    position = placed(Script().log[-1])
    before, elsewhere = state_of(position, Idle(10)), tuple((x + 700, y) for x, y in RING_PX)
    assert not before.agrees_with(state_of(placed(position, elsewhere), Idle(10)))
    assert not before.agrees_with(state_of(position, replace(position, time_s=11), Idle(13)))
    assert not before.agrees_with(state_of())
    assert state_of().agrees_with(state_of())


def test_a_turn_reaches_every_point_of_the_board_and_moves_nothing_in_the_picture():
    def points(fields):
        for name, value in fields.items():
            if name.endswith("_mm") and np.shape(value)[-1:] == (2,):
                yield from np.reshape(value, (-1, 2))
            for inner in value if isinstance(value, tuple) else [value]:
                yield from points(inner) if isinstance(inner, dict) else ()

    shot = Script().shot("red", *DISCS).log[-1]
    places = {
        name: ((30.0, 40.0),) for name, value in vars(shot).items() if name.endswith("_mm") and not value
    }
    before = replace(shot, **places)
    after = turned(before, -1j)
    assert np.allclose([(y, -x) for x, y in points(asdict(before))], [*points(asdict(after))])
    assert np.allclose(np.dot(after.scored.board.board_to_image, (*after.discs[0].xy_mm, 1)), (60, 0, 1))
