"""What the database holds of a batch's matches before they are added: copies, deletions and look-alikes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from vision_scorer.club.footage_records import AddedRound, StoredCopy, load_added
from vision_scorer.club.loading import load_people
from vision_scorer.club.people import by_spelling
from vision_scorer.club.store import ClubWrite
from vision_scorer.matches.footage import BatchMatches, MatchToAdd, pairing, share_a_round
from vision_scorer.matches.loading import load_results
from vision_scorer.matches.match import StoredMatch
from vision_scorer.rules.matches import RoundResult, Team
from vision_scorer.rules.names import name_key, partners, side_key, similar_names

LEAST_ROUNDS_ALIKE = 2  # the same players may well repeat one round's score, but hardly a match's


class StoredFootage:
    """A batch beside the database as it is now. Later writes do not show in it.

    `matches` are the batch's, with the club's spelling of each name. By their numbers, `copies` has the
    stored copies of each of their rounds, and `sources` the stored match that each carries on.
    """

    def __init__(self, write: ClubWrite, batch: BatchMatches) -> None:
        self._batch, self._added = batch, load_added(write.db)
        self._names = {key: person.name for key, person in by_spelling(load_people(write.db)).items()}
        self.setups = self._added.setups
        self.matches = [
            replace(each, setup=replace(each.setup, teams=self.known(each.setup.teams)))
            for each in batch.matches
        ]
        in_files = (each for stamp in sorted(batch.content_stamps) for each in self._added.rounds[stamp])
        found = map(write.find_match, dict.fromkeys(each.match_id for each in in_files))
        self._stored = {stored.id: stored for stored in found if stored}
        self.copies_in: dict[str, list[StoredCopy]] = defaultdict(list)  # by the stored match's id
        for copy in self._still_stored(list(self._added.changed)):
            self.copies_in[copy.added.match_id].append(copy)
        self.copies = [
            [list(self._still_stored(self._added.rounds_at(each.spans))) for each in match.rounds]
            for match in self.matches
        ]
        self.sources = self._sources()
        others = (each for each in load_results(write.db, "true", {}).matches if each.id not in self._stored)
        self._ids_by_score = {_score_key(self.known(each.teams), each.rounds): each.id for each in others}

    def known(self, teams: Sequence[Team]) -> tuple[Team, ...]:
        """The sides, with each person whom the club knows under the name that it has for them."""
        people = ([one for name in team.players for one in partners(name)] for team in teams)
        names = (tuple(self._names.get(name_key(one), one) for one in own) for own in people)
        return tuple(map(Team, (team.colour for team in teams), names))

    def spelling_notes(self, teams: Sequence[Team]) -> Iterator[str]:
        """A sentence for each new name that is a known one but for its accents or punctuation."""
        for name in (name for team in teams for name in team.players if name_key(name) not in self._names):
            for other in similar_names(name, self._names.values())[:1]:
                yield f"{name} counts as someone other than {other}. If they are one, correct the name."

    def holders(self, number: int) -> set[str]:
        """The ids of the stored matches that have any of this match's rounds."""
        return {copy.added.match_id for copies in self.copies[number] for copy in copies}

    def is_renamed(self, number: int, match_id: str) -> bool:
        """Whether a match has other players than the footage gave a stored one."""
        return pairing(self.known(self.setups[match_id].teams)) != pairing(self.matches[number].setup.teams)

    def is_from_this_folder(self, match_id: str) -> bool:
        return self.setups[match_id].folder_digest == self._batch.folder_digest

    def has_other_files(self, stored: StoredMatch) -> bool:
        """Whether a stored match has a round from a file that is not in the batch."""
        rounds = (each for each in self._added.changed if each.match_id == stored.id and stored.find(each.id))
        return any(span.content_stamp not in self._batch.content_stamps for e in rounds for span in e.spans)

    def reason_to_refuse(self, number: int) -> str | None:
        """Why adding a match would undo a deletion or better results, if it would."""
        for each, copies in zip(self.matches[number].rounds, self.copies[number], strict=True):
            if not copies and any(own.status != "removed" for own in self._added.rounds_at(each.spans)):
                return "It was added before, and has since been deleted or damaged."
        for match_id in sorted(self.holders(number)):
            corrected = self.setups[match_id].corrected if not self.is_from_this_folder(match_id) else ()
            if not all(share_a_round([span], self._batch.corrected) for span in corrected):
                return "It is stored already, with corrections that these results lack."
            if self.has_other_files(self._stored[match_id]):
                return "It is stored already, with rounds from a file that these results lack."
        return None

    def lookalike(self, match: MatchToAdd) -> str | None:
        """The id of a stored match, not from these files, with the same players and totals in every round."""
        key = _score_key(match.setup.teams, [each.record.result for each in match.rounds])
        return self._ids_by_score.get(key) if len(match.rounds) >= LEAST_ROUNDS_ALIKE else None

    def _still_stored(self, rounds: Sequence[AddedRound]) -> Iterator[StoredCopy]:
        for each in rounds:
            if (stored := self._stored.get(each.match_id)) and (now := stored.find(each.id)):
                yield StoredCopy(each, now)

    def _sources(self) -> dict[int, StoredMatch]:
        """A stored match that has been split goes with the part that has its names, then most of its rounds.

        Of several that have been joined, an event's goes before an ordinary one.
        """
        claims: dict[str, list[tuple[bool, int, int]]] = defaultdict(list)
        for number, match in enumerate(self.matches):
            shared = Counter(copy.added.match_id for copies in self.copies[number] for copy in copies)
            for match_id, count in shared.items():
                if len(self.setups[match_id].teams) == len(match.setup.teams) and not match.problem:
                    claims[match_id].append((self.is_renamed(number, match_id), -count, number))
        sources: dict[int, StoredMatch] = {}
        for match_id, own in claims.items():
            number, stored = min(own)[-1], self._stored[match_id]
            if number not in sources or (stored.event_id and not sources[number].event_id):
                sources[number] = stored
        return sources


def _score_key(teams: Sequence[Team], results: Sequence[RoundResult]) -> object:
    """Equal for the same sides, in any order, with the same totals in every round."""
    totals = [each.totals or (0,) * len(teams) for each in results]
    by_side = (tuple(each[side] for each in totals) for side in range(len(teams)))
    return frozenset(zip((side_key(team.players) for team in teams), by_side, strict=True))
