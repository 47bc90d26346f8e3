"""Write one match from footage into a stored match, keeping whatever a person has changed there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Literal

from vision_scorer.club.event import id_from
from vision_scorer.club.footage_records import (
    AddedRound,
    AddedSetup,
    StoredCopy,
    note_change,
    places,
    save_added,
)
from vision_scorer.club.store import ClubWrite
from vision_scorer.matches.footage import MatchToAdd, RoundToAdd, colour_order, pairing, reordered
from vision_scorer.matches.loading import match_from, match_records
from vision_scorer.matches.match import Setup, StoredMatch, StoredRound
from vision_scorer.matches.match_records import round_parts, setup_parts
from vision_scorer.matches.records import changed_parts, part_of, timestamp
from vision_scorer.rules.matches import Team, score_text
from vision_scorer.rules.names import side_key


def merged_teams(added: Sequence[Team], now: Sequence[Team], new: Sequence[Team]) -> tuple[Team, ...] | None:
    """The `new` sides, with each name that a person has changed since they were `added`.

    All three are in one order. None where the person and the footage have changed a name differently.
    """
    old_keys, now_keys, new_keys = ([side_key(t.players) for t in teams] for teams in (added, now, new))
    is_kept = [own.players != old.players for old, own in zip(added, now, strict=True)]
    if new_keys != old_keys and (now_keys == old_keys or pairing(now) == pairing(new)):
        return tuple(new)
    for old, own, key in zip(old_keys, now_keys, new_keys, strict=True):
        if key != old and (own not in (old, key) or key in old_keys):
            return None
    teams = tuple(
        replace(team, players=own.players) if keep else team
        for team, own, keep in zip(new, now, is_kept, strict=True)
    )
    people = [person for team in teams for person in side_key(team.players)]
    return teams if len(set(people)) == len(people) else None


def merged_setup(stored: StoredMatch, match: MatchToAdd, added: AddedSetup | None) -> Setup:
    """The stored setup with the match's players, colours and format, but for what a person has changed.

    An event's match keeps its table's players and format.
    """
    setup = stored.setup
    is_recoloured = added and stored.has_play and setup.colours != tuple(team.colour for team in added.teams)
    colours = setup.colours if is_recoloured else match.setup.colours
    has_totals = all(each.record.result.totals for each in stored.rounds)  # which any format can pay
    if not stored.event_id and added and added.format == setup.format and has_totals:
        setup = replace(setup, format=match.setup.format)
    players = (team.players for team in (setup if stored.event_id else match.setup).teams)
    return replace(setup, teams=tuple(map(Team, colours, players)))


def round_id_of(new: RoundToAdd) -> str:
    """The id that every copy of the database gives this round."""
    return id_from(new.spans[0].content_stamp, int(new.spans[0].start_s))


def merged_round(
    match_id: str, new: RoundToAdd, copy: StoredCopy | None, counts: bool
) -> tuple[StoredRound, AddedRound]:
    """The round to store in this match, which is undone unless it `counts`, and how it was added."""
    round_id = copy.added.id if copy else round_id_of(new)
    record = new.record
    status: Literal["played", "undone"] = "played" if counts else "undone"
    added = AddedRound(match_id, round_id, new.spans, record.colours, record.corrections, status)
    merged = StoredRound(round_id, status, record)
    if copy is None:
        return merged, added
    kept = copy.now.record
    if copy.added.is_edited(copy.now):
        order = colour_order(copy.added.colours, record.colours)
        own = reordered(kept, order)
        # Where the footage has caught up with the person, its later changes apply again.
        if (own.colours, own.corrections) != (record.colours, record.corrections):
            old = reordered(
                replace(kept, colours=copy.added.colours, corrections=copy.added.corrections), order
            )
            added = replace(added, colours=old.colours, corrections=old.corrections)
        merged = replace(copy.now, status=status, record=own)
    elif record.reading and kept.reading:  # a file's new name is no change
        reading = replace(record.reading, source=kept.reading.source)
        merged = replace(merged, record=replace(record, reading=reading))
    if copy.added.is_status_changed(copy.now):
        merged = replace(merged, status=copy.now.status)
        added = replace(added, status="played" if copy.now.status == "undone" else "undone")
    return merged, added


def save_match(
    write: ClubWrite,
    match_id: str,
    setup: Setup,
    started: datetime,
    rounds: Mapping[AddedRound, StoredRound],
    added: AddedSetup,
) -> bool:
    """Give a stored match this setup, and these rounds before any others. Returns whether it changed.

    It takes the footage's date when it is first given footage.
    """
    stored = match_from(records := match_records(write.db, match_id))
    old, new = dict(setup_parts(stored.setup)), dict(setup_parts(setup))
    for each in rounds.values():
        new |= round_parts(each, ())
        old |= round_parts(before, ()) if (before := stored.find(each.id)) else {}
    own = [each.id for each in rounds.values()]
    others = [each.id for each in stored.rounds if each.status != "open" and each.id not in own]
    changes = changed_parts(old, new) | dict(places(records.values(), own + others))
    if setup.teams != stored.setup.teams:  # as a whole, so that a merge pairs no side with another copy's
        changes |= {key: part for key, part in new.items() if part_of(key) == "players" or key == "colours"}
    if not stored.has_play:
        changes["started"] = timestamp(started)
    if changes:
        records.save(changes)
        note_change(write, records)
    save_added(write.db, match_id, list(rounds), added)
    return bool(changes)


def kept_round_notes(match: MatchToAdd, rounds: Sequence[StoredRound], counts: bool) -> Iterator[str]:
    """A sentence for each round in which a person's change stands against the footage."""
    for number, (new, own) in enumerate(zip(match.rounds, rounds, strict=True), 1):
        seen, kept = new.record.result, own.record.result
        if counts and own.status == "undone":
            yield f"Round {number} was undone in the database, and stays so."
        elif (seen.totals, seen.twenties) != (kept.totals, kept.twenties):
            score = score_text(seen.totals or (), seen.twenties)
            yield f"Round {number} was changed in the database, and that stands. The footage gives {score}."
