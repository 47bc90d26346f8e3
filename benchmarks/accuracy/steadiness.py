"""How well margins agree when a real photo is turned, mirrored, transposed and rescaled.

python -m benchmarks.accuracy.steadiness FOLDER
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from vision_scorer.calibration.geometry import Array, length, resizing, transform

from vision_scorer import Score, ScorerError, score_photo
from vision_scorer.media.photos import open_photo

Variant = Callable[[Array], tuple[Array, Array]]  # a picture, and the map onto it


def _turned(rgb: Array) -> tuple[Array, Array]:
    return cv2.rotate(rgb, cv2.ROTATE_90_CLOCKWISE), np.array([[0.0, -1, len(rgb) - 1], [1, 0, 0], [0, 0, 1]])


def _mirrored(rgb: Array) -> tuple[Array, Array]:
    return cv2.flip(rgb, 1), np.array([[-1.0, 0, rgb.shape[1] - 1], [0, 1, 0], [0, 0, 1]])


def _rescaled(zoom: float) -> Variant:
    def variant(rgb: Array) -> tuple[Array, Array]:
        changed = cv2.resize(
            rgb,
            (round(rgb.shape[1] * zoom), round(len(rgb) * zoom)),
            interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC,
        )
        return changed, resizing((changed.shape[1] / rgb.shape[1], len(changed) / len(rgb)))

    return variant


def _transposed(zoom: float) -> Variant:
    def variant(rgb: Array) -> tuple[Array, Array]:
        changed, pixel_map = _rescaled(zoom)(cv2.transpose(rgb))
        return changed, pixel_map[:, [1, 0, 2]]

    return variant


VARIANTS: dict[str, Variant] = {
    "turned": _turned,
    "mirrored": _mirrored,
    "rescaled x0.75": _rescaled(0.75),
    "rescaled x1.25": _rescaled(1.25),
    "transposed x0.83": _transposed(0.83),
}


def disagreements_mm(original: Score, other: Score, pixel_map: Array) -> list[float]:
    """For each disc on the surface, how far its two margins differ; infinite if it is not found again."""
    places_px = transform(
        np.linalg.inv(pixel_map), np.array([disc.xy_px for disc in other.discs]).reshape(-1, 2)
    )
    gaps_mm = []
    for disc in (disc for disc in original.discs if disc.value < 20):
        apart_px = length(places_px - disc.xy_px)
        found = apart_px.min(initial=np.inf) < disc.top_px[0] / 2
        gaps_mm.append(abs(other.discs[apart_px.argmin()].margin_mm - disc.margin_mm) if found else np.inf)
    return gaps_mm


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    found: dict[str, list[float]] = {name: [] for name in VARIANTS}
    for path in sorted(parser.parse_args().folder.iterdir()):
        try:
            rgb = open_photo(path).pixels().rgb
            original = score_photo(rgb)
        except ScorerError as error:
            print(f"{path.name} is left out: {error.message}")
            continue
        for name, variant in VARIANTS.items():
            changed, pixel_map = variant(rgb)
            found[name] += disagreements_mm(original, score_photo(changed), pixel_map)
    for name, gaps_mm in {**found, "all": [gap for gaps in found.values() for gap in gaps]}.items():
        median_mm, high_mm = np.quantile(gaps_mm, [0.5, 0.95], method="higher")
        print(f"{name}: {len(gaps_mm)} discs, median {median_mm:.2f} mm, 95th percentile {high_mm:.2f} mm")


if __name__ == "__main__":
    main()
