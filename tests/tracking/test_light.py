"""Changes of light are taken out of top-down frames, and leave nothing behind in the background."""

import numpy as np

from vision_scorer.tracking.grid import GRID, NO_CELLS, SCORING
from vision_scorer.tracking.light import NEUTRAL_YUV, RGB_TO_YUV
from vision_scorer.tracking.motion import MotionDetector

ROWS = np.indices(NO_CELLS.shape)[0].astype(np.float32)
ARM = np.abs(ROWS.T - 50) < 8  # from the top of the grid to the bottom
WOOD_YUV = np.array([150, 108, 146])
DISC_PX2 = 35.0


def lit(gains):
    return np.rint((WOOD_YUV - NEUTRAL_YUV) * gains[..., None] + NEUTRAL_YUV).astype(np.uint8)


def test_rolling_bands_are_no_change_whichever_frame_is_the_background():
    frames = [lit(1 - 0.3 * np.sin(ROWS * 2 * np.pi / GRID.size_px + step) ** 2) for step in range(12)]
    detector = MotionDetector(frames[0], ROWS)
    for step, frame in enumerate(frames[1:]):
        detector.detect(frame, step / 15, DISC_PX2)
        assert detector.light.has_changed
        assert not detector.changed_cells()[SCORING].any()
        if step % 3 == 2:
            detector.update_background(ARM, frame)


def test_a_shadow_across_one_background_does_not_make_steady_lamps_flicker_ever_after():
    even, shadowed = lit(np.ones_like(ROWS)), lit(np.where(ROWS < 50, 0.7, 1))
    detector = MotionDetector(shadowed, ROWS)
    detector.detect(even, 0.0, DISC_PX2)
    assert detector.light.has_changed
    detector.update_background(NO_CELLS, even)
    for step in range(10):
        detector.detect(even, step / 15, DISC_PX2)
    assert not detector.light.has_changed


def test_glare_that_clips_is_no_change_when_the_light_changes_but_a_disc_in_it_is():
    def frame(gains_rgb):
        rgb = np.where((np.abs(ROWS.T - 100) < 9)[..., None], 245, (205, 180, 150)) * gains_rgb
        return np.rint(rgb.clip(0, 235) @ RGB_TO_YUV.T + NEUTRAL_YUV).astype(np.uint8)

    detector, brighter = MotionDetector(frame((0.9, 0.9, 0.9)), ROWS), frame((1.1, 1.05, 1.0))
    detector.detect(brighter, 0.0, DISC_PX2)
    assert not detector.changed_cells()[SCORING].any()
    brighter[69:75, 97:103] = (40, 128, 128)
    assert len(detector.detect(brighter, 0.07, DISC_PX2).blobs) == 1
