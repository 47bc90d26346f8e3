"""The roster: who plays which colour in which part of which file."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import pairwise

from vision_scorer.batch.sources import Source, SourceIndex
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.options import QUOTE_LENGTH
from vision_scorer.inputs.text_files import errors_at_line, parse_table
from vision_scorer.matches.archive import GameReference, full_clock
from vision_scorer.matches.csv_writer import escape_text
from vision_scorer.results import COLOUR_WORDS
from vision_scorer.rules.formats import FORMATS, Format, choose_format
from vision_scorer.rules.names import PARTNER_SEPARATOR, check_names, clean_name, name_key, side_key
from vision_scorer.rules.round import check_round_options
from vision_scorer.rules.sides import MAX_SIDES, MIN_SIDES, known_words, match_sides, plain_word

_OR_A_LIST = "A list of matches in order may have player and opponent instead, or a column for each colour."
HEADINGS = {
    "file": ("file", "filename", "files", "path"),
    "colour": ("colour", "color", "disccolour", "disccolor"),
    "player": ("player", "players", "playername"),
    "partner": ("partner", "partners", "partnername", "partnersname", "teammate", "player2"),
    "match": ("match", "matchid", "matchno", "matchnumber", "matchname"),
    "format": ("format", "matchformat"),
    "from": ("from",),
    "to": ("to",),
    "twenties": ("20s", "twenties", "20"),
}
REQUIRED = ("file", "colour", "player")
# 12:30 mistaken for 12:30:00 is at least an hour, and far past the video's end. A time only a little past
# the end can be meant: a match's slot rounded up, or a round played after the camera stopped.
HOUR_S = 3600
MAX_VIDEO_LENGTHS = 2
_NAME_COLUMNS = ("file", "player", "partner", "opponent", "match", *COLOUR_WORDS)
_UNKNOWN = ("?", "n/a", "#n/a", "null", "unknown")
_TIME = re.compile(r"([0-9]{1,6}(?::[0-5]?[0-9]){0,2})(?:[.,]([0-9]+))? ?(?:([ap])\.?m\.?)?")


@dataclass(frozen=True, slots=True)
class RosterSide:
    """One side, as the roster gives it."""

    colour: str
    players: tuple[str, ...] = ()
    twenties: int | None = None  # set aside, in a photo

    @property
    def identity(self) -> frozenset[str]:
        """Its players whatever their order or spelling, or its colour when nobody is named."""
        return frozenset(side_key(self.players or (self.colour,)))


@dataclass(slots=True)
class RosterPart:
    """A file, or a time range in one, with its sides. `source` is None when the file was not found."""

    line: int
    file: str
    source: Source | None
    match: str
    from_s: float
    to_s: float
    format: Format | None = None
    sides: list[RosterSide] = field(default_factory=list)
    twenties_unknown: bool = False  # some side's cell says so, which an empty cell does not
    latest_time_s: float = 0.0  # the later of the times on its line, before any is filled in


@dataclass(frozen=True)
class ListedMatch:
    """A match in a video, whose place is known only by its order. A side's colour is empty if not given."""

    file: str
    label: str
    sides: tuple[RosterSide, ...]
    format: Format | None
    game: GameReference | None = None


