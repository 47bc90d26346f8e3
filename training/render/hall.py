"""Whole pictures as a broadcast or a phone takes them: boards on tables, among people, titles and decoys."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.geometry import Array, directions, even_angles, resizing
from vision_scorer.calibration.presets import OUTER_RING_MM

from training.render import clutter, paints, solids
from training.render.board import BoardStyle, draw_empty_board
from training.render.decoys import draw_decoy
from training.render.hands import draw_hand
from training.render.home_made import on_home_made_board
from training.render.random_scenes import is_free, random_scene
from training.render.renderer import add_camera_effects, as_jpeg, draw_objects
from training.render.scene import Hand, Scene, SceneDisc, Viewpoint, aim_camera

SIZES_PX = ((832, 468), (832, 468), (704, 528), (528, 704), (608, 608))
HOME_MADE_SHARE = 0.36
NO_BOARD_SHARE = 0.24


@dataclass(frozen=True)
class Hall:
    """A picture, the scenes of its boards with the main one last, and the homographies of its decoys."""

    rgb: Array
    hidden: Array  # the share of each pixel that a person or a title covers
    scenes: tuple[Scene, ...]
    decoys: tuple[Array, ...]


def placed_viewpoint(
    rng: Generator, size_px: tuple[int, int], tilt_deg: float, span: float, centre: Array
) -> Viewpoint:
    """A camera in which the outer ring spans `span` of the width, with its centre at `centre` (0 to 1)."""
    distance_mm = rng.uniform(1000, 3500) if tilt_deg > 55 else 550 * np.exp(rng.uniform(0, 1.3))
    focal_px = span * size_px[0] * distance_mm / (2 * OUTER_RING_MM)
    roll_deg = rng.normal(0, 2 if tilt_deg > 55 else 10)
    target_mm = rng.normal(0, 60, 2)
    aimed = aim_camera(size_px, tilt_deg, distance_mm, focal_px, (target_mm[0], target_mm[1]), roll_deg)
    shift_x, shift_y = centre * size_px - aimed.view.to_image(np.zeros(2))
    return replace(aimed, view=aimed.view.in_picture(resizing((1, 1), (shift_x, shift_y))))


def _with_crowded_hole(scene: Scene, rng: Generator) -> Scene:
    """The scene, often with few discs but for some that hide the hole, as at the end of a close round."""
    if not scene.discs or rng.random() < 0.5:
        return scene
    discs = [disc for disc in scene.discs if rng.random() < 0.2]
    for x, y in rng.normal(0, 26, (8, 2)):
        if is_free(np.array([x, y]), discs, scene.board, scene.shape):
            like = scene.discs[rng.integers(len(scene.discs))]
            discs.append(SceneDisc((x, y), like.colour_word, like.colour))
    return replace(scene, discs=tuple(discs))


def _varied(scene: Scene, rng: Generator) -> tuple[Scene, BoardStyle]:
    """The scene on a home-made board, or with worn lines, fewer discs and often a tall, pale rim."""
    if rng.random() < HOME_MADE_SHARE:
        strength = rng.choice([1, rng.uniform(0.3, 1)])
        scene = _with_crowded_hole(on_home_made_board(scene, rng), rng)
        if rng.random() < 0.25 and not scene.board.zones:  # a printed board, with a ditch to match
            white, ink = paints.mix(rng, [(248, 248, 250), (225, 222, 215)], 0.01), paints.random_paint(rng)
            board = replace(
                scene.board, surface=white, paint=paints.as_colour(np.array(ink) * 0.8), wooden=False
            )
            return replace(scene, board=replace(board, hole_floor=white)), BoardStyle(ditch=white)
        return scene, BoardStyle(line_strengths=(strength,) * 3)
    board, is_plain = scene.board, rng.random() < 0.65
    if is_plain:
        surface = paints.mix(rng, paints.PALE_WOODS) if rng.random() < 0.7 else paints.random_wood(rng)
        board = replace(
            board,
            rings_mm=(
                OUTER_RING_MM * rng.normal(1, 0.008) / 3,
                OUTER_RING_MM * rng.normal(2, 0.012) / 3,
                OUTER_RING_MM,
            ),
            line_mm=rng.uniform(0.6, 1.8),
            surface_mm=OUTER_RING_MM + rng.normal(25.4, 2),
            ditch_mm=rng.uniform(42, 58),
            rim_height_mm=rng.uniform(5, 20),
            surface=surface,
            paint=paints.as_colour(np.array(surface) * rng.uniform(0.05, 0.4)),
            hole_floor=board.hole_floor
            if rng.random() < 0.4
            else paints.as_colour(np.array(surface) * rng.random()),
            wooden=True,
        )
    strength = rng.choice([1, rng.uniform(0.2, 1), rng.uniform(0, 0.2)], p=[0.5, 0.35, 0.15])
    same_wood = paints.as_colour(np.array(board.surface) * rng.uniform(0.7, 1.08) + rng.normal(0, 0.025, 3))
    style = BoardStyle(
        rim=same_wood if rng.random() < 0.5 else None,
        ditch=same_wood if rng.random() < 0.2 else None,
        round_rim=is_plain,
        base_mm=rng.uniform(4, 22),
        wall_shade=rng.uniform(0.6, 1.05),
        line_strengths=(strength * (rng.random() > 0.08), strength, strength),
    )
    share = rng.choice([0.1, 0.3, 0.8])
    discs = tuple(disc for disc in scene.discs if disc.place != "surface" or rng.random() < share)
    return replace(
        scene, board=board, discs=discs, degradation=scene.degradation * (0.4 if is_plain else 1)
    ), style


def _draw_board(image: Array, scene: Scene, style: BoardStyle, rng: Generator) -> Array:
    """The image with a table, spare discs and the scene's board on it."""
    viewpoint, board = scene.viewpoint, scene.board
    tabletop_mm = -board.ditch_depth_mm - style.base_mm
    if rng.random() < 0.8:
        corners = int(rng.choice([4, 4, 4, 40]))
        reach_mm = rng.uniform(500, 680) if corners == 4 else rng.uniform(400, 520)
        outline_mm = directions(even_angles(corners) + rng.uniform(0, 2)) * reach_mm + rng.normal(0, 25, 2)
        outline_mm[:, 1] = np.minimum(outline_mm[:, 1], viewpoint.camera.position_mm[1] / 2 + 300)
        for z_mm in (tabletop_mm - 25, tabletop_mm):
            clutter.fill_shape(image, viewpoint.project(outline_mm, z_mm), clutter.any_colour(rng), rng)
    shadow_mm = directions(even_angles(40)) * (board.surface_mm + board.ditch_mm + rng.uniform(0, 22))
    if rng.random() < 0.5:
        clutter.fill_shape(
            image,
            viewpoint.project(shadow_mm, tabletop_mm),
            paints.as_colour(np.full(3, rng.uniform(0, 0.3))),
            rng,
        )
    image = draw_empty_board(scene, rng, image, style)
    draw_objects(image, scene, rng)
    for _ in range(rng.poisson(1.5) if scene.discs else 0):
        xy_mm = directions(rng.uniform(0, np.pi, ())) * (
            board.surface_mm + board.ditch_mm + rng.uniform(40, 110)
        )
        profile = scene.shape.profile_at(tabletop_mm)
        solids.draw_solid(image, viewpoint, xy_mm, profile, scene.discs[0].colour, scene.lighting)
    return image


