"""Settled frames in, positions out: detect the discs, and compare them with the position before."""

from copy import deepcopy
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision_scorer.calibration.board import Calibration
from vision_scorer.calibration.board_spelling import given_radius_mm
from vision_scorer.calibration.geometry import Array, length
from vision_scorer.discs.hole_measurement import SUNK_TOP_HEIGHTS
from vision_scorer.discs.measurement import Measurements, measure_discs
from vision_scorer.discs.position import LEANING_RADII, DetectedDisc, Position, centres_mm, judge_position
from vision_scorer.results import Point
from vision_scorer.scoring.scored_position import ScoredPosition
from vision_scorer.scoring.settings import Settings
from vision_scorer.tracking.grid import NO_CELLS, POINTS_MM, SCORING, values_at
from vision_scorer.tracking.hole_monitor import SURE_ODDS, HoleActivity, HoleMonitor
from vision_scorer.tracking.motion import FrameMotion, MotionDetector
from vision_scorer.tracking.motion_history import MotionHistory
from vision_scorer.tracking.observations import (
    HOLE_MM,
    Discs,
    HoleEntry,
    ScoredDiscs,
    SeenDisc,
    SettledPosition,
    unmatched_discs,
)
from vision_scorer.tracking.occlusion import (
    MASK_RADII,
    MIN_CLEAR_ODDS,
    STAYED_MM,
    DetectedDiscs,
    OcclusionMask,
)
from vision_scorer.tracking.side_tracker import SideTracker

CENTRE_MM = np.array(HOLE_MM)

# How measurements are joined up from one position to the next.
RADIUS_LEARNING_RATE = 0.1  # the discs' size is constant, so it is averaged over many
TINT_LEARNING_RATE = 0.1  # the light's colour is followed this slowly, and a jump in it undone
MIN_TINT = 0.03
TINT_BLACK_LEVELS = 12.0
PALEST_CLEAR_LIGHTNESS = 65.0  # in L*: darker discs show even on a bleached board
DOUBTFUL_LOG_ODDS = 0.75  # given for a disc that is hard to make out
CLEAR_LOG_ODDS = 4.0  # and for any other
HIDDEN_ARRIVAL_LOG_ODDS = 0.5  # a disc was last seen at the hole, and a hand has covered it since
MIN_ENTRY_LOG_ODDS = -2.0  # a weaker sign of a sunk disc is not reported
# Players bring other discs only to a bare board: one cleared of this many by hand, or bare this long.
CLEARED_DISCS = 2
BARE_S = 15.0


@dataclass(frozen=True, eq=False)
class SettledFrame:
    """A frame in which the discs are at rest, and how it came about."""

    time_s: float
    view: int
    rgb: Array
    surface_rgb: Array
    board: Calibration
    detector: MotionDetector
    motion: FrameMotion
    history: MotionHistory
    still: Array  # a mask of the cells that have not changed for a while
    frame_step_s: float
    after_gap: bool


def _may_be_sunk(measurements: Measurements) -> Array:
    """For each candidate, whether a sunk disc would be fitted there. Being lower, it seems nearer."""
    discs, camera = measurements.discs, measurements.board.camera
    lowest_mm = camera.beneath(camera.seen_at(CENTRE_MM, SUNK_TOP_HEIGHTS * discs.height_mm), discs.height_mm)
    places_mm = np.array([[0], [0.5], [1]]) * lowest_mm
    gaps_mm = length(discs.xy_mm[:, None] - places_mm).min(axis=1)
    return gaps_mm < LEANING_RADII * discs.radius_mm


