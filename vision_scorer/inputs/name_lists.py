"""Read a list of names as people type it, or paste it from a message or a spreadsheet."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from vision_scorer.errors import BadOptionError
from vision_scorer.rules.names import MAX_NAME_LENGTH, PARTNER_SEPARATOR, clean_name, name_key, partners

MAX_LIST_LENGTH = 100_000  # characters: the largest field, with a sign-up sheet's other columns
SEPARATORS = "\t;|,"  # the comma is last, as it also stands inside names
MOST_COMMAS = 1  # in a name, as in "Lee, Ada": more are a list in the wrong place
MOST_TITLE_LINES = 10
SHOWN_LENGTH = 60  # of a line quoted in a message

# Headings, without their spaces and punctuation. The first kind that a row has is used; two are joined.
_HEADINGS = (
    (PARTNER_SEPARATOR, r"(player|name|partner)(1|a|one)(name)?", r"(player|name|partner)(2|b|two)(name)?"),
    (PARTNER_SEPARATOR, r"player|name", r"partner(s?name)?"),
    (" ", r"(first|given|fore)names?|first", r"(last|family|sur)?name|last"),
    (" ", r"name", r"(last|family|sur)name"),
    ("", r"((full|your|players?|members?)?names?)"),
    ("", r"(player|participant|entrant|attendee|member|(first|given)name)s?"),
    ("", r"(team|pair)(name)?s?"),
)
_MARK = re.compile(
    r"^(?:(?:[-*+>\u2013\u2014](?:\s|$|(?=[^\W\d_]))|[\u2022\u2023\u2043\xb7\u25a0-\u25ff\u2610-\u2612\u2705\u2713\u2714\uf0b7]"
    r"|\[[ xX]?\]|[#(]?\d{1,3}(?:[.):](?!\d)|\s[-\u2013]\s)|#\d{1,3}\s)\s*){1,3}"
)
# A comment, Excel's hint, a title, a rule, a Markdown fence, or a spreadsheet's last row.
_NOT_A_LIST_LINE = re.compile(r"#(?!\d).*|sep=.|.*:|[-=_*|\s]*|```\w*|(?i:total)([\t;|,:].*)?")
_NOT_A_NAME = re.compile(r"[\W\d_]*|[^\s@]+@\S+|yes|no|true|false|x|paid|n/a", re.IGNORECASE)
_LABEL = re.compile(r"^[^\W\d_][\w ']{0,30}: (?=.*[,;])")  # as in "Tonight: Ada, Bo, Cy"
# A title with an empty line under it, and one without, which must not look like "Ada, Elmira Crokinole Club".
_SPACED_TITLE = re.compile(r"[^\W\d_](?:[\w '\u2019/.!\u2013\u2014-]|, )*")
_UNSPACED_TITLE = re.compile(r"[^\W\d_](?:[\w '\u2019/.!]|(?<=\w)-)*")
_TITLE_WORD = re.compile(
    r"\b(?:crokinole|club|night|evening|tournament|league|cup|championships?|singles|doubles|players|teams"
    r"|list|roster|attendance|sign[- ]?ups?|week|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|20\d\d)\b",
    re.IGNORECASE,
)
_NAME_ENDING = re.compile(r"(jr|sr|ii|iii|iv)\.?", re.IGNORECASE)
_QUOTED = re.compile(r"=?[\"\u201c\u201e](.*)[\"\u201d\u201c]|['\u2018](.*)['\u2019]")


class _ListRow(NamedTuple):
    line: int
    text: str
    cells: list[str]


def parse_names(text: str) -> list[str]:
    r"""The names in `text`, cleaned and in order. A fixed team, "Ada & Bo", is one name.

    Raises BadOptionError for anyone listed twice, and for a line that could be either one person or several.

    >>> parse_names("Players:\n1. Ada Lee\n\n2. Bo")
    ['Ada Lee', 'Bo']
    >>> parse_names("Lee, Ada; Chan, Bo")
    ['Lee, Ada', 'Chan, Bo']
    """
    if len(text) > MAX_LIST_LENGTH:
        raise BadOptionError(f"The list is over {MAX_LIST_LENGTH:,} characters long. Give only the names.")
    lines = [
        (number, line) for number, line in enumerate(text.strip("\0\x1a").splitlines(), 1) if _cell(line)
    ]
    found = _under_heading(lines)
    if found is None:
        found = list(_without_heading([each for each in _without_title(lines) if not _is_aside(each[1])]))
    _check(found)
    return [name for _, name in found]


def _is_aside(line: str) -> bool:
    return bool(_NOT_A_LIST_LINE.fullmatch(clean_name(line.strip(SEPARATORS))))


def _without_title(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The lines under a title, such as "Tuesday club night". A line in doubt is kept, as a wrong name is
    easier to notice than a missing one.
    """
    steps = enumerate(pairwise(number for number, _ in lines[: MOST_TITLE_LINES + 1]), 1)
    above_gap = next((count for count, (number, following) in steps if following > number + 1), 0)
    for count, spelling, fewest_words in ((above_gap, _SPACED_TITLE, 1), (1, _UNSPACED_TITLE, 2)):
        title, names = (
            [line for _, line in part if not _is_aside(line)] for part in (lines[:count], lines[count:])
        )
        is_title = all(
            spelling.fullmatch(clean_name(line.rstrip(SEPARATORS)))
            and len(_TITLE_WORD.findall(line)) >= fewest_words
            for line in title
        )
        if title and names and is_title and not any(map(_TITLE_WORD.search, names)):
            return lines[count:]
    return lines


