"""Write a file whole or not at all."""

import os
from pathlib import Path


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file at `path`, so that a failure or an interruption leaves the old one as it was.

    A symbolic link is followed, not replaced. Raises OSError.
    """
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():  # renaming over a device or a pipe would destroy it
        raise OSError("it is not an ordinary file")
    draft = target.with_name(f".crokinole-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)
