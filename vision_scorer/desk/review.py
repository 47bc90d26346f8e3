"""A results folder under review: its steps as they are now, saving answers, and rewriting its outputs."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vision_scorer.batch.corrections_file import SavedCorrection
from vision_scorer.batch.results_folder import ResultsFolder, open_cache, open_results, rewrite_outputs
from vision_scorer.batch.run_record import RUN_RECORD
from vision_scorer.desk.answers import applied, check_discs
from vision_scorer.desk.documents import results_json
from vision_scorer.desk.schemas import CorrectionsChange, DeskResultsJson
from vision_scorer.desk.steps import ReviewStep, digest, review_steps
from vision_scorer.errors import ScorerError
from vision_scorer.matches.archive import ArchiveResults, FootageMatch

CHECK_EVERY_S = 1.0  # for answers that the outputs lack, and for a new run
RETRY_AFTER_S = 5.0  # a spreadsheet may hold a CSV for hours, and each try costs as much as a success


@dataclass(frozen=True)
class ReviewState:
    """One run's results with one list of corrections."""

    folder: ResultsFolder
    saved: Sequence[SavedCorrection]

    @cached_property
    def matches(self) -> list[FootageMatch]:
        return self.folder.matches(self.saved)

    @cached_property
    def steps(self) -> list[ReviewStep]:
        return list(review_steps(self.matches, self.saved))

    @cached_property
    def document(self) -> DeskResultsJson:
        return results_json(self.folder, self.steps)

    @cached_property
    def revision(self) -> str:
        return digest(self.document)

    def step_with(self, corrections: Sequence[SavedCorrection]) -> ReviewStep | None:
        """The step that any of these corrections answers."""
        return next((step for step in self.steps if any(each in step.saved for each in corrections)), None)


class FolderReview:
    """The corrections file is the only record of answers, so it is read again before every use.

    The scored files are held in memory: a batch may lock their cache for hours, and answers go on meanwhile.
    Raises ScorerError for a folder that holds no results.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.cache_lock = threading.Lock()  # two threads in the cache would each take the other for a batch
        self.pictures: dict[tuple[str, int], bytes] = {}  # each round's WebP, by its file and its number
        self.written_results: ArchiveResults | None = None  # those of the outputs
        self.outputs_problem: str | None = None
        self._lock = threading.RLock()
        self._read_run()
        self.latest = ReviewState(self._folder, self._folder.corrections())
        self._written: ReviewState | None = None  # a desk that was killed may have left the outputs behind
        self._closing = threading.Event()
        self._writer = threading.Thread(target=self._keep_outputs_current, name="outputs", daemon=True)
        self._writer.start()

    def state(self) -> ReviewState:
        """The results as they are now. Raises ScorerError while the corrections cannot be read."""
        with self._lock:
            state = ReviewState(self._folder, self._folder.corrections())
            if state != self.latest:
                self.latest = state
            return self.latest

    def save(
        self, change_of: Callable[[ReviewState], CorrectionsChange], is_typed: bool
    ) -> CorrectionsChange:
        """Put a change on the disk, and return it. One that `is_typed` must be a score that can be made."""
        with self._lock:
            before = self.state()
            change = change_of(before)
            after = ReviewState(before.folder, applied(before.saved, change))
            for correction in change.added if is_typed else ():
                if step := after.step_with([correction]):
                    check_discs(correction, step.match.setup.format.discs)
            if after != before:
                # Cutting the matches takes a while, in which another desk may have saved.
                before.folder.save_corrections(applied(before.folder.corrections(), change))
                self.latest = after
            return change

    @property
    def has_current_outputs(self) -> bool:
        return self._written is self.latest

    def close(self) -> None:
        """Stop checking, and write the outputs a last time."""
        self._closing.set()
        self._writer.join()
        self.write_outputs()

    def write_outputs(self) -> None:
        """Take up any new run, and rewrite the outputs if they lack an answer. See `outputs_problem`."""
        try:
            with self.cache_lock:
                if self._run_stamp() != self._read_stamp:
                    self._read_run()
                if (state := self.state()) is not self._written:
                    self.written_results, self._written = rewrite_outputs(self.path), state
            self.outputs_problem = None
        except ScorerError as error:
            self.outputs_problem = error.message

    def _run_stamp(self) -> int | None:
        try:
            return (self.path / RUN_RECORD).stat().st_mtime_ns
        except OSError:
            return None

    def _read_run(self) -> None:
        stamp, folder = self._run_stamp(), open_results(self.path)
        with open_cache(self.path) as cache:
            self.pictures = {
                (source.name, number): cache.picture(source.name, number)
                for source in folder.run.sources
                for number in range(len(folder.outcome_of(source).rounds))
            }
        self._folder, self._read_stamp = folder, stamp

    def _keep_outputs_current(self) -> None:
        while not self._closing.wait(RETRY_AFTER_S if self.outputs_problem else CHECK_EVERY_S):
            self.write_outputs()
