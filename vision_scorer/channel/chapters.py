"""Chapters, as the lines that YouTube reads from a video's description."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from vision_scorer.channel.clock import clock
from vision_scorer.channel.rounds import DOUBT_MARK, FilmedRound, last_time_s
from vision_scorer.rules.names import clean_name
from vision_scorer.system.printable import printable

# YouTube ignores the whole list unless it starts at 0:00 and meets both of these.
LEAST_CHAPTERS, LEAST_LENGTH_S = 3, 10
MOST_DESCRIPTION_BYTES = 5000
ROUND_LEAD_S, SHOT_LEAD_S = 3.0, 1.0  # a chapter starts this long before its first flick
OPENING_TITLE = "Start"

_COLON_AFTER_DIGIT = re.compile(r"(?<=\d)[:\uff1a\ufe55\ufe13]")  # in any width, it could make a timestamp
_ANGLE_BRACKETS = str.maketrans("<>", "\u2039\u203a")  # a description may not hold them


class Chapter(NamedTuple):
    """It lasts until the next starts. YouTube reads only whole seconds."""

    start_s: int
    title: str


def chapters(rounds: Sequence[FilmedRound], duration_s: float | None, with_results: bool) -> list[Chapter]:
    """A chapter for each round, or an empty list if no list that YouTube accepts can be made.

    A round that is too short shares a chapter. When that gives too few, rounds are divided at a shot.
    """
    end_s = int(duration_s or last_time_s(rounds))
    found = _by_round(rounds, end_s, with_results)
    if len(found) >= LEAST_CHAPTERS or not found:
        return found
    choices = combinations(dict(_at_shots(rounds)).items(), LEAST_CHAPTERS - len(found))
    divided = (sorted([*found, *map(Chapter._make, extra)]) for extra in choices)
    evenest = max(divided, key=lambda each: _shortest_s(each, end_s), default=[])
    return evenest if _shortest_s(evenest, end_s) >= LEAST_LENGTH_S else []


def player_chapters(rounds: Sequence[FilmedRound], duration_s: float, with_results: bool) -> list[Chapter]:
    """As `chapters`. If YouTube would take none, there is still one for each round, for any other player."""
    listed = chapters(rounds, duration_s, with_results) or _by_round(rounds, int(duration_s), with_results)
    return [Chapter(start_s, printable(title)) for start_s, title in listed]


def chapters_text(listed: Sequence[Chapter]) -> str:
    """A line for each chapter. Nothing in a title can start another line or be read as a time."""
    titles = (printable(clean_name(chapter.title)).translate(_ANGLE_BRACKETS) for chapter in listed)
    return "".join(
        f"{clock(chapter.start_s)} {_COLON_AFTER_DIGIT.sub('.', title)}\n"
        for chapter, title in zip(listed, titles, strict=True)
    )


def _by_round(rounds: Sequence[FilmedRound], end_s: int, with_results: bool) -> list[Chapter]:
    found: list[Chapter] = []
    free_from_s = 0.0
    for played in rounds:
        start_s = int(min(played.start_s, max(free_from_s, played.start_s - ROUND_LEAD_S)))
        title, free_from_s = _title(played, with_results), played.end_s or played.start_s
        if not found:
            has_opening = LEAST_LENGTH_S <= start_s <= end_s - LEAST_LENGTH_S
            found = (
                [Chapter(0, OPENING_TITLE), Chapter(start_s, title)] if has_opening else [Chapter(0, title)]
            )
        elif found[-1].start_s + LEAST_LENGTH_S <= start_s <= end_s - LEAST_LENGTH_S:
            found.append(Chapter(start_s, title))
        else:
            found[-1] = Chapter(found[-1].start_s, f"{found[-1].title}; {title}")
    return found


def _title(played: FilmedRound, with_results: bool) -> str:
    totals = played.totals if with_results else None
    doubt = DOUBT_MARK if totals and played.is_doubtful else ""
    return f"{played.title} - {played.sides_text(totals)}{doubt}"


def _at_shots(rounds: Sequence[FilmedRound]) -> Iterator[Chapter]:
    for played in rounds:
        for number, shot in enumerate(played.shots[1:], 2):
            yield Chapter(int(shot.time_s - SHOT_LEAD_S), f"{played.title}, from shot {number}")


def _shortest_s(listed: Sequence[Chapter], end_s: int) -> int:
    times_s = [*(chapter.start_s for chapter in listed), end_s]
    return min((later - earlier for earlier, later in pairwise(times_s)), default=0)
