"""Seeded random boards, cameras and positions."""

import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.geometry import directions, even_angles, length
from vision_scorer.calibration.presets import OUTER_RING_MM, PRESETS

from training.render import paints
from training.render.scene import (
    Colour,
    DiscShape,
    Hand,
    Lighting,
    Scene,
    SceneBoard,
    SceneDisc,
    Viewpoint,
    aim_camera,
)

# The real radius of the outer ring. A preset's disc is then 0.08 to 0.20 of that radius across.
TRUE_OUTER_MM = {"tournament": (304.8, 304.8), "traditional": (205.0, 355.0), "crokette": (95.0, 175.0)}
PEG_CLEARANCE_MM = 5.0


def random_board(rng: Generator, preset: str) -> tuple[SceneBoard, DiscShape]:
    """A board and its discs' shape, within the preset's range of sizes."""
    known = PRESETS[preset]
    assert known.disc_height_mm and known.hole_mm  # every named board has them
    scale = rng.uniform(*TRUE_OUTER_MM[preset]) / OUTER_RING_MM
    height_mm = known.disc_height_mm * rng.uniform(0.98, 1.02) / scale
    rounding_mm = rng.uniform(0.1, 1.6) * known.disc_mm / 31.75 / scale
    shape = DiscShape(
        known.disc_mm / 2 / scale, height_mm, rounding_mm, rng.uniform(rounding_mm, height_mm * 0.48)
    )
    middle, inner = (2 / 3, 1 / 3) if known.rings_across_mm else rng.uniform((0.64, 0.31), (0.72, 0.37))
    wooden = preset == "crokette" or rng.random() < 0.78
    surface = paints.random_wood(rng) if wooden else _painted_surface(rng)
    paint = _line_paint(rng, surface)
    if preset == "crokette":
        surface, paint = paints.mix(rng, paints.PALE_WOODS), paints.mix(rng, [(70, 42, 25), (115, 72, 40)])
    floors = [
        surface,
        surface,
        paints.random_paint(rng),
        paints.random_paint(rng),
        paint,
        paints.random_wood(rng),
    ]
    x, y = rng.normal(0, 0.8, 2)
    return SceneBoard(
        rings_mm=(inner * OUTER_RING_MM, middle * OUTER_RING_MM, OUTER_RING_MM),
        line_mm=rng.triangular(0.9, 1.4, 3.5),
        surface_mm=OUTER_RING_MM + rng.uniform(18, 36),
        ditch_mm=max(rng.uniform(42, 62), shape.radius_mm * 2.4),
        ditch_depth_mm=rng.uniform(1.0, 1.9) * height_mm,
        rim_height_mm=rng.uniform(3, 15),
        hole_xy_mm=(x, y),
        hole_radius_mm=shape.radius_mm * rng.uniform(1.06, 1.18),
        hole_depth_mm=height_mm * rng.uniform(0.45, 0.75),
        turn_rad=rng.uniform(0, 2 * np.pi),
        surface=surface,
        paint=paint,
        hole_floor=floors[rng.integers(len(floors))],
        wooden=wooden,
        true_scale=scale,
    ), shape


def _painted_surface(rng: Generator) -> Colour:
    shades = [[(25, 55, 90), (35, 45, 70), (30, 70, 95)], [(245, 245, 248), (160, 158, 155)]]
    return paints.mix(rng, shades[rng.integers(2)]) if rng.random() < 0.75 else paints.random_paint(rng)


def _line_paint(rng: Generator, surface: Colour) -> Colour:
    if np.mean(surface) < 0.3 or (np.mean(surface) < 0.42 and rng.random() < 0.5):
        return paints.mix(rng, [(235, 120, 70), (240, 235, 225), (225, 190, 110)])
    if np.mean(surface) > 0.6 and rng.random() < 0.15:
        return paints.mix(rng, [(175, 25, 40), (30, 45, 120)])
    return paints.as_colour(np.array(surface) * rng.uniform(0.05, 0.4))


def random_lighting(rng: Generator) -> Lighting:
    lamps: list[tuple[float, float, float, float]] = []
    for _ in range(rng.integers(1, 4)):
        x, y = directions(rng.uniform(0, 2 * np.pi, ())) * min(rng.exponential(0.5), 2.2)
        lamps.append(
            (x, y, rng.uniform(0.05, 0.85) * rng.uniform(0.5, 1) / (1 + len(lamps)), rng.uniform(0.06, 0.6))
        )
    return Lighting(tuple(lamps), contact_shadow=rng.uniform(0.03, 0.55), gloss=rng.random() ** 1.5)


