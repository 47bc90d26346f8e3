"""A few of the mutations that `python -m benchmarks.robustness.mutations` runs by the thousand."""

import pytest

import vision_scorer
from benchmarks.robustness import mutations


@pytest.mark.parametrize(("kind", "count"), [("photos", 12), ("videos", 5), ("profiles", 30)])
def test_a_mutated_input_is_read_or_refused(kind, count, tmp_path):
    target = mutations.KINDS[kind](tmp_path)
    seen = {outcome for outcome, _ in mutations.outcomes(target, range(count), tmp_path / "mutant")}
    assert seen == {"read", "refused"}


def test_a_fault_in_the_scorer_is_not_taken_for_a_refusal(tmp_path, monkeypatch):
    target = mutations.profiles(tmp_path)
    monkeypatch.setattr(vision_scorer, "score_photo", lambda *_, **__: 1 / 0)
    unchanged = mutations.MutationTarget(target.originals, lambda content, _: content, target.command)
    ((outcome, _),) = mutations.outcomes(unchanged, range(1), tmp_path / "mutant")
    assert "ZeroDivisionError" in outcome
