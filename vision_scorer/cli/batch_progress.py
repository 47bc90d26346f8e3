"""How far a batch has got: a bar for a person, and a line now and then for a log."""

import sys
from collections.abc import Mapping
from time import monotonic
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from vision_scorer.batch.file_scoring import FileTask
from vision_scorer.channel.clock import clock
from vision_scorer.cli import terminal
from vision_scorer.system.plurals import counted

LOG_EVERY_S = 10.0
REDRAWS_PER_S = 2


class BatchProgress:
    """Shows a batch's progress. The time left assumes that the rest goes as fast as the part that is done."""

    def __init__(self) -> None:
        self._bar = Progress(
            BarColumn(),
            TextColumn("{task.description}"),
            console=Console(stderr=True),
            transient=True,
            refresh_per_second=REDRAWS_PER_S,
        )
        self._row = self._bar.add_task("Looking for files", total=None)
        self._costs: Mapping[str, float] = {}
        self._shares: dict[str, float] = {}
        self._files = self._files_done = 0
        self._work = self._work_done = 0.0
        self._began_s = self._logged_s = monotonic()

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def report(self, message: str) -> None:
        terminal.print_status(message)

    def begin(self, costs: Mapping[str, float], done: int) -> None:
        self._costs, self._work = costs, sum(costs.values())
        self._files, self._files_done = len(costs) + done, done
        self._began_s = self._logged_s = monotonic()
        self.report(f"Scoring {counted(len(costs), 'file')}" + (f"; {done} already done." if done else "."))
        self._bar.update(self._row, description="Starting")

    def advance(self, task: FileTask, share: float) -> None:
        name, now_s = task.source.name, monotonic()
        self._work_done += (share - self._shares.get(name, 0)) * self._costs[name]
        self._shares[name] = share
        done = min(max(self._work_done / self._work, 1e-6), 1)
        left_s = (now_s - self._began_s) * (1 - done) / done
        line = f"{done:.0%}, {self._files_done} of {counted(self._files, 'file')}, about {clock(left_s)} left"
        self._bar.update(self._row, description=line, total=1, completed=done)
        if not self._bar.live.is_started and now_s - self._logged_s >= LOG_EVERY_S:
            self._logged_s = now_s
            self.report(line)

    def finish(self, task: FileTask) -> None:
        self._files_done += 1
        self.advance(task, 1.0)
        del self._shares[task.source.name]
