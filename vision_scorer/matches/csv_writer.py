"""Write CSV in which people's text stays text when a spreadsheet opens it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

BYTE_ORDER_MARK = "\ufeff"  # without it Excel does not take the file for UTF-8

_FORMULA_STARTS = ("=", "+", "-", "@")
# A spreadsheet reads month names and truth values in its user's language. These cover English, German,
# French, Spanish, Italian, Dutch and Portuguese.
_MONTH_NAMES = """
    january february march april may june july august september october november december
    januar februar märz mrz mai juni juli oktober dezember
    janvier février mars avril juin juillet août septembre octobre novembre décembre
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
    gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre
    januari februari maart mrt mei augustus
    janeiro fevereiro março maio junho julho setembro outubro novembro dezembro
"""
_TRUTH_VALUES = "true|false|wahr|falsch|vrai|faux|verdadero|verdadeiro|vero|falso|waar|onwaar"
_SHORTEST_MONTH = 3  # letters: Excel takes any longer start of the name too, as in Sept or Marc
_MONTH = "|".join(
    sorted({name[:end] for name in _MONTH_NAMES.split() for end in range(_SHORTEST_MONTH, len(name) + 1)})
)
_CONVERTED = re.compile(
    rf"""
    {_TRUTH_VALUES}
    | \#(?: n/[ad] | nv | [^!?]+[!?] )                  # errors: #N/A, #DIV/0!
    | (?! [1-9][0-9]{{0,9}}$ )                          # a short whole number shows just as it was typed
      (?= \D*\d )
      (?: (?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s (?=.*(?:{_MONTH})) )?
      (?: [\d\s.,'\u2019:/\u2044%()+\u2212\-$¢£¥€₹₩年月日時分秒년월일]
        | (?:{_MONTH}) (?![^\W\d])
        | (?<=[\d.,]) [et] (?=[+-]?\d)                  # 1E5, 2030-01-02T19:30
        | (?<=\d) (?: \s?[ap]m | \s[ap] ) \b            # 5pm, 5 p
      )+
    """,
    re.VERBOSE,
)


class Verbatim(str):
    """Text that is written as it is, such as a time that a spreadsheet is meant to read as one."""


def csv_lines(
    columns: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = ","
) -> Iterator[str]:
    r"""Yield a CSV file piece by piece: a byte-order mark, the heading, then a line for each row.

    Write the pieces as UTF-8 with `newline=""`. Rows are read one at a time, and a short one is padded.
    None gives an empty cell. Every `str` goes through `escape_text`, unless it is wrapped in `Verbatim`.

    >>> list(csv_lines(["name", "time", "total"], [["007", Verbatim("0:12:30")]]))[1:]
    ['name,time,total\r\n', "'007,0:12:30,\r\n"]
    """
    yield BYTE_ORDER_MARK
    for row in chain([columns], rows):
        cells = [
            escape_text(cell) if isinstance(cell, str) and not isinstance(cell, Verbatim) else cell
            for cell in row
        ]
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter).writerow(cells + [None] * (len(columns) - len(cells)))
        yield line.getvalue()


def escape_text(text: str) -> str:
    """`text`, after an apostrophe if a spreadsheet would run it as a formula or convert it to a value.

    >>> [escape_text(name) for name in ("=1+1", "May 5", "1E5", "May", "Mark 2")]
    ["'=1+1", "'May 5", "'1E5", 'May', 'Mark 2']
    """
    plain = unicodedata.normalize("NFKC", text).strip().lower()  # full-width signs and digits count too
    is_formula = text.startswith(("\t", "\r")) or plain.startswith(_FORMULA_STARTS)
    return f"'{text}" if is_formula or _CONVERTED.fullmatch(plain) else text
