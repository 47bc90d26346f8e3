"""The board is followed through creeps, jerks and turns, and no other board is taken for it."""

import cv2
import numpy as np
import pytest
from vision_scorer.calibration.geometry import transform
from vision_scorer.calibration.hints import Hint

from training.samples import FOLDER
from vision_scorer.images.frames import Frame
from vision_scorer.media.photos import open_photo
from vision_scorer.scoring.onnx_networks import SHIPPED_NETWORKS
from vision_scorer.tracking.board_tracker import BoardTracker

RGB = open_photo(FOLDER / "side.jpg").pixels().rgb
PLACES_MM = np.array([[0.0, 0], [250, 0], [0, -250]])


def measured(tracker, rgb, time_s):
    frame = Frame.from_rgb(rgb, time_s)
    view = tracker.update(frame)
    return view, tracker.measure(frame, rgb)


def test_a_still_camera_keeps_its_calibration():
    tracker = BoardTracker(SHIPPED_NETWORKS)
    assert measured(tracker, RGB, 0.0)[1] is measured(tracker, RGB, 0.1)[1]


@pytest.mark.parametrize(
    ("turn_deg", "zoom", "shift_px"),
    [(0, 1, (0, 1)), (0, 1, (24, -12)), (2, 1, (0, 0)), (0, 1.04, (5, 0))],
    ids=["creep", "jerk", "roll", "zoom"],
)
def test_a_place_on_the_board_keeps_its_coordinates_when_the_camera_moves(turn_deg, zoom, shift_px):
    tracker = BoardTracker(SHIPPED_NETWORKS)
    first_view, first = measured(tracker, RGB, 0.0)
    move = cv2.getRotationMatrix2D((RGB.shape[1] / 2, RGB.shape[0] / 2), turn_deg, zoom)
    move[:, 2] += shift_px
    view, board = measured(tracker, cv2.warpAffine(RGB, move, RGB.shape[1::-1]), 0.1)
    expected_px = transform(np.vstack([move, (0, 0, 1)]), first.view.to_image(PLACES_MM))
    assert view is first_view
    assert board.view.to_board(expected_px) == pytest.approx(PLACES_MM, abs=1.5)


def two_boards():
    """The larger is on the left."""
    small = cv2.resize(RGB, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)
    large = cv2.resize(RGB, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    padded = cv2.copyMakeBorder(small, 0, len(large) - len(small), 0, 0, cv2.BORDER_REPLICATE)
    return np.hstack([large, padded]), large.shape[1]


def test_of_two_boards_one_is_kept_while_it_is_hidden():
    (rgb, middle_px), tracker = two_boards(), BoardTracker(SHIPPED_NETWORKS)
    view, board = measured(tracker, rgb, 0.0)
    assert (view.other_boards, board.rings.centre_px[0] < middle_px) == (1, True)
    hidden = rgb.copy()
    cv2.fillPoly(
        hidden,
        [board.view.to_image(board.view.to_board(board.rings.outline_px) * 1.4).astype(np.int32)],
        (60,) * 3,
    )
    assert [tracker.update(Frame.from_rgb(hidden, time_s)) for time_s in (1.0, 2.0, 12.0)] == [None] * 3
    assert tracker.update(Frame.from_rgb(rgb, 13.0)) is view


def test_a_box_chooses_the_other_board():
    rgb, middle_px = two_boards()
    tracker = BoardTracker(SHIPPED_NETWORKS, hint=Hint(box_px=(middle_px + 60, 0, rgb.shape[1], len(rgb))))
    view, board = measured(tracker, rgb, 0.0)
    assert (view.other_boards, board.rings.centre_px[0] > middle_px) == (0, True)
