"""Render a `Scene` as an RGB picture or a JPEG file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from PIL import ExifTags, Image
from vision_scorer.calibration.geometry import Array

from training.render import paints, solids, textures
from training.render.board import draw_empty_board
from training.render.hands import draw_hand
from training.render.random_scenes import peg_positions_mm
from training.render.scene import Colour, Scene

FULL_FRAME_DIAGONAL_MM = 43.27
FLAT_MM = 0.5  # a thing lower than this casts no shadow


@dataclass(frozen=True)
class Render:
    rgb: Array
    hidden: Array  # the share of each pixel that a hand or a caption covers


def render(scene: Scene) -> Render:
    """The scene's picture. The same scene always gives the same pixels."""
    board, objects, hands, camera = (np.random.default_rng([scene.seed, part]) for part in range(1, 5))
    image = draw_empty_board(scene, board)
    hidden = np.zeros(image.shape[:2], np.float32)
    draw_objects(image, scene, objects)
    for hand in scene.hands:
        draw_hand(image, hidden, scene.viewpoint, hand, hands)
    draw_flashes(image, scene)
    rgb = add_camera_effects(image, scene.degradation, camera)
    if scene.caption:
        _draw_caption(rgb, hidden, camera)
    return Render(rgb, hidden)


def _peg(rng: Generator, scene: Scene) -> list[tuple[Array, tuple[float, float, float]]]:
    """The parts of a peg, lowest first: a dowel, a rubber sleeve with a screw's head, or a bare screw."""
    radius_mm = min(rng.uniform(2.2, 6), scene.shape.radius_mm * 0.38)
    height_mm = rng.uniform(12, 28)
    if scene.board.has_screws:
        radius_mm, height_mm = radius_mm * 0.55, height_mm * 0.7
    colours = [
        (0.07, 0.07, 0.07),
        paints.random_wood(rng),
        paints.random_paint(rng),
        (0.75, 0.65, 0.35),
        scene.board.surface,
    ]
    colour = colours[rng.integers(len(colours))]
    if scene.board.has_screws:
        colour = paints.mix(rng, paints.METALS)
    parts = [(solids.cylinder_profile(0, height_mm, radius_mm, 24), colour)]
    if rng.random() < 0.6:
        head_mm = radius_mm * (rng.uniform(0.6, 1.15) + 0.7 * scene.board.has_screws)
        head = solids.cylinder_profile(height_mm - 1, height_mm + 2, head_mm, 3)
        parts.append((head, paints.mix(rng, paints.METALS)))
    return parts


