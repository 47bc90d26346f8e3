"""Every edit to a match or a round: the fields that ask for it, and the change that it makes.

An edit is a function from the old setup or round to the new one, which the store runs in a transaction.
Applying one twice gives the same result as applying it once.
"""

from dataclasses import replace
from typing import Annotated, Any, Literal, Self
from uuid import UUID, uuid5

from pydantic import BaseModel, ConfigDict, Field, model_validator

from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.options import HELP, parse_board_options
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.match import RoundPicture, Setup, Status, StoredRound
from vision_scorer.matches.pictures import digest_of
from vision_scorer.matches.questions import COUNTED_TWICE, answer
from vision_scorer.matches.records import Write
from vision_scorer.matches.round import Corrections, RoundRecord
from vision_scorer.matches.tally_check import check_increases
from vision_scorer.results import COLOUR_WORDS, LineRule, Score
from vision_scorer.rules.formats import FORMATS, Tie, choose_format
from vision_scorer.rules.matches import Ending, Team
from vision_scorer.rules.names import MAX_TYPED_LENGTH, check_names, clean_name
from vision_scorer.rules.round import HOLE_POINTS, MAX_SET_ASIDE
from vision_scorer.rules.sides import MAX_SIDES, MIN_SIDES, PLACEHOLDERS

ID_PATTERN = r"^[A-Za-z0-9_-]{1,64}$"
MAX_COORDINATE = 1e6  # beyond any picture in pixels, and any board in millimetres
_NEXT_MATCH_NAMESPACE = UUID("6b1f0c52-8d0e-4f3a-9a57-2c4e7d91b3a6")  # arbitrary, and never to change
SCORED_ALREADY = "That round has been scored already. Open it in the history to change it."
_RESULT_PARTS: tuple[str, ...] = ("status", "result")  # what identifies the round on a screen

SideNumber = Annotated[int, Field(ge=0, lt=MAX_SIDES, description="A side's number, from 0.")]
Count = Annotated[int, Field(ge=0, le=MAX_SET_ASIDE)]
Points = Annotated[int, Field(ge=0, le=MAX_SET_ASIDE * HOLE_POINTS, multiple_of=5)]
Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
TypedName = Annotated[str, Field(max_length=MAX_TYPED_LENGTH)]  # a clean name's limit is lower
Colour = Annotated[str, Field(json_schema_extra={"enum": list(COLOUR_WORDS)})]


def next_match_id(match_id: str) -> str:
    """The id of the match that is started after this one, on any screen."""
    return str(uuid5(_NEXT_MATCH_NAMESPACE, match_id))


class Body(BaseModel):
    """The fields of a request."""

    model_config = ConfigDict(extra="forbid")  # a misspelt field must not silently change a score


class WriteBody(Body):
    """The fields with which any write can be refused when it is stale."""

    revision: int | None = Field(None, ge=0, description="The revision that the screen showed.")
    screen: str | None = Field(
        None, pattern=ID_PATTERN, description="Chosen by the client. Its own writes never make it stale."
    )
    edit_id: str | None = Field(
        None, pattern=ID_PATTERN, description="Chosen by the client for each write, and the same in a retry."
    )

    @model_validator(mode="after")
    def _check_ids(self) -> Self:
        if self.screen and not self.edit_id:  # or a change back to an earlier value would pass for a retry
            raise BadOptionError("A write that gives its screen needs an edit_id too.")
        return self

    def write(self, photo_digest: str = "") -> Write:
        """This request, as the store checks it. A retry is known by having the same fields."""
        if self.revision is None and self.edit_id is None:
            return Write()
        ignored = {"image", "revision"} if self.edit_id else {"image"}
        identity = ascii(
            (type(self).__name__, self.model_dump(exclude_unset=True, exclude=ignored), photo_digest)
        )
        return Write(self.revision, self.screen, digest_of(identity.encode()))

    @property
    def relies_on(self) -> tuple[str, ...]:
        """The parts of a round that this write takes to be as its screen showed them."""
        return _RESULT_PARTS


