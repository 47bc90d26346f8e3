"""Scenes of a match in play, full of things that look like discs and are not.

These are fingertips, the reflections of lamps, and spare discs in stacks and tubs.
"""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.geometry import Array, directions, even_angles, length
from vision_scorer.calibration.presets import OUTER_RING_MM

from training.render import clutter, paints, solids
from training.render.board import BoardStyle, draw_empty_board
from training.render.hall import as_broadcast
from training.render.hands import draw_hand
from training.render.random_scenes import is_free, random_board, random_scene, random_viewpoint, sunk_disc
from training.render.renderer import Render, add_camera_effects, draw_flashes, draw_objects
from training.render.scene import DiscShape, Hand, Scene, SceneDisc

# From a low camera, a stack of two looks just like one disc behind another.
MIN_STACK_ON_SURFACE = 3
# From higher up, any stack looks like one disc, and a title like a logo printed on the board.
MIN_SIDE_VIEW_DEG = 45


def random_match_scene(seed: int) -> Scene:
    """A tournament board, mostly pale and seen from low down, with a few discs and busy hands."""
    base, rng = random_scene(seed), np.random.default_rng([seed, 20])
    board, shape = random_board(rng, "tournament")
    shape = DiscShape(shape.radius_mm, rng.uniform(9, 11), rng.uniform(0.8, 3.2), rng.uniform(2, 4.4))
    if rng.random() < 0.7:
        maple = paints.mix(rng, paints.PALE_WOODS)
        faint = paints.as_colour(np.array(maple) * rng.uniform(0.15, 0.8))
        board = replace(board, surface=maple, paint=faint, hole_floor=maple, wooden=True)
    tilt_deg = rng.uniform(60, 79) if rng.random() < 0.8 else rng.uniform(0, 60)
    width_px = int(rng.uniform(430, 820))
    size_px = (width_px, int(width_px * min(1, np.cos(np.radians(tilt_deg)) + 0.17)))
    viewpoint = random_viewpoint(rng, size_px, tilt_deg, rng.uniform(0.72, 0.82))
    sides = list({disc.colour_word: disc.colour for disc in base.discs}.items()) or [("black", (0.1,) * 3)]
    discs = [sunk_disc(rng, *sides[0], board, shape)] if rng.random() < 0.15 else []
    for _ in range(rng.integers(1, 16)):
        reach_mm = rng.choice([board.rings_mm[0] * 1.3, board.surface_mm - 6])
        x, y = xy_mm = directions(rng.uniform(0, 2 * np.pi, ())) * reach_mm * rng.random() ** 0.6
        if is_free(xy_mm, discs, board, shape):
            discs.append(SceneDisc((x, y), *sides[rng.integers(len(sides))]))
    hands = []
    for _ in range(rng.choice(4, p=[0.15, 0.45, 0.3, 0.1])):
        angle, shooting = rng.uniform(0, 2 * np.pi), rng.random() < 0.5
        heading = directions(np.array(angle))
        tip_mm = heading * (OUTER_RING_MM + rng.uniform(-8, 25) if shooting else rng.uniform(-120, 400))
        discs = [disc for disc in discs if length(disc.xy_mm - tip_mm) > 3.5 * shape.radius_mm]
        if shooting:
            x, y = tip_mm - heading * rng.uniform(0, 20)
            discs.append(SceneDisc((x, y), *sides[0], "fingers"))
        z_mm = rng.uniform(6, 18) if shooting or rng.random() < 0.5 else rng.uniform(18, 110)
        hands.append(Hand((tip_mm[0], tip_mm[1], z_mm), angle + rng.normal(0, 0.6)))
    scene = replace(base, viewpoint=viewpoint, board=board, shape=shape, hands=tuple(hands), holders_mm=())
    return _with_spare_discs(replace(scene, discs=tuple(discs), degradation=rng.uniform(0, 0.7)), rng)


