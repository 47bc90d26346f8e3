"""Score an archive: find its files, score those not yet done, and write the results."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from vision_scorer.batch.channel_archive import existing_files
from vision_scorer.batch.channel_files import ChannelFiles
from vision_scorer.batch.cluster import run_on_cluster
from vision_scorer.batch.corrections_file import read_corrections
from vision_scorer.batch.file_scoring import FileTask, make_task
from vision_scorer.batch.match_list import EventSchedule, event_matches, list_columns, read_match_list
from vision_scorer.batch.result_cache import ResultCache
from vision_scorer.batch.results_folder import CORRECTIONS, OUTPUTS, ResultsFolder, open_cache
from vision_scorer.batch.roster import ListedMatch, RosterPart, check_video_time, read_roster
from vision_scorer.batch.run_record import RUN_RECORD, RunRecord, is_run_record
from vision_scorer.batch.scheduling import BatchListener, Schedule
from vision_scorer.batch.sequences import MISSING_FILE
from vision_scorer.batch.sources import CHANNEL_FOLDER, Source, SourceIndex, find_sources
from vision_scorer.batch.workers import Workers, run_locally
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.text_files import encoding_notes, errors_at_line, read_text
from vision_scorer.matches.archive import ArchiveResults, Note
from vision_scorer.results import Score
from vision_scorer.rules.formats import Format
from vision_scorer.rules.sides import MIN_SIDES
from vision_scorer.rules.standings import DEFAULT_ORDER
from vision_scorer.system.files import TEMPORARY_GLOB
from vision_scorer.system.outputs import prepare_outputs
from vision_scorer.system.processes import core_count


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
    event: EventSchedule | None = None  # in place of a roster
    table: int | None = None  # the only one of a schedule that was filmed


def score_archive(request: BatchRequest, progress: BatchListener) -> ArchiveResults:
    """Score the files that are not in the cache, write every output, and return the results.

    A file that fails is listed in them. Bad usage raises BadOptionError before any file is scored, except
    for a time far past the end of a video, whose length is sure only once it has been read.
    """
    sources = find_sources(request.folders, progress.report, request.output)
    prepare_outputs(
        inputs=[request.roster, request.corrections],
        derived={request.output / name: is_ours for name, is_ours in OUTPUTS.items()}
        | {request.output / RUN_RECORD: is_run_record}
        | existing_files(request.channel, sources, request.output),
        folders=[request.output / CHANNEL_FOLDER if request.channel.wants_any else None],
    )
    run = _run_record(request, sources)
    if request.corrections or (request.output / CORRECTIONS).exists():  # a fault should stop the run early
        read_corrections(request.corrections or request.output / CORRECTIONS)
    for file in sorted({part.file for part in run.parts if not part.source}):
        progress.report(f"{file}: {MISSING_FILE}")
    with open_cache(request.output) as cache:
        for temporary in request.output.glob(TEMPORARY_GLOB):  # left by a run that was killed
            temporary.unlink()
        Schedule(_tasks(sources, [*run.parts, *run.listed], request), cache, progress).run(_workers(request))
        _check_roster_times(request.roster or "", run.parts, cache)
        run = run.model_copy(update={"table_changes": dict(_table_changes(run, request.output, cache))})
        run.save(request.output)
        folder = ResultsFolder(request.output, run, cache.outcome, cache.content_stamp)
        return folder.write_outputs(cache)


def _run_record(request: BatchRequest, sources: list[Source]) -> RunRecord:
    parts, listed, notes = _read_players(request, SourceIndex(sources))
    return RunRecord(
        sources=sources,
        parts=parts,
        listed=listed,
        notes=[Note(request.roster or "", message) for message in notes],
        options=json.loads(json.dumps(request.options, default=lambda profile: profile.to_dict())),
        format=request.format,
        order=tuple(request.order),
        corrections=str(request.corrections) if request.corrections else None,
        delimiter=request.delimiter,
        channel=request.channel,
    )


def _read_players(
    request: BatchRequest, sources: SourceIndex
) -> tuple[list[RosterPart], list[ListedMatch], list[str]]:
    """As `read_roster`, from whichever kind of roster or schedule was given."""
    if request.event:
        return [], event_matches(request.event, request.table, sources), []
    if not request.roster:
        return [], [], []
    text, encoding = read_text(request.roster, request.encoding)
    if columns := list_columns(text, request.roster):
        parts: list[RosterPart] = []
        listed, notes = read_match_list(text, request.roster, columns, sources, request.format, request.table)
    elif request.table:
        raise BadOptionError(f"--table is for a schedule, and {request.roster} is not one. Leave it out.")
    else:
        parts, listed, notes = read_roster(text, request.roster, sources, request.format)
    matches: list[RosterPart | ListedMatch] = [*parts, *listed]
    names = (name for match in matches for side in match.sides for name in side.players)
    labels = [*(part.match for part in parts), *(match.label for match in listed)]
    return parts, listed, [*encoding_notes(encoding, [*names, *labels]), *notes]


def _table_changes(run: RunRecord, output: Path, cache: ResultCache) -> Iterator[tuple[str, list[float]]]:
    """Those of each video that may hold several matches. The last run's stand while a file is the same."""
    known: dict[str, list[float]] = {}
    with suppress(BadOptionError):
        last = RunRecord.load(output)
        known = {each.stamp: last.table_changes.get(each.name, []) for each in last.sources}
    named = {part.file for part in run.parts if part.match and not part.latest_time_s}
    for source in (each for each in run.sources if each.kind == "video" and each.name not in named):
        rounds = cache.outcome(source).rounds
        if len(changes := known.get(source.stamp, [])) != len(rounds) > 1:
            from vision_scorer.batch.tables import table_changes  # scikit-image is slow to import

            pictures = (cache.picture(source.name, number) for number in range(len(rounds)))
            changes = table_changes(zip(map(Score.from_dict, rounds), pictures, strict=True))
        yield source.name, changes


def _check_roster_times(path: str, parts: Sequence[RosterPart], cache: ResultCache) -> None:
    for part in parts:
        if part.source and part.latest_time_s:
            with errors_at_line(path, part.line):
                check_video_time(part.latest_time_s, part.file, cache.outcome(part.source).whole_duration_s)


def _tasks(
    sources: Sequence[Source], parts: Sequence[RosterPart | ListedMatch], request: BatchRequest
) -> list[FileTask]:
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


def _workers(request: BatchRequest) -> Workers:
    if request.scheduler is not None:
        return partial(run_on_cluster, address=request.scheduler)
    return partial(run_locally, worker_count=request.workers or core_count())
