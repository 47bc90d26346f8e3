"""Boards of known geometry are recovered from their renders, and other round things are refused."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibration.board import measure_board
from calibration.camera import locate_camera
from calibration.fit import fit_board
from calibration.geometry import directions, even_angles, length, resizing, transform
from calibration.guided import rings_through
from calibration.rings import Rings
from calibration.search import find_boards
from calibration.view import CameraImage, Lens
from training.render.renderer import render
from training.render.scene import aim_camera
from training.samples import MAPLE, SAMPLES

SIZE_PX = (1280, 960)


def picture_of(rgb):
    return CameraImage(rgb, Lens.of_picture(rgb.shape[1::-1]))


def measured(board=MAPLE, **camera):
    viewpoint = aim_camera(
        **{"size_px": SIZE_PX, "tilt_deg": 20, "distance_mm": 1000, "focal_px": 1200} | camera
    )
    picture = picture_of(render(replace(SAMPLES["overhead"], board=board, viewpoint=viewpoint)).rgb)
    return viewpoint, measure_board(picture, find_boards(picture)[0].rings)


def ring_error_mm(viewpoint, calibration, rings_mm):
    rings_mm = np.array(rings_mm)[:, None]
    true_px = viewpoint.view.to_image(rings_mm[..., None] * directions(even_angles(24)))
    return np.abs(length(calibration.view.to_board(true_px)) - rings_mm).max()


@pytest.mark.parametrize("dark_lines", [False, True])
def test_the_fringe_that_sharpening_leaves_is_not_taken_for_the_line(dark_lines):
    board = MAPLE if dark_lines else replace(MAPLE, surface=(0.1, 0.2, 0.35), paint=(0.9, 0.85, 0.7))
    viewpoint = aim_camera(SIZE_PX, 20, 1000, 1200)
    rgb = render(replace(SAMPLES["overhead"], board=board, viewpoint=viewpoint)).rgb
    picture = picture_of(cv2.addWeighted(rgb, 2, cv2.GaussianBlur(rgb, (0, 0), 1.5), -1, 0))
    on_fringe = Rings(viewpoint.view, np.array(board.rings_mm) + np.array([2.5, 2.5, 0]), not dark_lines)
    found = fit_board(picture, on_fringe).rings
    assert found.dark_lines == dark_lines and found.radii_mm == pytest.approx(board.rings_mm, abs=0.3)


@pytest.mark.parametrize(
    ("tilt_deg", "distance_mm", "focal_px"), [(0, 900, 1100), (45, 900, 1200), (75, 2000, 3000)]
)
def test_rings_and_tilt_are_recovered_from_any_angle(tilt_deg, distance_mm, focal_px):
    viewpoint, found = measured(tilt_deg=tilt_deg, distance_mm=distance_mm, focal_px=focal_px, roll_deg=4)
    assert ring_error_mm(viewpoint, found, MAPLE.rings_mm) < 0.5
    assert found.camera.tilt_deg == pytest.approx(tilt_deg, abs=1)


@pytest.mark.parametrize("line_mm", [1.2, 3.4])
def test_ring_ratios_and_line_width_are_measured_on_light_lines(line_mm):
    navy = replace(
        MAPLE,
        rings_mm=(108, 219, 304.8),
        line_mm=line_mm,
        surface=(0.1, 0.2, 0.35),
        paint=(0.9, 0.5, 0.3),
        wooden=False,
    )
    _, found = measured(navy, size_px=(2560, 1920), focal_px=2400)
    assert found.rings.radii_mm == pytest.approx(navy.rings_mm, abs=0.3)
    assert found.rings.line_mm == pytest.approx(line_mm, abs=0.45)
    assert not found.rings.dark_lines


def test_barrel_distortion_is_fitted_and_a_straight_lens_is_left_alone():
    view = {"tilt_deg": 50, "distance_mm": 700, "focal_px": 900, "target_mm": (90, 40)}
    viewpoint, bent = measured(lens_k=-0.2, **view)
    assert bent.view.lens.k == pytest.approx(-0.2, abs=0.02)
    assert ring_error_mm(viewpoint, bent, MAPLE.rings_mm) < 1
    assert measured(**view)[1].view.lens.k == 0


def test_board_axes_run_right_and_down_the_picture():
    _, found = measured(roll_deg=30)
    centre, right, down = found.view.to_image(np.array([[0.0, 0], [10, 0], [0, 10]]))
    assert right[0] > centre[0] and right[1] == pytest.approx(centre[1], abs=0.1)
    assert down[1] > centre[1]


def circles(radii_px, fills=None):
    rgb = np.full((900, 900, 3), 225, np.uint8)
    for radius_px, fill in zip(radii_px, fills or [None] * len(radii_px), strict=True):
        if fill:
            cv2.circle(rgb, (450, 450), radius_px, fill, -1, cv2.LINE_AA)
        cv2.circle(rgb, (450, 450), radius_px, (40, 40, 40), 2, cv2.LINE_AA)
    return picture_of(rgb)


def test_a_dark_edge_of_the_surface_is_not_taken_for_the_outer_line():
    (board,) = find_boards(circles([390, 360, 258, 122], [(200, 170, 120), None, None, None]))
    assert board.rings.radius_px == pytest.approx(360, abs=1)


@pytest.mark.parametrize(
    "radii_px", [range(400, 0, -40), [400, 320, 240, 160, 80], [400, 370], [380, 330, 60], []]
)
def test_targets_plates_and_blanks_are_no_boards(radii_px):
    assert find_boards(circles(list(radii_px))) == []


def lettered_rings(radius_px, text):
    rgb = np.full((720, 1280, 3), (230, 200, 130), np.uint8)
    for ring in (1, 2, 3):
        cv2.circle(rgb, (640, 360), radius_px * ring // 3, (40, 40, 40), 1, cv2.LINE_AA)
    for row in (-0.3, 0.12, 0.5):
        corner = (640 - int(0.8 * radius_px), 360 + int(row * radius_px))
        cv2.putText(rgb, text, corner, cv2.FONT_HERSHEY_SIMPLEX, radius_px / 110, (90, 10, 60), 2)
    return picture_of(rgb)


def test_small_lettered_rings_are_a_logo_unless_a_box_is_drawn_round_them():
    logo = lettered_rings(150, "CLUB FINAL")
    assert find_boards(logo) == []
    assert len(find_boards(logo, np.array([[470, 190], [810, 530]]))) == 1


@pytest.mark.parametrize(("radius_px", "text"), [(150, ""), (330, "CLUB FINAL")])
def test_small_plain_rings_and_large_lettered_ones_are_boards(radius_px, text):
    assert len(find_boards(lettered_rings(radius_px, text))) == 1


def test_the_camera_is_found_without_a_focal_length_at_a_slant_and_with_one_from_overhead():
    for tilt_deg, focal_px in ((50, None), (0, 2500)):
        viewpoint = aim_camera(SIZE_PX, tilt_deg, 1800, 2500, (40, -30))
        camera = locate_camera(viewpoint.view, focal_px)
        assert camera.position_mm == pytest.approx(viewpoint.camera.position_mm, abs=15)
        assert camera.doubt < 0.1
    assert locate_camera(viewpoint.view, None).doubt > 0.4


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.floats(0, 75), st.floats(-0.25, 0.1), st.floats(0.1, 2))
def test_a_view_inverts_and_follows_a_resized_picture(tilt_deg, lens_k, zoom):
    view = aim_camera(SIZE_PX, tilt_deg, 1200, 1300, lens_k=lens_k).view
    ring_mm, pixel_map = directions(even_angles(8)) * 300, resizing((zoom, zoom), (5, -7))
    assert view.to_board(view.to_image(ring_mm)) == pytest.approx(ring_mm, abs=1e-6)
    assert view.in_picture(pixel_map).to_image(ring_mm) == pytest.approx(
        transform(pixel_map, view.to_image(ring_mm))
    )


@pytest.mark.parametrize(
    "points_px", [[(9, 9)] * 5, [(100 * i, 50 * i) for i in range(6)], [(0, 0), (90, 5), (50, 80)]]
)
def test_points_that_make_no_ring_are_refused(points_px):
    with pytest.raises(ValueError, match="points"):
        rings_through(np.array(points_px, float), ["outer"] * len(points_px), Lens.of_picture(SIZE_PX))
