"""Checking people in and out, and renaming and merging them across events."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from vision_scorer.club.bodies import MAX_PLAYERS
from vision_scorer.club.event import ClubEvent, EventGame, EventPlayer, KnownPerson, Side
from vision_scorer.club.loading import events_with, load_people, load_progress
from vision_scorer.club.planning import redrawn
from vision_scorer.club.store import ClubWrite, new_id
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.name_lists import parse_names
from vision_scorer.matches.errors import ConflictError, NotFoundError
from vision_scorer.rules.names import check_names, clean_name, name_key, partners

_TOO_MANY = f"An event holds up to {MAX_PLAYERS} players, so nobody was checked in. Split it in two."


def by_spelling(people: Sequence[KnownPerson]) -> dict[str, KnownPerson]:
    """Each person under the `name_key` of their name and of the spellings that were merged into it."""
    spellings = {name_key(spelling): person for person in people for spelling in person.spellings}
    return spellings | {name_key(person.name): person for person in people}


def check_in(write: ClubWrite, event: ClubEvent, names: str | list[str]) -> ClubEvent:
    """The event with these people present. A known name is that person, and any other is remembered."""
    lines = parse_names(names) if isinstance(names, str) else list(filter(None, map(clean_name, names)))
    if not lines:
        raise BadOptionError("There is no name to check in. Type one on each line.")
    if len(lines) > MAX_PLAYERS:
        raise BadOptionError(_TOO_MANY)
    known = by_spelling(load_people(write.db))
    for player in event.players:  # whose row among the people may be damaged
        known.setdefault(name_key(player.name), KnownPerson(player.id, player.name, write.timestamp))
    before = event.players
    listed: set[str] = set()
    for line in lines:
        people = []
        for name in partners(line) or ("",):
            check_names([(name,)])
            if name_key(name) in listed:
                raise BadOptionError(f"{name} is listed twice. If they are two people, add an initial.")
            listed.add(name_key(name))
            person = known.setdefault(name_key(name), KnownPerson(new_id(), name, write.timestamp))
            write.save_person(person)
            people.append(person)
        added = {person.id: EventPlayer(person.id, person.name) for person in people}
        event = replace(event, players=tuple((added | event.by_id)[key] for key in event.by_id | added))
        if event.settings.play == "teams":
            event = _with_team(event, tuple(added), line)
        event = _with_presence(event, [one for key in added for one in event.with_partner(key)], True)
        if len(event.players) > MAX_PLAYERS:
            raise BadOptionError(_TOO_MANY)
    return event if event.players == before else redrawn(event, write.draw)


def set_presence(write: ClubWrite, event: ClubEvent, person_id: str, present: bool) -> ClubEvent:
    """Someone who leaves keeps their seat in the game in play, which can be forfeited or carded."""
    changed = _with_presence(event, event.with_partner(person_id), present)
    return event if changed == event else redrawn(changed, write.draw)


def remove_player(write: ClubWrite, event: ClubEvent, person_id: str) -> ClubEvent:
    """Take out someone who has not played, with any fixed partner. A name in no other event is forgotten."""
    if person_id not in event.by_id:
        return event
    if event.has_played(person_id):
        name = event.by_id[person_id].name
        raise ConflictError(f"{name} has played, and so stays in the standings. Mark {name} as left instead.")
    gone = event.with_partner(person_id)
    for person in load_people(write.db):
        if person.id in gone and not person.former_ids and len(events_with(write.db, person.id)) < 2:
            write.forget_person(person.id)
    return redrawn(_without(event, gone), write.draw)


def rename(write: ClubWrite, person_id: str, text: str) -> None:
    """Give someone a new name in every event, and in those events' matches."""
    people, name = load_people(write.db), clean_name(text)
    person = _find(people, person_id)
    check_names([(name,)])
    if partners(name) != (name,):
        raise BadOptionError('"&" stands between partners, so it cannot be in one person\'s name.')
    if (other := by_spelling(people).get(name_key(name), person)).id != person.id:
        if name_key(other.name) == name_key(name):
            raise ConflictError(
                f"{other.name} is in use. Merge the two if they are one person, or add an initial."
            )
        spellings = tuple(each for each in other.spellings if name_key(each) != name_key(name))
        write.save_person(replace(other, spellings=spellings))
    if name != person.name:
        write.save_person(replace(person, name=name))
    for event in events_with(write.db, person.id):
        save_with_names(write, event, {person.id: name})


def save_with_names(write: ClubWrite, event: ClubEvent, names: Mapping[str, str]) -> None:
    """Store the event with these names for its players, and give them to its matches."""
    event = replace(event, players=tuple(replace(p, name=names.get(p.id, p.name)) for p in event.players))
    matches = load_progress(write.db, event).matches
    for table in (table for game in event.started for table in game.tables):
        if match := matches.get(table.match_id or ""):
            for side, (people, team) in enumerate(zip(table.sides, match.teams, strict=False)):
                if names.keys() & set(people) and team.players != event.names(people):
                    write.name_side(table.match_id, side, event.names(people))
    write.save(event)