def as_broadcast(rgb: Array, rng: Generator) -> Array:
    """The picture as a camcorder and a video site may leave it: bleached, softened and compressed."""
    if rng.random() < 0.4:
        levels = np.arange(256) / 255 * rng.uniform(1, 1.7)
        knee = rng.uniform(4, 12)
        rgb = cv2.LUT(rgb, (255 * levels / (1 + levels**knee) ** (1 / knee)).astype(np.uint8))
    if rng.random() < 0.35:
        zoom = rng.uniform(0.4, 0.85)
        small = as_jpeg(
            cv2.resize(rgb, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), int(rng.uniform(40, 90))
        )
        rgb = cv2.resize(small, rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return as_jpeg(rgb, int(rng.uniform(35, 95)))


def render_hall(seed: int) -> Hall:
    """A seeded picture. Some have no board."""
    rng = np.random.default_rng([seed, 20])
    size_px = SIZES_PX[rng.integers(len(SIZES_PX))]
    size, image = np.array(size_px), clutter.room(rng, size_px)
    tilt_deg = rng.uniform(*[(0, 25), (25, 60), (60, 80)][rng.choice(3, p=[0.3, 0.22, 0.48])])
    widest = 0.95 if tilt_deg > 55 else min(0.95, size[1] / size[0] / np.cos(np.radians(tilt_deg)))
    main = placed_viewpoint(
        rng, size_px, tilt_deg, rng.uniform(0.45, 1) * widest, rng.normal((0.5, 0.55), 0.07)
    )
    hidden, decoys = np.zeros(image.shape[:2], np.float32), []
    scenes: list[Scene] = []

    def add_board(viewpoint: Viewpoint, image: Array) -> Array:
        scene, style = _varied(replace(random_scene(seed * 4 + len(scenes)), viewpoint=viewpoint), rng)
        scenes.append(scene)
        return _draw_board(image, scene, style, rng)

    def add_decoy(viewpoint: Viewpoint) -> None:
        decoys.append(viewpoint.view.board_to_image)
        draw_decoy(image, viewpoint, rng)

    def beside(tilt_deg: float) -> Viewpoint:
        centre = np.array([rng.choice([0.12, 0.88]) + rng.normal(0, 0.08), rng.uniform(0.05, 0.35)])
        return placed_viewpoint(rng, size_px, tilt_deg, rng.uniform(0.12, 0.32), centre)

    if rng.random() < 0.2:
        image = add_board(beside(min(tilt_deg + 5, 81)), image)
    if rng.random() < 0.3:
        add_decoy(beside(rng.choice([0, tilt_deg])))
    if rng.random() < NO_BOARD_SHARE:
        facing = placed_viewpoint(
            rng, size_px, rng.uniform(0, 25), rng.uniform(0.25, 0.7), rng.normal(0.5, 0.08, 2)
        )
        add_decoy(main if rng.random() < 0.45 else facing)
    else:
        image = add_board(main, image)
        hands = list(scenes[-1].hands)
        for angle in rng.uniform(0, 2 * np.pi, rng.integers(0, 2)):  # resting on the rim
            x, y = directions(np.array(angle)) * rng.uniform(320, 420)
            hands.append(Hand((x, y, 25), angle + rng.normal(0, 0.6)))
        for hand in hands:
            draw_hand(image, hidden, main, hand, rng)
    for side in (0, 1) if tilt_deg > 40 else ():
        if rng.random() < 0.4:  # a player between the camera and the board
            neck = np.array([abs(side - rng.normal(0.03, 0.1)), rng.uniform(0.3, 0.7)]) * size
            hidden = np.maximum(
                hidden,
                clutter.draw_person(image, neck, rng.uniform(0.05, 0.09) * size[0], rng) / np.float32(255),
            )
    image = add_camera_effects(image, rng.random(), rng).astype(np.float32) / 255
    if rng.random() < 0.4:
        hidden = np.maximum(hidden, clutter.draw_titles(image, rng) / np.float32(255))
    return Hall(
        as_broadcast(cv2.convertScaleAbs(image, alpha=255), rng), hidden, tuple(scenes), tuple(decoys)
    )
