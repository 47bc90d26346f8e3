"""Decide, before any work, whether a command may write its files. Every command asks here."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from vision_scorer.errors import BadOptionError
from vision_scorer.system.data_folder import CERTIFICATE_FILE, DATABASE_FILE, TOKEN_FILE

PathName = str | os.PathLike[str]
Recogniser = Callable[[Path], bool]  # whether this program wrote the file that is there

HEAD_BYTES = 4096  # as much of a file as `begins_with` reads
_SQLITE_SIDE_FILE = re.compile(r"-(wal|shm|journal)$")


def prepare_outputs(
    *,
    inputs: Iterable[PathName | None] = (),
    named: Iterable[PathName | None] = (),
    derived: Mapping[Path, Recogniser] | None = None,
    folders: Iterable[Path | None] = (),
) -> None:
    """Check a command's outputs, then make their folders. None, for an option not given, is passed over.

    `named` are the files whose names the user typed. `derived` are those whose names we chose: one that
    exists is replaced only if it is empty or its recogniser accepts it. No output may be one of `inputs`,
    another output, a database or the access token. `folders` must be writable too.
    Raises BadOptionError, which says what to do.
    """
    derived = derived or {}
    outputs = [*(Path(path) for path in named if path is not None), *derived]
    needed = [*filter(None, folders), *(path.parent for path in outputs)]
    taken = {_identity(path): "a file that this command reads" for path in inputs if path is not None}
    taken |= {_identity(folder): "a folder that this command writes to" for folder in needed}
    for path in outputs:
        if os.path.exists(path) and not os.path.isfile(path):
            raise BadOptionError(f"{path} is not an ordinary file. Choose another name.")
        if what := taken.get(_identity(path)) or _protected_kind(path):
            raise BadOptionError(f"Writing {path} would overwrite {what}. Choose another name.")
        taken[_identity(path)] = "another of this command's outputs"
    for path, is_ours in derived.items():
        if os.path.isfile(path) and os.path.getsize(path) and not is_ours(path):
            raise BadOptionError(
                f"This would overwrite {path}, which is not an earlier output of the same kind. "
                "Move or rename that file, or choose another place for the output."
            )
    for folder in dict.fromkeys(needed):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadOptionError(f"Cannot make the folder {folder}: {error.strerror}.") from None
        if not os.access(folder, os.W_OK):
            raise BadOptionError(f"The folder {folder} is read-only. Choose another.")


def begins_with(pattern: str) -> Recogniser:
    """A recogniser of files whose text, after any byte-order mark, starts with this regular expression."""

    def matches(path: Path) -> bool:
        try:
            with path.open("rb") as file:
                return bool(re.match(pattern, file.read(HEAD_BYTES).decode("utf-8-sig", "replace")))
        except OSError:
            return False

    return matches


def has_columns(*first_columns: str) -> Recogniser:
    """A recogniser of CSV files whose heading starts with these columns, between commas or semicolons."""
    return begins_with("[,;]".join(map(re.escape, first_columns)) + r"[,;\r\n]")


def _protected_kind(path: Path) -> str | None:
    """What is at `path`, in words, if no output may replace it. None otherwise."""
    target = Path(os.path.realpath(path))
    database = target.with_name(_SQLITE_SIDE_FILE.sub("", target.name))
    if target.name.casefold() == TOKEN_FILE:
        return "the access token"
    if target.name.casefold() == CERTIFICATE_FILE:
        return "the server's certificate"
    is_sqlite = begins_with("SQLite format 3\0")
    if database.name.casefold() == DATABASE_FILE or (os.path.isfile(database) and is_sqlite(database)):
        return "a database"
    return None


def _identity(path: PathName) -> tuple[int, int] | str:
    """Equal for two names of one file, through links too, and for new names that differ only in case."""
    real = os.path.realpath(path)  # this follows `new/..`, which stat cannot until `new` is made
    try:
        status = os.stat(real)
    except OSError:
        return real.casefold()
    return status.st_dev, status.st_ino