def draw_objects(image: Array, scene: Scene, rng: Generator) -> None:
    """Draw the hole, pegs, discs and holders on `image`, from the farthest to the nearest."""
    viewpoint, shape, lighting, board = scene.viewpoint, scene.shape, scene.lighting, scene.board
    sunk = next(((*disc.xy_mm, shape.radius_mm) for disc in scene.discs if disc.place == "hole"), None)
    peg, pegs_mm = _peg(rng, scene), peg_positions_mm(board)[rng.random(8) > 0.04]
    grain, dish, groove = (
        rng.uniform(0, 0.08),
        rng.choice([0, 0.22]) * rng.random(),
        rng.choice([0, 0, 0.25]) * rng.random(),
    )
    solids.draw_hole(image, viewpoint, board, lighting, np.random.default_rng([scene.seed, 5]), sunk)
    reflection = lighting.gloss * 0.45 * np.sin(np.radians(viewpoint.camera.tilt_deg)) ** 4
    sheen = rng.uniform(0, 1.3)
    # Each solid's position, profile, colour, other options for `draw_solid`, and place.
    solids_to_draw: list[tuple[Array, Array, Colour, dict[str, Any], str]] = []
    for xy_mm in pegs_mm:
        solids.cast_shadow(image, viewpoint, xy_mm, peg[0][0][-1, 1].item(), peg[0][0][0, 0].item(), lighting)
        solids_to_draw += [(xy_mm, profile, colour, {}, "peg") for profile, colour in peg]
    for disc in scene.discs:
        xy_mm = np.array(disc.xy_mm)
        if disc.place in ("surface", "fingers", "hole", "stack"):
            solids.cast_shadow(
                image,
                viewpoint,
                xy_mm,
                float(shape.radius_mm),
                max(float(shape.height_mm + disc.z_mm), 0.1),
                lighting,
            )
        if disc.place != "ditch":
            pattern = solids.disc_pattern(
                rng,
                shape.radius_mm,
                grain if disc.colour_word in ("natural", "brown") else grain / 3,
                dish,
                groove,
            )
            colour = paints.as_colour(np.array(disc.colour) * rng.normal(1, 0.04))
            looks: dict[str, Any] = {"pattern": pattern, "mark": disc.mark, "slope_xy": disc.slope_xy}
            looks["within"] = board if disc.z_mm < 0 and disc.place in ("hole", "surface") else None
            solids_to_draw.append((xy_mm, shape.profile_at(disc.z_mm), colour, looks, disc.place))
    for thing in scene.things:
        xy_mm, (top_mm, radius_mm, _) = np.array(thing.xy_mm), thing.profile.max(axis=0).tolist()
        if top_mm > FLAT_MM:
            solids.cast_shadow(
                image, viewpoint, xy_mm, radius_mm * (1 - thing.corner_share), top_mm, lighting
            )
        looks = {"mark": thing.mark, "corners": (thing.corners, thing.corner_share)}
        solids_to_draw.append((xy_mm, thing.profile, thing.colour, looks, "surface"))
    solids_to_draw.sort(
        key=lambda item: (
            -np.linalg.norm(item[0] - viewpoint.camera.position_mm[:2]) + item[1][0, 0] * (item[4] == "stack")
        )
    )
    for xy_mm, profile, colour, _, place in solids_to_draw:
        if reflection > 0.03 and place in ("surface", "peg"):
            solids.draw_solid(
                image, viewpoint, xy_mm, profile[::-1] * (-1, 1, 0), colour, lighting, opacity=reflection
            )
    for xy_mm, profile, colour, looks, _ in sorted(solids_to_draw, key=lambda item: item[4] != "hole"):
        solids.draw_solid(
            image,
            viewpoint,
            xy_mm,
            profile,
            colour,
            lighting,
            sheen=sheen * rng.uniform(0.5, 1),
            **looks,
        )
    for place_mm in scene.holders_mm:
        bottom_mm = min((p.z_mm for p in scene.discs if p.xy_mm == place_mm), default=board.rim_height_mm)
        solids.draw_holder(
            image, viewpoint, np.array(place_mm), bottom_mm - 2, shape.radius_mm + rng.uniform(2, 7), rng
        )


def draw_flashes(image: Array, scene: Scene) -> None:
    """Draw the scene's spots of light."""
    for flash in scene.flashes:
        centre_px, sigma_px = flash.in_picture(scene)
        across, down = (
            np.exp(-(((np.arange(size) - at) / sigma_px) ** 2) / 2).astype(np.float32)
            for size, at in zip(image.shape[1::-1], centre_px, strict=True)
        )
        light = (flash.peak * np.outer(down, across))[..., None]
        image += light * np.maximum(1 - image, 0.35)


