"""Render and score simulated lifelike games, for the benchmarks that judge them.

Each game has two rounds, or with --situations is one of the simulator's named situations. It is rendered to
DIR/NAME.mp4, with its truth in DIR/NAME.json, unless both are there already: empty DIR after changing the
simulator. It is then scored, and what was observed is kept in DIR/NAME.jsonl. A situation is given its number
of discs, as one round alone cannot show that, and a game has no options.
"""

import argparse
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from training.simulate.games import from_the_side
from training.simulate.lifelike import lifelike
from training.simulate.situations import SITUATIONS
from training.simulate.truth import TrueRound, read_truth, write_truth
from vision_scorer import Round, score_log, score_video
from vision_scorer.system.threads import one_thread


@dataclass(frozen=True)
class ScoredGame:
    """What was played, and what the scorer made of it."""

    name: str  # its seed, after any situation
    truth: list[TrueRound]
    rounds: tuple[Round, ...]


def scored_games(description: str | None) -> Iterator[ScoredGame]:
    """The games that the command line asks for, in order of seed."""
    parser = argparse.ArgumentParser(
        description=description, epilog=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--games", type=int, default=52, metavar="N")
    parser.add_argument("--first-seed", type=int, default=0, metavar="S")
    parser.add_argument(
        "--work", type=Path, metavar="DIR", help="keep the games here; by default none is kept"
    )
    parser.add_argument(
        "--situations",
        action="store_true",
        help="watch every named situation in place of N games, each on a random board from the side",
    )
    parser.add_argument("--workers", type=int, default=1, metavar="N")
    parser.add_argument(
        "--from-logs", action="store_true", help="referee the kept logs, if tracking has not changed since"
    )
    options = parser.parse_args()
    if options.games < 1 or options.workers < 1 or options.first_seed < 0:
        parser.error("--games and --workers must be above 0, and --first-seed at least 0.")
    situations = list(SITUATIONS) if options.situations else [None] * options.games
    seeds = range(options.first_seed, options.first_seed + len(situations))
    with tempfile.TemporaryDirectory() as temporary, ProcessPoolExecutor(options.workers) as pool:
        folder = options.work or Path(temporary)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            parser.error(f"--work must be a folder that can be written to: {error}")
        yield from pool.map(
            partial(_scored_game, folder=folder, from_log=options.from_logs), seeds, situations
        )


def _scored_game(seed: int, situation: str | None, folder: Path, from_log: bool) -> ScoredGame:
    name = f"{situation}-{seed}" if situation else str(seed)
    video, truth, log = (folder / f"{name}{suffix}" for suffix in (".mp4", ".json", ".jsonl"))
    if not (video.is_file() and truth.is_file()):
        for stale in (truth, log):  # the truth is written last, so an interrupted video is rendered again
            stale.unlink(missing_ok=True)
        with one_thread():
            game = from_the_side(situation, seed) if situation else lifelike(seed)
            game.write(video)
        write_truth(truth, game.rounds)
    plan = SITUATIONS[situation] if situation else None
    discs = plan.discs * (1 + plan.doubles) if plan else None
    scored = score_log(log) if from_log and log.is_file() else score_video(video, discs=discs, save_log=log)
    return ScoredGame(name, read_truth(truth), scored.rounds)
