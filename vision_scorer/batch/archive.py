"""Score an archive: find its files, score those not yet done, and write the results."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from vision_scorer.batch import exports
from vision_scorer.batch.cluster import run_on_cluster
from vision_scorer.batch.corrections import read_corrections
from vision_scorer.batch.file_scoring import FileTask, make_task
from vision_scorer.batch.match_results import fill_tables
from vision_scorer.batch.result_cache import ResultCache
from vision_scorer.batch.roster import RosterPart, read_roster
from vision_scorer.batch.sequences import lay_out
from vision_scorer.batch.sources import Source, SourceIndex, find_sources
from vision_scorer.batch.workers import WorkerListener, core_count, run_locally
from vision_scorer.draw.archive_results import ArchiveResults, Note
from vision_scorer.draw.report import report_html
from vision_scorer.errors import ScorerError
from vision_scorer.files import TEMPORARY_GLOB, atomic_path
from vision_scorer.media.videos import open_video
from vision_scorer.rules.formats import Format
from vision_scorer.rules.sides import MIN_SIDES, known_words
from vision_scorer.rules.standings import DEFAULT_ORDER

CACHE, CORRECTIONS, REPORT = "scored.sqlite", "corrections.json", "report.html"
OUTPUTS = ("files.jsonl", "rounds.jsonl", "rounds.csv", "standings.csv", "matches.cmn.json", REPORT)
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
    def begin(self, costs: Mapping[str, float], done: int) -> None:
        """How much work each file that is left needs, by its name, and how many are already done."""

    def finish(self, task: FileTask) -> None: ...


def score_archive(request: BatchRequest, progress: BatchListener) -> ArchiveResults:
    """A file that fails is listed in the results. Bad usage raises BadOptionError before any is scored."""
    sources = find_sources(request.folders, progress.report)
    parts = read_roster(request.roster, SourceIndex(sources), request.format) if request.roster else []
    changes = request.corrections or request.output / CORRECTIONS
    corrections = read_corrections(changes) if request.corrections or changes.exists() else []
    results = ArchiveResults(
        {source.name: source.path for source in sources},
        [correction.model_dump(exclude_defaults=True) for correction in corrections],
    )
    for download in request.output.glob("corrections?*.json"):  # a browser numbers a second download
        if not request.corrections and not (changes.exists() and _newer(changes, download)):
            results.notes.append(Note(download.name, f"It is not applied until it is renamed {CORRECTIONS}."))
    for file, word in dict.fromkeys((part.file, seat.colour) for part in parts for seat in part.seats):
        if word not in known_words():
            results.notes.append(
                Note(file, f"The roster's '{word}' is no colour that is known. Is it a slip?")
            )
    for file in dict.fromkeys(part.file for part in parts if not part.source):
        progress.report(f"{file}: The roster names this file, but it is not in the folders.")
    try:
        request.output.mkdir(parents=True, exist_ok=True)
        with closing(ResultCache(request.output / CACHE)) as saved:
            for draft in request.output.glob(TEMPORARY_GLOB):  # left by a run that was killed
                draft.unlink()
            _score(_tasks(sources, parts, request), request, saved, progress)
            runs = lay_out(sources, saved.outcome, parts, corrections, request.format, results)
            fill_tables(results, runs, request.order)
            _write(request, sources, saved, results)
    except (OSError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise ScorerError(
            f"Cannot write to {request.output}: {reason}. Mend that, then repeat this command to resume."
        ) from None
    return results


def _newer(path: Path, other: Path) -> bool:
    return path.lstat().st_mtime_ns >= other.lstat().st_mtime_ns


def _tasks(sources: Sequence[Source], parts: Sequence[RosterPart], request: BatchRequest) -> list[FileTask]:
    """Names and 20s are applied afterwards, so a new roster or format scores nothing again.

    Only the number of sides, when it is more than two, has to be known first.
    """
    sides: dict[str, int] = {}
    for part in parts:
        count = part.format.sides if part.format else len(part.seats)
        sides[part.file] = max(count, sides.get(part.file, 0))
    tasks = []
    for source in sources:
        count = sides.get(source.name, request.format.sides if request.format else MIN_SIDES)
        given = {"sides": count} if count > MIN_SIDES and not request.options.get("sides") else {}
        tasks.append(make_task(source, {**request.options, **given}))
    return tasks


def _score(
    tasks: Sequence[FileTask], request: BatchRequest, saved: ResultCache, progress: BatchListener
) -> None:
    left = [task for task in tasks if not saved.is_done(task)]
    costs = {task.source.name: _cost_s(task.source) for task in left}
    progress.begin(costs, len(tasks) - len(left))
    if not left:
        return
    left.sort(key=lambda task: -costs[task.source.name])  # a long video that starts last would finish alone
    if request.scheduler is None:
        finished = run_locally(left, request.workers or core_count(), progress)
    else:
        finished = run_on_cluster(left, request.scheduler, progress)
    with closing(finished):
        for task, outcome in finished:
            saved.keep(task, outcome)
            if error := outcome.result.get("error"):
                progress.report(f"{task.source.path}: {error['message']}")
            progress.finish(task)


def _cost_s(source: Source) -> float:
    try:
        if source.kind == "video":
            with open_video(source.path) as video:
                return video.duration_s or PHOTO_AS_FOOTAGE_S
    except ScorerError:
        pass  # its task reports that
    return PHOTO_AS_FOOTAGE_S


def _write(
    request: BatchRequest, sources: Sequence[Source], saved: ResultCache, results: ArchiveResults
) -> None:
    if beyond := [played for played in results.matches if played.match.format.sides > 2]:
        message = f"CMN holds only two sides, so it leaves out {len(beyond)} of the matches."
        results.notes.append(Note("matches.cmn.json", message))
    texts: Sequence[Iterable[str]] = (
        exports.files_jsonl(sources, saved),
        exports.rounds_jsonl(results),
        exports.rounds_csv(results, request.delimiter),
        exports.standings_csv(results, request.delimiter),
        exports.matches_cmn(results),
        report_html(results, saved.picture, request.output),
    )
    for name, pieces in zip(OUTPUTS, texts, strict=True):
        try:
            with (
                atomic_path(request.output / name) as draft,
                draft.open("x", encoding="utf-8", errors="backslashreplace", newline="") as file,
            ):
                file.writelines(pieces)
        except PermissionError:
            raise OSError(f"{name} is read-only, or open in another program") from None
