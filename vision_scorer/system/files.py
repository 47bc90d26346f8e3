"""Write a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vision_scorer.errors import ScorerError

TEMPORARY_GLOB = ".crokinole-*.tmp"  # a killed process leaves such a file beside its target
LOG_SUFFIX = ".jsonl"  # of a log of observations


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path to write to, which replaces `path` when the block ends without an error.

    A failure or an interruption leaves the old file as it was. A symbolic link is followed, not replaced.
    Raises OSError.
    """
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():  # renaming over a device or a pipe would destroy it
        raise OSError("it is not an ordinary file")
    temporary = target.with_name(TEMPORARY_GLOB.replace("*", os.urandom(6).hex()))
    try:
        yield temporary
        with temporary.open("r+b") as written:
            os.fsync(written)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file at `path` with `content`, through `atomic_path`. Raises OSError."""
    with atomic_path(path) as temporary, temporary.open("xb") as file:
        file.write(content)


@contextmanager
def write_errors(path: str | os.PathLike[str]) -> Iterator[None]:
    """Raise any OSError of the block as a ScorerError, which says that `path` cannot be written."""
    try:
        yield
    except OSError as error:
        raise ScorerError(f"Cannot write {os.fspath(path)}: {error.strerror or error}.") from None


def is_log(path: str | os.PathLike[str]) -> bool:
    """Whether it is named as a log of observations is."""
    return os.fspath(path).lower().endswith(LOG_SUFFIX)