def _repeats(line: str, heading: str) -> bool:
    return name_key(line) == name_key(heading)


def _cell(text: str) -> str:
    text = _MARK.sub("", clean_name(text.replace("\t", " "))).strip(", ")
    quoted = _QUOTED.fullmatch(text)
    return (quoted[1] or quoted[2] or "").strip() if quoted else text


def _rows(lines: Sequence[tuple[int, str]], separator: str) -> list[_ListRow]:
    """Each line is read alone, so that a stray quotation mark cannot swallow the names after it."""
    rows = []
    for number, line in lines:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        rows.append(_ListRow(number, line, [_cell(cell) for cell in cells]))
    return rows


def _sheet_rows(lines: Sequence[tuple[int, str]], separator: str) -> Iterator[_ListRow]:
    """A spreadsheet's quoted cell may run over several lines."""
    texts = (f"{line}\n" for _, line in lines)
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)
    first = 0
    try:
        for cells in reader:
            yield _ListRow(*lines[first], [_cell(cell.replace("\n", " ")) for cell in cells])
            first = reader.line_num
    except csv.Error:
        raise _unclear(_ListRow(*lines[first], []), "has a stray quotation mark. Remove it") from None


def _name_columns(cells: Sequence[str]) -> tuple[str, list[int]] | None:
    """If the cells are headings: what joins the parts of a name, and their columns."""
    words = [re.sub(r"\([^()]*\)|[\W_]", "", cell.casefold()) for cell in cells]
    for joint, *patterns in _HEADINGS:
        found = [[at for at, word in enumerate(words) if re.fullmatch(each, word)] for each in patterns]
        if all(found):
            return joint, [columns[0] for columns in found]
    return None


def _under_heading(lines: Sequence[tuple[int, str]]) -> list[tuple[int, str]] | None:
    """The names in the column that a heading marks, or None if there is no heading."""
    for index, (_, line) in enumerate(lines[:MOST_TITLE_LINES]):
        separator = next((each for each in SEPARATORS if each in line), ",")
        (heading,) = _rows(lines[index : index + 1], separator)
        if index == len(lines) - 1 and (index or re.search(r"\d", line)):
            break  # a last line heads nothing: it is someone's name
        if not (columns := _name_columns(heading.cells)) or _is_numbered_players(heading.cells):
            continue
        body = [each for each in lines[index + 1 :] if not _is_aside(each[1]) and not _repeats(each[1], line)]
        if len(heading.cells) == 1:
            # "Name" heads a column, in which each line is one person. "Players" may head any list.
            is_column = heading.cells[0].casefold().endswith("name")
            return list(_without_heading(body, SEPARATORS.replace(",", "") if is_column else SEPARATORS))
        names = []
        for row in _sheet_rows(body, separator):
            if any(row.cells[len(heading.cells) :]):
                raise _unclear(
                    row, "has more cells than there are headings. Put a name with a comma in quotes"
                )
            parts = [row.cells[at] for at in columns[1] if at < len(row.cells)]
            if name := columns[0].join(filter(None, parts)):
                names.append((row.line, name))
        return names
    return None


