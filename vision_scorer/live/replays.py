"""Keep small frames of the board within a fixed memory, and lay a doubt's seconds out as one picture."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.images.crop import Crop
from vision_scorer.images.frames import Frame, Planes
from vision_scorer.images.photo import ArrayPhoto
from vision_scorer.matches.match import Replay
from vision_scorer.matches.pictures import CropEncoder, board_box_px, digest_of
from vision_scorer.results import Board
from vision_scorer.tracking.observations import Gap, Observation, SettledPosition

BUDGET_BYTES = 40 * 10**6
FRAME_AREA_PX = 270**2  # a disc is about 12 pixels across, and the budget holds 365 frames
FRAME_STEP_S = 0.09  # at least, which keeps 10 of a camera's 30 frames a second
BEFORE_S, AFTER_S = 1.0, 2.5  # of a moment: the flick, and the hand that lifts a 20 out
UNREPORTED_S = 5.0  # a shot is observed only once the board has settled
MOST_CLIPS, MOST_FRAMES = 3, 48  # in a replay, whose picture is then about 3.5 megapixels
JPEG_QUALITY = 65
# How many times more densely frames are kept than those in which nothing was noticed.
SHOT_WEIGHT, DOUBT_WEIGHT = 10.0, 30.0


@dataclass(eq=False)
class _Kept:
    time_s: float
    planes: Planes  # upright, with u and v at half the size
    weight: float = 1.0


class ReplayFrames:
    """The frames that a replay may need. Once it is full it thins out those that are least likely to be."""

    def __init__(self, budget_bytes: int = BUDGET_BYTES) -> None:
        self._most_frames = int(budget_bytes / (1.5 * FRAME_AREA_PX))
        self._kept: list[_Kept] = []
        self._gaps: list[Gap] = []
        self._board: Board | None = None
        self._corners_px = np.zeros((3, 2))  # of the board's box: two columns of x, y and 1
        self._size_px = (0, 0)
        self._offered_s = self._observed_s = -math.inf

    @property
    def size_bytes(self) -> int:
        return sum(plane.nbytes for each in self._kept for plane in each.planes)

    def add(self, frame: Frame) -> None:
        """Take the next frame. None is kept until a position has shown where the board is."""
        if self._board is None or frame.time_s - self._offered_s < FRAME_STEP_S:
            return
        self._offered_s = frame.time_s
        planes = _small_planes(frame, self._corners_px, self._size_px)
        if not (self._kept and np.array_equal(planes[0], self._kept[-1].planes[0])):
            self._kept.append(_Kept(frame.time_s, planes))
        if len(self._kept) > self._most_frames:
            self._drop_one()

    def observe(self, observation: Observation) -> None:
        """Learn where the board is, and which of the latest frames matter."""
        self._observed_s = observation.time_s
        if isinstance(observation, Gap) and observation.time_s > observation.start_s:
            self._gaps.append(observation)
            self._kept = [
                each for each in self._kept if not observation.start_s < each.time_s < observation.time_s
            ]
            self.favour([observation.start_s])
        elif isinstance(observation, SettledPosition):
            self._aim(observation.scored.board, observation.scored.image_size)
            movement = observation.movement
            self.favour([movement.time_s if movement else observation.changed_s], SHOT_WEIGHT)
            self.favour([observation.hole_entry.time_s] if observation.hole_entry else [])

    def favour(self, moments_s: Iterable[float], weight: float = DOUBT_WEIGHT) -> None:
        """Keep the frames round these moments in preference to others."""
        for moment_s in moments_s:
            for each in self._clip(moment_s):
                each.weight = max(each.weight, weight)

    def forget_before(self, time_s: float) -> None:
        self._kept = [each for each in self._kept if each.time_s >= time_s - BEFORE_S]
        self._gaps = [gap for gap in self._gaps if gap.time_s >= time_s]

    def replay(self, moments_s: Sequence[float], encode_crop: CropEncoder) -> Replay | None:
        """The seconds round the first few of these moments, in order of time. None if no frame is of them."""
        clips: list[list[_Kept]] = []
        for moment_s in moments_s:
            is_shown = any(clip[0].time_s <= moment_s <= clip[-1].time_s for clip in clips)
            if not is_shown and len(clips) < MOST_CLIPS:
                unshown = [each for each in self._clip(moment_s) if not any(each in clip for clip in clips)]
                clips += [unshown] if unshown else []
        if not clips:
            return None
        clips = sorted(
            (_spread(clip, MOST_FRAMES // len(clips)) for clip in clips), key=lambda clip: clip[0].time_s
        )
        frames = [each for clip in clips for each in clip]
        height, width = frames[0].planes[0].shape
        columns = min(len(frames), math.ceil(math.sqrt(len(frames) * height / width)))
        sheet = ArrayPhoto(_sheet(frames, (width, height), columns))
        centre_px = ((sheet.size[0] - 1) / 2, (sheet.size[1] - 1) / 2)
        jpeg = encode_crop(sheet, Crop(centre_px, 1.0, sheet.size), JPEG_QUALITY)
        gaps_s = tuple(
            (gap.start_s, gap.time_s)
            for gap in self._gaps
            if any(clip[0].time_s < gap.time_s and gap.start_s < clip[-1].time_s for clip in clips)
        )
        clips_s = tuple(tuple(round(each.time_s, 2) for each in clip) for clip in clips)
        return Replay(digest_of(jpeg), (width, height), columns, clips_s, gaps_s, jpeg)

    def _aim(self, board: Board, image_size: tuple[int, int]) -> None:
        """Cut frames to this board from now on."""
        left, top, width, height = board_box_px(board, image_size)
        zoom = min(1.0, math.sqrt(FRAME_AREA_PX / (width * height)))
        self._board, self._size_px = board, (2 * int(width * zoom / 2) or 2, 2 * int(height * zoom / 2) or 2)
        self._corners_px = np.array([[left, left + width], [top, top + height], [1, 1]])

    def _clip(self, moment_s: float) -> list[_Kept]:
        """The frames round a moment, and on both sides of a gap that falls among them."""
        start_s, end_s = moment_s - BEFORE_S, moment_s + AFTER_S
        for gap in self._gaps:
            if gap.start_s <= moment_s + AFTER_S and gap.time_s >= moment_s - BEFORE_S:
                start_s, end_s = min(start_s, gap.start_s - BEFORE_S), max(end_s, gap.time_s + AFTER_S)
        return [each for each in self._kept if start_s <= each.time_s <= end_s]

    def _drop_one(self) -> None:
        """Drop the frame that leaves the least weighted time between its neighbours."""
        times_s = np.array([each.time_s for each in self._kept])
        weights = np.array([each.weight for each in self._kept])
        # A gap is observed only at its end, and begins near the last observation before it.
        may_matter = (times_s > times_s[-1] - UNREPORTED_S) | (abs(times_s - self._observed_s) < AFTER_S)
        weights[may_matter] = DOUBT_WEIGHT**2
        del self._kept[1 + int(np.argmin((times_s[2:] - times_s[:-2]) * weights[1:-1]))]


def _small_planes(frame: Frame, corners_px: np.ndarray, size_px: tuple[int, int]) -> Planes:
    """A box of a frame as upright 8-bit planes, without the cost of converting the whole of it."""
    planes, to_stored = frame.planes(), frame.upright_to_stored
    shares = np.sort((to_stored @ corners_px)[:2] + 0.5) / np.array(planes[0].shape[::-1])[:, None]
    is_swapped = to_stored[0, 0] == 0
    step_x, step_y = (1 if each > 0 else -1 for each in to_stored[:2, :2].sum(axis=0))

    def reduce(plane: np.ndarray, scale: int) -> np.ndarray:
        (left, right), (top, bottom) = (
            [min(max(int(share * size), 0), size - 1) for share in ends]
            for ends, size in zip(shares.tolist(), plane.shape[::-1], strict=True)
        )
        width, height = (side // scale for side in (size_px[::-1] if is_swapped else size_px))
        # Averaging by area would draw thin lines better, at several times the cost.
        small = cv2.resize(plane[top : bottom + 1, left : right + 1], (width, height))
        if frame.depth_bits > 8:
            small = small // 2 ** (frame.depth_bits - 8)
        return np.ascontiguousarray((small.T if is_swapped else small)[::step_y, ::step_x], np.uint8)

    return reduce(planes[0], 1), reduce(planes[1], 2), reduce(planes[2], 2)


def _spread(clip: list[_Kept], count: int) -> list[_Kept]:
    """At most `count` of these frames, evenly from first to last."""
    return [clip[round(index)] for index in np.linspace(0, len(clip) - 1, min(count, len(clip)))]


def _sheet(frames: Sequence[_Kept], size_px: tuple[int, int], columns: int) -> np.ndarray:
    """The frames in RGB, row by row. Any camera's colours are read as HD video's, which is near enough."""
    width, height = size_px
    sheet = np.zeros((math.ceil(len(frames) / columns) * height, columns * width, 3), np.uint8)
    for index, each in enumerate(frames):
        top, left = index // columns * height, index % columns * width
        rgb = Frame.from_yuv(each.planes, each.time_s).rgb()
        sheet[top : top + height, left : left + width] = cv2.resize(rgb, size_px)
    return sheet
