"""Read a schedule or results from a spreadsheet's text, as the meetings that it lists. No event is needed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from pydantic import ValidationError

from vision_scorer.club.bodies import MAX_CARD_NUMBER, MAX_PLAYERS, MAX_POOLS, MAX_STAGES, MAX_TABLES
from vision_scorer.club.exports import CLUB_CSV_VERSION
from vision_scorer.errors import BadOptionError, ScorerError
from vision_scorer.inputs.options import QUOTE_LENGTH
from vision_scorer.inputs.text_files import parse_table, plain_heading
from vision_scorer.matches.csv_writer import escape_text
from vision_scorer.matches.errors import ConflictError
from vision_scorer.rules.names import PARTNER_SEPARATOR, check_names, clean_name, name_key, partners, side_key
from vision_scorer.rules.playoff import PLAYOFF_SIZES, THIRD_PLACE, round_names

MAX_SHEET_ROWS = 10_000  # 256 players' 39 games each, where a long day has about 20
MAX_SHEET_LENGTH = 2_000_000  # characters: as many rows of our own export
MAX_SHEET_GAMES = 200
MOST_ROWS_NAMED = 12  # in one message
SOURCE = "The sheet"

Names = tuple[str, ...]  # of one person, or of two partners
_Cells = Mapping[str, str]


def _numbered(words: str, side: int) -> list[str]:
    return [f"{word}{mark}" for word in words.split() for mark in (side + 1, "ab"[side])]


_SIDES, _POINTS, _TWENTIES = "player side team name", "points score pts", "20s twenties"
# These count only beside `version`, as in our own exports. Another sheet may mean anything by them.
_OWN_COLUMNS = (
    *("version", "source", "side", "starts", "rests", "resting", "left", "tie_break", "stage_number"),
    *("stage_name", "carry", "pool_sizes", "play", "format", "rounds", "rest_pay", "order", "third"),
)
_HEADINGS = {
    "name": ["name", "player", "team", *_numbered(_SIDES, 0)],
    "opponent": ["opponent", "opponents", "against", *_numbered(_SIDES, 1)],
    "partner": ["partner"],
    "a third player": ["player3", "playerc", "name3"],
    "points": _POINTS.split(),
    "20s": _TWENTIES.split(),
    "opponent's points": ["opponentpoints", "opponentspoints", "pointsagainst"],
    "opponent's 20s": ["opponent20s", "opponents20s", "20sagainst"],
    **{f"points {side + 1}": _numbered(_POINTS, side) for side in (0, 1)},
    **{f"20s {side + 1}": _numbered(_TWENTIES, side) for side in (0, 1)},
    "game": ["game", "round", "gameno", "gamenumber"],
    "table": ["table", "board", "tableno", "tablenumber"],
    "pool": ["pool", "group"],
    **{column: [column] for column in ("stage", "length", "result")},
    **{column: [column.replace("_", "")] for column in _OWN_COLUMNS},
}
_NO_OPPONENT = ("bye", "rest", "rests")
_WINNERS = {"win": 0, "won": 0, "w": 0, "loss": 1, "lost": 1, "l": 1}
_ROUNDS = {plain_heading(name): name for name in (*round_names(max(PLAYOFF_SIZES)), THIRD_PLACE)}
_PLAYOFF_LABEL = re.compile(rf"(?:pool(\w+?))?({'|'.join(_ROUNDS)})s?(\d)?")


@dataclass(frozen=True)
class Meeting:
    """Two sides at a table, or a rest if the second is empty. None stands for what the sheet does not say."""

    line: int
    sides: tuple[Names, Names]
    stage_number: int | None = None
    playoff_round: str | None = None
    bracket: int | None = None  # the pool that its play-off is for
    place_in_round: int | None = None  # as in Semi-final 2
    game: int | None = None
    table: int | None = None
    pools: tuple[int | None, int | None] = (None, None)
    points: tuple[int | None, int | None] = (None, None)
    twenties: tuple[int | None, int | None] = (None, None)
    winner: int | None = None
    rows: tuple[_Cells, ...] = field(default=(), compare=False)

    def cell(self, column: str) -> str:
        """From the first of its rows that fills this column."""
        return next(filter(None, (cells[column] for cells in self.rows)), "")

    @property
    def title(self) -> str:
        return " against ".join(PARTNER_SEPARATOR.join(side) for side in self.sides if side)

    @property
    def has_result(self) -> bool:
        return self.points != (None, None)

    def turned(self) -> "Meeting":
        """The same meeting with its sides in the other order."""
        return replace(
            self,
            sides=self.sides[::-1],
            pools=self.pools[::-1],
            points=self.points[::-1],
            twenties=self.twenties[::-1],
            winner=None if self.winner is None else 1 - self.winner,
        )


@dataclass(frozen=True)
class Sheet:
    """Its meetings in the order of its rows, and notes of what to check."""

    meetings: tuple[Meeting, ...]
    notes: tuple[str, ...]

    @property
    def names(self) -> dict[str, tuple[int, str]]:
        """Each person's first line and spelling, by their `name_key`."""
        found: dict[str, tuple[int, str]] = {}
        for meeting in self.meetings:
            for name in (*meeting.sides[0], *meeting.sides[1]):
                found.setdefault(name_key(name), (meeting.line, name))
        return found