def random_viewpoint(
    rng: Generator, size_px: tuple[int, int], tilt_deg: float, fill: float, lens_k: float = 0.0
) -> Viewpoint:
    """A camera at this tilt, zoomed so that the outer ring spans about `fill` of the frame."""
    distance_mm = rng.uniform(1100, 3200) if tilt_deg > 55 else 650 * np.exp(rng.uniform(0, 1.1))
    roll_deg = rng.normal(0, 2 if tilt_deg > 55 else 8)
    x, y = rng.uniform(-1, 1, 2) * min(220, 0.6 * OUTER_RING_MM * (1 / fill - 1))
    trial = aim_camera(size_px, tilt_deg, distance_mm, 1.0, (x, y), roll_deg)
    centred = aim_camera(size_px, tilt_deg, distance_mm, 1.0, (0, 0), roll_deg)
    ring_mm = directions(even_angles(32)) * OUTER_RING_MM
    fitting_px = [
        (
            np.array(size_px)
            / 2
            / np.abs(viewpoint.view.to_image(ring_mm) - viewpoint.view.lens.centre_px).max(axis=0)
        ).min()
        for viewpoint in (trial, centred)
    ]
    focal_px = min(fitting_px[0] * 0.9, fitting_px[1] * fill)
    return aim_camera(size_px, tilt_deg, distance_mm, focal_px, (x, y), roll_deg, lens_k)


def peg_positions_mm(board: SceneBoard) -> np.ndarray:
    """The (8, 2) centres of the pegs."""
    return directions(even_angles(8) + board.turn_rad + np.pi / 8) * board.rings_mm[0]


def is_free(xy_mm: np.ndarray, discs: list[SceneDisc], board: SceneBoard, shape: DiscShape) -> bool:
    """Whether a disc can lie flat here: clear of other discs and the pegs, and not over the hole."""
    others_mm = np.array([disc.xy_mm for disc in discs]).reshape(-1, 2)
    return bool(
        (length(others_mm - xy_mm) >= 2 * shape.radius_mm).all()
        and (length(peg_positions_mm(board) - xy_mm) >= shape.radius_mm + PEG_CLEARANCE_MM).all()
        and length(xy_mm - board.hole_xy_mm) > 0.55 * shape.radius_mm
    )


def _random_position(
    rng: Generator, discs: list[SceneDisc], board: SceneBoard, shape: DiscShape
) -> np.ndarray:
    """A position for a disc, often a hard one: touching another disc, by the hole or by a peg."""
    heading, kind = directions(rng.uniform(0, 2 * np.pi, ())), rng.random()
    if kind < 0.25 and discs:
        return discs[rng.integers(len(discs))].xy_mm + heading * (2 * shape.radius_mm + rng.exponential(2))
    if kind < 0.33:
        return heading * rng.uniform(0.5, 2.4) * shape.radius_mm
    if kind < 0.43:
        return peg_positions_mm(board)[rng.integers(8)] + heading * (shape.radius_mm + rng.uniform(5, 25))
    return heading * (board.surface_mm - 8) * rng.random() ** 0.7


def ditch_discs(
    rng: Generator, sides: dict[str, Colour], board: SceneBoard, shape: DiscShape
) -> list[SceneDisc]:
    """Up to eleven discs lying in the ditch."""
    discs, angle = [], rng.uniform(0, 2 * np.pi)
    for _ in range(rng.integers(0, 12)):
        radius_mm = board.surface_mm + rng.uniform(shape.radius_mm, board.ditch_mm - shape.radius_mm)
        angle += 2.05 * shape.radius_mm / radius_mm + rng.exponential(0.5) * rng.integers(2)
        word = str(rng.choice(list(sides)))
        x, y = directions(np.array(angle)) * radius_mm
        discs.append(SceneDisc((x, y), word, sides[word], "ditch", -board.ditch_depth_mm))
    return discs


def sunk_disc(rng: Generator, word: str, colour: Colour, board: SceneBoard, shape: DiscShape) -> SceneDisc:
    """A disc lying in the hole, a little off centre."""
    slack_mm = (board.hole_radius_mm - shape.radius_mm) * rng.random()
    x, y = board.hole_xy_mm + directions(rng.uniform(0, 2 * np.pi, ())) * slack_mm
    return SceneDisc((x, y), word, colour, "hole", -board.hole_depth_mm)


