"""Read a table from a CSV file as spreadsheets really save it."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

from vision_scorer.errors import BadOptionError

MAX_FILE_BYTES = 20_000_000  # far more than any tournament's roster or corrections
DELIMITERS = ",;\t|"
MOST_TITLE_ROWS = 50
_DASHES = ("-", "\u2013", "\u2014")  # what people put in a cell that they mean to be empty
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Row = tuple[int, dict[str, str]]  # its line in the file, and its cells by column


def read_small_file(path: str | Path) -> bytes:
    """Raises BadOptionError for anything but an ordinary file of modest size."""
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


def read_table(path: str, headings: Mapping[str, Sequence[str]], required: Sequence[str]) -> list[Row]:
    """The rows under the heading row. `headings` gives each column's spellings, in lower-case letters.

    Title rows, blank rows, repeated headings and other columns are passed over. Raises BadOptionError.
    """
    text = _decode(read_small_file(path), path)
    column_of = {spelling: column for column, spellings in headings.items() for spelling in spellings}
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            for _, cells in zip(range(MOST_TITLE_ROWS), reader, strict=False):
                columns = [column_of.get(_plain_heading(cell)) for cell in cells]
                if set(required) <= set(columns):
                    rows = [(reader.line_num, row) for row in reader]
                    return _under(columns, rows, column_of, path)
        except csv.Error as error:
            raise BadOptionError(f"{path}, line {reader.line_num}: {error}. Save it again as CSV.") from None
    raise BadOptionError(f"{path} has no heading row. It needs columns headed {', '.join(required)}.")


def _under(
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
        row = dict.fromkeys(column_of.values(), "") | {column: _tidy(cell) for column, cell in pairs}
        is_heading = all(column_of.get(_plain_heading(cell)) == column for column, cell in pairs)
        if any(row.values()) and not is_heading:
            table.append((line, row))
    return table


def _decode(content: bytes, path: str) -> str:
    if content.startswith(_WORKBOOKS):
        raise BadOptionError(f"{path} is a workbook. Save its sheet as CSV, and give that.")
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encodings = ["utf-32"]
    elif content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in content[:2]:
        encodings = ["utf-16-le" if content[0] else "utf-16-be"]
    else:  # Excel's plain "CSV" is in the system's old encoding; only on a Mac does it end lines with CR
        encodings = ["utf-8-sig", "cp1252" if b"\n" in content else "mac-roman"]
    for encoding in encodings:
        try:
            return content.decode(encoding).rstrip("\x1a\0")
        except UnicodeDecodeError:
            continue
    raise BadOptionError(f"{path} is not text that can be read. Save it as CSV UTF-8.")


def _plain_heading(cell: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", cell[:100].casefold())


def _tidy(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", re.sub("[\0\u200b\ufeff]", "", cell)).split())
    if as_text := re.fullmatch(r'="(.*)"|\'([-=+@0-9].*)', text):  # two ways to keep a cell from changing
        text = as_text[1] or as_text[2] or ""
    return "" if text in _DASHES else text