@contextmanager
def at_line(line: int) -> Iterator[None]:
    """Make any refusal name the sheet's row."""
    try:
        yield
    except ValidationError as error:
        column = error.errors()[0]["loc"][0]
        raise BadOptionError(f"Row {line}: {column}: {error.errors()[0]['msg']}.") from None
    except ScorerError as error:
        kind = BadOptionError if isinstance(error, BadOptionError) else ConflictError
        raise kind(f"Row {line}: {error.message}", f"Row {line}: {error.phone_message}") from None


def some_of(items: Sequence[str], separator: str = " ") -> str:
    """The first few, and how many more there are."""
    more = [f"And {len(items) - MOST_ROWS_NAMED} more."] if items[MOST_ROWS_NAMED:] else []
    return separator.join([*items[:MOST_ROWS_NAMED], *more])


def read_sheet(text: str) -> Sheet:
    """The meetings in CSV or in pasted cells. Raises BadOptionError.

    A row is a whole game if its points are headed 1 and 2. Otherwise it is one side's, and is joined to the
    other side's: by their game, or without one the first of each to the first, and the second to the second.
    """
    if len(text) > MAX_SHEET_LENGTH or max(map(text.count, "\r\n")) > MAX_SHEET_ROWS + 1:
        raise BadOptionError(
            f"A sheet has up to {MAX_SHEET_ROWS:,} rows and {MAX_SHEET_LENGTH:,} characters. Split it."
        )
    rows, notes = parse_table(text, SOURCE, _HEADINGS, ("name", "opponent"))
    waiting: dict[object, list[int]] = defaultdict(list)  # for the other side's row
    meetings: list[Meeting] = []
    seen: dict[object, int] = {}
    for line, row in rows:
        with at_line(line):
            cells = _without_escapes(row) if row["version"] else row | dict.fromkeys(_OWN_COLUMNS, "")
            new = _meeting(line, cells)
            when, (own, other) = (new.stage_number, new.game, new.playoff_round), map(side_key, new.sides)
            index = seen.get((when, own, other)) if new.game else None  # a partner's row, or a copy
            is_whole = not new.game and (cells["points 1"] or cells["points 2"])
            if index is None and waiting[when, other, own] and not is_whole:
                index = waiting[when, other, own].pop(0)
            seen[when, own, other] = len(meetings) if index is None else index
            if index is None:
                waiting[when, own, other].append(len(meetings))
                goes_second = other and (cells["side"] == "2" or cells["starts"] == "0")
                meetings.append(new.turned() if goes_second else new)
            else:
                is_turned = side_key(meetings[index].sides[0]) != own
                meetings[index] = _joined(meetings[index], new.turned() if is_turned else new)
            for name in names_in(cells["resting"]):
                meetings.append(Meeting(line, ((name,), ()), new.stage_number, game=new.game))
    sheet = Sheet(tuple(meetings), tuple(notes))
    _check_whole(sheet)
    return sheet


def _without_escapes(cells: _Cells) -> _Cells:
    """A row of our own export, without the apostrophes that keep a spreadsheet from converting its text."""
    if (_number(cells, "version", 1, 999) or 0) > CLUB_CSV_VERSION:
        raise BadOptionError("It was exported by a later version of the scorer. Upgrade this one.")
    return {key: cell[1:] if cell and escape_text(cell[1:]) == cell else cell for key, cell in cells.items()}


