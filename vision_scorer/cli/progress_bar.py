"""A bar for one long job, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vision_scorer.system.printable import printable

REDRAWS_PER_S = 4


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that shows the share that is done. It draws only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(
        *columns,
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=REDRAWS_PER_S,
    ) as bar:
        task = bar.add_task(printable(title), total=None)
        yield lambda share: bar.update(task, completed=share, total=1)
