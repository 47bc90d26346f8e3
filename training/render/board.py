"""Draw the empty board and its background: rim, ditch, surface and the three rings."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.geometry import Array, resizing

from training.render import paints, textures
from training.render.home_made import decorate
from training.render.scene import Colour, Scene, Viewpoint
from training.render.solids import at_height, blend, coverage, draw_solid

# Only the rings and the discs need every pixel; the rest is drawn at most this large and scaled up.
BACKDROP_PX = 1400
RING_ROWS = 128  # rings are drawn in bands of rows, to keep the working arrays in cache


@dataclass(frozen=True)
class BoardStyle:
    """Choices that the seed makes unless they are given here."""

    rim: Colour | None = None
    ditch: Colour | None = None
    round_rim: bool = False
    base_mm: float = 12.0  # the thickness under the ditch
    wall_shade: float | None = None  # of the rim's outside, against its top
    line_strengths: tuple[float, float, float] = (1.0, 1.0, 1.0)  # 0 is worn away


SEEDED_STYLE = BoardStyle()


def _shrunk(viewpoint: Viewpoint) -> Viewpoint:
    """The same viewpoint, with a picture of at most `BACKDROP_PX` a side."""
    factor = -(-max(viewpoint.size_px) // BACKDROP_PX)
    width, height = viewpoint.size_px[0] // factor, viewpoint.size_px[1] // factor
    zoom = (width / viewpoint.size_px[0], height / viewpoint.size_px[1])
    return replace(viewpoint, size_px=(width, height), view=viewpoint.view.in_picture(resizing(zoom)))


def draw_empty_board(
    scene: Scene, rng: Generator, background: Array | None = None, style: BoardStyle = SEEDED_STYLE
) -> Array:
    """The RGB floats (0 to 1) of the background, the board without its hole, and the discs in the ditch."""
    board, viewpoint = scene.board, _shrunk(scene.viewpoint)
    ground = viewpoint.surface_xy(np.s_[0 : viewpoint.size_px[1], 0 : viewpoint.size_px[0]])
    octagon = rng.random() < 0.35 and not style.round_rim
    rim_sides = 8 * octagon if board.rim_sides is None else board.rim_sides
    cos, sin = float(np.cos(board.turn_rad)), float(np.sin(board.turn_rad))

    def reach(z_mm: float, sides: int) -> Array:
        """How far out each pixel is at this height, towards a round, square or octagonal edge."""
        x, y = at_height(viewpoint, *ground, z_mm)
        x, y = np.abs(x * cos + y * sin), np.abs(y * cos - x * sin)
        return np.maximum(np.maximum(x, y), (x + y) * 0.7071 * (sides == 8)) if sides else cv2.magnitude(x, y)

    def inside_rim(z_mm: float) -> Array:
        return float(min(board.surface_mm, board.cut_mm) + board.ditch_mm) - reach(z_mm, rim_sides)

    def past_surface(z_mm: float) -> Array:
        return np.maximum(reach(z_mm, 0) - float(board.surface_mm), reach(z_mm, rim_sides) - board.cut_mm)

    image = (
        textures.background(rng, viewpoint.size_px, scene.degradation)
        if background is None
        else cv2.resize(background, viewpoint.size_px)
    )
    rim = np.array(paints.random_wood(rng) if rng.random() < 0.75 else paints.random_paint(rng))
    ditch = np.array(
        [paints.random_paint(rng), paints.random_wood(rng), board.surface][rng.choice(3, p=[0.6, 0.25, 0.15])]
    )
    rim, ditch = np.array(style.rim or rim), np.array(style.ditch or ditch)
    rim_mm, floor, top = (
        rng.uniform(6, 18),
        inside_rim(-board.ditch_depth_mm),
        inside_rim(board.rim_height_mm),
    )
    blend(
        image,
        rim * (style.wall_shade or rng.uniform(0.5, 0.9)),
        coverage(np.maximum(inside_rim(-board.ditch_depth_mm - style.base_mm), top) + rim_mm),
    )
    from_edge = past_surface(-board.ditch_depth_mm)
    corner_shade = 1 - rng.uniform(0.1, 0.5) * np.exp(
        -np.clip(np.minimum(floor, from_edge), 0, 99) / rng.uniform(2, 14)
    )
    recess = corner_shade[..., None] * ditch.astype(np.float32)
    blend(recess, rim * rng.uniform(0.6, 0.95), coverage(-floor))
    for disc in scene.discs:
        if disc.place == "ditch":
            draw_solid(
                recess,
                viewpoint,
                np.array(disc.xy_mm),
                scene.shape.profile_at(disc.z_mm),
                disc.colour,
                scene.lighting,
            )
    blend(recess, np.array(board.surface) * rng.uniform(0.4, 0.9), coverage(-from_edge))
    size_px = 1024 if max(scene.viewpoint.size_px) > 1000 else 448
    texture = textures.surface_texture(rng, board, size_px, scene.degradation)
    decorate(texture, board, rng)
    texture_x, texture_y = (
        np.clip(part * (size_px / 2 / textures.TEXTURE_RADIUS_MM) + size_px / 2, 0, size_px)
        for part in ground
    )
    surface = cv2.remap(texture, texture_x, texture_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    on_surface = coverage(-past_surface(0))
    blend(recess, surface, on_surface)
    blend(recess, rim, coverage(-top))
    blend(image, recess, coverage(top + rim_mm))
    size = scene.viewpoint.size_px
    image, in_view = cv2.resize(image, size), cv2.resize(coverage(top) * on_surface, size)
    _draw_rings(image, in_view, scene, style.line_strengths)
    return image


def _draw_rings(image: Array, in_view: Array, scene: Scene, strengths: tuple[float, ...]) -> None:
    """Draw the anti-aliased rings where the mask `in_view` says that the rim does not hide them."""
    board, viewpoint = scene.board, scene.viewpoint
    inner, middle, outer = map(float, board.rings_mm)
    rings_mm = [inner, middle, outer, *map(float, board.extra_rings_mm)]
    for first in range(0, viewpoint.size_px[1], RING_ROWS):
        window = np.s_[
            max(first - 1, 0) : min(first + RING_ROWS + 1, viewpoint.size_px[1]), 0 : viewpoint.size_px[0]
        ]
        radius = np.minimum(cv2.magnitude(*viewpoint.surface_xy(window)), 2 * outer)
        if radius.min() > max(rings_mm) + 20:
            continue
        slope = (
            cv2.magnitude(cv2.Sobel(radius, -1, 1, 0, ksize=1), cv2.Sobel(radius, -1, 0, 1, ksize=1)) / 2
            + 1e-6
        )
        gap = np.minimum.reduce([np.abs(radius - ring_mm) for ring_mm in rings_mm])
        own = np.s_[first - window[0].start : first - window[0].start + RING_ROWS]
        rows, columns = np.nonzero((gap < board.line_mm / 2 + slope)[own])
        gap, slope = gap[own][rows, columns], slope[own][rows, columns]
        near, far = (
            np.clip(0.5 + (edge - gap) / slope, 0, 1) for edge in (board.line_mm / 2, -board.line_mm / 2)
        )
        cover = (near - far) * in_view[rows + first, columns]
        cover *= np.array(strengths, np.float32)[
            np.searchsorted([(inner + middle) / 2, (middle + outer) / 2], radius[own][rows, columns])
        ]
        image[rows + first, columns] += (board.paint - image[rows + first, columns]) * cover[:, None]
