"""The shots and statistics that the report's script draws, as JSON objects that it reads only when asked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from vision_scorer.matches.archive import ContinuedShot, FootageMatch, FootageRound
from vision_scorer.results import PlayerStatistics, Point, RestingDisc
from vision_scorer.rules.names import side_key
from vision_scorer.rules.round_facts import RoundFacts, doubted_twenties_s
from vision_scorer.rules.statistics import (
    RATE_LABELS,
    CreditedShot,
    credited_shots,
    rate_text,
    round_statistics,
    statistics,
)

_Object = dict[str, Any]


def player_key(*names: str) -> str:
    """Text that is the same for every spelling of a player's or a pair's name."""
    return "&".join(side_key(names))


def play_objects(match: FootageMatch) -> Iterator[tuple[str, _Object]]:
    """An id and an object for a match, and for each of its rounds that counts or has shots."""
    facts = match.facts
    if match.states:
        yield f"match-{match.id}", _match_object(match, facts)
    for round_, played, shots in zip(match.placed, facts, credited_shots(facts), strict=True):
        if round_.fits_match:
            yield round_.id, _round_object(round_, played, shots, round_statistics(played, shots))
    for round_ in match.listed:
        if round_.shots and round_.id not in match.states and (reading := round_.record.reading):
            alone = RoundFacts(
                tuple(match.teams_in(round_)),
                round_.record.result,
                shots=round_.shots,
                sides_of=round_.record.owners,
                doubted_s=doubted_twenties_s(reading.warnings),
                source=reading.source,
            )
            yield round_.id, _round_object(round_, alone, next(credited_shots([alone])), [])


def _match_object(match: FootageMatch, facts: Sequence[RoundFacts]) -> _Object:
    games: list[list[tuple[int, ...] | None]] = [[] for _ in match.state.games]
    for state in match.state.rounds:
        games[state.game - 1].append(None if state.result.waiting else state.points)
    teams = match.setup.teams
    return {
        "sides": [{"name": team.name, "colour": team.colour} for team in teams],
        "games": [steps for steps in games if steps],
        "rounds": list(match.states),
        "keys": [key for team in teams for key in (player_key(*team.names), *map(player_key, team.names))],
        "statistics": [_row_object(row) for row in statistics([facts])],
    }


def _row_object(row: PlayerStatistics) -> _Object:
    return {"name": row.name, "shots": row.shots, "rates": [rate_text(row, name) for name in RATE_LABELS]}


def _round_object(
    round_: FootageRound, facts: RoundFacts, shots: Sequence[CreditedShot], rows: Sequence[PlayerStatistics]
) -> _Object:
    """Sides are given by their numbers, as a correction may have changed their colours."""
    badges = pictured_badges(round_)
    return {
        "sides": [
            {"name": team.name, "colour": colour, "key": player_key(*team.names), "badge": badge}
            for team, colour, badge in zip(facts.teams, round_.record.colours, badges, strict=True)
        ],
        "shots": [_shot_object(each, facts) for each in shots],
        "statistics": [_row_object(row) for row in rows],
    }


def pictured_badges(round_: FootageRound) -> list[int]:
    """Each side's badge, as in the round's picture, which has the sides in the scorer's order."""
    record = round_.record
    pictured = [record.owners.get(colour) for colour in round_.scorer_totals or ()]
    order = [side for side in dict.fromkeys([*pictured, *record.sides]) if side is not None]
    return [order.index(side) for side in record.sides]


def _shot_object(credited: CreditedShot, facts: RoundFacts) -> _Object:
    """Unknown fields are left out, but for `twenty`."""
    shot, sides_of = credited.shot, facts.sides_of

    def position(discs: Sequence[RestingDisc] | None) -> list[list[int]] | None:
        if discs is None:
            return None
        return [[sides_of.get(disc.player, -1), *map(round, disc.xy_mm)] for disc in discs]

    def tallies(by_colour: Mapping[str, int]) -> list[int]:
        by_side = {sides_of.get(colour): tally for colour, tally in by_colour.items()}
        return [by_side.get(side, 0) for side in range(len(facts.teams))]

    fields = {
        "file": shot.file if isinstance(shot, ContinuedShot) else facts.source,
        "side": credited.side,
        "shooter": credited.shooter,
        "key": credited.shooter and player_key(credited.shooter),
        "gave_twenty": credited.gave_twenty or None,
        **{
            name: getattr(shot, name) for name in ("time_s", "valid", "facing", "removed", "rests_in", "view")
        },
        "from_mm": _whole_mm(shot.from_mm),
        "rest_mm": _whole_mm(shot.rest_mm),
        "tallies": shot.tallies and tallies(shot.tallies),
        "before": position(shot.before),
        "after": position(shot.after),
    }
    return {name: value for name, value in fields.items() if value is not None} | {
        "twenty": credited.own_twenty
    }


def _whole_mm(point_mm: Point | None) -> list[int] | None:
    return None if point_mm is None else [*map(round, point_mm)]
