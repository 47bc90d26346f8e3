"""The cylinder fit, on drawn discs whose outlines are known exactly."""

import cv2
import numpy as np
import pytest
from vision_scorer.calibration.board import measure_board
from vision_scorer.calibration.geometry import length
from vision_scorer.calibration.rings import Rings
from vision_scorer.calibration.view import BoardView, CameraImage, Lens

from vision_scorer.discs.cylinders import ShapePrior, fit_cylinders

SIZE_PX, MM_PER_PX, RADIUS_MM = 1300, 0.5, 15.9
RINGS_MM = np.array([101.6, 203.2, 304.8])
PLACES_MM = np.array([[50.0, 10], [-20, -55], [-45, 40]])
NAVY, GREY, BLACK = (30, 46, 66), (75, 75, 75), (14, 14, 14)  # the navy is in the discs' shade


def fitted(shoulder_mm):
    """The fit to grey-faced discs on a navy board, seen from far above, whose rounded edges look black."""
    middle_px = (SIZE_PX - 1) / 2
    xy_mm = (np.indices((SIZE_PX, SIZE_PX), np.float32)[::-1].transpose(1, 2, 0) - middle_px) * MM_PER_PX
    from_line_mm = np.min([np.abs(length(xy_mm) - ring_mm) for ring_mm in RINGS_MM], axis=0)
    from_disc_mm = np.min([length(xy_mm - place_mm) for place_mm in PLACES_MM], axis=0)
    rgb = np.full((SIZE_PX, SIZE_PX, 3), NAVY, np.float32)
    for depth_mm, colour in (
        (1 - from_line_mm, (230, 230, 230)),
        (RADIUS_MM - from_disc_mm, BLACK),
        (RADIUS_MM - shoulder_mm - from_disc_mm, GREY),
    ):
        rgb += (colour - rgb) * np.clip(0.5 + depth_mm / MM_PER_PX, 0, 1)[..., None]
    rgb = cv2.GaussianBlur(rgb, (0, 0), 0.6).round().astype(np.uint8)
    lens = Lens.of_picture((SIZE_PX, SIZE_PX))
    view = BoardView(
        np.array([[1 / MM_PER_PX, 0, middle_px], [0, 1 / MM_PER_PX, middle_px], [0, 0, 1]]), lens
    )
    board = measure_board(CameraImage(rgb, lens, 1e5), Rings(view, RINGS_MM, dark_lines=False))
    return fit_cylinders(rgb, board, PLACES_MM + 0.4, ShapePrior(15.7, 0.6, 0.6, 0.09))


@pytest.mark.parametrize("shoulder_mm", [1.2, 1.6])
def test_a_dark_rounded_edge_is_part_of_the_disc(shoulder_mm):
    discs = fitted(shoulder_mm)
    assert discs.radius_mm == pytest.approx(RADIUS_MM, abs=shoulder_mm / 3)
    assert discs.xy_mm == pytest.approx(PLACES_MM, abs=0.15)
