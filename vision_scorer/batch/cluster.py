"""Run the same tasks on a Dask cluster. Workers only read files: their outcomes come back over Dask."""

import logging
import os
import queue
import time
import uuid
from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING

import vision_scorer
from vision_scorer.batch.file_scoring import FileTask, TaskOutcome, failure, run_task
from vision_scorer.batch.workers import DIED_MESSAGE, WORKER_DIED, FinishedTasks, WorkerListener
from vision_scorer.errors import BadOptionError, ScorerError, UnreadableError

if TYPE_CHECKING:
    from distributed import Client, Future

CONNECT_S = 10
POLL_S = 0.5


def run_on_cluster(waiting: list[FileTask], listener: WorkerListener, address: str) -> FinishedTasks:
    """Each task's outcome as it comes. Dask gives a dead worker's task to another.

    Tasks are taken from the front of `waiting`, which the caller may change after each outcome.
    Raises BadOptionError when the scheduler cannot be reached, and ScorerError when it is lost.
    """
    client = _connect(address)
    try:
        yield from _run(client, waiting, listener)
    except (OSError, CancelledError):
        raise ScorerError(
            f"The scheduler at {address} was lost. Start it again, then repeat this command to resume."
        ) from None
    finally:
        with suppress(OSError):
            client.close(timeout=CONNECT_S)


def _connect(address: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        raise BadOptionError('--scheduler needs Dask. Install it with: pip install ".[cluster]"') from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs tracebacks of what we report
    try:
        if not address.strip():  # Dask would start a cluster of its own
            raise ValueError
        return Client(address, timeout=CONNECT_S, set_as_default=False, direct_to_workers=False)
    except (OSError, ValueError):
        raise BadOptionError(
            f"No Dask scheduler answers at {address!r}. Give the address that `dask scheduler` prints."
        ) from None


def _run(client: "Client", waiting: list[FileTask], listener: WorkerListener) -> FinishedTasks:
    topic = f"crokinole-{uuid.uuid4().hex}"
    updates: queue.SimpleQueue[tuple[str, float | None]] = queue.SimpleQueue()  # a key, and its share or None
    client.subscribe_topic(topic, lambda event: updates.put(tuple(event[1])))
    numbers = count()
    running: dict[str, tuple[Future, FileTask]] = {}
    threads: dict[str, int] | None = None
    polled_s = 0.0
    while waiting or running:
        if threads is None or time.monotonic() - polled_s > POLL_S:
            threads, polled_s = _poll_workers(client, threads, listener), time.monotonic()
        # No more than can run: Dask blames a worker's death on the tasks queued there too.
        while waiting and len(running) < sum(threads.values()):
            task, key = waiting.pop(0), f"{topic}-{next(numbers)}"
            future = client.submit(_remote_task, task, vision_scorer.__version__, topic, key, key=key)
            future.add_done_callback(lambda done: updates.put((done.key, None)))
            running[key] = future, task
        try:
            key, share = updates.get(timeout=POLL_S)
        except queue.Empty:
            continue
        if key in running and share is not None:
            listener.advance(running[key][1], share)
        elif key in running:
            future, task = running.pop(key)
            yield task, _outcome(future, task)


def _poll_workers(
    client: "Client", before: dict[str, int] | None, listener: WorkerListener
) -> dict[str, int]:
    """The number of threads of each worker, by address. Reports those that have gone since `before`."""
    if client.status != "running":
        raise ConnectionError
    now: dict[str, int] = client.nthreads()
    for address in sorted(set(before or ()) - set(now)):
        listener.report(f"The worker at {address} is gone. Its work goes to another.")
    if not now and before != {}:
        listener.report("The cluster has no workers. Waiting for one: start it with `dask worker`.")
    return now


def _outcome(future: "Future", task: FileTask) -> TaskOutcome:
    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker:
        return failure(task, WORKER_DIED, DIED_MESSAGE)
    except (OSError, CancelledError, ScorerError):
        raise
    except Exception as error:  # the task catches its own faults, so it never began
        raise ScorerError(
            f"The cluster cannot run the scorer ({type(error).__name__}: {error}). Install the same "
            "version, with the cluster extra, for the scheduler and every worker."
        ) from None


def _remote_task(task: FileTask, version: str, topic: str, key: str) -> TaskOutcome:
    from distributed import get_worker

    worker = get_worker()
    if version != vision_scorer.__version__:
        raise RuntimeError(f"{worker.address} has version {vision_scorer.__version__}, not {version}")
    if not os.path.exists(task.path):
        message = f"The worker at {worker.address} cannot see {task.path}. Share the folder at that path."
        return failure(task, UnreadableError.code, message)
    return run_task(task, lambda share: worker.log_event(topic, (key, share)))
