"""Things that mislead a scorer: marks on discs, caps and coins, flashes, stacks and leaning discs."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.geometry import Array, directions, length
from vision_scorer.calibration.presets import OUTER_RING_MM

from training.render import clutter, paints, textures
from training.render.random_scenes import is_free
from training.render.scene import Colour, Flash, Scene, SceneDisc, Thing
from training.render.solids import cylinder_profile

MARK_PX = 64
_MARK_RADII = length(np.stack(np.meshgrid(*[np.linspace(-1, 1, MARK_PX)] * 2), axis=-1))
WHITE, BLACK = (0.95, 0.95, 0.93), (0.07, 0.07, 0.08)
CAP_TEETH = 21  # on every crown cap
CAP_PAINTS = [(215, 175, 60), (190, 150, 80), (200, 200, 205)]


def _ink_for(colour: Colour, rng: Generator) -> Colour:
    if rng.random() < 0.2:
        return paints.random_paint(rng)
    return BLACK if np.mean(colour) > rng.uniform(0.3, 0.5) else WHITE


def _print(mark: Array, cover: Array, colour: Colour) -> None:
    mark[..., :3] = np.where(mark[..., 3:] > 0, mark[..., :3], colour)
    mark += (np.array([*colour, 1], np.float32) - mark) * cover[..., None]


def _text_cover(text: str, width_radii: float, rng: Generator) -> Array:
    height_px = MARK_PX * width_radii * min(0.9, 1.15 / len(text))
    angle_rad = rng.uniform(0, 7) * (rng.random() < 0.7)
    mask = textures.text_mask(text, height_px, int(rng.integers(1, 5)), angle_rad)
    return cv2.getRectSubPix(mask, (MARK_PX, MARK_PX), (len(mask) / 2, len(mask) / 2)) / np.float32(255)


def random_mark(kind: str, colour: Colour, rng: Generator, paper: Colour = WHITE) -> Array:
    """A "number", a "sticker" of `paper` or a "logo", as RGBA for the top of a solid of this colour."""
    mark, reach = np.zeros((MARK_PX, MARK_PX, 4), np.float32), rng.uniform(0.45, 0.76)
    ink = _ink_for(paper if kind == "sticker" else colour, rng)
    letters = "".join(rng.choice(textures.LETTERS, rng.integers(1, 4)))
    if kind == "sticker":
        _print(mark, np.clip((reach - _MARK_RADII) * MARK_PX / 2, 0, 1), paper)
        _print(mark, _text_cover(letters, reach * 0.75, rng) * (rng.random() < 0.8), ink)
    elif kind == "number":
        _print(mark, _text_cover(str(rng.integers(1, 25)), rng.uniform(0.4, 0.62), rng), ink)
    else:
        blots = textures.smooth_noise(rng, (MARK_PX, MARK_PX), rng.integers(4, 12, 2).tolist()) > 0
        cover = (
            blots * (reach > _MARK_RADII) if rng.random() < 0.5 else _text_cover(letters, reach * 0.85, rng)
        )
        _print(mark, cover, ink)
        _print(mark, (np.abs(_MARK_RADII - reach) < 0.04) * (rng.random() < 0.4), ink)
    return mark


def with_marks(scene: Scene, rng: Generator, kind: str | None = None) -> Scene:
    """The scene with marks of one kind on some of its discs, or on all."""
    kind = kind or str(rng.choice(["number", "sticker", "logo"]))
    share, paper = rng.choice([0.4, 1]), WHITE if rng.random() < 0.65 else paints.random_paint(rng)
    discs = [
        replace(disc, mark=random_mark(kind, disc.colour, rng, paper)) if rng.random() < share else disc
        for disc in scene.discs
    ]
    return replace(scene, discs=tuple(discs))


def _cap(xy_mm: tuple[float, float], radius_mm: float, rng: Generator) -> Thing:
    """A crown cap with a crimped skirt, or a seal with the same outline printed flat."""
    colour = paints.mix(rng, CAP_PAINTS, 0.06) if rng.random() < 0.65 else paints.random_paint(rng)
    radius_mm *= rng.uniform(0.88, 1.15)
    height_mm, top = radius_mm * rng.choice([0.01, rng.uniform(0.3, 0.42)]), rng.uniform(0.82, 0.92)
    skirt = np.linspace((height_mm, top * radius_mm, 0.7), (0, radius_mm, 0.4), 6)
    mark = random_mark(str(rng.choice(["logo", "logo", "sticker"])), colour, rng, paints.random_paint(rng))
    if rng.random() < 0.5:
        mark = np.zeros_like(mark)
        word = "".join(rng.choice(textures.LETTERS, rng.integers(2, 6)))
        _print(
            mark, _text_cover(word, rng.uniform(0.55, 0.8), rng) * (rng.random() < 0.8), _ink_for(colour, rng)
        )
    profile = np.vstack([(height_mm, top * radius_mm, 1), skirt])
    return Thing(xy_mm, profile, colour, mark, CAP_TEETH + int(rng.integers(-2, 4)), rng.uniform(0.08, 0.17))


def random_thing(
    xy_mm: tuple[float, float], radius_mm: float, rng: Generator, kind: str | None = None
) -> Thing:
    """A "cap", "coin", "die", "lid" or "paper", on a board whose discs have this radius."""
    kind = kind or str(rng.choice(["cap", "coin", "die", "lid", "paper"], p=[0.55, 0.15, 0.08, 0.14, 0.08]))
    if kind == "cap":
        return _cap(xy_mm, radius_mm, rng)
    # The ranges of the height and the radius, in disc radii, and the number of corners.
    heights, radii, corners = {
        "coin": ((0.08, 0.13), (0.55, 0.82), 0),
        "die": ((0.9, 1.1), (0.65, 0.8), 4),
        "lid": ((0.2, 1.2), (1.3, 2.2), 0),
        "paper": ((0.01, 0.02), (0.9, 2), 4),
    }[kind]
    colour = paints.mix(rng, [*CAP_PAINTS, (170, 100, 60)]) if kind == "coin" else clutter.any_colour(rng)
    height_mm, reach_mm = (rng.uniform(*bounds) * radius_mm for bounds in (heights, radii))
    profile = cylinder_profile(0, height_mm, reach_mm, 8)
    profile[:, 0], profile[0, 1] = np.linspace(height_mm, 0, len(profile)), reach_mm * 0.96
    mark = random_mark("logo", colour, rng)
    mark[..., 3] *= rng.uniform(0, 0.4 if kind == "coin" else 1)
    return Thing(xy_mm, profile, colour, mark, corners, 0.3 * bool(corners))


def with_things(scene: Scene, rng: Generator, count: int = 1, kind: str | None = None) -> Scene:
    """The scene with things left in free places of the scoring area."""
    things: list[Thing] = []
    while len(things) < count:
        x, y = xy_mm = directions(rng.uniform(0, 2 * np.pi, ())) * rng.uniform(50, 0.84 * OUTER_RING_MM)
        thing = random_thing((x, y), scene.shape.radius_mm, rng, kind)
        taken = [*scene.discs, *(SceneDisc(each.xy_mm, "", WHITE) for each in things)]
        room = replace(scene.shape, radius_mm=(thing.profile[:, 1].max() + scene.shape.radius_mm) / 2)
        if is_free(xy_mm, taken, scene.board, room):
            things.append(thing)
        elif rng.random() < 0.02:  # a crowded board may have no room
            break
    return replace(scene, things=tuple(things))


def _scoring(scene: Scene) -> list[SceneDisc]:
    reach_mm = OUTER_RING_MM - scene.shape.radius_mm
    return [d for d in scene.discs if d.place == "surface" and not d.z_mm and np.hypot(*d.xy_mm) < reach_mm]


def with_flashes(scene: Scene, rng: Generator, count: int = 1, on_disc_share: float = 0.6) -> Scene:
    """The scene with spots of light, each on a disc or anywhere."""
    discs, radius_mm, flashes = _scoring(scene), scene.shape.radius_mm, []
    for _ in range(count):
        x, y = rng.uniform(-200, 200, 2)
        if discs and rng.random() < on_disc_share:
            x, y = discs[rng.integers(len(discs))].xy_mm + rng.normal(0, radius_mm * 0.6 * rng.random(), 2)
        flashes.append(Flash((x, y), radius_mm * rng.uniform(0.6, 1.7), rng.uniform(0.55, 1.4)))
    return replace(scene, flashes=tuple(flashes))


def with_stacks(scene: Scene, rng: Generator, count: int = 1) -> Scene:
    """The scene with one or two more discs set on some of those that score."""
    discs, stacked = _scoring(scene), []
    for index in rng.permutation(len(discs))[:count]:
        for level in range(1, rng.choice([2, 2, 3])):
            x, y = discs[index].xy_mm + rng.normal(0, 0.09 * scene.shape.radius_mm, 2)
            like = discs[index if rng.random() < 0.7 else rng.integers(len(discs))]
            stacked.append(replace(like, xy_mm=(x, y), place="stack", z_mm=level * scene.shape.height_mm))
    return replace(scene, discs=(*scene.discs, *stacked))


def leaning_disc(scene: Scene, word: str, colour: Colour, rng: Generator) -> SceneDisc:
    """A disc with one edge down in the hole and the other on its lip, which scores 15."""
    heading, radius_mm = directions(rng.uniform(0, 2 * np.pi, ())), scene.shape.radius_mm
    lip_mm = scene.board.hole_radius_mm
    off_mm = lip_mm - radius_mm + radius_mm * rng.uniform(0.15, 0.6)
    slope = scene.board.hole_depth_mm * rng.uniform(0.5, 1) / (lip_mm - off_mm + radius_mm)
    (x, y), (slope_x, slope_y) = scene.board.hole_xy_mm + heading * off_mm, heading * slope
    return SceneDisc((x, y), word, colour, z_mm=-slope * (lip_mm - off_mm), slope_xy=(slope_x, slope_y))
