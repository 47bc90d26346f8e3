"""Round things that are not boards: targets, clocks, plates, logos, and the boards of other games."""

import cv2
import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.geometry import Array, directions, even_angles
from vision_scorer.calibration.presets import OUTER_RING_MM

from training.render import paints, textures
from training.render.clutter import any_colour, draw_words, fill_shape, oval
from training.render.random_scenes import random_lighting
from training.render.scene import Colour, Viewpoint
from training.render.solids import blend, cast_shadow, cylinder_profile, disc_pattern, draw_solid

FACE_PX, RADIUS_PX = 512, 240
_MIDDLE = (FACE_PX // 2, FACE_PX // 2)


def _circle(face: Array, share: float, colour: tuple[float, ...], width_px: int = -1) -> None:
    cv2.circle(face, _MIDDLE, int(share * RADIUS_PX), colour, width_px)


def _point(share: float, angle_rad: float) -> list[int]:
    return (_MIDDLE + directions(np.array(angle_rad)) * share * RADIUS_PX).astype(int).tolist()


def _plain(face: Array, rng: Generator) -> None:
    colour = paints.random_wood(rng) if rng.random() < 0.6 else any_colour(rng)
    face[:] = textures.wood(rng, FACE_PX, colour, 0.15 * rng.random())


def _ink(face: Array, rng: Generator) -> Colour:
    """A colour that shows on the middle of the face."""
    grey = rng.uniform(0.03, 0.25) if face[_MIDDLE].mean() > 0.35 else rng.uniform(0.7, 1)
    return grey, grey, grey


def _target(face: Array, rng: Generator) -> None:
    count, filled = int(rng.integers(3, 12)), rng.random() < 0.7
    for number in range(count, 0, -1):
        if filled and (count < 6 or number % 2 == count % 2):
            _circle(face, number / count, paints.random_paint(rng))
        _circle(face, number / count, (0.1, 0.1, 0.1), 2)


def _dartboard(face: Array, rng: Generator) -> None:
    plain, bright = ((0.08, 0.08, 0.08), paints.random_wood(rng)), ((0.8, 0.1, 0.1), (0.1, 0.5, 0.2))
    _circle(face, 1, plain[0])
    for share, colours in ((0.76, bright), (0.72, plain), (0.48, bright), (0.44, plain)):
        for sector in range(20):
            radii = (int(share * RADIUS_PX),) * 2
            cv2.ellipse(face, _MIDDLE, radii, 0, 18 * sector, 18 * sector + 18, colours[sector % 2], -1)
    _circle(face, 0.07, bright[1])


def _clock(face: Array, rng: Generator) -> None:
    """A clock or a dial, with a bezel, tracks, ticks, numerals and hands."""
    _plain(face, rng)
    dial, share = paints.mix(rng, [(245, 245, 242), (235, 220, 185)]), rng.uniform(0.75, 0.95)
    if rng.random() < 0.75:
        _circle(face, share, dial if rng.random() < 0.75 else any_colour(rng))
    ink = _ink(face, rng)
    for track in rng.uniform(0.25, 0.98, rng.integers(5)):
        _circle(face, track * share, ink, int(rng.integers(1, 4)))
    for angle in even_angles(int(rng.choice([12, 60]))):
        cv2.line(face, _point(0.9 * share, angle), _point(0.96 * share, angle), ink, 2)
    height_px, is_roman = rng.uniform(18, 50), rng.random() < 0.4
    for hour, angle in enumerate(even_angles(12) if rng.random() < 0.85 else ()):
        numeral = "".join(rng.choice(list("IVX"), 1 + hour % 3)) if is_roman else str(hour + 1)
        mask = textures.text_mask(numeral, height_px, 3, is_roman * (np.pi / 2 - angle))
        textures.paint_mask(face, mask, np.array(_point(0.74 * share, angle)), ink)
    for reach in (0.5, 0.75, 0.8)[: rng.integers(2, 4)]:
        cv2.line(face, _MIDDLE, _point(reach * share, rng.uniform(0, 7)), ink, int(rng.integers(2, 11)))
    _circle(face, rng.uniform(0.02, 0.07), ink)


def _carrom(face: Array, rng: Generator) -> None:
    """A carrom board, or only its middle: circles round a star, inside base lines and corner pockets."""
    face[:] = textures.wood(rng, FACE_PX, paints.random_wood(rng), 0.1 * rng.random())
    ink, red = (0.1, 0.08, 0.06), paints.mix(rng, paints.DISC_SHADES["red"])
    share = rng.uniform(0.22, 0.35) if rng.random() < 0.55 else rng.uniform(0.6, 1)
    for ring in (1, *rng.uniform(0.3, 0.97, rng.integers(1, 5))):
        _circle(face, ring * share, (ink, red)[rng.integers(2)], int(rng.integers(1, 6)))
    if rng.random() < 0.7:
        points = even_angles(int(rng.choice([12, 16, 32])))
        star = [_point(share * (0.3 if at % 2 else 0.85), angle) for at, angle in enumerate(points)]
        cv2.polylines(face, [np.array(star)], True, ink, 2)
    _circle(face, share * rng.uniform(0.1, 0.22), red)
    for angle in even_angles(4) + np.pi / 4 if share < 0.5 else ():
        for reach in (0.98, 1.08):
            cv2.line(face, _point(reach, angle + 0.1), _point(reach, angle + np.pi / 2 - 0.1), ink, 2)
        cv2.line(face, _point(0.55, angle), _point(1.2, angle), ink, 1)
        cv2.circle(face, _point(1.32, angle), 15, ink, -1)
        cv2.circle(face, _point(0.98, angle), 10, red, -1)


def _curling_house(face: Array, rng: Generator) -> None:
    ice = paints.mix(rng, [(245, 245, 248), (215, 220, 230)])
    face[:] = ice
    for share, colour in ((1, paints.random_paint(rng)), (0.667, ice), (0.333, paints.random_paint(rng))):
        _circle(face, share, colour)
    _circle(face, rng.uniform(0.08, 0.14), ice)
    for angle in even_angles(4):
        cv2.line(face, _MIDDLE, _point(2, angle), (0.3, 0.3, 0.3), 1)


def _wheel(face: Array, rng: Generator) -> None:
    """Rings of spokes or spots, as on a roulette wheel, a hob, a marble game or a pizza."""
    _plain(face, rng)
    for share in np.sort(rng.uniform(0.15, 1, rng.integers(1, 5)))[::-1]:
        colour, spot_px, kind = any_colour(rng), int(rng.integers(3, 28)), rng.random()
        _circle(face, share, any_colour(rng), int(rng.choice([-1, 2, 4])))
        for angle in even_angles(int(rng.integers(10, 38))):
            if kind < 0.4:
                cv2.line(face, _point(share * 0.7, angle), _point(share, angle), colour, 1 + spot_px // 6)
            elif kind < 0.8 and rng.random() < 0.8:
                cv2.circle(face, _point(share * rng.normal(0.85, 0.04), angle), spot_px, colour, -1)


def _plate(face: Array, rng: Generator) -> None:
    """A plate, a bowl, a tray or a bare round of wood."""
    _plain(face, rng)
    for share in rng.uniform(0.15, 0.98, rng.integers(0, 6)):
        _circle(
            face, share, (face.mean(axis=(0, 1)) * rng.uniform(0.4, 1.2)).tolist(), int(18 ** rng.random())
        )
    for _ in range(rng.poisson(1)):
        fill_shape(
            face, oval(_MIDDLE + rng.normal(0, 60, 2), rng.uniform(10, 80, 2), rng), any_colour(rng), rng
        )


def _medallion(face: Array, rng: Generator) -> None:
    """A round picture in a border, as on a floor, a rug or a painted plate."""
    for share in np.sort(rng.uniform(0.7, 1, rng.integers(1, 4)))[::-1]:
        _circle(face, share, paints.random_paint(rng) if rng.random() < 0.6 else paints.random_wood(rng))
    for spread_px in np.linspace(20, 110, rng.integers(4, 26)):
        radii_px = rng.uniform(0.3, 1, 2) * (150 - 1.2 * spread_px)
        outline = oval(_MIDDLE + rng.normal(0, spread_px, 2), radii_px, rng, int(rng.choice([4, 7, 24])))
        fill_shape(face, outline, any_colour(rng), rng)
        cv2.polylines(face, [outline.astype(np.int32)], True, _ink(face, rng), 2)


def _logo(face: Array, rng: Generator) -> None:
    """A badge in flat colours with a name across it. Most are drawings of a board, pegs and all."""
    share = rng.uniform(0.75, 0.95)
    _circle(face, share, paints.random_wood(rng) if rng.random() < 0.6 else any_colour(rng))
    ink, width_px = (
        paints.random_paint(rng) if rng.random() < 0.5 else _ink(face, rng),
        int(9 ** rng.random()),
    )
    if rng.random() < 0.8:
        inner, middle, outer = share * rng.normal((0.31, 0.62, 0.92), 0.02)
        spoke_start = rng.choice([middle, inner, 0])
        for ring in (inner, middle, outer):
            _circle(face, ring, ink, width_px)
        _circle(face, rng.uniform(0.04, 0.08), ink, int(rng.choice([-1, width_px])))
        for angle in even_angles(8) + np.pi / 8 if rng.random() < 0.7 else ():
            cv2.circle(face, _point(inner, angle), 3 + width_px, ink, -1)
        for angle in even_angles(4) + np.pi / 4 if rng.random() < 0.7 else ():
            cv2.line(face, _point(spoke_start, angle), _point(outer, angle), ink, width_px)
        pieces = [paints.random_paint(rng), paints.random_wood(rng)]
        for _ in range(rng.integers(9)):
            place = _point(rng.uniform(0.2, 1), rng.uniform(0, 7))
            cv2.circle(face, place, 13, pieces[rng.integers(2)], -1)
    for _ in range(rng.poisson(1)):
        outline = oval(_MIDDLE + rng.normal(0, 70, 2), rng.uniform(16, 80, 2), rng)
        fill_shape(face, outline, any_colour(rng), rng)
    if rng.random() < 0.2:
        face[200:320] = any_colour(rng)
    for _ in range(rng.integers(1, 3)):
        draw_words(
            face, rng.uniform((20, 265), (100, 305)), rng.uniform(50, 100), paints.random_paint(rng), rng
        )


def _draw_flat(image: Array, viewpoint: Viewpoint, rng: Generator) -> bool:
    """Draw one of the flat faces. Returns whether pieces may lie on it."""
    face = np.full((FACE_PX, FACE_PX, 3), any_colour(rng), np.float32)
    kinds = [
        _target,
        _dartboard,
        _plate,
        _wheel,
        _curling_house,
        *[_clock, _carrom, _medallion, _logo] * 2,
        _logo,
    ]
    draw = kinds[rng.integers(len(kinds))]
    draw(face, rng)
    mask = np.full(face.shape[:2], draw in (_carrom, _curling_house), np.float32)
    _circle(mask, 1, (1,))
    mm_per_px = OUTER_RING_MM * rng.uniform(1, 1.3) / RADIUS_PX
    cos, sin = directions(rng.uniform(0, 7, ()) * rng.integers(2)) * mm_per_px
    face_to_board = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) @ [
        [1, 0, -_MIDDLE[0]],
        [0, 1, -_MIDDLE[1]],
        [0, 0, 1],
    ]
    seen, opacity = (
        cv2.warpPerspective(
            cv2.GaussianBlur(layer, (0, 0), 0.8),
            viewpoint.view.board_to_image @ face_to_board,
            image.shape[1::-1],
        )
        for layer in (face, mask)
    )
    blend(image, seen, opacity)
    return draw in (_carrom, _curling_house, _plate, _wheel)


def _draw_pieces(image: Array, viewpoint: Viewpoint, rng: Generator) -> None:
    """Draw round pieces, scattered or packed about the middle as carrom's are at the start."""
    radius_mm, colours = rng.uniform(12, 40), [paints.random_paint(rng), paints.random_wood(rng)]
    places_mm = rng.normal(0, 130, (rng.integers(20), 2))
    if rng.random() < 0.35:
        rings = [directions(even_angles(6 * ring)) * 2 * ring * radius_mm for ring in (1, 2)]
        places_mm = np.vstack([np.zeros(2), *rings[: rng.integers(1, 3)]])
    profile, lighting = cylinder_profile(0, radius_mm / 2, radius_mm, 6), random_lighting(rng)
    for xy_mm in places_mm[places_mm[:, 1].argsort()]:
        cast_shadow(image, viewpoint, xy_mm, radius_mm, radius_mm / 2, lighting)
        pattern = disc_pattern(rng, radius_mm, 0.02, 0.1, 0.3)
        draw_solid(image, viewpoint, xy_mm, profile, colours[rng.integers(2)], lighting, pattern=pattern)


def draw_decoy(image: Array, viewpoint: Viewpoint, rng: Generator) -> None:
    """Draw a random round thing about where a board would be."""
    if _draw_flat(image, viewpoint, rng):
        _draw_pieces(image, viewpoint, rng)
