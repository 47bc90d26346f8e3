"""A card for one table of an event: the 20s that it takes from the table, and whether it may be short."""

from contextlib import suppress

from vision_scorer.club.bodies import CardBody
from vision_scorer.club.cards import read_card, refuse_short_card
from vision_scorer.club.event import ClubEvent, EventTable
from vision_scorer.matches.errors import ConflictError, DamagedMatchError, NotFoundError
from vision_scorer.matches.loading import load_match
from vision_scorer.matches.match import Card
from vision_scorer.matches.records import Connection


def started_table(event: ClubEvent, game_number: int, table_number: int) -> EventTable:
    """Raises ConflictError or NotFoundError."""
    if game_number > len(event.started):
        raise ConflictError(f"Game {game_number} has not started, so it takes no card yet.")
    if (table := event.started[game_number - 1].find(table_number)) is None:
        raise NotFoundError(f"Table {table_number} is not used in game {game_number}.")
    return table


def checked_card(
    db: Connection, event: ClubEvent, game_number: int, table: EventTable, body: CardBody, now_s: float
) -> Card:
    """The card that `body` would give this table. Raises BadOptionError."""
    game = event.started[game_number - 1]
    format, must_be_decided = event.format_of(game), bool(game.stage)
    card = read_card(body, format, must_be_decided, _twenties_so_far(db, table))
    is_new_score = not table.card or table.card.points != card.points
    if is_new_score and not _may_have_run_out(event, game_number, now_s):
        refuse_short_card(body, card, format, must_be_decided)
    return card


def _twenties_so_far(db: Connection, table: EventTable) -> tuple[int, int]:
    """Those of its card, or else those counted in its match."""
    if table.card:
        return table.card.twenties
    with suppress(NotFoundError, DamagedMatchError):
        twenties = load_match(db, table.match_id or "").twenties_so_far
        return twenties[0], twenties[1]
    return 0, 0


def _may_have_run_out(event: ClubEvent, game_number: int, now_s: float) -> bool:
    """Whether the clock can have stopped this game. Only the latest game's clock is known."""
    state = event.clock.state(event.settings.duration_s, now_s)
    return state == "ended" or (state != "off" and game_number < len(event.started))
