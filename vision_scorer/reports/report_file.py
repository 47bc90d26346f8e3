"""A report's stored form: a zip of `report.json`, the board's picture, and a watched round's log and replay.

The models list every field that is stored, so nothing about people, files, cameras or dates can come along.
"""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import IO, Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator

from vision_scorer.errors import TooLargeError, UnreadableError
from vision_scorer.results import COLOUR_WORDS, LineRule, Point
from vision_scorer.rules.sides import MAX_SIDES, MIN_SIDES

VERSION = 1
MEDIA_TYPE = "application/zip"
SUMMARY, PICTURE, REPLAY, LOG = "report.json", "board.jpg", "replay.jpg", "observations.jsonl"
MEMBERS = (SUMMARY, PICTURE, REPLAY, LOG)
MAX_BYTES = 20_000_000  # of the zip, and of each member unpacked: ten times the usual largest

_FOREIGN = 'This is not a report. Make one with "This score is wrong" on a round\'s page.'
_DAMAGED = "The report is damaged. Copy it again, or ask for another."
_TOO_LARGE = f"This is no report: it is over {MAX_BYTES // 10**6} MB, packed or unpacked."


def _colour_word(word: str) -> str:
    if word not in COLOUR_WORDS:
        raise ValueError("not a colour word")
    return word


class ReportHeader(BaseModel):
    """What every version of `report.json` has."""

    format: Literal["crokinole-report"]
    version: int


class ReportedTally(BaseModel):
    """Each side's total, and the 20s set aside that the total includes."""

    totals: tuple[int, ...]
    set_aside: tuple[int, ...]


class ReportedDisc(BaseModel):
    """A disc as corrected. `read_as` is the scorer's colour and value, or None for a disc that it missed."""

    xy_mm: Point
    side: int
    value: int
    removed: bool
    read_as: tuple[str, int] | None


class ReportedReplay(BaseModel):
    """How the frames lie in `replay.jpg`: row by row, one for each time of each clip."""

    frame_px: tuple[int, int]
    columns: int
    clips_s: tuple[tuple[float, ...], ...]


class ScoreReport(ReportHeader):
    """`report.json`. The field names are the stored keys, and never change."""

    scorer_version: str  # of the scorer that made the report
    colours: tuple[Annotated[str, AfterValidator(_colour_word)], ...] = Field(
        min_length=MIN_SIDES, max_length=MAX_SIDES
    )
    line_rule: LineRule
    board: str | None
    watched_s: tuple[float, float] | None  # the round's start and end in the log; None for a photo
    given: ReportedTally  # by the scorer
    right: ReportedTally  # by the person
    discs: tuple[ReportedDisc, ...]
    warnings: tuple[str, ...]  # their codes
    replay: ReportedReplay | None

    @model_validator(mode="after")
    def _check_sides(self) -> Self:
        lists = (self.given.totals, self.given.set_aside, self.right.totals, self.right.set_aside)
        if any(len(each) != len(self.colours) for each in (*lists, set(self.colours))):
            raise ValueError("each side needs a colour of its own, and a number in each tally")
        return self


def pack_report(report: ScoreReport, members: Mapping[str, bytes]) -> bytes:
    """The zip of `report` and these other members. Its entries are all dated 1980."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in {SUMMARY: report.model_dump_json(indent=1).encode(), **members}.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16  # readable once unpacked
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def read_report(path: Path) -> tuple[ScoreReport, dict[str, bytes]]:
    """A report and its members by name, from its zip or from the folder that it was unpacked to.

    Raises UnreadableError or TooLargeError.
    """
    if not (path.is_dir() or path.is_file()):
        raise UnreadableError("There is no such file. Check the path.")
    if path.is_dir() and not (path / SUMMARY).is_file():
        raise UnreadableError("No reports lie directly inside this folder. Name one that has some.")
    try:
        members = _folder_members(path) if path.is_dir() else _zip_members(path)
    except OSError as error:
        raise UnreadableError(f"The report cannot be read: {error.strerror or error}.") from None
    try:
        version = ReportHeader.model_validate_json(members.get(SUMMARY, b"")).version
    except ValidationError:
        raise UnreadableError(_DAMAGED if {SUMMARY, PICTURE} <= members.keys() else _FOREIGN) from None
    if version > VERSION:
        raise UnreadableError(
            f"The report is of version {version}, and this scorer reads {VERSION}. Upgrade it."
        )
    try:
        return ScoreReport.model_validate_json(members[SUMMARY]), members
    except ValidationError:
        raise UnreadableError(_DAMAGED) from None


def _folder_members(folder: Path) -> dict[str, bytes]:
    return {name: _limited((folder / name).open("rb")) for name in MEMBERS if (folder / name).is_file()}


def _zip_members(path: Path) -> dict[str, bytes]:
    """Members are known by their last name, as a report that was unpacked and packed again has a folder."""
    content = _limited(path.open("rb"))
    if not content.startswith(b"PK"):
        raise UnreadableError(_FOREIGN)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = ((PurePosixPath(entry.filename).name, entry) for entry in archive.infolist())
            entries = [(name, entry) for name, entry in names if name in MEMBERS]
            if len(dict(entries)) < len(entries):
                raise UnreadableError("This holds several reports. Unpack it, and name their folders.")
            # zipfile unpacks the other methods whole, however little is asked for.
            if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for _, e in entries):
                raise UnreadableError("The report was packed again by another method. Use the original.")
            return {name: _limited(archive.open(entry)) for name, entry in entries}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError):
        raise UnreadableError(_DAMAGED) from None


def _limited(file: IO[bytes]) -> bytes:
    with file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise TooLargeError(_TOO_LARGE)
    return content
