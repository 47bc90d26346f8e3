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


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("rotation_deg", [0, 90, 180, 270])
def test_a_cameras_planes_are_turned_clockwise_and_then_flipped(rotation_deg, flip):
    luma, grey = np.arange(24, dtype=np.uint8).reshape(4, 6), np.full((2, 3), 128, np.uint8)
    frame = Frame.from_yuv((luma, grey, grey), 0, full_range=True, rotation_deg=rotation_deg, flip=flip)
    upright = np.rot90(luma, -rotation_deg // 90)[:, :: -1 if flip else 1]
    assert np.array_equal(frame.rgb()[..., 1], upright)
    x, y, _ = (frame.upright_to_stored @ (1, 2, 1)).astype(int)
    assert luma[y, x] == upright[2, 1]
