"""The statistics that players quote, for any rounds: one, a match's, or a whole archive's."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from vision_scorer.results import PlayerStatistics, Rate, Shot
from vision_scorer.rules.matches import Team, round_winner
from vision_scorer.rules.names import side_key
from vision_scorer.rules.round_facts import RoundFacts
from vision_scorer.rules.seats import shooters

# Each rate of PlayerStatistics, in the order shown, with its name for people.
RATE_LABELS = {
    "open_twenties": "Open 20s",
    "other_twenties": "Other 20s",
    "take_outs": "Take-outs",
    "doubles": "Doubles",
    "fouls": "Fouls",
    "twenties_given": "20s given away",
    "rounds_won": "Rounds won",
    "hammer_wins": "Hammer wins",
    "steals": "Steals",
    "perfect_rounds": "Perfect rounds",
    "points_per_round": "Points per round",
}

_Answers = Iterator[tuple[str, int]]  # a rate that gains one case, and what its count gains


@dataclass(frozen=True)
class CreditedShot:
    """A shot with who took it, and the 20s that it added after corrections.

    Where its own 20 was taken back, or may have been, where the `shot` came to rest is unknown.
    """

    shot: Shot
    side: int
    shooter: str | None  # None when only the side is known
    own_twenty: bool | None
    gave_twenty: bool | None


@dataclass
class _Counts:
    name: str
    is_pair: bool
    shots: int = 0
    hits: Counter[str] = field(default_factory=Counter)
    cases: Counter[str] = field(default_factory=Counter)

    def add(self, answers: Iterable[tuple[str, int]]) -> None:
        for rate, hit in answers:
            self.hits[rate] += hit
            self.cases[rate] += 1


def statistics(matches: Iterable[Sequence[RoundFacts]]) -> list[PlayerStatistics]:
    """Each player's and each pair's record over these matches, in order of first appearance.

    A match is its rounds in order from the first. Two spellings of one name are one player.
    """
    table: dict[tuple[str, ...], _Counts] = {}
    for match in matches:
        for played, shots in zip(match, credited_shots(match), strict=True):
            _count_round(table, played, shots)
    return _rows(table)


def round_statistics(played: RoundFacts, shots: Sequence[CreditedShot]) -> list[PlayerStatistics]:
    """The records of one round, given its `credited_shots`."""
    table: dict[tuple[str, ...], _Counts] = {}
    _count_round(table, played, shots)
    return _rows(table)


def player_statistics(matches: Iterable[Sequence[RoundFacts]], name: str) -> PlayerStatistics | None:
    """One player's or one pair's record, or None if they played in none of these matches."""
    return next((row for row in statistics(matches) if side_key([row.name]) == side_key([name])), None)


def rate_text(row: PlayerStatistics, name: str) -> str:
    """The rate of this name as people read it, such as `11 of 19 (58%)`. It is empty if nothing is known."""
    rate: Rate = getattr(row, name)
    if rate.value is None:
        return ""
    if name == "points_per_round":
        return f"{rate.value:.1f} ({rate.count} in {rate.of})"
    return f"{rate} ({rate.value:.0%})"


def credited_shots(match: Sequence[RoundFacts]) -> Iterator[list[CreditedShot]]:
    """The shots of each round of a match. One in a colour that is no side's is left out."""
    for played, names in zip(match, shooters(match), strict=True):
        seen = [_seen_twenties(played, side) for side in range(len(played.teams))]
        twenties = [_twenties(played, side, own) for side, own in enumerate(seen)]
        credited = []
        for index, (shot, name) in enumerate(zip(played.shots, names, strict=True)):
            if (side := played.sides_of.get(shot.player)) is not None:
                others = [each[index] for other, each in enumerate(twenties) if other != side]
                gave = True if True in others else None if None in others else False
                own = twenties[side][index]
                is_lowered = seen[side].count(True) > played.result.twenties[side]
                if is_lowered and seen[side][index] and not own and shot.rests_in == "hole":
                    shot = replace(shot, rests_in=None, rest_mm=None)
                credited.append(CreditedShot(shot, side, name, own, gave))
        yield credited


