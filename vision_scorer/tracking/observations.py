"""What the camera reports to the referee: how the board went from one settled position to the next."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from calibration.view import Array, length
from vision_scorer.discs.position import DetectedDisc
from vision_scorer.scored_position import ScoredPosition

Cause = Literal["shot", "hand", "reveal", "cut"]
Discs = tuple[DetectedDisc, ...]
# Two readings are of one unmoved disc within this and their errors; across cameras the second applies.
SAME_PLACE_MM, SAME_PLACE_RECUT_MM = 3.0, 9.0


@dataclass(frozen=True, eq=False)
class Settled:
    """A position at rest, with what an arm hid filled in from memory."""

    time_s: float
    reading: ScoredPosition
    rgb: Array

    @property
    def size_px(self) -> tuple[int, int]:
        return self.rgb.shape[1], self.rgb.shape[0]

    @property
    def discs(self) -> Discs:
        """The discs on the surface, which leaves out one in the hole."""
        return tuple(disc for disc in self.reading.position.discs if not disc.in_hole)


@dataclass(frozen=True, eq=False)
class Flight:
    """A shot disc's travel, as far as it was seen."""

    time_s: float
    path_mm: Array  # (N, 2): where anything moved, in order
    colours: dict[str, float] = field(default_factory=dict)  # how much the disc looked like each side's


@dataclass(frozen=True)
class Arrival:
    """A disc dropping into the hole."""

    time_s: float
    colour: str
    sure: bool


@dataclass(frozen=True, eq=False)
class Change:
    """A new settled position, and what brought it about.

    A `reveal` is more of the last shot's outcome, seen as an arm moved away. A `cut` is a position that
    was arrived at off camera, and may be the same as the last.
    """

    cause: Cause
    after: Settled
    flight: Flight | None = None
    arrival: Arrival | None = None


def places_mm(discs: Discs) -> Array:
    return np.array([disc.xy_mm for disc in discs]).reshape(-1, 2)


def pair_up(
    before: Discs, after: Discs, within_mm: float = SAME_PLACE_MM, turning: Array | None = None
) -> dict[int, int]:
    """For each disc `before` that has not moved, its index `after`."""
    earlier_mm = places_mm(before) if turning is None else places_mm(before) @ turning
    apart_mm = length(earlier_mm[:, None] - places_mm(after))
    pairs: dict[int, int] = {}
    for i, j in zip(*np.unravel_index(np.argsort(apart_mm, axis=None), apart_mm.shape), strict=True):
        near = apart_mm[i, j] < within_mm + min(2 * np.hypot(before[i].sigma_mm, after[j].sigma_mm), 6)
        if near and before[i].colour == after[j].colour and i not in pairs and j not in pairs.values():
            pairs[int(i)] = int(j)
    return pairs


def differences(before: Discs, after: Discs) -> tuple[Discs, Discs]:
    """The discs that have left their places, and those that lie in new ones."""
    pairs = pair_up(before, after)
    return tuple(d for i, d in enumerate(before) if i not in pairs), tuple(
        d for j, d in enumerate(after) if j not in pairs.values()
    )


def turning_by(angle_rad: float) -> Array:
    """A rotation of the board about its centre, used as `xy_mm @ turning`."""
    return np.array([[np.cos(angle_rad), np.sin(angle_rad)], [-np.sin(angle_rad), np.cos(angle_rad)]])


def same_position(first: Discs, second: Discs) -> bool:
    """Whether two cameras, anywhere round the board, could be showing one position."""
    if sorted(disc.colour for disc in first) != sorted(disc.colour for disc in second):
        return False
    if not first:
        return True
    farthest = max(first, key=lambda disc: float(length(disc.xy_mm)))
    angles = [
        np.angle(complex(*disc.xy_mm) / complex(*farthest.xy_mm))
        for disc in second
        if disc.colour == farthest.colour
    ]
    return any(
        len(pair_up(first, second, SAME_PLACE_RECUT_MM, turning_by(angle))) == len(first) for angle in angles
    )
