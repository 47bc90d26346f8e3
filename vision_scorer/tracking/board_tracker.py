"""Frames in, the board's place out: track it through bumps, pans and zooms, and find it after a cut."""

from dataclasses import dataclass, replace
from itertools import count

import cv2
import numpy as np

from vision_scorer.calibration.board import PLACES, Calibration, measure_board
from vision_scorer.calibration.camera import Camera, locate_camera
from vision_scorer.calibration.geometry import Array, length
from vision_scorer.calibration.guided import find_board_again
from vision_scorer.calibration.hints import Hint
from vision_scorer.calibration.networks import BoardNetworks
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.calibration.rings import Rings, coverage, refine_rings
from vision_scorer.calibration.view import BoardView, CameraImage, Lens
from vision_scorer.images.frames import Frame
from vision_scorer.scoring.locate import (
    MIN_PICTURE_PX,
    SAVED_COVERAGE,
    WorkingImage,
    check_hint,
    find_saved,
    is_weak,
    search_for_board,
)
from vision_scorer.scoring.profile import Profile
from vision_scorer.tracking.camera_motion import KeyFrame
from vision_scorer.tracking.grid import TopDownSampler, as_8_bit

THUMBNAIL_SIZE = (32, 18)  # enough to see whether a picture has changed
THUMBNAIL_STRIDE_PX = 8

# When a new fit of the rings is accepted, and how often a lost board is searched for.
REFIT_REACH_STEPS = 8  # the flow leaves the rings within a line's width or two
MIN_COVERAGE_RATIO = 0.6  # of the lines that were first seen; with less, arms hide too many to fit
WHOLE_COVERAGE = 0.95  # of the three lines
MIN_CREEP_MM = 0.5  # two fits of a board that has not moved differ by less than this
STILL_REFIT_INTERVAL_S = 8.0  # a camera that creeps by less than the probes notice is that slow
REMEMBERED_VIEWS = 4  # a broadcast goes back and forth between a few cameras
RETRY_INTERVAL_S = 0.1  # with no board in view, the remembered views are cheap to try often
MAX_TRANSITION_S = 1.0  # a dissolve is over by then, so this is a moving camera
SEARCH_INTERVAL_S = 0.5  # a search costs many frames' time
STILL_SEARCH_INTERVAL_S = 8.0  # a picture that has hardly changed is in the end searched this rarely
UNCHANGED_LEVELS = 3.0  # a title card that changes by less, or a blank one, is not searched
# With this share of the picture within these levels of how it was, the camera still shows the same hall.
SAME_SCENE_SHARE = 0.5
SAME_SCENE_LEVELS = 8.0


@dataclass(eq=False)
class TrackedView:
    """The board from one camera. `rings` and `sampler` are as in the key frame."""

    number: int
    rings: Rings
    camera: Camera
    key_frame: KeyFrame
    sampler: TopDownSampler
    other_boards: int
    fitted_s: float = -np.inf  # when its lines were last checked
    measured: Calibration | None = None  # made at the first steady frame

    @property
    def current_rings(self) -> Rings:
        view = self.rings.view
        return replace(
            self.rings, view=BoardView(self.key_frame.camera_move @ view.board_to_image, view.lens)
        )

    def top_down(self, frame: Frame) -> Array:
        return self.sampler(frame, self.key_frame.camera_move)


def _working_image(frame: Frame) -> WorkingImage:
    return WorkingImage(CameraImage(frame.rgb(), Lens.of_picture(frame.size)), np.eye(3), frame.size)


def _thumbnail(frame: Frame) -> Array:
    luma = frame.planes()[0][::THUMBNAIL_STRIDE_PX, ::THUMBNAIL_STRIDE_PX]
    return as_8_bit(cv2.resize(luma, THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA), frame).astype(np.float32)


