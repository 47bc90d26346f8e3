"""Write a file too large for memory, whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFTS = ".crokinole-*.tmp"


@contextmanager
def drafting(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A hidden name to write to, which replaces `path` if the block ends well. Raises OSError."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise OSError("it is not an ordinary file")
    draft = target.with_name(DRAFTS.replace("*", os.urandom(6).hex()))
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
