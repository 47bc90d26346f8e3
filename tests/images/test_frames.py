"""Frames made from a camera's arrays."""

import numpy as np
import pytest

from vision_scorer.errors import UnreadableError
from vision_scorer.images.frames import Frame


@pytest.mark.parametrize(
    ("matrix", "full_range", "yuv", "rgb"),
    [  # the standards' colour bars
        ("bt709", False, (63, 102, 240), (255, 0, 0)),
        ("bt709", False, (173, 42, 26), (0, 255, 0)),
        ("bt601", False, (41, 240, 110), (0, 0, 255)),
        ("bt601", True, (150, 44, 21), (0, 255, 0)),
    ],
)
def test_nv12_planes_give_their_colour_after_the_camera_reuses_its_buffer(matrix, full_range, yuv, rgb):
    y, uv = np.full((5, 7), yuv[0], np.uint8), np.tile(np.array(yuv[1:], np.uint8), (3, 4))
    frame = Frame.from_yuv((y, uv[:, 0::2], uv[:, 1::2]), 2, matrix, full_range)
    y[:] = uv[:] = 0
    assert (frame.size, frame.rgb().shape) == ((7, 5), (5, 7, 3))
    assert np.abs(frame.rgb().astype(int) - rgb).max() <= 2


def test_an_rgba_array_is_a_frame():
    frame = Frame.from_rgb(np.full((4, 6, 4), (90, 90, 90, 255), np.uint8), 0)
    assert [plane[0, 0] for plane in frame.planes()] == [90, 128, 128]


def test_planes_that_are_no_picture_are_refused():
    flat = np.zeros(24, np.uint8)
    with pytest.raises(UnreadableError, match="2-D"):
        Frame.from_yuv((flat, flat, flat), 0)
