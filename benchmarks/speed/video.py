"""Speed, memory and live delay of watching, against their bars: `python -m benchmarks.speed.video CLIP`.

Run it on Linux or macOS, with nothing else running. It exits with 1 when a bar is missed.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av

MOST_TIMES_DECODING, MOST_CORES, MOST_DELAY_S = 1.6, 1.0, 1.0
SPEED_RUNS = 3  # a shared machine's speed changes by more than the margin from one run to the next
MOST_MB, LONGER_TIMES, MOST_GROWTH = 500, 10, 0.1
LIVE_S = 60.0  # of the clip
LIVE_SIZE_PX, LIVE_FPS, LIVE_SITUATION = (1920, 1080), 30, "eight_discs"
DECODE = "import av, sys\nfor _ in av.open(sys.argv[1]).decode(video=0): pass"

Verdicts = Iterator[tuple[bool, str]]
TimedTallies = list[tuple[float, dict[str, int]]]  # each running tally, and when it appeared


@dataclass(frozen=True)
class ProcessCost:
    cpu_s: float
    peak_mb: float


def cost_of(*arguments: str) -> ProcessCost:
    """What a whole Python process costs, its start and all its threads included."""
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"This failed: python {' '.join(arguments)}")
    unit_bytes = 1 if sys.platform == "darwin" else 1024
    return ProcessCost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit_bytes / 1e6)


def scoring_cost(clip: Path) -> ProcessCost:
    return cost_of("-m", "vision_scorer", "video", str(clip), "--json")


def speed(clip: Path, _: Path) -> Verdicts:
    """The median of several runs, each against the decoding that ran just before it."""
    runs_s = [(cost_of("-c", DECODE, str(clip)).cpu_s, scoring_cost(clip).cpu_s) for _ in range(SPEED_RUNS)]
    ratios = [scoring_s / decoding_s for decoding_s, scoring_s in runs_s]
    ratio, decoding_s = statistics.median(ratios), statistics.median(each for each, _ in runs_s)
    summary = (
        f"scoring takes {ratio:.2f} times the {decoding_s:.1f} s of CPU that decoding takes "
        f"({min(ratios):.2f} to {max(ratios):.2f} in {SPEED_RUNS} runs)"
    )
    yield ratio <= MOST_TIMES_DECODING, summary


def memory(clip: Path, folder: Path) -> Verdicts:
    once_mb = scoring_cost(clip).peak_mb
    yield once_mb < MOST_MB, f"memory peaks at {once_mb:.0f} MB"
    longer_mb = scoring_cost(_repeated(clip, folder / f"longer{clip.suffix}")).peak_mb
    growth = longer_mb / once_mb - 1
    yield growth <= MOST_GROWTH, f"{LONGER_TIMES} times as long, at {longer_mb:.0f} MB ({growth:+.1%})"


def _repeated(clip: Path, path: Path) -> Path:
    """The clip's own packets several times over, so that the longer file is no easier or harder to decode."""
    with av.open(str(clip)) as first, av.open(str(path), "w") as longer:
        stream, shift = longer.add_stream_from_template(first.streams.video[0]), 0
        for _ in range(LONGER_TIMES):
            stamps = []
            with av.open(str(clip)) as again:
                for packet in again.demux(video=0):
                    if packet.size and packet.pts is not None:
                        stamps += [packet.pts, packet.pts + (packet.duration or 1)]
                        packet.dts = None if packet.dts is None else packet.dts + shift
                        packet.pts, packet.stream = packet.pts + shift, stream
                        longer.mux(packet)
            shift += max(stamps) - min(stamps)
    return path


def live(clip: Path, _: Path) -> Verdicts:
    cores, fps, _tallies = _watch(clip, LIVE_S)
    yield cores < MOST_CORES, f"watching live takes {cores:.2f} cores, and sees {fps:.1f} frames a second"


def delay(_: Path, folder: Path) -> Verdicts:
    """How far the live tally lags the discs, on a simulated game, whose true times and scores are known."""
    from training.simulate.games import Game

    game = Game(LIVE_SITUATION)
    game.write(folder / "live.mp4", LIVE_SIZE_PX, LIVE_FPS)
    *_costs, timed_tallies = _watch(folder / "live.mp4", math.inf)
    ends_s = [tally.shot_s for tally in game.tallies[1:]] + [game.rounds[-1].end_s + 2 * MOST_DELAY_S]
    delays_s = [
        max(right_from_s(timed_tallies, tally.totals, end_s) - tally.stopped_s, 0)
        for tally, end_s in zip(game.tallies, ends_s, strict=True)
    ]
    summary = (
        f"over {len(delays_s)} rendered shots the tally is right {statistics.median(delays_s):.2f} s after "
        f"the discs stop (median), and {max(delays_s):.2f} s at worst"
    )
    yield max(delays_s) <= MOST_DELAY_S, summary


def right_from_s(timed_tallies: TimedTallies, totals: dict[str, int], end_s: float) -> float:
    """When the tally came to be `totals` and stayed so until `end_s`; infinity if it is wrong then."""
    wanted, since_s = {word: total for word, total in totals.items() if total}, math.inf
    for shown_s, tally in timed_tallies:
        if shown_s <= end_s:
            is_right = wanted == {word: total for word, total in tally.items() if total}
            since_s = min(since_s, shown_s) if is_right else math.inf
    return since_s


def _watch(clip: Path, seconds: float) -> tuple[float, float, TimedTallies]:
    """Cores used, frames fed a second, and the tallies, with every frame decoded at real speed."""
    from vision_scorer.media.cameras import open_feed
    from vision_scorer.scoring.settings import Settings
    from vision_scorer.watching.watcher import Watcher

    watcher, tallies = Watcher(Settings.of(None, None, None)), []
    began_s, cpu_began_s, frame_count = math.inf, time.process_time(), 0
    with open_feed(clip) as feed:
        for frame in feed:
            began_s = min(began_s, time.monotonic() - frame.time_s)
            frame_count += 1
            for event in watcher.feed(frame):
                if event.score:
                    tallies.append(
                        (time.monotonic(), {side.colour: side.total for side in event.score.players})
                    )
            if frame.time_s > seconds:
                break
        wall_s, cpu_s = time.monotonic() - began_s, time.process_time() - cpu_began_s
    return cpu_s / wall_s, frame_count / wall_s, [(at_s - began_s, tally) for at_s, tally in tallies]


# A child's peak memory counts its parent's at the fork, so those that load the engine here come last.
PARTS: dict[str, Callable[[Path, Path], Verdicts]] = {
    part.__name__: part for part in (speed, memory, live, delay)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "clip", type=Path, help="footage of play; the bars are set for 1080p at 30 frames a second"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    if not options.clip.is_file():
        parser.error(f"{options.clip} is not a file")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for name in (name for name in PARTS if name in options.only):
            for is_met, summary in PARTS[name](options.clip, Path(folder)):
                print("ok   " if is_met else "SHORT", summary, flush=True)
                missed |= not is_met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
