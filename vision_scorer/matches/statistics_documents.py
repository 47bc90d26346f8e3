"""The served views of statistics, and how they are worked out from stored matches."""

from collections.abc import Iterable, Sequence
from typing import NotRequired

from typing_extensions import TypedDict  # before Python 3.12, pydantic cannot describe typing's

from vision_scorer.matches.documents import damage
from vision_scorer.matches.errors import DamagedMatchError, NotFoundError
from vision_scorer.matches.facts import match_facts
from vision_scorer.matches.match import StoredMatch
from vision_scorer.matches.served_schemas import DamagedJson, PerSide, RoundSideJson
from vision_scorer.matches.views import Served, view, with_fields_of
from vision_scorer.results import PlayerStatistics, Point, RestingPlace, Shot
from vision_scorer.rules.names import MAX_NAME_LENGTH, side_key
from vision_scorer.rules.round_facts import RoundFacts
from vision_scorer.rules.statistics import (
    RATE_LABELS,
    CreditedShot,
    credited_shots,
    player_statistics,
    round_statistics,
    statistics,
)


@with_fields_of(CreditedShot, but=["shot"])
class CreditedShotJson(TypedDict):
    """A shot with who took it. `shooter` is null when only the side is known, like all that was not seen.

    `own_twenty`, `gave_twenty` and `tallies`, the totals after it, follow corrections.
    """

    time_s: float
    valid: bool | None
    facing: int | None
    removed: int | None
    from_mm: Point | None
    rests_in: RestingPlace | None
    rest_mm: Point | None
    view: int | None
    tallies: PerSide | None


class RoundStatisticsJson(TypedDict):
    """A round that counts. `points` is its game's score after it. Only a watched round has `shots`."""

    id: str
    game: int
    number: int
    sides: list[RoundSideJson]
    waiting: bool
    hammer: int | None
    totals: PerSide | None
    points: PerSide
    players: list[Served[PlayerStatistics]]
    shots: list[CreditedShotJson]


class StatisticsJson(TypedDict):
    """Each player's and each pair's record, and the label of each rate in the order to show them."""

    labels: dict[str, str]
    players: list[Served[PlayerStatistics]]
    damaged: NotRequired[list[DamagedJson]]


class MatchStatisticsJson(StatisticsJson):
    """The records of one match, and of each of its rounds. `side_of` gives each record's side by its name."""

    id: str
    side_of: dict[str, int]
    rounds: list[RoundStatisticsJson]


def statistics_document(
    matches: Iterable[StoredMatch], player: str | None, damaged: Sequence[DamagedMatchError]
) -> StatisticsJson:
    """Everybody's record over these matches, or only `player`'s. Raises NotFoundError if they have none."""
    facts = map(match_facts, matches)
    if not player:
        rows = statistics(facts)
    elif row := player_statistics(facts, player):
        rows = [row]
    else:
        raise NotFoundError(
            f"Nobody called {player[:MAX_NAME_LENGTH]!r} has played a round in these matches. "
            "Check the spelling, or ask for all nights."
        )
    return view(StatisticsJson, labels=dict(RATE_LABELS), players=rows, **damage(damaged))


def match_statistics_document(stored: StoredMatch) -> MatchStatisticsJson:
    """A match's records, with the score, the records and the shots of each round that counts."""
    facts = match_facts(stored)
    rows = statistics([facts])
    sides = {key: side for side, team in enumerate(stored.setup.teams) for key in side_key(team.names)}
    rounds = [
        view(
            RoundStatisticsJson,
            state,
            state.result,
            id=played.id,
            sides=own.teams,
            hammer=own.hammer,
            players=round_statistics(own, shots),
            shots=[
                view(CreditedShotJson, each, each.shot, tallies=_tallies(own, each.shot)) for each in shots
            ],
        )
        for state, played, own, shots in zip(
            stored.state.rounds, stored.played, facts, credited_shots(facts), strict=False
        )
    ]
    side_of = {row.name: sides[side_key([row.name])[0]] for row in rows}
    return view(
        MatchStatisticsJson,
        id=stored.id,
        labels=dict(RATE_LABELS),
        players=rows,
        side_of=side_of,
        rounds=rounds,
    )


def _tallies(facts: RoundFacts, shot: Shot) -> list[int] | None:
    """Each side's total after a shot."""
    known = {facts.sides_of.get(colour): tally for colour, tally in (shot.tallies or {}).items()}
    return [known.get(side, 0) for side in range(len(facts.teams))] if known else None
