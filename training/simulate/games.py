"""Rendered games whose true scores are known.

`python -m training.simulate.games` makes `sample_images/match.mp4` and `match.json`.
`python -m training.simulate.games SITUATION FILE.mp4` renders any of `situations.SITUATIONS`.
The situation `lifelike` is the random game of `--seed`.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from training.samples import FOLDER
from training.simulate.appearance import Appearance
from training.simulate.footage import COMPACT, QUICK, Encoding, Footage
from training.simulate.lifelike import lifelike, record
from training.simulate.play import DOUBLES, SINGLES
from training.simulate.players import Practice
from training.simulate.situations import SITUATIONS
from training.simulate.truth import write_truth

SAMPLE_SIZE_PX = (960, 720)


class Game(Footage):
    """One of `SITUATIONS` on a plain board, simulated from `seed`."""

    def __init__(self, situation: str, seed: int = 0, encoding: Encoding = QUICK) -> None:
        super().__init__(record(SITUATIONS[situation], f"{situation} {seed}", Appearance()), encoding)


def from_the_side(situation: str, seed: int) -> Footage:
    """One of `SITUATIONS` on a random board, before a low camera, and played out unless it is conceded."""
    plan = SITUATIONS[situation]
    shots = plan.discs * len(DOUBLES if plan.doubles else SINGLES)
    rounds = tuple(
        each if isinstance(each, Practice) or "conceded" in situation else replace(each, shots=shots)
        for each in plan.rounds
    )
    return Footage(record(replace(plan, rounds=rounds, camera="side"), f"{situation} {seed}"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Render a game, and write its true rounds beside it as JSON."
    )
    situations = [*SITUATIONS, "lifelike"]
    parser.add_argument("situation", nargs="?", default="match", choices=situations, metavar="situation")
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=int, nargs=2, metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--fps", type=int)
    options = parser.parse_args()
    if options.file is None and options.situation != "match":
        parser.error("name the file to write")
    path = options.file or FOLDER / "match.mp4"
    is_sample = options.situation == "match"
    if options.situation == "lifelike":
        game = lifelike(options.seed)
    else:
        game = Game(options.situation, options.seed, COMPACT if is_sample else QUICK)
    usual_size_px = SAMPLE_SIZE_PX if is_sample else None
    game.write(path, (options.size[0], options.size[1]) if options.size else usual_size_px, options.fps)
    write_truth(path.with_suffix(".json"), game.rounds)


if __name__ == "__main__":
    main()
