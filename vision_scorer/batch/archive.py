"""Score an archive: find its files, score those not yet done, and write the results."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

from vision_scorer.batch import exports
from vision_scorer.batch.channel_archive import existing_files, keep_filmed_rounds
from vision_scorer.batch.channel_files import ChannelFiles
from vision_scorer.batch.cluster import run_on_cluster
from vision_scorer.batch.corrections import SavedCorrections, read_corrections
from vision_scorer.batch.file_scoring import FileTask, make_task
from vision_scorer.batch.match_results import MOST_DISCS_EACH, MatchCutter, counted
from vision_scorer.batch.result_cache import ResultCache
from vision_scorer.batch.roster import RosterPart, check_video_time, read_roster
from vision_scorer.batch.sequences import MISSING_FILE, Segment, find_segments, group_segments
from vision_scorer.batch.sources import CHANNEL_FOLDER, Source, SourceIndex, find_sources
from vision_scorer.batch.totals import add_totals
from vision_scorer.batch.workers import WorkerListener, core_count, run_locally
from vision_scorer.draw.report import keep_for_report, report_html
from vision_scorer.errors import ScorerError
from vision_scorer.inputs.text_files import errors_at_line
from vision_scorer.matches.archive import ArchiveResults, FootageMatch, Note
from vision_scorer.matches.statistics_csv import PLAYER_COLUMNS, SHOT_COLUMNS, players_csv, shots_csv
from vision_scorer.media.videos import open_video
from vision_scorer.rules.formats import Format
from vision_scorer.rules.sides import MIN_SIDES
from vision_scorer.rules.standings import DEFAULT_ORDER
from vision_scorer.system.files import TEMPORARY_GLOB, atomic_path
from vision_scorer.system.outputs import begins_with, has_columns, prepare_outputs

CACHE, CORRECTIONS, REPORT = "scored.sqlite", "corrections.json", "report.html"
# Each output, and how one that any release wrote begins.
OUTPUTS = {
    "files.jsonl": begins_with(r'\{"version": \d+, "file": ".*", "kind": '),
    "rounds.jsonl": begins_with(r'\{"version": \d+, "file": ".*", "start_s": '),
    "rounds.csv": has_columns(*exports.ROUND_COLUMNS),
    "standings.csv": has_columns("version", *exports.STANDING_COLUMNS, "partial"),
    "shots.csv": has_columns(*SHOT_COLUMNS[:5]),
    "players.csv": has_columns(*PLAYER_COLUMNS[:4]),
    "matches.cmn.json": begins_with(r'\{\n "cmn": ".*",\n "source": \{\n  "app": "crokinole-scorer"'),
    REPORT: begins_with(r"(?s)\s*<!doctype html>.*<title>Crokinole results</title>"),
}
PHOTO_AS_FOOTAGE_S = 6.0  # a photo takes about as long to score as this much video


@dataclass(frozen=True)
class BatchRequest:
    """What to score, how, and where the results go."""

    folders: Sequence[str]
    output: Path
    options: Mapping[str, Any] = field(default_factory=dict)  # keyword arguments of score_video
    format: Format | None = None
    order: Sequence[str] = DEFAULT_ORDER
    roster: str | None = None
    corrections: Path | None = None  # by default the one in `output`, if it is there
    workers: int | None = None
    scheduler: str | None = None
    delimiter: str = ","
    encoding: str | None = None  # of the roster; by default it is guessed
    channel: ChannelFiles = field(default_factory=ChannelFiles)  # within each video's own folder


class BatchListener(WorkerListener, Protocol):
    """Receives a batch's progress."""

    def begin(self, costs: Mapping[str, float], done: int) -> None:
        """Called once, with the work that each remaining file needs by its name, and the number done."""

    def finish(self, task: FileTask) -> None: ...


