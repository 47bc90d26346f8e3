"""Choose the board in a photo: where a saved table had it, where a hint points, or by a full search."""

import math
from dataclasses import dataclass, replace

import numpy as np

from vision_scorer.calibration.board import Calibration, measure_board
from vision_scorer.calibration.fit import BoardFit
from vision_scorer.calibration.geometry import Array, resizing, transform
from vision_scorer.calibration.guided import find_board_again, find_board_through
from vision_scorer.calibration.hints import RING_NAMES, Hint
from vision_scorer.calibration.networks import BoardNetworks
from vision_scorer.calibration.rings import Rings
from vision_scorer.calibration.search import FoundBoard, find_board
from vision_scorer.calibration.view import BoardView, CameraImage, Lens
from vision_scorer.errors import BadOptionError, NoBoardError
from vision_scorer.images.photo import Photo
from vision_scorer.results import ScoreWarning
from vision_scorer.scoring.profile import Profile

# In a picture or a hint's box with a shorter side than these, three rings cannot be resolved.
MIN_PICTURE_PX = 48
MIN_BOX_PX = 32
# A saved table is tried on a photo of another size only if it has the same shape, to within rounding.
ASPECT_TOLERANCE = 0.01
SAVED_COVERAGE = 0.82  # with this share of its lines found in place, no search is needed
WEAK_BOARD_LOGIT = 5.0  # the ring network is far surer of any board that is in plain view
WEAK_COVERAGE = 0.67  # for a board found only by its lines: wrong fits reach 0.6


@dataclass(frozen=True, eq=False)
class WorkingImage:
    """A photo at the size that it is worked on, and the 3 x 3 map onto that from its full-size pixels."""

    picture: CameraImage
    from_full: Array
    full_size: tuple[int, int]

    @classmethod
    def of(cls, photo: Photo, long_side_px: int | None) -> "WorkingImage":
        """The photo with a long side of at least `long_side_px` if it has that many; full size for None."""
        pixels = photo.pixels(long_side_px)
        zoom = 1 / pixels.scale
        from_full = resizing((zoom, zoom), (-pixels.offset_px[0] * zoom, -pixels.offset_px[1] * zoom))
        lens = BoardView(np.eye(3), Lens.of_picture(photo.size)).in_picture(from_full).lens
        return cls(
            CameraImage(pixels.rgb, lens, photo.focal_px and photo.focal_px * zoom), from_full, photo.size
        )

    def rings_to_full(self, rings: Rings) -> Rings:
        """Rings in this image, as they lie in the full-size photo."""
        return replace(rings, view=rings.view.in_picture(np.linalg.inv(self.from_full)))

    def rings_from_full(self, rings: Rings) -> Rings:
        """Rings in the full-size photo, as they lie in this image."""
        return replace(rings, view=rings.view.in_picture(self.from_full))


def locate_board(
    image: WorkingImage, networks: BoardNetworks, profile: Profile | None = None, hint: Hint | None = None
) -> tuple[Calibration, list[ScoreWarning]]:
    """The measured board, and warnings about the choice of it. Raises NoBoardError or BadOptionError."""
    hint = hint or Hint()
    check_hint(hint, image.full_size)
    is_hinted = hint.box_px is not None or hint.points_px != ()
    found = None
    if min(image.picture.rgb.shape[:2]) >= MIN_PICTURE_PX:
        saved = find_saved(image, profile) if profile and not is_hinted else None
        if not (saved and saved.coverage > SAVED_COVERAGE):
            found = search_for_board(image, networks, hint)
        if saved and not found:  # a table that the search misses is still found where it was
            found = FoundBoard(saved)
    if not found:
        advice = (
            "Check that the points or box are on the board."
            if is_hinted
            else "If it is, mark a box round it or five points on its outer ring."
        )
        phone_advice = (
            "Tap the rings again, or retake the photo."
            if is_hinted
            else "Retake the photo, or tap the rings."
        )
        problem = "No crokinole board was found. The whole board must be in view and in focus."
        raise NoBoardError(f"{problem} {advice}", f"{problem} {phone_advice}")
    return measure_board(image.picture, found.fit.rings), _choice_warnings(found)


def check_hint(hint: Hint, size_px: tuple[int, int]) -> None:
    """Raise BadOptionError unless the hint's box and points are in or near the picture."""
    width, height = size_px
    left, top, right, bottom = hint.box_px or (0, 0, width, height)
    if not all(ring in RING_NAMES and 0 <= x <= width and 0 <= y <= height for ring, x, y in hint.points_px):
        raise BadOptionError(
            f"Each point needs a ring ({', '.join(RING_NAMES)}) "
            f"and a place within the {width} x {height} picture."
        )
    overlap_px = min(min(right, width) - max(left, 0), min(bottom, height) - max(top, 0))
    if hint.box_px and not (math.isfinite(left + top + right + bottom) and overlap_px >= MIN_BOX_PX):
        raise BadOptionError(
            f"The box must be left, top, right and bottom, round the board in the {width} x {height} picture."
        )


def find_saved(image: WorkingImage, profile: Profile) -> BoardFit | None:
    """The board fitted from where the saved table had it, if it is still near there."""
    zoom_x, zoom_y = np.array(image.full_size) / profile.image_size
    if abs(zoom_x / zoom_y - 1) > ASPECT_TOLERANCE:
        return None
    rings = profile.rings()
    rings = replace(rings, view=rings.view.in_picture(resizing((zoom_x, zoom_y))))
    return find_board_again(image.picture, image.rings_from_full(rings))


def search_for_board(image: WorkingImage, networks: BoardNetworks, hint: Hint) -> FoundBoard | None:
    """The board through the hint's points, or in its box, or else anywhere."""
    if not hint.points_px:
        box_px = hint.box_px and transform(image.from_full, np.array(hint.box_px, float).reshape(2, 2))
        return find_board(image.picture, networks, box_px)
    points_px = transform(image.from_full, np.array([point[1:] for point in hint.points_px], float))
    try:
        return find_board_through(image.picture, networks, points_px, [point[0] for point in hint.points_px])
    except ValueError as error:
        raise BadOptionError(str(error)) from None


def is_weak(found: FoundBoard) -> bool:
    """Whether the rings may have been put in the wrong place."""
    if found.board_logit is None:
        return found.fit.coverage < WEAK_COVERAGE
    return found.board_logit < WEAK_BOARD_LOGIT


def _choice_warnings(found: FoundBoard) -> list[ScoreWarning]:
    warnings = []
    if found.rival_count:
        warnings.append(
            ScoreWarning(
                "several_boards",
                f"{found.rival_count + 1} boards are in view, and the largest whole one was scored. "
                "Mark a box to choose another.",
            )
        )
    if is_weak(found):
        warnings.append(
            ScoreWarning(
                "weak_fit",
                "The rings are faint or partly hidden. Check on the overlay that they were found rightly.",
            )
        )
    return warnings
