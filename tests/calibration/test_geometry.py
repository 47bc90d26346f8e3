"""Our ellipse and homography code, against scikit-image as an independent implementation."""

import numpy as np
import pytest
from skimage.measure import EllipseModel
from skimage.transform import ProjectiveTransform
from vision_scorer.calibration.geometry import directions, even_angles, length, resizing, transform
from vision_scorer.calibration.guided import recentring
from vision_scorer.calibration.networks import homography_of, pose_of
from vision_scorer.calibration.rings import USUAL_RINGS_MM, Rings, fit_points

from training.render.scene import aim_camera

SIZE_PX = (800, 600)


@pytest.mark.parametrize("tilt_deg", [5, 45, 75])
def test_the_ring_fitted_to_noisy_points_is_the_ellipse_that_scikit_image_fits(tilt_deg):
    view, outward = aim_camera(SIZE_PX, tilt_deg, 1200, 1100, (30, -20)).view, directions(even_angles(200))
    points_px = view.to_image(USUAL_RINGS_MM[:, None, None] * outward)
    points_px += np.random.default_rng(1).normal(0, 0.3, points_px.shape)
    start = Rings(view.in_picture(resizing((1.03, 0.98), (4, -3))), USUAL_RINGS_MM * (1.04, 0.98, 1), True)
    ours = fit_points(start, points_px, np.ones((3, 200)), np.ones((3, 200)), np.inf)
    for radius_mm, ring_px in zip(ours.radii_mm, points_px, strict=True):
        theirs = EllipseModel.from_estimate(ring_px)
        assert theirs.residuals(ours.view.to_image(radius_mm * outward[::10])).max() < 0.2


def test_a_pose_gives_back_the_same_rings_however_they_are_turned_or_mirrored():
    homography = aim_camera(SIZE_PX, 60, 900, 800, (50, 10), roll_deg=25).view.board_to_image
    mirrored = homography @ ProjectiveTransform([[0.6, 0.8, 0], [0.8, -0.6, 0], [0, 0, 1]]).params
    assert pose_of(mirrored) == pytest.approx(pose_of(homography))
    ring_px = transform(homography_of(pose_of(mirrored)), directions(even_angles(12)) * 200)
    assert length(ProjectiveTransform(homography).inverse(ring_px)) == pytest.approx(200)


def test_recentring_is_the_homography_that_keeps_the_circle_and_moves_the_centre():
    centre, circle = np.array([0.1, -0.3]), directions(even_angles(12))
    theirs = ProjectiveTransform(recentring(centre[None])[0])
    assert theirs(centre[None])[0] == pytest.approx([0, 0], abs=1e-9)
    assert length(theirs(circle)) == pytest.approx(1)
    assert transform(theirs.params, circle / 2) == pytest.approx(theirs(circle / 2))
