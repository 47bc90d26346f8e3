"""The matches of a game that has started."""

from dataclasses import replace

from vision_scorer.club.event import ClubEvent, id_from
from vision_scorer.club.loading import load_progress
from vision_scorer.club.store import ClubWrite
from vision_scorer.matches.match import Setup
from vision_scorer.rules.matches import Team

DEFAULT_COLOURS = ("red", "black")


def with_matches(write: ClubWrite, event: ClubEvent, number: int, only: int | None = None) -> ClubEvent:
    """The event with a fresh match at each table of this game, or `only` one, that has no card or match."""
    progress, game = load_progress(write.db, event), event.started[number - 1]
    for table in game.tables:
        if only in (None, table.number) and not (table.card or progress.outcome(table).has_match):
            earlier = (old.find(table.number) for old in reversed(event.started[: number - 1]))
            before = (progress.matches.get(each.match_id or "") for each in earlier if each)
            colours = next(([team.colour for team in m.teams] for m in before if m), DEFAULT_COLOURS)
            teams = tuple(map(Team, colours, map(event.names, table.sides)))  # the discs stay at their table
            match_id = id_from(game.id + table.redraw, table.number, table.match_id)
            write.start_match(match_id, Setup(event.format_of(game), teams, colours_from="guess"))
            event = event.with_table(number, replace(table, match_id=match_id))
    return event
