"""Save what was observed in footage as JSON Lines, and read it back. docs/formats.md describes the file."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Annotated, BinaryIO, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from vision_scorer.errors import BadOptionError, UnreadableError
from vision_scorer.game.options import GameRules
from vision_scorer.results import COLOUR_WORDS
from vision_scorer.rules.shots import OpenBoardRule
from vision_scorer.rules.sides import MAX_SIDES, MIN_SIDES
from vision_scorer.system.files import LOG_SUFFIX, atomic_path, is_log, write_errors
from vision_scorer.tracking.observations import Observation, SettledPosition
from vision_scorer.watching.watcher import MAX_DISCS_EACH

VERSION = 1
MAX_LINE_BYTES = 200_000  # several times the longest position
MAX_DISCS = 128  # twice the most that are measured in a picture
MAX_MM, MAX_TIME_S = 1e4, 1e8


class LogHeader(BaseModel):
    """The first line. The field names are the stored keys, and never change."""

    format: Literal["crokinole-observations"]
    version: int
    sides: int = Field(ge=MIN_SIDES, le=MAX_SIDES)
    discs: int | None = Field(ge=1, le=MAX_DISCS_EACH)
    open_board: OpenBoardRule


_LINE: TypeAdapter[Observation] = TypeAdapter(
    Annotated[Observation, Field(discriminator="kind")], config=ConfigDict(allow_inf_nan=False)
)


def log_bytes(rules: GameRules, observations: Iterable[Observation]) -> bytes:
    """The content of a log of these observations."""
    header = LogHeader(
        format="crokinole-observations",
        version=VERSION,
        sides=rules.side_count,
        discs=rules.discs_each,
        open_board=rules.open_board,
    )
    return b"\n".join((header.model_dump_json().encode(), *map(_LINE.dump_json, observations), b""))


def logged_observations(content: bytes) -> list[Observation]:
    """The observations that `log_bytes` was given. Raises UnreadableError."""
    header, *lines = content.splitlines()
    _rules(header)
    return [_observation(number, line) for number, line in enumerate(lines, 2)]


@contextmanager
def writing_log(path: str | os.PathLike[str], rules: GameRules) -> Iterator[Callable[[Observation], None]]:
    """Yield a function that adds an observation. The file appears when the block ends without an error."""
    if not is_log(path):  # and so it cannot replace a video
        raise BadOptionError(f"Cannot save the log as {os.fspath(path)}. End its name in {LOG_SUFFIX}.")
    with write_errors(path), atomic_path(path) as temporary, temporary.open("xb") as file:

        def add(observation: Observation) -> None:
            file.write(_LINE.dump_json(observation) + b"\n")

        file.write(log_bytes(rules, ()))
        yield add


@contextmanager
def reading_log(path: str | os.PathLike[str]) -> Iterator[tuple[GameRules, Iterator[Observation]]]:
    """Yield the rules that a log was made under, and its observations. Raises UnreadableError."""
    if not os.path.isfile(path):
        raise UnreadableError("There is no such file. Check the path.")
    try:
        with open(path, "rb") as file:
            lines = _lines(file)
            yield _rules(next(lines, (0, b""))[1]), (_observation(*line) for line in lines)
    except OSError as error:
        raise UnreadableError(f"The log cannot be read: {error.strerror or error}.") from None


def _lines(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, with its number. One too long comes in parts, which do not parse."""
    for number, line in zip(count(1), iter(lambda: file.readline(MAX_LINE_BYTES), b"")):
        if line := line.removeprefix(b"\xef\xbb\xbf").strip():
            yield number, line


def _rules(line: bytes) -> GameRules:
    try:
        header = LogHeader.model_validate_json(line)
    except ValidationError:
        raise UnreadableError(
            "This is not a log of observations. Make one with `crokinole video --save-log`."
        ) from None
    if header.version != VERSION:
        raise UnreadableError(
            f"The log is of version {header.version}, and this scorer reads {VERSION}. Upgrade it."
        )
    return GameRules(header.sides, header.discs, header.open_board)


def _observation(number: int, line: bytes) -> Observation:
    try:
        observation = _LINE.validate_json(line)
        if abs(observation.time_s) < MAX_TIME_S and (
            observation.kind != "position" or _is_sound(observation)
        ):
            return observation
    except ValidationError:
        pass
    raise UnreadableError(f"Line {number} of the log is damaged. Copy the file again, or save it afresh.")


def _is_sound(position: SettledPosition) -> bool:
    """Whether the values could have come from a board."""
    entry, discs = position.hole_entry, position.discs
    colours = {
        *position.sides,
        *(disc.colour for disc in discs),
        *(disc.player for disc in position.scored.discs),
    }
    colours |= {entry.colour} if entry and entry.colour is not None else set()
    return (
        colours <= set(COLOUR_WORDS)
        and len(position.sides) <= MAX_SIDES
        and len(discs) <= MAX_DISCS
        and all(disc.values and max(map(abs, disc.xy_mm)) < MAX_MM for disc in discs)
    )
