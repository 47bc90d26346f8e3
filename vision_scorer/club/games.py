"""The organiser's changes to an event's settings, games, cards, clock and play-off.

Each is a function from the old event to the new one. Applying one twice does no more than once.
"""

import secrets
import unicodedata
from dataclasses import fields, replace
from datetime import datetime

from vision_scorer.club import bodies
from vision_scorer.club.clock import EventClock
from vision_scorer.club.corrections import bears_on_later, followed_through
from vision_scorer.club.cuts import field_by_lot
from vision_scorer.club.event import ClubEvent, EventGame, EventTable, id_from
from vision_scorer.club.loading import load_outcome, load_progress
from vision_scorer.club.planning import draw_problem, redrawn
from vision_scorer.club.settings import EventSettings
from vision_scorer.club.starts import with_matches
from vision_scorer.club.store import ClubWrite, new_id
from vision_scorer.club.table_cards import checked_card, started_table
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.dates import parse_date, tonight
from vision_scorer.matches.errors import ConflictError, NotFoundError, StaleError
from vision_scorer.rules.names import MAX_NAME_LENGTH, clean_name, name_key
from vision_scorer.rules.ranking import checked_order
from vision_scorer.rules.standings import CRITERIA

DEFAULT_NAME = "Club night"
_GIVEN = "This schedule came from paper. Import more games, or choose another draw in the settings."
SEEDS = 10**6  # of those chosen for the organiser, short enough to copy by hand


def new_seed() -> int:
    return secrets.randbelow(SEEDS)


def new_event(write: ClubWrite, event_id: str, body: bodies.EventEdit, seed: int) -> ClubEvent:
    day = tonight(datetime.fromtimestamp(write.now_s))
    return edited(
        write,
        ClubEvent(event_id, DEFAULT_NAME, day, write.timestamp, EventSettings(seed=seed), origin=new_id()),
        body,
    )


def edited(write: ClubWrite, event: ClubEvent, body: bodies.EventEdit) -> ClubEvent:
    """The event with this name, date and settings. Its planned games change only if a draw's inputs do."""
    old, settings = event.settings, changed_settings(event.settings, body)
    if event.started:
        _refuse_late_changes(event, settings)

    if "name" in body.model_fields_set:
        event = replace(event, name=event_name(body.name or "", DEFAULT_NAME))
    if body.date and body.date.strip():
        event = replace(event, date=parse_date(body.date))
    if settings.play != "teams":
        event = replace(event, players=tuple(replace(player, team=None) for player in event.players))
    event = replace(event, settings=settings, clock=event.clock if settings.duration_s else EventClock())
    return event if settings.draw_inputs == old.draw_inputs else redrawn(event, write.draw)


def with_seed(write: ClubWrite, event: ClubEvent, seed: int) -> ClubEvent:
    if event.settings.pairing == "given":
        raise ConflictError(_GIVEN)
    return redrawn(replace(event, settings=replace(event.settings, seed=seed)), write.draw)


def start_game(write: ClubWrite, event: ClubEvent, number: int) -> ClubEvent:
    """Start the next game. In one that has started, each table with no card or match gets a fresh one."""
    progress = load_progress(write.db, event)
    if number > len(event.started):
        if number > len(event.started) + 1:
            raise ConflictError(
                f"Game {len(event.started) + 1} comes before game {number}. Start that first."
            )
        if not progress.upcoming:
            raise ConflictError(progress.blocked) if progress.blocked else _why_no_game_is_left(event)
        game, duration_s = progress.upcoming[0], event.settings.duration_s
        seats = [[name_key(event.side_name(side)) for side in table.sides] for table in game.tables]
        game = replace(game, id=id_from(event.origin, number, seats), stage_number=event.stage_number)
        if event.playoff and not event.playoff.seeds:
            seeded = replace(event.playoff, seeds=progress.seeds, field=field_by_lot(event))
            event = replace(event, playoff=seeded)
        event = replace(
            event,
            started=(*event.started, game),
            planned=event.planned if game.stage else event.planned[1:],
            clock=EventClock().run(duration_s, write.now_s) if duration_s else EventClock(),
        )
    return with_matches(write, event, number)


def plan_game(write: ClubWrite, event: ClubEvent, number: int) -> ClubEvent:
    """Take back the latest start, or add a game after the last. A game that is planned stays as it is."""
    if number <= len(event.started):
        return _taken_back(write, event, number)
    is_round_robin = event.settings.pairing == "round-robin"
    progress = load_progress(write.db, event)
    last, before = progress.game_count, len(event.started) - len(event.regular_games)
    if event.playoff:
        if number > len(event.started) + len(progress.upcoming):
            raise ConflictError("No game can be added once there is a play-off. Cancel the play-off first.")
    elif number > last + 1:
        raise NotFoundError(f"There is no game {number}. The next to add is game {last + 1}.")
    elif number > last:
        if event.settings.pairing == "given":
            raise ConflictError(_GIVEN)
        if (event.extra_games + 1 if is_round_robin else number - before) > bodies.MAX_EVENT_GAMES:
            raise BadOptionError(f"An event has at most {bodies.MAX_EVENT_GAMES} games. Start another event.")
        if not is_round_robin:
            return redrawn(
                replace(event, settings=replace(event.settings, games=number - before)), write.draw
            )
        if not (event := redrawn(replace(event, extra_games=event.extra_games + 1), write.draw)).planned:
            raise ConflictError("No game can be drawn for those who are here. Check more players in.")
    return event


