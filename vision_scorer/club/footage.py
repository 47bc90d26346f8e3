"""Add a batch's matches to the database or to an event. Adding them twice does no more than once."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from vision_scorer.club import footage_tables as tables
from vision_scorer.club import footage_updates as updates
from vision_scorer.club.event import id_from
from vision_scorer.club.footage_copies import StoredFootage
from vision_scorer.club.footage_records import AddedRound, AddedSetup, StoredCopy, delete_emptied, withdraw
from vision_scorer.club.footage_tables import GameTable, NoTableError
from vision_scorer.club.loading import find_event, load_event, load_progress
from vision_scorer.club.store import ClubWrite
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.footage import BatchMatches, FileSpan, MatchToAdd, colour_order, pairing
from vision_scorer.matches.loading import load_match
from vision_scorer.matches.match import StoredMatch
from vision_scorer.matches.record_sets import set_numbers
from vision_scorer.rules.matches import Team
from vision_scorer.system.plurals import counted

Outcome = Literal["added", "updated", "unchanged", "left_out"]

_SENTENCES: dict[Outcome, str] = {
    "added": "Added {}.",
    "updated": "Brought {} up to date.",
    "unchanged": "Already had {}.",
    "left_out": "Left out {}.",
}


class LeftOutError(ConflictError):
    """One match cannot be added. Its message says what to do, and the other matches go on."""


@dataclass
class MatchOutcome:
    """What became of one match of the batch. `id` is the stored match's, and `event` its event's."""

    label: str
    sides: list[str]
    outcome: Outcome = "left_out"
    id: str | None = None
    event: str | None = None
    game: int | None = None
    table: int | None = None
    notes: list[str] = field(default_factory=list)  # why it was left out, or what to check


@dataclass(frozen=True)
class FootageReport:
    """`withdrawn` has the ids of the stored matches that lost rounds which the results no longer count."""

    matches: list[MatchOutcome]
    withdrawn: list[str]
    message: str


class FootageImport:
    """One import, within one transaction. Matches go by their numbers in the batch.

    Those whose labels are in `anyway` go in even if they were deleted, or seem to be stored already.
    """

    def __init__(
        self, write: ClubWrite, batch: BatchMatches, event_id: str | None, anyway: Sequence[str]
    ) -> None:
        self._write, self._batch, self._event_id, self._anyway = write, batch, event_id, anyway
        self._before = StoredFootage(write, batch)
        self._outcomes = [
            MatchOutcome(each.label, [team.name for team in each.setup.teams])
            for each in self._before.matches
        ]
        self._written: set[str] = set()  # the ids of the stored matches that have been given their rounds
        self._spared: set[str] = set()  # and of those that must stay as they are
        self._taken: set[AddedRound] = set()  # the stored rounds that have been dealt with
        self._labels: dict[str, dict[FileSpan, str]] = defaultdict(dict)  # of the rounds so far, by stamp

    def run(self) -> FootageReport:
        """Raises NotFoundError for the event, and BadOptionError for a label that no match has."""
        if self._event_id:
            load_event(self._write.db, self._event_id)
        if unknown := set(self._anyway) - {each.label for each in self._outcomes}:
            raise BadOptionError(f"No match in these results is labelled {min(unknown)[:80]!r}.")
        waiting = list(range(len(self._outcomes)))
        # A match may start the game, or decide the seats, that an earlier one in the batch is waiting for.
        while (left := [each for each in waiting if not self._try(each, may_wait=True)]) != waiting:
            waiting = left
        for number in waiting:
            self._try(number, may_wait=False)
        withdrawn = []
        for match_id, copies in self._before.copies_in.items():
            rest = [each.added for each in copies if each.added not in self._taken]
            if self._loses_other_rounds(match_id):
                withdrawn += [match_id for each in rest if withdraw(self._write, each)]
        delete_emptied(self._write)
        for outcome in self._outcomes:
            outcome.notes += _state_notes(load_match(self._write.db, outcome.id)) if outcome.id else ()
        return FootageReport(self._outcomes, list(dict.fromkeys(withdrawn)), self._message(len(withdrawn)))

    def _loses_other_rounds(self, match_id: str) -> bool:
        """Whether a stored match is to keep only those of its footage's rounds that this import gives it."""
        is_in_batch = bool(self._before.copies_in.get(match_id)) and match_id not in self._spared
        return match_id in self._written or (is_in_batch and self._before.is_from_this_folder(match_id))

    def _message(self, withdrawn: int) -> str:
        counts, db = Counter(each.outcome for each in self._outcomes), self._write.db
        sentences = [
            text.format(counted(counts[key], "match")) for key, text in _SENTENCES.items() if counts[key]
        ]
        if withdrawn:
            sentences.append(f"Took back {counted(withdrawn, 'round')} that can no longer count.")
        for event_id in self._write.event_ids:
            for each in load_progress(db, load_event(db, event_id)).unsettled[:1]:
                sentences.append(f"{each.text} Settle that with 'crokinole event ruling'.")
        return " ".join(sentences) or "These results hold no match."

    def _try(self, number: int, may_wait: bool) -> bool:
        """Add a match or leave it out. False, with nothing done, if it `may_wait` for a table and must."""
        self._outcomes[number].notes.clear()
        try:
            self._add(number, may_wait)
        except LeftOutError as error:
            self._outcomes[number].notes = [error.message]
        except NoTableError:
            return False
        return True

    def _add(self, number: int, may_wait: bool) -> None:
        """Raises LeftOutError, or NoTableError if it `may_wait`, with nothing written."""
        self._check(number)
        outcome, source = self._outcomes[number], self._before.sources.get(number)
        match, as_added = self._with_stored_names(number)
        if seat := self._seat(number, match, may_wait):
            match, as_added = match.with_sides(seat.order), tuple(as_added[side] for side in seat.order)
        twin = None if source or match.label in self._anyway else self._before.lookalike(match)
        if twin and twin != (seat and seat.table.match_id):
            raise _unless_forced(match, f"Match {twin} has the same players, and every round's score.")
        if seat:
            outcome.event, outcome.game, outcome.table = seat.event.id, seat.game, seat.table.number
            outcome.id = tables.table_match_id(self._write, seat)
            if seat.game > len(seat.event.started):
                outcome.notes.append(f"Game {seat.game} has been started for it.")
        else:
            outcome.id = source.id if source and not source.event_id else self._new_match(match)
        added = AddedSetup(as_added, match.setup.format, self._batch.folder_digest, match.corrected)
        has_changed = self._store(number, match, load_match(self._write.db, outcome.id), added, seat)
        outcome.outcome = ("updated" if has_changed else "unchanged") if source else "added"
        outcome.notes += () if source else self._before.spelling_notes(match.setup.teams)

    def _check(self, number: int) -> None:
        """Raise LeftOutError for a match that is in doubt or in the batch twice, or that must not return."""
        match = self._before.matches[number]
        for span in match.spans:
            for other, label in self._labels[span.content_stamp].items():
                if span.is_same_round(other):
                    raise LeftOutError(f"It is the same footage as {label}.")
        if match.label not in self._anyway and (reason := self._before.reason_to_refuse(number)):
            self._spared |= self._before.holders(number)
            raise _unless_forced(match, reason)
        if match.problem:
            is_elsewhere = not all(map(self._before.is_from_this_folder, self._before.holders(number)))
            raise LeftOutError("It was added before, from other results. " * is_elsewhere + match.problem)

    def _with_stored_names(self, number: int) -> tuple[MatchToAdd, tuple[Team, ...]]:
        """A match in its source's order of sides, with the names changed there; and its own sides."""
        before, match = self._before, self._before.matches[number]
        if not (source := before.sources.get(number)):
            return match, match.setup.teams
        added, now = before.known(before.setups[source.id].teams), before.known(source.setup.teams)
        match = match.with_sides(colour_order(match.setup.colours, [team.colour for team in added]))
        as_added = match.setup.teams
        if not (teams := updates.merged_teams(added, now, as_added)):
            names = " v ".join(f"{team.name} ({team.colour})" for team in as_added)
            note = f"The names were changed in the database, and stand. The footage has {names}."
            self._outcomes[number].notes.append(note)
            teams, as_added = tuple(map(Team, match.setup.colours, (each.players for each in now))), added
        return replace(match, setup=replace(match.setup, teams=teams)), as_added

    def _seat(self, number: int, match: MatchToAdd, may_wait: bool) -> GameTable | None:
        """The table that has the match or is to have it. None for an ordinary match. Raises as `_add`."""
        source, notes = self._before.sources.get(number), self._outcomes[number].notes
        scheduled = match.event_id if match.event_id and find_event(self._write.db, match.event_id) else None
        if not (event_id := (source and source.event_id) or self._event_id or scheduled):
            return None
        if self._event_id not in (None, event_id):
            notes.append("It is in another event, and stays there.")
        try:
            if source and not source.event_id and self._has_play_by_hand(source):
                raise NoTableError("A round or an ending was entered by hand. Give its table a card.")
            game = match.game if match.event_id in (None, event_id) else None
            seat = self._table(number, replace(match, game=game), event_id)
            tables.check_length(seat, match)
        except NoTableError as error:
            if may_wait:
                raise
            if (self._event_id or scheduled) and (not source or source.event_id):
                raise LeftOutError(error.message) from None
            notes.append(f"It counts outside the event. {error.message}")
            return None
        return seat

    def _table(self, number: int, match: MatchToAdd, event_id: str) -> GameTable:
        source, matches = self._before.sources.get(number), self._before.matches
        own = replace(source.match, teams=self._before.known(source.setup.teams)) if source else None
        found = list(tables.tables_of(self._write, event_id, match.setup.teams, own))
        taken = {each.table.match_id for each in found if self._has_other_footage(each, number)}
        for each in found:
            if source and source.id == each.table.match_id not in taken and match.game in (None, each.game):
                return each
        sides = pairing(matches[number].setup.teams)
        meetings = [
            other
            for other, each in enumerate(matches)
            if other == number or (pairing(each.setup.teams) == sides and not self._is_in_event(other))
        ]
        return tables.choose_table(found, match, taken, meetings.index(number), len(meetings))

    def _is_in_event(self, number: int) -> bool:
        source = self._before.sources.get(number)
        return bool(self._outcomes[number].event or (source and source.event_id))

    def _has_other_footage(self, seat: GameTable, number: int) -> bool:
        """Whether a table's match has another match's footage, which is to stay there."""
        before, stored = self._before, self._write.find_match(seat.table.match_id)
        if stored is None:
            return False
        if stored.id in self._written:
            return True
        for other, source in before.sources.items():
            if source.id == stored.id:
                return other != number and not before.is_renamed(other, stored.id)
        is_kept = bool(before.copies_in.get(stored.id)) and not self._loses_other_rounds(stored.id)
        return is_kept or before.has_other_files(stored)

    def _has_play_by_hand(self, stored: StoredMatch) -> bool:
        return bool(stored.setup.ending or self._rounds_by_hand(stored))

    def _rounds_by_hand(self, stored: StoredMatch) -> int:
        """How many rounds of a match, before it is given its footage, were scored in another way."""
        filmed = {copy.now.id for copy in self._before.copies_in.get(stored.id, ())}
        return sum(each.id not in filmed for each in stored.played) + (not stored.open_round.record.is_blank)

    def _new_match(self, match: MatchToAdd) -> str:
        """Start an ordinary match, with an id that every copy of the database gives it."""
        match_id, in_use = id_from(updates.round_id_of(match.rounds[0])), set_numbers(self._write.db, "match")
        while match_id in in_use:
            match_id = id_from(match_id)
        self._write.start_match(match_id, match.setup)
        return match_id

    def _store(
        self, number: int, match: MatchToAdd, stored: StoredMatch, added: AddedSetup, seat: GameTable | None
    ) -> bool:
        """Give a stored match its footage, and return whether that changed it.

        A table's match that was scored at the table keeps its score, and gets the rounds as undone ones.
        """
        outcome, by_hand = self._outcomes[number], self._rounds_by_hand(stored)
        has_footage = any(each.now.status == "played" for each in self._before.copies_in.get(stored.id, ()))
        counts = not seat or not by_hand or has_footage
        setup = (
            updates.merged_setup(stored, match, self._before.setups.get(stored.id))
            if counts
            else stored.setup
        )
        rounds = {}
        for new, copies in zip(match.rounds, self._before.copies[number], strict=True):
            copy = self._take(
                [each for each in copies if len(each.added.colours) == len(setup.teams)], stored.id
            )
            round_, own = updates.merged_round(stored.id, new, copy, counts)
            rounds[own] = round_
        has_changed = updates.save_match(self._write, stored.id, setup, match.started, rounds, added)
        self._written.add(stored.id)
        for span in match.spans:
            self._labels[span.content_stamp][span] = match.label
        outcome.sides = [team.name for team in setup.teams]
        outcome.notes += updates.kept_round_notes(match, list(rounds.values()), counts)
        if seat:
            outcome.notes += tables.differences(seat, match, None if counts else stored.match)
        if not counts:
            outcome.notes.append("It was scored at the table, so the footage's rounds are kept as undone.")
        elif by_hand:
            outcome.notes.append(f"It also has {counted(by_hand, 'round')} entered by hand, after these.")
        return has_changed

    def _take(self, copies: Sequence[StoredCopy], match_id: str) -> StoredCopy | None:
        """The copy that a round carries on from: one that a person changed, if any. The others go."""
        free = [each for each in copies if each.added not in self._taken]
        free.sort(key=lambda each: (not each.added.is_changed(each.now), each.added.match_id != match_id))
        for each in free:
            self._taken.add(each.added)
            if (each.added.match_id, each.added.id) != (match_id, free[0].added.id):
                withdraw(self._write, each.added, is_moved=True)
        return free[0] if free else None


def _unless_forced(match: MatchToAdd, reason: str) -> LeftOutError:
    return LeftOutError(f"{reason} To add it all the same, repeat this with --anyway {match.label!r}.")


def _state_notes(stored: StoredMatch) -> Iterator[str]:
    """Why a match is not in the standings, if it is not."""
    if stored.card:
        return
    if waiting := sum(each.result.waiting for each in stored.state.rounds):
        yield (
            f"It is not in the standings while a doubt is open in {counted(waiting, 'round')}. "
            "Answer with 'crokinole review', and add it again."
        )
    elif not stored.state.finished:
        yield (
            "It is unfinished, so it is not in the standings. Add its other rounds with 'crokinole review', "
            "or end it on its page."
        )
