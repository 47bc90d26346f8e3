"""The roster: who plays which colour in which part of which file."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import pairwise

from vision_scorer.batch.csv_reader import read_table
from vision_scorer.batch.sources import Source, SourceIndex
from vision_scorer.errors import BadOptionError
from vision_scorer.options import QUOTE_LENGTH
from vision_scorer.rules.formats import FORMATS, Format, choose_format
from vision_scorer.rules.names import PARTNER_SEPARATOR, clean_name, name_key, side_key
from vision_scorer.rules.round import check_round_options
from vision_scorer.rules.sides import MAX_SIDES, match_sides, plain_word

HEADINGS = {
    "file": ("file", "filename", "files", "path"),
    "colour": ("colour", "color", "disccolour", "disccolor"),
    "player": ("player", "players", "playername"),
    "match": ("match", "matchid", "matchno", "matchnumber", "matchname"),
    "format": ("format", "matchformat"),
    "from": ("from",),
    "to": ("to",),
    "twenties": ("20s", "twenties", "20"),
}
REQUIRED = ("file", "colour", "player")
_UNKNOWN = ("?", "n/a", "#n/a", "null", "unknown")
_TIME = re.compile(r"([0-9]{1,6}(?::[0-5]?[0-9]){0,2})(?:[.,]([0-9]+))? ?(?:([ap])\.?m\.?)?")


@dataclass(frozen=True, slots=True)
class RosterSide:
    """One side, as the roster gives it."""

    colour: str
    players: tuple[str, ...] = ()
    twenties: int | None = None  # set aside, in a photo

    @property
    def who(self) -> frozenset[str]:
        return frozenset(side_key(self.players or (self.colour,)))


@dataclass(slots=True)
class RosterPart:
    """A file, or a stretch of one, with its sides. `source` is None when the file is not in the folders."""

    line: int
    file: str
    source: Source | None
    match: str
    from_s: float
    to_s: float
    format: Format | None = None
    seats: list[RosterSide] = field(default_factory=list)
    twenties_unknown: bool = False  # said so for some side, which an empty cell does not say


def read_roster(path: str, names: SourceIndex, usual: Format | None) -> list[RosterPart]:
    """The parts in the roster's order. `usual` is the format of those that name none.

    The parts of one match list their sides in one order. Raises BadOptionError, naming the line.
    """
    parts: dict[tuple[str, str, float, float], RosterPart] = {}
    part = None
    for line, cells in read_table(path, HEADINGS, REQUIRED):
        row = {column: _plain(column, cell) for column, cell in cells.items()}
        if not (row["colour"] or row["player"] or (row["file"] and row["match"])):
            continue  # a subheading, a total or a footnote
        with _at(path, line):
            found = _part_of(line, row, part, names)
            part = parts.setdefault((found.file, found.match.casefold(), found.from_s, found.to_s), found)
            part.format = _agreed([part.format, _format(row["format"], usual)])
            part.twenties_unknown |= cells["twenties"].casefold() in _UNKNOWN
            if row["colour"] or row["player"]:
                _add_seat(part, row)
    if not any(part.source for part in parts.values()):
        raise BadOptionError(f"{path} names no file that is in the folders. Check its file column.")

    by_match: dict[str | int, list[RosterPart]] = defaultdict(list)
    by_file: dict[str, list[RosterPart]] = defaultdict(list)
    for part in parts.values():
        by_match[part.match.casefold() or part.line].append(part)
        by_file[part.file].append(part)
    for together in by_match.values():
        _join(together, usual, path)
    for together in by_file.values():
        _share_out(together, path)
    return list(parts.values())


def _plain(column: str, cell: str) -> str:
    """Names stay as typed. Elsewhere, full-width letters and digits are the ordinary ones."""
    if cell.casefold() in _UNKNOWN:
        return ""
    return cell if column in ("file", "player", "match") else unicodedata.normalize("NFKC", cell)


@contextmanager
def _at(path: str, line: int) -> Iterator[None]:
    try:
        yield
    except BadOptionError as error:
        raise BadOptionError(f"{path}, line {line}: {error.message}") from None


def _part_of(line: int, row: dict[str, str], above: RosterPart | None, names: SourceIndex) -> RosterPart:
    """Cells left empty under a row for the same file, as merged cells are saved, repeat that row's."""
    written = row["file"] or (above.file if above else "")
    if not written:
        raise BadOptionError("The file is missing. Name the photo or video.")
    fits = names.find(written)
    if len(fits) > 1:
        raise BadOptionError(f"{written!r} could be {fits[0].name} or {fits[1].name}. Write it in full.")
    file = fits[0].name if fits else written
    from_s, to_s = _time_s(row["from"], 0), _time_s(row["to"], math.inf)
    if (
        above
        and above.file == file
        and row["match"].casefold() in ("", above.match.casefold())
        and (from_s, to_s) in ((0, math.inf), (above.from_s, above.to_s))
    ):
        return above
    if from_s >= to_s:
        raise BadOptionError("'To' must be later than 'from'.")
    if fits and fits[0].kind == "photo":
        from_s, to_s = 0, math.inf
    return RosterPart(line, file, fits[0] if fits else None, row["match"], from_s, to_s)


