"""`crokinole batch`: its options, and what it says at the end."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vision_scorer.cli import terminal
from vision_scorer.cli.event_options import EVENT_HELP, find_event
from vision_scorer.cli.match_options import DataFolder
from vision_scorer.cli.play_commands import NoResultsOption, SemicolonsOption, check_no_results
from vision_scorer.cli.play_options import FootageFlags, PlayFlags
from vision_scorer.cli.progress_bar import progress_bar
from vision_scorer.errors import BadOptionError
from vision_scorer.system.plurals import counted
from vision_scorer.system.printable import printable

if TYPE_CHECKING:
    from vision_scorer.batch.match_list import EventSchedule
    from vision_scorer.matches.archive import ArchiveResults, Note

MOST_WORKERS = 256
MOST_NOTES = 10  # the report has them all


def batch(
    footage: FootageFlags,
    stored: DataFolder,
    folders: Annotated[
        list[str], typer.Argument(metavar="FOLDER", help="Folders of videos and photos, or the files.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the results go.")
    ] = Path("results"),
    roster: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="A CSV of each file's colours and players, or of a video's matches in order."
        ),
    ] = None,
    event: Annotated[
        str | None, typer.Option(metavar="ID", help=f"Name a video's matches from this event. {EVENT_HELP}")
    ] = None,
    table: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The table of the event or schedule that was filmed."),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The roster's, such as cp1257. By default it is guessed."),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Group rounds into matches: classic, tournament, race and others."),
    ] = None,
    target: Annotated[int | None, typer.Option(metavar="N", help="The points that win a game.")] = None,
    rounds: Annotated[int | None, typer.Option(metavar="N", help="The rounds in a game.")] = None,
    games: Annotated[int | None, typer.Option(metavar="N", help="A match is the best of this many.")] = None,
    tie: Annotated[
        str | None, typer.Option(metavar="stands|round|pair", help="What follows a level game.")
    ] = None,
    order: Annotated[
        str, typer.Option(metavar="LIST", help="What ranks the standings, in order.")
    ] = "points,twenties,head_to_head",
    corrections: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="By default, corrections.json among the results."),
    ] = None,
    semicolons: SemicolonsOption = False,
    chapters: Annotated[
        bool, typer.Option("--chapters", help="Save each video's chapters, for a YouTube description.")
    ] = False,
    no_results: NoResultsOption = False,
    subtitles: Annotated[
        bool, typer.Option("--subtitles", help="Save each video's running score as subtitles.")
    ] = False,
    reel: Annotated[
        bool, typer.Option("--reel", help="Save each video's 20s and multiple take-outs as one video.")
    ] = False,
    clips: Annotated[bool, typer.Option("--clips", help="Save a video of each of those.")] = False,
    render: Annotated[
        bool, typer.Option("--render", help="Save each match as its own video, with the score burned in.")
    ] = False,
    workers: Annotated[
        int | None, typer.Option(min=1, max=MOST_WORKERS, metavar="N", help="By default, one for each core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Score on the Dask cluster with this scheduler.")
    ] = None,
) -> None:
    """Score folders of videos and photos, or one long recording, as matches with a report and standings."""
    from vision_scorer.batch.archive import BatchRequest, score_archive
    from vision_scorer.batch.channel_archive import CHAPTERS, CLIPS, REEL, SUBTITLES, write_archive_channel
    from vision_scorer.batch.channel_files import ChannelFiles
    from vision_scorer.batch.match_videos import MATCHES_FOLDER, has_match_videos
    from vision_scorer.batch.results_folder import REPORT
    from vision_scorer.cli.batch_progress import BatchProgress
    from vision_scorer.rules.formats import choose_format
    from vision_scorer.rules.standings import parse_order

    with terminal.usage_errors():
        if format is None and (target, rounds, games, tie) != (None,) * 4:
            raise BadOptionError("--target, --rounds, --games and --tie change a format. Give --format too.")
        if workers and scheduler is not None:
            raise BadOptionError("A cluster has its own workers. Give --workers or --scheduler, not both.")
        if event is not None and (roster or format):
            raise BadOptionError("An event has its own players and formats. Leave out --roster and --format.")
        if table and event is None and not roster:
            raise BadOptionError("--table chooses from a schedule. Give --event or --roster too.")
        chosen = None
        if format is not None:
            chosen = choose_format(format.casefold(), target=target, rounds=rounds, games=games, tie=tie)
        options = PlayFlags(**vars(footage)).parse()
        check_no_results(no_results, chapters or render)
        channel = ChannelFiles(
            CHAPTERS if chapters else None,
            SUBTITLES if subtitles else None,
            REEL if reel else None,
            CLIPS if clips else None,
            not no_results,
            render,
        )
        request = BatchRequest(
            folders,
            output,
            options,
            chosen,
            parse_order(order),
            roster,
            corrections,
            workers,
            scheduler,
            ";" if semicolons else ",",
            encoding,
            channel,
            None if event is None else _schedule(stored, event),
            table,
        )
    try:
        with BatchProgress() as progress:
            results = score_archive(request, progress)
    except KeyboardInterrupt:
        terminal.print_status("Stopped. Repeat this command to resume.")
        raise
    lines = [*_summary(results), f"Report: {output / REPORT}"]
    if results.counts["in_doubt"] or results.counts["questions"]:
        lines.append(f"Review: crokinole review {shlex.quote(str(output))}")
    terminal.print_result("\n".join(map(printable, lines)))
    failures = []
    if channel.wants_any:
        failures += write_archive_channel(results, output, channel, terminal.print_status)
    if render:
        failures += _render_matches(results, output, channel.with_results)
    elif has_match_videos(output):
        terminal.print_status(
            f"The videos in {output / MATCHES_FOLDER} may lack a correction. Give --render to renew them."
        )
    for failure in failures:
        terminal.print_status(f"Error: {failure.file}: {failure.message}")
    raise typer.Exit(terminal.EXIT_FAILED if failures or results.failures else 0)


def _render_matches(results: "ArchiveResults", output: Path, with_results: bool) -> "list[Note]":
    """Bring the matches' videos up to date, and say what came of it. Returns the failures."""
    from vision_scorer.batch.match_videos import MATCHES_FOLDER, write_match_videos

    terminal.print_status(
        f"Cutting each match into {output / MATCHES_FOLDER}. Repeat this command after any stop."
    )
    with progress_bar("Matches") as on_progress:
        made = write_match_videos(results.filmed_matches, results.paths, output, on_progress, with_results)
    for path in made.written:
        terminal.print_status(f"Wrote {path}, with its subtitles and chapters.")
    if kept := len(made.videos) - len(made.written):
        terminal.print_status(f"Kept {counted(kept, 'video')} that nothing has changed.")
    if not (made.videos or made.failures):
        terminal.print_status("No match was filmed, so no video was written.")
    return made.failures


