"""A batch's matches as one list of steps: each round, and each place where a match starts or may start."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from vision_scorer.batch.corrections_file import SavedCorrection, corrections_at
from vision_scorer.desk.schemas import AnswerAction
from vision_scorer.matches.archive import FootageMatch, FootageRound, MatchQuestion

DIGEST_LENGTH = 16


def digest(*parts: object) -> str:
    """A short name for these values, which is the same in every run."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:DIGEST_LENGTH]


@dataclass(frozen=True)
class ReviewStep:
    """One thing that a person can answer. A `match` or a `start` is at its first round, if it has one.

    Its `id` follows from its place in the footage, so that it outlasts any other answer.
    """

    id: str
    kind: Literal["round", "match", "start"]
    match: FootageMatch
    round: FootageRound | None
    before: FootageRound | None  # the round before it in the whole list
    after: FootageRound | None
    saved: tuple[SavedCorrection, ...]  # its answers so far
    questions: tuple[MatchQuestion, ...] = ()

    @property
    def is_open(self) -> bool:
        if self.kind == "round" and self.round:
            return self.round.in_doubt or self.round.export_status == "twenties_unknown"
        return bool(self.questions)

    @property
    def asks_about_start(self) -> bool:
        return any(each.kind == "start" for each in self.questions)

    @property
    def label(self) -> str:
        """The title that a person gave its match, if any."""
        return next((each.label for each in reversed(self.saved) if each.label), "")

    @property
    def naming_round(self) -> FootageRound | None:
        """The round to which its match's names are tied: if possible, one that was seen and counts."""
        return min(
            self.match.listed,
            key=lambda each: (not each.fits_match, each.status != "played", each.action == "add"),
            default=None,
        )

    @property
    def version(self) -> str:
        """Changes with whatever an answer to it rests on."""
        if self.kind == "round" and self.round:
            result = self.round.record.result
            return digest(self.saved, self.round.scorer_totals, result.totals, result.twenties)
        return digest(self.saved, self.match.setup.teams, self.questions)

    @property
    def actions(self) -> list[AnswerAction]:
        if self.round is None:
            return []
        is_round, is_asked = self.kind == "round", self.asks_about_start
        is_first = self.round is self.match.listed[0]
        possible: dict[AnswerAction, object] = {
            "accept": is_round and self.round.record.reading,
            "correct": is_round,
            "discard": is_round and self.round.action != "discard",
            "reset": self.saved,
            "split": not is_first or is_asked,
            "join": not is_round and self.before,
            "name": self.kind == "match" and self.match.label,
        }
        return [action for action, is_possible in possible.items() if is_possible]


def review_steps(matches: Sequence[FootageMatch], saved: Sequence[SavedCorrection]) -> Iterator[ReviewStep]:
    """The steps of matches that were made with the `saved` corrections, in order."""
    rounds = [None, *(each for match in matches for each in match.listed), None]
    before = {later.id: earlier for earlier, later in pairwise(rounds) if later}
    after = {earlier.id: later for earlier, later in pairwise(rounds) if earlier}
    places: Counter[object] = Counter()  # people may add two rounds at one time
    for match in matches:
        if not match.listed and match.label:
            yield ReviewStep(digest(match.label), "match", match, None, None, None, ())
        for round_ in match.listed:
            span = round_.spans[0]
            places[place := (span.file, span.start_s, span.number is None)] += 1
            around = match, round_, before[round_.id], after[round_.id]
            start_id, answers = digest("start", place, places[place]), corrections_at(saved, round_, "start")
            asked = [each for each in match.questions if (each.kind, each.round_id) == ("start", round_.id)]
            if round_ is match.listed[0]:
                answers += [item for each in match.listed for item in corrections_at(saved, each, "names")]
                asked += [each for each in match.questions if each.kind != "start"]
                yield ReviewStep(start_id, "match", *around, tuple(answers), tuple(asked))
            elif asked or answers:
                yield ReviewStep(start_id, "start", *around, tuple(answers), tuple(asked))
            own = corrections_at(saved, round_, "score")
            yield ReviewStep(digest(place, places[place]), "round", *around, tuple(own))
