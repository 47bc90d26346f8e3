"""Render the pictures in `sample_images/` and their true scores: `python -m training.samples`."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from vision_scorer.calibration.geometry import directions, length

from training.render.renderer import save_photo
from training.render.scene import DiscShape, Lighting, Scene, SceneBoard, SceneDisc, aim_camera

FOLDER = Path(__file__).resolve().parent.parent / "sample_images"
MAPLE = SceneBoard(
    rings_mm=(101.6, 203.2, 304.8),
    line_mm=1.8,
    surface_mm=330.0,
    ditch_mm=50.0,
    ditch_depth_mm=13.0,
    rim_height_mm=8.0,
    hole_xy_mm=(0.0, 0.0),
    hole_radius_mm=17.45,
    hole_depth_mm=6.0,
    turn_rad=0.1,
    surface=(0.9, 0.76, 0.55),
    paint=(0.13, 0.1, 0.08),
    hole_floor=(0.8, 0.64, 0.44),
    wooden=True,
)
TOURNAMENT_DISC = DiscShape(radius_mm=15.875, height_mm=9.5, rounding_mm=0.8, rounding_height_mm=2.5)
ROOM_LIGHT = Lighting(lamps=((0.35, 0.25, 0.3, 0.35), (-0.3, 0.1, 0.1, 0.5)), contact_shadow=0.3, gloss=0.3)
PAINTS = {
    "red": (0.76, 0.11, 0.12),
    "black": (0.1, 0.1, 0.11),
    "natural": (0.93, 0.8, 0.58),
    "blue": (0.1, 0.25, 0.65),
}


def lay_out(**places: list[tuple[float, float]]) -> tuple[SceneDisc, ...]:
    """Each colour's discs at (millimetres from the centre, degrees); past the surface is the ditch."""
    discs = []
    for word, polar in places.items():
        for distance_mm, angle_deg in polar:
            x, y = (directions(np.radians(angle_deg)) * distance_mm).tolist()
            disc = SceneDisc((x, y), word, PAINTS[word])
            discs.append(
                disc
                if distance_mm < MAPLE.surface_mm
                else replace(disc, place="ditch", z_mm=-MAPLE.ditch_depth_mm)
            )
    return tuple(discs)


def true_value(disc: SceneDisc, scene: Scene) -> int:
    """A disc's value by the base rule, worked out from the scene and not by the product's rules."""
    if disc.place != "surface":
        return 20 if disc.place == "hole" else 0
    reach_mm = (
        length(np.array(disc.xy_mm))
        + scene.shape.radius_mm
        - scene.shape.rounding_mm
        + scene.board.line_mm / 2
    )
    return 5 * sum(bool(reach_mm < ring_mm) for ring_mm in scene.board.rings_mm)


def true_totals(scene: Scene) -> dict[str, int]:
    """Each colour's points on the board."""
    words = sorted({disc.colour_word for disc in scene.discs})
    return {
        word: sum(true_value(disc, scene) for disc in scene.discs if disc.colour_word == word)
        for word in words
    }


_RED_AND_BLACK = lay_out(
    red=[(52, 200), (150, 310), (165, 120), (255, 35), (352, 170), (355, 176), (354, 60)],
    black=[(86.4, 85), (140, 15), (248, 235), (268, 150), (353, 320), (356, 326)],
)
_NATURAL_AND_BLUE = lay_out(
    natural=[(60, 40), (45, 170), (160, 250), (250, 100), (354, 20)],
    blue=[(150, 60), (170, 165), (262, 320), (354, 200)],
)
_WALNUT = replace(MAPLE, surface=(0.62, 0.4, 0.24), hole_floor=(0.45, 0.1, 0.1), turn_rad=0.4)
SAMPLES = {
    "overhead": Scene(
        11,
        aim_camera((1600, 1400), 7, 900, 1480),
        MAPLE,
        TOURNAMENT_DISC,
        ROOM_LIGHT,
        _RED_AND_BLACK,
        degradation=0.2,
    ),
    "standing": Scene(
        12,
        aim_camera((1600, 1200), 42, 950, 1700, (0, 45)),
        _WALNUT,
        TOURNAMENT_DISC,
        ROOM_LIGHT,
        _NATURAL_AND_BLUE,
        degradation=0.2,
    ),
    "side": Scene(
        13,
        aim_camera((1600, 900), 69, 1900, 3400),
        MAPLE,
        TOURNAMENT_DISC,
        ROOM_LIGHT,
        _RED_AND_BLACK[:7] + _RED_AND_BLACK[8:],
        degradation=0.2,
    ),
}


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    for name, scene in SAMPLES.items():
        save_photo(scene, FOLDER / f"{name}.jpg", with_focal_length=name != "side", quality=85)
    totals = {f"{name}.jpg": true_totals(scene) for name, scene in SAMPLES.items()}
    (FOLDER / "truth.json").write_text(json.dumps(totals, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
