"""The fields of each request under /v1/club, and their limits."""

from typing import Annotated, Literal

from pydantic import Field

from vision_scorer.club.event import TieMethod
from vision_scorer.club.settings import Pairing, Play
from vision_scorer.inputs.name_lists import MAX_LIST_LENGTH
from vision_scorer.matches.edits import ID_PATTERN, Body
from vision_scorer.rules.formats import MAX_GAMES, MAX_ROUNDS
from vision_scorer.rules.standings import RestPay

# The world championship's singles field is about half of this.
MAX_PLAYERS, MAX_TABLES, MAX_POOLS = 256, 128, 32
MAX_EVENT_GAMES = 64  # before the play-off: more than a weekend holds
MAX_STAGES = 8  # tournaments have two or three
MAX_RACE = 99  # finals go to 9, 11 or 13
MAX_MINUTES = 180
MAX_SEED = 2**32 - 1
MAX_NAMES_TEXT = MAX_LIST_LENGTH
MAX_SHORT_TEXT = 200  # characters of an event's name, a date or a card, before they are checked
MAX_CARD_NUMBER = 2000  # twice the highest target

ShortText = Annotated[str, Field(max_length=MAX_SHORT_TEXT)]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
Names = str | list[str]  # checking in has the limits, and words them better
Later = Literal["keep", "replay"]
CardNumber = Annotated[int, Field(ge=0, le=MAX_CARD_NUMBER)]


class StageSettings(Body):
    """What each stage has of its own."""

    pairing: Pairing | None = Field(None, description="At first rotating, as partners always are.")
    tables: int | None = Field(None, ge=1, le=MAX_TABLES, description="By default, enough for everyone.")
    games: int | None = Field(None, ge=1, le=MAX_EVENT_GAMES, description="Before the play-off. At first 6.")
    pools: int | None = Field(None, ge=1, le=MAX_POOLS, description="For a round robin.")
    format: ShortText | None = Field(None, description="One of two equal sides. At first tournament.")
    rounds: int | None = Field(None, ge=1, le=MAX_ROUNDS)
    minutes: int | None = Field(None, ge=0, le=MAX_MINUTES, description="For each game. 0 is no clock.")
    warning_s: int | None = Field(None, ge=0, le=MAX_MINUTES * 60, description="Before the end. At first 60.")
    rest_pay: RestPay | None = Field(None, description="At first none in a round robin, and else drawn.")
    order: list[ShortText] | None = Field(None, max_length=20, description="Keys of the standings' `labels`.")
    seed: Seed | None = Field(None, description="The same seed repeats a draw.")


class EventEdit(StageSettings):
    """Fields that are left out stay as they are. Null gives a setting its default.

    Settings are the last stage's. `play`, `format`, `rounds` and `pools` are fixed once a game has started.
    """

    name: ShortText | None = None
    date: ShortText | None = Field(None, examples=["2026-03-14"])
    play: Play | None = Field(None, description="At first singles. Partners change with each game.")


class NewClubEvent(EventEdit):
    """An event to set up."""

    id: str | None = Field(None, pattern=ID_PATTERN, description="Choose one, and a retry adds no second.")
    names: Names | None = Field(None, description="Players to check in.")


class CheckIn(Body):
    """People who arrive or come back. With fixed teams, each is a pair: "Ada & Bo"."""

    names: Names = Field(description="As typed or pasted, or a list.")


class CheckInQuery(CheckIn):
    """A list to read without checking anyone in."""

    column: ShortText | None = Field(
        None, description='A heading, or a number from 1. "1+2" joins a name, "1&2" a team, "1,4" reads both.'
    )


class NamedPerson(Body):
    """One person, by name."""

    name: ShortText


class PresenceEdit(Body):
    """Someone leaves or returns. A fixed team does so together."""

    present: bool


class Redraw(Body):
    """Without a seed, a new one is chosen."""

    seed: Seed | None = None


class GameEdit(Body):
    """`playing` starts the next game. `planned` takes back the latest start, or adds a game at the end."""

    state: Literal["playing", "planned"]


class CardRemoval(Body):
    """A change is refused as `stale` if the table has another result than `replaces`, when that is given."""

    replaces: ShortText | None = Field(
        None, description="The `version` of the result that the sender saw, or null if there was none."
    )
    later: Later | None = Field(None, description="For later games with a score that this makes wrong.")


