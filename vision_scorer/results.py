"""The public result types. Their field names are those of the JSON output.

Picture points (`_px`) are (x, y) in the upright, full-size picture, with (0, 0) at the centre of its
top-left pixel. Board points (`_mm`) start at the centre of the rings, x to the picture's right and y
towards its bottom.
"""

from collections.abc import Iterable
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Literal

LineRule = Literal["base", "outline"]
Point = tuple[float, float]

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
# Warnings that only inform.
NOTICE_CODES = frozenset({"twenties_unknown", "board_moved", "cut_short", "no_board", "no_rounds"})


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
class Score:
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

    def to_dict(self) -> dict[str, Any]:
        """The JSON object, made of plain dicts, lists, strings and numbers."""
        return _plain(self)


@dataclass(frozen=True)
class Shot:
    """One flick. `valid` is None when the view cannot tell."""

    time_s: float
    player: str
    valid: bool | None


@dataclass(frozen=True)
class Sunk:
    """A 20 that counts, at its arrival in the hole."""

    time_s: float
    player: str


@dataclass(frozen=True)
class Round(Score):
    """A watched round: the score of its final position, with the 20s that were seen."""

    start_s: float  # the first shot
    end_s: float  # when the final position settled
    complete: bool  # seen from its first shot to its end; a fragment does not count towards a match
    shots: tuple[Shot, ...]
    sunk: tuple[Sunk, ...]


@dataclass(frozen=True)
class VideoScore:
    """A scored video file. Times are seconds from its first frame."""

    source: str
    rounds: tuple[Round, ...]
    warnings: tuple[ScoreWarning, ...]

    def to_dict(self) -> dict[str, Any]:
        """The JSON object, made of plain dicts, lists, strings and numbers."""
        return _plain(self)


def needs_review(warnings: Iterable[ScoreWarning]) -> bool:
    """Whether any of these warnings could change a total."""
    return any(warning.code in REVIEW_CODES for warning in warnings)


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        items = {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
        if isinstance(value, ScoreWarning):
            return {name: item for name, item in items.items() if item is not None}
        return items
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value  # json refuses most NumPy numbers
