"""Labelled photos from a folder or from the renderer, and the faults of a score against their labels."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from vision_scorer.calibration.geometry import Array, resize, transform

from benchmarks.accuracy.scenes import FIRST_SEED, SceneKind, gaps_mm, scene_of
from training.render.renderer import render
from training.render.scene import Scene
from training.samples import true_value
from vision_scorer import Score
from vision_scorer.media.photos import open_photo

MATCH_DISC_WIDTHS = 0.6  # a reported disc this near a label is that disc
UNSETTLED_GAP_MM = 3.0  # a rendered disc this near a line is left out of the scene
RENDER_KIND = SceneKind(
    (1100, 825), (0, 70), (0.7, 0.85), False, 90, side_counts=(2,), degradation=(0.0, 0.3)
)
# People use either word of a pair for some paints.
_NEAR_WORDS = {
    frozenset(pair.split("/"))
    for pair in [
        "natural/white",
        "natural/yellow",
        "natural/orange",
        "yellow/orange",
        "white/grey",
        "grey/black",
        "black/brown",
        "brown/red",
        "red/orange",
        "red/pink",
        "blue/purple",
    ]
}
_DARK_WORDS = {"blue", "purple"}  # whose darkest paints pass for black, though black does not pass for them


@dataclass(frozen=True)
class LabelledDisc:
    xy_px: tuple[float, float]  # the centre of its top face
    colour: str
    values: tuple[int, ...]  # any of these is right


@dataclass(frozen=True, eq=False)
class LabelledPhoto:
    name: str
    rgb: Array
    disc_px: float  # a disc's width
    hole_px: tuple[float, float]
    discs: tuple[LabelledDisc, ...]
    scene: Scene | None = None  # of a render

    def resized(self, zoom: float) -> "LabelledPhoto":
        """A copy at `zoom` times the size, with its labels moved to match."""
        rgb, pixel_map = resize(self.rgb, zoom)

        def moved(xy_px: tuple[float, float]) -> tuple[float, float]:
            x, y = transform(pixel_map, np.array(xy_px, float)).tolist()
            return x, y

        discs = tuple(replace(disc, xy_px=moved(disc.xy_px)) for disc in self.discs)
        return replace(self, rgb=rgb, disc_px=self.disc_px * zoom, hole_px=moved(self.hole_px), discs=discs)


def folder_photos(folder: Path, prefixes: tuple[str, ...] = ("",), every: int = 1) -> Iterator[LabelledPhoto]:
    """Every `every`th photo that has a `discs` label and whose name starts with one of the prefixes."""
    labels = json.loads((folder / "labels.json").read_text(encoding="utf-8"))
    names = [name for name, label in labels.items() if "discs" in label and name.startswith(prefixes)]
    for name in names[::every]:
        label = labels[name]
        discs = tuple(
            LabelledDisc(tuple(disc["at"]), disc["colour"], tuple(disc["values"])) for disc in label["discs"]
        )
        rgb = open_photo(folder / name).pixels().rgb
        yield LabelledPhoto(name, rgb, label["disc_px"], tuple(label["hole"]), discs)


def rendered_photo(number: int) -> LabelledPhoto:
    """A seeded scene of two sides."""
    return photo_of(scene_of(FIRST_SEED + number, RENDER_KIND), f"render {number}")


def photo_of(scene: Scene, name: str) -> LabelledPhoto:
    """The scene with only the discs that are clear of the lines, labelled from its truth."""
    clear = [
        disc
        for disc in scene.discs
        if gaps_mm(math.hypot(*disc.xy_mm), scene.board, scene.shape).min() > UNSETTLED_GAP_MM
    ]
    scene = replace(scene, discs=tuple(clear))
    view, camera = scene.viewpoint.view, scene.viewpoint.camera
    discs = tuple(
        LabelledDisc(
            tuple(
                view.to_image(
                    camera.seen_at(np.array(disc.xy_mm), disc.z_mm + scene.shape.height_mm)
                ).tolist()
            ),
            disc.colour_word,
            (true_value(replace(disc, place="surface") if disc.place == "stack" else disc, scene),),
        )
        for disc in clear
        if disc.place in ("surface", "hole", "stack")
    )
    hole_px, beside_px = view.to_image(np.array([[0.0, 0], [2 * scene.shape.radius_mm, 0]])).tolist()
    return LabelledPhoto(name, render(scene).rgb, math.dist(hole_px, beside_px), tuple(hole_px), discs, scene)


def is_fair_name(word: str, colour: str) -> bool:
    return word == colour or {word, colour} in _NEAR_WORDS or (word == "black" and colour in _DARK_WORDS)


def faults(photo: LabelledPhoto, score: Score) -> list[str]:
    """What is wrong with the score. A disc worth nothing may be listed or not, on either side."""
    found: list[str] = []
    unmatched = list(score.discs)
    words: dict[str, set[str]] = {}
    for label in photo.discs:
        disc = min(unmatched, key=lambda disc: math.dist(disc.xy_px, label.xy_px), default=None)
        if disc is None or math.dist(disc.xy_px, label.xy_px) > MATCH_DISC_WIDTHS * photo.disc_px:
            found += [f"missed a {label.colour} {min(label.values)}"] * (0 not in label.values)
            continue
        unmatched.remove(disc)
        if disc.value not in label.values:
            found.append(f"gave {disc.value} for a {label.colour} {label.values[0]}")
        if disc.value:
            words.setdefault(label.colour, set()).add(disc.player)
    found += [f"invented a {disc.player} {disc.value}" for disc in unmatched if disc.value]
    used = [word for side in words.values() for word in side]
    if not len(used) == len(set(used)) == len(words):
        return [*found, "mixed up the sides"]
    return found + [
        f"called {colour} {word}" for colour, (word,) in words.items() if not is_fair_name(word, colour)
    ]
