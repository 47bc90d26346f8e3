"""Read a list of names in a plain shape: one on each line, all on one line, or a sheet with a heading.

Anything else is read with a doubt, for someone to settle. A doubt never drops or changes a name.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.text_files import clean_cell, errors_at_line, first_rows, plain_heading, read_rows
from vision_scorer.rules.names import PARTNER_SEPARATOR, check_names, clean_name, name_key, partners

MAX_LIST_LENGTH = 100_000  # characters: the largest field, with a sign-up sheet's other columns
MAX_LIST_LINES = 2000  # the largest field, double spaced, several times over
MOST_COLUMNS = 40  # that are offered as a choice
SHOWN_LENGTH = 60  # of a line quoted in a message
SEPARATORS = "\t;|,"  # the comma is last, as it also stands inside names

# How one entry is made of columns, and their headings. The first kind that a row has is used.
_HEADINGS = (
    ("&", r"(player|name|partner)(1|a|one)(name)?", r"(player|name|partner)(2|b|two)(name)?"),
    ("&", r"player|name", r"partner(s?name)?"),
    ("+", r"(first|given|fore)names?|first", r"(last|family|sur)?name|last"),
    ("+", r"name", r"(last|family|sur)name|last"),
    ("", r"((whatis)?your|players?)?(full)?names?|(player|participant)s?"),
    ("", r"firstname"),
    ("", r"(team|pair)(name)?s?"),
)
_ABOUT_PEOPLE = re.compile(r"(?!team|club|user).*(name|partner|nom$)|player\w?$")  # a heading
_MARK = re.compile(
    r"^(?:(?:[-*+>\u2013\u2014](?:\s|$|(?=[^\W\d_]))|[\u2022\u2023\u2043\xb7\u25a0-\u25ff\u2610-\u2612\u2705\u2713\u2714\uf0b7]"
    r"|\[[ xX]?\]|[#(]?\d{1,3}(?:[.):](?!\d)|\s[-\u2013]\s)|[#0]\d{1,3}\s)\s*){1,3}"
)
_QUOTED = re.compile(r"[\"\u201c\u201e](.*)[\"\u201d\u201c]|['\u2018](.*)['\u2019]")
_NO_ENTRY = re.compile(r"#(?!\d).*|sep=.?|[-=_*]*|```\w*")  # a comment, Excel's hint, a rule or a fence
_LIST_HEADING = re.compile(r"(?i)(players?|participants?|entrants?|names|teams?):?")
# A comment that heads people who may not be playing. Any other, such as a name struck out, says nothing.
_HEADING_COMMENT = re.compile(
    r"(?i)#+(?!\d)\W*(.*:|(the |on )?(wait(ing)?|reserves?|stand-?bys?|subs|substitutes?|spares|alternates"
    r"|maybes?|absent|apologies|cancell?ed|not (coming|playing))([ -]?list(ed)?| players)?( ?[(:].*|\W*))"
)
_UNFILLED = re.compile(r"[\W\d]*|(?i:false)")  # what a sheet has ready on its spare rows
_UNLIKE_A_NAME = re.compile(
    r"[:@\t;|]|,.*,|\d{4}|^\d+\s|^(jr|sr)\.?$|\b(?:crokinole|club|night|tournament|league|cup|championships?"
    r"|names?|players|teams|(?:wait)?list|reserves|sign[- ]?ups?|total)\b",
    re.IGNORECASE,
)
_CHOOSE = "Give each person a line, head the column of names with Name, or choose the column"

_Row = tuple[int, list[str]]  # its line, and its cells


@dataclass(frozen=True)
class ListedName:
    """A person, or a team as "Ada & Bo". `doubt` is why it may not be meant as one."""

    line: int
    name: str
    doubt: str | None = None


@dataclass(frozen=True)
class NameList:
    """`doubt` is about the list's shape. `columns` labels each choice of column, and `column` was used."""

    entries: list[ListedName]
    doubt: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    column: str | None = None

    @property
    def problem(self) -> str | None:
        """The first doubt, with its line, or None for a plain list."""
        doubts = (_about(each.line, [each.name], each.doubt) for each in self.entries if each.doubt)
        return self.doubt or next(doubts, None)