class PositionTracker:
    """Remembers the discs, the hole and the sides' colours from one settled frame to the next."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        saved_sides = settings.profile.side_colours if settings.profile else ()
        self.sides = SideTracker(settings.side_count, saved_sides)
        self.radius_mm = given_radius_mm(settings.preset)
        self._last: SettledPosition | None = None
        self._most_since_flick = 0
        self._before_view: tuple[SideTracker, float | None] | None = None  # until a disc is flicked in it
        self.start_view()

    @property
    def may_hold_twenty(self) -> bool:
        """Whether the hole was full at the last position, or may have been."""
        return self.hole.occupied or bool(self._last and self._last.hole_entry)

    def start_view(self) -> None:
        """Drop everything that holds only for one camera.

        What was learned from a view that showed no play is dropped too: it may be a logo, or another table.
        """
        if self._before_view:
            self.sides, self.radius_mm = self._before_view
        self._before_view = deepcopy(self.sides), self.radius_mm
        self.sides.start_view()
        self.hole = HoleMonitor(self._settings.networks.hole)
        self.occluded = NO_CELLS  # what arms have hidden ever since discs moved near it
        self._discs: DetectedDiscs | None = None  # on the surface
        self.showing_mm = np.zeros((0, 2))  # where they appear, but for any whose place looks bare
        self._marks_mm = np.zeros((0, 2))  # where something came to rest, and no disc was found
        self._ornaments_mm = np.zeros((0, 2))  # what looked a little like a disc before any was in play
        self._usual_surface_rgb: Array | None = None

    def update(self, frame: SettledFrame) -> tuple[SettledPosition, Array]:
        """The position, and a mask of the cells that must not become background."""
        settings, history, known = self._settings, frame.history, self._discs
        rgb = self._without_tint(frame)
        measurements = measure_discs(
            rgb, frame.board, settings.networks, settings.known_board, self.radius_mm
        )
        bare = frame.detector.bare_cells()
        occlusion = OcclusionMask(measurements, frame.motion, frame.still, bare)
        if known is None and not (self._last and self._last.discs):
            self._ornaments_mm = occlusion.faint_mm()
        rejected = occlusion.rejected(known, history.slid_mm(), frame.detector, self._ornaments_mm)
        self._allow_new_colours(frame)
        visible, entry = self._detect_visible(rgb, frame, occlusion, rejected)
        on_surface = tuple(disc for disc in visible.discs if not disc.in_hole)
        hidden = occlusion.hidden_discs(known or (), on_surface, frame.detector)
        self._discs = (*on_surface, *hidden)
        apparent_mm = measurements.apparent_mm(centres_mm(self._discs))
        self.showing_mm = apparent_mm[~values_at(bare, apparent_mm)]
        frame.detector.in_play = SCORING | occlusion.disc_mask(self._discs, MASK_RADII)
        is_disc_lost = known is not None and len(self._discs) <= len(known) and not entry
        ends = history.track_ends() if is_disc_lost and not frame.detector.light.has_lost_colour else NO_CELLS
        marks_mm = (
            self._marks_mm if self._discs or history.tracks else self._marks_mm[:0]
        )  # cleared with them
        self._marks_mm = occlusion.unexplained_mm(
            marks_mm, (*(known or ()), *visible.discs), frame.detector, ends
        )
        was_occluded = self.occluded
        self.occluded = occlusion.arms & SCORING & (was_occluded | history.stopping_area() | frame.after_gap)
        position = self._observation(
            frame, measurements, visible, was_occluded, self._last if known else None
        )
        self._last = replace(position, hole_entry=entry)
        if position.movement and position.movement.flick_log_odds > 0:
            self._most_since_flick, self._before_view = 0, None
        self._most_since_flick = max(self._most_since_flick, len(position.discs))
        if not frame.detector.light.has_lost_colour:
            self._learn_appearance(measurements, visible.discs, frame.detector)
        return self._last, occlusion.foreground(on_surface, hidden)

    def _without_tint(self, frame: SettledFrame) -> Array:
        """The picture with any recent jump in its white balance undone."""
        if frame.detector.light.has_lost_colour:
            return frame.rgb
        now = frame.surface_rgb + TINT_BLACK_LEVELS
        usual = now if self._usual_surface_rgb is None else self._usual_surface_rgb
        self._usual_surface_rgb = usual + TINT_LEARNING_RATE * (now - usual)
        gains = usual / now * now.sum() / usual.sum()
        return frame.rgb if np.abs(gains - 1).max() < MIN_TINT else cv2.transform(frame.rgb, np.diag(gains))

    def _allow_new_colours(self, frame: SettledFrame) -> None:
        last, was_cleared = self._last, self._most_since_flick >= CLEARED_DISCS
        if last and not last.discs and (was_cleared or frame.time_s - last.time_s > BARE_S):
            self.sides.allow_new_colours()

    def _detect_visible(
        self, rgb: Array, frame: SettledFrame, occlusion: OcclusionMask, rejected: Array
    ) -> tuple[Position, HoleEntry | None]:
        """The discs in view, and a disc that may just have dropped into the hole."""
        measurements, history = occlusion.measurements, frame.history
        xy_mm, was_occupied = measurements.discs.xy_mm, self.hole.occupied
        may_be_sunk = _may_be_sunk(measurements)
        on_surface = (measurements.log_odds > 0) & ~may_be_sunk
        handled = bool(history.was_under_arm(CENTRE_MM))
        may_have_changed = self._discs is not None and (frame.after_gap or not handled)
        in_play = bool(history.tracks or may_have_changed or values_at(self.occluded, CENTRE_MM))
        arrived_s = history.vanished_at_hole_s(xy_mm[on_surface], measurements) if history.tracks else None
        activity = HoleActivity(
            in_play=in_play,
            disc_arrived=arrived_s is not None,
            surface_gained_disc=self._discs is not None
            and not frame.after_gap
            and int(np.count_nonzero(on_surface & ~rejected)) > len(self._discs),
            discs_kept_clear=not (frame.after_gap or handled) and history.kept_clear_of_hole(),
            has_lost_colour=frame.detector.light.has_lost_colour,
            handled=handled or frame.after_gap,
        )
        covering = occlusion.arms if history.tracks else occlusion.arms | frame.motion.reaching
        is_covered = bool(values_at(covering, CENTRE_MM))
        odds = -SURE_ODDS
        if not is_covered:
            odds = self.hole.update(rgb, measurements, on_surface, activity)
        is_hole_itself = (measurements.log_odds < MIN_CLEAR_ODDS) | (self._discs is None)
        position = self._with_sides(
            frame, measurements, odds, rejected | (may_be_sunk & (is_hole_itself | (odds > 0)))
        )
        if is_covered and activity.disc_arrived and not activity.surface_gained_disc:
            odds = HIDDEN_ARRIVAL_LOG_ODDS
        is_new = not was_occupied or activity.disc_arrived  # so the last has gone, if only in an edit
        if not is_new or odds <= MIN_ENTRY_LOG_ODDS:
            return position, None
        sunk = next((disc for disc in position.discs if disc.in_hole), None)
        time_s = arrived_s or history.nearest_hole_s() or min(history.free_change_since_s, frame.time_s)
        colours = (sunk.colour, sunk.alternative_colour) if sunk else (None, None)
        return position, HoleEntry(round(time_s, 2), round(odds, 1), *colours)

    def _with_sides(
        self, frame: SettledFrame, measurements: Measurements, sunk_log_odds: float, rejected: Array
    ) -> Position:
        position = judge_position(
            measurements,
            self._settings.side_count,
            self.sides.known,
            sunk_log_odds=sunk_log_odds,
            ruled_out=rejected,
        )
        if frame.detector.light.has_lost_colour:
            levels = frame.detector.yuv_at(measurements.apparent_mm(centres_mm(position.discs)))[:, 0]
            position = self.sides.by_brightness(position, levels.tolist())
        else:
            position = self.sides.update(position)
            self.sides.words.check(self.sides.all_sides or (), measurements.lighting)
        return replace(position, discs=tuple(map(self._with_known_colour, position.discs)))

    def _with_known_colour(self, disc: DetectedDisc) -> DetectedDisc:
        """A disc of unclear colour that has not moved keeps the colour that was clear before."""
        for known in self._discs or () if disc.alternative_colour else ():
            if length(known.xy_mm - disc.xy_mm) < STAYED_MM and not known.alternative_colour:
                return replace(disc, colour=known.colour, alternative_colour=None)
        return disc

    def _learn_appearance(
        self, measurements: Measurements, visible: DetectedDiscs, detector: MotionDetector
    ) -> None:
        """Update the discs' radius, and each side's colour on the grid, from the discs not in doubt."""
        radius_mm, rate = measurements.discs.radius_mm, RADIUS_LEARNING_RATE
        for disc in (disc for disc in visible if not (disc.doubtful or disc.alternative_colour)):
            if not disc.in_hole:
                self.radius_mm = (1 - rate) * (self.radius_mm or radius_mm) + rate * radius_mm
            if not disc.in_hole or disc.colour not in self.sides.yuv:
                self.sides.yuv[disc.colour] = detector.yuv_at(measurements.apparent_mm(disc.xy_mm))

    def _observation(
        self,
        frame: SettledFrame,
        measurements: Measurements,
        visible: Position,
        was_occluded: Array,
        last: SettledPosition | None,
    ) -> SettledPosition:
        """The position as plain data. `last` is the one before, if it had discs in this view."""
        history = frame.history
        scored = self._scored(measurements, np.vstack([visible.maybe_discs_mm, self._marks_mm]))
        discs = tuple(self._seen(disc, scored) for disc in scored.position.discs)
        before: Discs = last.discs if last else ()
        was_occupied = bool(last and last.hole_occupied)
        gone, new = unmatched_discs(before, discs)

        def apparent_mm(places_mm: list[Point]) -> Array:
            return measurements.apparent_mm(np.array(places_mm).reshape(-1, 2))

        places_mm = [disc.xy_mm for disc in (*gone, *new)]
        seen_mm = np.vstack([apparent_mm(places_mm), CENTRE_MM])
        handled, revealed = (
            tuple(place for place, is_so in zip([*places_mm, HOLE_MM], flags, strict=True) if is_so)
            for flags in (history.was_under_arm(seen_mm), values_at(was_occluded, seen_mm))
        )
        side_yuv = {
            colour: yuv for colour, yuv in self.sides.yuv.items() if colour in self.sides.likely_colours
        }
        scored_discs, disc_warnings = scored.discs
        warnings = (*disc_warnings, *scored.place_warnings())
        return SettledPosition(
            time_s=round(frame.time_s, 2),
            view=frame.view,
            discs=discs,
            sides=self.sides.likely_colours,
            inner_ring_mm=round(float(frame.board.rings.radii_mm[0]), 2),
            disc_radius_mm=round(scored.radius_mm, 2),
            scored=ScoredDiscs(
                (frame.rgb.shape[1], frame.rgb.shape[0]), scored_discs, scored.board(), warnings
            ),
            previous_s=self._last.time_s if self._last else None,
            changed_s=round(min(history.free_change_since_s, frame.time_s), 2),
            frame_step_s=round(frame.frame_step_s, 2),
            movement=history.movement(
                apparent_mm([*(disc.xy_mm for disc in gone), *[HOLE_MM] * was_occupied]),
                side_yuv,
                measurements,
            ),
            hole_occupied=any(disc.in_hole for disc in visible.discs),
            handled_mm=handled,
            revealed_mm=revealed,
            hidden_cells=len(scored.measurements.hidden_mm),
            hand_cells=len(measurements.occluded_mm),
        )

    def _scored(self, measurements: Measurements, maybe_discs_mm: Array) -> ScoredPosition:
        discs, settings = self._discs or (), self._settings
        sides = tuple(side for side in self.sides.known if side.colour in {disc.colour for disc in discs})
        surface = Position(
            discs, sides, False, -np.inf, maybe_discs_mm, np.zeros((0, 2)), self.sides.words.others
        )
        # Every other cell each way, which is about the spacing of the disc network's cells.
        measurements = replace(measurements, hidden_mm=POINTS_MM[::2, ::2][self.occluded[::2, ::2]])
        playing = self.sides.all_sides
        if playing and max(side.lab[0] for side in playing) < PALEST_CLEAR_LIGHTNESS:
            measurements = replace(measurements, overexposed_share=0.0)
        return ScoredPosition(
            measurements, surface, measurements.board.view, settings.preset, settings.line_rule
        )

    def _seen(self, disc: DetectedDisc, scored: ScoredPosition) -> SeenDisc:
        x_mm, y_mm = disc.xy_mm.tolist()
        return SeenDisc(
            (round(x_mm, 2), round(y_mm, 2)),
            round(disc.sigma_mm, 2),
            disc.colour,
            scored.call(disc.xy_mm, disc.sigma_mm)[0].options,
            DOUBTFUL_LOG_ODDS if disc.doubtful else CLEAR_LOG_ODDS,
            disc.alternative_colour,
        )
