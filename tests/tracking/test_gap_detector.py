"""Missing frames, a frozen picture and a jump cut are gaps. Stillness and a change of exposure are not."""

import numpy as np

from vision_scorer.images.frames import Frame
from vision_scorer.tracking.gap_detector import GapDetector

STEP_S = 0.1


def picture(left_px, gain=1.0):
    """An arm-sized bar on a table."""
    rgb = np.full((180, 320, 3), 150.0)
    rgb[60:120, left_px : left_px + 60] = 40
    return (rgb * gain).astype(np.uint8)


def gaps(pictures, times_s=None):
    detector, times_s = GapDetector(), times_s or [STEP_S * number for number in range(len(pictures))]
    found = (
        detector.update(Frame.from_rgb(rgb, time_s)) for rgb, time_s in zip(pictures, times_s, strict=True)
    )
    return [(gap.reason, gap.start_s, gap.time_s) for gap in found if gap]


def moving(first_px, count=6):
    return [picture(first_px + 5 * number) for number in range(count)]


def test_frames_over_a_second_apart_leave_a_gap():
    assert gaps(moving(0, 4), [0, 0.9, 1.0, 2.5]) == [("no_frames", 1.0, 2.5)]


def test_a_picture_that_stands_still_and_then_jumps_was_frozen():
    assert gaps([*moving(0), *[picture(25)] * 20, *moving(150)]) == [("frozen", 0.5, 2.6)]


def test_a_freeze_is_timed_from_its_start_though_a_key_frame_codes_the_picture_afresh():
    recoded = picture(25)
    recoded[:30] += 8
    assert gaps([*moving(0), *[picture(25)] * 17, *[recoded] * 3, *moving(150)]) == [("frozen", 0.5, 2.6)]


def test_an_arm_that_rests_and_then_moves_on_is_no_gap():
    assert gaps([*moving(0), *[picture(25)] * 20, *moving(30)]) == []


def test_an_arm_in_a_new_place_is_a_jump():
    assert gaps([*moving(0), *moving(150)]) == [("jump", 0.6, 0.6)]


def test_a_jump_in_exposure_is_no_gap():
    assert gaps([*moving(0), *(picture(30 + 5 * number, gain=1.3) for number in range(6))]) == []