def parse_names(text: str, column: str | None = None, teams: bool = False) -> list[str]:
    r"""The names that `read_names` finds. Raises BadOptionError, naming the line, if there is any doubt.

    >>> parse_names("Players:\n1. Ada Lee\n\n2. Bo")
    ['Ada Lee', 'Bo']
    """
    found = read_names(text, column, teams)
    if found.problem:
        raise BadOptionError(found.problem)
    return [each.name for each in found.entries]


def read_names(text: str, column: str | None = None, teams: bool = False) -> NameList:
    """The entries in `text`, cleaned and in order. Raises BadOptionError past a limit, or for bad CSV.

    `column` is a heading, or a number from 1. "1+2" joins a name's parts, "1&2" a team, and "1,4" reads both.
    With `teams`, "Ada and Bo" is "Ada & Bo".
    """
    if len(text) > MAX_LIST_LENGTH:
        raise BadOptionError(f"The list is over {MAX_LIST_LENGTH:,} characters long. Give only the names.")
    lines = text.strip("\ufeff\0\x1a").rstrip().splitlines()
    if len(lines) > MAX_LIST_LINES:
        raise BadOptionError(f"The list is over {MAX_LIST_LINES:,} lines long. Give only the names.")
    found = _sheet("\n".join(lines), column) or _typed_list(lines, column, teams)
    return replace(found, entries=list(_judged(found.entries, lines, teams)))


def as_team(name: str) -> str:
    """The team "Ada and Bo" as "Ada & Bo"."""
    return name if "&" in name else re.sub(" and ", PARTNER_SEPARATOR, name, flags=re.IGNORECASE)


def _about(line: int, cells: Sequence[str], doubt: str) -> str:
    return f"Line {line}, {', '.join(filter(None, cells))[:SHOWN_LENGTH]!r}, {doubt}."


def _name(line: int, cell: str) -> str:
    with errors_at_line("", line):
        if "\n" in cell.strip():
            raise BadOptionError("A name runs on to the next line. Look for a stray quotation mark.")
        text = _MARK.sub("", clean_name(clean_cell(cell))).strip(", ")
    quoted = _QUOTED.fullmatch(text)
    return (quoted[1] or quoted[2] or "").strip() if quoted else text


def _has_entry(cells: Sequence[str]) -> bool:
    """A sheet's row may start with a column headed #, but only a comment has words after that."""
    filled = [cell.strip() for cell in cells if cell.strip() not in ("", "#")]
    return not (all(map(_NO_ENTRY.fullmatch, filled)) or re.match(r"# \w", "".join(cells[:1])))


def _known_column(cells: Sequence[str]) -> str | None:
    """The choice of column that these cells make, if they are headings."""
    words = list(map(plain_heading, cells))
    for joint, *patterns in _HEADINGS:
        found = [[str(n) for n, word in enumerate(words, 1) if re.fullmatch(one, word)] for one in patterns]
        if all(found):
            return ",".join(joint.join(block) for block in zip(*found, strict=False))
    return None


def _by_number(column: str, cells: Sequence[str]) -> str | None:
    """A choice by headings as one by numbers, if these cells have those headings."""
    numbers = {plain_heading(cell): str(n) for n, cell in enumerate(cells, 1) if plain_heading(cell)}
    parts = [numbers.get(plain_heading(each), each) for each in re.split("([,+&])", column)]
    choice = numbers.get(plain_heading(column), "".join(parts))
    return choice if _is_numbers(choice) and not _is_numbers(column) else None


def _is_numbers(column: str) -> bool:
    return bool(re.fullmatch(r"[1-9]\d?([,+&][1-9]\d?)*", column))


