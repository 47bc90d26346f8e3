"""Follow a moving camera, by optical flow from a key frame of the board."""

from functools import cached_property

import cv2
import numpy as np

from vision_scorer.calibration.geometry import (
    Array,
    even_directions,
    length,
    resizing,
    sample,
    transform,
)
from vision_scorer.calibration.view import BoardView
from vision_scorer.images.frames import Frame
from vision_scorer.tracking.grid import as_8_bit

UNMOVED = np.eye(3)

# How the board's surroundings are cropped and followed. Pixels are the crop's.
REACH_MM = 390.0  # to the outside of the rim; beyond it are the players
CROP_PX = 256  # across that reach
MARGIN_PX = 12
# Probes lie across the boldest edges. They show cheaply that the camera has not moved.
PROBE_BLOCK_PX = 12  # one probe for each square this wide, so that they are spread out
PROBE_COUNT = 120
PROBE_SPAN_PX = 1.2
PROBE_TOLERANCE = 0.35  # of a probe's contrast, which is a shift of about half a pixel
STILL_SHARE = 0.8  # of the probes agree when the camera is still, though arms hide some
FOUND_SHARE = 0.3  # and at least these agree when the flow has found the same scene
CORNER_COUNT = 48
CORNER_QUALITY = 0.005
CORNER_SPACING_PX = 6
WINDOW_PX = 11
PYRAMID_LEVELS = 2  # reaches about 20 pixels, which is a sharp jerk between frames
INLIER_PX = 0.6
MIN_INLIERS = 8
MIN_MOVE_PX = 0.15  # the flow's own noise
_FLOW_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)
_BLACK_LEVELS = 30  # added before a contrast is divided by its brightness


