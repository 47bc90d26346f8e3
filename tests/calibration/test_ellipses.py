"""Our ellipse and homography code, against scikit-image as an independent implementation."""

import numpy as np
import pytest
from skimage.measure import EllipseModel
from skimage.transform import ProjectiveTransform

from calibration.ellipses import find_ellipses
from calibration.geometry import directions, even_angles, length, transform
from calibration.proposals import recentring

SIZE_PX = (800, 600)


@pytest.mark.parametrize(
    ("major_px", "minor_px", "angle_rad"), [(250, 240, 0.3), (300, 180, -0.4), (330, 80, 0.1)]
)
def test_an_ellipse_through_two_noisy_arcs_is_the_one_that_scikit_image_fits(major_px, minor_px, angle_rad):
    noise = np.random.default_rng(1)
    true = EllipseModel((410, 290), (major_px, minor_px), angle_rad)
    arcs = [
        true.predict_xy(np.linspace(start, start + 2.2, 480)) + noise.normal(0, 0.3, (480, 2))
        for start in (0.2, 3.3)
    ]
    ours = find_ellipses(arcs, SIZE_PX, most=1)[0]
    theirs = EllipseModel.from_estimate(np.concatenate(arcs))
    assert ours.centre_px == pytest.approx(theirs.center, abs=0.2)
    assert theirs.residuals(transform(ours.circle_to_image, directions(even_angles(24)))).max() < 0.4


def test_recentring_is_the_homography_that_keeps_the_circle_and_moves_the_centre():
    centre, circle = np.array([0.1, -0.3]), directions(even_angles(12))
    theirs = ProjectiveTransform(recentring(centre[None])[0])
    assert theirs(centre[None])[0] == pytest.approx([0, 0], abs=1e-9)
    assert length(theirs(circle)) == pytest.approx(1)
    assert transform(theirs.params, circle / 2) == pytest.approx(theirs(circle / 2))