def _with_spare_discs(scene: Scene, rng: Generator) -> Scene:
    """The scene with discs in the ditch, and in stacks on the rim, beside it and sometimes on the surface."""
    board, shape, camera = scene.board, scene.shape, scene.viewpoint.camera
    discs, holders = list(scene.discs), []
    sides = [(disc.colour_word, disc.colour) for disc in discs] or [("black", (0.1,) * 3)]
    for _ in range(rng.integers(8)):
        x, y = directions(rng.uniform(0, 2 * np.pi, ())) * (board.surface_mm + board.ditch_mm / 2)
        discs.append(SceneDisc((x, y), *sides[rng.integers(len(sides))], "ditch", -board.ditch_depth_mm))
    for _ in range(rng.integers(5)):
        heading = directions(np.array(rng.normal(np.pi / 2, 0.8)))
        xy_mm = heading * (board.surface_mm + board.ditch_mm + rng.uniform(-25, 40))
        floor_mm, count = board.rim_height_mm + rng.uniform(-20, 10), rng.integers(1, 8)
        if camera.tilt_deg > MIN_SIDE_VIEW_DEG and rng.random() < 0.15:
            xy_mm, floor_mm = directions(rng.uniform(0, 2 * np.pi, ())) * rng.uniform(40, 290), 0
            count = rng.integers(MIN_STACK_ON_SURFACE, 9)
            discs = [disc for disc in discs if length(disc.xy_mm - xy_mm) > 2.2 * shape.radius_mm]
        elif rng.random() < 0.5:
            holders.append((xy_mm[0], xy_mm[1]))
        to_camera = (camera.position_mm[:2] - xy_mm) / length(camera.position_mm[:2] - xy_mm)
        side = sides[rng.integers(len(sides))]
        for level in range(count):
            # Each disc is a little nearer the camera than the one under it, and so is drawn after it.
            x, y = xy_mm + to_camera * 0.2 * level + to_camera[::-1] * (1, -1) * rng.normal(0, 1.3)
            discs.append(SceneDisc((x, y), *side, "holder", floor_mm + level * shape.height_mm))
    return replace(scene, discs=tuple(discs), holders_mm=tuple(holders))


def render_match_play(scene: Scene) -> Render:
    """The scene's picture with lamps' reflections, players and titles. A stack on the surface is `hidden`."""
    rng, viewpoint = np.random.default_rng([scene.seed, 21]), scene.viewpoint
    rim = scene.board.surface if rng.random() < 0.4 else None
    image = draw_empty_board(scene, rng, style=BoardStyle(rim=rim, round_rim=True))
    hidden = np.zeros(image.shape[:2], np.float32)
    for _ in range(rng.choice(4, p=[0.5, 0.2, 0.2, 0.1])):
        draw_lamp_reflection(image, scene, rng.uniform(-230, 230, 2), rng)
    draw_objects(image, scene, rng)
    _mark_stacks(hidden, scene)
    if rng.random() < 0.25:
        _draw_tub(image, scene, rng)
    for hand in scene.hands:
        covered = np.zeros_like(hidden)
        draw_hand(image, covered, viewpoint, hand, rng)
        image *= 1 + covered[..., None] * rng.uniform(0, 0.5)  # a hall's lamps make skin as pale as maple
        if rng.random() < 0.3:  # a moving hand is smeared
            smear_px = (int(rng.integers(3, 16)), int(rng.integers(1, 7)))
            covered[:] = cv2.blur(covered, smear_px)
            solids.blend(image, cv2.blur(image, smear_px), np.minimum(4 * covered, 1))
        np.maximum(hidden, covered, out=hidden)
    draw_flashes(image, scene)
    for chance, draw in ((0.25, _draw_player), (0.1, _draw_title)):
        if rng.random() < chance and viewpoint.camera.tilt_deg > MIN_SIDE_VIEW_DEG:
            np.maximum(hidden, draw(image, scene, rng) / np.float32(255), out=hidden)
    if rng.random() < 0.15:  # a see-through caption bar
        bar = image[int(len(image) * rng.uniform(0.55, 0.85)) :]
        bar += (rng.choice([0.0, 1.0]).item() - bar) * rng.uniform(0.3, 0.7)
    return Render(as_broadcast(add_camera_effects(image, scene.degradation, rng), rng), hidden)


