"""Score an archive: find its files, score those not yet done, and write the results."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import vision_scorer
from vision_scorer.batch import exports
from vision_scorer.batch.cluster import run_on_cluster
from vision_scorer.batch.corrections import ArchiveCorrectionV1, read_corrections
from vision_scorer.batch.file_scoring import FileTask, make_task
from vision_scorer.batch.input_checks import check_colour_word, check_video_time
from vision_scorer.batch.match_results import add_matches
from vision_scorer.batch.player_records import player_records
from vision_scorer.batch.result_cache import ResultCache
from vision_scorer.batch.roster import RosterPart, errors_at_line, read_roster
from vision_scorer.batch.round_facts import FactsReader
from vision_scorer.batch.sequences import MISSING_FILE, group_rounds
from vision_scorer.batch.sources import Source, SourceIndex, find_sources
from vision_scorer.batch.workers import WorkerListener, core_count, run_locally
from vision_scorer.draw.report import report_html
from vision_scorer.errors import BadOptionError, ScorerError
from vision_scorer.matches.archive import ArchiveResults, Note
from vision_scorer.matches.statistics_csv import players_csv, shots_csv
from vision_scorer.media.videos import open_video
from vision_scorer.rules.formats import Format
from vision_scorer.rules.sides import MIN_SIDES
from vision_scorer.rules.standings import DEFAULT_ORDER
from vision_scorer.system.files import TEMPORARY_GLOB, atomic_path

CACHE, CORRECTIONS, REPORT = "scored.sqlite", "corrections.json", "report.html"
OUTPUTS = (
    "files.jsonl",
    "rounds.jsonl",
    "rounds.csv",
    "standings.csv",
    "shots.csv",
    "players.csv",
    "matches.cmn.json",
    REPORT,
)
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
    source_index = SourceIndex(sources)
    parts, roster_notes = (
        read_roster(request.roster, source_index, request.format) if request.roster else ([], [])
    )
    corrections_path = request.corrections or request.output / CORRECTIONS
    corrections = (
        read_corrections(corrections_path) if request.corrections or corrections_path.exists() else []
    )
    results = ArchiveResults(
        {source.name: source.path for source in sources},
        [correction.model_dump(exclude_defaults=True) for correction in corrections],
    )
    results.notes += [Note(str(request.roster), message) for message in roster_notes]
    for download in request.output.glob("corrections?*.json"):  # a browser numbers a second download
        if not request.corrections and not (
            corrections_path.exists() and _is_newer(corrections_path, download)
        ):
            results.notes.append(Note(download.name, f"It is not applied until it is renamed {CORRECTIONS}."))
    for file in dict.fromkeys(part.file for part in parts if not part.source):
        progress.report(f"{file}: {MISSING_FILE}")
    try:
        request.output.mkdir(parents=True, exist_ok=True)
        with closing(ResultCache(request.output / CACHE)) as cache:
            for temporary in request.output.glob(TEMPORARY_GLOB):  # left by a run that was killed
                temporary.unlink()
            _score(_tasks(sources, parts, request), request, cache, progress)
            _check_roster_times(str(request.roster), parts, cache)
            results.notes += _implausible_corrections(corrections, source_index, cache)
            discs_each = request.options.get("discs")
            sequences = group_rounds(
                sources, cache.outcome, parts, corrections, request.format, discs_each, results
            )
            add_matches(results, sequences, request.order)
            by_name = {source.name: source for source in sources}
            facts = FactsReader(lambda name: cache.outcome(by_name[name]).result)
            results.players = player_records(results.players_matches, facts.match_facts)
            _write(request, sources, cache, facts, results)
    except (OSError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise ScorerError(
            f"Cannot write to {request.output}: {reason}. Mend that, then repeat this command to resume."
        ) from None
    return results


def _is_newer(path: Path, other: Path) -> bool:
    return path.lstat().st_mtime_ns >= other.lstat().st_mtime_ns


def _check_roster_times(path: str, parts: Sequence[RosterPart], cache: ResultCache) -> None:
    for part in parts:
        if part.source and part.latest_time_s:
            with errors_at_line(path, part.line):
                check_video_time(part.latest_time_s, part.file, cache.outcome(part.source).whole_duration_s)


def _implausible_corrections(
    corrections: Sequence[ArchiveCorrectionV1], source_index: SourceIndex, cache: ResultCache
) -> Iterator[Note]:
    """A note for each saved correction that the report would refuse. It is applied all the same."""
    for number, correction in enumerate(corrections, 1):
        found = source_index.find(correction.file)
        try:
            for side in correction.sides:
                check_colour_word(side.colour)
            # Only an added round has a time to check: any other correction at such a time fits no round.
            if correction.action == "add" and correction.time_s and len(found) == 1:
                check_video_time(correction.time_s, found[0].name, cache.outcome(found[0]).whole_duration_s)
        except BadOptionError as error:
            yield Note(correction.file, f"Check correction {number}: {error.message}")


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
    versions = {cache.scored_by(task.source) for task in tasks if task.source.name not in costs}
    if others := sorted(versions - {vision_scorer.__version__}):
        progress.report(
            f"Results from version {', '.join(others)} are kept. To score those files with this version, "
            f"delete {request.output / CACHE} and repeat this command."
        )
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
    request: BatchRequest,
    sources: Sequence[Source],
    cache: ResultCache,
    facts: FactsReader,
    results: ArchiveResults,
) -> None:
    if left_out := sum(each.match.format.sides > 2 for each in results.matches):
        message = f"CMN holds only two sides, so it leaves out {left_out} of the matches."
        results.notes.append(Note("matches.cmn.json", message))
    texts: Sequence[Iterable[str]] = (
        exports.files_jsonl(sources, cache),
        exports.rounds_jsonl(results),
        exports.rounds_csv(results, request.delimiter),
        exports.standings_csv(results, request.delimiter),
        shots_csv(((each.label, facts.match_facts(each)) for each in results.matches), request.delimiter),
        players_csv((player.statistics for player in results.players), request.delimiter),
        exports.matches_cmn(results),
        report_html(results, cache.picture, facts, request.output),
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
