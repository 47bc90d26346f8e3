"""The corrections file that the report saves: its stored schema, and how each item changes a round."""

import json
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from vision_scorer.batch.csv_reader import read_small_file
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.archive import ArchiveRound, CorrectionKind
from vision_scorer.matches.questions import dismiss_doubts
from vision_scorer.matches.round import RoundRecord
from vision_scorer.rules.discs import RING_POINTS
from vision_scorer.rules.round import HOLE_POINTS, MAX_SET_ASIDE
from vision_scorer.rules.sides import MAX_SIDES, MAX_WORD_LENGTH, MIN_SIDES

FORMAT, VERSION = "crokinole-corrections", 1
SAME_ROUND_S = 1.0  # a correction still finds its round when a new scoring moves the first shot this much
_KINDS: dict[str, CorrectionKind] = {
    "accept": "accepted",
    "correct": "corrected",
    "discard": "discarded",
    "add": "added",
}


class CorrectedSideV1(BaseModel):
    """One side's numbers, as stored."""

    model_config = ConfigDict(strict=True, frozen=True)

    colour: Annotated[
        str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=MAX_WORD_LENGTH)
    ]
    total: int = Field(ge=0, le=HOLE_POINTS * MAX_SET_ASIDE, multiple_of=min(RING_POINTS))
    twenties: int = Field(ge=0, le=MAX_SET_ASIDE)

    @model_validator(mode="after")
    def _includes_its_twenties(self) -> Self:
        if self.total < HOLE_POINTS * self.twenties:
            raise ValueError("a total includes its 20s, so it cannot be less than they are")
        return self


class ArchiveCorrectionV1(BaseModel):
    """One stored correction, to the round in play in `file` at `time_s`, or to a photo's only round."""

    model_config = ConfigDict(strict=True, frozen=True)

    action: Literal["correct", "accept", "discard", "add"]
    file: str
    time_s: float | None = Field(default=None, ge=0, le=10**6)
    sides: list[CorrectedSideV1] = Field(default=[], max_length=MAX_SIDES)
    seen: dict[str, int] | None = None  # the scorer's totals then, to show when they have changed since

    @property
    def has_tallies(self) -> bool:
        return self.action in ("correct", "add")

    @model_validator(mode="after")
    def _has_its_sides(self) -> Self:
        colours = {side.colour for side in self.sides}
        if self.has_tallies and not MIN_SIDES <= len(colours) == len(self.sides):
            raise ValueError("a round needs at least two sides, of different colours")
        return self

    def to_model(self, record: RoundRecord) -> RoundRecord:
        """`record` with this correction's tallies typed in, or with its doubts dismissed."""
        if not self.has_tallies:
            return dismiss_doubts(record)
        return record.with_tallies(
            [side.colour for side in self.sides],
            [side.total - HOLE_POINTS * side.twenties for side in self.sides],
            [side.twenties for side in self.sides],
        )


def read_corrections(path: Path) -> list[ArchiveCorrectionV1]:
    """The corrections in a file. Raises BadOptionError, since results without them would be wrong."""
    remedy = "Mend it, or save it again from the report."
    try:
        document = json.loads(read_small_file(path))
        json.dumps(document, ensure_ascii=False).encode()  # refuses half of a surrogate pair
        is_ours = document["format"] == FORMAT and isinstance(document["corrections"], list)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise BadOptionError(f"{path}, {where}: This is not JSON ({error.msg}). {remedy}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadOptionError(f"{path}, line {line}: This is not Unicode text. Save it as UTF-8.") from None
    except (ValueError, TypeError, KeyError, RecursionError):
        is_ours = False
    if not is_ours:
        raise BadOptionError(f"{path} is not a file of corrections. Save it again from the report.")
    if not isinstance(document.get("version"), int | float):
        raise BadOptionError(f'{path} needs a number for its version, as in "version": {VERSION}. {remedy}')
    if document["version"] != VERSION:
        raise BadOptionError(f"{path} is from another version of the scorer. Upgrade the scorer.")
    corrections = []
    for number, item in enumerate(document["corrections"], 1):
        try:
            corrections.append(ArchiveCorrectionV1.model_validate(item))
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f", {step}" for step in first["loc"] if isinstance(step, str))
            raise BadOptionError(f"{path}, correction {number}{where}: {first['msg']}. {remedy}") from None
    return corrections


def applies_to(correction: ArchiveCorrectionV1, round_: ArchiveRound) -> bool:
    """Whether a correction to a round's file is one to that round."""
    if round_.correction_kind == "added":
        return False
    if correction.time_s is None or round_.start_s is None:
        return round_.start_s is None
    ends_here = round_.end_file == round_.file
    last_s = round_.end_s if ends_here and round_.end_s is not None else correction.time_s
    return round_.start_s - SAME_ROUND_S <= correction.time_s <= last_s


def apply_correction(round_: ArchiveRound, correction: ArchiveCorrectionV1, index: int) -> None:
    """Change a round by the correction at `index` in the file.

    That settles its doubts, unless the scorer's totals have changed since the correction was made.
    """
    round_.record = correction.to_model(round_.record)
    round_.correction_kind, round_.correction_index = _KINDS[correction.action], index
    round_.complete |= correction.has_tallies
    round_.archive_doubts = ()
    if correction.seen and round_.scorer_totals and correction.seen != round_.scorer_totals:
        message = "The scorer sees other totals than when this was changed by hand. Check it again."
        round_.add_doubt(message, round_.start_s)
