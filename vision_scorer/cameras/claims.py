"""Which camera has which match, among all the servers on one data folder.

A camera's claim is a file, which counts while the camera holds a lock beside it. The system frees the lock of
a server that is killed, so nothing has to time out, and the file then says what to resume.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from vision_scorer.matches.errors import CameraInUseError, StorageError
from vision_scorer.system.files import write_atomically

CLAIMS_FOLDER = "cameras"
RESUME_S = 30 * 60  # after a longer break, other people may be at the board
TURN_WAIT_S = 10.0  # for another camera's few reads and one write

_TAKEN = "Another camera is keeping the score of this match."
_IN_USE = "This camera is keeping another match's score, for another server."

TakeOver = Literal["never", "paused", "always"]  # whether to end another camera's claim


class Claim(BaseModel, frozen=True):
    """What a camera is watching. `device` is alike for two cameras that show the same board."""

    version: Literal[1] = 1
    match: str | None = None
    practice: str | None = None
    device: str | None = None
    is_paused: bool = False
    is_tables: bool = False  # the draw gave it this match

    @property
    def subject(self) -> str | None:
        return self.match or self.practice


NOTHING = Claim()


class ClaimFile:
    """One camera's claim, under `key` or, if other cameras have that, under the first free `key-2`, `key-3`.

    `id` is the one that it got, and `left` is what the last camera of that id was watching a short while ago.
    That is still its claim, so it outlasts a start that fails. Everything here may raise StorageError.
    """

    def __init__(self, data_folder: Path, key: str) -> None:
        self._folder = data_folder / CLAIMS_FOLDER
        with self._turn():
            ids = (f"{key}-{number}" if number > 1 else key for number in count(1))
            self.id = next(each for each in ids if not self._is_running(each))
            self._running = self._lock(self.id)
            self._running.acquire(timeout=0)
            path = self._path(self.id)
            is_recent = path.exists() and time.time() - path.stat().st_mtime < RESUME_S
            left = _read(path) if is_recent else NOTHING
            self.left = self._claim = NOTHING if any(self._rivals(left)) else left
            if self.left == NOTHING:
                self._write(self.id, NOTHING)

    def is_free(self, claim: Claim) -> bool:
        with self._turn():
            return not any(other.subject == claim.subject for _, other in self._rivals(claim))

    def take(self, claim: Claim, take_over: TakeOver) -> list[str]:
        """Make this claim, and return the ids of the cameras that lose theirs. Raises CameraInUseError."""
        with self._turn():
            rivals = dict(self._rivals(claim))
            for other in rivals.values():
                if not (take_over == "always" or (take_over == "paused" and other.is_paused)):
                    raise CameraInUseError(_TAKEN if other.subject == claim.subject else _IN_USE)
            for other_id in rivals:
                self._write(other_id, NOTHING)
            self._write(self.id, claim)
            self._claim = claim
        return list(rivals)

    def renew(self, claim: Claim) -> bool:
        """Keep the claim up to date, and recent. False if another camera has taken over."""
        if claim == self._claim == NOTHING:
            return True
        with self._turn():
            is_lost = _read(self._path(self.id)) != self._claim
            is_new = claim.subject not in (None, self._claim.subject)
            if is_lost or (is_new and any(self._rivals(claim))):
                claim, is_lost = NOTHING, True
            if claim != self._claim:
                self._write(self.id, claim)
                self._claim = claim
            self._path(self.id).touch()
        return not is_lost

    def close(self) -> None:
        """Give the id up. A claim stays on the disk, to be resumed."""
        with suppress(StorageError), self._turn():
            self._running.release()
            if self._claim == NOTHING:
                self._path(self.id).unlink(missing_ok=True)
                Path(self._running.lock_file).unlink(missing_ok=True)
        self._running.release()

    def _rivals(self, claim: Claim) -> Iterator[tuple[str, Claim]]:
        """The other running cameras that watch the same match, or the same board, with their claims."""
        for path in self._folder.glob("*.json"):
            other = _read(path)
            is_alike = other.subject == claim.subject or (claim.device and other.device == claim.device)
            if other.subject and is_alike and path.stem != self.id and self._is_running(path.stem):
                yield path.stem, other

    def _is_running(self, camera_id: str) -> bool:
        try:
            with self._lock(camera_id).acquire(timeout=0):
                return False
        except Timeout:
            return True

    def _lock(self, name: str) -> FileLock:
        return FileLock(self._folder / f"{name}.lock", thread_local=False)

    def _path(self, camera_id: str) -> Path:
        return self._folder / f"{camera_id}.json"

    def _write(self, camera_id: str, claim: Claim) -> None:
        write_atomically(self._path(camera_id), claim.model_dump_json().encode())

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """No other camera, of any server, reads or changes a claim meanwhile."""
        try:
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(exist_ok=True)
            with self._lock("claims").acquire(TURN_WAIT_S, poll_interval=0.005):
                yield
        except OSError as error:
            reason = error.strerror or "another server is holding it"
            raise StorageError(
                f"The cameras' matches cannot be noted in {self._folder}: {reason}. "
                "Check that the disk has room and can be written to, or choose another folder with --data.",
                f"The camera's match cannot be noted: {reason}. Check the scorer's disk.",
            ) from None


def _read(path: Path) -> Claim:
    try:
        return Claim.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return NOTHING
