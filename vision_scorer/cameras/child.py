"""What runs in a camera's own process. Its libraries load only once the process has limited its threads.

It is sent a `CameraSource` and the data folder, and then calls as (number, method, arguments). Each message
back is a kind and its values: `failed`, `event`, `match`, `answer`, or `beat` while frames are being taken.
"""

import logging
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from vision_scorer.errors import ScorerError

BEAT_S = 1.0

_log = logging.getLogger(__name__)


def run_camera(pipe: Connection) -> None:
    from vision_scorer.cameras.driver import CameraDriver
    from vision_scorer.matches.store import MatchStore

    send_lock = threading.Lock()

    def send(*message: object) -> None:
        with send_lock:
            pipe.send(message)

    def answer(number: int, method: str, arguments: tuple[Any, ...]) -> None:
        try:
            send("answer", number, getattr(driver, method)(*arguments))
        except ScorerError as error:
            send("answer", number, error)
        except Exception:
            _log.exception("A camera failed")
            send("answer", number, ScorerError("The scorer has a bug. Try again, and report this."))

    def take_calls() -> None:
        # One thread for each method. A command waits for the frame in hand, and must not hold up a phone's
        # video, and every thread that has made a picture keeps the memory for one.
        threads = defaultdict[str, ThreadPoolExecutor](lambda: ThreadPoolExecutor(1))
        with suppress(EOFError, OSError):
            while True:
                number, method, arguments = pipe.recv()
                threads[method].submit(answer, number, method, arguments)

    source, folder = pipe.recv()
    store = MatchStore(folder, lambda stored: send("match", stored))
    try:
        driver = CameraDriver(source, store, lambda name, body: send("event", name, body))
    except ScorerError as error:
        return send("failed", error)
    threading.Thread(target=take_calls, daemon=True).start()
    while True:
        beat_at_s = time.monotonic() + BEAT_S
        while time.monotonic() < beat_at_s:
            driver.step()
        send("beat")