class TeamBody(Body):
    """A side. With no players named it goes by its colour."""

    colour: Colour
    players: list[TypedName] = Field([], max_length=2, examples=[["Ada"]])

    def team(self) -> Team:
        return Team(self.colour, tuple(filter(None, map(clean_name, self.players))))


Teams = Annotated[list[TeamBody], Field(min_length=MIN_SIDES, max_length=MAX_SIDES)]


class FormatNumbers(Body):
    """A format's numbers, as they were agreed."""

    target: int | None = None
    rounds: int | None = None
    games: int | None = None
    tie: Tie | None = None
    discs: int | None = Field(None, description="For each side, in a round.")

    def numbers(self) -> dict[str, Any]:
        """Those that were given, as `choose_format` takes them."""
        return self.model_dump(include=set(FormatNumbers.model_fields), exclude_none=True)


class NewMatch(FormatNumbers):
    """A match to start. Numbers that are left out are the format's own."""

    id: UUID | None = Field(None, description="Choose one, and a retry cannot start a second match.")
    after: str | None = Field(
        None,
        pattern=ID_PATTERN,
        description="In place of `id`: the match that this follows. Each match has only one next match.",
    )
    format: str = Field("classic", json_schema_extra={"enum": list(FORMATS)})
    sides: Teams = Field(description="Clockwise round the table.")
    first: SideNumber = 0
    line_rule: LineRule = "base"
    board: str | None = Field(None, description=HELP["board"])

    def match_id(self) -> str | None:
        """The id that is asked for, if any."""
        if self.after and self.id:
            raise BadOptionError("Give the new match's id or the match that it comes after, not both.")
        return next_match_id(self.after) if self.after else str(self.id) if self.id else None

    def setup(self) -> Setup:
        format = choose_format(self.format, **self.numbers())
        board = parse_board_options(self.board, None, None, [])["board"]
        return Setup(
            format, tuple(side.team() for side in self.sides), self.first, None, self.line_rule, board
        )


class EndingBody(Body):
    """Why a match stops short. `side` is the one that forfeits."""

    kind: Literal["forfeit", "time"]
    side: SideNumber | None = None


class MatchEdit(WriteBody, FormatNumbers):
    """Fields that are left out stay as they are, but a `format` brings its own numbers."""

    format: str | None = Field(None, json_schema_extra={"enum": [*FORMATS, None]})
    sides: Teams | None = None
    every_round: bool = Field(False, description="With `sides`: rounds watched so far had those colours too.")
    first: SideNumber | None = None
    ending: EndingBody | None = Field(None, description="Ends the match now. Null takes an ending back.")

    def apply(self, setup: Setup) -> Setup:
        if self.format or self.numbers():
            old = setup.format
            kept = {} if self.format else {name: getattr(old, name) for name in FormatNumbers.model_fields}
            format = choose_format(self.format or old.name, **kept | self.numbers())
            if format.sides != old.sides:
                raise BadOptionError(f"{format.title} has {format.sides} sides. Start a new match for it.")
            setup = replace(setup, format=format)
        if self.sides:
            setup = replace(setup, teams=tuple(side.team() for side in self.sides), colours_from="person")
        elif self.every_round:
            raise BadOptionError("Give the sides, with the colours that they had in every round.")
        elif self.first is not None and setup.colours_from == "first_shot":  # then that shot was this side's
            turn = (setup.first - self.first) % setup.format.sides
            setup = setup.with_colours(setup.colours[turn:] + setup.colours[:turn])
        if "ending" in self.model_fields_set:
            setup = replace(setup, ending=Ending(self.ending.kind, self.ending.side) if self.ending else None)
        return setup if self.first is None else replace(setup, first=self.first)


