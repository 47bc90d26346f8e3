"""Accuracy on renders is no worse than the committed baseline, and damage to any stage would show."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.accuracy import baseline
from benchmarks.accuracy.baseline import ALL, KINDS, TOLERANCES, measure, read_baseline, regressions
from vision_scorer import ScoreWarning

score_kind = cache(baseline.score_kind)


def scored(kind):
    return [one for name in (KINDS if kind == ALL else [kind]) for one in score_kind(name)]


@pytest.mark.parametrize("kind", [*KINDS, ALL])
def test_no_stage_is_worse_than_the_baseline(kind):
    worse = regressions(measure(scored(kind)), read_baseline()[kind])
    assert not worse, f"{worse}. If that is intended: python -m benchmarks.accuracy.baseline --write"


def each_disc(change):
    return lambda score: replace(score, discs=tuple(replace(disc, **change(disc)) for disc in score.discs))


def shift_rings(score):
    return replace(score, board=replace(score.board, rings_px=np.add(score.board.rings_px, 0.5)))


def add_ghost(score):
    return replace(score, discs=(*score.discs, replace(score.discs[0], id=99, value=5, xy_px=(0.0, 0.0))))


def swap_first_side(score):
    other = next(player.colour for player in score.players if player.colour != score.discs[0].player)
    return replace(score, discs=(replace(score.discs[0], player=other), *score.discs[1:]))


def flag_every_disc(score):
    flags = tuple(ScoreWarning("close_call", "", disc.id) for disc in score.discs)
    return replace(score, warnings=flags, needs_review=True)


DAMAGE = {
    "boards_missed": lambda score: None,
    "ring_error_median_mm": shift_rings,
    "ring_error_max_mm": shift_rings,
    "discs_missed": lambda score: replace(score, discs=score.discs[1:]),
    "ghosts": add_ghost,
    "position_error_median_mm": each_disc(lambda disc: {"xy_px": np.add(disc.xy_px, 0.5)}),
    "margin_error_median_mm": each_disc(lambda disc: {"margin_mm": disc.margin_mm + 0.5}),
    "margin_error_p90_mm": each_disc(lambda disc: {"margin_mm": disc.margin_mm + 2 * (disc.id % 5 == 0)}),
    "wrong_sides": swap_first_side,
    "misnamed_sides": each_disc(lambda disc: {"player": f"dark {disc.player}"}),
    "wrong_values": each_disc(lambda disc: {"value": 10 if disc.value == 15 else disc.value}),
    "wrong_holes": each_disc(lambda disc: {"value": min(disc.value, 15)}),
    "needless_disc_flags": flag_every_disc,
    "picture_flags": lambda score: replace(score, warnings=(ScoreWarning("weak_fit", ""),)),
    "silent_errors": lambda score: replace(flag_every_disc(swap_first_side(score)), needs_review=False),
}


@pytest.mark.parametrize("metric", TOLERANCES)
def test_damage_to_a_stage_is_a_regression_in_its_metric(metric):
    damaged = [(scene, DAMAGE[metric](score)) for scene, score in scored("overhead")]
    assert metric in regressions(measure(damaged), read_baseline()["overhead"])


def test_one_missed_board_is_a_regression_and_its_discs_stay_in_the_tally():
    (scene, score), *rest = scored("overhead")
    whole, damaged = measure(scored("overhead")), measure([(scene, None), *rest])
    assert damaged["discs"] == whole["discs"]
    assert damaged["discs_missed"] == whole["discs_missed"] + len(score.discs)
    assert set(regressions(damaged, whole)) == {"boards_missed", "discs_missed"}


def test_a_baseline_of_other_scenes_is_refused():
    assert list(regressions(measure(scored("overhead")[1:]), read_baseline()["overhead"])) == ["scenes"]
