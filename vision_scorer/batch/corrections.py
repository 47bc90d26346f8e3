"""The corrections file that the report saves, and how each item becomes a round's ordinary corrections."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from vision_scorer.batch.result_cache import ResultCache
from vision_scorer.batch.roster import check_colour_word, check_video_time
from vision_scorer.batch.sources import SourceIndex, content_stamp
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.text_files import read_small_file
from vision_scorer.matches.archive import Action, FootageRound, Note, Span
from vision_scorer.matches.questions import with_reading_accepted
from vision_scorer.results import Round
from vision_scorer.rules.discs import RING_POINTS
from vision_scorer.rules.round import HOLE_POINTS, MAX_SET_ASIDE, check_tally
from vision_scorer.rules.sides import MAX_SIDES, MAX_WORD_LENGTH, MIN_SIDES

FORMAT, VERSION = "crokinole-corrections", 1
SAME_ROUND_S = 1.0  # a correction still finds its round when a new scoring moves the first shot this much


class CorrectedSide(BaseModel):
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


class SavedCorrection(BaseModel):
    """One stored correction, to the round in play in `file` at `time_s`, or to a photo's only round."""

    model_config = ConfigDict(strict=True, frozen=True)

    action: Action
    file: str
    time_s: float | None = Field(default=None, ge=0, le=10**6)
    sides: list[CorrectedSide] = Field(default=[], max_length=MAX_SIDES)
    seen: dict[str, int] | None = None  # the scorer's totals then, to show when they have changed since

    @model_validator(mode="after")
    def _has_its_sides(self) -> Self:
        colours = {side.colour for side in self.sides}
        if self.action in ("correct", "add") and not MIN_SIDES <= len(colours) == len(self.sides):
            raise ValueError("a round needs at least two sides, of different colours")
        return self

    def applies_to(self, span: Span, ends_later: bool = False) -> bool:
        """Whether this is a correction to the round at `span`, which may go on into another file."""
        if (self.action == "add") != (span.number is None):
            return False
        if self.time_s is None or span.start_s is None or span.end_s is None:
            return span.start_s in (None, self.time_s)
        return span.start_s - SAME_ROUND_S <= self.time_s and (ends_later or self.time_s <= span.end_s)

    def applied_to(self, round_: FootageRound) -> FootageRound:
        """The round with these tallies typed in, or with its reading accepted. That settles its doubts."""
        record, status = round_.record, "undone" if self.action == "discard" else round_.status
        if self.action in ("correct", "add"):
            colours, twenties = [side.colour for side in self.sides], [side.twenties for side in self.sides]
            points = [side.total - HOLE_POINTS * side.twenties for side in self.sides]
            record, status = record.with_tallies(colours, points, twenties), "played"
        record = with_reading_accepted(record)
        round_ = replace(round_, record=record, status=status, action=self.action, checks=())
        if self.seen and round_.scorer_totals and self.seen != round_.scorer_totals:
            message = "The scorer sees other totals than when this was changed by hand. Check it again."
            return round_.with_check(message, round_.spans[0].start_s)
        return round_


def read_corrections(path: Path) -> list[SavedCorrection]:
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
            corrections.append(SavedCorrection.model_validate(item))
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f", {step}" for step in first["loc"] if isinstance(step, str))
            raise BadOptionError(f"{path}, correction {number}{where}: {first['msg']}. {remedy}") from None
    return corrections


class SavedCorrections:
    """A file's corrections, each of which goes to one round. `notes` gathers what a person should check.

    `items` name their files as they are named now. `missing` are the roster's files that were not found.
    """

    def __init__(
        self, saved: Sequence[SavedCorrection], sources: SourceIndex, cache: ResultCache, missing: set[str]
    ) -> None:
        self.notes: list[Note] = []
        files = dict.fromkeys(each.file for each in saved if each.file not in missing)
        names = {file: self._present_name(file, sources, cache) for file in files}
        self.items = [each.model_copy(update={"file": names.get(each.file, each.file)}) for each in saved]
        self._unapplied: dict[str, dict[int, SavedCorrection]] = defaultdict(dict)  # by file, then by index
        for index, item in enumerate(self.items):
            self._unapplied[item.file][index] = item
            try:  # what the report would have refused is applied all the same
                for side in item.sides:
                    check_colour_word(side.colour)
                if item.action == "add" and item.time_s and (source := sources.by_name.get(item.file)):
                    check_video_time(item.time_s, item.file, cache.outcome(source).whole_duration_s)
            except BadOptionError as error:
                self.notes.append(Note(item.file, f"Check correction {index + 1}: {error.message}"))

    def _present_name(self, written: str, sources: SourceIndex, cache: ResultCache) -> str:
        """A file that was renamed or moved is known by its content, or else by its path within its folder."""
        if found := sources.find(written):
            return found[0].name if len(found) == 1 else written
        folder, _, within = written.partition("/")
        if stamp := cache.content_stamp(written):
            copies = [each for each in sources.by_name.values() if content_stamp(each.stamp) == stamp]
            found = copies if len(copies) == 1 else SourceIndex(copies).find(within)
        elif not any(name.startswith(f"{folder}/") for name in sources.by_name):
            found = sources.find(within)
        if len(found) != 1:
            return written
        if not stamp:
            message = (
                f"It has the corrections for {written}, whose folder is gone. Check that it is that file."
            )
            self.notes.append(Note(found[0].name, message))
        return found[0].name

    def added_spans(self, file: str) -> list[Span]:
        """The places of the rounds that people added to a file."""
        return [Span(file, item.time_s) for item in self._unapplied[file].values() if item.action == "add"]

    def apply(self, round_: FootageRound, discs_each: int, scored: Sequence[Span]) -> FootageRound:
        """The round with its corrections. `scored` are the scorer's own rounds in that part of its file."""
        span, unapplied = round_.spans[0], self._unapplied[round_.spans[0].file]
        fitting = [index for index, item in unapplied.items() if item.applies_to(span, len(round_.spans) > 1)]
        for index in fitting[:1] if span.number is None else fitting:
            round_ = replace(unapplied.pop(index).applied_to(round_), correction=index)
        if span.number is None and any(self._is_counted_at(each, span.start_s) for each in scored):
            message = "The scorer has a round of its own at this time. If they are one round, discard either."
            round_ = round_.with_check(message, span.start_s)
        record = round_.record
        try:
            if typed := record.corrections.board_points:
                check_tally(typed, record.set_aside, discs_each, [*map(str.capitalize, record.colours)])
        except BadOptionError as error:
            message = f"A correction was applied that the discs cannot make. {error.message}"
            self.notes.append(Note(span.file, message, span.start_s))
        return round_

    def _is_counted_at(self, span: Span, time_s: float | None) -> bool:
        """Whether the scorer saw a whole round in play at this time, which nobody has discarded."""
        if not isinstance(span.reading, Round) or not span.reading.complete or time_s is None:
            return False
        discards = (each for each in self.items if each.action == "discard" and each.file == span.file)
        is_in_play = span.reading.start_s - SAME_ROUND_S <= time_s <= span.reading.end_s
        return is_in_play and not any(each.applies_to(span) for each in discards)

    def unapplied_notes(self) -> Iterator[Note]:
        for item in (item for own in self._unapplied.values() for item in own.values()):
            yield Note(item.file, "A correction fits no round here, so it was not applied.", item.time_s)
