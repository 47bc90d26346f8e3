"""Frames in, changes out: decide when the discs have settled, read them, and say what moved them."""

from collections import Counter, deque
from dataclasses import replace

import cv2
import numpy as np

from calibration.board import Calibration
from calibration.presets import PRESETS
from calibration.view import Array, length
from vision_scorer.discs.measurement import USUAL_DISC_RADIUS_MM, USUAL_HEIGHT_RADII, measure_discs
from vision_scorer.discs.position import POSITION_OPTIONS, Position, disc_log_odds, judge_position
from vision_scorer.media.frames import Frame
from vision_scorer.scored_position import ScoredPosition
from vision_scorer.settings import Settings
from vision_scorer.tracking.board_tracker import BoardTracker
from vision_scorer.tracking.hole_monitor import SURE_ODDS, Circumstances, HoleMonitor
from vision_scorer.tracking.motion import (
    GRID,
    POINTS_MM,
    SCORING,
    Activity,
    MotionDetector,
    TopDownSampler,
    cells_at,
)
from vision_scorer.tracking.motion_history import MotionHistory
from vision_scorer.tracking.observations import (
    Arrival,
    Cause,
    Change,
    Discs,
    Flight,
    Settled,
    differences,
    places_mm,
)
from vision_scorer.tracking.occlusion import OcclusionMask, realigned
from vision_scorer.tracking.side_tracker import SideTracker

GLIMPSE_S = 0.05  # frames closer together than this are passed over: a hard shot still shows in three
SETTLE_S = 0.25  # discs are at rest when nothing has moved by itself for this long
RESTLESS_S = 4.0  # past this, read the board anyway
LINGER_S = 3.0  # an arm that stays this long is checked, as it may be a change of light
GAP_S = 1.5  # frames farther apart than this may have missed a shot
# A board that leaps this far between frames has been cut to. During a shot it is taken for a bump,
# unless this share of it changes too.
LEAP_MM, UPHEAVAL = 12.0, 0.25
STILL_FRAMES = 2  # frames averaged for a reading
CENTRE = np.zeros(2)


