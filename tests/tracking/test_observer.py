"""The observer learns nothing from a new camera while the picture has lost its colour."""

import cv2

from training.samples import FOLDER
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
