"""Read a text file, or a table from a CSV file, as people and spreadsheets really save it."""

import csv
import io
import locale
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.options import QUOTE_LENGTH
from vision_scorer.rules.names import MAX_TYPED_LENGTH, check_marks

MAX_FILE_BYTES = 20_000_000  # far more than any tournament's roster or corrections
DELIMITERS = ",;\t|"
MOST_TITLE_ROWS = 50
MOST_CELLS_SHOWN = 5  # in the note about a guessed encoding
MISSPELLING_SIMILARITY = 0.75  # by difflib: 'form' for 'from' just reaches it
# Baltic Windows spells Zoė with the bytes of Western Windows' Zoë, so it is a candidate only at home.
_NOT_GUESSED = {"cp1257"} - {locale.getencoding()}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Row = tuple[int, dict[str, str]]  # its line in the file, and its cells by column


def read_small_file(path: str | Path) -> bytes:
    """A file's bytes. Raises BadOptionError for anything but an ordinary file of modest size."""
    try:
        if not Path(path).is_file():
            raise BadOptionError(f"There is no file {path}. Check its name.")
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise BadOptionError(f"{path} is over {MAX_FILE_BYTES // 10**6} MB. Is it the right file?")
        return Path(path).read_bytes()
    except OSError as error:
        raise BadOptionError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: str, encoding: str | None = None) -> tuple[str, str]:
    """A small file's text, and its encoding, which is guessed unless given. Raises BadOptionError."""
    import chardet  # which the phone app, given only pasted text, does not have

    content = read_small_file(path)
    if content.startswith(_WORKBOOKS):
        raise BadOptionError(f"{path} is a workbook or a document. Save it as CSV, and give that.")
    era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
    name = encoding or chardet.detect(content, encoding_era=era, exclude_encodings=_NOT_GUESSED)["encoding"]
    try:
        return content.decode(name or ""), name or ""
    except (LookupError, ValueError):
        named = f" as {encoding}" if encoding else ""
        raise BadOptionError(f"{path} is not text that can be read{named}. Save it as CSV UTF-8.") from None


def encoding_notes(encoding: str, cells: Iterable[str]) -> Iterator[str]:
    """Any encoding but Unicode may be the wrong one, so show the cells that depend on it."""
    guessed = dict.fromkeys(cell for cell in cells if not cell.isascii())
    if guessed and not encoding.casefold().startswith("utf"):
        shown = ", ".join(cell[:QUOTE_LENGTH] for cell in islice(guessed, MOST_CELLS_SHOWN))
        yield (
            f"It is not Unicode, and was read as {encoding}, which gives {shown}. "
            "If any name is wrong, use Save As and choose CSV UTF-8, "
            "or give its --encoding, such as cp1257 for Baltic Windows."
        )


def parse_table(
    text: str, path: str, headings: Mapping[str, Sequence[str]], required: Sequence[str], advice: str = ""
) -> tuple[list[Row], list[str]]:
    """The rows under the heading row, and a note of each misspelt heading. Errors call the text `path`.

    `headings` gives each column's spellings, in lower case. Title rows, blank rows, repeated headings and
    other columns are passed over. Raises BadOptionError, which adds `advice` when a column is missing.
    """
    column_of = {spelling: column for column, spellings in headings.items() for spelling in spellings}

    def columns_of(cells: Sequence[str]) -> list[str | None]:
        return [column_of.get(plain_heading(cell)) for cell in cells]

    # The heading is the first row that has the most required columns, under any delimiter.
    delimiter, first_line, heading = max(
        first_rows(text), key=lambda row: len({*required} & {*columns_of(row[2])}), default=(",", 0, [])
    )
    columns, misspelt = columns_of(heading), _misspelt_headings(heading, column_of)
    if missing := [column for column in required if column not in columns]:
        needs = f"It needs columns headed {', '.join(required)}. {advice}".rstrip()
        if len(missing) == len(required):
            raise BadOptionError(f"{path} has no heading row. {needs}")
        hints = "".join(f" Is {misspelt[each]!r} meant to be {each}?" for each in missing if each in misspelt)
        absent = " or ".join(missing)
        raise BadOptionError(f"{path}, line {first_line}: No column is headed {absent}.{hints} {needs}")
    if twice := next((column for column in columns if column and columns.count(column) > 1), None):
        raise BadOptionError(f"{path} has two columns for {twice}. Keep one, and give each side a row.")
    rows = []
    for line, cells in read_rows(text, delimiter, path):
        if line > first_line and any(cell.strip() for cell in cells[len(columns) :]):
            raise BadOptionError(
                f"{path}, line {line}: It has more cells than headings. Quote a name that has a comma."
            )
        with errors_at_line(path, line):
            row = {column: clean_cell(cell) for column, cell in zip(columns, cells, strict=False) if column}
        if line > first_line and any(row.values()) and columns_of([*row.values()]) != [*row]:
            rows.append((line, dict.fromkeys(headings, "") | row))
    return rows, [
        f"The column {cell!r} is not used. If it means {column}, correct its heading."
        for column, cell in misspelt.items()
    ]


