"""Taking someone out of an event, undoing that, and giving their place in a fixed team to another."""

import json
from dataclasses import dataclass, replace

from vision_scorer.club.event import ClubEvent, EventPlayer, KnownPerson, Side
from vision_scorer.club.loading import events_with, load_people, load_progress
from vision_scorer.club.people import by_spelling, check_count, paper_games, with_ids
from vision_scorer.club.planning import redrawn
from vision_scorer.club.store import ClubWrite, new_id
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.result_json import from_fields
from vision_scorer.matches.errors import ConflictError, NotFoundError
from vision_scorer.matches.records import RecordSet
from vision_scorer.rules.names import name_key

_REMOVED = "removed:"  # before a person's id, the key of the event's record of their removal


@dataclass(frozen=True)
class Removal:
    """What undoing a removal needs. `place` is in the order of check-in, and `rests` are games' ids."""

    player: EventPlayer
    place: int
    rests: tuple[str, ...]


def remove_player(write: ClubWrite, event: ClubEvent, person_id: str) -> ClubEvent:
    """Take out someone who has not played, with any fixed partner. A name in no other event is forgotten."""
    if person_id not in event.by_id:
        return event
    name = event.by_id[person_id].name
    if event.has_played(person_id):
        raise ConflictError(f"{name} has played, and so stays in the standings. Mark {name} as left instead.")
    if any(person_id in game.seated for game in paper_games(event)):
        raise ConflictError(f"{name} has a seat in the schedule. Give a schedule without {name} first.")
    gone = event.with_partner(person_id)
    removals = {
        _REMOVED + each.id: Removal(each, place, tuple(g.id for g in event.started if each.id in g.resting))
        for place, each in enumerate(event.players)
        if each.id in gone
    }
    RecordSet.load(write.db, "event", event.id).save(removals)
    _forget_unless_elsewhere(write, gone)
    return redrawn(_without(event, gone), write.draw)


def undo_removal(write: ClubWrite, event: ClubEvent, name: str) -> ClubEvent:
    """Put back whoever was removed with this name, with their partner, place in the order, pool and rests."""
    if any(name_key(each.name) == name_key(name) for each in event.players):
        return event
    records = RecordSet.load(write.db, "event", event.id)
    removals = [
        from_fields(Removal, json.loads(text))
        for key, text in records.values().items()
        if key.startswith(_REMOVED)
    ]
    named = [each for each in removals if name_key(each.player.name) == name_key(name)]
    if not named:
        raise NotFoundError(f"Nobody called {name} was removed from this event. Check them in instead.")
    team = named[-1].player.team
    together = [each for each in removals if each.player.team == team] if team else named[-1:]
    people = load_people(write.db)
    known, by_id = by_spelling(people), {one: p for p in people for one in (*p.former_ids, p.id)}
    for removal in sorted(together, key=lambda each: each.place):
        old = removal.player
        forgotten = KnownPerson(old.id, old.name, write.timestamp)
        person = by_id.get(old.id) or known.get(name_key(old.name), forgotten)
        if person.id in event.by_id:
            raise ConflictError(f"{person.name} has been checked in again, so that removal cannot be undone.")
        write.save_person(person)
        event = _with_player(event, replace(removal, player=replace(old, id=person.id, name=person.name)))
    check_count(len(event.players))
    records.save({_REMOVED + each.player.id: None for each in together})
    return redrawn(event, write.draw)


def replace_partner(write: ClubWrite, event: ClubEvent, person_id: str, name: str) -> ClubEvent:
    """Give someone's place in a fixed team, with its results and its draw, to the person called `name`.

    The event then counts in the season for the newcomer alone. Matches with a result keep their names.
    """
    if event.settings.play != "teams":
        raise BadOptionError("Only a fixed team can replace a partner. Check the newcomer in instead.")
    known = by_spelling(load_people(write.db))
    person = known.get(name_key(name), KnownPerson(new_id(), name, write.timestamp))
    is_in_team = person.id in event.by_id and event.by_id[person.id].team
    if person.id == person_id or (is_in_team and person_id not in event.by_id):
        return event
    if len(event.with_partner(person_id)) < 2:
        raise ConflictError(f"{event.by_id[person_id].name} has no partner yet. Check the team in instead.")
    if is_in_team or event.has_played(person.id):
        team = event.side_name(event.with_partner(person.id))
        raise ConflictError(f"{person.name} is in the team {team}. Add an initial if this is someone else.")
    write.save_person(person)
    if not event.has_played(person_id):
        _forget_unless_elsewhere(write, (person_id,))
    was_waiting, progress = person.id in event.by_id, load_progress(write.db, event)
    event = with_ids(_without(event, (person.id,)) if was_waiting else event, {person_id: person.id})
    players = (replace(each, name=person.name) if each.id == person.id else each for each in event.players)
    event = replace(event, players=tuple(players))
    for table in (table for game in event.started for table in game.tables):
        for side, people in enumerate(table.sides):
            if person.id in people and not progress.outcome(table).result:
                write.name_side(table.match_id, side, event.names(people))
    return redrawn(event, write.draw) if was_waiting else event


def _forget_unless_elsewhere(write: ClubWrite, gone: Side) -> None:
    for person in load_people(write.db):
        if person.id in gone and not person.former_ids and len(events_with(write.db, person.id)) < 2:
            write.forget_person(person.id)


def _without(event: ClubEvent, people: Side) -> ClubEvent:
    started, planned = (
        tuple(replace(game, resting=tuple(p for p in game.resting if p not in people)) for game in games)
        for games in (event.started, paper_games(event))
    )
    players = (player for player in event.players if player.id not in people)
    return replace(event, players=tuple(players), started=started, planned=planned)


def _with_player(event: ClubEvent, removal: Removal) -> ClubEvent:
    player, place = removal.player, removal.place
    started = (
        replace(g, resting=(*g.resting, player.id)) if g.id in removal.rests else g for g in event.started
    )
    players = (*event.players[:place], player, *event.players[place:])
    return replace(event, players=players, started=tuple(started))
