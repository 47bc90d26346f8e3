"""Keep hold of the board from frame to frame: through bumps, pans and zooms, and again after a cut."""

from dataclasses import replace

import cv2
import numpy as np

from calibration.board import Calibration, measure_board
from calibration.fit import fit_lines
from calibration.rings import Rings
from calibration.search import LIKELY, find_boards
from calibration.verify import is_plausible
from calibration.view import Array, CameraImage, Lens, directions, length, resizing, sample, transform, turn
from vision_scorer.media.frames import Frame
from vision_scorer.profile import Profile

PROBES = 40  # places on each ring at which every frame is checked
PROBE_FLANK_PX = 2.5
# The share of the probes that must still see their line. An arm hides up to about a quarter of them.
STEADY = 0.62
CREEP_MM = 1.0  # two quick fits of a board that has not moved differ by less than this
FIT_REACHES_STEPS = ((14, 8), (44, 24, 12, 8))  # a nudge, and then a swing
FOLLOWED_COVERAGE = 0.6
REMEMBERED_VIEWS = 4  # a broadcast goes back and forth between a few cameras
# With no board in view: how often to try the remembered views, a quick search, and a thorough one.
RETRY_S, SEARCH_S, THOROUGH_S = 0.3, 1.0, 8.0
UNCHANGED_LEVELS = 3.0  # a title card that has not changed by this much is not searched again


def picture_of(frame: Frame, rgb: Array | None = None) -> CameraImage:
    return CameraImage(frame.rgb() if rgb is None else rgb, Lens.of_picture(frame.size))


class BoardTracker:
    """Where the board is now. `board` is a new object whenever it has been fitted again."""

    def __init__(self, profile: Profile | None) -> None:
        self.board: Calibration | None = None
        self.moved_mm = 0.0  # how far it moved in the last frame
        self._profile = profile
        self._views: list[tuple[tuple[int, int], Rings]] = []
        self._size = (0, 0)
        self._probes_px, self._contrast = np.zeros((0, 3, 2)), np.zeros(0)
        self._tried_s = self._searched_s = self._thorough_s = -np.inf
        self._searched_thumbnail = np.zeros((18, 32), np.float32)

    def update(self, frame: Frame) -> bool:
        """Follow the board into this frame. True when it had to be found anew, which means a cut."""
        self.moved_mm = 0.0
        if self.board and frame.size == self._size:
            if np.mean(self._probe(frame) > 0.4 * self._contrast) > STEADY:
                return False
            if self._refit(frame, self.board.rings, FIT_REACHES_STEPS):
                return False
        if self.board:
            self._views = [(self._size, self.board.rings), *self._views][:REMEMBERED_VIEWS]
            self.board, self._tried_s, self._searched_s = None, -np.inf, -np.inf
        return self._search(frame)

    def sharpen(self, frame: Frame) -> None:
        """Fit again before discs are measured, if the board has crept by less than the probes notice."""
        if self.board:
            self._refit(frame, self.board.rings, FIT_REACHES_STEPS[:1], CREEP_MM)

    def _probe(self, frame: Frame) -> Array:
        """The contrast of the line at each probe, as a share of the brightness there."""
        left, line, right = sample(
            frame.planes()[0], transform(frame.upright_to_stored, self._probes_px)
        ).T.astype(float)
        sign = 1 if self.board and self.board.rings.dark_lines else -1
        return np.minimum(sign * (left - line), sign * (right - line)) / (left + right + 1)

    def _hold(self, frame: Frame, picture: CameraImage, rings: Rings) -> None:
        self.board = board = measure_board(picture, rings)
        outward = directions(turn(PROBES))
        painted_mm = (
            board.rings.radii_mm[:, None]
            + np.where(board.noise_mm < 2, board.offsets_mm, 0)[:, :: board.offsets_mm.shape[1] // PROBES]
        )[..., None] * outward
        flank_mm = board.view.mm_per_px(painted_mm, outward) * PROBE_FLANK_PX + board.rings.line_mm / 2
        across_mm = painted_mm[:, :, None] + (flank_mm[..., None] * outward)[:, :, None] * np.array(
            [[-1], [0], [1]]
        )
        self._probes_px = board.view.to_image(across_mm).reshape(-1, 3, 2)
        contrast = self._probe(frame)
        clear = contrast >= np.quantile(contrast, 0.35)
        self._probes_px, self._contrast = self._probes_px[clear], contrast[clear]
        self._size = frame.size

    def _refit(
        self, frame: Frame, last: Rings, attempts: tuple[tuple[int, ...], ...], least_mm: float = 0.0
    ) -> bool:
        picture = picture_of(frame)
        for reaches_steps in attempts:
            fit = fit_lines(picture.grey, last, reaches_steps)
            rings, seen = fit.rings, fit.ring_coverage
            same_rings = np.abs(rings.radii_mm - last.radii_mm).max() < 3
            if seen.mean() > FOLLOWED_COVERAGE and seen.min() > 0.4 and same_rings and is_plausible(rings):
                outer_px = last.view.to_image(directions(turn(8)) * last.radii_mm[2])
                self.moved_mm = float(np.abs(length(rings.view.to_board(outer_px)) - last.radii_mm[2]).max())
                if self.moved_mm >= least_mm:
                    self._hold(frame, picture, rings)
                return True
        return False

    def _search(self, frame: Frame) -> bool:
        if frame.time_s - self._tried_s < RETRY_S:
            return False
        self._tried_s = frame.time_s
        thumbnail = cv2.resize(
            frame.planes()[0][::8, ::8], (32, 18), interpolation=cv2.INTER_AREA
        ) / np.float32(2 ** (frame.depth_bits - 8))
        change = float(np.abs(thumbnail - self._searched_thumbnail).mean())
        if thumbnail.std() < UNCHANGED_LEVELS or (
            change < UNCHANGED_LEVELS and frame.time_s - self._thorough_s < THOROUGH_S
        ):
            return False
        views = [rings for size, rings in self._views if size == frame.size]
        if self._profile:
            saved, (zoom_x, zoom_y) = self._profile.rings(), np.array(frame.size) / self._profile.image_size
            views += [replace(saved, view=saved.view.in_picture(resizing((zoom_x, zoom_y))))] * bool(
                abs(zoom_x / zoom_y - 1) < 0.01
            )
        if any(self._refit(frame, rings, FIT_REACHES_STEPS[:1]) for rings in views):
            return True
        if frame.time_s - self._searched_s < SEARCH_S:
            return False
        picture, thorough = picture_of(frame), frame.time_s - self._thorough_s >= THOROUGH_S
        boards = [
            board for board in find_boards(picture, quick=not thorough) if thorough or board.quality > LIKELY
        ]
        if boards:
            self._hold(frame, picture, boards[0].rings)
            return True
        self._searched_s, self._searched_thumbnail = frame.time_s, thumbnail
        self._thorough_s = frame.time_s if thorough else self._thorough_s
        return False
