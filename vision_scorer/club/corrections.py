"""What a corrected result does to the pools and the play-off seats that were taken from it."""

from dataclasses import replace

from vision_scorer.club.bodies import Later
from vision_scorer.club.disagreements import Disagreement
from vision_scorer.club.event import ClubEvent, EventTable, id_from
from vision_scorer.club.loading import load_progress
from vision_scorer.club.planning import redrawn
from vision_scorer.club.starts import with_matches
from vision_scorer.club.store import ClubWrite
from vision_scorer.matches.errors import ConflictError


class PlayedOnError(ConflictError):
    """A correction changes who should have played in games that have a score."""

    code = "played_on"


def bears_on_later(event: ClubEvent, game_number: int) -> bool:
    """Whether pools, seeds or seats may have been taken from a result of this game."""
    is_followed = bool(event.started[-1].stage) and game_number < len(event.started)
    return is_followed or event.started[game_number - 1].stage_number < event.stage_number


def followed_through(write: ClubWrite, event: ClubEvent, later: Later | None) -> ClubEvent:
    """The event with whatever has no score drawn again from the results.

    What has a score stands if `later` is "keep", and is erased and drawn again if it is "replay". With
    neither, raises PlayedOnError.
    """
    waiting: set[str] = set()  # for a result or a tie-break, so that drawing again does not end them
    while found := [each for each in load_progress(write.db, event).unsettled if each.text not in waiting]:
        wrong = found[0]
        scored = sum(_has_score(write, table) for table in wrong.tables(event))
        if scored and later == "keep" and wrong.key:
            event = replace(event, kept=(*event.kept, wrong.key))
        elif scored and later != "replay":
            there = f"{scored} table{'s have' if scored > 1 else ' has'} a score there"
            problem = f"{wrong.text} Nothing was saved, as {there}."
            stands = ", or let it stand as it was played" * bool(wrong.key)
            flags = "--later replay" + " or --later keep" * bool(wrong.key)
            advice = f"{problem} Erase that and draw it again{stands}"
            raise PlayedOnError(f"{advice}: add {flags}.", f"{advice}.")
        else:
            before, event = event, _drawn_again(write, event, wrong)
            if event == before:
                waiting.add(wrong.text)
    return event


def _drawn_again(write: ClubWrite, event: ClubEvent, wrong: Disagreement) -> ClubEvent:
    if wrong.pools is not None:
        event = _cut_back(write, event, sum(game.stage_number < wrong.stage_number for game in event.started))
        event = event.at_stage(wrong.stage_number)
        pools = {player.id: player.pool for player in event.players} | dict(wrong.pools)
        return redrawn(event.with_pools(pools), write.draw)
    chosen = event.playoff
    assert chosen is not None
    if wrong.ties:
        return _cut_back(write, event, sum(not game.stage for game in event.started))
    event = replace(event, playoff=replace(chosen, seeds=wrong.seeds or chosen.seeds))
    for number, game in enumerate(event.started, 1):
        for table in (each for each in game.tables if game.stage and each.label in wrong.seats):
            sides = wrong.seats[table.label]
            rest = (
                t for own in event.started[number - 1 :] for t in own.tables if t.label not in wrong.seats
            )
            if sides is None and not any(_has_score(write, each) for each in rest):
                return _cut_back(write, event, number - 1)
            if sides or _has_score(write, table):
                write.delete_match(table.match_id or "")
                redraw = id_from(table.redraw, sides)
                fresh = EventTable(table.number, sides or table.sides, table.label, redraw=redraw)
                event = with_matches(write, event.with_table(number, fresh), number, only=table.number)
    return event


def _has_score(write: ClubWrite, table: EventTable) -> bool:
    stored = write.find_match(table.match_id)
    return bool(table.card or (stored and stored.has_play))


def _cut_back(write: ClubWrite, event: ClubEvent, count: int) -> ClubEvent:
    """The event with only its first `count` games, and the others' matches deleted."""
    for game in event.started[count:]:
        for table in game.tables:
            write.delete_match(table.match_id or "")
    return event.with_games(count)