def add_camera_effects(image: Array, degradation: float, rng: Generator) -> Array:
    """Add uneven light, cast shadows, glare, a colour cast, blur, sharpening and noise; give 8-bit RGB."""
    size_px = (image.shape[1], image.shape[0])
    field_px = (min(size_px[0], 320), min(size_px[1], 320))
    light = np.exp(textures.smooth_noise(rng, field_px, (3, 3)) * (0.04 + 0.2 * degradation * rng.random()))
    if rng.random() < 0.4 * degradation:
        shadow = np.zeros_like(light)
        cv2.fillPoly(shadow, [(rng.uniform(-0.4, 1.4, (4, 2)) * field_px).astype(np.int32)], (1,))
        light *= 1 - rng.uniform(0.2, 0.6) * cv2.GaussianBlur(shadow, (0, 0), np.exp(rng.uniform(-0.7, 2.3)))
    glare = np.full_like(light, rng.uniform(0, 0.1) * degradation)
    y, x = np.ogrid[: field_px[1], : field_px[0]]
    for _ in range(rng.poisson(1.6 * degradation)):
        (at_x, at_y), (wide, tall) = (
            rng.uniform(0.15, 0.85, 2) * field_px,
            np.exp(rng.uniform(1.2, 4) + rng.normal(0, 0.3, 2)),
        )
        glare += min(0.95, rng.uniform(2, 14) / np.sqrt(wide * tall)) * np.exp(
            -(((x - at_x) / wide) ** 2) - ((y - at_y) / tall) ** 2
        )
    glare = np.minimum(glare, 0.95)
    cast = np.exp(rng.normal(0, 0.015 + 0.04 * degradation, 3) + rng.uniform(-0.45 * degradation, 0.08)) * 255
    gain = ((light * (1 - glare))[..., None] * cast).astype(np.float32)
    image *= cv2.resize(gain, size_px)
    image += cv2.resize((glare[..., None] * cast).astype(np.float32), size_px)
    rgb = cv2.convertScaleAbs(cv2.max(image, 0.0, image))  # type: ignore[call-overload]
    rgb = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.4, 0.7 + 0.6 * degradation))
    sharpening = rng.choice([0, 0.8]) * rng.random()
    rgb = cv2.addWeighted(rgb, 1 + sharpening, cv2.blur(rgb, (5, 5)), -sharpening, 0)
    tile = rng.normal(
        0, rng.uniform(0.5, 1.5 + 4 * degradation), (min(size_px[1], 251), min(size_px[0], 257), 1)
    )
    noise = np.tile(
        np.rint(tile).astype(np.int8).repeat(3, axis=2), (-(-size_px[1] // 251), -(-size_px[0] // 257), 1)
    )
    return cv2.add(rgb, noise[: size_px[1], : size_px[0]], dtype=cv2.CV_8U)


def _draw_caption(rgb: Array, hidden: Array, rng: Generator) -> None:
    """Draw a broadcast's score box, solid or see-through, and mark a solid one in `hidden`."""
    height, width = hidden.shape
    top, right = int(height * rng.uniform(0.68, 0.85)), int(width * rng.uniform(0.2, 0.45))
    if rng.random() < 0.4:
        rgb[top:] = rgb[top:] * rng.uniform(0.2, 0.5)
        right = width
    else:
        rgb[top:, :right] = np.array(paints.random_paint(rng)) * 255
        hidden[top:, :right] = 1
    for _ in range(rng.integers(2, 7)):
        ink = (np.array(paints.random_paint(rng)) * 255).tolist()
        place = (int(rng.uniform(0, right * 0.8)), int(rng.uniform(top + width / 40, height + 10)))
        cv2.putText(
            rgb,
            "".join(rng.choice(textures.LETTERS, 3)),
            place,
            cv2.FONT_HERSHEY_SIMPLEX,
            width / 900,
            ink,
            2,
            cv2.LINE_AA,
        )


def save_photo(scene: Scene, path: Path, *, with_focal_length: bool, quality: int = 90) -> None:
    """Render a scene to a JPEG file, optionally with its 35 mm focal length in EXIF, as a phone gives."""
    exif = Image.Exif()
    if with_focal_length:
        focal_mm = scene.viewpoint.focal_px * FULL_FRAME_DIAGONAL_MM / np.hypot(*scene.viewpoint.size_px)
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = round(focal_mm)
    partial = path.with_suffix(".part")
    Image.fromarray(render(scene).rgb).save(partial, "JPEG", quality=quality, exif=exif)
    partial.replace(path)


def as_jpeg(rgb: Array, quality: int) -> Array:
    """The picture after JPEG encoding and decoding."""
    _, data = cv2.imencode(".jpg", rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR_RGB))