def random_sides(rng: Generator, count: int) -> dict[str, Colour]:
    """The colours of `count` sides, by colour word."""
    return {
        word: paints.mix(rng, paints.DISC_SHADES[word]) for word in paints.random_colour_words(rng, count)
    }


def random_scene(seed: int) -> Scene:
    """A training scene: any board and camera, with hands, holders and captions."""
    rng = np.random.default_rng([seed, 0])
    board, shape = random_board(rng, str(rng.choice(list(PRESETS), p=[0.5, 0.33, 0.17])))
    height_mm = shape.radius_mm * rng.uniform(0.42, 0.8)
    shape = DiscShape(shape.radius_mm, height_mm, rng.uniform(0.3, 3.2), height_mm * rng.uniform(0.1, 0.49))
    tilt_deg = rng.uniform(*[(0, 20), (20, 60), (62, 77)][rng.choice(3, p=[0.38, 0.22, 0.4])])
    width_px = int(rng.uniform(430, 900) if tilt_deg > 55 else rng.uniform(340, 700))
    size_px = (width_px, int(width_px * min(1, np.cos(np.radians(tilt_deg)) + 0.17)))
    viewpoint = random_viewpoint(rng, size_px, tilt_deg, rng.uniform(0.74, 0.84))
    sides = random_sides(rng, int(rng.choice([2, 3, 4])))
    if rng.random() < 0.25:  # discs nearly the colour of the board
        sides["natural"] = paints.as_colour(
            np.array(board.surface) * rng.uniform(0.85, 1.2) + rng.normal(0, 0.02, 3)
        )
    words = list(sides)
    discs: list[SceneDisc] = []
    if rng.random() < 0.15:
        discs.append(sunk_disc(rng, words[0], sides[words[0]], board, shape))
    for _ in range(rng.integers(2, 34)):
        xy_mm, word = _random_position(rng, discs, board, shape), str(rng.choice(words))
        if length(xy_mm) < board.surface_mm - 4 and is_free(xy_mm, discs, board, shape):
            discs.append(SceneDisc((xy_mm[0], xy_mm[1]), word, sides[word]))
    hands = []
    for _ in range(rng.choice(3, p=[0.45, 0.4, 0.15])):
        angle, kind = rng.uniform(0, 2 * np.pi), rng.random()
        heading = directions(np.array(angle))
        if kind < 0.5:  # about to shoot
            x, y = xy_mm = heading * (OUTER_RING_MM + rng.uniform(-1, 0.8) * shape.radius_mm)
            discs = [p for p in discs if length(p.xy_mm - xy_mm) > 4.5 * shape.radius_mm]
            discs.append(SceneDisc((x, y), words[0], sides[words[0]], "fingers"))
            tip_mm, z_mm = (
                xy_mm + heading * rng.uniform(0, 1.3) * shape.radius_mm,
                height_mm + rng.uniform(0, 8),
            )
        else:
            tip_mm, z_mm = heading * rng.uniform(0, 400) + rng.normal(0, 30, 2), rng.uniform(18, 90)
        hands.append(Hand((tip_mm[0], tip_mm[1], z_mm), angle + rng.normal(0, 0.5)))
    holders = []
    for _ in range(rng.integers(0, 4) if tilt_deg > 40 else rng.integers(0, 2)):
        angle = rng.normal(np.pi / 2, 0.55) if rng.random() < 0.75 else rng.uniform(0, 2 * np.pi)
        x, y = directions(np.array(angle)) * (board.surface_mm + board.ditch_mm + rng.uniform(-18, 28))
        holders.append((x, y))
        word, floor_mm = str(rng.choice(words)), board.rim_height_mm + rng.uniform(-12, 14)
        discs += [
            SceneDisc((x, y), word, sides[word], "holder", floor_mm + i * height_mm)
            for i in range(rng.integers(6))
        ]
    discs += ditch_discs(rng, sides, board, shape)
    lighting = random_lighting(rng)
    caption = rng.random() < 0.15
    return Scene(
        seed,
        viewpoint,
        board,
        shape,
        lighting,
        tuple(discs),
        tuple(hands),
        tuple(holders),
        caption,
        rng.random(),
    )
