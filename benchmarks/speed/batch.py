"""How `crokinole batch` scales, and that it gives the scores of the single commands however it is run.

python -m benchmarks.speed.batch scale [--photos 200] [FOLDER]   # photos from FOLDER, by default the samples
python -m benchmarks.speed.batch same FOLDER...
python -m benchmarks.speed.batch long [--minutes 20] [VIDEO...]   # joined in turn; by default the sample
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil

from benchmarks.support.clusters import local_cluster
from benchmarks.support.long_videos import join_videos
from vision_scorer.batch.results_folder import OUTPUTS
from vision_scorer.batch.sources import find_sources
from vision_scorer.media.lengths import seekable_length_s

CROKINOLE = (sys.executable, "-m", "vision_scorer")
SAMPLES = Path(__file__).parents[2] / "sample_images"
LEAST_SPEED_UP, LEAST_SHARE_OF_INDEPENDENT = 1.6, 0.9
MOST_TIME_RATIO, MOST_MEMORY_RATIO = 11.0, 1.1
LEAST_LONG_SPEED_UP = 1.5
SHORT_MINUTES = 5  # just long enough to be shared between two workers
SAMPLE_S = 0.1


@dataclass(frozen=True)
class BatchCost:
    time_s: float
    main_mb: float  # peak resident memory
    worker_mb: float  # the same, of the largest worker
    results: str  # the first command's files.jsonl and rounds.jsonl

    @property
    def two_workers_mb(self) -> float:
        return self.main_mb + 2 * self.worker_mb

    def __str__(self) -> str:
        return f"{self.time_s:7.1f} s   main {self.main_mb:.0f} MB, worker {self.worker_mb:.0f} MB"


def start(folders: Sequence[str | Path], output: Path, *options: str) -> subprocess.Popen[bytes]:
    command = [*CROKINOLE, "batch", *map(str, folders), "-o", str(output), *options]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def _peak_mb(process: psutil.Process) -> float:
    """A process's peak resident memory on Linux, and its current one elsewhere."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return process.memory_info().rss / 2**20


def measure(folders: Sequence[Path], workers: int) -> BatchCost:
    """The cost of one batch command for each folder, all run at once."""
    with tempfile.TemporaryDirectory() as scratch:
        began_s, main_mb, worker_mb = time.perf_counter(), 0.0, 0.0
        runs = [start([folder], Path(scratch, folder.name), "--workers", str(workers)) for folder in folders]
        while any(run.poll() is None for run in runs):
            with suppress(psutil.Error):
                main = psutil.Process(runs[0].pid)
                main_mb = max(main_mb, _peak_mb(main))
                worker_mb = max([worker_mb, *map(_peak_mb, main.children())])
            time.sleep(SAMPLE_S)
        if any(run.returncode for run in runs):
            sys.exit("Some file was not scored. Give only files that show a board.")
        time_s, output = time.perf_counter() - began_s, Path(scratch, folders[0].name)
        results = "".join((output / name).read_text() for name in ("files.jsonl", "rounds.jsonl"))
        return BatchCost(time_s, main_mb, worker_mb, results)


