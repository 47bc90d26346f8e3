"""Decide whether a stretch of motion was a flicked disc, or discs pushed about by hand."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from calibration.geometry import Array, length
from calibration.presets import OUTER_RING_MM
from vision_scorer.tracking.motion_history import MotionHistory
from vision_scorer.tracking.observations import Trajectory


@dataclass(frozen=True)
class ShotOptions:
    """How a flicked disc moves."""

    flick_lead_s: float = 0.1  # a disc is first seen clear of the fingers about this long after the flick
    min_start_radius_mm: float = 0.35 * OUTER_RING_MM  # even a hard shot is first seen farther out than this
    min_approach_mm: float = 15.0  # a shot comes at least this much nearer to the centre
    min_miss_travel_mm: float = 110.0  # a shot that changes nothing must be seen to travel this far
    min_glancing_travel_mm: float = 220.0  # and one that comes no nearer to the centre, this far
    jolt_mm: float = 35.0  # a struck disc is first seen moving within about its own width of where it lay
    push_reach_mm: float = 70.0  # motion that starts this near to a held disc is that disc being pushed
    yuv_weights: tuple[float, float, float] = (0.5, 1, 1)  # blur and shadow change brightness more than hue


DEFAULT_OPTIONS = ShotOptions()


def detect_shot(
    history: MotionHistory,
    gone_mm: Array,
    side_yuv: Mapping[str, Array],
    *,
    side_gained_disc: bool,
    position_changed: bool,
    options: ShotOptions = DEFAULT_OPTIONS,
) -> Trajectory | None:
    """The trajectory of the shot that `history` shows, or None if it shows none.

    `gone_mm` is (N, 2): the places that discs have left. `side_yuv` is each side's Y, U and V.
    """
    path_mm = history.path_mm()
    # A shot at a disc just in front of the fingers shows no travel, only that disc jolted away.
    jolted = len(path_mm) > 1 and (length(path_mm[:, None] - gone_mm) < options.jolt_mm).any()
    if not (history.has_travel() or (side_gained_disc and jolted)):
        return None
    start_s = history.blobs[0].time_s
    first = max(
        (blob for blob in history.blobs if blob.time_s == start_s), key=lambda blob: np.hypot(*blob.xy_mm)
    )
    start_mm = np.array(first.xy_mm)
    travel_mm = float(length(path_mm - start_mm).max())
    went_far = travel_mm > options.min_miss_travel_mm
    inward = length(start_mm) > options.min_start_radius_mm and (
        length(path_mm).min() < length(start_mm) - options.min_approach_mm
        or travel_mm > options.min_glancing_travel_mm
    )
    held = history.was_held(gone_mm)
    pushed = (held & (length(gone_mm - start_mm) < options.push_reach_mm)).any()
    flicked = inward and not pushed and (went_far or (position_changed and not held.all()))
    left_untouched = not history.was_under_arm(gone_mm).all()
    struck = (left_untouched or (position_changed and went_far)) and not held.any()
    if not (side_gained_disc or flicked or struck):
        return None
    distances = {
        colour: float(np.linalg.norm((first.yuv - yuv) * options.yuv_weights))
        for colour, yuv in side_yuv.items()
    }
    likeness = {
        colour: 1 - len(distances) * distance / (sum(distances.values()) + 1e-6)
        for colour, distance in distances.items()
    }
    return Trajectory(round(max(start_s - options.flick_lead_s, 0), 2), path_mm, likeness)
