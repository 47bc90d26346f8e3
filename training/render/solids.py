"""Ray-cast discs, pegs, holders and the hole onto a picture, with their shadows."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.geometry import Array

from training.render.scene import Colour, Lighting, SceneBoard, Viewpoint

Pattern = Callable[[Array, Array], Array]


def coverage(depth_mm: Array) -> Array:
    """The share of each pixel in which a signed distance is positive."""
    slope = cv2.magnitude(
        cv2.Sobel(depth_mm, -1, 1, 0, ksize=1, borderType=cv2.BORDER_REPLICATE),
        cv2.Sobel(depth_mm, -1, 0, 1, ksize=1, borderType=cv2.BORDER_REPLICATE),
    )
    return np.clip(0.5 + 2 * depth_mm / (slope + np.float32(1e-6)), 0, 1)


def blend(patch: Array, colour: Array | Colour, opacity: Array) -> None:
    """Alpha-blend a colour, or a picture of the same size, onto `patch` in place."""
    layer, weight = np.asarray(colour, np.float32), opacity.astype(np.float32, copy=False)
    if layer.ndim == 1:
        layer = np.tile(np.tile(layer, (1, patch.shape[1], 1)), (len(patch), 1, 1))
    patch[:] = cv2.blendLinear(patch, layer, 1 - weight, weight)


def at_height(viewpoint: Viewpoint, x_mm: Array, y_mm: Array, z_mm: float | Array) -> tuple[Array, Array]:
    """Where the rays that meet the surface at (x, y) pass the height z."""
    foot_x, foot_y, height_mm = viewpoint.camera.position_mm.tolist()
    share = np.asarray(z_mm / height_mm, np.float32)
    return x_mm + (foot_x - x_mm) * share, y_mm + (foot_y - y_mm) * share


def cast_shadow(
    image: Array, viewpoint: Viewpoint, xy_mm: Array, radius_mm: float, height_mm: float, lighting: Lighting
) -> None:
    """Darken the surface round an upright cylinder."""
    reach_mm = max(np.hypot(x, y) + softness for x, y, _, softness in lighting.lamps) * height_mm + 5
    window = viewpoint.window_around(xy_mm, radius_mm + reach_mm, 0)
    if window is None:
        return
    x, y = viewpoint.surface_xy(window)
    x, y = x - float(xy_mm[0]), y - float(xy_mm[1])
    light = 1 - lighting.contact_shadow * np.exp(
        np.minimum(radius_mm * 0.95 - np.sqrt(x * x + y * y), 0) / (0.1 * radius_mm)
    )
    for slope_x, slope_y, strength, softness in np.array(lighting.lamps).tolist():
        z = np.clip((x * slope_x + y * slope_y) / (slope_x**2 + slope_y**2 + 1e-6), 0, height_mm * 0.9)
        depth = radius_mm - np.sqrt((x - z * slope_x) ** 2 + (y - z * slope_y) ** 2)
        light *= 1 - strength * np.clip(0.5 + depth / (0.3 + softness * (z + 2)), 0, 1)
    image[window] *= light[..., None].astype(np.float32)


def draw_solid(
    image: Array,
    viewpoint: Viewpoint,
    xy_mm: Array,
    profile: Array,
    colour: Colour,
    lighting: Lighting,
    *,
    pattern: Pattern | None = None,
    opacity: float = 1.0,
    sheen: float = 0.0,
    within: SceneBoard | None = None,
    mark: Array | None = None,
    slope_xy: tuple[float, float] = (0.0, 0.0),
    corners: tuple[int, float] = (0, 0.0),
) -> None:
    """Draw a solid of revolution from rows of (z, radius, upward part of the normal), top first.

    `pattern` shades it by position about its axis, and `sheen` is how much its top mirrors the room. `within`
    hides what is below that board's surface and not seen through the hole. `mark` is RGBA for its top, and
    `slope_xy` shears it. `corners` are how many its outline has, and the share by which they stand out.
    """
    radius_mm = profile[:, 1].max()
    rise_mm = radius_mm * np.hypot(*slope_xy)
    window = viewpoint.window_around(xy_mm, radius_mm, profile[0, 0] + rise_mm, profile[-1, 0] - rise_mm)
    if window is None:
        return
    ground_x, ground_y = viewpoint.surface_xy(window)
    z, radii, ups = profile.astype(np.float32).T
    z, radii = z[:, None, None], radii[:, None, None]
    if rise_mm:
        off_axis = np.stack([ground_x - xy_mm[0], ground_y - xy_mm[1]], axis=-1) @ slope_xy
        z = ((z + off_axis) / (1 + viewpoint.camera.lean(xy_mm) @ slope_xy)).astype(np.float32)
    x, y = at_height(viewpoint, ground_x, ground_y, z)
    x, y = x - float(xy_mm[0]), y - float(xy_mm[1])
    if corners[0]:
        radii = radii * (
            1 - corners[1] * np.abs(np.sin((np.arctan2(y, x) + float(xy_mm[0])) * corners[0] / 2))
        )
    depths = radii - np.sqrt(x * x + y * y)
    deepest = depths.max(axis=0)
    first = (depths >= np.minimum(deepest, 0)).argmax(axis=0)
    x, y = (np.take_along_axis(part, first[None], 0)[0] for part in (x, y))
    up = ups[first]
    outward = np.sqrt(1 - up * up) / (np.sqrt(x * x + y * y) + 1e-6)
    normal = np.stack([x * outward, y * outward, up], axis=-1)
    lamp = np.array([-lighting.lamps[0][0], -lighting.lamps[0][1], 1], np.float32)
    lamp /= np.linalg.norm(lamp)
    eye = viewpoint.camera.position_mm - (*xy_mm, 0)
    halfway = lamp + eye / np.linalg.norm(eye)
    direct = 0.15 + lighting.lamps[0][2] * 0.8
    sky = min(0.1 + lighting.contact_shadow, 0.55)  # how much more light a top gets than a side
    shade = (1 - direct) * (1 - sky + sky * up) + direct * np.maximum(normal @ lamp, 0) / max(lamp[2], 0.7)
    shine = np.maximum(normal @ (halfway / np.linalg.norm(halfway)).astype(np.float32), 0) ** 16
    grazing = 1 - eye[2] / np.linalg.norm(eye)
    shine = lighting.gloss * (
        0.4 * shine * (1.2 - up * up) + sheen * (0.15 + 0.6 * grazing**2) * np.maximum(up, 0) ** 3
    )
    if pattern:
        pattern_gain = pattern(x, y)
        shade, shine = shade * pattern_gain, shine * pattern_gain**2
    paint = np.array(colour, np.float32)
    if mark is not None:
        printed = _seen_mark(mark, x / radius_mm, y / radius_mm)
        paint = paint + (printed[..., :3] - paint) * printed[..., 3:] * (first <= 1)[..., None]
    paint = shade[..., None] * paint * (1 - np.minimum(shine, 1))[..., None] + shine[..., None]
    alpha = coverage(deepest) * opacity
    if within:
        mouth = within.hole_radius_mm - np.hypot(
            ground_x - within.hole_xy_mm[0], ground_y - within.hole_xy_mm[1]
        )
        above = coverage(np.where(z >= 0, depths, -radius_mm).max(axis=0).astype(np.float32))
        alpha *= np.maximum(coverage(mouth.astype(np.float32)), above)
    blend(image[window], cv2.blur(paint.astype(np.float32), (3, 3)) if len(paint) > 40 else paint, alpha)


def _seen_mark(mark: Array, x_radii: Array, y_radii: Array) -> Array:
    """The square `mark` at points measured from its middle, averaged down to about their number."""
    side = min(len(mark), max(x_radii.shape))
    x, y = (((part + 1) * side / 2 - 0.5).astype(np.float32) for part in (x_radii, y_radii))
    return cv2.remap(cv2.resize(mark, (side, side), interpolation=cv2.INTER_AREA), x, y, cv2.INTER_LINEAR)


def disc_pattern(rng: Generator, radius_mm: float, grain: float, dish: float, groove: float) -> Pattern:
    """A random shading function for one disc: its grain, its dished face and a lathe groove."""
    (across_x, across_y), (lit_x, lit_y) = rng.normal(0, 1, (2, 2)).tolist()
    phase, groove_mm = rng.uniform(0, 7), radius_mm * rng.uniform(0.62, 0.72)

    def pattern(x: Array, y: Array) -> Array:
        radius = np.sqrt(x * x + y * y)
        streak = (x * across_x + y * across_y) * (12 / radius_mm)
        pattern_gain = np.sin(streak + phase + np.sin(streak * 0.37)) + np.sin(streak * 0.23 + phase)
        hollow = (radius < groove_mm * 1.1) * ((x * lit_x + y * lit_y) / radius_mm - 0.4)
        return (
            1
            + grain * pattern_gain
            + dish * hollow
            - groove * np.exp(-np.minimum((radius - groove_mm) ** 2, 20))
        )

    return pattern


def cylinder_profile(bottom_mm: float, top_mm: float, radius_mm: float, slices: int = 14) -> Array:
    """The profile of a plain upright cylinder."""
    rows = [(z, radius_mm, 0.0) for z in np.linspace(top_mm - radius_mm * 0.15, bottom_mm, slices)]
    return np.array([(top_mm, radius_mm * 0.85, 1.0), *rows])


def draw_hole(
    image: Array,
    viewpoint: Viewpoint,
    board: SceneBoard,
    lighting: Lighting,
    rng: Generator,
    occupant_mm: tuple[float, float, float] | None,
) -> None:
    """Draw the hole's wall and floor. `occupant_mm` is a sunk disc's (x, y, radius), which darkens them."""
    window = viewpoint.window_around(np.array(board.hole_xy_mm), board.hole_radius_mm * 1.2, 0)
    if window is None:
        return
    ground = viewpoint.surface_xy(window)
    centre_x, centre_y, radius_mm = *map(float, board.hole_xy_mm), float(board.hole_radius_mm)
    mouth = radius_mm - np.hypot(ground[0] - centre_x, ground[1] - centre_y)
    x, y = at_height(viewpoint, *ground, -board.hole_depth_mm)
    x, y = x - centre_x, y - centre_y
    floor = radius_mm - np.hypot(x, y)
    light = 1 - rng.uniform(0, 0.6) * np.exp(-np.maximum(floor, 0) / rng.uniform(0.4, 3))
    for slope_x, slope_y, strength, softness in lighting.lamps:
        depth = np.hypot(x - slope_x * board.hole_depth_mm, y - slope_y * board.hole_depth_mm) - radius_mm
        light = light * (1 - strength * np.clip(0.5 + depth / (0.3 + softness * 6), 0, 1))
    light = light * (1 + rng.normal(0, rng.choice([0.005, 0.06]), x.shape))  # paint or felt
    if rng.random() < 0.3:  # the mark of the drill's point, or a screw
        light = light * (1 - rng.uniform(0.1, 0.6) * coverage(rng.uniform(1, 3) - np.hypot(x, y)))
    seeded_wall = board.hole_floor if rng.random() < 0.3 else board.surface
    wall = board.hole_wall or seeded_wall
    wall_light = rng.uniform(0.35, 0.95) * (
        1 + rng.normal(0, 0.15) * x / radius_mm + rng.normal(0, 0.1) * y / radius_mm
    )
    inner = (wall_light[..., None] * wall).astype(np.float32)
    floor_rgb = (light[..., None] * board.hole_floor).astype(np.float32)
    if board.hole_varnish:  # the floor mirrors the wall, and past the wall's image the room
        deep_x, deep_y = at_height(viewpoint, *ground, -2 * board.hole_depth_mm)
        mirrored = inner * np.float32(0.8)
        blend(mirrored, board.surface, coverage(radius_mm - np.hypot(deep_x - centre_x, deep_y - centre_y)))
        floor_rgb += (mirrored - floor_rgb) * board.hole_varnish
    blend(inner, floor_rgb, coverage(floor + rng.choice([0, 0, -1.2]).item()))
    gap_light, lip_mm, lip_light = (
        rng.uniform(0.2, 0.75),
        rng.uniform(0.3, 1.5),
        rng.choice([0, 0.3]) * rng.normal(0.4, 1),
    )
    if occupant_mm:
        inner *= gap_light
    lip = coverage(mouth + lip_mm) * (
        lip_light * (0.6 + (x * rng.normal() + y * rng.normal()) / radius_mm / 2)
    )
    image[window] *= (1 + lip)[..., None].astype(np.float32)
    blend(image[window], inner, coverage(mouth))


def draw_holder(
    image: Array, viewpoint: Viewpoint, xy_mm: Array, bottom_mm: float, radius_mm: float, rng: Generator
) -> None:
    """Draw a clear tube for 20s, as a haze that is brighter at its sides and ends."""
    top_mm = bottom_mm + rng.uniform(55, 125)
    window = viewpoint.window_around(xy_mm, radius_mm, bottom_mm, top_mm)
    if window is None:
        return
    x, y = at_height(
        viewpoint, *viewpoint.surface_xy(window), np.linspace(bottom_mm, top_mm, 30)[:, None, None]
    )
    depths = float(radius_mm) - np.hypot(x - float(xy_mm[0]), y - float(xy_mm[1]))
    body = depths.max(axis=0)
    edges = np.exp(-np.abs(body - 1) / 2) + np.exp(-np.abs(depths[[0, -1]] - 1) / 2).sum(axis=0)
    haze = coverage(body) * np.clip(rng.uniform(0.04, 0.3) + edges * rng.uniform(0.15, 0.6), 0, 0.9)
    grey = rng.uniform(0.3, 1)
    blend(image[window], (grey, grey, grey), haze)