class Observer:
    """Turns frames into changes of position. It runs the detector only when something has happened."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.board_tracker = BoardTracker(settings.profile)
        self.roster = SideTracker(
            settings.side_count, settings.profile.side_colours if settings.profile else ()
        )
        self._hole = HoleMonitor()
        self._fitted: Calibration | None = None
        self._glimpser: TopDownSampler | None = None
        self._motion: MotionDetector | None = None
        self._stirrings = MotionHistory(0.0)
        self._still: deque[Frame] = deque(maxlen=STILL_FRAMES)
        self._discs: Discs = ()
        self._blind = np.zeros(SCORING.shape, bool)  # what arms have hidden ever since the last shot
        self._radius_mm: float | None = None
        self._last_s = -np.inf
        self._after_cut, self._refitted = True, False

    def feed(self, frame: Frame) -> Change | None:
        if frame.time_s - self._last_s < GLIMPSE_S:
            return None
        gap, self._last_s = frame.time_s - self._last_s > GAP_S, frame.time_s
        cut = self.board_tracker.update(frame) or gap
        if not (board := self.board_tracker.board):
            self._motion = None
            return None
        glimpse = self._glimpse(board, frame)
        if self._motion and not cut:
            lean = float(length(board.camera.lean(CENTRE)))
            disc_px2 = (np.pi + 2 * lean * USUAL_HEIGHT_RADII) * (
                (self._radius_mm or USUAL_DISC_RADIUS_MM) / GRID.mm_per_px
            ) ** 2
            activity = self._motion.see(glimpse, frame.time_s, disc_px2)
            leapt = self.board_tracker.moved_mm > LEAP_MM and (
                activity.stirring > UPHEAVAL or not self._stirrings.movers
            )
            if not leapt:
                self._stirrings.add(activity, frame.time_s)
                if activity.movers:
                    self._still.clear()
                else:
                    self._still.append(frame)
                return (
                    self._look(frame, self._motion, activity)
                    if self._is_time(frame.time_s, activity)
                    else None
                )
        self._motion, self._after_cut, self._stirrings = (
            MotionDetector(glimpse),
            True,
            MotionHistory(frame.time_s),
        )
        self._hole = HoleMonitor()
        return None

    def _glimpse(self, board: Calibration, frame: Frame) -> Array:
        luma, chroma, _ = frame.planes()
        if (
            not self._glimpser
            or board is not self._fitted
            or self._glimpser.layout != (luma.shape, chroma.shape)
        ):
            self._glimpser, self._fitted, self._refitted = TopDownSampler(board.view, frame), board, True
            self._still.clear()
        return self._glimpser(frame)

    def _is_time(self, time_s: float, activity: Activity) -> bool:
        stirred = self._stirrings
        if self._after_cut:
            return not activity.movers or time_s - stirred.since_s > 4 * SETTLE_S
        if stirred.movers:
            return (
                time_s - stirred.movers[-1].time_s >= SETTLE_S
                or time_s - stirred.movers[0].time_s > RESTLESS_S
            )
        hole_is_free = stirred.touched(CENTRE) and not cells_at(activity.reach, CENTRE)
        lingering = time_s - stirred.covered_since_s > LINGER_S and time_s - stirred.calm_since_s > SETTLE_S
        return bool(
            (
                time_s - stirred.resting_since_s >= SETTLE_S
                and (time_s - stirred.calm_since_s > GLIMPSE_S or not activity.reach[SCORING].any())
            )
            or (self._hole.occupied and hole_is_free and time_s - stirred.since_s > SETTLE_S)
            or (
                self._blind.any()
                and not (activity.arms & self._blind).any()
                and time_s - stirred.since_s > SETTLE_S
            )
            or lingering
        )

    def _look(self, frame: Frame, motion: MotionDetector, activity: Activity) -> Change:
        """Read the board, and compare it with what was known."""
        self.board_tracker.sharpen(frame)
        board, settings, stirred, cut = (
            self.board_tracker.board,
            self._settings,
            self._stirrings,
            self._after_cut,
        )
        assert board
        rgb = frame.rgb()
        if (
            self._still
            and self._still[0] is not frame
            and frame.time_s - stirred.calm_since_s > 2 * GLIMPSE_S
        ):
            rgb = cv2.addWeighted(self._still[0].rgb(), 0.5, rgb, 0.5, 0)
        measurements = measure_discs(
            rgb, board, settings.networks, PRESETS.get(settings.preset or ""), self._radius_mm
        )
        cover = OcclusionMask.of(measurements, activity)
        before = () if cut else realigned(self._discs, measurements) if self._refitted else self._discs
        position, arrival = self._read(
            rgb, cover, cover.disbelieved(None if cut else before, stirred.movers, motion), activity
        )
        hidden = cover.still_there(before, position.discs, motion)
        self._discs = (*(disc for disc in position.discs if not disc.in_hole), *hidden)
        gone, new = differences(before, self._discs)
        flight = None if cut else self._flight(gone, new, arrival)
        changed_mm = cover.seen_mm(np.vstack([places_mm((*gone, *new)), *[np.zeros(2)] * bool(arrival)]))
        cause: Cause = "shot" if flight else "hand"
        if cut or (not flight and len(changed_mm) and stirred.jumped(changed_mm)):
            cause = "cut"
        elif (
            not flight
            and len(changed_mm)
            and cells_at(self._blind, changed_mm).all()
            and (len(new) >= len(gone) or not stirred.movers)
        ):
            cause = "reveal"
        self._blind = cover.arms & SCORING & (stirred.near_travel() if flight else self._blind | cut)
        # Whatever has lingered becomes part of the settled picture, unless the network sees a hand in it.
        lingered = frame.time_s - stirred.covered_since_s > LINGER_S
        motion.settle((cover.hands | cover.round(hidden) | (activity.reach & (not lingered))) & (not cut))
        self._stirrings, self._after_cut, self._refitted = MotionHistory(frame.time_s), False, False
        self._learn(cover, position.discs, motion)
        discs = (*position.discs, *hidden)
        sides = tuple(side for side in self.roster.known if any(disc.colour == side.colour for disc in discs))
        measurements = replace(measurements, hidden_mm=POINTS_MM[::2, ::2][self._blind[::2, ::2]])
        position = Position(discs, sides, False, False, position.maybe_discs_mm, np.zeros((0, 2)))
        settled = Settled(
            round(frame.time_s, 2),
            ScoredPosition(measurements, position, board.view, settings.preset, settings.line_rule),
            rgb,
        )
        return Change(cause, settled, flight, arrival if cause in ("shot", "reveal") else None)

    def _read(
        self, rgb: Array, cover: OcclusionMask, disbelieved: Array, activity: Activity
    ) -> tuple[Position, Arrival | None]:
        """The discs in view, and a disc that has just dropped into the hole."""
        measurements, stirred, was_occupied = cover.measurements, self._stirrings, self._hole.occupied
        resting = (disc_log_odds(measurements) > 0) & (
            length(measurements.discs.xy_mm) > POSITION_OPTIONS.leaning_radii * measurements.discs.radius_mm
        )
        in_play = not self._after_cut and (stirred.has_travel() or bool(cells_at(self._blind, CENTRE)))
        arrived_s = (
            stirred.last_at_hole_s(measurements.discs.xy_mm[resting], measurements) if in_play else None
        )
        handled, odds = stirred.touched(CENTRE), -SURE_ODDS
        if not cells_at(cover.arms if in_play else cover.arms | activity.reach, CENTRE):
            accounted = int(np.count_nonzero(resting & ~disbelieved)) > len(self._discs)
            now = Circumstances(in_play, arrived_s is not None, accounted, handled)
            odds = self._hole.judge(rgb, measurements, resting, self.roster.full_set, now)
        position = judge_position(
            measurements,
            self._settings.side_count,
            self.roster.known,
            sunk_log_odds=odds,
            ruled_out=disbelieved,
        )
        position = self.roster.enrol(position)
        sunk = next((disc for disc in position.discs if disc.in_hole), None)
        if not sunk or (was_occupied and not (handled and arrived_s is not None)):
            return position, None
        time_s = arrived_s or stirred.nearest_hole_s()
        return position, Arrival(
            round(time_s, 2), sunk.colour, odds >= SURE_ODDS and not sunk.alternative_colour
        )

    def _flight(self, gone: Discs, new: Discs, arrival: Arrival | None) -> Flight | None:
        gains = Counter([disc.colour for disc in new] + ([arrival.colour] if arrival else []))
        gained = bool(gains - Counter(disc.colour for disc in gone))
        looks = {colour: look for colour, look in self.roster.looks.items() if colour in self.roster.likely}
        return self._stirrings.flight(places_mm(gone), gained=gained, changed=bool(gone or new), looks=looks)

    def _learn(self, cover: OcclusionMask, seen: Discs, motion: MotionDetector) -> None:
        """Keep the discs' size, and how each side looks in a glimpse."""
        radius_mm = cover.measurements.discs.radius_mm
        for disc in (disc for disc in seen if not (disc.doubtful or disc.alternative_colour)):
            if not disc.in_hole:
                self._radius_mm = 0.9 * (self._radius_mm or radius_mm) + 0.1 * radius_mm
            if not disc.in_hole or disc.colour not in self.roster.looks:
                self.roster.looks[disc.colour] = cells_at(
                    motion.latest.transpose(1, 2, 0), cover.seen_mm(disc.xy_mm)
                )
