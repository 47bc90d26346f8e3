"""The table of an event at which a match from footage was played, and how it compares with a card."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from vision_scorer.club import games
from vision_scorer.club.clock import EventClock
from vision_scorer.club.cuts import listed
from vision_scorer.club.event import ClubEvent, EventTable
from vision_scorer.club.loading import load_event, load_progress
from vision_scorer.club.starts import with_matches
from vision_scorer.club.store import ClubWrite
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.footage import MatchToAdd
from vision_scorer.rules.formats import Format
from vision_scorer.rules.matches import Match, Team, play_match, score_text
from vision_scorer.rules.names import side_key
from vision_scorer.system.plurals import counted


class NoTableError(ConflictError):
    """The event has no table for a match, as far as its games have been played."""


@dataclass(frozen=True)
class GameTable:
    """One table of an event. `order` has the match's side that sits at each of the table's."""

    event: ClubEvent
    game: int
    table: EventTable
    format: Format
    order: tuple[int, ...]

    @property
    def title(self) -> str:
        return f"game {self.game}, table {self.table.number} of {self.event.name}"


def tables_of(
    write: ClubWrite, event_id: str, teams: Sequence[Team], own: Match | None
) -> Iterator[GameTable]:
    """Each table at which these sides meet, in the games that have started or are drawn.

    The table that has their `own` match goes by that match's names, which a person may have changed.
    """
    event, sides = load_event(write.db, event_id), [side_key(team.players) for team in teams]
    for number, game in enumerate((*event.started, *load_progress(write.db, event).upcoming), 1):
        for table in game.tables:
            seated = [side_key(event.names(side)) for side in table.sides]
            if own and own.id == table.match_id:
                seated = [side_key(team.players) for team in own.teams]
            if sorted(seated) == sorted(sides):
                yield GameTable(event, number, table, event.format_of(game), tuple(map(sides.index, seated)))


def choose_table(
    tables: Sequence[GameTable], match: MatchToAdd, taken: Collection[str | None], meeting: int, meetings: int
) -> GameTable:
    """The one of a pair's `tables` for this match. Raises NoTableError.

    `taken` are the ids of the matches that have other footage. Of the pair's `meetings` in the footage that
    have no table, this is number `meeting`, from 0.
    """
    own = [each for each in tables if match.game in (None, each.game)]
    free = [each for each in own if each.table.match_id not in taken]
    if not own:
        where = f"game {match.game}" if match.game else "any game so far"
        raise NoTableError(f"These sides do not meet in {where} of the event. Check the names and the event.")
    if not free:
        raise NoTableError(f"Other footage is in {own[0].title}. Delete that match if this one is right.")
    if match.game:
        return free[0]
    started = [each for each in free if each.game <= len(each.event.started)]
    agreeing = [
        each for each in free if each.table.card and not differences(each, match.with_sides(each.order))
    ]
    if meetings in (len(started), len(free)):
        chosen = free[meeting]
    elif len(agreeing) == 1:
        chosen = agreeing[0]
    else:
        raise NoTableError(
            f"These sides have {counted(meetings, 'match')} in the footage, and meet in game"
            f"{'s' * bool(free[1:])} {listed([str(each.game) for each in free])}. Enter the cards, which "
            "tell them apart, or give 'crokinole batch' the schedule."
        )
    if chosen.game > len(chosen.event.started) + 1:
        raise NoTableError(
            f"These sides meet in game {chosen.game}. Start the games before it with 'crokinole event start'."
        )
    return chosen


def check_length(seat: GameTable, match: MatchToAdd) -> None:
    """Raise NoTableError for a match with more rounds than its table's format has."""
    if (played := len(play_match(_as_played(seat, match)).rounds)) < len(match.rounds):
        raise NoTableError(
            f"It has {len(match.rounds)} rounds, but {seat.title} is over after {counted(played, 'round')}. "
            "Split it, or discard the others, with 'crokinole review'."
        )


def table_match_id(write: ClubWrite, seat: GameTable) -> str:
    """The id of a table's match. Its game is started if need be, and one with only a card gets a match."""
    event = seat.event
    while len(event.started) < seat.game:
        event = replace(games.start_game(write, event, len(event.started) + 1), clock=EventClock())
    table = event.started[seat.game - 1].find(seat.table.number)
    assert table is not None
    bare = event.with_table(seat.game, replace(table, card=None))
    with_match = with_matches(write, bare, seat.game, only=table.number).started[seat.game - 1]
    (match_id,) = (each.match_id for each in with_match.tables if each.number == table.number)
    assert match_id is not None
    write.save(event.with_table(seat.game, replace(table, match_id=match_id)))
    return match_id


def differences(seat: GameTable, match: MatchToAdd, at_table: Match | None = None) -> list[str]:
    """A sentence if the table's card, or else a match scored `at_table`, differs from the footage.

    The footage's sides are in the table's order.
    """
    card, filmed = seat.table.card, _match_score(_as_played(seat, match))
    kept = score_text(card.points, card.twenties) if card else _match_score(at_table) if at_table else filmed
    sides = " v ".join(map(seat.event.side_name, seat.table.sides))
    text = f"The {'card' if card else 'score'} of {sides} is {kept}, and stands. The footage gives {filmed}."
    return [text] if kept != filmed else []


def _match_score(match: Match) -> str:
    state = play_match(match)
    return score_text(state.games_won if match.format.games > 1 else state.points, state.twenties)


def _as_played(seat: GameTable, match: MatchToAdd) -> Match:
    """The footage's match in its table's format, with any doubtful round as it was read."""
    results = tuple(each.record.result for each in match.rounds)
    return Match("", match.started, seat.format, match.setup.teams, results)