def draw_lamp_reflection(image: Array, scene: Scene, xy_mm: Array, rng: Generator) -> None:
    """Draw a lamp mirrored in the varnish: a burnt-out spot of about a disc's size, in a halo."""
    viewpoint = scene.viewpoint
    centre_px, beside_px = viewpoint.view.to_image(
        np.array([xy_mm, np.add(xy_mm, (scene.shape.radius_mm, 0))])
    )
    wide_px = float(length(beside_px - centre_px) * np.exp(rng.normal(-0.1, 0.45)))
    tall_px = wide_px * float(np.exp(rng.normal(-0.15, 0.4)))
    y, x = (axis.astype(np.float32) for axis in np.ogrid[: image.shape[0], : image.shape[1]])
    spread = ((x - float(centre_px[0])) / wide_px) ** 2 + ((y - float(centre_px[1])) / tall_px) ** 2
    spot = np.exp(-np.minimum(spread ** rng.uniform(0.8, 2.5), 30)) * rng.uniform(0.4, 2)
    halo = rng.uniform(0.1, 0.6) / (1 + spread / rng.uniform(1, 8))
    grain = 1 + rng.uniform(0, 0.12) * rng.standard_normal(spread.shape, np.float32)
    tint = paints.mix(rng, [(255, 255, 255), (255, 245, 215), (235, 240, 255)], 0.01)
    solids.blend(image, np.multiply(tint, 1.1), np.clip((spot + halo) * grain, 0, 1))


def _mark_stacks(hidden: Array, scene: Scene) -> None:
    """Mark in `hidden` the stacks that stand on the surface."""
    outline_mm = directions(even_angles(12)) * scene.shape.radius_mm * 1.2
    for disc in scene.discs:
        if disc.place == "holder" and length(np.array(disc.xy_mm)) < OUTER_RING_MM:
            ends_mm = (disc.z_mm, disc.z_mm + scene.shape.height_mm)
            ends_px = np.concatenate([scene.viewpoint.project(disc.xy_mm + outline_mm, z) for z in ends_mm])
            cv2.fillConvexPoly(hidden, cv2.convexHull(ends_px.round().astype(np.int32)), (1,))


def _draw_tub(image: Array, scene: Scene, rng: Generator) -> None:
    """Draw a clear tub of jumbled 20s by the near rim."""
    board, viewpoint = scene.board, scene.viewpoint
    centre_mm = directions(np.array(rng.normal(np.pi / 2, 0.6))) * (board.surface_mm + board.ditch_mm + 45)
    for z_mm in np.sort(rng.uniform(-20, 35, rng.integers(7))):
        colour = paints.mix(rng, paints.DISC_SHADES[paints.random_colour_words(rng, 1)[0]])
        xy_mm = centre_mm + rng.uniform(-20, 20, 2)
        solids.draw_solid(image, viewpoint, xy_mm, scene.shape.profile_at(z_mm), colour, scene.lighting)
    solids.draw_holder(image, viewpoint, centre_mm, -30, rng.uniform(35, 55), rng)


def _draw_player(image: Array, scene: Scene, rng: Generator) -> Array:
    """Draw a player between the camera and the board. Returns the mask of what they cover."""
    beside_mm = directions(np.array(rng.uniform(-0.3, np.pi + 0.3))) * rng.uniform(0.6, 1.5) * OUTER_RING_MM
    head_px = image.shape[1] * rng.uniform(0.09, 0.17)
    neck_px = scene.viewpoint.view.to_image(beside_mm) - (0, rng.uniform(-0.5, 1.5) * head_px)
    return clutter.draw_person(image, neck_px, head_px, rng)


def _draw_title(image: Array, scene: Scene, rng: Generator) -> Array:
    """Draw large words over the board, bare or on a badge. Returns the mask of what they cover."""
    centre_px = scene.viewpoint.view.to_image(rng.normal(0, 130, 2))
    width_px, mask = image.shape[1], np.zeros(image.shape[:2], np.uint8)
    radii_px, height_px = width_px * rng.uniform(0.06, 0.2, 2), width_px * rng.uniform(0.03, 0.08)
    for share in (1, rng.uniform(0.5, 0.9))[: rng.integers(3)]:
        outline_px = clutter.oval(centre_px, radii_px * share, rng, int(rng.choice([4, 24])))
        mask |= clutter.fill_shape(image, outline_px, paints.random_paint(rng), rng)
    for row in range(rng.integers(1, 3)):
        start_px = np.add(centre_px, (-radii_px[0], 1.3 * row * height_px))
        ink = paints.random_paint(rng) if rng.random() < 0.6 else (1.0, 1.0, 1.0)
        mask |= clutter.draw_words(image, start_px, height_px, ink, rng)
    # No disc can be made out between the letters either.
    return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((int(height_px / 2),) * 2, np.uint8))
