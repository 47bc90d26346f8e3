"""Count simulated practice at an open 20, from above and from the side.

    python -m benchmarks.accuracy.practice [--sessions N] [--work DIR]

A true shot is `right` when it is counted once, and as a 20 exactly if it was one. Each count of a shot that
was never taken is `extra`, and cancels a right one. The exit status is 1 unless that leaves at least 98% of
each camera's shots. What was observed is kept in DIR: empty it after changing the simulator or the tracking.
"""

import argparse
import math
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from training.simulate.footage import Footage
from training.simulate.practice import CAMERAS, TruePracticeShot, practice
from vision_scorer.practice.counter import CountedShot, ShotCounter
from vision_scorer.scoring.settings import Settings
from vision_scorer.system.threads import one_thread
from vision_scorer.tracking.observer import Observer
from vision_scorer.watching.observation_log import reading_log, writing_log
from vision_scorer.watching.watcher import game_rules

SHOTS_EACH = 20
LEAST_RIGHT = 0.98
SAME_SHOT_S = 1.2  # less than half the time between two flicks
SAME_PLACE_MM = 10.0
COLUMNS = ("shots", "right", "wrong", "missed", "extra", "on the board", "placed", "misplaced")


def counted_shots(footage: Footage, log: Path) -> list[CountedShot]:
    """What the counter makes of the footage, which is watched only if `log` does not exist yet."""
    if not log.is_file():
        settings = Settings.of(None, None, None)
        observer = Observer(settings)
        with one_thread(), writing_log(log, game_rules(settings, None, None)) as add:
            for frame in footage.frames():
                for observation in observer.feed(frame):
                    add(observation)
    counter = ShotCounter()
    with reading_log(log) as (_, observations):
        latest = {shot.time_s: shot for shot in map(counter.update, observations) if shot}
    return list(latest.values())


def outcomes(
    truth: Sequence[TruePracticeShot], counted: Sequence[CountedShot]
) -> Iterator[tuple[str, float]]:
    """Each of COLUMNS that applies to a true or a counted shot, with that shot's time."""
    unmatched = list(counted)
    for true in truth:
        yield "shots", true.time_s
        if true.distance_mm is not None:
            yield "on the board", true.time_s
        shot = next((each for each in unmatched if abs(each.time_s - true.time_s) < SAME_SHOT_S), None)
        if shot is None:
            yield "missed", true.time_s
            continue
        unmatched.remove(shot)
        yield "right" if shot.is_twenty == true.is_twenty else "wrong", true.time_s
        if shot.rest_mm and not shot.is_twenty:
            is_near = true.distance_mm and abs(math.hypot(*shot.rest_mm) - true.distance_mm) < SAME_PLACE_MM
            yield "placed" if is_near else "misplaced", true.time_s
    yield from (("extra", shot.time_s) for shot in unmatched)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sessions", type=int, default=20, metavar="N", help=f"of {SHOTS_EACH} shots each")
    parser.add_argument("--first-seed", type=int, default=0, metavar="S")
    parser.add_argument("--work", type=Path, metavar="DIR", help="keep the observations here")
    options = parser.parse_args()
    if options.sessions < 1:
        parser.error("--sessions must be above 0.")
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.work or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for seed in range(options.first_seed, options.first_seed + options.sessions):
            footage, truth = practice(seed, SHOTS_EACH)
            for outcome, time_s in outcomes(truth, counted_shots(footage, folder / f"{seed}.jsonl")):
                rows[CAMERAS[seed % len(CAMERAS)]][outcome] += 1
                if outcome in ("wrong", "missed", "extra"):
                    print(f"Seed {seed}, at {time_s:.1f} s: {outcome}", flush=True)
    print(f"| Camera | {' | '.join(COLUMNS)} |\n{'|---' * (len(COLUMNS) + 1)}|")
    for camera, row in rows.items():
        print(f"| {camera} | {' | '.join(str(row[column]) for column in COLUMNS)} |")
    return int(any(row["right"] - row["extra"] < LEAST_RIGHT * row["shots"] for row in rows.values()))


if __name__ == "__main__":
    sys.exit(main())