def score_archive(request: BatchRequest, progress: BatchListener) -> ArchiveResults:
    """Score the files that are not in the cache, write every output, and return the results.

    A file that fails is listed in them. Bad usage raises BadOptionError before any file is scored, except
    for a time far past the end of a video, whose length is sure only once it has been read.
    """
    sources = find_sources(request.folders, progress.report, request.output)
    prepare_outputs(
        inputs=[request.roster, request.corrections],
        derived={request.output / name: is_ours for name, is_ours in OUTPUTS.items()}
        | existing_files(request.channel, sources, request.output),
        folders=[request.output / CHANNEL_FOLDER if request.channel.wants_any else None],
    )
    source_index, roster = SourceIndex(sources), request.roster or ""
    parts, notes = read_roster(roster, source_index, request.format, request.encoding) if roster else ([], [])
    saved_path = request.corrections or request.output / CORRECTIONS
    saved = read_corrections(saved_path) if request.corrections or saved_path.exists() else []
    results = ArchiveResults({source.name: source.path for source in sources}, tuple(request.order))
    results.notes += [Note(roster, message) for message in notes]
    saved_ns = saved_path.lstat().st_mtime_ns if saved_path.exists() else 0
    for download in request.output.glob("corrections?*.json"):  # a browser numbers a second download
        if not request.corrections and download.lstat().st_mtime_ns > saved_ns:
            results.notes.append(Note(download.name, f"It is not applied until it is renamed {CORRECTIONS}."))
    missing = {part.file for part in parts if not part.source}
    for file in sorted(missing):
        progress.report(f"{file}: {MISSING_FILE}")
    try:
        with closing(ResultCache(request.output / CACHE)) as cache:
            for temporary in request.output.glob(TEMPORARY_GLOB):  # left by a run that was killed
                temporary.unlink()
            _score(_tasks(sources, parts, request), request, cache, progress)
            _check_roster_times(roster, parts, cache)
            corrections = SavedCorrections(saved, source_index, cache, missing)
            segments = find_segments(sources, cache, parts, corrections, results)
            matches = _matches(segments, MatchCutter(cache.outcome, corrections), request, results)
            add_totals(results, matches, any(side.players for part in parts for side in part.sides))
            results.corrections = [item.model_dump(exclude_defaults=True) for item in corrections.items]
            results.notes += [*corrections.notes, *corrections.unapplied_notes()]
            _write(request, sources, cache, results)
    except (OSError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise ScorerError(
            f"Cannot write to {request.output}: {reason}. Mend that, then repeat this command to resume."
        ) from None
    return results


def _check_roster_times(path: str, parts: Sequence[RosterPart], cache: ResultCache) -> None:
    for part in parts:
        if part.source and part.latest_time_s:
            with errors_at_line(path, part.line):
                check_video_time(part.latest_time_s, part.file, cache.outcome(part.source).whole_duration_s)


def _matches(
    segments: Sequence[Segment], cutter: MatchCutter, request: BatchRequest, results: ArchiveResults
) -> Iterator[FootageMatch]:
    """The matches of every sequence. What the outputs show of each is kept in `results` as it is made."""
    for sequence in group_segments(segments, request.format):
        format = sequence[0].part.format if sequence[0].part else request.format
        discs_each = request.options.get("discs") or (format.discs if format else None)
        for segment in sequence:
            section = segment.section(results.durations_s.get(segment.file))
            results.sections.append(section | {"discs_each": discs_each or MOST_DISCS_EACH})
        for match in cutter.matches(sequence, format, discs_each):
            exports.keep_for_exports(results, match, request.delimiter)
            keep_for_report(results, match)
            if request.channel.wants_any:
                keep_filmed_rounds(results, match)
            yield match


def _tasks(sources: Sequence[Source], parts: Sequence[RosterPart], request: BatchRequest) -> list[FileTask]:
    """A task for each file. Of the roster and the format it takes only a number of sides above two.

    Names and 20s are applied afterwards, so that changing them scores nothing again.
    """
    sides: dict[str, int] = {}
    for part in parts:
        count = part.format.sides if part.format else len(part.sides)
        sides[part.file] = max(count, sides.get(part.file, 0))
    tasks = []
    for source in sources:
        count = sides.get(source.name, request.format.sides if request.format else MIN_SIDES)
        given = {"sides": count} if count > MIN_SIDES and not request.options.get("sides") else {}
        tasks.append(make_task(source, {**request.options, **given}))
    return tasks


def _score(
    tasks: Sequence[FileTask], request: BatchRequest, cache: ResultCache, progress: BatchListener
) -> None:
    left = [task for task in tasks if not cache.is_done(task)]
    costs = {task.source.name: _cost_s(task.source) for task in left}
    progress.begin(costs, len(tasks) - len(left))
    if outdated := sum(map(cache.is_outdated, left)):
        progress.report(f"Another version of the scorer read {counted(outdated, 'file')}: scoring again.")
    if not left:
        return
    left.sort(key=lambda task: -costs[task.source.name])  # a long video that starts last would finish alone
    if request.scheduler is None:
        finished = run_locally(left, request.workers or core_count(), progress)
    else:
        finished = run_on_cluster(left, request.scheduler, progress)
    with closing(finished):
        for task, outcome in finished:
            cache.store(task, outcome)
            if error := outcome.result.get("error"):
                progress.report(f"{task.source.path}: {error['message']}")
            progress.finish(task)


def _cost_s(source: Source) -> float:
    """The work of scoring a file, in seconds of footage."""
    try:
        if source.kind == "video":
            with open_video(source.path) as video:
                return video.duration_s or PHOTO_AS_FOOTAGE_S
    except ScorerError:
        pass  # its task reports that
    return PHOTO_AS_FOOTAGE_S


def _write(
    request: BatchRequest, sources: Sequence[Source], cache: ResultCache, results: ArchiveResults
) -> None:
    texts: Sequence[Iterable[str]] = (
        exports.files_jsonl(sources, cache),
        exports.rounds_jsonl(results),
        exports.rounds_csv(results, request.delimiter),
        exports.standings_csv(results, request.delimiter),
        chain(shots_csv([], request.delimiter), results.shot_lines),
        players_csv(results.players, request.delimiter),
        exports.matches_cmn(results),
        report_html(results, cache.picture, request.output),
    )
    for name, pieces in zip(OUTPUTS, texts, strict=True):
        try:
            with (
                atomic_path(request.output / name) as temporary,
                temporary.open("x", encoding="utf-8", errors="backslashreplace", newline="") as file,
            ):
                file.writelines(pieces)
        except PermissionError:
            raise OSError(f"{name} is read-only, or open in another program") from None
