"""What is known of one round, whether it was watched, photographed or typed. Statistics are made of these."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from vision_scorer.results import Round, ScoreWarning, Shot
from vision_scorer.rules.matches import RoundResult, Team
from vision_scorer.rules.names import partners


@dataclass(frozen=True)
class RoundFacts:
    """One round with its corrections applied. Sides are numbered from 0."""

    teams: tuple[Team, ...]
    result: RoundResult  # `waiting` for one whose outcome is in doubt or was not seen: only its shots count
    hammer: int | None = None
    paid: tuple[int, ...] | None = None  # where a round can pay a side that did not win it, as a tie does
    discs_each: int | None = None
    twenties_known: bool = True
    twenties_overridden: bool = False  # by a card, which does not say in which round they were wrong
    shots: Sequence[Shot] = ()
    sides_of: Mapping[str, int] = field(default_factory=dict)  # the side of each colour that the shots name
    has_every_shot: bool = False  # it was watched from its first shot, and none was missed
    follows_fragment: bool = False  # the match's first shots may have been in one that is left out
    doubted_s: Sequence[float] = ()  # when each 20 arrived that the camera was unsure of
    answered_s: Sequence[float] = ()  # those of them on which a person has ruled
    source: str = ""  # the footage, as the views of two files need not share their axes


def doubted_twenties_s(warnings: Sequence[ScoreWarning]) -> tuple[float, ...]:
    """The times of the 20s that these warnings doubt."""
    return tuple(
        each.time_s for each in warnings if each.code == "doubtful_twenty" and each.time_s is not None
    )


def has_every_shot(is_complete: bool, warnings: Sequence[ScoreWarning]) -> bool:
    """Whether a watched round's list of shots can be taken as whole."""
    return is_complete and all(warning.code != "missed_play" for warning in warnings)


def hammer_colour(shooters: Sequence[str], side_count: int) -> str | None:
    """The colour of the last shot, provided that the sides ended the round in the order that they began it.

    Otherwise a shot at one end was missed or given to the wrong side, and the hammer is unknown.
    """
    first_turn, last_turn = list(shooters[:side_count]), list(shooters[side_count:][-side_count:])
    return last_turn[-1] if first_turn == last_turn and len(set(last_turn)) == side_count else None


def watched_facts(rounds: Sequence[Round], discs_each: int | None = None) -> list[RoundFacts]:
    """The facts of one recording's rounds. Without `discs_each`, the longest trusted round gives it.

    A part of a round keeps its place, but neither its result nor its shots count.
    """
    counts = (
        count
        for played in rounds
        if played.complete and not played.needs_review
        for count in Counter(shot.player for shot in played.shots).values()
    )
    discs_each = discs_each or max(counts, default=None)
    return [
        _watched(played if played.complete else replace(played, shots=()), discs_each) for played in rounds
    ]


def _watched(played: Round, discs_each: int | None) -> RoundFacts:
    sides_of = {player.colour: side for side, player in enumerate(played.players)}
    is_whole = has_every_shot(played.complete, played.warnings)
    hammer = hammer_colour([shot.player for shot in played.shots], len(sides_of)) if is_whole else None
    return RoundFacts(
        tuple(
            Team(player.colour, () if player.name == player.colour else partners(player.name))
            for player in played.players
        ),
        RoundResult(
            tuple(player.total for player in played.players),
            tuple(player.twenties for player in played.players),
            waiting=played.needs_review or not played.complete,
        ),
        hammer=sides_of.get(hammer or ""),
        discs_each=discs_each,
        shots=played.shots,
        sides_of=sides_of,
        has_every_shot=is_whole,
        doubted_s=doubted_twenties_s(played.warnings),
        source=played.source,
    )