def _schedule(stored: DataFolder, event: str) -> "EventSchedule":
    from vision_scorer.batch.match_list import EventSchedule

    event_id = find_event(stored.club, event)
    return EventSchedule(event_id, stored.club.export_event(event_id, "schedule").content.decode("utf-8-sig"))


def _summary(results: "ArchiveResults") -> Iterator[str]:
    for note in results.notes[:MOST_NOTES]:
        yield f"Note: {note.file}: {note.message}"
    if len(results.notes) > MOST_NOTES:
        yield f"The report has {counted(len(results.notes) - MOST_NOTES, 'more note')}."
    yield f"{counted(results.counts['scored'], 'round')} in {counted(len(results.paths), 'file')}."
    yield from _match_lines(results)
    for count, thing, what in (
        (len(results.failures), "file", "not scored"),
        (results.counts["in_doubt"], "round", "to check"),
        (results.counts["questions"], "question", "about where matches start or who plays"),
        (results.counts["twenties_unknown"], "round", "with 20s unknown"),
        (results.counts["corrected"], "round", "corrected or accepted"),
    ):
        if count:
            yield f"{counted(count, thing)} {what}."
    if results.standings:
        yield "Standings (partial):" if results.partial_reasons else "Standings:"
    for row in results.standings:
        yield f"{row.rank:3}  {row.name}: {counted(row.points, 'point')}, {row.twenties} x 20"


def _match_lines(results: "ArchiveResults") -> Iterator[str]:
    """Where each match was found, if the footage is one video that holds several."""
    from vision_scorer.matches.archive import full_clock

    matches = [each for each in results.matches if each.label]
    if len(results.paths) > 1 or len(matches) < 2:
        return
    starts_s = {each["match"]: each["start_s"] for each in reversed([*results.rounds])}
    yield f"{counted(len(matches), 'match')}:"
    for each in matches:
        scores = each.state.games_won if each.match.format.games > 1 else each.state.points
        sides = ", ".join(
            f"{team.name} {score}" for team, score in zip(each.match.teams, scores, strict=True)
        )
        reasons = f" ({'; '.join(each.partial_reasons)})" if each.partial_reasons else ""
        yield f"  {full_clock(starts_s.get(each.label) or 0)}  {each.label}: {sides}{reasons}"
