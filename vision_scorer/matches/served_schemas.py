"""The views of matches that are served and exported. Their fields are released: add, and never rename.

`view` fills each field from the model's attribute of the same name. Sides are numbered from 0, and a list of
numbers has one for each side.
"""

from collections.abc import Sequence
from typing import Any, NotRequired

from typing_extensions import TypedDict  # before Python 3.12, pydantic cannot describe typing's

from vision_scorer.matches.match import Replay, Setup, Status
from vision_scorer.matches.questions import Question
from vision_scorer.matches.round import CorrectedDisc, RoundRecord
from vision_scorer.matches.views import Served, with_fields_of
from vision_scorer.rules.formats import Format
from vision_scorer.rules.matches import MatchState
from vision_scorer.rules.standings import Standing

PerSide = Sequence[int]


class FormatListJson(TypedDict):
    """Every format, and the label of each criterion that standings can be ordered by."""

    formats: list[Served[Format]]
    criteria: dict[str, str]


class SideJson(TypedDict):
    """A side of a match. With no players its name is its colour."""

    colour: str
    players: list[str]
    name: str


class RoundSideJson(TypedDict):
    """A side, with the colour that it played in one round."""

    colour: str
    name: str


class ChoiceJson(TypedDict):
    """One answer to a question: a `label`, or else a `side`. One among whole scores has those scores."""

    label: str | None
    side: int | None
    totals: PerSide | None
    twenties: PerSide | None


@with_fields_of(Question)
class QuestionJson(TypedDict):
    """A doubt that one answer settles. With `retake` a new photo may too, and with `rings` tapping them."""

    choices: list[ChoiceJson]


@with_fields_of(CorrectedDisc, but=["detected", "correction"])
class DiscJson(TypedDict):
    """A disc with its corrections applied. One that a person added has no `top_px`."""

    top_px: tuple[float, float] | None
    removed: bool
    added: bool


class PictureJson(TypedDict):
    """`box_px` is the left, top, width and height of the part of the full-size picture that it shows.

    `url` starts at the root of the host, and `path` is relative to the pages.
    """

    url: str
    path: str
    box_px: tuple[float, float, float, float]


@with_fields_of(Replay, but=["digest", "jpeg"])
class ReplayJson(TypedDict):
    """The seconds in doubt, as one picture of frames of `frame_px`, in rows of `columns`.

    `clips_s` has the time of each frame, clip by clip. `gaps_s` has the start and end of what went unseen.
    """

    url: str
    path: str


# The first two are in `sides`, and the last is a question.
@with_fields_of(RoundRecord, but=["colours", "names", "tapped_colours", "colours_guessed"])
class RoundDetailJson(TypedDict):
    """`reading` is the scorer's own result, and `corrections` is what people changed."""

    sides: list[RoundSideJson]
    discs: list[DiscJson]


class RoundJson(RoundDetailJson):
    """A round with its corrections applied. `totals` is null when only the winner is known.

    A match in play has one open round, which gathers 20s, a photo or a camera's readings until it is played.
    `revision` is its match's. `photographed` is when a quick score was taken. A round that is `waiting` pays
    nothing until its questions are answered. `discs_left` is the shots to come, when a camera is watching.
    Until `twenties_known`, nobody has given a quick score's 20s, and its `winner` only leads on the board.
    """

    id: str
    match: str
    status: Status
    revision: int
    totals: PerSide | None
    set_aside: PerSide
    twenties_known: bool
    twenties: PerSide
    winner: int | None
    differential: int | None
    paid: PerSide | None
    waiting: bool
    questions: list[QuestionJson]
    discs_left: PerSide | None
    picture: PictureJson | None
    replay: ReplayJson | None
    has_log: bool


class PlayedRoundJson(TypedDict):
    """A played round. One after the deciding round has `counts` false, and none of the optional fields.

    `points` is its game's score after it.
    """

    id: str
    counts: bool
    waiting: bool
    totals: PerSide | None
    twenties: PerSide
    game: NotRequired[int]
    number: NotRequired[int]
    starter: NotRequired[int]
    hammer: NotRequired[int]
    winner: NotRequired[int | None]
    paid: NotRequired[PerSide]
    points: NotRequired[PerSide]


@with_fields_of(Setup, MatchState, but=["teams", "rounds"])
class MatchSummaryJson(TypedDict):
    """A match's setup and score, as both the API and the JSON export give them."""

    id: str
    started: str
    sides: list[SideJson]
    points: PerSide


class CardJson(TypedDict):
    """A club event's paper card. `winning_side` is null for a draw."""

    points: PerSide
    twenties: PerSide
    winning_side: int | None


class MatchJson(MatchSummaryJson):
    """A match. `revision` rises with every change, and `open_round` is null once it is finished.

    `points` is the current game's score, and `starter` and `hammer` are for the next round. `winner` is null
    for a draw and while in play. `ended_by` is null unless the `ending` is what finished it. `undone` has the
    ids of rounds that can be put back, and `event` the id of the club event that it belongs to. `next_id`
    is the id that the match started `after` it has, or will have. A `card` settles its event's game, whatever
    the rounds say. `twenties_so_far` includes the round in play, and those that wait. `colours_from` is
    `guess` in an event's match until a person gives the colours, or a camera sees the game's first shot.
    """

    revision: int
    event: str | None
    card: CardJson | None
    twenties_so_far: PerSide
    next_id: str
    rounds: list[PlayedRoundJson]
    undone: list[str]
    open_round: RoundJson | None


class DamagedJson(TypedDict):
    """A match or an event that is left out of an answer, and why. A damaged one can still be deleted."""

    id: str
    message: str


class MatchListJson(TypedDict):
    """Matches, the last changed first. `more` says whether others follow."""

    matches: list[MatchJson]
    more: bool
    damaged: NotRequired[list[DamagedJson]]


class QuickScoresJson(TypedDict):
    """Photos that were scored outside any match, newest first."""

    rounds: list[RoundJson]
    more: bool


class RoundAndMatchJson(TypedDict):
    """A round and its match, which is null for a quick score."""

    round: RoundJson
    match: MatchJson | None


class DeletedJson(TypedDict):
    """The match or quick score that was deleted."""

    id: str


class StandingsJson(TypedDict):
    """Entrants, best first, and the criteria that ordered them."""

    order: list[str]
    standings: list[Served[Standing]]
    damaged: NotRequired[list[DamagedJson]]


class ExportedRoundJson(PlayedRoundJson, RoundDetailJson):
    """A played round with the reading and the corrections that it comes from."""


class ExportedMatchJson(MatchSummaryJson):
    """A match in the JSON export."""

    rounds: list[ExportedRoundJson]


class ExportJson(TypedDict):
    """The JSON export: matches, oldest first."""

    format: str
    version: int
    matches: list[ExportedMatchJson]


class CmnEntryJson(TypedDict, total=False):
    """One match in Crokinole Match Notation, whose own specification defines `match`."""

    id: str
    match: dict[str, Any]


class CmnJson(CmnEntryJson):
    """One match has `id` and `match`. Any other number has `batch`, `matches` and why any are `left_out`."""

    cmn: str
    source: dict[str, str]
    batch: NotRequired[bool]
    matches: NotRequired[list[CmnEntryJson]]
    left_out: NotRequired[list[DamagedJson]]