def _time_s(text: str, blank: float) -> float:
    if text.casefold() in ("", "start", "end"):
        return blank
    if not (time := _TIME.fullmatch(text.casefold())):
        raise BadOptionError(f"Cannot read the time {text[:QUOTE_LENGTH]!r}. Write 0:01:30, 1:30 or 90.")
    numbers = [int(number) for number in time[1].split(":")]
    if len(numbers) == 1 and len(time[2] or "") == 3 and numbers[0] and time[2] != "000":
        raise BadOptionError(f"The time {text!r} could be thousands or a fraction. Write it as H:MM:SS.")
    if time[3]:  # a spreadsheet took it for a time of day
        numbers = [numbers[0] % 12 + 12 * (time[3] == "p"), *numbers[1:], 0, 0][:3]
    return sum(number * 60**place for place, number in enumerate(numbers[::-1])) + float(f"0.{time[2] or 0}")


def _format(text: str, usual: Format | None) -> Format | None:
    """A format's name or title, then perhaps its target or its number of rounds: 'race to 5'."""
    if not text:
        return None
    words = re.findall(r"[^\W_]+", text.casefold())
    number = int(words.pop()) if words and re.fullmatch("[0-9]{1,9}", words[-1]) else None
    name = "-".join(word for word in words if word != "to")
    titles = {"-".join(re.findall(r"\w+", known.title.casefold())): known.name for known in FORMATS.values()}
    format = choose_format(titles.get(name, name))
    if number is None:
        return usual if usual and usual.name == format.name else format
    return (
        choose_format(format.name, target=number)
        if format.target
        else choose_format(format.name, rounds=number)
    )


def _agreed(formats: Sequence[Format | None]) -> Format | None:
    given = set(filter(None, formats))
    if len(given) > 1:
        raise BadOptionError("This match is given two formats. Keep one.")
    return given.pop() if given else None


def _add_seat(part: RosterPart, row: dict[str, str]) -> None:
    if not row["colour"]:
        raise BadOptionError(f"{row['player'][:QUOTE_LENGTH]!r} has no colour. Give one, such as red.")
    count = re.fullmatch(r"([0-9]{1,9})(?:[.,]0+)?|", row["twenties"])
    if not count:
        raise BadOptionError(f"{row['twenties'][:QUOTE_LENGTH]!r} is not a number of 20s. Write, say, 2.")
    colour, twenties = plain_word(row["colour"]), int(count[1]) if count[1] else None
    check_round_options({colour: twenties or 0}, {colour: row["player"] or colour})
    players = tuple(filter(None, clean_name(row["player"]).split(PARTNER_SEPARATOR)))
    words = [seat.colour for seat in part.seats]
    meant = match_sides([], [*words, colour], len(words) + 1).by_word  # tan and natural are one side
    index = next((at for at, word in enumerate(words) if meant[word] == meant[colour]), None)
    if index is None:
        part.seats.append(RosterSide(colour, players, twenties))
    else:
        seat = part.seats[index]
        partners = tuple(name for name in players if name_key(name) not in seat.who)
        if seat.twenties and twenties and (partners or twenties != seat.twenties):
            raise BadOptionError(f"The 20s for {colour} are given twice. Put the side's number on one row.")
        counts = [each for each in (seat.twenties, twenties) if each is not None]
        part.seats[index] = RosterSide(seat.colour, seat.players + partners, max(counts, default=None))
    everyone = [name_key(name) for seat in part.seats for name in seat.players]
    if (
        len(part.seats) > MAX_SIDES
        or len(set(everyone)) < len(everyone)
        or any(len(seat.players) > 2 for seat in part.seats)
    ):
        raise BadOptionError(
            f"{part.file} has too many sides or partners, or a player on two sides. "
            "If it holds several matches, give each its 'from' and 'to'."
        )


def _join(parts: Sequence[RosterPart], usual: Format | None, path: str) -> None:
    """Give the parts of one match one format and one order of sides. Players may change colours."""
    fullest = max(parts, key=lambda part: sum(len(seat.players) + 1 for seat in part.seats))
    with _at(path, parts[-1].line):
        format = _agreed([part.format for part in parts]) or usual
    for part in parts:
        with _at(path, part.line):
            part.format = format
            if format and len(part.seats) > format.sides:
                raise BadOptionError(
                    f"{part.file} has {len(part.seats)} colours, but {format.title} has {format.sides}. "
                    "Check the format, or give each match its 'from' and 'to'."
                )
            seats = [replace(seat, twenties=None) for seat in fullest.seats]
            for own in part.seats:
                fits = [
                    index
                    for index, seat in enumerate(fullest.seats)
                    if (own.who <= seat.who if own.players else own.colour == seat.colour)
                ]
                if not fits:
                    raise BadOptionError(
                        f"Match {part.match!r} has other players on line {fullest.line}. "
                        "Check the spelling, or give each match a name of its own."
                    )
                seats[fits[0]] = replace(own, players=seats[fits[0]].players)
            if len({seat.colour for seat in seats}) < len(seats):
                raise BadOptionError(f"Two sides have one colour in {part.file}. Give each side a row.")
            part.seats = [replace(seat, twenties=None) for seat in seats] if part.twenties_unknown else seats


def _share_out(parts: Sequence[RosterPart], path: str) -> None:
    """A part with no end lasts until the next begins, and one with no start begins as the last ends."""
    for earlier, later in pairwise(sorted(parts, key=lambda part: (part.from_s, part.to_s))):
        if earlier.to_s == math.inf and earlier.from_s < later.from_s:
            earlier.to_s = later.from_s
        if later.from_s == 0 and earlier.to_s < later.to_s:
            later.from_s = earlier.to_s
        if earlier.to_s > later.from_s:
            raise BadOptionError(
                f"{path}, lines {earlier.line} and {later.line}: These cover the same part of {later.file}. "
                "Give each match in a video its own 'from' and 'to', and each photo one match."
            )
