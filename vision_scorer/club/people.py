"""Checking people in and out, and renaming and merging them across events."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from vision_scorer.club.bodies import MAX_PLAYERS
from vision_scorer.club.event import ClubEvent, EventGame, EventPlayer, KnownPerson, Side
from vision_scorer.club.loading import events_with, load_people, load_progress
from vision_scorer.club.planning import redrawn
from vision_scorer.club.store import ClubWrite, new_id
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.name_lists import as_team, parse_names
from vision_scorer.matches.errors import ConflictError, NotFoundError
from vision_scorer.rules.names import PARTNER_SEPARATOR, check_names, clean_name, name_key, partners


def by_spelling(people: Sequence[KnownPerson]) -> dict[str, KnownPerson]:
    """Each person under the `name_key` of their name and of the spellings that were merged into it."""
    spellings = {name_key(spelling): person for person in people for spelling in person.spellings}
    return spellings | {name_key(person.name): person for person in people}


def check_count(players: int) -> None:
    if players > MAX_PLAYERS:
        raise BadOptionError(
            f"An event holds up to {MAX_PLAYERS} players, so nobody was checked in. Split it in two."
        )


def person_name(text: str) -> str:
    """One person's name as it is stored. Raises BadOptionError."""
    name = clean_name(text)
    check_names([(name,)])
    if partners(name) != (name,):
        raise BadOptionError('"&" stands between partners, so it cannot be in one person\'s name.')
    return name


def lines_to_check_in(names: str | list[str], teams: bool) -> list[str]:
    """A clean name for each person or team, from a plain list. It needs no database, and so no lock.

    Raises BadOptionError for a list that is in doubt or past a limit.
    """
    given = parse_names(names, teams=teams) if isinstance(names, str) else names
    check_count(len(given))
    lines = [as_team(line) if teams else line for line in map(clean_name, given) if line]
    listed: set[str] = set()
    for name in (name for line in lines for name in partners(line) or ("",)):
        if name_key(person_name(name)) in listed:
            raise BadOptionError(f"{name} is listed twice. If they are two people, add an initial.")
        listed.add(name_key(name))
        check_count(len(listed))
    return lines


def check_in(write: ClubWrite, event: ClubEvent, lines: Sequence[str]) -> ClubEvent:
    """The event with the people of `lines_to_check_in` present. A name not yet known is remembered."""
    if not lines:
        raise BadOptionError("There is no name to check in. Type one on each line.")
    known = by_spelling(load_people(write.db))
    for player in event.players:  # whose row among the people may be damaged
        known.setdefault(name_key(player.name), KnownPerson(player.id, player.name, write.timestamp))
    players = dict(event.by_id)
    entrant_of = {person: entrant for entrant in event.entrants for person in entrant}
    for line in lines:
        people = [
            known.setdefault(name_key(n), KnownPerson(new_id(), n, write.timestamp)) for n in partners(line)
        ]
        for person in people:
            write.save_person(person)
            players.setdefault(person.id, EventPlayer(person.id, person.name))
        ids = tuple(dict.fromkeys(person.id for person in people))
        # One name is enough for a team that comes back.
        if event.settings.play == "teams" and not set(ids) <= set(entrant_of.get(ids[0], ())):
            _check_new_team(line, ids, entrant_of, players)
            team = new_id()
            players |= {one: replace(players[one], team=team) for one in ids}
            entrant_of |= dict.fromkeys(ids, ids)
        players |= {
            one: replace(players[one], present=True) for key in ids for one in entrant_of.get(key, [key])
        }
    check_count(len(players))
    changed = replace(event, players=tuple(players.values()))
    return event if changed.players == event.players else redrawn(changed, write.draw)


def paper_games(event: ClubEvent) -> tuple[EventGame, ...]:
    """The planned games of a schedule that was made elsewhere, which no change of players draws again."""
    return event.planned if event.settings.pairing == "given" else ()


def set_presence(write: ClubWrite, event: ClubEvent, person_id: str, present: bool) -> ClubEvent:
    """Someone who leaves keeps their seat in the game in play, which can be forfeited or carded."""
    changed = _with_presence(event, event.with_partner(person_id), present)
    return event if changed == event else redrawn(changed, write.draw)


def rename(write: ClubWrite, person_id: str, name: str) -> None:
    """Give someone a new name, from `person_name`, in every event and in those events' matches."""
    people = load_people(write.db)
    person = _find(people, person_id)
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
    if any({gone, kept} <= game.seated for game in paper_games(event)):
        raise ConflictError(f"{both} both have a seat in one game of {where}.")
    present = event.by_id[gone].present or event.by_id[kept].present
    players = (replace(each, team=None) if each.id in partner else each for each in event.players)
    event = replace(
        event, players=tuple(each for each in players if each.id != goes), planned=paper_games(event)
    )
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


def _check_new_team(
    line: str, people: Side, team_of: Mapping[str, Side], players: Mapping[str, EventPlayer]
) -> None:
    if len(people) != 2:
        raise BadOptionError(f'{line[:40]!r} is not a team. Write each team on a line, as "Ada & Bo".')
    for person in (person for person in people if person in team_of):
        team = PARTNER_SEPARATOR.join(players[one].name for one in team_of[person])
        raise ConflictError(
            f"{players[person].name} is in the team {team}. "
            "Replace the partner in that team, or add an initial if this is someone else."
        )