class BoardTracker:
    """Follows the board from frame to frame. `hint` chooses it among several."""

    def __init__(
        self, networks: BoardNetworks, profile: Profile | None = None, hint: Hint | None = None
    ) -> None:
        self._networks, self._profile, self._hint = networks, profile, hint or Hint()
        self._views: list[TrackedView] = []  # the latest first
        self._numbers = count()
        self._last_seen: Frame | None = None
        self._is_in_view = False
        self._last_retry_s = self._last_search_s = self._steady_s = -np.inf
        self._search_interval_s = SEARCH_INTERVAL_S
        self._searched_thumbnail = np.zeros(THUMBNAIL_SIZE[::-1], np.float32)

    def update(self, frame: Frame, *, is_in_transition: bool = False) -> TrackedView | None:
        """The view that shows the board in this frame, if any. Raises BadOptionError for a bad hint.

        A picture in transition may show two cameras' boards at once, so a search waits for it to end.
        """
        if not is_in_transition:
            self._steady_s = frame.time_s
        if self._is_in_view and not self._views[0].key_frame.follow(frame):
            self._steady_s = frame.time_s - is_in_transition * RETRY_INTERVAL_S
            self._is_in_view, self._last_retry_s, self._last_search_s = False, -np.inf, -np.inf
        if not self._is_in_view:
            if not (view := self._search(frame)):
                return None
            others = [each for each in self._views if each is not view]
            self._views, self._is_in_view = [view, *others][:REMEMBERED_VIEWS], True
        self._last_seen = frame
        return self._views[0]

    def measure(self, frame: Frame, rgb: Array) -> Calibration:
        """Fit the rings afresh to `rgb`, the picture of the last frame, and make that the key frame."""
        view = self._views[0]
        picture, rings = CameraImage(rgb, Lens.of_picture(frame.size)), view.current_rings
        if view.measured is None:
            board = measure_board(picture, rings)
        elif view.key_frame.moved_s < 0 and frame.time_s - view.fitted_s < STILL_REFIT_INTERVAL_S:
            board = view.measured
        else:
            board, view.fitted_s = view.measured, frame.time_s
            fitted, trace = refine_rings(picture.grey, rings, PLACES, (REFIT_REACH_STEPS,))
            creep_mm = np.abs(length(fitted.view.to_board(rings.outline_px)) - OUTER_RING_MM).max()
            shows = coverage(fitted, trace).sum() > MIN_COVERAGE_RATIO * board.coverage.sum()
            if shows and creep_mm > MIN_CREEP_MM:
                rings = replace(rings, view=fitted.view)
            if not np.array_equal(rings.view.board_to_image, board.view.board_to_image):
                board = replace(board, rings=rings, camera=locate_camera(rings.view, None))
        if board is not view.measured:
            view.measured, view.rings, view.camera = board, board.rings, board.camera
            view.sampler = TopDownSampler(board.view)
        view.key_frame = KeyFrame(frame, board.view)
        return board

    def _search(self, frame: Frame) -> TrackedView | None:
        """Look for a lost board, in known views and then anywhere, as far as is due."""
        if frame.time_s - self._last_retry_s < RETRY_INTERVAL_S:
            return None
        self._last_retry_s = frame.time_s
        if known := next((view for view in self._views if view.key_frame.follow(frame)), None):
            return known
        if 0 < frame.time_s - self._steady_s < MAX_TRANSITION_S:
            return None
        since_search_s, thumbnail = frame.time_s - self._last_search_s, _thumbnail(frame)
        unchanged = float(np.abs(thumbnail - self._searched_thumbnail).mean()) < UNCHANGED_LEVELS
        # A search can fail on one frame and succeed on a like one, so the wait doubles.
        interval_s = (
            min(2 * self._search_interval_s, STILL_SEARCH_INTERVAL_S) if unchanged else SEARCH_INTERVAL_S
        )
        if thumbnail.std() < UNCHANGED_LEVELS or since_search_s < interval_s:
            return None
        self._last_search_s, self._searched_thumbnail = frame.time_s, thumbnail
        self._search_interval_s = interval_s if unchanged else SEARCH_INTERVAL_S / 2
        rings, other_boards = self._find(_working_image(frame))
        if rings is None or self._is_another_board(rings, thumbnail):
            return None
        key_frame = KeyFrame(frame, rings.view)
        camera, sampler = locate_camera(rings.view, None), TopDownSampler(rings.view)
        return TrackedView(next(self._numbers), rings, camera, key_frame, sampler, other_boards)

    def _find(self, image: WorkingImage) -> tuple[Rings | None, int]:
        """The rings, in their last place, the profile's, or anywhere; and the count of other boards."""
        check_hint(self._hint, image.full_size)
        if min(image.full_size) < MIN_PICTURE_PX:
            return None, 0
        fit = None
        if self._views and self._last_seen and self._last_seen.size == image.full_size:
            fit = find_board_again(image.picture, self._views[0].current_rings)
        if not fit and self._profile and self._hint == Hint():
            fit = find_saved(image, self._profile)
        if fit and fit.coverage > SAVED_COVERAGE:
            return fit.rings, 0
        found = search_for_board(image, self._networks, self._hint)
        # Another frame will show a weak one better, unless all of its lines already show.
        if found and (not is_weak(found) or found.fit.coverage > WHOLE_COVERAGE):
            return found.fit.rings, found.rival_count
        return fit.rings if fit else None, 0

    def _is_another_board(self, rings: Rings, thumbnail: Array) -> bool:
        """Whether the camera shows the same hall as before, and these rings lie elsewhere in it."""
        if not self._last_seen:
            return False
        same = np.abs(thumbnail - _thumbnail(self._last_seen)) < SAME_SCENE_LEVELS
        last_centre_px = self._views[0].current_rings.centre_px
        return same.mean() > SAME_SCENE_SHARE and not rings.contains(last_centre_px)
