"""What was last added to each match from footage, as a set of records of the kind `footage` with its id.

It tells a person's change from the footage's own, and it outlasts the match, so that a deletion holds.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from vision_scorer.club.store import ClubWrite
from vision_scorer.inputs.result_json import from_fields
from vision_scorer.matches.errors import DamagedMatchError
from vision_scorer.matches.footage import FileSpan, share_a_round
from vision_scorer.matches.loading import checking, event_of, match_records
from vision_scorer.matches.match import StoredRound
from vision_scorer.matches.match_records import round_parts
from vision_scorer.matches.record_sets import set_numbers
from vision_scorer.matches.records import Connection, Parts, RecordSet, to_json
from vision_scorer.matches.round import Corrections
from vision_scorer.matches.store import reload
from vision_scorer.rules.formats import Format
from vision_scorer.rules.matches import Team


@dataclass(frozen=True)
class AddedSetup:
    """A match's sides and format as the footage gave them, and the corrections that its results had."""

    teams: tuple[Team, ...]
    format: Format
    folder_digest: str
    corrected: tuple[FileSpan, ...]


@dataclass(frozen=True)
class AddedRound:
    """A stored round's place in the footage, and all that people can change in it, as it was added."""

    match_id: str
    id: str
    spans: tuple[FileSpan, ...]
    colours: tuple[str, ...]
    corrections: Corrections
    status: Literal["played", "undone", "removed"]  # as the footage left it. A merge may undo a removal

    def is_edited(self, stored: StoredRound) -> bool:
        """Whether a person has changed the round's colours, its tally or its answers."""
        as_added = replace(stored.record, colours=self.colours, corrections=self.corrections)
        return round_parts(replace(stored, record=as_added), ()) != round_parts(stored, ())

    def is_status_changed(self, stored: StoredRound) -> bool:
        """Whether a person has undone the round, or put it back."""
        return (stored.status == "undone") != (self.status == "undone")

    def is_changed(self, stored: StoredRound) -> bool:
        return self.is_edited(stored) or self.is_status_changed(stored)


@dataclass(frozen=True)
class StoredCopy:
    """A round of footage as it was added, and as it is stored now."""

    added: AddedRound
    now: StoredRound


@dataclass
class AddedFootage:
    """All that has been added: `setups` by a match's id, and `rounds` by a file's content stamp."""

    setups: dict[str, AddedSetup] = field(default_factory=dict)
    rounds: dict[str, list[AddedRound]] = field(default_factory=lambda: defaultdict(list))
    changed: dict[AddedRound, str] = field(default_factory=dict)  # when each was last written, in UTC

    def rounds_at(self, spans: Sequence[FileSpan]) -> list[AddedRound]:
        """Those that were added from this place, the latest first."""
        in_files = (each for span in spans for each in self.rounds.get(span.content_stamp, ()))
        found = {each for each in in_files if share_a_round(each.spans, spans)}
        return sorted(found, key=lambda each: (self.changed[each], each.match_id, each.id), reverse=True)


def footage_from(records: RecordSet) -> tuple[AddedSetup, dict[AddedRound, str]]:
    """A set's setup, and its rounds with when each was written. Raises ValueError or LookupError."""
    latest = {key: own[-1] for key, own in records.by_key().items()}
    setup = from_fields(AddedSetup, json.loads(latest.pop("setup").value or ""))
    return setup, {from_fields(AddedRound, json.loads(e.value or "")): e.changed for e in latest.values()}


def load_added(db: Connection) -> AddedFootage:
    """What has been added to any match, deleted or not. Damaged sets are left out."""
    added = AddedFootage()
    for match_id in set_numbers(db, "footage", order="id"):
        with suppress(DamagedMatchError), checking(match_id, "its footage"):
            added.setups[match_id], changed = footage_from(RecordSet.load(db, "footage", match_id))
            added.changed |= changed
            for each in changed:
                for stamp in {span.content_stamp for span in each.spans}:
                    added.rounds[stamp].append(each)
    return added


def save_added(db: Connection, match_id: str, rounds: Sequence[AddedRound], setup: AddedSetup | None) -> None:
    """Store those of a match's rounds that differ, and its setup if one is given."""
    records = RecordSet.load(db, "footage", match_id)
    parts: Parts = {f"round:{each.id}": each for each in rounds} | ({"setup": setup} if setup else {})
    values = records.values()
    if changes := {key: part for key, part in parts.items() if to_json(part) != values.get(key)}:
        records.save(changes)


def places(values: Parts, round_ids: Sequence[str]) -> Parts:
    """The records that must change, among a match's `values`, to put just these rounds in this order."""
    wanted = {f"place:{number}": [each] for number, each in enumerate(round_ids, 1)}
    gone = {key: None for key in values if key.startswith("place:") and key not in wanted}
    return gone | {key: place for key, place in wanted.items() if to_json(place) != values.get(key)}


def withdraw(write: ClubWrite, added: AddedRound, is_moved: bool = False) -> bool:
    """Take a round out of its match, and return whether it counted there.

    A round that a person has changed is only undone, unless it `is_moved` elsewhere with that change.
    """
    stored = write.find_match(added.match_id)
    if not (stored and (round_ := stored.find(added.id))):
        return False
    records = match_records(write.db, stored.id)
    others = [each.id for each in stored.rounds if each.status != "open" and each.id != added.id]
    if added.is_changed(round_) and not is_moved:
        if added.is_status_changed(round_) or round_.status == "undone":
            return False
        records.save({f"{added.id}/status": "undone"})
        added = replace(added, status="undone")
    else:
        values = records.values()
        own = (key for key in values if key.startswith(f"{added.id}/"))
        records.save({**dict.fromkeys(own), **places(values, others)})
        added = replace(added, status="removed")
    save_added(write.db, stored.id, [added], None)
    note_change(write, records)
    return round_.status == "played"


def note_change(write: ClubWrite, match: RecordSet) -> None:
    """Remember the result of a match that has been written, and have its screens and its event's told."""
    stored = write.matches[match.id] = reload(match)
    if stored.event_id:
        write.event_ids[stored.event_id] = None


def delete_emptied(write: ClubWrite) -> None:
    """Delete each match that this write has left with no round, unless it is an event's."""
    for stored in list(write.matches.values()):
        if (
            not stored.event_id
            and stored.rounds == (stored.open_round,)
            and stored.open_round.record.is_blank
        ):
            del write.matches[stored.id]
            write.delete_match(stored.id)


def settle_footage(write: ClubWrite) -> None:
    """After a merge, keep each round in one match: an event's, or else the one that it last went into."""
    added = load_added(write.db)

    def rank(each: AddedRound) -> tuple[bool, bool]:
        return each.status != "played", not event_of(write.db, each.match_id)

    def is_stored(each: AddedRound) -> bool:
        stored = write.find_match(each.match_id)
        return bool(stored and stored.find(each.id))

    for copies in _doubled(added):
        for each in sorted(filter(is_stored, copies), key=rank)[1:]:
            withdraw(write, each)
    delete_emptied(write)


def _doubled(added: AddedFootage) -> Iterator[tuple[AddedRound, ...]]:
    """Each round that has been added more than once, as its copies, the latest first."""
    groups = dict.fromkeys(tuple(added.rounds_at(each.spans)) for each in added.changed)
    return (copies for copies in groups if copies[1:])
