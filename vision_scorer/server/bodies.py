"""The bodies of requests about matches, and the change that each one stands for."""

from dataclasses import replace
from typing import Annotated, Literal
from uuid import UUID

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field

from vision_scorer.errors import BadOptionError
from vision_scorer.live.taps import tapped_disc
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.match import Setup, StoredRound
from vision_scorer.matches.questions import answer
from vision_scorer.matches.round import RoundRecord
from vision_scorer.options import HELP, parse_board_options
from vision_scorer.results import COLOUR_WORDS, LineRule
from vision_scorer.rules.formats import FORMATS, Tie, choose_format
from vision_scorer.rules.matches import Ending, Team
from vision_scorer.rules.round import HOLE_POINTS, MAX_SET_ASIDE
from vision_scorer.rules.sides import MAX_SIDES, MIN_SIDES
from vision_scorer.server.schemas import FormFields

ID_PATTERN = r"^[A-Za-z0-9_-]{1,64}$"
FARTHEST = 1e6  # beyond any picture in pixels, and any board in millimetres

Side = Annotated[int, Field(ge=0, lt=MAX_SIDES, description="A side's number, from 0.")]
Count = Annotated[int, Field(ge=0, le=MAX_SET_ASIDE)]
Points = Annotated[int, Field(ge=0, le=MAX_SET_ASIDE * HOLE_POINTS, multiple_of=5)]
Coordinate = Annotated[float, Field(ge=-FARTHEST, le=FARTHEST)]
Colour = Annotated[str, Field(json_schema_extra={"enum": list(COLOUR_WORDS)})]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt field must not silently change a score


class TeamBody(_Body):
    colour: Colour
    players: list[str] = Field([], max_length=2, examples=[["Ada"]])

    def team(self) -> Team:
        return Team(self.colour, tuple(name.strip() for name in self.players if name.strip()))


Teams = Annotated[list[TeamBody], Field(min_length=MIN_SIDES, max_length=MAX_SIDES)]


class NewMatch(_Body):
    """A match to start. Numbers that are left out are the format's own."""

    id: UUID | None = Field(None, description="Choose one, and a retry cannot start a second match.")
    format: str = Field("classic", json_schema_extra={"enum": list(FORMATS)})
    target: int | None = None
    rounds: int | None = None
    games: int | None = None
    tie: Tie | None = None
    discs: int | None = Field(None, description="For each side, in a round.")
    sides: Teams = Field(description="Clockwise round the table.")
    first: Side = 0
    line_rule: LineRule = "base"
    board: str | None = Field(None, description=HELP["board"])

    def setup(self) -> Setup:
        format = choose_format(
            self.format,
            target=self.target,
            rounds=self.rounds,
            games=self.games,
            tie=self.tie,
            discs=self.discs,
        )
        board = parse_board_options(self.board, None, None, [])["board"]
        return Setup(
            format, tuple(side.team() for side in self.sides), self.first, None, self.line_rule, board
        )


class EndingBody(_Body):
    kind: Literal["forfeit", "time"]
    side: Side | None = None


class MatchEdit(_Body):
    """Fields that are left out stay as they are."""

    sides: Teams | None = None
    first: Side | None = None
    ending: EndingBody | None = Field(None, description="Ends the match now. Null takes an ending back.")

    def apply(self, setup: Setup) -> Setup:
        if self.sides:
            setup = replace(setup, teams=tuple(side.team() for side in self.sides))
        if "ending" in self.model_fields_set:
            setup = replace(setup, ending=Ending(self.ending.kind, self.ending.side) if self.ending else None)
        return setup if self.first is None else replace(setup, first=self.first)


class _Typed(_Body):
    set_aside: list[Count | None] | None = Field(
        None, description="Each side's 20s that were lifted out. Null leaves a side's as they are."
    )
    board_points: list[Points] | None = Field(None, description="Each side's points, without those 20s.")
    winner: Side | Literal["tie"] | None = Field(None, description="When nothing more is known.")

    def write_on(self, record: RoundRecord) -> RoundRecord:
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
        for side, count in enumerate(self.set_aside or ()):
            record = record if count is None else record.with_set_aside(side, count)
        if self.model_fields_set & {"board_points", "winner"}:
            points = tuple(self.board_points) if self.board_points else None
            record = record.corrected(board_points=points, winner=self.winner)
        return record


class NewRound(_Typed):
    """A round with no photo."""

    id: str = Field(pattern=ID_PATTERN, description="Chosen by the client, so that a retry adds nothing.")

    def apply(self, old: StoredRound) -> StoredRound:
        if old.status == "undone" or (old.status == "played" and not old.record.is_blank):
            return old
        return replace(old, status="played", record=self.write_on(old.record))


class DiscEdit(_Body):
    xy_mm: tuple[Coordinate, Coordinate] = Field(description="Which disc: its place, as the round lists it.")
    side: Side | None = None
    value: Literal[0, 5, 10, 15, 20] | None = None
    removed: bool | None = None


class DiscTap(_Body):
    xy_px: tuple[Coordinate, Coordinate] = Field(description="The top of a disc that was missed.")
    side: Side


class Answer(_Body):
    question: str
    choice: int = Field(ge=0)


class RoundEdit(_Typed):
    """Fields that are left out stay as they are. Sending an edit twice does no more than once."""

    disc: DiscEdit | None = None
    add_disc: DiscTap | None = None
    answer: Answer | None = None
    colours: list[Colour] | None = Field(None, description="The colour that each side played.")
    clear: bool = Field(False, description="Forget the picture and the points, and keep the 20s.")
    status: Literal["played", "undone"] | None = None

    def apply(self, old: StoredRound) -> StoredRound:
        if self.clear:
            if old.status != "open":
                raise ConflictError("That round has been played. Undo it instead.")
            old = replace(old, record=old.record.with_photo(None), picture=None)
        record = self.write_on(old.record)
        if self.colours is not None:
            if not len(record.colours) == len(self.colours) == len(set(self.colours) & set(COLOUR_WORDS)):
                raise BadOptionError(f"Give each side a different colour, from {', '.join(COLOUR_WORDS)}.")
            record = replace(record, colours=tuple(self.colours))
        if self.disc:
            record.check_side(self.disc.side or 0)
            record = record.with_fix(**self.disc.model_dump(exclude_none=True))
        if tap := self.add_disc:
            if record.reading is None:
                raise ConflictError("This round has no picture to add a disc to. Type its points instead.")
            record = record.with_added(tapped_disc(record.reading, tap.xy_px, record.check_side(tap.side)))
        if self.answer:
            record = answer(record, self.answer.question, self.answer.choice)
        return replace(old, record=record, status=self.status or old.status)


class PhotoForm(FormFields):
    """A photo at round end."""

    image: UploadFile
    point: list[str] = Field([], description=HELP["point"])
    sides: int | None = Field(None, description="For a quick score: how many colours are playing.")
    set_aside: list[Count] = Field([], max_length=MAX_SIDES, description="Each side's 20s: repeat the field.")


class LiveCommand(_Body):
    action: Literal["start", "pause", "end_round", "discard"]
    match: str | None = Field(None, pattern=ID_PATTERN, description="For start: the match to play into.")
    round: str | None = Field(
        None, pattern=ID_PATTERN, description="The open round that is meant, so that a retry spares the next."
    )
