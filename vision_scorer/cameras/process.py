"""A camera's driver in a process of its own, which is started again if it dies, hangs or gets no picture."""

import logging
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from typing import Any, cast

from vision_scorer.cameras.child import run_camera
from vision_scorer.cameras.driver import COMMAND_TIMEOUT_S, NOT_ANSWERING, CameraSource
from vision_scorer.cameras.schemas import VideoReceipt
from vision_scorer.errors import ScorerError
from vision_scorer.live.schemas import LiveCommand, LiveStatus
from vision_scorer.live.session import Publish
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.match import StoredMatch
from vision_scorer.matches.store import MatchStore
from vision_scorer.media.frame_rate import FULL_FPS
from vision_scorer.media.phone_video import Piece
from vision_scorer.rules.matches import Match
from vision_scorer.system.processes import ChildProcess

SILENT_S = 10.0  # longer than End round takes after a gap: a process this quiet is shown as stuck
HUNG_S = 60.0  # longer than a stream that does not answer takes to fail: a process this quiet is replaced
QUICK_CALL_S = 3.0  # for a call that waits for no frame
RESTART_WAITS_S = (0.5, 2.0, 5.0, 10.0)  # the last repeats: each start costs a second of CPU time
STARTING = "The camera is starting."
_DIED = "This camera's scoring stopped, and is starting again."

_log = logging.getLogger(__name__)


class CameraProcess:
    """Stands for a `CameraDriver`. `run` is None while there is none, and otherwise counts the starts.

    `first_try` is done once the source has opened, or has the error if it did not.
    """

    def __init__(self, source: CameraSource, store: MatchStore, publish: Publish) -> None:
        self._source, self._store, self._publish = source, store, publish
        self.run: int | None = None
        self.first_try: Future[None] = Future()
        self.status = LiveStatus.without_picture(STARTING).model_dump(mode="json")
        self._child: ChildProcess | None = None
        self._is_silent = False
        self._last_match: Match | None = None
        self._numbers, self._calls = count(), dict[int, Future[Any]]()
        self._send_lock, self._closing = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._supervise, name="crokinole-camera", daemon=True)
        self._thread.start()

    def command(self, command: LiveCommand) -> None:
        self._call("command", (command,), COMMAND_TIMEOUT_S + QUICK_CALL_S)

    def preview_jpeg(self, size_px: int) -> bytes:
        return cast(bytes, self._call("preview_jpeg", (size_px,), QUICK_CALL_S))

    def add_video(self, piece: Piece) -> VideoReceipt:
        """Video that comes while the process is starting, or is stuck, is a gap."""
        with suppress(ConflictError):
            return cast(VideoReceipt, self._call("add_video", (piece,), QUICK_CALL_S))
        return VideoReceipt(restart=True, fps=FULL_FPS)

    def close(self) -> None:
        """Every change to a match is on the disk as it is made, so the process is simply killed."""
        self._closing.set()
        if child := self._child:
            child.process.kill()
        self._thread.join(QUICK_CALL_S)

    def _call(self, method: str, arguments: tuple[object, ...], timeout_s: float) -> Any:
        """The driver's answer. Raises what it raised, or ConflictError if it does not answer."""
        child, number = self._child, next(self._numbers)
        if not child or self.run is None or self._is_silent:
            raise ConflictError(self.status["problem"] or NOT_ANSWERING)
        answer = self._calls[number] = Future()
        try:
            if self._send_lock.acquire(timeout=QUICK_CALL_S):  # a process that is stuck lets its pipe fill
                try:
                    child.pipe.send((number, method, arguments))
                finally:
                    self._send_lock.release()
                return answer.result(timeout_s)
        except OSError:  # it has died, or the time is up
            pass
        finally:
            del self._calls[number]
        raise ConflictError(NOT_ANSWERING)

    def _supervise(self) -> None:
        failures = 0
        for run in count(1):
            problem = self._run_child(run)
            failures, self.run = 0 if self.run else failures + 1, None
            self._refuse_calls(problem.phone_message)
            self._set_status(LiveStatus.without_picture(problem.phone_message).model_dump(mode="json"))
            if not self.first_try.done():
                self.first_try.set_exception(problem)
            if self._closing.wait(RESTART_WAITS_S[min(failures, len(RESTART_WAITS_S) - 1)]):
                return

    def _run_child(self, run: int) -> ScorerError:
        """Start a process and pass on what it says. Returns why it ended."""
        try:
            child = self._child = ChildProcess(run_camera)
        except OSError as error:
            return ScorerError(f"This computer cannot take another camera: {error.strerror}.")
        try:
            child.pipe.send((self._source, self._store.database.path.parent))
            while not self._closing.is_set() and self._wait_for_message(child):
                kind, *values = child.pipe.recv()
                if kind == "failed":
                    return cast(ScorerError, values[0])
                self.run = run
                self._handle(kind, values)
                if not self.first_try.done():
                    self.first_try.set_result(None)
        except (EOFError, OSError):
            pass
        except Exception:  # this thread must outlive any one message
            _log.exception("A camera failed")
        finally:
            self._child = None
            child.stop()
        return ScorerError(_DIED)

    def _wait_for_message(self, child: ChildProcess) -> bool:
        """False for a process that has hung."""
        if child.pipe.poll(SILENT_S):
            return True
        known, self._is_silent = self.status, True
        if self.run:
            self._set_status(known | {"camera": "reconnecting", "problem": NOT_ANSWERING})
            self._refuse_calls(NOT_ANSWERING)
        has_message = child.pipe.poll(HUNG_S - SILENT_S)
        self._is_silent = False
        if has_message:
            self._set_status(known)
        return has_message

    def _handle(self, kind: str, values: list[Any]) -> None:
        if kind == "event" and values[0] == "live":
            self._set_status(values[1])
        elif kind == "event":
            self._publish(*values)
        elif kind == "match":
            self._announce(*values)
        elif kind == "answer":
            self._answer(*values)

    def _announce(self, stored: StoredMatch) -> None:
        """A club event shows nothing of a round in play, so its screens need not hear of each shot."""
        last, self._last_match = self._last_match, stored.match
        self._store.notify(stored, events=stored.match != last)

    def _answer(self, number: int, result: object) -> None:
        if (answer := self._calls.get(number)) and not answer.done():
            if isinstance(result, ScorerError):
                answer.set_exception(result)
            else:
                answer.set_result(result)

    def _refuse_calls(self, why: str) -> None:
        for number in list(self._calls):
            self._answer(number, ConflictError(why))

    def _set_status(self, status: Mapping[str, Any]) -> None:
        if status != self.status:
            self.status = dict(status)
            self._publish("live", status)
