"""A batch's results folder: its matches and its outputs, made from what was scored."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import chain
from pathlib import Path

from vision_scorer.batch import exports
from vision_scorer.batch.channel_archive import keep_filmed_rounds, unrenewed_notes
from vision_scorer.batch.corrections import SavedCorrections, with_present_names
from vision_scorer.batch.corrections_file import SavedCorrection, read_corrections, save_corrections
from vision_scorer.batch.file_scoring import FileOutcome
from vision_scorer.batch.match_results import MatchCutter
from vision_scorer.batch.result_cache import ResultCache
from vision_scorer.batch.run_record import RunRecord
from vision_scorer.batch.sequences import find_segments, group_segments
from vision_scorer.batch.sources import Source, SourceIndex
from vision_scorer.batch.totals import add_totals
from vision_scorer.draw.report import keep_for_report, report_html
from vision_scorer.errors import BadOptionError, ScorerError
from vision_scorer.matches.archive import ArchiveResults, FootageMatch, Note
from vision_scorer.matches.statistics_csv import PLAYER_COLUMNS, SHOT_COLUMNS, players_csv, shots_csv
from vision_scorer.media.videos import open_video
from vision_scorer.results import Round, Score
from vision_scorer.system.files import atomic_path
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


class ResultsFolder:
    """The results at `path`, of the `run` that is recorded there. `outcome_of` gives what each file scored.

    Its methods raise ScorerError, which says what to do.
    """

    def __init__(
        self,
        path: Path,
        run: RunRecord,
        outcome_of: Callable[[Source], FileOutcome],
        stamp_of: Callable[[str], str | None],
    ) -> None:
        self.path, self.run, self._stamp_of = path, run, stamp_of
        self.outcome_of = lru_cache(maxsize=1)(outcome_of)
        self._kept_reading = lru_cache(maxsize=None)(self._reading)  # for those who ask after every answer
        self.corrections_path = Path(run.corrections or path / CORRECTIONS)
        self.sources = SourceIndex(run.sources)

    def corrections(self) -> list[SavedCorrection]:
        """The corrections that are saved now, with their files named as in this run."""
        return self._read_corrections()[0]

    def save_corrections(self, corrections: Sequence[SavedCorrection]) -> None:
        """Replace them all. The outputs follow at the next `rewrite_outputs`."""
        with writing_to(self.path):
            save_corrections(self.corrections_path, corrections)

    def matches(self, corrections: Sequence[SavedCorrection] | None = None) -> list[FootageMatch]:
        """Every match in order, with these corrections or else the saved ones."""
        saved = self.corrections() if corrections is None else corrections
        return list(self._matches(saved, self._kept_reading, ArchiveResults({}, self.run.order)))

    def duration_s(self, file: str) -> float | None:
        """A video's length, if it is known."""
        source = self.sources.by_name.get(file)
        return self.outcome_of(source).whole_duration_s if source else None

    def write_outputs(self, cache: ResultCache) -> ArchiveResults:
        """Write the report and the exports. Returns the results."""
        saved, guesses = self._read_corrections()
        paths = {source.name: source.path for source in self.run.sources}
        results = ArchiveResults(paths, self.run.order, notes=[*self.run.notes, *guesses])
        has_names = bool(self.run.listed) or any(
            side.players for part in self.run.parts for side in part.sides
        )
        add_totals(results, self._kept(self._matches(saved, self._reading, results), results), has_names)
        results.notes += unrenewed_notes(self.run.channel, self.run.sources, self.path)
        self._write(cache, results)
        return results

    def _read_corrections(self) -> tuple[list[SavedCorrection], list[Note]]:
        path, missing = self.corrections_path, {part.file for part in self.run.parts if not part.source}

        def first_frame_s(item: SavedCorrection) -> float:
            (named,), _ = with_present_names([item], self.sources, self._stamp_of, missing)
            source = self.sources.by_name.get(named.file)
            return _first_frame_s(source) if source else 0.0

        saved = read_corrections(path, first_frame_s) if path.exists() else []
        return with_present_names(saved, self.sources, self._stamp_of, missing)

    def _reading(self, source: Source, number: int) -> Round | Score:
        fields = self.outcome_of(source).rounds[number] | {"source": source.name}
        return (Score if source.kind == "photo" else Round).from_dict(fields)

    def _matches(
        self,
        saved: Sequence[SavedCorrection],
        reading_of: Callable[[Source, int], Round | Score],
        results: ArchiveResults,
    ) -> Iterator[FootageMatch]:
        run, corrections = self.run, SavedCorrections(saved, self.duration_s)
        segments = find_segments(run.sources, self.outcome_of, run.parts, corrections, results)
        cutter = MatchCutter(run, reading_of, corrections, results.notes)
        for sequence in group_segments(segments, run.format, corrections):
            yield from cutter.matches(sequence)
        results.notes += [*corrections.notes, *corrections.unapplied_notes()]

    def _kept(self, matches: Iterable[FootageMatch], results: ArchiveResults) -> Iterator[FootageMatch]:
        """The same matches. What the outputs show of each is kept in `results` as it passes."""
        for match in matches:
            exports.keep_for_exports(results, match, self.run.delimiter)
            keep_for_report(results, match)
            if self.run.channel.wants_any or self.run.channel.match_videos:
                keep_filmed_rounds(results, match)
            yield match

    def _write(self, cache: ResultCache, results: ArchiveResults) -> None:
        texts: Sequence[Iterable[str]] = (
            exports.files_jsonl(self.run.sources, cache),
            exports.rounds_jsonl(results),
            exports.rounds_csv(results, self.run.delimiter),
            exports.standings_csv(results, self.run.delimiter),
            chain(shots_csv([], self.run.delimiter), results.shot_lines),
            players_csv(results.players, self.run.delimiter),
            exports.matches_cmn(results),
            report_html(results, cache.picture, self.path),
        )
        for name, pieces in zip(OUTPUTS, texts, strict=True):
            try:
                with (
                    atomic_path(self.path / name) as temporary,
                    temporary.open("x", encoding="utf-8", errors="backslashreplace", newline="") as file,
                ):
                    file.writelines(pieces)
            except PermissionError:
                raise OSError(f"{name} is read-only, or open in another program") from None


