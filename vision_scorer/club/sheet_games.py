"""Put a sheet's meetings into one stage's games: at the tables that have them, or at new ones."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from vision_scorer.club.event import EventGame, EventTable, Side
from vision_scorer.club.sheets import MAX_SHEET_GAMES, Meeting, at_line
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import ConflictError
from vision_scorer.rules.names import name_key

Place = tuple[int, int]  # a game's number in the event, and a table's


def pair_key(sides: Sequence[Side]) -> frozenset[frozenset[str]]:
    """Equal for the same two sides in any order."""
    return frozenset(map(frozenset, sides))


def sides_of(meeting: Meeting, ids: Mapping[str, str]) -> tuple[Side, Side]:
    """`ids` are by `name_key`. Someone who has none is given their key, which is at no table."""
    first, second = (tuple(ids.get(key, key) for key in map(name_key, side)) for side in meeting.sides)
    return first, second


@dataclass
class StageGames:
    """A stage's games by their numbers in the event, and the place found or made for each meeting."""

    games: dict[int, EventGame]
    first: int  # the number of the stage's first game
    ids: Mapping[str, str]
    places: dict[Meeting, Place] = field(default_factory=dict)

    def find(self, meetings: Sequence[Meeting]) -> list[Meeting]:
        """Note the places of the meetings that are here. Returns the others.

        With no game's number, a pair's first meeting in the sheet is their first here, and so on.
        """
        free: dict[object, list[Place]] = defaultdict(list)
        for number, game in sorted(self.games.items()):
            for table in game.tables:
                free[pair_key(table.sides)].append((number, table.number))
            for person in game.resting:
                free[pair_key(((person,), ()))].append((number, 0))
        missing = []
        for meeting in meetings:
            own = free[pair_key(sides_of(meeting, self.ids))]
            if place := next((each for each in own if meeting.game in (None, each[0])), None):
                own.remove(place)
                self.places[meeting] = place
            else:
                missing.append(meeting)
        return missing

    def is_listed_up_to(self, last: int) -> bool:
        """Whether a meeting has been found for every table of the games up to this one."""
        tables = {(n, table.number) for n, game in self.games.items() if n <= last for table in game.tables}
        return tables <= set(self.places.values())

    def add(self, meetings: Sequence[Meeting], stage_number: int) -> None:
        """Seat these too. Without a game's number, each goes in the first game in which its people are free.

        Raises ConflictError if a person or a table would be in one game twice, and BadOptionError for a gap.
        """
        busy = {number: game.seated.union(game.resting) for number, game in self.games.items()}
        last_met: dict[object, int] = {}
        # Numbered tables are placed first, so that no other takes their numbers, and rests come last.
        for meeting in sorted(meetings, key=lambda each: (not each.sides[1], not (each.game and each.table))):
            sides = sides_of(meeting, self.ids)
            people = {*sides[0], *sides[1]}
            free = (
                number
                for number in count(last_met.get(pair_key(sides), self.first))
                if people.isdisjoint(busy.get(number, ()))
                and not (meeting.table and number in self.games and self.games[number].find(meeting.table))
            )
            number = last_met[pair_key(sides)] = meeting.game or next(free)
            game = self.games.get(number) or EventGame((), stage_number=stage_number)
            with at_line(meeting.line):
                self._check_free(meeting, number, game, people & busy.setdefault(number, set()))
            busy[number] |= people
            if not sides[1]:
                self.games[number] = replace(game, resting=(*game.resting, *sides[0]))
                continue
            used = {table.number for table in game.tables}
            table = EventTable(meeting.table or next(n for n in count(1) if n not in used), sides)
            tables = sorted((*game.tables, table), key=lambda each: each.number)
            self.games[number] = replace(game, tables=tuple(tables))
            self.places[meeting] = number, table.number
        for number in range(self.first, max(self.games, default=0) + 1):
            if number not in self.games or not self.games[number].tables:
                later = next((each for each in meetings if (each.game or 0) >= number), meetings[-1])
                with at_line(later.line):
                    raise BadOptionError(f"Nobody plays in game {number}. Number the games without a gap.")

    def _check_free(self, meeting: Meeting, number: int, game: EventGame, busy: set[str]) -> None:
        if number > MAX_SHEET_GAMES:
            raise BadOptionError(f"It would be in game {number}, and the most is {MAX_SHEET_GAMES}.")
        for name in (*meeting.sides[0], *meeting.sides[1]):
            if (person := self.ids[name_key(name)]) in busy:
                table = next((each.number for each in game.tables if person in each.people), 0)
                where = self._where((number, table))
                raise ConflictError(
                    f"{name} is in game {number} already, {where}. Check the names and the game."
                )
        if meeting.table and game.find(meeting.table):
            where = self._where((number, meeting.table))
            raise ConflictError(f"Table {meeting.table} is used in game {number} already, {where}.")

    def _where(self, place: Place) -> str:
        line = next((meeting.line for meeting, own in self.places.items() if own == place), None)
        return f"in row {line}" if line else "in this event's schedule" if place[1] else "resting"