def _sheet(text: str, column: str | None) -> NameList | None:
    """The names under the first row of headings, or None if there is none."""
    headings = [
        (line, -len(cells), delimiter, cells, choice)
        for delimiter, line, cells in first_rows(text)
        if _has_entry(cells) and line <= text.count("\n")
        if (choice := (column and _by_number(column, cells)) or _known_column(cells))
        # "Players" alone may stand over any list, but under "Name" each line is one person.
        if cells[1:] or column or re.search(r"name[^s:]*$", cells[0].casefold())
    ]
    if not headings:
        return None
    first, _, delimiter, heading, choice = min(headings)
    words = list(map(plain_heading, heading))
    if column and not (_is_numbers(column) or _by_number(column, heading)):
        raise BadOptionError(_about(first, heading, f"has no column {column[:SHOWN_LENGTH]!r}"))
    choice = column if column and _is_numbers(column) else choice
    delimiter = delimiter if heading[1:] else "\t"  # a single column's commas are inside its names
    rows = [row for row in read_rows(text, delimiter) if _has_entry(row[1])]
    body = [row for row in rows if row[0] > first and list(map(plain_heading, row[1])) != words]
    unread = [word for n, word in enumerate(words, 1) if str(n) not in re.split(r"\D", choice)]
    doubts = [
        _about(line, cells, "has more cells than there are headings. Put a name with a comma in quotes")
        for line, cells in body
        if "".join(cells[len(heading) :]).strip()
    ]
    if not column and ("," in choice or any(map(_ABOUT_PEOPLE.match, unread))):
        doubts.insert(0, _about(first, heading, "has several columns of names. Choose the column"))
    above = _above_heading([row for row in rows if row[0] < first], choice)
    entries = [*above, *_in_columns(body, choice)]
    return NameList(entries, next(iter(doubts), None), _choices(heading, choice), choice)


def _above_heading(rows: Sequence[_Row], choice: str) -> list[ListedName]:
    """Those of the rows above a heading that may be people, as when it was sorted in among them."""
    found = []
    for line, cells in rows:
        is_record = _is_several(cells) and not any(cell.rstrip().endswith(":") for cell in cells)
        name = next(_in_columns([(line, cells)], choice)).name if is_record else _name(line, " ".join(cells))
        if name and not _UNLIKE_A_NAME.search(name):
            found.append(
                ListedName(line, name, "is above the heading. Remove it, or move it under the heading")
            )
    is_title = len(found) == 1 and found[0].line == rows[0][0] and not _is_several(rows[0][1])
    return [] if is_title else found


def _is_several(cells: Sequence[str]) -> bool:
    return sum(bool(cell.strip()) for cell in cells) > 1


def _typed_list(lines: Sequence[str], column: str | None, teams: bool) -> NameList:
    """A list with no heading. Each line is read alone, so that no quotation swallows the next."""
    texts = [(n, _MARK.sub("", line.lstrip(" "))) for n, line in enumerate(lines, 1)]
    texts = [(n, text) for n, text in texts if not _NO_ENTRY.fullmatch(text.strip(f"{SEPARATORS} \xa0"))]
    del texts[: _count_headings([text.strip(f"{SEPARATORS} ") for _, text in texts])]
    if all(text.startswith(f"{count} ") for count, (_, text) in enumerate(texts, 1)):
        texts = [(n, text.partition(" ")[2]) for n, text in texts]
    separator = next((each for each in SEPARATORS if any(each in text for _, text in texts)), ",")
    rows = [row for n, text in texts for row in read_rows(text, separator, line=n)]
    filled = [(n, [cell for cell in cells if cell.strip()]) for n, cells in rows]
    wide = next((row for row in filled if row[1][1:]), None)
    if column and not _is_numbers(column):
        raise BadOptionError(f"No column is headed {column[:SHOWN_LENGTH]!r}. Give its heading or number.")
    if wide and not (rows[1:] or teams or column):
        wide[1][-1:] = re.split(r"(?:^| )and ", wide[1][-1], maxsplit=1)
    is_one_line = wide and not rows[1:] and (separator != "," or wide[1][2:] or teams)
    if not column and (is_one_line or not wide):
        return NameList([ListedName(n, _name(n, cell)) for n, cells in filled for cell in cells])
    sample = next((cells for _, cells in rows if cells[1:]), [""])
    choice = column or next((str(n) for n, cell in enumerate(sample, 1) if re.search(r"[^\W\d]", cell)), "1")
    doubt = _about(*wide, f"could be one person or several. {_CHOOSE}") if wide and not column else None
    return NameList(list(_in_columns(rows, choice)), doubt, _choices(sample, choice), choice)


