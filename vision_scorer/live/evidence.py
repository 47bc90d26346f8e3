"""What is stored with a watched round to show how it was scored: its log, and a replay of a doubt."""

import gzip
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from vision_scorer.game.options import GameRules
from vision_scorer.images.frames import Frame
from vision_scorer.live.replays import ReplayFrames
from vision_scorer.matches.match import Replay, RoundLog
from vision_scorer.matches.pictures import CropEncoder, digest_of
from vision_scorer.results import REVIEW_CODES, Round
from vision_scorer.tracking.observations import Gap, Observation, SettledPosition
from vision_scorer.watching.observation_log import log_bytes

MOST_OBSERVATIONS = 2000  # many times a round's, and a bound on memory when no round ever ends


class Evidence:
    """Gathers one watcher's frames and observations. `rules` gives that watcher's present rules."""

    def __init__(self, rules: Callable[[], GameRules]) -> None:
        self._rules, self._frames = rules, ReplayFrames()
        self._observations: deque[Observation] = deque(maxlen=MOST_OBSERVATIONS)

    def add(self, frame: Frame) -> None:
        """Take a frame, before the watcher does."""
        self._frames.add(frame)

    def observe(self, observation: Observation) -> None:
        if len(self._observations) == MOST_OBSERVATIONS:
            self._frames.forget_before(self._observations[0].time_s)
        self._observations.append(observation)
        self._frames.observe(observation)

    def note_doubts(self, running: Round) -> None:
        """Hold on to the frames of what is in doubt so far in the round in play."""
        self._frames.favour(_doubted_moments_s(running))

    def replay(self, finished: Round, encode_crop: CropEncoder) -> Replay | None:
        """The seconds in doubt. None for a round with none, or whose frames were not seen."""
        return self._frames.replay(_doubted_moments_s(finished), encode_crop)

    def log(self, finished: Round) -> RoundLog | None:
        """All that was observed since the board was last clear before the round, or else since its start."""
        seen = list(self._observations)
        positions = [(index, each) for index, each in enumerate(seen) if isinstance(each, SettledPosition)]
        if not positions or positions[0][1].time_s > finished.end_s:
            return None
        before = [pair for pair in positions if pair[1].time_s <= finished.start_s] or positions[:1]
        start, first = next((pair for pair in reversed(before) if not pair[1].discs), before[-1])
        opening = replace(first, previous_s=None, changed_s=first.time_s, movement=None, hole_entry=None)
        observations = [Gap(first.time_s, first.time_s, "start"), opening, *seen[start + 1 :]]
        content = gzip.compress(log_bytes(self._rules(), observations), mtime=0)
        return RoundLog(digest_of(content), content)

    def forget(self, finished: Round) -> None:
        """Let go of what only this round, and those before it, could need."""
        self._frames.forget_before(finished.end_s)
        while self._observations and self._observations[0].time_s < finished.end_s:
            self._observations.popleft()


def _doubted_moments_s(reading: Round) -> list[float]:
    """The alternatives' moments, or without any, those of the warnings that ask for review.

    A round that was not seen whole begins with its first warning's, which is that of any drop-out.
    """
    warned = [w.time_s for w in reading.warnings if w.code in REVIEW_CODES and w.time_s is not None]
    if not reading.alternatives:
        return warned
    return [*([] if reading.complete else warned[:1]), *(each.time_s for each in reading.alternatives)]
