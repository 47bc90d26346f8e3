"""Dates as people type them, and the nights that they stand for. A day runs from 05:00, local time."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from vision_scorer.errors import BadOptionError

NIGHT_ENDS_HOUR = 5  # a club night may run past midnight
YEARS = range(1971, 3000)  # Windows has no local time outside these
LONGEST_DATE = 40  # characters: more than "Wednesday, the 22nd of September, 2027"

# For `strptime`, once a date's words and numbers have one space between them. A spreadsheet shows 25-Mar-27.
_NAMED_MONTH_ORDERS = ("%d {} %Y", "{} %d %Y", "%Y {} %d", "%d {} %y", "{} %d %y")
_FORMATS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y"),
    *(order.format(month) for order in _NAMED_MONTH_ORDERS for month in ("%b", "%B")),
)
_EXAMPLES = "Write it as 2027-03-25 or 25 March 2027."
_DAYS_AGO = {"today": 0, "tonight": 0, "yesterday": 1}
_FILLER = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\b(the|of)\b|(?<=\d)(st|nd|rd|th)\b|(?<=sep)t\b")


def tonight(now: datetime | None = None) -> date:
    """The date of the night that is under way."""
    return ((now or datetime.now()) - timedelta(hours=NIGHT_ENDS_HOUR)).date()


def night_span(
    since: str | None, until: str | None, all_nights: bool
) -> tuple[datetime | None, datetime | None]:
    """When the chosen nights start, and the first moment after them. None is no limit.

    With neither date, they are tonight, or every night. Raises BadOptionError.
    """
    first, last = parse_date_range(since, until)
    if not (first or last or all_nights):
        first = tonight()
    return _start_of(first) if first else None, _start_of(last + timedelta(days=1)) if last else None


def parse_date_range(since: str | None, until: str | None) -> tuple[date | None, date | None]:
    """The first and last days, or None for one that is blank. Raises BadOptionError."""
    first = parse_date(since, "since") if since and since.strip() else None
    last = parse_date(until, "until") if until and until.strip() else None
    if first and last and first > last:
        raise BadOptionError(f"since ({first}) is later than until ({last}). Swap them.")
    return first, last


def range_label(first: date | str | None, last: date | str | None) -> str:
    """A range for a file's name, such as "from-2027-01-01-to-2027-03-25". It is empty for no limits."""
    return "-".join(f"{word}-{day}" for word, day in (("from", first), ("to", last)) if day)


def parse_date(text: str, name: str = "date") -> date:
    """The day that `text` stands for. Raises BadOptionError, whose message starts with `name`.

    >>> {str(parse_date(text)) for text in ("2027-03-25", "25/3/2027", "3/25/2027", "March 25th, 2027")}
    {'2027-03-25'}
    """
    plain = unicodedata.normalize("NFKC", text).strip().lower()
    if plain in _DAYS_AGO:
        return tonight() - timedelta(days=_DAYS_AGO[plain])
    plain = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", _FILLER.sub(" ", plain))
    parts, readings = re.findall(r"\d+|[^\W\d_]+", plain), set()
    for format in _FORMATS:
        with suppress(ValueError):
            readings.add(datetime.strptime(" ".join(parts), format).date())
    days = sorted(day for day in readings if day.year in YEARS)
    if len(days) == 1:
        return days[0]
    if days:
        spelled = " or ".join(f"{day.day} {day:%B}" for day in days)
        problem = f"could be {spelled}. Write {days[0]} or {days[1]}."
    elif len(parts) == 3 and any(part.isdecimal() and len(part) == 4 for part in parts):
        problem = f"is not a day in the calendar from {YEARS[0]} to {YEARS[-1]}. {_EXAMPLES}"
    else:
        problem = f"is not a date with a day, a month and a full year. {_EXAMPLES}"
    raise BadOptionError(f"{name}: {text[:LONGEST_DATE]!r} {problem}")


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time(NIGHT_ENDS_HOUR)).astimezone()
