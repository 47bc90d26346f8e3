"""Doubtful watched rounds, recorded with their replay and log as a camera records them."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from tests.support import fake_scores
from tests.support.observations import Script
from tests.support.watched_matches import watched_round
from vision_scorer.game.options import GameRules
from vision_scorer.images.frames import Frame
from vision_scorer.live.evidence import Evidence
from vision_scorer.live.recorder import MatchRecorder
from vision_scorer.matches.match import Setup
from vision_scorer.media.encoding import encode_crop
from vision_scorer.results import Alternative, ScoreWarning
from vision_scorer.rules.formats import choose_format
from vision_scorer.rules.matches import Team
from vision_scorer.tracking.observations import Gap, ScoredDiscs

MOMENT_S = 21.0  # when the third shot of a `watched_round` arrives
MISSED = ScoreWarning("missed_play", "Play may have been missed.", time_s=MOMENT_S)
SETUP = Setup(choose_format("tournament"), (Team("red", ("Ada",)), Team("black", ("Bo",))))


def doubtful_round(script, *changes, warnings=(MISSED,)):
    """`watched_round`, with an alternative for each change: a colour's extra points, and its extra 20s."""
    reading = watched_round(script, warnings=warnings)

    def alternative(change):
        extras = [(each, *change.get(each.colour, (0, 0))) for each in reading.players]
        return Alternative(
            {each.colour: each.total + points for each, points, _ in extras},
            {each.colour: each.twenties + twenties for each, _, twenties in extras},
            MOMENT_S,
        )

    return replace(reading, alternatives=tuple(map(alternative, changes)))


def position_at(time_s, **fields):
    """An empty board, placed in its picture as `fake_scores` places it."""
    scored = ScoredDiscs(fake_scores.SIZE_PX, (), fake_scores.score().board, ())
    return replace(Script().log[-1], time_s=time_s, changed_s=time_s, scored=scored, **fields)


@cache
def _frames():
    """A red disc on its way to the hole, with the picture lost for a while before it arrives."""
    frames = []
    for time_s in (20.2, 20.5, 20.8, 21.0, 27.0):
        disc = fake_scores.disc(9, "red", 0, (0.0, max(0.0, 200 * (21.6 - time_s))))
        rgb = fake_scores.picture([*fake_scores.DISCS[:2], disc])
        y, u, v = np.moveaxis(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV), 2, 0)
        frames.append(Frame.from_yuv((y, u, v), time_s))
    return frames


def record(store, match_id, *readings):
    """Play these rounds into a match, which is started if it is new. Returns the match."""
    store.create(SETUP, match_id)
    for reading in readings:
        evidence = Evidence(lambda: GameRules(2, 8, "touching"))
        evidence.observe(position_at(0.0))
        for frame in _frames():
            evidence.add(frame)
        evidence.observe(Gap(21.0, 27.0, "frozen"))
        recorder = MatchRecorder(store, encode_crop, match_id, None, evidence)
        recorder.record_round(reading, fake_scores.picture(reading.discs))
    return store.get(match_id)
