"""The observations that `tracking/` hands to `game/`. They are plain data, and `observation_log` stores them.

Points are in board millimetres from the centre of the rings, with the outer ring at 304.8 mm. Evidence is
given as natural log odds, which add up: 0 is even, 3 is 95% and -3 is 5%.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from vision_scorer.results import SAME_PLACE_MM, Board, Disc, Point, ScoreWarning

MAX_ERROR_ALLOWANCE_MM = 6.0  # so that a badly measured disc does not match its neighbour
HOLE_MM = (0.0, 0.0)

# A `cut` is to another camera. A `jump` is a sudden change in one view: an edit, or only a quick arm.
GapReason = Literal["start", "cut", "jump", "no_board", "no_frames", "frozen", "covered", "replay"]


@dataclass(frozen=True)
class SeenDisc:
    """A disc at rest on the surface."""

    xy_mm: Point
    sigma_mm: float
    colour: str
    values: tuple[int, ...]  # every value that it could have
    log_odds: float  # that it is a disc
    other_colour: str | None = None  # the side that it may be on instead


Discs = tuple[SeenDisc, ...]


@dataclass(frozen=True)
class Movement:
    """Something disc-sized that travelled by itself. It may have been flicked, or pushed."""

    time_s: float  # when it set off
    duration_s: float  # until everything had stopped
    start_mm: Point  # where it was first seen
    path_mm: tuple[Point, ...]  # where anything was seen moving, in order
    flick_log_odds: float  # from the motion alone
    colour_likeness: dict[str, float] = field(default_factory=dict)  # by side; 0 is average and 1 exact


@dataclass(frozen=True)
class HoleEntry:
    """A disc that may have dropped into the hole. Whether it counts as a 20 is for `game/` to decide."""

    time_s: float
    log_odds: float
    colour: str | None  # None when the hole did not show it
    other_colour: str | None = None


@dataclass(frozen=True)
class ScoredDiscs:
    """A position as a result gives it: the discs against the painted lines, and the warnings about them."""

    image_size: tuple[int, int]
    discs: tuple[Disc, ...]
    board: Board
    warnings: tuple[ScoreWarning, ...]


@dataclass(frozen=True, eq=False)
class SettledPosition:
    """The board at rest, and what was seen since the position before. Hidden discs are carried over."""

    time_s: float
    view: int  # positions of one view share their axes; another camera's are turned about the centre
    discs: Discs  # on the surface, which leaves out one in the hole
    sides: tuple[str, ...]  # the colours most likely to be playing
    inner_ring_mm: float  # radius
    disc_radius_mm: float
    scored: ScoredDiscs
    previous_s: float | None  # the time of the position before, so that a lost one is noticed
    changed_s: float  # when the board first looked different
    frame_step_s: float  # the longest time between two frames that differed
    movement: Movement | None = None
    hole_entry: HoleEntry | None = None
    hole_occupied: bool = False
    # Among the places of this position's discs, the last one's and the hole:
    handled_mm: tuple[Point, ...] = ()  # those that an arm has been over
    revealed_mm: tuple[Point, ...] = ()  # those that had been hidden ever since discs moved near them
    hidden_cells: int = 0  # how much of the board is still hidden in that way
    hand_cells: int = 0  # how much of it hands cover
    kind: Literal["position"] = "position"


@dataclass(frozen=True)
class Gap:
    """A time in which play may have gone on unseen. At a cut it has no length."""

    start_s: float
    time_s: float  # its end
    reason: GapReason
    kind: Literal["gap"] = "gap"


@dataclass(frozen=True)
class Idle:
    """The board was in view until now, and nothing on it changed."""

    time_s: float
    kind: Literal["idle"] = "idle"


@dataclass(frozen=True)
class OtherBoards:
    """More boards of like size are in view, and are not watched."""

    time_s: float
    count: int
    kind: Literal["other_boards"] = "other_boards"


Observation = SettledPosition | Gap | Idle | OtherBoards


def is_among(xy_mm: Point, places_mm: Iterable[Point]) -> bool:
    """Whether a point is one of these places, allowing for two measurements of it."""
    return any(math.dist(xy_mm, place) < SAME_PLACE_MM + MAX_ERROR_ALLOWANCE_MM for place in places_mm)


def match_discs(before: Discs, after: Discs, within_mm: float = SAME_PLACE_MM) -> dict[int, int]:
    """Map the index of each unmoved disc in `before` to its index in `after`, nearest pairs first.

    Only places are compared. A disc that strikes another stops a width short of its place, so a new colour
    in the same place is a detection error.
    """
    pairs = sorted(
        (distance_mm, i, j)
        for i, old in enumerate(before)
        for j, new in enumerate(after)
        if (distance_mm := math.dist(old.xy_mm, new.xy_mm))
        < within_mm + min(2 * math.hypot(old.sigma_mm, new.sigma_mm), MAX_ERROR_ALLOWANCE_MM)
    )
    matches: dict[int, int] = {}
    for _, i, j in pairs:
        if i not in matches and j not in matches.values():
            matches[i] = j
    return matches


def unmatched_discs(before: Discs, after: Discs) -> tuple[Discs, Discs]:
    """The discs of `before` that have left their places, and those of `after` that lie in new ones."""
    matches = match_discs(before, after)
    gone = tuple(disc for i, disc in enumerate(before) if i not in matches)
    new = tuple(disc for j, disc in enumerate(after) if j not in matches.values())
    return gone, new
