"""Score rendered scenes whose truth is known: `python -m benchmarks.accuracy.line_calls`."""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.accuracy.scenes import (
    FIRST_SEED,
    NEAR_LINE_MM,
    benchmark_scene,
    gaps_mm,
    is_phone,
    photo_of,
    preset_of,
)
from calibration.presets import PRESETS
from calibration.view import length
from vision_scorer import NoBoardError, score_photo
from vision_scorer.results import Disc

MATCH_RADII = 1.2  # how near a reported disc must be to a true one
TILT_BANDS_DEG = ((0, 15), (15, 30), (30, 50), (50, 65), (65, 75))


@dataclass(frozen=True)
class DiscOutcome:
    """What became of one true disc; or a scoring ghost, which has no true gap."""

    seed: int
    tilt_deg: float
    gap_mm: float | None
    error_mm: float | None = None  # None when the disc was not found
    sigma_mm: float | None = None
    right: bool = False  # its value and its side
    flagged: bool = False
    note: str = ""


def score_scene(seed: int, folder: Path, use_presets: bool) -> list[DiscOutcome]:
    cv2.setNumThreads(1)
    scene = benchmark_scene(seed)
    board, shape, viewpoint = scene.board, scene.shape, scene.viewpoint
    true_discs = [true_disc for true_disc in scene.discs if true_disc.place == "surface"]
    places_mm = np.array([true_disc.xy_mm for true_disc in true_discs])
    gaps = [float(gaps_mm(distance_mm, board, shape).min()) for distance_mm in length(places_mm)]
    outcome = partial(DiscOutcome, seed, viewpoint.camera.tilt_deg)
    try:
        preset, sides = (
            preset_of(seed) if use_presets else None,
            len({true_disc.colour_word for true_disc in true_discs}),
        )
        score = score_photo(photo_of(seed, folder), board=preset, sides=sides, line_rule="outline")
    except NoBoardError:
        return [outcome(gap_mm, flagged=True, note="no board") for gap_mm in gaps]
    found: dict[int, Disc] = {}
    ghosts = []
    for disc in score.discs:
        apart_mm = length(
            places_mm
            - viewpoint.camera.beneath(viewpoint.view.to_board(np.array(disc.xy_px)), shape.height_mm)
        )
        if apart_mm.min() < MATCH_RADII * shape.radius_mm and apart_mm.argmin() not in found:
            found[int(apart_mm.argmin())] = disc
        elif disc.value:
            ghosts.append(disc)
    doubted = {warning.disc for warning in score.warnings}
    place_in_doubt = any(
        w.disc is None and w.code in ("doubtful_disc", "hidden_area", "weak_fit") for w in score.warnings
    )
    outcomes = [outcome(None, flagged=ghost.id in doubted, note="ghost") for ghost in ghosts]
    pairs = [(true_discs[i].colour_word, disc.player) for i, disc in found.items()]
    to_true_mm = 1 if use_presets else board.true_scale
    for i, (true_disc, gap_mm) in enumerate(zip(true_discs, gaps, strict=True)):
        reach_mm = length(places_mm[i]) + shape.radius_mm + board.line_mm / 2
        value = 5 * sum(bool(reach_mm < ring_mm) for ring_mm in board.rings_mm)
        if i not in found:
            outcomes.append(outcome(gap_mm, right=not value, flagged=place_in_doubt, note="missed"))
            continue
        disc = found[i]
        # A side is right when it is the one that most discs of this paint have, and the other way round.
        rivals = [pair for pair in pairs if pair[0] == true_disc.colour_word or pair[1] == disc.player]
        own_side = max(rivals, key=rivals.count) == (true_disc.colour_word, disc.player) or not value
        note = f"{true_disc.colour_word} {value} as {disc.player} {disc.value}"
        error_mm, sigma_mm = disc.margin_mm * to_true_mm - gap_mm, disc.sigma_mm * to_true_mm
        outcomes.append(
            outcome(gap_mm, error_mm, sigma_mm, own_side and disc.value == value, disc.id in doubted, note)
        )
    return outcomes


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
    parser.add_argument("--no-presets", action="store_true", help="do not tell the scorer the kind of board")
    parser.add_argument("--workers", type=int, help="by default, one for each core")
    parser.add_argument(
        "--work", type=Path, default=Path("runs/scenes"), help="folder that keeps the renders"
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