class CardBody(CardRemoval):
    """A paper card, as numbers or as text. The first number of each pair is the first side's."""

    points: tuple[CardNumber, CardNumber] | None = None
    twenties: tuple[CardNumber, CardNumber] | None = Field(
        None, description="Unless `text` has its own. By default, those that the table has so far."
    )
    text: ShortText | None = Field(None, examples=["5-3, 20s 7-4"])
    winner: Literal[0, 1] | None = Field(None, description="For a level card in a play-off.")
    short: bool = Field(False, description="The game stopped early. In `text`, end with the word short.")


class ClockEdit(Body):
    """Run, pause or reset the clock."""

    state: Literal["running", "paused", "reset"]
    remaining_s: float | None = Field(None, ge=0, le=MAX_MINUTES * 60, allow_inf_nan=False)


class TieChoice(Body):
    """Who goes through from a tie across a cut. A `lot` with no `order` is drawn here, for every open tie."""

    by: TieMethod
    order: list[ShortText] = Field([], max_length=MAX_PLAYERS, description="Ids or names, the best first.")


class NewStage(StageSettings):
    """Pools by rank in the stage before, whose settings it starts from. At first it is one round robin."""

    name: ShortText | None = None
    sizes: list[Annotated[int, Field(ge=2, le=MAX_PLAYERS)]] | None = Field(
        None, max_length=MAX_POOLS, description="Of each pool. By default even. Any others sit the stage out."
    )
    carry: bool = Field(False, description="Whether points and 20s carry over.")
    moves: dict[ShortText, Annotated[int, Field(ge=0, le=MAX_POOLS)]] = Field(
        {}, max_length=MAX_PLAYERS, description="A pool, or 0 to sit out, by a player's id or name."
    )
    tie_breaks: list[TieChoice] = Field([], max_length=MAX_PLAYERS)
    cut_short: bool = Field(False, description="Drop the games that the stage before has not started.")


class Ruling(Body):
    """What becomes of games with a score whose seats no longer follow from the results."""

    later: Later | None = Field(None, description="`keep` lets them stand. `replay` erases and redraws them.")


class MatchLength(Body):
    """One of the two."""

    race_to: int | None = Field(None, ge=1, le=MAX_RACE, description="Points, at 2 for a round.")
    best_of: int | None = Field(None, ge=1, le=MAX_GAMES, description="Games, each in the play-off's format.")


class NewPlayoff(Body):
    """A knock-out among the best of those present. It takes the place of the games not yet started."""

    size: Literal[2, 4, 8, 16] = Field(4, description="How many sides.")
    third: bool = Field(True, description="Whether the semi-finals' losers play for third place.")
    format: ShortText | None = Field(None, description="By default, the event's.")
    sizes: list[Literal[0, 2, 4, 8, 16]] | None = Field(
        None, max_length=MAX_POOLS, description="In place of `size`: a bracket for each pool, or 0 for none."
    )
    lengths: dict[ShortText, MatchLength] = Field({}, examples=[{"Final": {"race_to": 11}}])
    tie_breaks: list[TieChoice] = Field([], max_length=MAX_PLAYERS)


class SheetBody(Body):
    """A schedule or results: CSV, or cells pasted from a spreadsheet, with their headings."""

    text: str
    replace: bool = Field(False, description="Take the sheet's where it differs. If not, that is `stale`.")
    new_people: bool = Field(False, description="Add those who would be refused as a `similar_name`.")


class CameraTable(Body):
    """The table that one of the server's cameras follows, or null for none."""

    table: int | None = Field(ge=1, le=MAX_TABLES)
    camera: str | None = Field(default=None, pattern=ID_PATTERN, description="Its id. By default, the first.")


class Settlement(Body):
    """People's answers to conflicts."""

    choices: dict[str, Annotated[int, Field(ge=0)]] = Field(
        description="A choice's index, by a conflict's id."
    )


class PersonEdit(Body):
    """A person's new name, in every event."""

    name: ShortText


class PersonMerge(Body):
    """The person to keep."""

    into: str = Field(pattern=ID_PATTERN)
