"""The people in a sheet: who may be a misspelling of someone else, and checking in those who are new."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from unicodedata import normalize

from vision_scorer.club import people
from vision_scorer.club.event import ClubEvent, KnownPerson
from vision_scorer.club.loading import load_people
from vision_scorer.club.settings import Play
from vision_scorer.club.sheet_games import sides_of
from vision_scorer.club.sheets import Meeting, Sheet, at_line, some_of
from vision_scorer.club.store import ClubWrite
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import ConflictError
from vision_scorer.rules.names import PARTNER_SEPARATOR, name_key, side_key, similar_names

NAME_SIMILARITY = 0.8  # by difflib: one wrong letter in five just reaches it


class SimilarNameError(ConflictError):
    """A new name is nearly someone else's."""

    code = "similar_name"


def refuse_near_misses(sheet: Sheet, known: Sequence[KnownPerson]) -> None:
    """Raise SimilarNameError if a new name is nearly a `known` one, or an earlier one in the sheet.

    Two who share a table or a game are two people, however alike their names.
    """
    names = {key: person.name for key, person in people.by_spelling(known).items()}
    seats: dict[str, set[object]] = defaultdict(set)
    for each in sheet.meetings:
        for name in (*each.sides[0], *each.sides[1]):
            seats[name_key(name)].add((each.stage_number, each.game) if each.game else each.line)
    doubts = []
    for key, (line, name) in sheet.names.items():
        if key not in names:
            others = [other for other in names if seats[key].isdisjoint(seats[other])]
            if near := _nearly(key, others):
                doubts.append(f"Row {line}: {name} is new, and is nearly {names[near[0]]}.")
            names[key] = name
    if doubts:
        problem = f"{some_of(doubts)} Correct the spelling"
        raise SimilarNameError(f"{problem}, or add --new-people if they are different people.", f"{problem}.")


def _nearly(key: str, others: Sequence[str]) -> list[str]:
    """Those with other accents, a slip of a letter or two, or the same words reordered or cut short."""
    words, digits = re.findall(r"\w+", key), re.findall(r"\d+", key)
    others = [other for other in others if re.findall(r"\d+", other) == digits]  # Team 1 is not Team 2

    def has_words(other: str) -> bool:
        own = re.findall(r"\w+", other)
        is_cut_short = own[:1] == words[:1] and all(
            a.startswith(b) or b.startswith(a) for a, b in zip(own, words, strict=False)
        )
        return bool(words) and (is_cut_short or sorted(own) == sorted(words))

    spelt = {normalize("NFD", other): other for other in others}  # so that an accent is half a slip
    slips = [spelt[each] for each in get_close_matches(normalize("NFD", key), spelt, 1, NAME_SIMILARITY)]
    return similar_names(key, others) or slips or list(filter(has_words, others))


def person_ids(write: ClubWrite, event: ClubEvent) -> dict[str, str]:
    """The event's players, by the `name_key` of each of their spellings."""
    known = people.by_spelling(load_people(write.db))
    ids = {key: person.id for key, person in known.items() if person.id in event.by_id}
    return ids | {name_key(player.name): player.id for player in event.players}


def play_of(event: ClubEvent, meetings: Sequence[Meeting]) -> Play:
    """How these are played. Doubles are fixed teams, unless someone has two partners or the event says so."""
    first, *others = (each for each in meetings if each.sides[1])
    if odd := next((each for each in others if len(each.sides[0]) != len(first.sides[0])), None):
        raise BadOptionError(f"Rows {first.line} and {odd.line} mix singles and doubles. Import them apart.")
    if len(first.sides[0]) == 1:
        return "singles"
    if event.settings.play != "singles":
        return event.settings.play
    if first.cell("play") == "partners":
        return "partners"
    teams = {side_key(side) for each in (first, *others) for side in each.sides}
    return "teams" if len({one for team in teams for one in team}) == 2 * len(teams) else "partners"


def with_people(write: ClubWrite, event: ClubEvent, meetings: Sequence[Meeting]) -> ClubEvent:
    """The event with everyone in these meetings. Whoever has left stays so."""
    ids, is_teams = person_ids(write, event), event.settings.play == "teams"
    teams = {frozenset(entrant) for entrant in event.entrants}
    new: dict[object, tuple[int, str]] = {}
    for meeting in meetings:
        for names, side in zip(meeting.sides, sides_of(meeting, ids), strict=True):
            if not is_teams:
                missing = (name for name, one in zip(names, side, strict=True) if one not in event.by_id)
                new = {name_key(name): (meeting.line, name) for name in missing} | new
            elif side[1:] and frozenset(side) not in teams:
                new.setdefault(frozenset(side), (meeting.line, PARTNER_SEPARATOR.join(names)))
    for line, entrant in sorted(new.values()) if is_teams else ():
        with at_line(line):
            event = people.check_in(write, event, [entrant])
    if new and not is_teams:
        event = people.check_in(write, event, [name for _, name in sorted(new.values())])
    ids = person_ids(write, event)
    for meeting in meetings:
        everyone = [one for side in sides_of(meeting, ids) for one in side]
        with at_line(meeting.line):
            if len(set(everyone)) < len(everyone):
                raise BadOptionError(f"{meeting.title} has one person twice, under two spellings.")
            if not event.by_id.keys() >= set(everyone):
                raise BadOptionError(f'{meeting.title} is in no team. Write a team as "Ada & Bo".')
    return event


def with_leavers(event: ClubEvent, gone: set[str]) -> ClubEvent:
    """The event with these people marked as having left."""
    players = (replace(each, present=False) if each.id in gone else each for each in event.players)
    return replace(event, players=tuple(players))
