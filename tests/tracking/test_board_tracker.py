"""A camera that creeps or cuts does not change what is measured, or end a round."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from training.samples import FOLDER
from vision_scorer.game.referee import Referee
from vision_scorer.locate import WorkingImage, locate_board
from vision_scorer.media.frames import Frame
from vision_scorer.media.photos import open_photo
from vision_scorer.photo import read_board
from vision_scorer.settings import Settings
from vision_scorer.tracking.board_tracker import BoardTracker
from vision_scorer.tracking.observations import Change, Flight, Settled
from vision_scorer.tracking.side_tracker import SideTracker

PHOTO = open_photo(FOLDER / "side.jpg")


def test_a_creep_of_one_pixel_is_taken_up_before_discs_are_measured():
    rgb, board_tracker = PHOTO.pixels().rgb, BoardTracker(None)
    board_tracker.update(Frame.from_rgb(rgb, 0.0))
    first = board_tracker.board
    board_tracker.sharpen(Frame.from_rgb(rgb, 0.1))
    assert board_tracker.board is first
    crept = cv2.warpAffine(rgb, np.array([[1.0, 0, 0], [0, 1, 1]]), rgb.shape[1::-1])
    board_tracker.sharpen(Frame.from_rgb(crept, 0.2))
    moved_px = board_tracker.board.view.to_image(np.zeros(2)) - first.view.to_image(np.zeros(2))
    assert moved_px == pytest.approx((0, 1), abs=0.2)


def test_a_cut_while_a_disc_is_being_dragged_off_does_not_end_the_round():
    copy = WorkingImage.of(PHOTO, None)
    reading, _ = read_board(copy, locate_board(copy)[0], Settings.of(None, None, None))
    roster = SideTracker(2, reading.position.sides)
    referee = Referee(roster, 2, None, "off", "")
    black, red = ([d for d in reading.position.discs if d.colour == word] for word in ("black", "red"))

    def rounds_after(time_s, cause, discs):
        seen = replace(reading, position=replace(reading.position, discs=tuple(discs)))
        flight = Flight(time_s - 1, np.array([[300.0, 0], [0, 0]])) if cause == "shot" else None
        events = referee.take(Change(cause, Settled(time_s, seen, copy.picture.rgb), flight))
        return [event for event in events if event.kind == "round"]

    shot = [black[0], red[0], black[1], red[1]]
    for count in range(1, 5):
        assert not rounds_after(5 * count, "shot", shot[:count])
    assert not rounds_after(22, "hand", [*shot[:3], replace(shot[3], xy_mm=shot[3].xy_mm + 40)])
    assert not rounds_after(23, "cut", shot[:3])
    assert not rounds_after(28, "shot", [*shot[:3], black[2]])
    (ended,) = referee.close(ended=True)
    assert len(ended.score.shots) == 5
