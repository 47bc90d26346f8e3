"""`crokinole serve` or `review` as a real process on loopback, for measurements and tests."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

TIMEOUT_S = 120  # only so that a hang fails
POLL_S = 0.02


@dataclass(frozen=True)
class ServerProcess:
    process: subprocess.Popen[bytes]
    url: str
    log_path: Path

    @property
    def log(self) -> str:
        return self.log_path.read_text(encoding="utf-8")

    def client(self) -> httpx.Client:
        return httpx.Client(base_url=self.url, timeout=TIMEOUT_S, trust_env=False)


def serving(data: Path, *options: str, port: int = 0) -> AbstractContextManager[ServerProcess]:
    """A server on the data folder, as `listening` gives it."""
    return listening("serve", "--host", "127.0.0.1", "--port", str(port), "--data", str(data), *options)


@contextmanager
def listening(*arguments: str) -> Iterator[ServerProcess]:
    """Start a command that serves pages, yield it once it answers, and kill it afterwards."""
    command = [sys.executable, "-m", "vision_scorer", *arguments]
    with tempfile.TemporaryDirectory() as folder:
        log_path = Path(folder) / "log"
        with open(log_path, "wb") as log:
            process = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            deadline_s = time.monotonic() + TIMEOUT_S
            while not (found := re.search(rb"on (http://127\.0\.0\.1:\d+).*\n", log_path.read_bytes())):
                if process.poll() is not None or time.monotonic() > deadline_s:
                    raise RuntimeError(f"The server did not start: {log_path.read_bytes()!r}")
                time.sleep(POLL_S)
            served = ServerProcess(process, found[1].decode(), log_path)
            with served.client() as client:
                client.get("/")  # any answer will do, even a refusal for want of a token
            yield served
        finally:
            process.kill()
            process.wait()