def read_roster(
    text: str, path: str, source_index: SourceIndex, default_format: Format | None
) -> tuple[list[RosterPart], list[ListedMatch], list[str]]:
    """The parts in the roster's order, the matches that it only lists, and notes about how it was read.

    `default_format` is for parts that name none. The parts of one match list their sides in one order.
    Raises BadOptionError, naming the line.
    """
    parts: dict[tuple[str, str, float, float], RosterPart] = {}
    part = None
    has_one_file = len(source_index.by_name) == 1
    rows, notes = parse_table(text, path, HEADINGS, REQUIRED[has_one_file:], _OR_A_LIST)
    for line, cells in rows:
        row = {column: plain_cell(column, cell) for column, cell in cells.items()}
        row["player"] = PARTNER_SEPARATOR.join(filter(None, (row["player"], row["partner"])))
        if not (row["colour"] or row["player"] or (row["file"] and row["match"])):
            continue  # a subheading, a total or a footnote
        with errors_at_line(path, line):
            found = _part_of(line, row, part, source_index)
            part = parts.setdefault((found.file, found.match.casefold(), found.from_s, found.to_s), found)
            part.format = _single_format([part.format, read_format(row["format"], default_format)])
            part.twenties_unknown |= cells["twenties"].casefold() in _UNKNOWN
            if row["colour"] or row["player"]:
                _add_side(part, row)
    if not any(part.source for part in parts.values()):
        raise BadOptionError(f"{path} names no file that is in the folders. Check its file column.")

    by_match: dict[str | int, list[RosterPart]] = defaultdict(list)
    by_file: dict[str, list[RosterPart]] = defaultdict(list)
    for part in parts.values():
        by_match[part.match.casefold() or part.line].append(part)
        by_file[part.file].append(part)
    for together in by_match.values():
        _unify_match(together, default_format, path)
    in_order = {file for file, together in by_file.items() if _are_only_listed(together)}
    for file, together in by_file.items():
        if file not in in_order:
            _fill_open_times(together, path)
    listed = [
        ListedMatch(p.file, p.match, tuple(p.sides), p.format) for p in parts.values() if p.file in in_order
    ]
    return [part for part in parts.values() if part.file not in in_order], listed, notes


def _are_only_listed(parts: Sequence[RosterPart]) -> bool:
    """Whether one file's parts are several whole matches in a video, with no times."""
    return len(parts) > 1 and all(
        part.source
        and part.source.kind == "video"
        and len(part.sides) >= MIN_SIDES
        and not part.latest_time_s
        for part in parts
    )


def check_colour_word(word: str) -> None:
    """Raise BadOptionError, with the likeliest spelling, unless a lower-case word names a colour."""
    if word not in known_words():
        hint = "".join(f" Did you mean {close}?" for close in get_close_matches(word, COLOUR_WORDS, 1))
        raise BadOptionError(f"{word!r} is not a colour.{hint} Use one of {', '.join(COLOUR_WORDS)}.")


def check_video_time(time_s: float, file: str, duration_s: float | None) -> None:
    """Raise BadOptionError for a time far past the end of a video. Any time passes if the end is unknown."""
    if duration_s is not None and time_s >= max(HOUR_S, MAX_VIDEO_LENGTHS * duration_s):
        raise BadOptionError(
            f"The time {full_clock(time_s)} is far past the end of {file}, at {full_clock(duration_s)}. "
            "For twelve and a half minutes write 0:12:30, or 750 seconds."
        )


def plain_cell(column: str, cell: str) -> str:
    """A cell with 'unknown' as empty and, except in names, full-width letters and digits as ordinary ones."""
    if cell.casefold() in _UNKNOWN:
        return ""
    if cell.startswith("'") and escape_text(cell[1:]) == cell:  # copied from one of the exports
        cell = cell[1:]
    return cell if column in _NAME_COLUMNS else unicodedata.normalize("NFKC", cell)


def _part_of(
    line: int, row: dict[str, str], above: RosterPart | None, source_index: SourceIndex
) -> RosterPart:
    """The part that a row is about. Empty cells repeat those `above`, which is how merged cells are saved."""
    written = row["file"] or (above.file if above else "")
    if not written and len(source_index.by_name) == 1:
        (written,) = source_index.by_name
    if not written:
        raise BadOptionError("The file is missing. Name the photo or video.")
    fits = source_index.find(written)
    if len(fits) > 1:
        raise BadOptionError(f"{written!r} could be {fits[0].name} or {fits[1].name}. Write it in full.")
    file = fits[0].name if fits else written
    from_s, to_s = read_time_s(row["from"], 0), read_time_s(row["to"], math.inf)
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
    source, latest_s = fits[0] if fits else None, from_s if to_s == math.inf else to_s
    return RosterPart(line, file, source, row["match"], from_s, to_s, latest_time_s=latest_s)


def read_time_s(text: str, blank: float) -> float:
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


