"""Frames in, observations out: follow the board, notice gaps, and measure the discs when they settle."""

from dataclasses import replace

import cv2
import numpy as np

from vision_scorer.calibration.geometry import Array, length
from vision_scorer.calibration.hints import Hint
from vision_scorer.discs.measurement import USUAL_DISC_RADIUS_MM, USUAL_HEIGHT_RADII
from vision_scorer.images.frames import Frame
from vision_scorer.scoring.settings import Settings
from vision_scorer.tracking.board_tracker import BoardTracker, TrackedView
from vision_scorer.tracking.gap_detector import STUTTER_S, GapDetector
from vision_scorer.tracking.grid import GRID, NO_CELLS, SCORING, grown, values_at
from vision_scorer.tracking.light import surface_rgb
from vision_scorer.tracking.motion import FrameMotion, MotionDetector, scoring_share
from vision_scorer.tracking.motion_history import MotionHistory
from vision_scorer.tracking.observations import (
    Gap,
    GapReason,
    Idle,
    Observation,
    OtherBoards,
    SettledPosition,
)
from vision_scorer.tracking.position_tracker import CENTRE_MM, PositionTracker, SettledFrame

# When the board is measured and when it counts as unseen.
MIN_FRAME_INTERVAL_S = 0.05  # closer frames are skipped: a hard shot still shows in three
QUIET_INTERVAL_S = 0.3  # a picture that seems the same as the last is examined only this often
SETTLE_S = 0.25  # discs are at rest when nothing has moved by itself for this long
MAX_WAIT_S = 5.0  # no shot lasts this long, even slowed, so the board is measured anyway
MAX_HAND_WAIT_S = 1.0  # after a hand has moved a disc, for the arms to stop or leave
MIN_STILL_TO_AVERAGE_S = 0.1  # two frames are averaged against noise when both are still
LINGER_S = 1.0  # a patch that has kept still this long may be light, or an arm that has left
MIN_LINGER_DISCS = 2.0  # its area
LINGER_CHECK_S = 0.5
MIN_REVEAL_SHARE = 0.7  # of what was hidden must come into view, for it to be measured again
# After a gap the picture may still be fading in. It is steady when this little moves or brightens.
STEADY_SHARE = 0.03
STEADY_GAIN = 0.015
MAX_WAIT_AFTER_GAP_S = 1.2
COVERED_SHARE = 0.55  # of the scoring area: more than arms cover, so a title or a body does
FADE_S = 0.4  # motion this soon before the board is lost is the next picture showing through
DAMAGED_SHARE = 0.03  # changed, and neither discs nor an arm: wait for a sound picture
MIN_COVERED_S = 0.5
MAX_COVERED_S = 6.0  # after this the picture is taken as a new view
IDLE_INTERVAL_S = 1.0
MAX_WAIT_FOR_COLOUR_S = 20.0  # a new view that stays grey for longer is of a grey board


