"""The errors of stored matches."""

import sqlite3

from vision_scorer.errors import ScorerError


def error_code(error: BaseException) -> int:
    """SQLite's primary result code for an error, or 0 for an error that is not SQLite's."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_disk_failure(error: BaseException) -> bool:
    """Whether an error comes from the disk, a lock or a lack of memory, and not from what is stored."""
    return isinstance(error, MemoryError) or error_code(error) not in (0, sqlite3.SQLITE_CORRUPT)


class NotFoundError(ScorerError):
    """No match, round or picture has this id."""

    code = "not_found"


class ConflictError(ScorerError):
    """The request is valid, but not in the match's present state."""

    code = "conflict"


class StaleError(ConflictError):
    """What a write would change has been changed since the revision that it carries."""

    code = "stale"


class CameraInUseError(ConflictError):
    """The camera is watching another match, which is still in play."""

    code = "camera_in_use"


class StorageError(ScorerError):
    """The data folder cannot be read or written."""

    code = "storage"


class DamagedMatchError(StorageError):
    """A match's rows cannot be parsed, or make no sense. They stay in the database."""

    def __init__(self, match_id: str, reason: str) -> None:
        super().__init__(
            f"Match {match_id} is damaged: {reason}. Restore the data folder from a backup, "
            f"or remove the match with 'crokinole match delete {match_id}'.",
            f"Match {match_id} is damaged: {reason}. The other matches are not affected.",
        )
        self.match_id = match_id
