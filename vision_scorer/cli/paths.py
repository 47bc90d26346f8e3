"""Which files a command reads, and where it may write."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from vision_scorer.cli import terminal
from vision_scorer.errors import BadOptionError
from vision_scorer.media.discovery import OVERLAY_ENDING, list_folder, media_kind
from vision_scorer.system import outputs
from vision_scorer.system.files import write_atomically

PICTURE_FORMATS = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG", ".webp": "WEBP"}


def list_inputs(arguments: Iterable[str]) -> list[str]:
    """The arguments in order, each folder replaced by the photos directly inside it.

    A folder that gives none stays, to be reported in its turn.
    """
    return [path for argument in arguments for path in _photos_in(argument) or [argument]]


def plan_overlays(target: str, inputs: Sequence[str], calibration: str | None) -> list[Path]:
    """One picture's path for each input. Raises BadOptionError when `target` cannot be used."""
    from vision_scorer.draw.overlay import is_drawing

    path = Path(target)
    if not target:
        raise BadOptionError("--overlay needs a file or a folder.")
    if os.path.isdir(path) or target.endswith(("/", os.sep)) or not path.suffix:
        pictures = _overlay_paths(path, inputs)
        outputs.prepare_outputs(inputs=[*inputs, calibration], derived=dict.fromkeys(pictures, is_drawing))
        return pictures
    if len(inputs) > 1:
        raise BadOptionError(f"Several photos need a folder for --overlay, such as {path.stem}{os.sep}.")
    picture_format(path)
    outputs.prepare_outputs(inputs=[*inputs, calibration], named=[path])
    return [path]


def picture_format(path: Path) -> str:
    if path.suffix.lower() not in PICTURE_FORMATS:
        raise BadOptionError(f"Cannot save a picture as {path}. End its name in .jpg, .png or .webp.")
    return PICTURE_FORMATS[path.suffix.lower()]


def save(path: Path, content: bytes) -> bool:
    """Write a file, or say why not."""
    try:
        write_atomically(path, content)
    except OSError as error:
        terminal.print_status(f"Error: Cannot write {path}: {terminal.reason(error)}.")
        return False
    return True


def _photos_in(folder: str) -> list[str]:
    try:
        return [path for path in list_folder(folder) if media_kind(path, probe_video=False) == "photo"]
    except OSError:
        return []


def _overlay_paths(folder: Path, inputs: Sequence[str]) -> list[Path]:
    """NAME.overlay.jpg for each input, numbered where two share a name."""
    taken: set[str] = set()
    pictures = []
    for source in inputs:
        stem = name = Path(source).stem
        copy = 1
        while name.casefold() in taken:  # some file systems ignore case
            copy += 1
            name = f"{stem}-{copy}"
        taken.add(name.casefold())
        pictures.append(folder / f"{name}{OVERLAY_ENDING}")
    return pictures