class Observer:
    """Turns frames into observations. It runs the disc network only when something has happened."""

    def __init__(self, settings: Settings, hint: Hint | None = None) -> None:
        self._board_tracker = BoardTracker(settings.networks, settings.profile, hint)
        self._gaps, self._positions = GapDetector(), PositionTracker(settings)
        self.board_in_view = False
        self.picture: Array | None = None  # that the last position was measured in
        self._view: TrackedView | None = None
        self._detector: MotionDetector | None = None
        self._is_new_view = True  # it has had no position yet
        self._last_frame: Frame | None = None
        self._seen_s: float | None = None  # when the board last showed
        self._unseen_reason: GapReason | None = "start"  # why it has not since
        self._gap_ended_s: float | None = None  # of a gap that no position has followed yet
        self._examined_s = self._differed_s = self._reported_s = self._linger_checked_s = 0.0
        self._longest_step_s = 0.0
        self._calm_s = -np.inf  # when the picture was last in no transition
        self._gain = 1.0
        self._history = MotionHistory(0.0)
        self._moved_s = np.zeros(SCORING.shape)  # when each cell last changed from one frame to the next
        self._checked = NO_CELLS  # what looked bare at the last position, and yet was part of an arm

    def feed(self, frame: Frame) -> list[Observation]:
        """Take the next frame, and return what it showed. Raises BadOptionError for a bad hint."""
        previous, time_s = self._last_frame, frame.time_s
        if previous and time_s - previous.time_s < MIN_FRAME_INTERVAL_S:
            return []
        self._last_frame, detected_gap = frame, self._gaps.update(frame)
        self._calm_s = self._calm_s if self._gaps.is_in_transition else time_s
        if not detected_gap and self._may_skip(time_s):
            return []
        examined_s, self._examined_s = self._examined_s, time_s
        view = self._board_tracker.update(frame, is_in_transition=self._gaps.is_in_transition)
        self.board_in_view = view is not None
        if not view:
            self._lose_sight("no_board")
            return []
        observations: list[Observation] = []
        if view is not self._view or self._has_stayed_covered(time_s):
            if self._is_waiting_for_colour(view, frame):
                self._lose_sight("cut")
                return []
            self._start_view(view, frame)
            return [OtherBoards(round(time_s, 2), view.other_boards)] if view.other_boards else []
        assert self._detector and previous
        motion = self._detector.detect(view.top_down(frame), time_s, self._disc_area_px2(view))
        if self._is_covered(motion):
            self._lose_sight("covered")
            return []
        if gap := self._gap(time_s, detected_gap):
            observations.append(gap)
        if self._gap_ended_s is not None and (
            self._is_dissolving(time_s, view) or motion.moving_share > STEADY_SHARE
        ):
            motion = replace(motion, blobs=())
        if self._history.does_hand_reach_hole(motion) and examined_s == previous.time_s and not observations:
            # The frame before was the last to show whether a disc went in.
            return [self._observe(previous, previous, view, self._detector.step_back())]
        self._record(motion, time_s, time_s - previous.time_s)
        if self._is_due(time_s, motion, view):
            observations.append(self._observe(frame, previous, view, motion))
        elif self._is_new_view:
            self._detector.update_background(NO_CELLS)
        elif time_s - self._reported_s > IDLE_INTERVAL_S and not self._history.blobs:
            observations.append(Idle(round(time_s, 2)))
        self._reported_s = time_s if observations else self._reported_s
        return observations

    def _may_skip(self, time_s: float) -> bool:
        """Whether the picture is as it was a moment ago, with nothing waiting to be measured."""
        history = self._history
        is_waiting = history.blobs or history.free_change_since_s < np.inf or self._gap_ended_s is not None
        is_recent = time_s - self._examined_s < QUIET_INTERVAL_S
        return self._gaps.is_quiet and is_recent and not (is_waiting or self._unseen_reason)

    def _is_waiting_for_colour(self, view: TrackedView, frame: Frame) -> bool:
        """Whether a view would start in a picture that has lost its colour, and so learn false ones."""
        is_recent = frame.time_s - (self._seen_s or 0.0) < MAX_WAIT_FOR_COLOUR_S
        return bool(self._detector and is_recent and self._detector.light.lacks_colour(view.top_down(frame)))

    def _start_view(self, view: TrackedView, frame: Frame) -> None:
        """Drop everything that compares one frame with another. A shot that was under way is kept."""
        yuv = view.top_down(frame)
        self._view, self._detector = view, MotionDetector(yuv, view.sampler.stored_rows)
        self._is_new_view = True
        self._lose_sight("cut")
        self._positions.start_view()

    def _lose_sight(self, reason: GapReason) -> None:
        if self._unseen_reason is None and self._seen_s is not None:
            self._history.forget_blobs(since_s=self._seen_s - FADE_S)
        self._unseen_reason = self._unseen_reason or reason

    def _disc_area_px2(self, view: TrackedView) -> float:
        """The area on the grid of a disc's top and of the side that the camera sees."""
        lean = float(length(view.camera.lean(CENTRE_MM)))
        radius_px = (self._positions.radius_mm or USUAL_DISC_RADIUS_MM) / GRID.mm_per_px
        return (np.pi + 2 * lean * USUAL_HEIGHT_RADII) * radius_px**2

    def _is_covered(self, motion: FrameMotion) -> bool:
        assert self._detector
        if self._is_new_view:
            return False
        cannot_tell_sides = (
            self._detector.light.has_lost_colour and not self._positions.sides.knows_every_side
        )
        return cannot_tell_sides or scoring_share(motion.arms) > COVERED_SHARE

    def _is_dissolving(self, time_s: float, view: TrackedView) -> bool:
        """Whether much of the picture has lately begun to change, though the camera is still."""
        is_new = time_s - self._calm_s < MAX_WAIT_AFTER_GAP_S  # flickering lamps never stop
        return self._gaps.is_in_transition and is_new and time_s - view.key_frame.moved_s > SETTLE_S

    def _has_stayed_covered(self, time_s: float) -> bool:
        is_long = time_s - (self._seen_s or 0.0) > MAX_COVERED_S
        return self._unseen_reason == "covered" and is_long and not self._is_new_view

    def _gap(self, time_s: float, detected_gap: Gap | None) -> Gap | None:
        """The gap that ends as this frame shows the board, if there is one."""
        reason, seen_s, self._unseen_reason, self._seen_s = self._unseen_reason, self._seen_s, None, time_s
        start_s = time_s if seen_s is None else seen_s
        is_brief = time_s - start_s < MIN_COVERED_S and not self._is_new_view
        if reason and not is_brief:
            self._gap_ended_s = time_s
            return Gap(round(start_s, 2), round(time_s, 2), reason)
        if detected_gap and detected_gap.reason == "no_frames":
            self._gap_ended_s = time_s
        elif detected_gap and self._history.was_launched_at(detected_gap.time_s):
            return None  # a flick is as sudden as a cut
        return detected_gap

    def _record(self, motion: FrameMotion, time_s: float, interval_s: float) -> None:
        # A long run of repeated frames is a still scene, and a short one is a stutter.
        since_differed_s = time_s - self._differed_s
        is_stutter = bool(self._history.blobs) and since_differed_s < STUTTER_S
        step_s = since_differed_s if is_stutter else min(interval_s, STUTTER_S)
        if not self._gaps.is_repeat or motion.blobs:
            self._differed_s = time_s
        self._longest_step_s = max(self._longest_step_s, min(interval_s, STUTTER_S))
        self._history.add(motion, time_s, step_s)
        self._moved_s[motion.moving] = time_s

    def _is_due(self, time_s: float, motion: FrameMotion, view: TrackedView) -> bool:
        """Whether to measure the discs in this frame."""
        assert self._detector
        history = self._history
        gain = float(self._detector.light.gains_rgb.mean())
        last_gain = 1.0 if self._is_new_view else self._gain
        self._gain = gain
        if history.blobs:
            has_only_repeated = self._differed_s <= history.blob_seen_s == history.moved_s
            wait_s = STUTTER_S if has_only_repeated else SETTLE_S
            has_stopped = time_s - history.moved_s >= wait_s or history.is_hand_arriving(motion)
            is_damaged = scoring_share(motion.arms & ~motion.reaching) > DAMAGED_SHARE
            if (is_damaged or not has_stopped) and time_s - history.blobs[0].time_s < MAX_WAIT_S:
                return False
            if history.tracks:
                return True
            if not motion.blobs:
                history.forget_blobs()
        if self._gap_ended_s is not None:
            is_steady = motion.moving_share < STEADY_SHARE and abs(gain - last_gain) < STEADY_GAIN
            is_steady = is_steady and not self._is_dissolving(time_s, view)
            return is_steady or time_s - self._gap_ended_s > MAX_WAIT_AFTER_GAP_S
        if time_s - history.start_s < SETTLE_S or motion.blobs or self._is_dissolving(time_s, view):
            return False
        return (
            self._has_changed(time_s, motion)
            or self._is_uncovered(motion)
            or self._has_lingered(time_s, motion, view)
        )

    def _has_changed(self, time_s: float, motion: FrameMotion) -> bool:
        """Whether discs have come or gone with no travel seen, and the arms have stopped or left."""
        history = self._history
        changed_for_s = time_s - history.free_change_since_s
        return changed_for_s >= SETTLE_S and (
            time_s - history.still_since_s > MIN_FRAME_INTERVAL_S
            or changed_for_s > MAX_HAND_WAIT_S
            or not motion.arms_and_shadows[SCORING].any()
        )

    def _is_uncovered(self, motion: FrameMotion) -> bool:
        """Whether an arm has left a full hole, or a place where a disc may have stopped."""
        positions, history = self._positions, self._history
        if (
            positions.may_hold_twenty
            and history.was_under_arm(CENTRE_MM)
            and not values_at(motion.reaching, CENTRE_MM)
        ):
            return True
        if not positions.occluded.any():
            return False
        moved = self._moved_s[positions.occluded] > history.start_s
        share = MIN_REVEAL_SHARE
        return bool(moved.mean() > 1 - share and 1 - motion.arms[positions.occluded].mean() > share)

    def _has_lingered(self, time_s: float, motion: FrameMotion, view: TrackedView) -> bool:
        """Whether a large patch has kept still that is bare surface, or is attached to no arm.

        A disc's place that is bare counts too: in a shadow, its going is not seen as a change.
        """
        assert self._detector
        if time_s - self._linger_checked_s < LINGER_CHECK_S or motion.arms_and_shadows is NO_CELLS:
            return False
        self._linger_checked_s = time_s
        bare, still = self._detector.bare_cells(), self._still_cells(time_s)
        if values_at(bare & still & motion.arms_and_shadows, self._positions.showing_mm).any():
            return True
        suspect = motion.arms & (bare | ~motion.reaching) & still & SCORING & ~self._checked
        # The mask of the arms has a margin of two cells, which is bare too.
        cores = cv2.erode(suspect.view(np.uint8), None, iterations=2)  # type: ignore[call-overload]
        return cv2.countNonZero(cores) > MIN_LINGER_DISCS * self._disc_area_px2(view) / 4

    def _still_cells(self, time_s: float) -> Array:
        return ~grown(time_s - self._moved_s < LINGER_S, 1)

    def _observe(
        self, frame: Frame, previous: Frame, view: TrackedView, motion: FrameMotion
    ) -> SettledPosition:
        """Measure the discs, take the frame as the background, and start a new motion history."""
        assert self._detector
        history, time_s, rgb = self._history, frame.time_s, frame.rgb()
        is_still = time_s - history.still_since_s > MIN_STILL_TO_AVERAGE_S
        if (
            is_still
            and previous.time_s > max(view.key_frame.moved_s, history.blob_seen_s)
            and previous.size == frame.size
        ):
            rgb = cv2.addWeighted(previous.rgb(), 0.5, rgb, 0.5, 0)
        board = self._board_tracker.measure(frame, rgb)
        yuv = view.top_down(frame)
        if self._is_new_view:  # the first measurement turns the board upright
            self._detector = MotionDetector(yuv, view.sampler.stored_rows)
            motion = FrameMotion(NO_CELLS)
        settled = SettledFrame(
            time_s=time_s,
            view=view.number,
            rgb=rgb,
            surface_rgb=surface_rgb(yuv),
            board=board,
            detector=self._detector,
            motion=motion,
            history=history,
            still=self._still_cells(time_s),
            frame_step_s=max(self._longest_step_s, history.frame_step_s),
            after_gap=self._gap_ended_s is not None,
        )
        position, foreground = self._positions.update(settled)
        self._checked = foreground & self._detector.bare_cells()
        self._detector.update_background(foreground, yuv)
        self._history, self.picture = MotionHistory(time_s), rgb
        self._is_new_view, self._gap_ended_s, self._longest_step_s, self._gain = False, None, 0.0, 1.0
        return position
