"""Find the board in a picture: where a saved table had it, where a person points, or anywhere."""

import math
from dataclasses import dataclass, replace

import numpy as np

from calibration.board import Calibration, measure_board
from calibration.fit import BoardFit
from calibration.guided import find_board_again, find_board_through
from calibration.hints import RING_NAMES, Hint
from calibration.rings import Rings
from calibration.search import CERTAIN, find_boards
from calibration.view import Array, BoardView, CameraImage, Lens, resizing, transform
from vision_scorer.errors import BadOptionError, NoBoardError
from vision_scorer.media.photos import Photo
from vision_scorer.profile import Profile
from vision_scorer.results import ScoreWarning

SMALLEST_PICTURE_PX = 48
SMALLEST_BOX_PX = 32
WEAK_FIT_QUALITY = 0.67  # a little over the least that verification accepts


@dataclass(frozen=True, eq=False)
class WorkingImage:
    """A photo at the size that it is worked on, and the map onto that from its full-size pixels."""

    picture: CameraImage
    from_full: Array
    full_size: tuple[int, int]

    @classmethod
    def of(cls, photo: Photo, long_side_px: int | None) -> "WorkingImage":
        pixels = photo.pixels(long_side_px)
        zoom = 1 / pixels.scale
        from_full = resizing((zoom, zoom), (-pixels.offset_px[0] * zoom, -pixels.offset_px[1] * zoom))
        lens = BoardView(np.eye(3), Lens.of_picture(photo.size)).in_picture(from_full).lens
        return cls(
            CameraImage(pixels.rgb, lens, photo.focal_px and photo.focal_px * zoom), from_full, photo.size
        )

    def to_full(self, rings: Rings) -> Rings:
        return replace(rings, view=rings.view.in_picture(np.linalg.inv(self.from_full)))

    def to_copy(self, rings: Rings) -> Rings:
        return replace(rings, view=rings.view.in_picture(self.from_full))


def check_hint(hint: Hint, size_px: tuple[int, int]) -> None:
    """Raise BadOptionError unless the hint's box and points are numbers in or near the picture."""
    width, height = size_px
    try:
        points = [(ring, float(x), float(y)) for ring, x, y in hint.points_px]
        left, top, right, bottom = map(float, hint.box_px or (0, 0, width, height))
    except (TypeError, ValueError):
        raise BadOptionError("A box is four numbers, and a point is a ring's name and two numbers.") from None
    if not all(ring in RING_NAMES and 0 <= x <= width and 0 <= y <= height for ring, x, y in points):
        raise BadOptionError(
            f"Each point needs a ring ({', '.join(RING_NAMES)}) "
            f"and a place within the {width} x {height} picture."
        )
    overlap_px = min(min(right, width) - max(left, 0), min(bottom, height) - max(top, 0))
    if hint.box_px and not (math.isfinite(left + top + right + bottom) and overlap_px >= SMALLEST_BOX_PX):
        raise BadOptionError(
            f"The box must be left, top, right and bottom, round the board in the {width} x {height} picture."
        )


def _where_saved(copy: WorkingImage, profile: Profile) -> BoardFit | None:
    zoom_x, zoom_y = np.array(copy.full_size) / profile.image_size
    if abs(zoom_x / zoom_y - 1) > 0.01:
        return None
    rings = profile.rings()
    rings = replace(rings, view=rings.view.in_picture(resizing((zoom_x, zoom_y))))
    return find_board_again(copy.picture, copy.to_copy(rings))


def _where_hinted(copy: WorkingImage, hint: Hint) -> list[BoardFit]:
    if not hint.points_px:
        box_px = hint.box_px and transform(copy.from_full, np.array(hint.box_px, float).reshape(2, 2))
        return find_boards(copy.picture, box_px)
    points_px = transform(copy.from_full, np.array([point[1:] for point in hint.points_px], float))
    try:
        board_fit = find_board_through(copy.picture, points_px, [point[0] for point in hint.points_px])
    except ValueError as error:
        raise BadOptionError(str(error)) from None
    return [board_fit] if board_fit else []


def locate_board(
    copy: WorkingImage, profile: Profile | None = None, hint: Hint | None = None
) -> tuple[Calibration, list[ScoreWarning]]:
    """Measure the board, and say what is doubtful about the choice of it. Raises NoBoardError."""
    hint = hint or Hint()
    check_hint(hint, copy.full_size)
    boards: list[BoardFit] = []
    if min(copy.picture.rgb.shape[:2]) >= SMALLEST_PICTURE_PX:
        saved = _where_saved(copy, profile) if profile and hint == Hint() else None
        boards = [saved] if saved and saved.coverage > CERTAIN else _where_hinted(copy, hint)
        if saved and not boards:  # a table too faint to be searched for is still found where it was
            boards = [saved]
    if not boards:
        advice = (
            "Check that the points or box are on the board."
            if hint != Hint()
            else "If it is, mark a box round it or five points on its outer ring."
        )
        raise NoBoardError(
            f"No crokinole board was found. Its three rings must be in view and in focus. {advice}"
        )
    warnings = []
    if len(boards) > 1:
        warnings.append(
            ScoreWarning(
                "several_boards",
                f"{len(boards)} boards are in view, and the largest whole one was scored. "
                "Mark a box to choose another.",
            )
        )
    if boards[0].quality < WEAK_FIT_QUALITY:
        warnings.append(
            ScoreWarning(
                "weak_fit",
                "The rings are faint or partly hidden. Check on the overlay that they were found rightly.",
            )
        )
    return measure_board(copy.picture, boards[0].rings), warnings