def _is_numbered_players(cells: Sequence[str]) -> bool:
    """Someone trying the draw out lists "Player 1, Player 2, Player 3", which is no heading."""
    return any(re.fullmatch(r"player ?3", cell, re.IGNORECASE) for cell in cells)


def _without_heading(
    lines: Sequence[tuple[int, str]], separators: str = SEPARATORS
) -> Iterator[tuple[int, str]]:
    lines = _without_counting(
        [(number, _LABEL.sub("", _MARK.sub("", line.lstrip()))) for number, line in lines]
    )
    separator = next((each for each in separators if any(each in line for _, line in lines)), "\t")
    rows = []
    for row in _rows(lines, separator):
        cells = [cell for cell in row.cells if cell]
        names = [cell for cell in cells if not _NOT_A_NAME.fullmatch(cell)]
        if cells:
            rows.append(row._replace(cells=names if names and len(lines) > 1 else cells))
    # A spreadsheet puts no space after its separators, so several cells on its rows are one person's.
    is_typed = len(rows) == 1 or (
        separator != "\t"
        and all(f"{separator} " in row.text for row in rows if len(row.cells) > 1)
        and (separator != "," or len({len(row.cells) for row in rows}) > 1)
    )
    for row in rows:
        cells = _split_at_and(row.cells)
        ends_a_list = row is rows[-1] and len(rows[0].cells) > 2
        is_one_or_two = separator == "," and len(cells) == 2 and not ends_a_list
        if (is_one_or_two and not all("&" in cell for cell in cells)) or (len(cells) > 1 and not is_typed):
            raise _unclear(
                row,
                "could be one person or several. Give each person a line, put a name with a comma in "
                "quotes, or head the column of names with Name",
            )
        if any(map(_NAME_ENDING.fullmatch, cells[1:])):
            raise _unclear(row, "seems to have a name with a comma in it. Put that name in quotes")
        yield from ((row.line, cell) for cell in cells)


def _without_counting(lines: Sequence[tuple[int, str]]) -> Sequence[tuple[int, str]]:
    """A bare number before a name is numbering only if the lines count 1, 2, 3."""
    if all(line.startswith(f"{count} ") for count, (_, line) in enumerate(lines, 1)):
        return [(number, line.partition(" ")[2]) for number, line in lines]
    return lines


def _split_at_and(cells: list[str]) -> list[str]:
    """The cells of "Ada, Bo and Cy" or "Ada, Bo, and Cy" as three names."""
    if len(cells) < 2 or any(" and " in cell for cell in cells[:-1]):
        return cells
    return [*cells[:-1], *filter(None, re.split(r"(?:^| )and ", cells[-1], maxsplit=1))]


def _unclear(row: _ListRow, problem: str) -> BadOptionError:
    return BadOptionError(f"Line {row.line}, {row.text.strip()[:SHOWN_LENGTH]!r}, {problem}.")


def _check(names: Sequence[tuple[int, str]]) -> None:
    line_of: dict[str, int] = {}
    for line, name in names:
        if len(name) > MAX_NAME_LENGTH or any(unicodedata.category(each) in ("Cc", "Cs") for each in name):
            raise BadOptionError(
                f"Line {line} has {name[:SHOWN_LENGTH]!r}. "
                f"A name is 1 to {MAX_NAME_LENGTH} visible characters."
            )
        for person in partners(name):
            if person.count(",") > MOST_COMMAS:
                raise BadOptionError(f"Line {line} has {name!r} as one name. Give each person a line.")
            if (key := name_key(person)) in line_of:
                where = f"line {line}" if line_of[key] == line else f"lines {line_of[key]} and {line}"
                raise BadOptionError(
                    f"{person} is listed twice, on {where}. "
                    "Remove one, or if they are two people, add an initial."
                )
            line_of[key] = line