class _TypedTally(WriteBody):
    set_aside: list[Count | None] | None = Field(
        None, description="Each side's 20s that were lifted out. Null leaves a side's as they are."
    )
    board_points: list[Points] | None = Field(None, description="Each side's points, without those 20s.")
    winner: SideNumber | Literal["tie"] | None = Field(None, description="When nothing more is known.")
    second: SideNumber | None = Field(
        None, description="With a winner among three or more: the side that came second, unless two tied."
    )

    def _with_typed_tally(self, record: RoundRecord) -> RoundRecord:
        if any(
            len(each) != len(record.colours)
            for each in (self.set_aside, self.board_points)
            if each is not None
        ):
            raise BadOptionError(f"Give one number for each of the {len(record.colours)} sides.")
        if self.board_points and self.winner is not None:
            raise BadOptionError("Give the points or the winner, not both.")
        if isinstance(self.winner, int):
            record.check_side(self.winner)
        if self.second is not None and self.winner in (None, "tie", record.check_side(self.second)):
            raise BadOptionError("Give the side that came second with a winner, which is another side.")
        for side, count in enumerate(self.set_aside or ()):
            record = record if count is None else record.with_set_aside(side, count)
        if self.model_fields_set & {"board_points", "winner"}:
            points = tuple(self.board_points) if self.board_points else None
            record = record.corrected(board_points=points, winner=self.winner, second=self.second)
        return record


class NewRound(_TypedTally):
    """A round with no photo."""

    id: str = Field(pattern=ID_PATTERN, description="Chosen by the client, so that a retry adds nothing.")

    def apply(self, old: StoredRound, discs_each: int) -> StoredRound:
        """`old` played with this tally. A round that was played or undone already is left as it is.

        With a `revision`, it raises ConflictError if that round's result is not this one.
        """
        is_scored = old.status == "undone" or (old.status == "played" and not old.record.is_blank)
        if is_scored and self.revision is None:
            return old
        record = self._with_typed_tally(old.record)
        if is_scored:
            if old.status == "undone" or record.result != old.record.result:
                raise ConflictError(SCORED_ALREADY)
            return old
        check_increases(old.record, record, discs_each)
        return replace(old, status="played", record=record)


class DiscEdit(Body):
    """A change to a listed disc. With only its place, it confirms the disc."""

    xy_mm: tuple[Coordinate, Coordinate] = Field(description="Which disc: its place, as the round lists it.")
    side: SideNumber | None = None
    value: Literal[0, 5, 10, 15, 20] | None = None
    removed: bool | None = None


class DiscTap(Body):
    """A disc to add."""

    xy_px: tuple[Coordinate, Coordinate] = Field(description="The top of a disc that was missed.")
    side: SideNumber


class Answer(Body):
    """A question's id, and the index of one of its choices."""

    question: str
    choice: int = Field(ge=0)


