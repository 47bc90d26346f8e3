"""The corrections file: what people decided about a batch's rounds and matches, as it is stored."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.text_files import read_small_file
from vision_scorer.matches.alternatives import Option
from vision_scorer.matches.archive import Action, FootageRound, Span
from vision_scorer.rules.discs import RING_POINTS
from vision_scorer.rules.names import MAX_NAME_LENGTH, check_names, clean_name, partners
from vision_scorer.rules.round import HOLE_POINTS, MAX_SET_ASIDE
from vision_scorer.rules.sides import MAX_SIDES, MAX_WORD_LENGTH, MIN_SIDES
from vision_scorer.system.files import write_atomically

FORMAT, VERSION = "crokinole-corrections", 2  # version 1 has no split, join or name
SAME_ROUND_S = 1.0  # a correction still finds its round when a new scoring moves the first shot this much
MOST_PARTNERS = 2

MatchAction = Literal["split", "join", "name"]
ColourWord = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=MAX_WORD_LENGTH)
]


class CorrectedSide(BaseModel):
    """One side's numbers, as stored."""

    model_config = ConfigDict(strict=True, frozen=True)

    colour: ColourWord
    total: int = Field(ge=0, le=HOLE_POINTS * MAX_SET_ASIDE, multiple_of=min(RING_POINTS))
    twenties: int = Field(ge=0, le=MAX_SET_ASIDE)

    @model_validator(mode="after")
    def _includes_its_twenties(self) -> Self:
        if self.total < HOLE_POINTS * self.twenties:
            raise ValueError("a total includes its 20s, so it cannot be less than they are")
        return self


class SavedCorrection(BaseModel):
    """One stored correction, at the round in play in `file` at `time_s`, or at a photo's only round.

    `split` starts a match at that round, and `join` has it go on with the match before. `name` gives the
    match that holds the round its `label`, its `players`, or both.
    """

    model_config = ConfigDict(strict=True, frozen=True)

    action: Literal[Action, MatchAction]
    file: str
    time_s: float | None = Field(default=None, ge=0, le=10**6)
    sides: list[CorrectedSide] = Field(default=[], max_length=MAX_SIDES)
    seen: dict[str, int] | None = None  # the scorer's totals then, to show when they have changed since
    label: str = Field(default="", max_length=MAX_NAME_LENGTH)
    players: dict[ColourWord, Annotated[list[str], Field(max_length=MOST_PARTNERS)]] = Field(
        default={}, max_length=MAX_SIDES
    )  # by their colour in that round

    @model_validator(mode="after")
    def _has_its_sides(self) -> Self:
        colours = {side.colour for side in self.sides}
        if self.action in ("correct", "add") and not MIN_SIDES <= len(colours) == len(self.sides):
            raise ValueError("a round needs at least two sides, of different colours")
        return self

    @model_validator(mode="after")
    def _has_proper_names(self) -> Self:
        try:
            check_names([names for names in self.players.values() if names])
            check_names([[self.label]] if self.label else [])
        except BadOptionError as error:
            raise ValueError(error.message.rstrip(".")) from None
        return self

    @property
    def subject(self) -> Literal["score", "start", "names"]:
        """What it decides. Of two with one subject at one round, the later counts."""
        return "names" if self.action == "name" else "start" if self.action in ("split", "join") else "score"

    def is_at(self, round_: FootageRound) -> bool:
        """Whether this is a correction to that round."""
        span = round_.spans[0]
        return self.file == span.file and self.applies_to(span, len(round_.spans) > 1)

    def applies_to(self, span: Span, ends_later: bool = False) -> bool:
        """Whether this is a correction to the round at `span`, which may go on into another file."""
        if self.subject == "score" and (self.action == "add") != (span.number is None):
            return False
        if self.time_s is None or span.start_s is None or span.end_s is None:
            return span.start_s in (None, self.time_s)
        return span.start_s - SAME_ROUND_S <= self.time_s and (ends_later or self.time_s <= span.end_s)


def round_correction(round_: FootageRound, action: Action, option: Option | None = None) -> SavedCorrection:
    """A correction to a round's score. `correct` needs an `option`, such as one of its `score_options`.

    The numbers are saved, not the choice, so that they stand when the round is scored again.
    """
    numbers = zip(round_.record.colours, option.totals, option.twenties, strict=True) if option else ()
    sides = [{"colour": colour, "total": total, "twenties": twenties} for colour, total, twenties in numbers]
    is_added = round_.spans[0].number is None
    own = "add" if is_added and action == "correct" else action
    return _at(round_, action=own, sides=sides, seen=round_.scorer_totals)


def match_correction(
    round_: FootageRound, action: MatchAction, label: str = "", players: Mapping[str, str] | None = None
) -> SavedCorrection:
    """A split, a join or a naming at a round. `players` has each colour's names as typed: "Ada & Cy"."""
    names = {colour: list(partners(clean_name(typed))) for colour, typed in (players or {}).items()}
    return _at(round_, action=action, label=clean_name(label), players=names)


def _at(round_: FootageRound, **fields: object) -> SavedCorrection:
    try:
        return SavedCorrection.model_validate(
            {"file": round_.spans[0].file, "time_s": round_.middle_s} | fields
        )
    except ValidationError as error:
        raise BadOptionError(f"{error.errors()[0]['msg'].removeprefix('Value error, ')}.") from None


def corrections_at(
    saved: Sequence[SavedCorrection], round_: FootageRound, subject: str
) -> list[SavedCorrection]:
    """Those of the corrections that `round_` was made with that are at it, on this `subject`."""
    if subject == "score" and round_.spans[0].number is None:  # people may add two rounds at one time
        return [] if round_.correction is None else [saved[round_.correction]]
    return [each for each in saved if each.subject == subject and each.is_at(round_)]


def save_corrections(path: Path, corrections: Sequence[SavedCorrection]) -> None:
    """Replace the file, whole or not at all. Raises OSError."""
    items = [each.model_dump(exclude_defaults=True) for each in corrections]
    document = {"format": FORMAT, "version": VERSION, "corrections": items}
    write_atomically(path, json.dumps(document, ensure_ascii=False, indent=1).encode())


def read_corrections(
    path: Path, first_frame_s: Callable[[SavedCorrection], float] = lambda _: 0.0
) -> list[SavedCorrection]:
    """The corrections in a file. Raises BadOptionError, since results without them would be wrong.

    `first_frame_s` gives the time at which the picture starts in a correction's video.
    """
    remedy = "Mend it, or move it away to start afresh."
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
        raise BadOptionError(f"{path} is not a file of corrections. Check its name.")
    if not isinstance(document.get("version"), int | float):
        raise BadOptionError(f'{path} needs a number for its version, as in "version": {VERSION}. {remedy}')
    if document["version"] not in range(1, VERSION + 1):
        raise BadOptionError(f"{path} is from another version of the scorer. Upgrade the scorer.")
    corrections = []
    for number, item in enumerate(document["corrections"], 1):
        try:
            corrections.append(SavedCorrection.model_validate(item))
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f", {step}" for step in first["loc"] if isinstance(step, str))
            raise BadOptionError(f"{path}, correction {number}{where}: {first['msg']}. {remedy}") from None
    if document["version"] == 1:  # its report, which added `seen`, counted time from the first frame
        for index, each in enumerate(corrections):
            if each.seen and each.time_s is not None:
                corrections[index] = each.model_copy(update={"time_s": each.time_s + first_frame_s(each)})
    return corrections
