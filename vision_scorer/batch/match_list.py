"""The matches in a video, in order and without times: from a roster that lists them, or from a schedule."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from vision_scorer.batch import roster
from vision_scorer.batch.roster import ListedMatch, RosterSide
from vision_scorer.batch.sources import SourceIndex
from vision_scorer.club.event import Playoff, RoundLength
from vision_scorer.club.settings import EventSettings, Play
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.options import QUOTE_LENGTH
from vision_scorer.inputs.text_files import Row, errors_at_line, first_rows, parse_table, plain_heading
from vision_scorer.matches.archive import GameReference
from vision_scorer.results import COLOUR_WORDS
from vision_scorer.rules.formats import Format
from vision_scorer.rules.names import PARTNER_SEPARATOR, check_names, clean_name, partners
from vision_scorer.rules.playoff import FINAL
from vision_scorer.rules.sides import MAX_SIDES, MIN_SIDES, plain_word

_SIDE_WORDS = ("player", "side", "team", "name")
HEADINGS = {
    **{column: roster.HEADINGS[column] for column in ("file", "match", "format", "from", "to")},
    "colour": (*roster.HEADINGS["colour"], "colour1", "color1"),
    "player": (*roster.HEADINGS["player"], "name", "home", *(w + end for w in _SIDE_WORDS for end in "1a")),
    "partner": tuple(each for each in roster.HEADINGS["partner"] if each != "player2"),
    "opponent": ("opponent", "opponents", "against", "away", *(w + end for w in _SIDE_WORDS for end in "2b")),
    "opponent colour": (
        "opponentcolour",
        "opponentcolor",
        "opponentscolour",
        "opponentscolor",
        "colour2",
        "color2",
    ),
    **{  # each heads the players of that colour
        colour: (colour, *(colour + w for w in _SIDE_WORDS), *(w + colour for w in _SIDE_WORDS))
        for colour in COLOUR_WORDS
    },
    **{name: (name,) for name in ("table", "game", "stage", "event", "play", "length")},
    "rounds": ("rounds", "round"),
}
_COLUMN_OF = {spelling: column for column, spellings in HEADINGS.items() for spelling in spellings}


class EventSchedule(NamedTuple):
    """A stored event's id, and its schedule as it is exported."""

    event_id: str
    csv: str


def list_columns(text: str, path: str) -> list[str] | None:
    """The columns that hold the players, if a roster is a list of matches. None for one that says where."""
    found = None
    for _, _, cells in first_rows(text):
        headings = [*map(plain_heading, cells)]
        own = {column for column, spellings in roster.HEADINGS.items() if {*spellings} & {*headings}}
        if {"colour", "player"} <= own and own & {"file", "from", "to"}:
            return None
        columns = [_COLUMN_OF.get(heading) for heading in headings]
        if {"colour", "player"} <= own and "player2" in headings:
            raise BadOptionError(f"{path}: Is player 2 a partner or an opponent? Head that column so.")
        colours = [word for word in COLOUR_WORDS if word in columns]
        tells_matches_apart = "opponent" in columns or ("match" in columns and not own & {"from", "to"})
        if "player" in columns and (tells_matches_apart or not own & {"file", "from", "to"}):
            found = found or ["player"]
        elif len(colours) >= MIN_SIDES:
            found = found or colours
    return found


def read_match_list(
    text: str,
    path: str,
    columns: Sequence[str],
    sources: SourceIndex,
    format: Format | None,
    table: int | None,
) -> tuple[list[ListedMatch], list[str]]:
    """The matches in a roster with these `list_columns`, and notes about how it was read.

    `format` is for those that name none. With a `table`, the others are left out. Raises BadOptionError.
    """
    rows, notes = parse_table(text, path, HEADINGS, columns)
    rows = [(line, {name: roster.plain_cell(name, cell) for name, cell in row.items()}) for line, row in rows]
    rows = [(line, row) for line, row in rows if _names_players(row, columns)]
    last_stage_row = max(
        (row for _, row in rows if not row["stage"]), key=lambda row: _number(row["game"]) or 0, default=None
    )
    if any(_seat(row) for _, row in rows) and (odd := [line for line, row in rows if not _seat(row)]):
        raise BadOptionError(f"{path}, line {odd[0]}: Write its game and its table as whole numbers.")
    if table is not None:
        rows = [(line, row) for line, row in rows if _number(row["table"]) == table]
    listed: list[ListedMatch] = []
    for own in _rows_by_match(rows, columns, format):
        line, first = own[0]
        with errors_at_line(path, line):
            if first["from"] or first["to"]:
                raise BadOptionError(
                    "Times need a row for each side, with its colour. Add those, or drop them."
                )
            file = sources.video(first["file"] or (listed[-1].file if listed else ""))
            sides = _checked([side for _, row in own for side in _sides(row, columns)])
            match = ListedMatch(file, first["match"], sides, _format(first, last_stage_row or first, format))
            if match.format and len(sides) != match.format.sides:
                raise BadOptionError(
                    f"{match.format.title} has {match.format.sides} sides, not {len(sides)}."
                )
        if seat := _seat(first):
            label = first["match"] or first["stage"] or f"Game {seat.game}, table {seat.table}"
            match = replace(match, label=label, game=seat)
        listed.append(match)
    if not listed:
        where = f" at table {table}. Check --table" if table else ". Check that it names players"
        raise BadOptionError(f"{path} lists no match{where}.")
    return listed, notes