class RoundEdit(_TypedTally):
    """Fields that are left out stay as they are. Sending an edit twice does no more than once."""

    disc: DiscEdit | None = None
    add_disc: DiscTap | None = None
    answer: Answer | None = None
    colours: list[Colour] | None = Field(None, description="The colour that each side played.")
    names: list[TypedName | None] | None = Field(
        None, description="For a quick score: each side's name. Null leaves one as it is, and '' removes it."
    )
    clear: bool = Field(False, description="Forget the picture and the points, and keep the 20s.")
    status: Literal["played", "undone"] | None = None

    @property
    def relies_on(self) -> tuple[str, ...]:
        """A correction to the picture holds whether or not the round has been played meanwhile."""
        given = self.model_fields_set
        parts = _RESULT_PARTS if given & {"board_points", "winner", "second", "clear", "status"} else ()
        if self.set_aside:
            parts += ("status",)
        if self.disc or self.add_disc or self.answer:
            parts += ("result",)
        if self.answer:
            kind, _, place = self.answer.question.partition(":")
            parts += ("answer:", "colours" if kind == "colour" else f"disc:{place};")
        return parts

    def apply(self, old: StoredRound, discs_each: int) -> StoredRound:
        """`old` with these changes. `discs_each` is how many discs a side shoots in a round."""
        if self.clear:
            if old.status != "open":
                raise ConflictError("That round has been played. Undo it instead.")
            old = replace(old, record=old.record.with_photo(None), picture=None)
        record = self._with_discs(self._with_names(self._with_colours(self._with_typed_tally(old.record))))
        check_increases(self._without_new_numbers(old.record, record), record, discs_each)
        if old.record.is_typed and not record.is_typed:  # the typed 20s may include the one in the hole
            kept = tuple(each for each in record.corrections.dismissed if each.code != COUNTED_TWICE)
            record = replace(record, discs_each=discs_each).corrected(dismissed=kept)
        if self.answer:  # every choice comes from the reading, so none is refused
            record = answer(record, self.answer.question, self.answer.choice)
        return replace(old, record=record, status=self.status or old.status)

    def _with_colours(self, record: RoundRecord) -> RoundRecord:
        if self.colours is None:
            return record
        allowed = set(COLOUR_WORDS) | (set(PLACEHOLDERS) & set(record.colours))
        if not len(record.colours) == len(self.colours) == len(set(self.colours) & allowed):
            raise BadOptionError(f"Give each side a different colour, from {', '.join(COLOUR_WORDS)}.")
        return record.with_colours(self.colours)

    def _with_names(self, record: RoundRecord) -> RoundRecord:
        if self.names is None:
            return record
        if len(self.names) != len(record.colours):
            raise BadOptionError(f"Give one name for each of the {len(record.colours)} sides.")
        before = record.names or ("",) * len(record.colours)
        names = tuple(
            old if new is None else clean_name(new) for old, new in zip(before, self.names, strict=True)
        )
        check_names([(name,) for name in names if name])
        return replace(record, names=names if any(names) else ())

    def _with_discs(self, record: RoundRecord) -> RoundRecord:
        if self.disc:
            record.check_side(self.disc.side or 0)
            record = record.with_fix(**self.disc.model_dump(exclude_none=True))
        if tap := self.add_disc:
            from vision_scorer.matches.taps import tapped_disc  # here, as it needs NumPy and OpenCV

            if record.reading is None:
                raise ConflictError("This round has no picture to add a disc to. Type its points instead.")
            added = tapped_disc(record.reading, tap.xy_px, record.check_side(tap.side))
            there = (disc for disc in record.discs if disc.detected is None and disc.xy_px == tap.xy_px)
            if any(disc.side != tap.side and not disc.removed for disc in there):  # so this is no retry
                raise ConflictError("Another side's disc was added at that place. Tap beside it.")
            record = record.with_added(added)
        return record

    def _without_new_numbers(self, old: RoundRecord, new: RoundRecord) -> RoundRecord:
        """`old` with only those changes that bring back or reassign the reading, which are never refused."""
        record = old.with_colours(new.colours)
        if not new.is_typed:
            record = record.corrected(board_points=None, winner=None, second=None)
        if self.disc and self.disc.removed is False and record.disc_at(self.disc.xy_mm).detected:
            record = record.with_fix(self.disc.xy_mm, removed=False)
        return record


class QuickScoreMove(WriteBody):
    """Where a quick score goes. `revision` is the quick score's."""

    match: str | None = Field(None, pattern=ID_PATTERN, description="A match in play. Null starts a new one.")
    format: str = Field("classic", description="A new match's.", json_schema_extra={"enum": list(FORMATS)})
    order: list[SideNumber] | None = Field(
        None, description="For each side of the match, its number in the quick score. Null goes by colour."
    )


def undo(old: StoredRound) -> StoredRound:
    """`old` taken out of its match. It keeps its place, so that it can be put back."""
    return replace(old, status="undone")


def set_camera_reading(
    old: StoredRound, reading: Score, picture: RoundPicture, status: Status, is_first: bool
) -> StoredRound:
    """An open round with a camera's newest reading, and this `status`. Any other is left as it is.

    A watcher's first reading replaces a photo's or an earlier watcher's, whose 20s are carried over.
    """
    if old.status != "open":
        return old
    record = old.record.with_photo(None) if is_first else old.record
    return replace(old, status=status, record=record.read_again(reading), picture=picture)


def play_with_reading(old: StoredRound, reading: Score) -> StoredRound:
    """An open round played with `reading`, which is of the same picture. Any other is left as it is."""
    if old.status != "open":
        return old
    return replace(old, status="played", record=old.record.read_again(reading))


def drop_camera_reading(old: StoredRound) -> StoredRound:
    """An open round with nothing but the 20s that people added. Any other is left as it is."""
    if old.status != "open":
        return old
    added = Corrections(tuple(max(0, count) for count in old.record.corrections.extra_twenties))
    record = replace(old.record, reading=None, corrections=added, colours_guessed=False)
    return replace(old, record=record, picture=None)
