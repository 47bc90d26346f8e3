"""`crokinole video`: one file, with a progress bar while it is watched."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import vision_scorer
from vision_scorer.cli import terminal
from vision_scorer.cli.play_options import PlayOptions
from vision_scorer.cli.round_text import round_lines, warning_lines
from vision_scorer.printable import printable
from vision_scorer.results import VideoScore

REDRAWS_PER_S = 4


def score_file(
    path: str,
    start_s: float | None,
    end_s: float | None,
    options: PlayOptions,
    as_json: bool,
    render: str | None,
) -> bool:
    """Score one file and print its rounds. On a failure, report it and return False."""
    score: Callable[..., VideoScore] = vision_scorer.score_video
    if render is not None:
        from vision_scorer.batch.annotated_video import render_video

        score = partial(render_video, output=render)
    try:
        with _progress_bar(path, start_s or 0.0, end_s) as on_progress:
            scored = score(path, start_s=start_s, end_s=end_s, on_progress=on_progress, **options)
        if as_json:
            terminal.print_json(scored.to_dict())
        else:
            terminal.print_result("\n".join(_lines(scored)))
    except Exception as error:
        terminal.report_failure(path, error, as_json)
        return False
    return True


def _lines(scored: VideoScore) -> Iterator[str]:
    yield printable(scored.source)
    round_number = 0
    for played in scored.rounds:
        round_number += played.complete
        yield from round_lines(played, round_number)
    yield from warning_lines(scored.warnings)


@contextmanager
def _progress_bar(
    path: str, start_s: float, end_s: float | None
) -> Iterator[Callable[[float, float | None], None] | None]:
    """Yield an `on_progress` callback that draws a bar on standard error, or None if that is no terminal."""
    if not sys.stderr.isatty():
        yield None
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
        task = bar.add_task(printable(path), total=None)

        def on_progress(time_s: float, duration_s: float | None) -> None:
            last_s = min((limit_s for limit_s in (end_s, duration_s) if limit_s), default=None)
            bar.update(task, completed=time_s - start_s, total=last_s and last_s - start_s)

        yield on_progress
