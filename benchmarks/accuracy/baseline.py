"""Measure accuracy by stage and kind of scene, and compare it with the committed `baseline.json`.

python -m benchmarks.accuracy.baseline           # exits with 1 on a regression
python -m benchmarks.accuracy.baseline --write   # replaces the baseline
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.accuracy.comparison import HOLE_VALUE, compare_discs, ring_error_mm, score_render
from benchmarks.accuracy.scenes import NEAR_LINE_MM, PHONE, VIDEO, SceneKind, save_jpeg, scene_of
from training.render.scene import Scene
from vision_scorer import Score
from vision_scorer.results import needs_review

BASELINE_PATH = Path(__file__).with_name("baseline.json")
FIRST_SEED = 4_000_000  # apart from the seeds of training, tuning and line calls
SEEDS_PER_KIND, SCENES_PER_KIND = 1000, 10
WRONG_BOARD_MM = 10.0  # rings this far from the true ones were fitted to something else
CLEAR_CALL_MM = 0.5  # nearer to a line than this, rounding on another processor can change a value
ALL = "all"

# The pictures are smaller than those of the line calls, so that the test suite can afford them.
_PHONE = replace(PHONE, size_px=(1600, 1200), fill=(0.7, 0.85), side_counts=(2,))
_VIDEO = replace(VIDEO, size_px=(1280, 720), fill=(0.6, 0.8), side_counts=(2,), wide_lens_share=0)
KINDS: dict[str, SceneKind] = {
    "overhead": replace(_PHONE, tilt_deg=(0, 20)),
    "standing": replace(_PHONE, tilt_deg=(30, 50)),
    "low_angle": replace(_VIDEO, tilt_deg=(65, 75)),
    "wide_lens": replace(_VIDEO, tilt_deg=(30, 60), wide_lens_share=1),
    "traditional": replace(_PHONE, preset="traditional"),
    "crokette": replace(_PHONE, preset="crokette"),
    "four_colours": replace(_PHONE, side_counts=(4,)),
    "poor_picture": replace(_VIDEO, tilt_deg=(20, 60), degradation=(0.9, 1), jpeg_quality=45),
    "hand": replace(_VIDEO, tilt_deg=(0, 30), has_hand=True),
}

ScoredScene = tuple[Scene, Score | None]  # None when no board was found
Metrics = dict[str, float | None]  # an error is None when nothing was found to measure it on


@dataclass(frozen=True)
class Tolerance:
    """How far a metric may rise above its baseline: by `share` of itself, plus `amount`."""

    amount: float
    share: float = 0.0


# Lower is better in each. The room is for another processor, or other versions of OpenCV, NumPy and Pillow,
# which change the rendered pixels a little. One step of JPEG quality can move a wrong call across the
# threshold of its flag, and other lettering can add two flagged ghosts. `ALL` has the same room as one kind,
# so a small loss in every kind still fails.
TOLERANCES = {
    "boards_missed": Tolerance(0),
    "ring_error_median_mm": Tolerance(0.02, 0.2),
    "ring_error_max_mm": Tolerance(0.1, 0.3),
    "discs_missed": Tolerance(1),
    "ghosts": Tolerance(3),
    "position_error_median_mm": Tolerance(0.03, 0.2),
    "margin_error_median_mm": Tolerance(0.03, 0.2),
    "margin_error_p90_mm": Tolerance(0.1, 0.25),
    "wrong_sides": Tolerance(1),
    "misnamed_sides": Tolerance(1),
    "wrong_values": Tolerance(1, 0.25),
    "wrong_holes": Tolerance(0),
    "needless_disc_flags": Tolerance(2, 0.25),
    "picture_flags": Tolerance(1, 0.25),
    "silent_errors": Tolerance(1),
}


def score_kind(name: str) -> list[ScoredScene]:
    """Render and score the scenes of one kind. Every other one has a disc in the hole."""
    kind, first_seed = KINDS[name], FIRST_SEED + SEEDS_PER_KIND * list(KINDS).index(name)
    preset = kind.preset if kind.preset == "crokette" else None  # so that both ways of scoring are measured
    scored = []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first_seed, first_seed + SCENES_PER_KIND):
            scene, path = scene_of(seed, kind, sunk=seed % 2 == 1), Path(folder, f"{seed}.jpg")
            save_jpeg(scene, kind, path)
            scored.append((scene, score_render(scene, path, preset)))
    return scored


def measure(scored: Sequence[ScoredScene]) -> Metrics:
    """The numbers of scenes and true discs, and each metric in `TOLERANCES`.

    A scene whose board was missed stays in the tally: its discs count as missed.
    """
    scores = [(scene, score) for scene, score in scored if score]
    ring_errors_mm = [ring_error_mm(scene, score) for scene, score in scores]
    outcomes = [outcome for scene, score in scored for outcome in compare_discs(scene, score)]
    real = [o for o in outcomes if o.place != "ghost"]
    found = [o for o in real if o.colour is not None]
    margin_errors_mm = [abs(o.error_mm) for o in found if o.error_mm is not None]
    position_errors_mm = [o.position_error_mm for o in found if o.position_error_mm is not None]
    return {
        "scenes": len(scored),
        "discs": len(real),
        "boards_missed": len(scored) - sum(error_mm < WRONG_BOARD_MM for error_mm in ring_errors_mm),
        "ring_error_median_mm": _quantile(ring_errors_mm, 0.5),
        "ring_error_max_mm": _quantile(ring_errors_mm, 1),
        "discs_missed": len(real) - len(found),
        "ghosts": len(outcomes) - len(real),
        "position_error_median_mm": _quantile(position_errors_mm, 0.5),
        "margin_error_median_mm": _quantile(margin_errors_mm, 0.5),
        "margin_error_p90_mm": _quantile(margin_errors_mm, 0.9),
        "wrong_sides": sum(not o.side_right for o in found),
        "misnamed_sides": len(
            {(o.seed, o.colour) for o in found if o.side_right and o.colour != o.true_colour}
        ),
        "wrong_values": sum(o.value != o.true_value and abs(o.gap_mm or 0) > CLEAR_CALL_MM for o in found),
        "wrong_holes": sum((o.value == HOLE_VALUE) != (o.place == "hole") for o in outcomes),
        "needless_disc_flags": sum(
            o.flagged and o.right and abs(o.gap_mm or 0) > NEAR_LINE_MM for o in found
        ),
        "picture_flags": sum(_flags_picture(score) for _, score in scores),
        "silent_errors": sum(not o.right and not o.flagged for o in outcomes),
    }


def _quantile(values_mm: Sequence[float], share: float) -> float | None:
    return round(float(np.quantile(values_mm, share)), 3) if values_mm else None


def _flags_picture(score: Score) -> bool:
    """Whether review is asked for something other than a listed disc, such as a hidden area."""
    return needs_review(warning for warning in score.warnings if warning.disc is None)


def regressions(measured: Metrics, baseline: Metrics) -> dict[str, str]:
    """A description of each metric that is worse than its baseline allows, by its name."""
    if any(measured[name] != baseline[name] for name in ("scenes", "discs")):
        return {"scenes": "these are not the baseline's scenes, so write it again"}
    worse = {}
    for name, tolerance in TOLERANCES.items():
        value, expected = measured[name], baseline[name]
        if expected is not None:
            limit = expected * (1 + tolerance.share) + tolerance.amount
            if value is None or value > limit:
                worse[name] = f"{value}, where the baseline is {expected} and the limit {limit:.3g}"
    return worse


def read_baseline() -> dict[str, Metrics]:
    """The committed metrics of each kind, and of `ALL`."""
    return json.loads(BASELINE_PATH.read_text(encoding="utf-8"))


def table_lines(metrics: Mapping[str, Metrics]) -> Iterator[str]:
    """A Markdown table with a row for each metric and a column for each kind."""
    yield f"| Metric | {' | '.join(metrics)} |"
    yield "|---" * (len(metrics) + 1) + "|"
    for name in metrics[ALL]:
        yield f"| {name} | {' | '.join(str(kind[name]) for kind in metrics.values())} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--write", action="store_true", help="replace the baseline with this run's figures")
    options = parser.parse_args()
    scored = {name: score_kind(name) for name in KINDS}
    scored[ALL] = [one for kind in scored.values() for one in kind]
    metrics = {name: measure(scenes) for name, scenes in scored.items()}
    print(*table_lines(metrics), sep="\n")
    if options.write:
        BASELINE_PATH.write_text(json.dumps(metrics, indent=1) + "\n", encoding="utf-8")
        return
    baseline = read_baseline()
    worse = [
        f"{kind}, {name}: {description}"
        for kind in metrics
        for name, description in regressions(metrics[kind], baseline[kind]).items()
    ]
    sys.exit("\n".join(worse) or 0)


if __name__ == "__main__":
    main()