class KeyFrame:
    """The look of the board in one frame. `camera_move` maps that frame onto the last one followed."""

    def __init__(self, frame: Frame, view: BoardView) -> None:
        self._frame_size, self.camera_move = frame.size, UNMOVED
        self.moved_s = -np.inf  # when the camera last moved
        rim_px = view.to_image(even_directions(32) * REACH_MM)
        rim_px = np.clip(rim_px, 0, np.array(frame.size) - 1)
        zoom = min(1.0, CROP_PX / np.ptp(rim_px, axis=0).max())
        self._to_crop = resizing((zoom, zoom), tuple(MARGIN_PX - zoom * rim_px.min(axis=0)))
        self._from_crop = np.linalg.inv(self._to_crop)
        self._size = tuple((zoom * np.ptp(rim_px, axis=0) + 2 * MARGIN_PX).astype(int).tolist())
        self._mask = np.zeros(self._size[::-1], np.uint8)
        cv2.fillPoly(self._mask, [transform(self._to_crop, rim_px).astype(np.int32)], (1,))
        self._crop = self._cropped(frame, UNMOVED)
        self._probes_px = self._place_probes()
        self._steps = self._probe_steps(frame, UNMOVED)
        self._tolerances = PROBE_TOLERANCE * np.abs(self._steps).sum(axis=1)
        self._expected = np.ones(len(self._steps), bool)

    def follow(self, frame: Frame) -> bool:
        """Update `camera_move` to this frame. Returns False, and leaves it, if the scene is not there."""
        if frame.size != self._frame_size:
            return False
        matching = self._matching_probes(frame, self.camera_move)
        if np.count_nonzero(matching & self._expected) > STILL_SHARE * self._expected.sum():
            return True
        if (flow := self._flow(frame)) is not None:
            move = self.camera_move @ self._from_crop @ flow @ self._to_crop
            corners = np.array([(0, 0), self._size], float)
            has_moved = length(transform(flow, corners) - corners).max() > MIN_MOVE_PX
            if has_moved and self._matching_probes(frame, move).mean() > max(matching.mean(), FOUND_SHARE):
                self.camera_move, self.moved_s = move, frame.time_s
                return True
        if matching.mean() < (FOUND_SHARE if flow is None else FOUND_SHARE / 2):  # an arm may hide most
            return False
        self._expected = matching  # arms or discs have changed the rest
        return True

    def _cropped(self, frame: Frame, camera_move: Array) -> Array:
        """The frame's brightness, warped to lie as the key frame's crop does."""
        to_stored = frame.upright_to_stored @ camera_move @ self._from_crop
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        luma = cv2.warpAffine(frame.planes()[0], to_stored[:2], self._size, None, flags, cv2.BORDER_REPLICATE)
        return cv2.GaussianBlur(as_8_bit(luma, frame), (3, 3), 0)

    def _place_probes(self) -> Array:
        """(probe, 3, 2): points of the key frame, in threes across its boldest edges."""
        block_px = PROBE_BLOCK_PX
        slopes = np.dstack([cv2.Sobel(self._crop, cv2.CV_32F, *order) for order in ((1, 0), (0, 1))])
        rows, columns = (side_px // block_px for side_px in self._crop.shape)
        strengths = (length(slopes) * self._mask)[: rows * block_px, : columns * block_px]
        blocks = (
            strengths.reshape(rows, block_px, columns, block_px).swapaxes(1, 2).reshape(rows * columns, -1)
        )
        count = min(PROBE_COUNT, max(np.count_nonzero(blocks.max(axis=1)) // 2, 1))
        chosen = np.argsort(-blocks.max(axis=1), kind="stable")[:count]
        y, x = np.array(np.divmod(chosen, columns)) * block_px + np.divmod(
            blocks[chosen].argmax(axis=1), block_px
        )
        across = slopes[y, x] / (length(slopes[y, x])[:, None] + 1e-6) * PROBE_SPAN_PX
        probes = np.column_stack([x, y])[:, None] + across[:, None] * np.array([[-1], [0], [1]])
        return transform(self._from_crop, probes.astype(np.float32))

    def _probe_steps(self, frame: Frame, camera_move: Array) -> Array:
        """(probe, 2): the two steps in brightness across each probe, as shares of its brightness."""
        stored_px = transform(frame.upright_to_stored @ camera_move, self._probes_px)
        levels = as_8_bit(sample(frame.planes()[0], stored_px), frame).astype(np.float32)
        return (levels[:, 1:] - levels[:, :2]) / (levels[:, :1] + levels[:, 2:] + _BLACK_LEVELS)

    def _matching_probes(self, frame: Frame, camera_move: Array) -> Array:
        errors = np.abs(self._probe_steps(frame, camera_move) - self._steps)
        return errors[:, 0] + errors[:, 1] < self._tolerances

    @cached_property
    def _corners_px(self) -> Array | None:
        return cv2.goodFeaturesToTrack(
            self._crop,
            CORNER_COUNT,
            CORNER_QUALITY,
            CORNER_SPACING_PX,
            mask=self._mask,
        )

    def _flow(self, frame: Frame) -> Array | None:
        """The 3 x 3 affine map that is left between the two crops, or None if there is none."""
        corners_px = self._corners_px
        if corners_px is None or len(corners_px) < MIN_INLIERS:
            return None
        crop = self._cropped(frame, self.camera_move)
        gain = cv2.mean(self._crop)[0] / (cv2.mean(crop)[0] + 1e-6)  # the flow takes brightness as constant
        found_px, statuses, _ = cv2.calcOpticalFlowPyrLK(  # type: ignore[call-overload]
            self._crop,
            cv2.convertScaleAbs(crop, alpha=gain),
            corners_px,
            None,
            winSize=(WINDOW_PX,) * 2,
            maxLevel=PYRAMID_LEVELS,
            criteria=_FLOW_CRITERIA,
        )
        is_found = statuses.ravel() > 0
        if is_found.sum() < MIN_INLIERS:
            return None
        affine, inliers = cv2.estimateAffine2D(
            corners_px[is_found], found_px[is_found], ransacReprojThreshold=INLIER_PX, maxIters=200
        )
        return None if affine is None or inliers.sum() < MIN_INLIERS else np.vstack([affine, (0, 0, 1)])
