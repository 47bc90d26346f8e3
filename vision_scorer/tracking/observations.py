"""The types that `tracking/` hands to `game/`, and how the discs of two positions compare.

Points are in board millimetres from the centre of the rings, with the outer ring at 304.8 mm.
"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from calibration.camera import Camera
from calibration.geometry import Array, length
from vision_scorer.discs.position import DetectedDisc
from vision_scorer.scoring.scored_position import ScoredPosition

# What led to a position. A `reveal` is more of the last shot's outcome, seen as an arm moved away.
# A `cut` is a break in the picture: the position came about off camera, and may equal the last.
Cause = Literal["shot", "hand", "reveal", "cut"]
Discs = tuple[DetectedDisc, ...]

SAME_PLACE_MM = 3.0  # two measurements of an unmoved disc differ by less than this plus their errors
MAX_ERROR_ALLOWANCE_MM = 6.0  # so that a badly measured disc does not match its neighbour


@dataclass(frozen=True, eq=False)
class BoardGeometry:
    """The sizes of the rings and discs, and where the camera stands."""

    rings_mm: Array  # radii, inner first
    disc_radius_mm: float
    disc_height_mm: float
    camera: Camera


@dataclass(frozen=True, eq=False)
class SettledPosition:
    """The board at rest. Discs that an arm hides are filled in from the position before."""

    time_s: float
    discs: Discs  # on the surface, which leaves out one in the hole
    sides: tuple[str, ...]  # the colours most likely to be playing
    geometry: BoardGeometry
    scored: ScoredPosition  # `discs` against the painted lines, for scoring them
    image_size: tuple[int, int]  # width, height
    hole_occupied: bool = False
    hidden_cells: int = 0  # how much of the board has been under an arm ever since the last shot
    hand_cells: int = 0  # how much of it hands cover
    rgb: Array | None = None  # the frame, passed on unread as the picture of a finished round


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A shot disc's travel, as far as it was seen."""

    time_s: float  # of the flick
    path_mm: Array  # (N, 2): where anything moved, in order, not corrected for the discs' height
    colour_likeness: dict[str, float] = field(default_factory=dict)  # by side; 0 is average and 1 exact


@dataclass(frozen=True)
class HoleEntry:
    """A disc dropping into the hole. Whether it counts as a 20 is for `game/` to decide."""

    time_s: float
    colour: str
    sure: bool  # of both the disc and its colour


@dataclass(frozen=True, eq=False)
class Observation:
    """A new settled position, and what was seen to lead to it."""

    cause: Cause
    position: SettledPosition
    trajectory: Trajectory | None = None
    hole_entry: HoleEntry | None = None


def centres_mm(discs: Discs) -> Array:
    """The discs' centres, (N, 2)."""
    return np.array([disc.xy_mm for disc in discs]).reshape(-1, 2)


def match_discs(before: Discs, after: Discs, within_mm: float = SAME_PLACE_MM) -> dict[int, int]:
    """Map the index of each unmoved disc in `before` to its index in `after`, nearest pairs first."""
    distances_mm = length(centres_mm(before)[:, None] - centres_mm(after))
    matches: dict[int, int] = {}
    for i, j in zip(*np.unravel_index(np.argsort(distances_mm, axis=None), distances_mm.shape), strict=True):
        error_mm = min(2 * np.hypot(before[i].sigma_mm, after[j].sigma_mm), MAX_ERROR_ALLOWANCE_MM)
        near = distances_mm[i, j] < within_mm + error_mm
        if near and before[i].colour == after[j].colour and i not in matches and j not in matches.values():
            matches[int(i)] = int(j)
    return matches


def unmatched_discs(before: Discs, after: Discs) -> tuple[Discs, Discs]:
    """The discs of `before` that have left their places, and those of `after` that lie in new ones."""
    matches = match_discs(before, after)
    gone = tuple(disc for i, disc in enumerate(before) if i not in matches)
    new = tuple(disc for j, disc in enumerate(after) if j not in matches.values())
    return gone, new