def scale(photos_from: str, count: int, scratch: Path) -> bool:
    """Whether time and memory scale within their bars. The same photos repeat, so work grows with files."""
    photos = [source.path for source in find_sources([photos_from], print) if source.kind == "photo"]
    tenth = list(islice(cycle(photos), count // 10))
    folders = {}
    for name, copies in (("tenth", 1), ("half", 5), ("other-half", 5), ("all", 10)):
        folders[name] = scratch / name
        folders[name].mkdir()
        for number, photo in enumerate(tenth * copies):
            shutil.copy(photo, folders[name] / f"{number}{Path(photo).suffix}")
    costs = {
        "all, 1 worker": (one := measure([folders["all"]], 1)),
        "all, 2 workers": (two := measure([folders["all"]], 2)),
        "2 independent halves": (apart := measure([folders["half"], folders["other-half"]], 1)),
        "a tenth, 2 workers": (few := measure([folders["tenth"]], 2)),
    }
    for name, cost in costs.items():
        print(f"{name:22}{cost}")
    speed_up, best = one.time_s / two.time_s, one.time_s / apart.time_s
    longer, larger = two.time_s / few.time_s, two.two_workers_mb / few.two_workers_mb
    print(f"Two workers: {speed_up:.2f} times as fast as one. Two independent processes: {best:.2f}")
    print(f"Ten times the files: {longer:.2f} times as long, in {larger:.2f} times the memory")
    fast = speed_up >= LEAST_SPEED_UP or speed_up >= LEAST_SHARE_OF_INDEPENDENT * best
    return fast and longer <= MOST_TIME_RATIO and larger <= MOST_MEMORY_RATIO


def _recording(films: Sequence[str], minutes: float, folder: Path) -> Path:
    """A new folder with one video of at least this length: the films in turn, as often as it takes."""
    chosen, length_s = [], 0.0
    for film in cycle(films):
        if length_s >= 60 * minutes:
            break
        chosen.append(Path(film))
        length_s += seekable_length_s(film) or sys.exit(f"{film} has no timestamps.")
    folder.mkdir()
    join_videos(chosen, folder / "recording.mp4")
    print(f"{folder.name}: {length_s / 60:.1f} minutes")
    return folder


def one_recording(folders: Sequence[str], minutes: float, scratch: Path) -> bool:
    """Whether two workers share one long video: faster, with the same results, in a short one's memory."""
    films = [source.path for source in find_sources(folders, print) if source.kind == "video"]
    long, short = (
        _recording(films, minutes, scratch / "long"),
        _recording(films, SHORT_MINUTES, scratch / "short"),
    )
    costs = {
        "long, 1 worker": (one := measure([long], 1)),
        "long, 2 workers": (two := measure([long], 2)),
        "short, 2 workers": (brief := measure([short], 2)),
    }
    for name, cost in costs.items():
        print(f"{name:22}{cost}")
    speed_up, larger = one.time_s / two.time_s, two.two_workers_mb / brief.two_workers_mb
    is_same = one.results == two.results
    print(
        f"Two workers: {speed_up:.2f} times as fast as one, with {'the same' if is_same else 'OTHER'} rounds"
    )
    print(f"The long recording: {larger:.2f} times the memory of the short one")
    return is_same and speed_up >= LEAST_LONG_SPEED_UP and larger <= MOST_MEMORY_RATIO


def _by_source(lines: str) -> dict[str, Any]:
    results = [json.loads(line) for line in lines.splitlines()]
    for result in results:
        for added in ("version", "file", "kind"):
            result.pop(added, None)
    return {result["source"]: result for result in results}


def same(folders: Sequence[str], scratch: Path) -> bool:
    """Whether a local, a clustered and a resumed batch each equal the single commands in every field."""
    sources = find_sources(folders, print)
    expected: dict[str, Any] = {}
    for command, kind in (("score", "photo"), ("video", "video")):
        if paths := [source.path for source in sources if source.kind == kind]:
            printed = subprocess.run([*CROKINOLE, command, "--json", *paths], capture_output=True, text=True)
            expected |= _by_source(printed.stdout)

    def agrees(name: str, run: subprocess.Popen[bytes], message: str = "") -> bool:
        stderr = run.communicate()[1].decode()
        got = _by_source((scratch / name / "files.jsonl").read_text())
        unequal = [source.path for source in sources if got[source.path] != expected[source.path]]
        shown = [line for line in stderr.splitlines() if message and message in line]
        print(
            f"{name}: {len(sources) - len(unequal)} of {len(sources)} files equal",
            *shown,
            *unequal,
            sep="\n  ",
        )
        return not unequal and message in stderr

    began_s = time.perf_counter()
    verdicts = [agrees("local", start(folders, scratch / "local"))]
    whole_s = time.perf_counter() - began_s

    with local_cluster(scratch) as (address, (_, worker, _)):
        run = start(folders, scratch / "dask", "--scheduler", address)
        time.sleep(whole_s / 2)
        worker.kill()
        verdicts.append(agrees("dask", run, "is gone"))

    run = start(folders, scratch / "killed")
    time.sleep(whole_s / 2)
    run.kill()
    run.communicate()
    verdicts.append(not any((scratch / "killed" / name).exists() for name in OUTPUTS))
    verdicts.append(agrees("killed", start(folders, scratch / "killed"), "already done"))
    return all(verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=("scale", "same", "long"))
    parser.add_argument("folders", nargs="*", default=[str(SAMPLES)])
    parser.add_argument("--photos", type=int, default=200)
    parser.add_argument("--minutes", type=float, default=20)
    arguments = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.what == "scale":
            met = scale(arguments.folders[0], arguments.photos, Path(scratch))
        elif arguments.what == "long":
            met = one_recording(arguments.folders, arguments.minutes, Path(scratch))
        else:
            met = same(arguments.folders, Path(scratch))
    sys.exit(0 if met else "A bar is not met.")


if __name__ == "__main__":
    main()
