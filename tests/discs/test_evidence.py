"""The cues that count against a candidate's being a disc."""

from dataclasses import replace

import numpy as np
import pytest

from training.samples import FOLDER
from vision_scorer.discs.candidates import DISC_DOUBT_LOG_ODDS
from vision_scorer.media.photos import open_photo
from vision_scorer.photo import analyse_photo
from vision_scorer.scoring.settings import Settings


@pytest.fixture(scope="module")
def clear():
    """Measurements whose first two candidates are plain discs."""
    return analyse_photo(open_photo(FOLDER / "overhead.jpg"), Settings.of(None, None, None))[0].measurements


def with_first(values, value):
    return np.concatenate([[value], values[1:]])


def with_faint_first(measurements):
    discs = replace(measurements.discs, edge_support=with_first(measurements.discs.edge_support, 0.4))
    close_ups = replace(measurements.close_ups, disc=with_first(measurements.close_ups.disc, 0.5))
    probabilities = with_first(measurements.probabilities, 0.6)
    return replace(measurements, discs=discs, close_ups=close_ups, probabilities=probabilities)


def with_first_covered(measurements):
    return replace(measurements, covered_shares=with_first(measurements.covered_shares, 1.0))


def with_first_washed_out(measurements):
    close_ups = replace(measurements.close_ups, washed_out=with_first(measurements.close_ups.washed_out, 9))
    return replace(measurements, close_ups=close_ups)


@pytest.mark.parametrize("with_cue", [with_first_covered, with_first_washed_out])
def test_a_hand_or_glare_rules_out_a_faint_candidate_and_not_a_clear_one(clear, with_cue):
    marked = with_cue(clear)
    assert with_faint_first(marked).log_odds[0] < 0 < with_faint_first(clear).log_odds[0]
    assert marked.log_odds[0] > DISC_DOUBT_LOG_ODDS


def test_a_faint_candidate_on_top_of_a_clear_disc_is_ruled_out(clear):
    faint = with_faint_first(clear)
    discs = replace(faint.discs, xy_mm=with_first(faint.discs.xy_mm, faint.discs.xy_mm[1] + (10, 0)))
    first, second = replace(faint, discs=discs).log_odds[:2]
    assert first < -DISC_DOUBT_LOG_ODDS < 0 < second
