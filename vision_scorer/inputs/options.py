"""Options as a person types them, spelled alike on the command line and in HTTP form fields.

Every function raises BadOptionError for what is wrong whatever the picture shows.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TypedDict, get_args

from vision_scorer.calibration.board_spelling import EXAMPLE, standard_spelling
from vision_scorer.calibration.hints import RING_NAMES, Hint
from vision_scorer.errors import BadOptionError
from vision_scorer.results import LineRule, Point
from vision_scorer.rules.round import check_round_options
from vision_scorer.rules.sides import MAX_SIDES, MIN_SIDES, is_plain_word, plain_word

QUOTE_LENGTH = 60  # how much of a bad value an error repeats

HELP = {
    "twenties": "20s set aside, as COLOUR=COUNT, or NAME=COUNT for a named player. Repeat it, or use commas. "
    "Other sides then have 0.",
    "player": "A side's name, as COLOUR=NAME. Repeat it for each side.",
    "line_rule": "Judge contact with a line at the disc's base (tournaments) or by its outline.",
    "board": "tournament, traditional or crokette, or another board's outer ring and disc in millimetres "
    f"across, as {EXAMPLE} (write 22in for inches). Without it the board is measured.",
    "sides": "How many colours are playing, 2 to 4.",
    "box": "If the board is not found: a box round it, as X0,Y0,X1,Y1 in pixels.",
    "point": "If the board is not found: a point on a ring, as RING:X,Y in pixels. "
    "RING is inner, middle or outer (the default). Repeat it.",
}


class BoardOptions(TypedDict):
    """Keyword arguments that score_photo and calibrate_photo share."""

    board: str | None
    sides: int | None
    hint: Hint | None


class RoundOptions(TypedDict):
    """Keyword arguments of score_photo alone."""

    twenties: dict[str, int] | None
    players: dict[str, str] | None
    line_rule: LineRule


def filled(values: Iterable[str]) -> list[str]:
    """The values that are not blank: a browser sends empty fields too."""
    return [value for value in values if value.strip()]


def parse_board_options(
    board: str | None, sides: int | None, box: str | None, points: Sequence[str]
) -> BoardOptions:
    """A board, the number of sides, and a hint's box and points, as keyword arguments."""
    if sides is not None:
        check_round_options(None, None, sides)
    if board is not None:
        try:
            board = standard_spelling(board)
        except ValueError as error:
            raise BadOptionError(str(error)) from None
    hint = None
    if box is not None or points:
        hint = Hint(box_px=None if box is None else _box(box), points_px=tuple(map(_point, points)))
    return {"board": board, "sides": sides, "hint": hint}


def parse_round_options(twenties: Sequence[str], players: Sequence[str], line_rule: str) -> RoundOptions:
    """COLOUR=COUNT or NAME=COUNT texts, COLOUR=NAME texts and a line rule's name, as keyword arguments."""
    pairs = (pair for text in twenties for pair in _twenties_pairs(text))
    counts = {side: _count(text) for side, text in _each_once(pairs).items()}
    names = _each_once(map(_player_pair, players))
    check_round_options(counts, names)
    rule: LineRule = "base" if _choice(line_rule, get_args(LineRule), "line rule") == "base" else "outline"
    return {"twenties": counts or None, "players": names or None, "line_rule": rule}


def parse_side_discs(texts: Sequence[str], side_count: int) -> list[tuple[int, Point]]:
    """SIDE:X,Y texts as sides' numbers and places in pixels, in the order of the sides."""
    taps = []
    for text in texts:
        side, _, place = text.rpartition(":")
        x, y = _numbers(place, 2, "a side's disc as SIDE:X,Y in pixels, such as 0:412,630")
        taps.append((int(_choice(side, [*map(str, range(side_count))], "side")), (x, y)))
    if taps and (len(dict(taps)) < MIN_SIDES or len(taps) > MAX_SIDES):
        raise BadOptionError(
            f"Tap discs of at least {MIN_SIDES} sides, and at most {MAX_SIDES} discs in all."
        )
    return sorted(taps, key=lambda tap: tap[0])


def _quoted(text: str) -> str:
    return repr(text[:QUOTE_LENGTH])


def _choice(text: str, choices: Sequence[str], what: str) -> str:
    word = text.strip().casefold()
    if word not in choices:
        raise BadOptionError(f"{_quoted(text)} is not a {what}. Choose from {', '.join(choices)}.")
    return word


def _twenties_pairs(text: str) -> Iterator[tuple[str, str]]:
    """Each side and count in a list. Only a comma after a count ends an item, as a name may hold one."""
    pieces: list[str] = []
    for piece in text.split(","):
        pieces.append(piece)
        if "=" in piece:
            side, _, count = ",".join(pieces).rpartition("=")
            yield plain_word(side) if is_plain_word(side) else side.strip(), count
            pieces = []
    if pieces:
        raise BadOptionError(f"Cannot read {_quoted(','.join(pieces))}. Write COLOUR=COUNT, such as red=2.")


def _player_pair(text: str) -> tuple[str, str]:
    word, equals, name = text.partition("=")
    if not equals:
        raise BadOptionError(f"Cannot read {_quoted(text)}. Write COLOUR=NAME, such as red=Ada.")
    return plain_word(word), name


def _each_once(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    values: dict[str, str] = {}
    for side, value in pairs:
        if side in values:
            raise BadOptionError(f"{_quoted(side)} is given twice. Give each side once.")
        values[side] = value.strip()
    return values


def _count(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise BadOptionError(f"{_quoted(text)} is not a number of 20s. Write, say, red=2.") from None


def _numbers(text: str, count: int, form: str) -> list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        raise BadOptionError(f"Cannot read {_quoted(text)}. Write {form}.")
    return numbers


def _box(text: str) -> tuple[float, float, float, float]:
    x0, y0, x1, y1 = _numbers(text, 4, "a box as X0,Y0,X1,Y1 in pixels, such as 200,150,1800,1400")
    if x0 == x1 or y0 == y1:
        raise BadOptionError("The box has no area. Give two opposite corners, as X0,Y0,X1,Y1.")
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _point(text: str) -> tuple[str, float, float]:
    ring, colon, place = text.rpartition(":")
    x, y = _numbers(place, 2, "a point as RING:X,Y in pixels, such as outer:412,630")
    return _choice(ring, RING_NAMES, "ring") if colon else "outer", x, y
