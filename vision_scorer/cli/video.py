"""`crokinole video`: one recording, with a progress bar while it is watched."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import vision_scorer
from vision_scorer.batch.channel_files import ChannelFiles
from vision_scorer.cli import terminal
from vision_scorer.cli.play_options import PlayOptions
from vision_scorer.cli.round_text import round_lines, warning_lines
from vision_scorer.cli.statistics_text import statistics_lines
from vision_scorer.cli.video_outputs import write_csv, write_for_channel
from vision_scorer.errors import BadOptionError
from vision_scorer.results import VideoScore
from vision_scorer.system.files import LOG_SUFFIX
from vision_scorer.system.printable import printable

REDRAWS_PER_S = 4


@dataclass(frozen=True)
class VideoJob:
    """What to do with each recording."""

    start_s: float | None
    end_s: float | None
    options: PlayOptions
    render: str | None
    save_log: str | None
    channel: ChannelFiles
    csv: Path | None
    delimiter: str


def score_recordings(recordings: list[list[str]], job: VideoJob, as_json: bool) -> bool:
    """Score and print each recording or log, and write what is asked. Returns whether nothing failed."""
    scores, succeeded = [], True
    for paths in recordings:
        scored = _score_and_print(paths, job, as_json)
        succeeded &= scored is not None and _write_channel(scored, paths, job)
        scores += [scored] if scored and job.csv else []
    if job.csv and scores:
        succeeded &= write_csv(scores, job.csv, job.options["discs"], job.delimiter)
    return succeeded


def _write_channel(scored: VideoScore, paths: list[str], job: VideoJob) -> bool:
    """A failure goes to standard error even with --json, as this recording's object is already out."""
    try:
        write_for_channel(scored, paths, job.channel, job.start_s, job.end_s)
    except Exception as error:
        terminal.report_failure(paths[0], error, as_json=False)
        return False
    return True


def _score_and_print(paths: list[str], job: VideoJob, as_json: bool) -> VideoScore | None:
    """On a failure, report it and return None."""
    path = paths[0]
    try:
        scored = _scored_log(paths, job) if path.lower().endswith(LOG_SUFFIX) else _scored_video(paths, job)
        if as_json:
            terminal.print_json(scored.to_dict())
        else:
            terminal.print_result("\n".join(_lines(scored)))
    except Exception as error:
        terminal.report_failure(path, error, as_json)
        return None
    return scored


def _scored_video(paths: list[str], job: VideoJob) -> VideoScore:
    score: Callable[..., VideoScore] = partial(
        vision_scorer.score_video, paths if len(paths) > 1 else paths[0]
    )
    if job.render is not None:
        from vision_scorer.batch.annotated_video import render_video

        score = partial(render_video, paths[0], job.render)
    with _progress_bar(paths[0], job.start_s or 0.0, job.end_s) as on_progress:
        return score(
            start_s=job.start_s,
            end_s=job.end_s,
            on_progress=on_progress,
            save_log=job.save_log,
            **job.options,
        )


def _scored_log(paths: list[str], job: VideoJob) -> VideoScore:
    options = job.options
    job_needs_pictures = (job.start_s, job.end_s, job.render, job.save_log) != (None,) * 4
    describes_board = any(options.get(name) is not None for name in ("profile", "board", "hint", "sides"))
    if len(paths) > 1 or job_needs_pictures or describes_board or options["line_rule"] != "base":
        raise BadOptionError(
            "A log holds no pictures, so it takes only --discs, --open-board, --player, --json, "
            "--chapters, --subtitles and --csv."
        )
    return vision_scorer.score_log(
        paths[0], discs=options["discs"], players=options["players"], open_board=options["open_board"]
    )


def _lines(scored: VideoScore) -> Iterator[str]:
    yield printable(scored.source)
    round_number = 0
    for played in scored.rounds:
        round_number += played.complete
        yield from round_lines(played, round_number)
    yield from warning_lines(scored.warnings)
    if table := statistics_lines(scored.statistics):
        yield from ["", *table]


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
