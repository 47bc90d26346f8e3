"""Measure line calls on rendered scenes whose truth is known: `python -m benchmarks.accuracy.line_calls`."""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from vision_scorer.calibration.presets import PRESETS

from benchmarks.accuracy.comparison import DiscOutcome, compare_discs, score_render
from benchmarks.accuracy.scenes import (
    FIRST_SEED,
    NEAR_LINE_MM,
    benchmark_kind,
    benchmark_scene,
    is_phone,
    preset_of,
    save_jpeg,
)

TILT_BANDS_DEG = ((0, 15), (15, 30), (30, 50), (50, 65), (65, 75))


def score_scene(seed: int, folder: Path, use_presets: bool) -> list[DiscOutcome]:
    """The outcome of each disc in one benchmark scene. Its JPEG is cached in `folder`."""
    cv2.setNumThreads(1)
    scene, path = benchmark_scene(seed), folder / f"{seed}.jpg"
    if not path.exists():
        save_jpeg(scene, benchmark_kind(seed), path)
    return compare_discs(scene, score_render(scene, path, preset_of(seed) if use_presets else None))


def table_row(name: str, outcomes: list[DiscOutcome]) -> str:
    real = [o for o in outcomes if o.gap_mm is not None]
    found = [o for o in real if o.error_mm is not None]
    errors_mm, sigmas_mm = (
        np.abs(np.array([o.error_mm for o in found])),
        np.array([o.sigma_mm for o in found]),
    )
    if not len(errors_mm):
        return f"| {name} | {len(real)} | 0% | | | | | |"
    unflagged_right = np.mean([o.right for o in outcomes if not o.flagged])
    clear_flagged = np.mean([o.flagged for o in real if abs(o.gap_mm or 0) > NEAR_LINE_MM])
    return (
        f"| {name} | {len(real)} | {len(errors_mm) / len(real):.1%} | {np.median(errors_mm):.2f} "
        f"| {np.quantile(errors_mm, 0.99):.2f} | {np.mean(errors_mm <= 2 * sigmas_mm):.1%} "
        f"| {unflagged_right:.2%} | {clear_flagged:.1%} |"
    )


def report(outcomes: list[DiscOutcome]) -> str:
    kinds = {
        "Phone, 0-50°": [o for o in outcomes if is_phone(o.seed)],
        "1080p, 50-75°": [o for o in outcomes if not is_phone(o.seed)],
    }
    groups = {"All": outcomes, **kinds}
    groups |= {
        f"{low}-{high}°": [
            o
            for o in outcomes
            if low <= np.clip(o.tilt_deg, *((0, 49.9) if is_phone(o.seed) else (50, 74.9))) < high
        ]
        for low, high in TILT_BANDS_DEG
    }
    for kind, members in kinds.items():
        groups |= {
            f"{kind.split(',')[0]}, {preset}": [o for o in members if preset_of(o.seed) == preset]
            for preset in PRESETS
        }
    head = (
        "| Scenes | Discs | Found | Median error, mm | 99th percentile, mm | Within 2 sigma "
        "| Unflagged right | Flagged, over 3 mm from a line |"
    )
    return "\n".join(
        [head, "|---" * 8 + "|", *(table_row(name, members) for name, members in groups.items())]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED, help="use another range while tuning")
    parser.add_argument("--no-presets", action="store_true", help="score without the preset of the board")
    parser.add_argument("--workers", type=int, help="by default, one for each core")
    parser.add_argument(
        "--work", type=Path, default=Path("runs/scenes"), help="folder in which renders are cached"
    )
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    seeds = range(options.first_seed, options.first_seed + options.scenes)
    with ProcessPoolExecutor(options.workers) as pool:
        scenes = pool.map(
            partial(score_scene, folder=options.work, use_presets=not options.no_presets), seeds
        )
        outcomes = [outcome for scene in scenes for outcome in scene]
    (options.work / "outcomes.json").write_text(json.dumps([asdict(o) for o in outcomes]), encoding="utf-8")
    print(report(outcomes))


if __name__ == "__main__":
    main()
