"""Child processes that end with their parent. Nothing heavy is imported, so one can limit its threads."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection

from vision_scorer.system.allocator import reuse_freed_memory
from vision_scorer.system.threads import start_no_pools


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ChildProcess:
    """Runs `work` with the other end of `pipe`. The module of `work` must import NumPy only within it."""

    def __init__(self, work: Callable[[Connection], None]) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would inherit locked thread pools
        self.pipe, child_pipe = context.Pipe()
        self.process = context.Process(target=_run, args=(work, child_pipe), daemon=True)
        with _interrupts_held():
            self.process.start()
        child_pipe.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process that is started meanwhile inherits this, so Ctrl-C cannot break its imports off."""
    if sys.platform == "win32":
        yield
    else:
        resource_tracker.ensure_running()  # its first start would let them through again
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _run(work: Callable[[Connection], None], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which stops us
    threading.Thread(target=_die_with_parent, daemon=True).start()
    start_no_pools()
    reuse_freed_memory()
    with suppress(EOFError, OSError):  # the parent has closed the pipe
        work(pipe)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