def event_matches(schedule: EventSchedule, table: int | None, sources: SourceIndex) -> list[ListedMatch]:
    """The matches of a stored event, game by game. Raises BadOptionError if there are none."""
    listed, _ = read_match_list(schedule.csv, "The event's schedule", ["player"], sources, None, table)
    return [
        replace(each, game=each.game and replace(each.game, event_id=schedule.event_id)) for each in listed
    ]


def _seat(row: Mapping[str, str]) -> GameReference | None:
    game, table = _number(row["game"]), _number(row["table"])
    return GameReference(None, game, table) if game and table else None


def _number(cell: str) -> int | None:
    """The whole number in a cell such as '3', '3.0' or 'Table 3'."""
    found = re.fullmatch(r"\D*([0-9]{1,6})(?:[.,]0+)?", cell)
    return int(found[1]) if found else None


def _names_players(row: Mapping[str, str], columns: Sequence[str]) -> bool:
    """False for a subheading, a total or a footnote, and for someone who has no table in a schedule."""
    return any(row[name] for name in (*columns, "opponent")) and not (row["event"] and not row["table"])


def _rows_by_match(rows: Sequence[Row], columns: Sequence[str], format: Format | None) -> Iterator[list[Row]]:
    """Each match's rows: one that has every side, or one for each side.

    A schedule has a row for each person, with their opponents, so the first at a table stands for the rest.
    """
    if len(columns) > 1 or any(row["opponent"] for _, row in rows):
        seats = [_seat(row) for _, row in rows]
        keys = (
            [(seat.game, seat.table) for seat in seats if seat]
            if all(seats)
            else [(line, 0) for line, _ in rows]
        )
        firsts = dict(reversed([*zip(keys, rows, strict=True)]))
        yield from ([firsts[key]] for key in sorted(firsts))
        return
    has_labels, own = any(row["match"] for _, row in rows), list[Row]()
    for line, row in rows:
        is_other = own and row["match"].casefold() not in ("", own[0][1]["match"].casefold())
        if is_other if has_labels else len(own) == (format.sides if format else MIN_SIDES):
            yield own
            own = []
        own.append((line, row))
    yield from filter(None, [own])


def _sides(row: Mapping[str, str], columns: Sequence[str]) -> Iterator[RosterSide]:
    if len(columns) > 1:
        cells = [(word, row[word]) for word in columns if row[word]]
    else:
        cells = [(row["colour"], PARTNER_SEPARATOR.join(filter(None, (row["player"], row["partner"]))))]
        cells += [(row["opponent colour"], row["opponent"])] if row["opponent"] else []
    for colour, names in cells:
        if colour:
            roster.check_colour_word(plain_word(colour))
        yield RosterSide(colour and plain_word(colour), partners(clean_name(names)))


def _checked(rows: Sequence[RosterSide]) -> tuple[RosterSide, ...]:
    """One match's sides, with the rows of one colour as partners. Raises BadOptionError."""
    merged: dict[str | int, RosterSide] = {}
    for number, row in enumerate(rows):
        earlier = merged.get(row.colour, RosterSide(row.colour))
        merged[row.colour or number] = RosterSide(row.colour, earlier.players + row.players)
    sides = tuple(merged.values())
    most = MAX_SIDES if all(side.colour for side in sides) else MIN_SIDES + 1  # four names may be two pairs
    if not MIN_SIDES <= len(sides) <= most or not all(0 < len(side.players) <= 2 for side in sides):
        names = ", ".join(
            name[:QUOTE_LENGTH] for side in sides[:MAX_SIDES] for name in side.players[:MAX_SIDES]
        )
        raise BadOptionError(
            f"Cannot tell the sides of the match of {names}. "
            "Give each side one cell, with partners as Ada & Cy."
        )
    check_names([side.players for side in sides])
    return sides


def _format(row: Mapping[str, str], stage_row: Mapping[str, str], default: Format | None) -> Format | None:
    """A row's format. A schedule spreads its own over several columns.

    A play-off that names none has that of its stage, which is in `stage_row`.
    """
    if not (row["event"] and row["play"]):
        return roster.read_format(row["format"], default) or default
    play, name = cast(Play, row["play"].casefold()), row["format"].casefold()
    if not row["stage"]:
        return EventSettings(play, format=name, rounds=_number(row["rounds"])).match_format
    stage = EventSettings(play, format=stage_row["format"].casefold(), rounds=_number(stage_row["rounds"]))
    number, is_race = _number(row["length"]), row["length"].casefold().startswith("race")
    length = RoundLength(FINAL, number, None) if is_race else RoundLength(FINAL, None, number)
    return Playoff(MIN_SIDES, False, name or None, lengths=(length,)).format_of(FINAL, stage)