def _seen_twenties(played: RoundFacts, side: int) -> list[bool | None]:
    """Whether the camera saw each shot add a 20 to this side."""
    return [
        None if shot.sank is None else any(played.sides_of.get(colour) == side for colour in shot.sank)
        for shot in played.shots
    ]


def _twenties(played: RoundFacts, side: int, seen: list[bool | None]) -> list[bool | None]:
    """Whether each shot added a 20 to this side, from what was `seen` and the corrections.

    A correction says how many 20s a side has, and seldom which shots made them. Where it leaves that open, no
    shot is counted: to drop only the 20s, or only the misses, would bias the rate.
    """
    if played.twenties_overridden:
        return [None] * len(seen)
    doubted, answered = (_shots_at(played.shots, each) for each in (played.doubted_s, played.answered_s))
    count, ruled_on = played.result.twenties[side], {index for index in answered if seen[index]}
    withdrawn = seen.count(True) - count
    if count == 0 and withdrawn > 0:
        return [False] * len(seen)
    if withdrawn not in (0, len(ruled_on)):
        return [None] * len(seen)
    return [
        not withdrawn if index in ruled_on else None if index in doubted and is_seen else is_seen
        for index, is_seen in enumerate(seen)
    ]


def _shots_at(shots: Sequence[Shot], times_s: Iterable[float]) -> set[int]:
    """The index of the shot that added a 20 nearest to each of these times."""
    sinking = [index for index, shot in enumerate(shots) if shot.sank]
    return {min(sinking, key=lambda i: abs(shots[i].time_s - time_s)) for time_s in times_s if sinking}


def _count_round(
    table: dict[tuple[str, ...], _Counts], played: RoundFacts, shots: Sequence[CreditedShot]
) -> None:
    def counts(names: Sequence[str]) -> _Counts:
        return table.setdefault(side_key(names), _Counts(Team("", tuple(names)).name, len(names) > 1))

    for side, team in enumerate(played.teams):
        for names in dict.fromkeys([team.names, *((name,) for name in team.names)]):
            row = counts(names)
            row.add(_round_answers(played, side))
            for each in shots:
                if each.side == side and (names == team.names or names == (each.shooter,)):
                    row.shots += 1
                    row.add(_shot_answers(each))


def _shot_answers(credited: CreditedShot) -> _Answers:
    shot = credited.shot
    if shot.valid is not None:
        yield "fouls", not shot.valid
    if shot.facing is None:
        return
    if credited.own_twenty is not None:
        yield "other_twenties" if shot.facing else "open_twenties", credited.own_twenty
    if shot.facing and credited.gave_twenty is not None:
        yield "twenties_given", credited.gave_twenty
    if shot.facing and shot.removed is not None:
        yield "take_outs", shot.removed > 0
        if shot.facing > 1:
            yield "doubles", shot.removed > 1


def _round_answers(played: RoundFacts, side: int) -> _Answers:
    result = played.result
    if result.waiting:
        return
    has_won = round_winner(result) == side
    yield "rounds_won", has_won
    if played.hammer == side:
        yield "hammer_wins", has_won
    elif played.hammer is not None:
        yield "steals", played.paid[side] > 0 if played.paid else has_won
    if played.discs_each and played.twenties_known:
        yield "perfect_rounds", result.twenties[side] >= played.discs_each
    if result.totals is not None and played.twenties_known:
        yield "points_per_round", result.totals[side]


def _rows(table: dict[tuple[str, ...], _Counts]) -> list[PlayerStatistics]:
    return [
        PlayerStatistics(
            row.name,
            row.is_pair,
            row.shots,
            **{name: Rate(row.hits[name], row.cases[name]) for name in RATE_LABELS},
        )
        for row in table.values()
    ]
