"""Boards of known geometry are recovered from their renders, and other round things are refused."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from vision_scorer.calibration.board import measure_board
from vision_scorer.calibration.camera import locate_camera
from vision_scorer.calibration.geometry import directions, even_angles, length, resizing, transform
from vision_scorer.calibration.guided import rings_through
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.calibration.rings import USUAL_RINGS_MM
from vision_scorer.calibration.search import find_board
from vision_scorer.calibration.view import CameraImage, Lens

from training.render.clutter import room
from training.render.decoys import draw_decoy
from training.render.hall import render_hall
from training.render.renderer import render
from training.render.scene import SceneDisc, aim_camera
from training.samples import MAPLE, SAMPLES
from vision_scorer import score_photo
from vision_scorer.scoring.onnx_networks import SHIPPED_NETWORKS

SIZE_PX = (1280, 960)


def picture_of(rgb):
    return CameraImage(rgb, Lens.of_picture(rgb.shape[1::-1]))


def search(rgb):
    return find_board(picture_of(rgb), SHIPPED_NETWORKS)


def measured(board=MAPLE, **camera):
    viewpoint = aim_camera(
        **{"size_px": SIZE_PX, "tilt_deg": 20, "distance_mm": 1000, "focal_px": 1200} | camera
    )
    picture = picture_of(render(replace(SAMPLES["overhead"], board=board, viewpoint=viewpoint)).rgb)
    return viewpoint, measure_board(picture, search(picture.rgb).fit.rings)


def ring_error_mm(viewpoint, calibration, rings_mm):
    rings_mm = np.array(rings_mm)[:, None]
    true_px = viewpoint.view.to_image(rings_mm[..., None] * directions(even_angles(24)))
    return np.abs(length(calibration.view.to_board(true_px)) - rings_mm).max()


@pytest.mark.parametrize("dark_lines", [False, True])
def test_the_fringe_that_sharpening_leaves_is_not_taken_for_the_line(dark_lines):
    board = MAPLE if dark_lines else replace(MAPLE, surface=(0.1, 0.2, 0.35), paint=(0.9, 0.85, 0.7))
    viewpoint = aim_camera(SIZE_PX, 20, 1000, 1200)
    rgb = render(replace(SAMPLES["overhead"], board=board, viewpoint=viewpoint)).rgb
    found = search(cv2.addWeighted(rgb, 2, cv2.GaussianBlur(rgb, (0, 0), 1.5), -1, 0)).fit.rings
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
    return rgb


def test_a_dark_edge_of_the_surface_is_not_taken_for_the_outer_line():
    viewpoint = aim_camera(SIZE_PX, 20, 1000, 1200)
    rgb = render(replace(SAMPLES["overhead"], viewpoint=viewpoint)).rgb
    edge_px = viewpoint.view.to_image(directions(even_angles(360)) * MAPLE.surface_mm)
    cv2.polylines(rgb, [np.rint(edge_px).astype(np.int32)], True, (40, 40, 40), 2, cv2.LINE_AA)
    assert ring_error_mm(viewpoint, search(rgb).fit.rings, MAPLE.rings_mm) < 1


def test_with_no_lines_showing_only_the_disc_near_one_is_in_doubt():
    red = (0.8, 0.1, 0.12)
    on_middle_line, well_inside = SceneDisc((188, 0), "red", red), SceneDisc((-140, 20), "red", red)
    scene = replace(
        SAMPLES["overhead"],
        board=replace(MAPLE, line_mm=0.001, rings_mm=tuple(USUAL_RINGS_MM)),
        viewpoint=aim_camera(SIZE_PX, 55, 1200, 1500),
        discs=(on_middle_line, well_inside),
        degradation=0.1,
    )
    rgb = render(scene).rgb
    rings = search(rgb).fit.rings
    assert not rings.shows.any() and ring_error_mm(scene.viewpoint, rings, USUAL_RINGS_MM) < 6
    clear, close = score_photo(rgb).discs
    assert (clear.value, clear.close_call, close.close_call) == (10, False, True)


def test_the_board_is_found_in_halls_and_nothing_else_is():
    found_count = board_count = 0
    for seed in range(5_000_000, 5_000_030):
        hall = render_hall(seed)
        found = search(hall.rgb)
        centres_px = [scene.viewpoint.view.to_image(np.zeros(2)) for scene in hall.scenes]
        if found:
            assert min(length(found.fit.rings.view.to_board(centre)) for centre in centres_px) < 8, seed
        outlines_px = (
            scene.viewpoint.view.to_image(directions(even_angles(8)) * OUTER_RING_MM) for scene in hall.scenes
        )
        if any(np.ptp(outline, axis=0).max() > 280 for outline in outlines_px):
            board_count, found_count = board_count + 1, found_count + bool(found)
    assert board_count > 15 and found_count >= 0.9 * board_count


@pytest.mark.parametrize("seed", range(5_000_000, 5_000_030))
def test_logos_clocks_and_other_round_things_are_no_boards(seed):
    rng = np.random.default_rng(seed)
    image = room(rng, (800, 600))
    draw_decoy(image, aim_camera((800, 600), 30 * (seed % 3), 1200, 850), rng)
    assert search(cv2.convertScaleAbs(image, alpha=255)) is None


@pytest.mark.parametrize(
    "radii_px", [range(400, 0, -40), [400, 320, 240, 160, 80], [400, 370], [380, 330, 60], []]
)
def test_targets_plates_and_blanks_are_no_boards(radii_px):
    assert search(circles(list(radii_px))) is None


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
