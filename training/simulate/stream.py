"""One recording of several matches, with pauses and changes of discs or table between them, and its truth.

`python -m training.simulate.stream FILE.mp4` renders `THREE_MATCHES`.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from training.simulate.appearance import Appearance, random_appearance
from training.simulate.footage import QUICK, Footage
from training.simulate.lifelike import GamePlan, record
from training.simulate.play import SINGLES
from training.simulate.players import RoundPlan
from training.simulate.truth import TrueRound, write_truth
from vision_scorer.images.frames import Frame

USUAL_COLOURS = ("red", "black")
OPENING = "stay stay"  # so that both colours are seen, however short a round is


@dataclass(frozen=True)
class MatchPlan:
    """One match of a stream, and the empty board that is shown after it."""

    rounds: int = 2
    colour_words: tuple[str, str] = USUAL_COLOURS
    table: int | None = None  # the seed of a random board and room. None is the plain board
    camera: str = "above"  # one of `CAMERA_KINDS`
    pause_s: float = 0.0


# For `--format tournament --rounds 2`. A pause follows the first, and the third has another table and discs.
THREE_MATCHES = (MatchPlan(pause_s=40), MatchPlan(), MatchPlan(colour_words=("blue", "red"), table=1))


class MatchStream(Footage):
    """Matches one after another, with `discs` for each player. `matches` has each one's true rounds."""

    def __init__(self, plans: Sequence[MatchPlan] = THREE_MATCHES, discs: int = 3, seed: int = 0) -> None:
        self._parts = [_film(plan, discs, f"stream {seed} {number}") for number, plan in enumerate(plans)]
        *self._starts_s, self.duration_s = accumulate((part.duration_s for part in self._parts), initial=0)
        self.size_px, self.fps, self._encoding = self._parts[0].size_px, QUICK.fps, QUICK
        self.matches = [
            [_delayed(each, start_s) for each in part.rounds]
            for part, start_s in zip(self._parts, self._starts_s, strict=True)
        ]
        self.rounds = [each for match in self.matches for each in match]

    def frames(
        self, size_px: tuple[int, int] | None = None, fps: int | None = None, *, noisy: bool = True
    ) -> Iterator[Frame]:
        for part, start_s in zip(self._parts, self._starts_s, strict=True):
            for frame in part.frames(size_px or self.size_px, fps, noisy=noisy):
                yield Frame.from_rgb(frame.rgb(), start_s + frame.time_s)


def _film(plan: MatchPlan, discs: int, seed: str) -> Footage:
    """One match. It lasts whole seconds, so that the next one's frames keep the beat at any rate."""
    round_plan = RoundPlan(discs * len(SINGLES), OPENING, colour_words=plan.colour_words)
    table = Appearance() if plan.table is None else random_appearance(plan.table, USUAL_COLOURS, len(SINGLES))
    recording = record(GamePlan((round_plan,) * plan.rounds, camera=plan.camera, discs=discs), seed, table)
    recording.play.wait_until(int(recording.play.now_s + plan.pause_s) + 1)
    return Footage(recording)


def _delayed(true_round: TrueRound, delay_s: float) -> TrueRound:
    return replace(
        true_round,
        start_s=true_round.start_s + delay_s,
        end_s=true_round.end_s + delay_s,
        shots=tuple(replace(shot, time_s=shot.time_s + delay_s) for shot in true_round.shots),
        sunk=tuple(replace(twenty, time_s=twenty.time_s + delay_s) for twenty in true_round.sunk),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Render a stream, and write its true rounds beside it.")
    parser.add_argument("file", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--discs", type=int, default=3)
    options = parser.parse_args()
    stream = MatchStream(discs=options.discs, seed=options.seed)
    stream.write(options.file)
    write_truth(options.file.with_suffix(".json"), stream.rounds)


if __name__ == "__main__":
    main()
