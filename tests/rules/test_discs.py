"""A disc's value and a shot's validity, on both sides of every boundary."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vision_scorer.rules.discs import Line, call_disc
from vision_scorer.rules.shots import rule_on_contact, rule_on_open_board

LINES = [Line(100.0, 2.0), Line(200.0, 2.0), Line(300.0, 2.0)]
RADIUS_MM = 16.0
STRIP_MM = 1.6


def call(ring_mm, gap_mm, sigma_mm=0.0, rule="outline"):
    """The call for a disc whose outline is `gap_mm` inside the paint of the line at `ring_mm`."""
    return call_disc(ring_mm - 1 - RADIUS_MM - gap_mm, RADIUS_MM, LINES, sigma_mm, rule)


@pytest.mark.parametrize(("ring_mm", "clear", "touching"), [(100, 15, 10), (200, 10, 5), (300, 5, 0)])
def test_a_disc_touching_a_line_takes_the_lesser_value(ring_mm, clear, touching):
    assert [call(ring_mm, gap_mm).value for gap_mm in (0.01, 0.0, -0.01)] == [clear, touching, touching]
    assert call(ring_mm, 0.01).margin_mm == pytest.approx(0.01)
    assert call(ring_mm, -0.01).margin_mm == pytest.approx(-0.01)


@pytest.mark.parametrize("gap_mm", [-0.1, 0.1])
def test_touching_a_line_from_outside_changes_nothing_and_is_no_close_call(gap_mm):
    made = call_disc(101 + RADIUS_MM + gap_mm, RADIUS_MM, LINES, 0.5, "outline")
    assert (made.value, made.options) == (10, (10,))
    assert made.margin_mm == pytest.approx(gap_mm)


def test_the_base_may_clear_a_line_that_the_outline_overhangs():
    assert call(100, -0.7, rule="outline").value == 10
    assert [call(100, gap_mm, rule="base").value for gap_mm in (-0.7, -0.9)] == [15, 10]


@pytest.mark.parametrize(
    ("gap_mm", "options"),
    [(0.01, (15,)), (-0.01, (10, 15)), (0.01 - STRIP_MM, (10, 15)), (-0.01 - STRIP_MM, (10,))],
)
def test_a_call_within_the_unseen_strip_is_close_however_well_measured(gap_mm, options):
    assert call(100, gap_mm, rule="base").options == options


@pytest.mark.parametrize(
    ("gap_mm", "options"), [(1.51, (10,)), (1.49, (5, 10)), (-1.49, (5, 10)), (-1.51, (5,))]
)
def test_a_call_within_three_sigma_is_close(gap_mm, options):
    assert call(200, gap_mm, sigma_mm=0.5).options == options


@pytest.mark.parametrize(("gap_mm", "share"), [(0.5, 0.0), (-RADIUS_MM, 0.5), (-RADIUS_MM / 2, 0.1955)])
def test_overlap_is_the_share_on_or_across_the_line(gap_mm, share):
    assert call(200, gap_mm).overlap == pytest.approx(share, abs=1e-3)


@settings(derandomize=True, max_examples=200)
@given(st.floats(0, 340), st.floats(0, 50), st.floats(0, 3), st.sampled_from(["base", "outline"]))
def test_farther_out_is_never_worth_more(distance_mm, farther_mm, sigma_mm, rule):
    near, far = (
        call_disc(d, RADIUS_MM, LINES, sigma_mm, rule) for d in (distance_mm, distance_mm + farther_mm)
    )
    assert far.value <= near.value
    assert near.value in near.options
    assert near.overlap == 0 or near.margin_mm < 0


@pytest.mark.parametrize(
    ("moves_mm", "grazed", "valid"),
    [
        ([0.2, math.inf], False, True),
        ([4.1], False, True),
        ([3.9], False, None),
        ([1.9], False, False),
        ([0.2], True, None),
    ],
)
def test_a_shot_must_move_an_opposing_disc(moves_mm, grazed, valid):
    assert rule_on_contact(moves_mm, 1.0, grazed) is valid


@pytest.mark.parametrize(
    ("rule", "distances_mm", "valid"),
    [
        ("touching", [113], True),
        ("touching", [116], None),
        ("touching", [119], False),
        ("touching", [250, 40], True),
        ("touching", [], False),
        ("inside", [81], True),
        ("inside", [87], False),
        ("off", [], True),
    ],
)
def test_on_an_open_board_a_disc_must_reach_the_fifteen(rule, distances_mm, valid):
    assert rule_on_open_board(distances_mm, RADIUS_MM, 100.0, 1.0, rule) is valid
