"""Read a table from a CSV file as spreadsheets really save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import chardet

from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.options import QUOTE_LENGTH
from vision_scorer.matches.csv_writer import escape_text

MAX_FILE_BYTES = 20_000_000  # far more than any tournament's roster or corrections
DELIMITERS = ",;\t|"
MOST_TITLE_ROWS = 50
# What spreadsheets save. A few names are little to go on, so each rarer candidate only adds wrong guesses.
ENCODINGS = (
    *(
        "utf-8",
        "utf-8-sig",
        "utf-16",
        "utf-16-le",
        "utf-16-be",
        "utf-32",
        "mac-roman",
        "iso8859-1",
        "iso8859-9",
    ),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp932", "cp949", "gb18030", "big5hkscs"),
)
MOST_CELLS_SHOWN = 5  # in the note about a guessed encoding
MISSPELLING_SIMILARITY = 0.75  # by difflib: 'form' for 'from' just reaches it
_DASHES = ("-", "\u2013", "\u2014")  # what people put in a cell that they mean to be empty
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Row = tuple[int, dict[str, str]]  # its line in the file, and its cells by column


class CsvTable(NamedTuple):
    rows: list[Row]
    notes: list[str]  # what the person should check: a guessed encoding, or a heading that looks misspelt


def read_small_file(path: str | Path) -> bytes:
    """A file's bytes. Raises BadOptionError for anything but an ordinary file of modest size."""
    try:
        if not Path(path).is_file():
            raise BadOptionError(f"There is no file {path}. Check its name.")
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise BadOptionError(
                f"{path} is over {MAX_FILE_BYTES // 10**6} MB. Check that it is the right file."
            )
        return Path(path).read_bytes()
    except OSError as error:
        raise BadOptionError(f"Cannot read {path}: {error.strerror}.") from None


def read_table(path: str, headings: Mapping[str, Sequence[str]], required: Sequence[str]) -> CsvTable:
    """The rows under the heading row. `headings` gives each column's spellings, in lower-case letters.

    Title rows, blank rows, repeated headings and other columns are passed over. Raises BadOptionError.
    """
    text, encoding = read_text(path)
    column_of = {spelling: column for column, spellings in headings.items() for spelling in spellings}
    best_line, best_cells, best_count = 0, [], 0  # the row most like a heading, for the error
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            for cells in islice(reader, MOST_TITLE_ROWS):
                columns = [column_of.get(_plain_heading(cell)) for cell in cells]
                if set(required) <= set(columns):
                    rows = _body_rows(columns, [(reader.line_num, row) for row in reader], column_of, path)
                    notes = [
                        f"The column {cell!r} is not used. If it means {column}, correct its heading."
                        for column, cell in _misspelt_headings(cells, column_of).items()
                    ]
                    body = (cell for _, row in rows for cell in row.values())
                    return CsvTable(rows, [*encoding_notes(encoding, body), *notes])
                if (count := len(set(required) & set(columns))) > best_count:
                    best_line, best_cells, best_count = reader.line_num, cells, count
        except csv.Error as error:
            raise BadOptionError(f"{path}, line {reader.line_num}: {error}. Save it again as CSV.") from None
    needs = f"It needs columns headed {', '.join(required)}."
    if not best_count:
        raise BadOptionError(f"{path} has no heading row. {needs}")
    found = {column_of.get(_plain_heading(cell)) for cell in best_cells}
    missing = [column for column in required if column not in found]
    misspelt = _misspelt_headings(best_cells, column_of)
    hints = "".join(
        f" Is {misspelt[column]!r} meant to be {column}?" for column in missing if column in misspelt
    )
    raise BadOptionError(
        f"{path}, line {best_line}: No column is headed {' or '.join(missing)}.{hints} {needs}"
    )


def read_text(path: str) -> tuple[str, str]:
    """A small file's text, and the name of its encoding. Raises BadOptionError."""
    content = read_small_file(path)
    if content.startswith(_WORKBOOKS):
        raise BadOptionError(f"{path} is a workbook or a document. Save it as CSV, and give that.")
    encoding = chardet.detect(
        content, max_bytes=MAX_FILE_BYTES, include_encodings=ENCODINGS, no_match_encoding=None
    )["encoding"]
    try:
        if encoding:
            return content.decode(encoding), encoding
    except UnicodeDecodeError:  # cut off in the middle of a letter
        pass
    raise BadOptionError(f"{path} is not text that can be read. Save it as CSV UTF-8.")


def encoding_notes(encoding: str, cells: Iterable[str]) -> Iterator[str]:
    """Any encoding but Unicode is a guess, so show the cells that depend on it."""
    guessed = dict.fromkeys(cell for cell in cells if not cell.isascii())
    if guessed and not encoding.casefold().startswith("utf"):
        shown = ", ".join(cell[:QUOTE_LENGTH] for cell in islice(guessed, MOST_CELLS_SHOWN))
        yield (
            f"It is not Unicode, and was read as {encoding}, which gives {shown}. "
            "If any name is wrong, use Save As and choose CSV UTF-8."
        )


def _misspelt_headings(cells: Sequence[str], column_of: Mapping[str, str]) -> dict[str, str]:
    """For each column that no cell heads, a cell that nearly does."""
    cell_of = {_plain_heading(cell): cell.strip()[:QUOTE_LENGTH] for cell in cells}
    found = {column_of.get(heading) for heading in cell_of}
    unknown = [heading for heading in cell_of if heading not in column_of]
    return {
        column: cell_of[close]
        for spelling, column in column_of.items()
        if column not in found
        for close in get_close_matches(spelling, unknown, 1, MISSPELLING_SIMILARITY)
    }


def _body_rows(
    columns: Sequence[str | None],
    rows: Sequence[tuple[int, list[str]]],
    column_of: Mapping[str, str],
    path: str,
) -> list[Row]:
    for column in filter(None, columns):
        if columns.count(column) > 1:
            raise BadOptionError(f"{path} has two columns for {column}. Keep one, and give each side a row.")
    table = []
    for line, cells in rows:
        if any(cell.strip() for cell in cells[len(columns) :]):
            raise BadOptionError(
                f"{path}, line {line}: It has more cells than headings. Quote a name that has a comma."
            )
        pairs = [(column, cell) for column, cell in zip(columns, cells, strict=False) if column]
        row = dict.fromkeys(column_of.values(), "") | {column: _clean_cell(cell) for column, cell in pairs}
        is_heading = all(column_of.get(_plain_heading(cell)) == column for column, cell in pairs)
        if any(row.values()) and not is_heading:
            table.append((line, row))
    return table


def _plain_heading(cell: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", cell[:100].casefold())


def _clean_cell(cell: str) -> str:
    """A cell without padding, DOS's end-of-file mark, or a spreadsheet's two ways of marking text."""
    text = " ".join(unicodedata.normalize("NFC", re.sub("[\0\x1a\u200b\ufeff]", "", cell)).split())
    if as_text := re.fullmatch(r'="(.*)"|\'([-=+@0-9].*)', text):
        text = as_text[1] or as_text[2] or ""
    elif text.startswith("'") and escape_text(text[1:]) == text:  # copied from one of the exports
        text = text[1:]
    return "" if text in _DASHES else text