def merge(write: ClubWrite, person_id: str, into_id: str) -> None:
    """Make two people one, in every event. The spelling that goes is remembered for later check-ins."""
    people = load_people(write.db)
    kept = _find(people, into_id)
    if person_id in kept.former_ids and all(person.id != person_id for person in people):
        return
    gone = _find(people, person_id)
    if gone.id == kept.id:
        raise BadOptionError("Choose two different people to merge.")
    for event in events_with(write.db, gone.id):
        save_with_names(write, as_one_person(write, event, gone.id, kept.id), {kept.id: kept.name})
    by_key = {name_key(each): each for each in (*kept.spellings, gone.name, *gone.spellings)}
    spellings = tuple(each for key, each in by_key.items() if key != name_key(kept.name))
    former_ids = dict.fromkeys((*kept.former_ids, gone.id, *gone.former_ids))
    write.forget_person(gone.id)
    write.save_person(
        replace(kept, spellings=spellings, former_ids=tuple(each for each in former_ids if each != kept.id))
    )


def as_one_person(write: ClubWrite, event: ClubEvent, gone: str, kept: str) -> ClubEvent:
    """The event with `kept` in every place of `gone`. Raises ConflictError if they must be two people."""
    if kept not in event.by_id:
        return with_ids(event, {gone: kept})
    both = f"{event.by_id[gone].name} and {event.by_id[kept].name}"
    where = f"{event.name} ({event.date}), so they cannot be one person"
    for number, game in enumerate(event.started, 1):
        if {gone, kept} <= game.seated:
            raise ConflictError(f"{both} both sat in game {number} of {where}.")
    if event.playoff and {gone, kept} <= {person for side in event.playoff.seeds for person in side}:
        raise ConflictError(f"{both} are both in the play-off of {where}.")
    # The one who has played keeps their team and their pool.
    stays, goes = (gone, kept) if event.has_played(gone) and not event.has_played(kept) else (kept, gone)
    partner = [person for person in event.with_partner(goes) if person != goes]
    if partner and (event.has_played(goes) or partner == [stays]):
        raise ConflictError(f"{both} have different places in the teams of {where}.")
    present = event.by_id[gone].present or event.by_id[kept].present
    players = (replace(each, team=None) if each.id in partner else each for each in event.players)
    event = replace(event, players=tuple(each for each in players if each.id != goes), planned=())
    event = with_ids(_with_presence(event, event.with_partner(stays), present), {gone: kept})
    return redrawn(event, write.draw)


def with_ids(event: ClubEvent, new_ids: Mapping[str, str]) -> ClubEvent:
    """The event with some people's ids replaced. Someone who then has a seat in a game has no rest in it."""

    def side(people: Side) -> Side:
        return tuple(dict.fromkeys(new_ids.get(person, person) for person in people))

    def game(old: EventGame) -> EventGame:
        tables = tuple(replace(t, sides=(side(t.sides[0]), side(t.sides[1]))) for t in old.tables)
        seated = {person for table in tables for person in table.people}
        return replace(old, tables=tables, resting=tuple(p for p in side(old.resting) if p not in seated))

    event = event.with_ids_in_choices(new_ids)
    return replace(
        event,
        players=tuple(replace(each, id=new_ids.get(each.id, each.id)) for each in event.players),
        started=tuple(map(game, event.started)),
        planned=tuple(map(game, event.planned)),
        playoff=event.playoff and replace(event.playoff, seeds=tuple(map(side, event.playoff.seeds))),
    )


def _find(people: Sequence[KnownPerson], person_id: str) -> KnownPerson:
    if found := next((person for person in people if person.id == person_id), None):
        return found
    raise NotFoundError("There is no such player. They may have been merged with another.")


def _with_presence(event: ClubEvent, people: Sequence[str], present: bool) -> ClubEvent:
    players = (replace(each, present=present) if each.id in people else each for each in event.players)
    return replace(event, players=tuple(players))


def _with_team(event: ClubEvent, people: Side, line: str) -> ClubEvent:
    """The event with these two as a team. One name is enough for a team that comes back."""
    current = set(event.with_partner(people[0]))
    if len(current) == 2 and current.issuperset(people):
        return event
    if len(people) != 2:
        raise BadOptionError(f'{line[:40]!r} is not a team. Write each team on a line, as "Ada & Bo".')
    for person in people:
        if len(team := event.with_partner(person)) > 1:
            raise ConflictError(
                f"{event.by_id[person].name} is in the team {event.side_name(team)}. "
                "Remove that team first, or add an initial if this is someone else."
            )
    team_id = new_id()
    return replace(
        event, players=tuple(replace(p, team=team_id) if p.id in people else p for p in event.players)
    )


def _without(event: ClubEvent, people: Side) -> ClubEvent:
    started = (replace(g, resting=tuple(p for p in g.resting if p not in people)) for g in event.started)
    players = (player for player in event.players if player.id not in people)
    return replace(event, players=tuple(players), started=tuple(started), planned=())