def _count_headings(texts: Sequence[str]) -> int:
    """How many of a list's first lines only introduce it. A first line over "Players" is its title."""
    count = int(any(map(_LIST_HEADING.fullmatch, texts[1:2])) and set(SEPARATORS).isdisjoint(texts[0]))
    while texts[count:] and (texts[count].endswith(":") or _LIST_HEADING.fullmatch(texts[count])):
        count += 1
    return count


def _in_columns(rows: Sequence[_Row], choice: str) -> Iterator[ListedName]:
    def joined(line: int, cells: list[str], numbers: str) -> str:
        parts = (_name(line, cells[n - 1]) for n in map(int, numbers.split("+")) if n <= len(cells))
        return " ".join(filter(None, parts))

    for block in choice.split(","):
        for line, cells in rows:
            people = (joined(line, cells, numbers) for numbers in block.split("&"))
            name = PARTNER_SEPARATOR.join(filter(None, people))
            other = next((cell for cell in cells if not _UNFILLED.fullmatch(cell)), None)
            if other and not name and "," not in choice:
                doubt = "is on a row that has no name. Add the name, or remove the row"
                yield ListedName(line, _name(line, other.strip()[:SHOWN_LENGTH].splitlines()[0]), doubt)
            else:
                yield ListedName(line, name)


def _choices(cells: Sequence[str], choice: str) -> dict[str, str]:
    """Each column, two neighbours as one name or as a team, and all of them, labelled by a row's cells."""
    labels = {str(n): cell.strip()[:SHOWN_LENGTH] for n, cell in enumerate(cells[:MOST_COLUMNS], 1)}
    numbers = [n for n in labels if labels[n]]
    pairs = [joint.join(pair) for joint in "+&" for pair in pairwise(numbers)]
    choices = [*numbers, *pairs, ",".join(numbers), choice] if pairs else []
    labels |= {"+": " + ", "&": " & ", ",": ", "}
    return {each: "".join(labels.get(one, one) for one in re.findall(r"\d+|.", each)) for each in choices}


def _heading_comment(lines: Sequence[str], after_line: int) -> tuple[int, str]:
    """The line and text of the first comment after this line that starts another list, or the last line."""
    texts = (line.strip(f'{SEPARATORS}" \xa0')[:SHOWN_LENGTH] for line in lines[after_line:])
    comments = (each for each in enumerate(texts, after_line + 1) if _HEADING_COMMENT.fullmatch(each[1]))
    return next(comments, (len(lines), ""))


def _judged(entries: Sequence[ListedName], lines: Sequence[str], teams: bool) -> Iterator[ListedName]:
    """The entries that are not empty, with a doubt for each that is not plainly a new person or team."""
    line_of: dict[str, int] = {}
    is_numbered = all(each.name.isdigit() for each in entries)  # a draw for places, not yet for people
    named = [each for each in entries if each.name]
    comment_line, comment = _heading_comment(lines, min((each.line for each in named), default=0))
    section = None
    for each in named:
        name, doubt = as_team(each.name) if teams else each.name, each.doubt or section
        if each.line > comment_line:
            doubt = doubt or f"is under {comment!r}. Give only those who play, or remove that comment"
        people = partners(name)
        with errors_at_line("", each.line):
            for person in people if 0 < len(people) <= 2 else [name]:
                check_names([(person,)])
        is_number = name.isdigit() and not is_numbered
        is_title = _UNLIKE_A_NAME.search(name) or _LIST_HEADING.fullmatch(name)
        is_unlike = is_number or is_title or as_team(name) != name
        if name.endswith(":"):
            doubt = "starts another list. Give only those who play"
            section = f"is under {name!r}"
        elif is_unlike and lines[each.line - 1].strip() != f'"{name}"':
            doubt = doubt or "may not be one name. Correct it, or put it in quotes on a line of its own"
        for key in map(name_key, people):
            if key in line_of:
                doubt = doubt or f"is listed twice, first on line {line_of[key]}. Add an initial"
            line_of.setdefault(key, each.line)
        yield ListedName(each.line, name, doubt)
