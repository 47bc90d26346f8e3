"""`crokinole video`: one recording, with a progress bar while it is watched."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import vision_scorer
from vision_scorer.batch.channel_files import ChannelFiles
from vision_scorer.channel.rounds import filmed_rounds
from vision_scorer.cli import terminal
from vision_scorer.cli.play_options import PlayOptions
from vision_scorer.cli.progress_bar import progress_bar
from vision_scorer.cli.round_text import round_lines, warning_lines
from vision_scorer.cli.statistics_text import statistics_lines
from vision_scorer.cli.video_outputs import write_csv, write_for_channel
from vision_scorer.errors import BadOptionError
from vision_scorer.game.events import Event
from vision_scorer.media.reels import COPY_COMMENT, Excerpt
from vision_scorer.media.spans import TimeSpan
from vision_scorer.results import Round, VideoScore
from vision_scorer.system.files import is_log
from vision_scorer.system.packed import Packed
from vision_scorer.system.printable import printable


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
        views = Packed[Event]()
        scored = _score_and_print(paths, job, views, as_json)
        succeeded &= scored is not None and _write_files(scored, paths, job, views)
        scores += [scored] if scored and job.csv else []
    if job.csv and scores:
        succeeded &= write_csv(scores, job.csv, job.options["discs"], job.delimiter)
    return succeeded


def _write_files(scored: VideoScore, paths: list[str], job: VideoJob, views: Packed[Event]) -> bool:
    """A failure goes to standard error even with --json, as this recording's object is already out."""
    try:
        write_for_channel(scored, paths, job.channel, job.start_s, job.end_s)
        if job.render is not None:
            _render(scored, paths, job, job.render, views)
    except Exception as error:
        terminal.report_failure(paths[0], error, as_json=False)
        return False
    return True


def _render(scored: VideoScore, paths: list[str], job: VideoJob, output: str, views: Packed[Event]) -> None:
    from vision_scorer.batch.annotated_video import plan_copy, render_copy  # drawing is slow to import
    from vision_scorer.draw.video_overlay import SeenBoard

    excerpt = Excerpt(paths, TimeSpan(job.start_s or 0.0, job.end_s or math.inf))
    copy = plan_copy([(excerpt, list(filmed_rounds(scored.rounds)))], job.channel.with_results)
    with progress_bar(output) as on_progress:
        shown = (SeenBoard(event.time_s, event.score) for event in views)
        render_copy(copy, output, {"comment": COPY_COMMENT}, on_progress, shown)


def _score_and_print(
    paths: list[str], job: VideoJob, views: Packed[Event], as_json: bool
) -> VideoScore | None:
    """On a failure, report it and return None."""
    path = paths[0]
    try:
        scored = _scored_log(paths, job) if is_log(path) else _scored_video(paths, job, views)
        if as_json:
            terminal.print_json(scored.to_dict())
        else:
            terminal.print_result("\n".join(_lines(scored)))
    except Exception as error:
        terminal.report_failure(path, error, as_json)
        return None
    return scored


def _scored_video(paths: list[str], job: VideoJob, views: Packed[Event]) -> VideoScore:
    """For --render, this adds what was seen of the board to `views`."""

    def keep_view(event: Event) -> None:
        if event.kind in ("board_found", "board_lost", "position"):
            score = replace(event.score, shots=()) if isinstance(event.score, Round) else event.score
            views.extend([Event(event.kind, event.time_s, score)])

    def on_progress(time_s: float, duration_s: float | None) -> None:
        first_s, last_s = job.start_s or 0.0, min(job.end_s or math.inf, duration_s or math.inf)
        if first_s < last_s < math.inf:
            show_share((time_s - first_s) / (last_s - first_s))

    with progress_bar(paths[0]) as show_share:
        return vision_scorer.score_video(
            paths if len(paths) > 1 else paths[0],
            start_s=job.start_s,
            end_s=job.end_s,
            on_progress=on_progress,
            on_event=None if job.render is None else keep_view,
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
