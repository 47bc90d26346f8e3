"""Run tasks on this machine's cores.

The standard pools fail every task when one process dies, and cannot say which task it was running. Here each
process has a pipe of its own. Nothing heavy is imported at the top, so a worker can limit its threads first.
"""

import sys
from collections.abc import Callable, Generator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import TYPE_CHECKING, Protocol

from vision_scorer.system.processes import ChildProcess

if TYPE_CHECKING:
    from vision_scorer.batch.file_scoring import FileTask, TaskOutcome

MOST_ON_WINDOWS = 60  # before Python 3.13, one wait there cannot watch many more pipes
WORKER_DIED = "worker_died"
DIED_MESSAGE = (
    "Each worker that tried this file died. It may be damaged, or memory may be short: try fewer workers."
)

FinishedTasks = Generator[tuple["FileTask", "TaskOutcome"], None, None]


class WorkerListener(Protocol):
    """Receives messages for the user, and the share of each task that is done."""

    def report(self, message: str) -> None: ...

    def advance(self, task: "FileTask", share: float) -> None: ...


Workers = Callable[[list["FileTask"], WorkerListener], FinishedTasks]


def run_locally(waiting: list["FileTask"], listener: WorkerListener, worker_count: int) -> FinishedTasks:
    """Each task's outcome as it comes. A task whose worker dies is tried once more, in a new one.

    Tasks are taken from the front of `waiting`, which the caller may change after each outcome.
    """
    from vision_scorer.batch.file_scoring import failure

    most_workers = min(worker_count, MOST_ON_WINDOWS) if sys.platform == "win32" else worker_count
    idle: list[ChildProcess] = []
    busy: dict[Connection, tuple[ChildProcess, FileTask]] = {}
    retried: set[str] = set()
    try:
        while waiting or busy:
            while waiting and len(busy) < most_workers:
                worker, task = idle.pop() if idle else ChildProcess(_run_worker), waiting.pop(0)
                busy[worker.pipe] = worker, task
                with suppress(OSError):  # it has died, which the next read shows
                    worker.pipe.send(task)
            while idle:
                idle.pop().stop()
            ready = wait(list(busy))
            for worker, task in [job for pipe, job in busy.items() if pipe in ready]:
                try:
                    message = worker.pipe.recv()
                except (EOFError, OSError):
                    del busy[worker.pipe]
                    worker.stop()
                    if task.label in retried:
                        yield task, failure(task, WORKER_DIED, DIED_MESSAGE)
                    else:
                        listener.report(f"{task.label}: Its worker died, so it is being tried again.")
                        retried.add(task.label)
                        waiting.insert(0, task)
                    continue
                if isinstance(message, float):
                    listener.advance(task, message)
                else:
                    idle.append(busy.pop(worker.pipe)[0])
                    yield task, message
    finally:
        for worker in (*idle, *(worker for worker, _task in busy.values())):
            worker.stop()


def _run_worker(pipe: Connection) -> None:
    from vision_scorer.batch.file_scoring import run_task

    while True:
        pipe.send(run_task(pipe.recv(), pipe.send))