@lru_cache
def _first_frame_s(source: Source) -> float:
    """When a video's picture starts. It is 0 for one that cannot be read."""
    try:
        with open_video(source.path) as video:
            return video.start_s
    except ScorerError:
        return 0.0


def open_results(path: Path) -> ResultsFolder:
    """The results that a batch left in a folder, read into memory. The footage need not be there.

    Raises ScorerError for any other folder, and while a batch is writing to it.
    """
    run = RunRecord.load(path)

    @lru_cache
    def stamp_of(name: str) -> str | None:
        with open_cache(path) as scored:
            return scored.content_stamp(name)

    with open_cache(path) as scored:
        if lacking := [each.name for each in run.sources if not scored.has(each.name)]:
            raise BadOptionError(f"{path / CACHE} lacks {lacking[0]}. Run `crokinole batch` again.")
        outcomes = {source: scored.outcome(source) for source in run.sources}
    return ResultsFolder(path, run, outcomes.__getitem__, stamp_of)


def rewrite_outputs(path: Path) -> ArchiveResults:
    """Write the report and the exports again, with the corrections. Raises as `open_results` does."""
    folder = open_results(path)
    folder.corrections()  # any old name is looked up before the cache is locked
    prepare_outputs(derived={path / name: is_ours for name, is_ours in OUTPUTS.items()})
    with open_cache(path) as scored:
        return folder.write_outputs(scored)


@contextmanager
def open_cache(folder: Path) -> Iterator[ResultCache]:
    """A results folder's scored files and their pictures, locked meanwhile."""
    with writing_to(folder), closing(ResultCache(folder / CACHE)) as scored:
        yield scored


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Turn a failure of the disk or the cache into a ScorerError."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise ScorerError(
            f"Cannot write to {folder}: {reason}. Mend that, then repeat this command to resume."
        ) from None