def with_card(
    write: ClubWrite, event: ClubEvent, game_number: int, table_number: int, body: bodies.CardRemoval
) -> ClubEvent:
    """Enter or correct a card, or with a body that holds none, remove it."""
    table, card = started_table(event, game_number, table_number), None
    if isinstance(body, bodies.CardBody):
        card = checked_card(write.db, event, game_number, table, body, write.now_s)
    if card != table.card and "replaces" in body.model_fields_set:
        result = load_outcome(write.db, event, table).result
        if (result.version if result else None) != (body.replaces or None):
            now = f"is now {result.points[0]}-{result.points[1]}" if result else "has been taken back"
            raise StaleError(
                f"Table {table_number}'s result {now}, which this screen had not shown, so your change was "
                "not saved. Check it, and make the change again if it is still needed."
            )
    event = event.with_table(game_number, replace(table, card=card))
    is_correction = card != table.card and bears_on_later(event, game_number)
    return followed_through(write, event, body.later) if is_correction else event


def with_clock(event: ClubEvent, body: bodies.ClockEdit, now_s: float) -> ClubEvent:
    duration_s = event.settings.duration_s
    if not duration_s:
        raise ConflictError("This event has no clock. Set its minutes first.")
    if body.state == "reset":
        if body.remaining_s is not None:
            raise BadOptionError("A reset goes back to the full time. To set a time, run or pause the clock.")
        return replace(event, clock=EventClock())
    change = event.clock.run if body.state == "running" else event.clock.pause
    return replace(event, clock=change(duration_s, now_s, body.remaining_s))


def _why_no_game_is_left(event: ClubEvent) -> ConflictError:
    if event.playoff:
        return ConflictError("Every game of the play-off has started.")
    if event.settings.pairing == "given":
        return ConflictError(f"Every game has been started. {_GIVEN}")
    if event.settings.pairing != "round-robin":
        started = "Every game has been started. Add one"
        return ConflictError(f"{started} with 'crokinole event add-game'.", f"{started} to play on.")
    here = sum(player.present for player in event.players)
    if gone := len(event.players) - here:
        problem = f"This round robin has no game for those who are still here ({here} here, {gone} gone)."
        return ConflictError(
            f"{problem} Bring players back with 'crokinole event check-in'.", f"{problem} Check more in."
        )
    if no_draw := draw_problem(event):
        return ConflictError(no_draw)
    started = "Every game of the round robin has started."
    return ConflictError(
        f"{started} Go on with 'crokinole event playoff', 'crokinole event stage' or "
        "'crokinole event add-game'.",
        f"{started} Draw the play-off, regroup, or add a game.",
    )


def changed_settings(old: EventSettings, body: bodies.StageSettings) -> EventSettings:
    defaults = replace(EventSettings(), seed=old.seed)
    given = body.model_dump(include=body.model_fields_set & {each.name for each in fields(old)})
    if given.get("order") is not None:
        given["order"] = checked_order(given["order"], CRITERIA)
    settings = replace(
        old, **{key: getattr(defaults, key) if new is None else new for key, new in given.items()}
    )
    if settings.format != old.format and "rounds" not in given:
        settings = replace(settings, rounds=None)
    if settings.pools > settings.pool_count and ("pools" in given or old.pool_count > 1):
        raise BadOptionError(
            f"Only a round robin has pools. Choose that draw for {settings.pools} pools, or set pools to 1."
        )
    settings.check()
    return settings


def _refuse_late_changes(event: ClubEvent, new: EventSettings) -> None:
    old, is_under_way = event.settings, event.started[-1].stage_number == event.stage_number
    if event.earlier and new.pool_count != old.pool_count:
        raise ConflictError(f"The pools of {event.stage_name} come from the standings. Set it up again.")
    for what, changed in (
        ("Who plays with whom", new.play != old.play),
        ("The format", is_under_way and new.match_format != old.match_format),
        ("The number of pools", new.pairing == "round-robin" and new.pools != old.pool_count),
    ):
        if changed:
            raise ConflictError(
                f"{what} cannot change once a game has started. Take back the games, or start another event."
            )


def event_name(text: str, default: str) -> str:
    name = clean_name(text)
    if len(name) > MAX_NAME_LENGTH or any(unicodedata.category(each) in ("Cc", "Cs") for each in name):
        raise BadOptionError(f"An event's name is one line of up to {MAX_NAME_LENGTH} characters.")
    return name or default


def _taken_back(write: ClubWrite, event: ClubEvent, number: int) -> ClubEvent:
    game = event.started[-1]
    if number < len(event.started):
        raise ConflictError(f"Only the latest start, of game {len(event.started)}, can be taken back.")
    if game.stage_number < event.stage_number:
        raise ConflictError(f"{event.stage_name} follows from game {number}. Remove that stage first.")
    for table in game.tables:
        stored = write.find_match(table.match_id)
        if table.card or (stored and stored.has_play):
            raise ConflictError(
                f"Table {table.number} has a score in game {number}, so the start cannot be taken back. "
                "Remove its card and undo its rounds first."
            )
        if stored:
            write.delete_match(stored.id)
    event = event.with_games(number - 1)
    if game.stage:
        return event
    afresh = redrawn(event, write.draw)
    planned = (
        replace(game, id="", tables=tuple(EventTable(t.number, t.sides) for t in game.tables)),
        *event.planned,
    )
    # The draw that people have seen is kept, unless the players, tables or games have changed since.
    is_kept = event.settings.pairing == "given" or _shape(planned) == _shape(afresh.planned)
    return replace(event, planned=planned) if is_kept else afresh


def _shape(games: tuple[EventGame, ...]) -> list[tuple[int, set[str]]]:
    return [(len(game.tables), game.seated.union(game.resting)) for game in games]
