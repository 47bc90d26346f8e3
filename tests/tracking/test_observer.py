"""What the observer learns from a new camera, and when it looks at the board."""

import cv2
import numpy as np
import pytest

from training.samples import FOLDER
from training.simulate.appearance import Appearance
from training.simulate.footage import Footage
from training.simulate.lifelike import GamePlan, record
from training.simulate.players import RoundPlan
from vision_scorer.images.frames import Frame
from vision_scorer.media.photos import open_photo
from vision_scorer.scoring.settings import Settings
from vision_scorer.tracking.observations import SettledPosition
from vision_scorer.tracking.observer import MAX_WAIT_FOR_COLOUR_S, Observer

FIRST = open_photo(FOLDER / "side.jpg").pixels().rgb
SECOND = cv2.warpAffine(FIRST, cv2.getRotationMatrix2D((300, 200), 0, 0.7), FIRST.shape[1::-1])
GREY = cv2.cvtColor(cv2.cvtColor(SECOND, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def positions(*stretches):
    """The positions seen in these (picture, seconds), at five frames a second."""
    observer = Observer(Settings.of(None, None, None))
    pictures = [rgb for rgb, length_s in stretches for _ in range(round(5 * length_s))]
    seen = [
        each for index, rgb in enumerate(pictures) for each in observer.feed(Frame.from_rgb(rgb, index / 5))
    ]
    return [each for each in seen if isinstance(each, SettledPosition)]


def test_a_new_camera_is_first_read_when_the_colour_is_back():
    before, after = positions((FIRST, 2), (GREY, 3), (SECOND, 2))
    assert after.view != before.view and after.time_s >= 5
    assert sorted(disc.colour for disc in after.discs) == sorted(disc.colour for disc in before.discs)


def test_a_new_camera_that_stays_grey_is_read_in_the_end():
    wait_s = MAX_WAIT_FOR_COLOUR_S
    assert positions((FIRST, 2), (GREY, wait_s + 2))[-1].time_s > wait_s


def test_a_still_picture_of_another_board_sets_no_sides_colour():
    other_board = cv2.resize(open_photo(FOLDER / "standing.jpg").pixels().rgb, None, fx=0.6, fy=0.6)
    title, board = positions((other_board, 2), (FIRST, 2))
    assert (set(title.sides), set(board.sides)) == ({"natural", "blue"}, {"red", "black"})
    assert not any(disc.other_colour for disc in board.discs)


def test_a_disc_that_is_lifted_as_a_shadow_leaves_it_is_seen_to_have_gone():
    (x_px, y_px), shadowed = (640, 531), FIRST.copy()  # a red disc near the front
    shadow = np.s_[y_px - 40 :, x_px - 70 : x_px + 70]
    shadowed[shadow] = 0.8 * FIRST[shadow]
    lifted = cv2.circle(FIRST.copy(), (x_px, y_px), 32, FIRST[y_px, x_px + 45].tolist(), cv2.FILLED)
    before, *_, after = positions((shadowed, 2), (lifted, 3))
    assert len(after.discs) == len(before.discs) - 1


@pytest.mark.parametrize("camera", ["above", "side"])
def test_a_twenty_is_seen_though_a_hand_is_at_the_hole_before_the_board_has_settled(camera):
    game = Footage(record(GamePlan((RoundPlan(2, "twenty twenty"),), camera=camera), "quick", Appearance()))
    played = game.recording.play.rounds[0].shots[0]
    # Leave out the wait, so that the hand follows the disc at once.
    leave_s, resume_s = played.rest_s + 0.1, played.twenty_lifted_s - 0.35
    observer, seen = Observer(Settings.of(None, None, None)), []
    for frame in game.frames():
        if frame.time_s > played.twenty_lifted_s + 1:
            break
        if not leave_s < frame.time_s < resume_s:
            skipped_s = (resume_s - leave_s) * (frame.time_s > leave_s)
            seen += observer.feed(Frame.from_rgb(frame.rgb(), frame.time_s - skipped_s))
    (entry,) = (each.hole_entry for each in seen if getattr(each, "hole_entry", None))
    assert entry.colour == "red" and entry.log_odds > 5
