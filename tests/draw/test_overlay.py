"""What the overlay shows, and what it must leave visible."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from tests.support import fake_scores
from vision_scorer.draw import badges, palette, panels, shapes
from vision_scorer.draw.curves import line_beside_px, ring_curves_px
from vision_scorer.draw.overlay import draw_calibration, draw_overlay
from vision_scorer.images.crop import Crop
from vision_scorer.media.encoding import encode_drawing
from vision_scorer.media.photos import open_photo
from vision_scorer.results import ScoreWarning

CLOSE = fake_scores.disc(0, "red", 10, (85.5, 0.0), -0.6, close_call=True)
CLOSE_CALL = ScoreWarning("close_call", "One red disc is 10 or 15: look at it.", 0, (10, 15))


def drawn(discs=fake_scores.DISCS, **options):
    return np.asarray(
        draw_overlay(open_photo(fake_scores.picture(discs)), fake_scores.score(discs, **options))
    )


def area(rgb, colour):
    return int((np.abs(rgb.astype(int) - colour).max(axis=2) < 6).sum())


def test_a_doubt_does_not_hide_that_the_20s_are_unknown():
    score = fake_scores.score([CLOSE], [CLOSE_CALL])
    corner = panels.score_banner(score)[:76, -400:]
    assert score.needs_review and area(corner, palette.DOUBT) and area(corner, palette.FAINT_TEXT)


def test_curves_through_the_listed_points_lie_on_the_rings():
    radii_px = np.linalg.norm(ring_curves_px(fake_scores.score().board) - fake_scores.to_px(0, 0), axis=2)
    assert np.abs(radii_px.T / fake_scores.PX_PER_MM - fake_scores.RINGS_MM).max() < 1e-6


def test_a_close_call_is_shown_where_the_line_passes_the_disc():
    assert line_beside_px(fake_scores.score().board, CLOSE) == pytest.approx(fake_scores.to_px(101.6, 0))


@pytest.mark.parametrize("zoom", [0.2, 0.7, 3.0])
def test_a_crop_puts_pixels_where_it_says(zoom):
    disc = fake_scores.DISCS[0]
    crop = Crop((disc.xy_px[0] + 7.3, disc.xy_px[1] - 4.1), zoom, (round(80 * zoom), round(70 * zoom)))
    photo = open_photo(fake_scores.encoded(fake_scores.picture(), quality=98, subsampling=0))
    rgb = crop.render(photo, (0, 0, 0))
    weights = np.clip(fake_scores.WOOD[1] - 20.0 - rgb[..., 1], 0, None)
    centre = [np.average(axis, weights=weights) for axis in np.indices(weights.shape)[::-1]]
    assert centre == pytest.approx(crop.from_full(disc.xy_px), abs=0.3)


def test_badges_in_a_cluster_hide_no_disc_and_no_other_badge():
    centres = np.array(
        [(300 + 52 * column, 300 + 52 * row) for row in range(2) for column in range(4)], float
    )
    places = badges.place_badges(centres, np.full((8, 2), 26.0), (800, 800))
    assert np.linalg.norm(places[:, None] - centres, axis=2).min() > 26 + badges.BADGE_RADIUS_PX
    assert np.sort(np.linalg.norm(places[:, None] - places, axis=2))[:, 1].min() > 2 * badges.BADGE_RADIUS_PX


def test_sides_differ_in_shape_and_not_only_in_colour():
    outlines = set()
    for side in range(4):
        rgb = shapes.blank(80, 80, (0, 0, 0))
        badges.draw_badge(rgb, (40, 40), side, "red", "")
        outlines.add(rgb.tobytes())
    assert len(outlines) == 4


def test_a_plain_round_has_rings_and_no_marks_of_doubt():
    rgb = drawn()
    assert area(rgb, palette.RING) > 5000
    assert area(rgb, palette.DOUBT) == 0


def test_a_close_call_is_magnified_below_the_board():
    below = drawn((CLOSE,), warnings=[CLOSE_CALL])[len(drawn()) :]
    disc_px = panels.INSET_PX / panels.INSET_SPAN_DISCS
    assert area(below, fake_scores.PAINTS["red"]) == pytest.approx(np.pi / 4 * disc_px**2, rel=0.15)


@pytest.mark.parametrize("subject", [{"disc": 1}, {"xy_px": (500.0, 500.0)}])
def test_a_doubt_is_marked_on_the_board_and_noted_below(subject):
    rgb, board_end = drawn(warnings=[ScoreWarning("doubtful_disc", "Look. " * 60, **subject)]), len(drawn())
    assert area(rgb[panels.BANNER_PX : board_end], palette.DOUBT) > 200
    assert area(rgb[board_end:], palette.DOUBT) > 200


@pytest.mark.parametrize("name", ["Zoë 盤 \U0001f600", "a\nb\x1b[31m\udcff", "W" * 80])
def test_any_name_stays_inside_its_place_in_the_banner(name):
    named, plain = (panels.score_banner(fake_scores.score(players=p)) for p in ({"black": name}, None))
    changed = np.flatnonzero((named != plain).any(axis=(0, 2)))
    assert changed.size and changed.max() < panels.WIDTH_PX / 2


def test_an_empty_board_partly_out_of_frame_is_drawn():
    photo = open_photo(fake_scores.picture(())[:500, :700])
    assert area(np.asarray(draw_overlay(photo, fake_scores.score(()))), palette.RING) > 1000


def test_the_check_picture_shows_measurements_over_the_same_drawing():
    photo, score = open_photo(fake_scores.picture()), fake_scores.score()
    wider = replace(score, board=replace(score.board, hole_mm=40.0))
    check = np.asarray(draw_calibration(photo, score))
    assert np.array_equal(check[panels.BANNER_PX :], drawn()[panels.BANNER_PX :])
    assert not np.array_equal(check, draw_calibration(photo, wider))


def test_no_metadata_is_carried_over():
    tags = Image.Exif()
    tags[0x013B] = "A Photographer"
    photo = open_photo(fake_scores.encoded(fake_scores.picture(), exif=tags, comment="At Home"))
    content = encode_drawing(draw_overlay(photo, fake_scores.score()))
    assert b"Photographer" not in content and b"At Home" not in content
    assert not Image.open(io.BytesIO(content)).getexif()
