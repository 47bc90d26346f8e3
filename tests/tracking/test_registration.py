"""Remembered discs follow a camera that turns, and not a disc that is knocked along."""

import subprocess
import sys

import numpy as np
import pytest

from vision_scorer.discs.position import DetectedDisc
from vision_scorer.tracking.observations import centres_mm
from vision_scorer.tracking.registration import register_discs

KNOWN_MM = np.array([(250.0, 0), (0, 180), (-120, -90), (60, -200), (-200, 150)])
KNOWN = tuple(DetectedDisc(xy_mm, 9.5, 0.3, "red", None) for xy_mm in KNOWN_MM)


def rotated_mm(angle_deg):
    points = (KNOWN_MM @ (1, 1j)) * np.exp(1j * np.radians(angle_deg))
    return np.column_stack([points.real, points.imag])


@pytest.mark.parametrize("angle_deg", [-4, -1.1, 2, 3.2])
@pytest.mark.parametrize("visible", [1, 4])
def test_hidden_discs_turn_with_the_visible_ones(angle_deg, visible):
    true_mm = rotated_mm(angle_deg)
    detected_mm = np.vstack([(30, 40), true_mm[:visible][::-1]])
    assert centres_mm(register_discs(KNOWN, detected_mm)) == pytest.approx(true_mm, abs=0.01)


def test_a_disc_knocked_along_during_a_turn_does_not_bend_the_fit():
    detected_mm = np.vstack([rotated_mm(-2)[:1], rotated_mm(2)[1:]])
    assert centres_mm(register_discs(KNOWN, detected_mm)) == pytest.approx(rotated_mm(2), abs=0.01)


@pytest.mark.parametrize(
    "detected_mm",
    [np.zeros((0, 2)), rotated_mm(10), np.vstack([rotated_mm(3)[0], KNOWN_MM[1]])],
    ids=["none in view", "too far for a bump", "one knocked along and one unmoved"],
)
def test_discs_stay_put_without_evidence_of_a_turn(detected_mm):
    assert np.array_equal(centres_mm(register_discs(KNOWN, detected_mm)), KNOWN_MM)


def test_scikit_image_is_not_loaded_before_it_is_needed():
    modules = ", ".join(f"vision_scorer.{name}" for name in ("cli.app", "cli.score", "photo", "video"))
    program = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "vision_scorer.tracking.registration" in loaded
    assert not {"skimage", "scipy"} & set(loaded)
