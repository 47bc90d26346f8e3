"""The public result types. Their field names are those of the JSON output.

Picture points (`_px`) are (x, y) in the upright, full-size picture, with (0, 0) at the centre of its
top-left pixel. Board points (`_mm`) start at the centre of the rings, x to the picture's right and y
towards its bottom.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal, Self

LineRule = Literal["base", "outline"]
Point = tuple[float, float]
RestingPlace = Literal["board", "hole", "ditch"]

SAME_PLACE_MM = 3.0  # two readings of a disc at rest differ by less than this, apart from their errors

COLOUR_WORDS = (
    "black",
    "white",
    "grey",
    "natural",
    "brown",
    "red",
    "pink",
    "orange",
    "yellow",
    "green",
    "blue",
    "purple",
)

# Warnings that the picture is too poor to trust.
PICTURE_CODES = frozenset(
    {"overexposed", "underexposed", "glare", "low_resolution", "blurred", "compressed", "damaged_photo"}
)
# Warnings that something in the picture could change a total.
REVIEW_CODES = frozenset(
    {
        "close_call",
        "doubtful_disc",
        "doubtful_side",
        "doubtful_hole",
        "hidden_area",
        "out_of_frame",
        "several_boards",
        *PICTURE_CODES,
        "weak_fit",
        "other_board",
        "preset_mismatch",
        "doubtful_twenty",
        "missed_play",
        "impossible_count",
    }
)
HANDS_ADVICE = "Take the photo with hands away."  # ends the `doubtful_disc` for a disc that is being held


class _JsonResult:
    """Gives a result's dataclass its JSON, both ways."""

    def to_dict(self) -> dict[str, Any]:
        """The JSON object, made of plain dicts, lists, strings and numbers."""
        return to_plain(self)

    def to_json(self) -> str:
        """The JSON object as one line of text."""
        return json.dumps(self.to_dict())

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The result that gave this object, in this release or an earlier one. Raises a ScorerError."""
        from vision_scorer.inputs.result_json import result_from_dict

        return result_from_dict(cls, data)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """As `from_dict`, for the object's text."""
        from vision_scorer.inputs.result_json import result_from_json

        return result_from_json(cls, text)


@dataclass(frozen=True)
class Player:
    """One side and its tally."""

    colour: str  # the side's key, unique in a result
    name: str
    set_aside: int | None  # 20s lifted out; None when nobody said
    twenties: int  # those set aside, plus one lying in the hole
    total: int


@dataclass(frozen=True)
class Disc:
    """One disc on the playing surface."""

    id: int
    player: str  # its side's colour
    value: int
    xy_px: Point  # centre of the top face
    xy_mm: Point  # centre of the base
    margin_mm: float  # gap to the nearest ring line, negative when it covers paint
    sigma_mm: float  # standard error of that gap
    overlap: float  # share of the base on or across that line
    close_call: bool
    top_px: tuple[float, float]  # width and height of the box round the top face


@dataclass(frozen=True)
class Board:
    """The board as measured in one picture. Rings run from inner to outer."""

    board_to_image: tuple[tuple[float, ...], ...]  # 3 x 3 homography, mm to undistorted pixels
    rings_mm: tuple[float, ...]  # radii
    disc_mm: float  # across
    line_rule: LineRule
    line_mm: float  # width of the paint
    hole_mm: float  # across
    tilt_deg: float  # 0 is straight overhead
    preset: str | None
    lens_k: float  # radial distortion, 0 for none
    rings_px: tuple[tuple[Point, ...], ...]  # 24 points a ring at equal board angles, distortion included


@dataclass(frozen=True)
class ScoreWarning:
    """A doubt or a notice. Fields that do not apply are None, and are left out of the JSON."""

    code: str
    message: str
    disc: int | None = None  # id of the disc in doubt
    options: tuple[int, ...] | tuple[str, ...] | None = None  # its possible values, or sides
    xy_px: Point | None = None  # the place in doubt, when no disc is listed there
    time_s: float | None = None  # in footage, the moment in doubt


@dataclass(frozen=True)
class Score(_JsonResult):
    """A scored photo."""

    source: str
    image_size: tuple[int, int]  # width, height
    players: tuple[Player, ...]
    winner: str | None  # a colour; None on a tie
    differential: int  # best total minus second best
    discs: tuple[Disc, ...]
    board: Board
    needs_review: bool
    warnings: tuple[ScoreWarning, ...]


