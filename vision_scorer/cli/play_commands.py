"""The arguments of `video`, `watch` and `cameras`. The work is in `video.py` and `watch.py`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from vision_scorer.cli import flags, terminal
from vision_scorer.cli.camera_passwords import PASSWORD_HELP
from vision_scorer.cli.play_options import PlayFlags, parse_time_s
from vision_scorer.errors import BadOptionError
from vision_scorer.system.printable import printable

NoResultsOption = Annotated[
    bool, typer.Option("--no-results", help="Keep the scores out of the chapters' titles.")
]
SemicolonsOption = Annotated[
    bool, typer.Option("--semicolons", help="Write CSV for an Excel that uses the decimal comma.")
]


def check_no_results(no_results: bool, has_chapters: bool) -> None:
    if no_results and not has_chapters:
        raise BadOptionError(
            "--no-results changes only the chapters' titles. Give --render or --chapters too."
        )


def video(
    play: PlayFlags,
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="Recordings of play, or saved logs.")],
    start: Annotated[
        str | None, typer.Option(metavar="TIME", help="Start here: seconds, M:SS or H:MM:SS.")
    ] = None,
    end: Annotated[str | None, typer.Option(metavar="TIME", help="Stop here.")] = None,
    render: Annotated[
        str | None, typer.Option(metavar="OUT.mp4", help="Save a copy with the score burned in.")
    ] = None,
    join: Annotated[
        bool, typer.Option("--join", help="The files are the pieces of one recording, in order.")
    ] = False,
    save_log: Annotated[
        str | None,
        typer.Option(
            metavar="LOG.jsonl", help="Save what was observed. Give that as FILE to referee it again."
        ),
    ] = None,
    chapters: Annotated[
        Path | None, typer.Option(metavar="OUT.txt", help="Save chapters for a YouTube description.")
    ] = None,
    no_results: NoResultsOption = False,
    subtitles: Annotated[
        Path | None, typer.Option(metavar="OUT.vtt", help="Save the running score as subtitles.")
    ] = None,
    reel: Annotated[
        Path | None, typer.Option(metavar="OUT.mp4", help="Save the 20s and multiple take-outs as one video.")
    ] = None,
    clips: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Save a video of each of those.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Save shots.csv and players.csv.")
    ] = None,
    semicolons: SemicolonsOption = False,
    as_json: flags.JsonOption = False,
) -> None:
    """Find and score each round in recorded footage, 20s included."""
    terminal.refuse_stray_values(files)
    start_s, end_s = (None if text is None else parse_time_s(text) for text in (start, end))
    if end_s is not None and end_s <= (start_s or 0):
        raise BadOptionError("--end must come after the start.")
    options = play.parse()
    if render is not None and len(files) > 1 and not join:
        raise BadOptionError("--render makes a copy of one recording. Give one file, or add --join.")
    if render is not None and not render.lower().endswith(".mp4"):
        raise BadOptionError(f"Cannot save the copy as {render}. End its name in .mp4.")
    if save_log is not None and len(files) > 1 and not join:
        raise BadOptionError("--save-log keeps one recording's log. Give one file, or add --join.")
    check_no_results(no_results, chapters is not None or render is not None)
    if semicolons and csv is None:
        raise BadOptionError("--semicolons changes only the CSV files. Give --csv too.")
    from vision_scorer.batch.channel_files import ChannelFiles
    from vision_scorer.cli.video import VideoJob, score_recordings
    from vision_scorer.cli.video_outputs import check_outputs

    recordings = [files] if join else [[path] for path in files]
    channel = ChannelFiles(chapters, subtitles, reel, clips, not no_results)
    check_outputs(channel, csv, recordings, play.calibration, [render, save_log])
    job = VideoJob(start_s, end_s, options, render, save_log, channel, csv, ";" if semicolons else ",")
    raise typer.Exit(0 if score_recordings(recordings, job, as_json) else terminal.EXIT_FAILED)


def watch(
    play: PlayFlags,
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            help="A camera's number, name or device, an rtsp:// or http:// address, or a video to try. "
            + PASSWORD_HELP,
        ),
    ],
    as_json: flags.JsonOption = False,
) -> None:
    """Keep the tally live from a camera or a stream, until Ctrl-C."""
    options = play.parse()
    from vision_scorer.cli.watch import watch_source

    raise typer.Exit(0 if watch_source(source, options, as_json) else terminal.EXIT_FAILED)


def cameras(as_json: flags.JsonOption = False) -> None:
    """List the cameras that 'watch' can use."""
    from vision_scorer.media.devices import list_cameras

    found = list_cameras()
    for camera in found:
        if as_json:
            terminal.print_json(asdict(camera))
        else:
            terminal.print_result(printable(f"{camera.index}  {camera.name}  ({camera.device})"))
    if not found:
        terminal.print_status(
            "No camera was found. Plug one in and allow this program to use it, "
            "or give 'crokinole watch' the address of a network camera."
        )
