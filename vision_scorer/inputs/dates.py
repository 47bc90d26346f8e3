"""Dates as people type them, and the nights that they stand for. A day runs from 05:00, local time."""

import re
import unicodedata
from datetime import date, datetime, time, timedelta

from vision_scorer.errors import BadOptionError

NIGHT_ENDS_HOUR = 5  # a club night may run past midnight
YEARS = range(1971, 3000)  # Windows has no local time outside these
LONGEST_DATE = 40  # characters: more than "Wednesday, the 22nd of September, 2027"

# Spelled out, because `strptime` and `calendar` follow the computer's language.
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_SHORTEST_MONTH = 3  # letters
_DAYS_AGO = {"today": 0, "tonight": 0, "yesterday": 1}
_FILLER = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\b(the|of)\b|(?<=\d)(st|nd|rd|th)\b")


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
    readings = _readings(plain) if len(plain) <= LONGEST_DATE else []
    days = sorted({day for reading in readings if (day := _real_day(*reading))})
    if len(days) == 1:
        return days[0]
    shown = f"{name}: {text[:LONGEST_DATE]!r}"
    if days:
        spelled = " or ".join(f"{day.day} {_MONTHS[day.month - 1].title()}" for day in days)
        raise BadOptionError(f"{shown} could be {spelled}. Write {days[0]} or {days[1]}.")
    if readings:
        raise BadOptionError(
            f"{shown} is not a day in the calendar from {YEARS[0]} to {YEARS[-1]}. Check it."
        )
    raise BadOptionError(
        f"{shown} is not a date with a day, a month and a full year. Write it as 2027-03-25 or 25 March 2027."
    )


def _readings(plain: str) -> list[tuple[int, int, int]]:
    """Each (year, month, day) that the text could mean."""
    plain = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", _FILLER.sub(" ", plain))
    parts = re.findall(r"\d+|[^\W\d_]+", plain)
    months = [
        str(number)
        for part in parts
        for number, month in enumerate(_MONTHS, start=1)
        if len(part) >= _SHORTEST_MONTH and month.startswith(part)
    ]
    numbers = [part for part in parts if part.isdecimal()]
    if len(parts) != 3 or len(numbers) + len(months) != 3 or len(months) > 1:
        return []
    if len(numbers[0]) == 4:
        orders = [(numbers[0], *months, *numbers[1:])]
    elif months and len(numbers[1]) in (2, 4):  # a spreadsheet shows 25-Mar-27
        orders = [(f"20{numbers[1]}"[-4:], months[0], numbers[0])]
    elif len(numbers[-1]) == 4:
        orders = [(numbers[2], numbers[1], numbers[0]), (numbers[2], numbers[0], numbers[1])]
    else:
        orders = []
    return [(int(year), int(month), int(day)) for year, month, day in orders]


def _real_day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year in YEARS else None
    except (ValueError, OverflowError):
        return None


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time(NIGHT_ENDS_HOUR)).astimezone()