@dataclass(frozen=True)
class RestingDisc:
    """A disc on the board between two shots."""

    player: str  # its side's colour
    xy_mm: Point


@dataclass(frozen=True)
class Shot:
    """One flick. Whatever the view cannot tell is None.

    Its points are scaled so that the outer ring is at 304.8 mm. Numbers for each side are keyed by colour.
    """

    time_s: float
    player: str
    valid: bool | None
    facing: int | None = None  # opposing discs on the board before it; 0 is an open 20 attempt
    removed: int | None = None  # how many of those ended in the ditch or on the outer line
    sank: tuple[str, ...] | None = None  # the colour of each 20 that it added
    from_mm: Point | None = None  # on the outer line
    rests_in: RestingPlace | None = None  # where the flicked disc stopped, before any foul was lifted
    rest_mm: Point | None = None  # None in the ditch
    tallies: dict[str, int] | None = field(default=None, hash=False)  # the running totals after it
    tally_change: dict[str, int] | None = field(default=None, hash=False)
    before: tuple[RestingDisc, ...] | None = None
    after: tuple[RestingDisc, ...] | None = None  # once the discs that the rules take off were lifted
    view: int | None = None  # shots of one view share their axes; another camera's are turned


@dataclass(frozen=True)
class Sunk:
    """A 20 that counts, at its arrival in the hole."""

    time_s: float
    player: str


@dataclass(frozen=True)
class Alternative:
    """Another score that a watched round may have had. Numbers for each side are keyed by colour."""

    totals: dict[str, int] = field(hash=False)  # with the 20s
    twenties: dict[str, int] = field(hash=False)
    time_s: float  # the moment to look at


@dataclass(frozen=True)
class Round(Score):
    """A watched round: the score of its final position, with the 20s that were seen."""

    start_s: float  # the first shot
    end_s: float  # when the final position settled
    complete: bool  # seen from its first shot to its end; a fragment does not count towards a match
    shots: tuple[Shot, ...]
    sunk: tuple[Sunk, ...]
    alternatives: tuple[Alternative, ...] = ()  # at most three, the likeliest first; none without review


@dataclass(frozen=True)
class Rate:
    """`count` out of `of`. Shots and rounds of which the answer is unknown are in neither."""

    count: int = 0
    of: int = 0

    def __str__(self) -> str:
        return f"{self.count} of {self.of}"

    @property
    def value(self) -> float | None:
        """`count / of`, or None when nothing is known."""
        return self.count / self.of if self.of else None


@dataclass(frozen=True)
class PlayerStatistics:
    """One player's or one pair's record. A pair has all its shots, and a partner those from their seat."""

    name: str
    is_pair: bool
    shots: int
    open_twenties: Rate  # of the shots that faced no disc
    other_twenties: Rate  # of the shots that faced one or more
    take_outs: Rate  # of the same
    doubles: Rate  # two or more removed, of the shots that faced two or more
    fouls: Rate  # of all shots
    twenties_given: Rate  # 20s sunk for an opponent, of the shots that faced one or more
    rounds_won: Rate
    hammer_wins: Rate  # of the rounds with the last shot
    steals: Rate  # rounds that paid, of those without the last shot
    perfect_rounds: Rate
    points_per_round: Rate  # the sum of the tallies, of the rounds that have one

    def to_dict(self) -> dict[str, Any]:
        """The JSON object, in which a rate is `{"count": ..., "of": ...}`."""
        return to_plain(self)


@dataclass(frozen=True)
class VideoScore(_JsonResult):
    """A scored video file. Times are seconds, as a video player shows them."""

    source: str
    rounds: tuple[Round, ...]
    warnings: tuple[ScoreWarning, ...]
    statistics: tuple[PlayerStatistics, ...] = ()


def needs_review(warnings: Iterable[ScoreWarning]) -> bool:
    """Whether any of these warnings could change a total."""
    return any(warning.code in REVIEW_CODES for warning in warnings)


def to_plain(value: Any) -> Any:
    """A result, or a part of one, as dicts, lists, strings and numbers."""
    if value is None or type(value) in (str, int, float, bool):  # most values, and quick to tell
        return value
    if is_dataclass(value):
        items = {each.name: to_plain(getattr(value, each.name)) for each in fields(value)}
        if isinstance(value, ScoreWarning):
            return {name: item for name, item in items.items() if item is not None}
        return items
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [to_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value  # json refuses most NumPy numbers
