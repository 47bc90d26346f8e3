"""A real Dask cluster on this machine, for the tests and the benchmark of `crokinole batch`."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Left to itself Dask listens on every interface, and learns its own address by aiming at a public one.
LOOPBACK_ONLY = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
TIMEOUT_S = 120


def wait_until(is_ready: Callable[[], object]) -> None:
    """Poll until `is_ready()` is true. Raises TimeoutError after `TIMEOUT_S`."""
    deadline_s = time.monotonic() + TIMEOUT_S
    while not is_ready():
        if time.monotonic() > deadline_s:
            raise TimeoutError
        time.sleep(0.02)


@contextmanager
def local_cluster(folder: Path) -> Iterator[tuple[str, list[subprocess.Popen[bytes]]]]:
    """Yields the scheduler's address and the processes: the scheduler, then its two workers."""
    from distributed import Client

    processes: list[subprocess.Popen[bytes]] = []
    scheduler_file = folder / "scheduler.json"

    def start(*arguments: str) -> None:
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK_ONLY]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    def address() -> str:
        with suppress(OSError, ValueError):
            return json.loads(scheduler_file.read_text())["address"]
        return ""

    try:
        start("scheduler", "--port", "0", "--scheduler-file", str(scheduler_file))
        wait_until(address)
        for _ in range(2):
            start("worker", address(), "--nthreads", "1", "--no-nanny", "--local-directory", str(folder))
        with Client(address(), set_as_default=False) as client:
            client.wait_for_workers(2, TIMEOUT_S)
        yield address(), processes
    finally:
        for process in processes:
            process.kill()
            process.wait()
