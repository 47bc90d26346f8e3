"""The value of one disc, from its distance to the lines."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from vision_scorer.results import LineRule

RING_POINTS = (15, 10, 5)  # for a disc wholly inside the inner, middle and outer line
# A disc's edge is rounded, so its base is narrower than its outline: by up to 1.6 mm of a tournament
# disc's 15.9 mm radius. No camera sees that strip, so the base is taken to end in the middle of it.
HIDDEN_STRIP_RADII = 0.1
# A call is close when an error of this many standard deviations would change it.
CLOSE_SIGMAS = 3.0


@dataclass(frozen=True)
class Line:
    """A ring's paint where it passes a disc."""

    radius_mm: float
    width_mm: float


@dataclass(frozen=True)
class Call:
    """A disc's value. `options` holds every value that it could have, lowest first."""

    value: int
    options: tuple[int, ...]
    margin_mm: float
    overlap: float


def base_inset_mm(radius_mm: float, line_rule: LineRule) -> float:
    """How far inside its outline a disc is judged, which is also how far off that guess may be."""
    return HIDDEN_STRIP_RADII * radius_mm / 2 if line_rule == "base" else 0.0


def call_disc(
    distance_mm: float, radius_mm: float, lines: Sequence[Line], sigma_mm: float, line_rule: LineRule
) -> Call:
    """Judge a disc of outline `radius_mm` that lies `distance_mm` from the centre, outside the hole.

    `lines` run from inner to outer. A disc that touches a line takes the lesser value, so only the edge
    farther from the centre can change it.

    >>> call_disc(80.0, 16.0, [Line(100.0, 2.0), Line(200.0, 2.0), Line(300.0, 2.0)], 0.2, "outline").value
    15
    """
    inset_mm = base_inset_mm(radius_mm, line_rule)
    judged_mm, doubt_mm = radius_mm - inset_mm, inset_mm + CLOSE_SIGMAS * sigma_mm
    values = [_points(distance_mm + judged_mm + error_mm, lines) for error_mm in (0, -doubt_mm, doubt_mm)]
    nearest = min(lines, key=lambda line: abs(distance_mm - line.radius_mm))
    to_paint_mm = abs(distance_mm - nearest.radius_mm) - nearest.width_mm / 2
    return Call(
        values[0], tuple(sorted(set(values))), to_paint_mm - judged_mm, _share_beyond(to_paint_mm / judged_mm)
    )


def _points(reach_mm: float, lines: Sequence[Line]) -> int:
    clear = (
        points
        for line, points in zip(lines, RING_POINTS, strict=True)
        if reach_mm < line.radius_mm - line.width_mm / 2
    )
    return next(clear, 0)


def _share_beyond(chord_radii: float) -> float:
    """The share of a circle that lies beyond a chord this many radii from its centre."""
    chord = max(-1.0, min(1.0, chord_radii))
    return (math.acos(chord) - chord * math.sqrt(1 - chord**2)) / math.pi