@contextmanager
def errors_at_line(path: str, line: int) -> Iterator[None]:
    """Put the file, unless `path` is empty, and the line in front of a BadOptionError raised inside."""
    try:
        yield
    except BadOptionError as error:
        raise BadOptionError(f"{f'{path}, line' if path else 'Line'} {line}: {error.message}") from None


def first_rows(text: str) -> Iterator[tuple[str, int, list[str]]]:
    """The delimiter, the line and the cells of each row that could be the heading, under each delimiter."""
    for delimiter in DELIMITERS:
        with suppress(BadOptionError):  # which reading with the right delimiter reports
            for line, cells in islice(read_rows(text, delimiter), MOST_TITLE_ROWS):
                yield delimiter, line, cells


def read_rows(text: str, delimiter: str, path: str = "", line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """The line on which each row starts, counted from `line`, and its cells. Raises BadOptionError."""
    # The empty last line is a row of its own, unless an open quotation has swallowed it.
    lines, first = [*io.StringIO(text, newline=""), "\n"], line
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if reader.line_num < len(lines):
                yield line, cells
            elif cells:
                raise csv.Error("It has a stray quotation mark")
            line = first + reader.line_num
    except csv.Error as error:
        with errors_at_line(path, line):
            raise BadOptionError(f"{error}. Correct it, or save it again as CSV.") from None


def _misspelt_headings(cells: Sequence[str], column_of: Mapping[str, str]) -> dict[str, str]:
    """For each column that no cell heads, a cell that nearly does."""
    cell_of = {plain_heading(cell): cell.strip()[:QUOTE_LENGTH] for cell in cells}
    found = {column_of.get(heading) for heading in cell_of}
    unknown = [heading for heading in cell_of if heading not in column_of]
    return {
        column: cell_of[close]
        for spelling, column in column_of.items()
        if column not in found
        for close in get_close_matches(spelling, unknown, 1, MISSPELLING_SIMILARITY)
    }


def plain_heading(cell: str) -> str:
    """A heading in lower case, without spaces, punctuation or anything in brackets."""
    return re.sub(r"\(.*\)|[\W_]", "", cell[:100].casefold())


def clean_cell(cell: str) -> str:
    """A cell without padding, DOS's end-of-file mark, a spreadsheet's marks of text, or a lone dash."""
    if len(cell) > MAX_TYPED_LENGTH:
        raise BadOptionError(f"It has over {MAX_TYPED_LENGTH:,} characters in one cell or name.")
    check_marks(cell)
    text = " ".join(unicodedata.normalize("NFC", re.sub("[\0\x1a\u200b\ufeff]", "", cell)).split())
    if as_text := re.fullmatch(r'="(.*)"|\'([-=+@0-9].*)', text):
        text = as_text[1] or as_text[2] or ""
    return "" if text in ("-", "\u2013", "\u2014") else text