def read_format(text: str, default_format: Format | None) -> Format | None:
    """A format's name or title, then perhaps its target or its number of rounds: 'race to 5'."""
    if not text:
        return None
    words = re.findall(r"[^\W_]+", text.casefold())
    number = int(words.pop()) if words and re.fullmatch("[0-9]{1,9}", words[-1]) else None
    name = "-".join(word for word in words if word != "to")
    titles = {"-".join(re.findall(r"\w+", known.title.casefold())): known.name for known in FORMATS.values()}
    format = choose_format(titles.get(name, name))
    if number is None:
        return default_format if default_format and default_format.name == format.name else format
    return (
        choose_format(format.name, target=number)
        if format.target
        else choose_format(format.name, rounds=number)
    )


def _single_format(formats: Sequence[Format | None]) -> Format | None:
    """The one format among those given, if any. Raises BadOptionError when they differ."""
    given = set(filter(None, formats))
    if len(given) > 1:
        raise BadOptionError("This match is given two formats. Keep one.")
    return given.pop() if given else None


def _add_side(part: RosterPart, row: dict[str, str]) -> None:
    if not row["colour"]:
        raise BadOptionError(f"{row['player'][:QUOTE_LENGTH]!r} has no colour. Give one, such as red.")
    count = re.fullmatch(r"([0-9]{1,9})(?:[.,]0+)?|", row["twenties"])
    if not count:
        raise BadOptionError(f"{row['twenties'][:QUOTE_LENGTH]!r} is not a number of 20s. Write, say, 2.")
    colour, twenties = plain_word(row["colour"]), int(count[1]) if count[1] else None
    check_colour_word(colour)
    check_round_options({colour: twenties or 0}, {colour: row["player"] or colour})
    players = tuple(filter(None, clean_name(row["player"]).split(PARTNER_SEPARATOR)))
    check_names([players])
    words = [side.colour for side in part.sides]
    meant = match_sides([], [*words, colour], len(words) + 1).by_word  # tan and natural are one side
    index = next((at for at, word in enumerate(words) if meant[word] == meant[colour]), None)
    if index is None:
        part.sides.append(RosterSide(colour, players, twenties))
    else:
        side = part.sides[index]
        partners = tuple(name for name in players if name_key(name) not in side.identity)
        if side.twenties and twenties and (partners or twenties != side.twenties):
            raise BadOptionError(f"The 20s for {colour} are given twice. Put the side's number on one row.")
        counts = [each for each in (side.twenties, twenties) if each is not None]
        part.sides[index] = RosterSide(side.colour, side.players + partners, max(counts, default=None))
    everyone = [name_key(name) for side in part.sides for name in side.players]
    if (
        len(part.sides) > MAX_SIDES
        or len(set(everyone)) < len(everyone)
        or any(len(side.players) > 2 for side in part.sides)
    ):
        raise BadOptionError(
            f"{part.file} has too many sides or partners, or a player on two sides. "
            "If it holds several matches, give each a name in a 'match' column."
        )


def _unify_match(parts: Sequence[RosterPart], default_format: Format | None, path: str) -> None:
    """Give the parts of one match one format and one order of sides. Players may change colours."""
    fullest = max(parts, key=lambda part: sum(len(side.players) + 1 for side in part.sides))
    with errors_at_line(path, parts[-1].line):
        format = _single_format([part.format for part in parts]) or default_format
    for part in parts:
        with errors_at_line(path, part.line):
            part.format = format
            if format and len(part.sides) > format.sides:
                raise BadOptionError(
                    f"{part.file} has {len(part.sides)} colours, but {format.title} has {format.sides}. "
                    "Check the format, or give each match its 'from' and 'to'."
                )
            sides = [replace(side, twenties=None) for side in fullest.sides]
            for own in part.sides:
                fits = [
                    index
                    for index, side in enumerate(fullest.sides)
                    if (own.identity <= side.identity if own.players else own.colour == side.colour)
                ]
                if not fits:
                    raise BadOptionError(
                        f"Match {part.match!r} has other players on line {fullest.line}. "
                        "Check the spelling, or give each match a name of its own."
                    )
                sides[fits[0]] = replace(own, players=sides[fits[0]].players)
            if len({side.colour for side in sides}) < len(sides):
                raise BadOptionError(f"Two sides have one colour in {part.file}. Give each side a row.")
            part.sides = [replace(side, twenties=None) for side in sides] if part.twenties_unknown else sides


def _fill_open_times(parts: Sequence[RosterPart], path: str) -> None:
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
