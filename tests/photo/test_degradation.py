"""A few of the degraded photos that `python -m benchmarks.robustness.degradation` scores."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from benchmarks.robustness import degradation
from benchmarks.robustness.labelled_photos import faults, folder_photos, rendered_photo
from vision_scorer import score_photo
from vision_scorer.matches.wording import retake_helps
from vision_scorer.results import PICTURE_CODES


@pytest.fixture(scope="module")
def photo():
    return rendered_photo(4)


def picture_warnings(photo):
    return [warning for warning in score_photo(photo.rgb).warnings if warning.code in PICTURE_CODES]


def test_no_degraded_copy_is_silently_wrong_and_mild_ones_are_exact(photo):
    results = [degradation.judge(copy, kind, step) for kind, step, copy in degradation.degraded_copies(photo)]
    assert [result for result in results if result.outcome == "silent"] == []
    exact_kinds = {result.kind for result in results if result.outcome == "exact"}
    assert exact_kinds >= {"none", "darker", "warmer", "cooler", "size", "blur", "compression"}


@pytest.mark.parametrize(
    ("kind", "mild", "severe", "code"),
    [
        ("darker", 1.5, 4.5, "underexposed"),
        ("glare", 0.1, 1.5, "glare"),
        ("size", 0.7, 0.35, "low_resolution"),
        ("blur", 0.03, 0.1, "blurred"),
        ("compression", 40, 10, "compressed"),
    ],
)
def test_each_fault_is_named_when_it_is_severe(photo, kind, mild, severe, code):
    degrade = degradation.KINDS[kind].apply
    assert not picture_warnings(degrade(photo, mild, np.random.default_rng(0)))
    (warning,) = picture_warnings(degrade(photo, severe, np.random.default_rng(0)))
    assert warning.code == code and retake_helps(warning)


def test_each_kind_of_wrong_score_is_a_fault(photo):
    score = score_photo(photo.rgb)
    first, *others = sorted(score.discs, key=lambda disc: -disc.value)
    other_side = next(disc.player for disc in others if disc.player != first.player)
    wrong_discs = {
        "missed": others,
        "invented": [first, first, *others],
        "gave": [replace(first, value=20), *others],
        "mixed": [replace(first, player=other_side), *others],
        "called": [replace(disc, player=f"not {disc.player}") for disc in score.discs],
    }
    assert faults(photo, score) == []
    for word, discs in wrong_discs.items():
        assert {fault.split()[0] for fault in faults(photo, replace(score, discs=tuple(discs)))} == {word}


def test_a_folder_with_a_wrong_label_gives_a_silent_error(photo, tmp_path):
    Image.fromarray(photo.rgb).save(tmp_path / "one.png")
    discs = [{"at": disc.xy_px, "colour": disc.colour, "values": [20]} for disc in photo.discs]
    labels = {"one.png": {"disc_px": photo.disc_px, "hole": photo.hole_px, "discs": discs}, "bowl.png": {}}
    (tmp_path / "labels.json").write_text(json.dumps(labels), encoding="utf-8")
    (read,) = folder_photos(tmp_path)
    assert "Silent: one.png" in degradation.report([degradation.judge(read, "none", 0)])
