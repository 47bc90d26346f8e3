"""Everything that has stirred since the board last settled, and whether it adds up to a shot."""

import cv2
import numpy as np

from calibration.presets import OUTER_RING_MM
from calibration.view import Array, length
from vision_scorer.discs.measurement import Measurements
from vision_scorer.tracking.motion import GRID, SCORING, Activity, MovingBlob, cells_at
from vision_scorer.tracking.observations import Flight

CALM = 0.004  # less of the board than this changes from frame to frame when all is still
FLICK_LEAD_S = 0.1  # a disc is first seen clear of the fingers about this long after the flick
RECENT_S = 1.0
SHORTEST_MISS_MM = 110.0  # a shot that changes nothing must be seen to travel this far
NEAREST_START_MM = 0.35 * OUTER_RING_MM  # even a hard shot is first seen farther out than this
LEAST_TRAVEL_MM = 20.0
JOLT_MM = 35.0  # a struck disc is first seen moving within about its own width of where it lay
PUSH_REACH_MM = 70.0
RUN_ON_MM = 90.0  # how far a disc may slide on under an arm
AT_HOLE_RADII = 1.7
MOST_MOVERS = 400


class MotionHistory:
    """Moving discs and the places that arms have covered, since `since_s`."""

    def __init__(self, since_s: float) -> None:
        self.since_s = self.calm_since_s = since_s
        self.resting_since_s = np.inf  # since when something free has lain where nothing was
        self.covered_since_s = np.inf  # since when something large has lain over the scoring area
        self.movers: list[MovingBlob] = []
        self._arms_s = np.full(SCORING.shape, -np.inf, np.float32)  # when each cell was last under an arm
        self._arms_at_flick_s = self._arms_s
        self._now_s = since_s

    def add(self, activity: Activity, time_s: float) -> None:
        self._now_s = time_s
        if activity.movers and not self.movers:
            self._arms_at_flick_s = self._arms_s.copy()
        self.movers = (self.movers + activity.movers)[:MOST_MOVERS]
        self._arms_s[activity.reach] = time_s - self.since_s
        self.resting_since_s = min(self.resting_since_s, time_s) if activity.at_rest else np.inf
        self.covered_since_s = (
            min(self.covered_since_s, time_s) if (activity.reach & SCORING).any() else np.inf
        )
        if activity.stirring > CALM:
            self.calm_since_s = time_s

    def touched(self, xy_mm: Array, *, recently: bool = False) -> bool:
        """Whether an arm has been over any of these places."""
        after_s = self._now_s - self.since_s - RECENT_S if recently else -np.inf
        return bool((cells_at(self._arms_s, xy_mm) > after_s).any())

    def has_travel(self) -> bool:
        """Whether anything has gone some way by itself, as no speck at the fringe of an arm does."""
        path_mm = np.array([mover.xy_mm for mover in self.movers]).reshape(-1, 2)
        return len({mover.time_s for mover in self.movers}) > 1 and bool(
            length(path_mm - path_mm[0]).max() > LEAST_TRAVEL_MM
        )

    def nearest_hole_s(self) -> float:
        """When something that moved came nearest to the hole."""
        return (
            min(self.movers, key=lambda mover: np.hypot(*mover.xy_mm)).time_s if self.movers else self.since_s
        )

    def near_travel(self) -> Array:
        """A mask of where the discs that moved may have come to rest."""
        mask = np.zeros(SCORING.shape, np.uint8)
        for mover in self.movers[2:]:
            cv2.circle(
                mask,
                GRID.to_px(np.array(mover.xy_mm)).astype(int).tolist(),
                int(RUN_ON_MM / GRID.mm_per_px),
                (1,),
                -1,
            )
        return mask > 0

    def jumped(self, changed_mm: Array) -> bool:
        """Whether these places changed in one frame with no arm near, as they do at an edit."""
        return len({mover.time_s for mover in self.movers}) == 1 and not self.touched(changed_mm)

    def last_at_hole_s(self, resting_mm: Array, measurements: Measurements) -> float | None:
        """When a moving disc was last seen at the hole, unless it went on or lies there on the surface."""
        camera, discs = measurements.board.camera, measurements.discs
        times_s = np.array([mover.time_s for mover in self.movers])
        seen_mm = np.array([mover.xy_mm for mover in self.movers]).reshape(-1, 2)
        apart = (
            np.minimum(length(seen_mm), length(camera.beneath(seen_mm, discs.height_mm / 2)))
            / discs.radius_mm
        )
        if not (apart < AT_HOLE_RADII).any():
            return None
        last_s = times_s[apart < AT_HOLE_RADII].max()
        going_on = (times_s > last_s) & (times_s < last_s + 0.15) & (apart < 4 * AT_HOLE_RADII)
        return (
            None
            if going_on.any() or (length(resting_mm) < AT_HOLE_RADII * discs.radius_mm).any()
            else float(last_s)
        )

    def flight(
        self, gone_mm: Array, *, gained: bool, changed: bool, looks: dict[str, Array]
    ) -> Flight | None:
        """The shot that the movers show, if they show one and not discs pushed about by hand.

        `gained` says that some side has a disc more than before, and `looks` is each side's Y, U and V.
        """
        path_mm = np.array([mover.xy_mm for mover in self.movers]).reshape(-1, 2)
        # A shot at a disc just in front of the fingers shows no travel, only that disc jolted away.
        jolted = len(path_mm) > 1 and (length(path_mm[:, None] - gone_mm) < JOLT_MM).any()
        if not (self.has_travel() or (gained and jolted)):
            return None
        start_s = self.movers[0].time_s
        first = max(
            (mover for mover in self.movers if mover.time_s == start_s),
            key=lambda mover: np.hypot(*mover.xy_mm),
        )
        start_mm, distances_mm = np.array(first.xy_mm), length(path_mm)
        travel_mm = float(length(path_mm - start_mm).max())
        inward = length(start_mm) > NEAREST_START_MM and (
            distances_mm.min() < length(start_mm) - 15 or travel_mm > 2 * SHORTEST_MISS_MM
        )
        held = cells_at(self._arms_at_flick_s, gone_mm) > start_s - self.since_s - RECENT_S
        pushed = bool((held & (length(gone_mm - start_mm) < PUSH_REACH_MM)).any())
        untouched = not (cells_at(self._arms_s, gone_mm) > -np.inf).all()  # a disc left with no arm near
        flicked = inward and not pushed and (travel_mm > SHORTEST_MISS_MM or (changed and not held.all()))
        if not (
            gained
            or flicked
            or ((untouched or (changed and travel_mm > SHORTEST_MISS_MM)) and not held.any())
        ):
            return None
        apart = {
            colour: float(np.linalg.norm((first.yuv - look) * (0.5, 1, 1))) for colour, look in looks.items()
        }
        likeness = {
            colour: 1 - len(apart) * value / (sum(apart.values()) + 1e-6) for colour, value in apart.items()
        }
        return Flight(round(max(start_s - FLICK_LEAD_S, 0), 2), path_mm, likeness)