def _meeting(line: int, cells: _Cells) -> Meeting:
    own = names_in(cells["name"]) + names_in(cells["partner"])
    rests = cells["opponent"].casefold() in _NO_OPPONENT or cells["rests"] == "1"
    other = () if rests else names_in(cells["opponent"])
    if not own or name_key(own[0]) in _NO_OPPONENT:
        raise BadOptionError("It has no player's name. Put the player first, and any Bye as the opponent.")
    if not (other or rests):
        raise BadOptionError(f"{own[0]} has no opponent. Name one, or write Bye for a rest.")
    if own[2:] or cells["a third player"] or (other and len(own) != len(other)):
        raise BadOptionError('Each side has one column, and both are one person, or both two, as "Ada & Bo".')
    check_names([own, other] if other else [own])
    stage, label = cells["stage"], _PLAYOFF_LABEL.fullmatch(plain_heading(cells["stage"]))
    if stage and not label and not re.fullmatch(r"(?i)(stage )?\d", stage):
        raise BadOptionError(f"{stage[:QUOTE_LENGTH]!r} is no stage. Write a number, Semi-final 1 or Final.")

    def either(*columns: str) -> int | None:
        column = next((each for each in columns if cells[each]), columns[0])
        return None if rests else _number(cells, column, 0, MAX_CARD_NUMBER)

    pool = _pool(cells["pool"])
    return Meeting(
        line,
        (own, other),
        stage_number=_number(cells, "stage_number" if label or not stage else "stage", 1, MAX_STAGES),
        playoff_round=_ROUNDS[label[2]] if label else None,
        bracket=_pool(label[1] or ("" if cells["version"] else cells["pool"])) if label else None,
        place_in_round=int(label[3]) if label and label[3] else None,
        game=_number(cells, "game", 1, MAX_SHEET_GAMES),
        table=None if rests else _number(cells, "table", 1, MAX_TABLES),
        pools=(pool, None if cells["version"] else pool),  # in our own, an added game may cross pools
        points=(either("points", "points 1"), either("opponent's points", "points 2")),
        twenties=(either("20s", "20s 1"), either("opponent's 20s", "20s 2")),
        winner=_WINNERS.get(cells["result"].casefold()),
        rows=(cells,),
    )


def names_in(cell: str) -> Names:
    """Those between the cell's ampersands. Raises BadOptionError."""
    names = partners(clean_name(cell))
    for name in names:
        check_names([(name,)])
    return names


def _number(cells: _Cells, column: str, least: int, most: int) -> int | None:
    """A cell's whole number, as in 3, 3.0 or Table 3. None for an empty cell."""
    if not (cell := cells[column]):
        return None
    words = "|".join(_HEADINGS[column])
    found = re.fullmatch(rf"(?:(?:{words}) ?)?#?(\d{{1,9}})(?:[.,]0{{1,2}})?", cell, re.IGNORECASE)
    if not (found and least <= int(found[1]) <= most):
        raise BadOptionError(
            f"Under {column}, {cell[:QUOTE_LENGTH]!r} is no whole number from {least} to {most}."
        )
    return int(found[1])


def _pool(cell: str) -> int | None:
    if not cell:
        return None
    if found := re.fullmatch(r"(?:pool |group )?(?:([a-z])|(\d\d?)(?:\.0+)?)", cell.casefold()):
        number = ord(found[1]) - ord("a") + 1 if found[1] else int(found[2])
        if 1 <= number <= MAX_POOLS:
            return number
    raise BadOptionError(
        f"{cell[:QUOTE_LENGTH]!r} is no pool. Write a letter, or a number up to {MAX_POOLS}."
    )


def _joined(first: Meeting, second: Meeting) -> Meeting:
    """Two rows of one meeting, with the sides in the same order. What both of them say must agree."""

    def agreed(what: str, values: Sequence[int | None]) -> int | None:
        if len(said := set(values) - {None}) > 1:
            advice = "Correct one" if first.game else "Correct one, or add a game column if they met twice"
            raise BadOptionError(f"It and row {first.line} differ on the {what} of {first.title}. {advice}.")
        return said.pop() if said else None

    def pair(what: str, *pairs: Sequence[int | None]) -> tuple[int | None, int | None]:
        one, other = zip(*pairs, strict=True)
        return agreed(what, one), agreed(what, other)

    return replace(
        first,
        rows=(*first.rows, *second.rows),
        table=agreed("table", (first.table, second.table)),
        winner=agreed("winner", (first.winner, second.winner)),
        pools=pair("pool", first.pools, second.pools),
        points=pair("points", first.points, second.points),
        twenties=pair("20s", first.twenties, second.twenties),
    )


def _check_whole(sheet: Sheet) -> None:
    if not any(meeting.sides[1] for meeting in sheet.meetings):
        raise BadOptionError("The sheet has no game under its headings.")
    if len(sheet.names) > MAX_PLAYERS:
        raise BadOptionError(f"The sheet has {len(sheet.names)} players, and an event holds {MAX_PLAYERS}.")
    has_games = any(meeting.game for meeting in sheet.meetings)
    if not (has_games or any(meeting.has_result for meeting in sheet.meetings)):
        raise BadOptionError(
            "No points were found, nor any game's number. Results need a column headed Points, or Points 1 "
            "and Points 2. A schedule needs one headed Game."
        )
    for meeting in sheet.meetings:
        with at_line(meeting.line):
            if has_games and not meeting.game and not meeting.playoff_round:
                raise BadOptionError("It has no game's number, as other rows have. Fill it in.")
            if None in meeting.points and (meeting.has_result or any(meeting.twenties)):
                missing = PARTNER_SEPARATOR.join(meeting.sides[meeting.points.index(None)])
                raise BadOptionError(
                    f"In {meeting.title}, no row gives the points of {missing}. "
                    "Add them, or check how the names are spelt."
                )
