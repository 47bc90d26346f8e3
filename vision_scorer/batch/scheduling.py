"""Give a batch's files to its workers, a long video in parts, and save each outcome as it comes."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from typing import Protocol

from vision_scorer.batch.file_parts import ObservedPart
from vision_scorer.batch.file_scoring import FileOutcome, FileTask, JoinTask, PartTask
from vision_scorer.batch.result_cache import ResultCache
from vision_scorer.batch.workers import WorkerListener, Workers
from vision_scorer.errors import ScorerError
from vision_scorer.media.lengths import seekable_length_s
from vision_scorer.system.plurals import counted
from vision_scorer.watching.handover import part_starts_s

PHOTO_AS_FOOTAGE_S = 6.0  # a photo takes about as long to score as this much video


class BatchListener(WorkerListener, Protocol):
    """Receives a batch's progress."""

    def begin(self, costs: Mapping[str, float], done: int) -> None:
        """Called once, with the work that each remaining file needs by its name, and the number done."""

    def finish(self, task: FileTask) -> None: ...


class _DividedFile:
    """A long video, and how far its parts have got. Their observations are kept only in the cache."""

    def __init__(self, task: FileTask, length_s: float, cache: ResultCache) -> None:
        self.task, self._length_s, self._cache = task, length_s, cache
        self._starts_s = part_starts_s(length_s)
        self._next_starts_s = cache.next_starts_s(task)  # of each observed part, by its own start
        self._failures: dict[float, FileOutcome] = {}
        self.shares = dict.fromkeys(filter(self.needs, self._starts_s), 0.0)  # of the parts for this run
        self.cost_s = max(length_s * len(self.shares) / len(self._starts_s), PHOTO_AS_FOOTAGE_S)
        self.resumed_count = len(self._starts_s) - len(self.shares)

    def _chain(self) -> tuple[list[float], float | None]:
        """The starts of the observed parts that follow on from the first, and of the next if there is one."""
        chain: list[float] = []
        start_s: float | None = self._starts_s[0]
        while start_s is not None and start_s in self._next_starts_s:
            chain.append(start_s)
            start_s = self._next_starts_s[start_s]
        return chain, start_s

    def needs(self, start_s: float) -> bool:
        """Whether a part is still to be observed. It is not if an earlier observer has gone through it."""
        _, next_s = self._chain()
        return next_s is not None and start_s >= next_s and start_s not in self._next_starts_s

    def tasks(self) -> list[FileTask]:
        """The parts that are needed or, once none is, their refereeing."""
        chain, next_s = self._chain()
        if next_s is None:
            parts = tuple(self._cache.part(self.task, start_s) for start_s in chain)
            return [JoinTask(**vars(self.task), parts=parts)]
        part_s = self._length_s / len(self._starts_s)
        return [
            PartTask(**vars(self.task), starts_s=tuple(self._starts_s[number:]), length_s=part_s)
            for number, start_s in enumerate(self._starts_s)
            if self.needs(start_s)
        ]

    def add(self, start_s: float, outcome: ObservedPart | FileOutcome) -> FileOutcome | FileTask | None:
        """Record a part's outcome. Returns the failure that stops the file, or its last task when due."""
        if not self.needs(start_s):
            return None
        if isinstance(outcome, FileOutcome):
            self._failures[start_s] = outcome
        else:
            self._cache.store_part(self.task, start_s, outcome)
            self._next_starts_s[start_s] = outcome.next_start_s
        _, next_s = self._chain()
        return self.tasks()[0] if next_s is None else self._failures.get(next_s)

    @property
    def share(self) -> float:
        """How much of this run's work on it is done."""
        shares = [share if self.needs(start_s) else 1.0 for start_s, share in self.shares.items()]
        return sum(shares) / len(shares)


class Schedule:
    """The work that is left on these files. Workers report to it, and it reports to `progress` by file."""

    def __init__(self, tasks: Sequence[FileTask], cache: ResultCache, progress: BatchListener) -> None:
        self._cache, self._progress = cache, progress
        self._divided: dict[str, _DividedFile] = {}
        cache.follow_renames(tasks)
        left = [task for task in tasks if not cache.is_done(task)]
        costs = {task.source.name: self._plan(task) for task in left}
        progress.begin(costs, len(tasks) - len(left))
        if outdated := sum(map(cache.is_outdated, left)):
            self.report(f"Another version of the scorer read {counted(outdated, 'file')}: scoring again.")
        for file in self._divided.values():
            if file.resumed_count:
                self.report(f"{file.task.label}: Resuming after {counted(file.resumed_count, 'part')}.")
        left.sort(key=lambda task: -costs[task.source.name])  # a video that starts last would finish alone
        self._unfinished = set(costs)
        self._waiting: list[FileTask] = []
        for task in left:
            divided = self._divided.get(task.source.name)
            self._waiting += divided.tasks() if divided else [task]

    def _plan(self, task: FileTask) -> float:
        """Divide a file if it is long, and return the work that it needs, in seconds of footage."""
        length_s = None
        if task.source.kind == "video":
            with suppress(ScorerError):  # its task reports that
                length_s = seekable_length_s(task.path)
        if not length_s or len(part_starts_s(length_s)) == 1:
            return length_s or PHOTO_AS_FOOTAGE_S
        self._divided[task.source.name] = file = _DividedFile(task, length_s, self._cache)
        return file.cost_s

    def run(self, workers: Workers) -> None:
        """Score every file. `workers` takes tasks from the front of a list, which changes as they finish."""
        if not self._waiting:
            return
        with closing(workers(self._waiting, self)) as finished:
            for task, outcome in finished:
                if isinstance(task, PartTask):
                    self._finish_part(task, outcome)
                elif isinstance(outcome, FileOutcome):
                    self._finish_file(task, outcome)
                if not self._unfinished:  # any part that is still running is not needed
                    return

    def report(self, message: str) -> None:
        self._progress.report(message)

    def advance(self, task: FileTask, share: float) -> None:
        if not isinstance(task, PartTask):
            self._progress.advance(task, share)
        elif file := self._divided.get(task.source.name):
            file.shares[task.starts_s[0]] = share
            self._progress.advance(task, file.share)

    def _finish_part(self, task: PartTask, outcome: ObservedPart | FileOutcome) -> None:
        if not (file := self._divided.get(task.source.name)):
            return
        following = file.add(task.starts_s[0], outcome)
        if isinstance(following, FileOutcome):
            self._finish_file(file.task, following)
        elif following:
            self._waiting.insert(0, following)
        self._waiting[:] = filter(self._is_needed, self._waiting)

    def _is_needed(self, task: FileTask) -> bool:
        file = self._divided.get(task.source.name)
        return not isinstance(task, PartTask) or bool(file and file.needs(task.starts_s[0]))

    def _finish_file(self, task: FileTask, outcome: FileOutcome) -> None:
        self._cache.store(task, outcome)
        if error := outcome.result.get("error"):
            self.report(f"{task.source.path}: {error['message']}")
        self._unfinished.remove(task.source.name)
        self._divided.pop(task.source.name, None)
        self._progress.finish(task)
