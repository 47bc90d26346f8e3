"""Give matches their players: from a person's naming, or from a list of matches in order."""

from collections.abc import Sequence
from dataclasses import replace

from vision_scorer.batch.roster import RosterSide
from vision_scorer.batch.rounds import order_sides
from vision_scorer.matches.archive import FootageMatch, FootageRound, MatchQuestion
from vision_scorer.rules.matches import Team


def with_players(match: FootageMatch, round_: FootageRound, sides: Sequence[RosterSide]) -> FootageMatch:
    """The match with the players who have these colours in `round_`. If they do not fit, it asks instead."""
    colours = round_.record.colours
    ordered, all_fit = order_sides(round_.record, [side.colour for side in sides])
    if ordered is None or not all_fit or not round_.fits_match:
        given = " and ".join(side.colour for side in sides)
        message = f"The players were given as {given}, but the sides look {' and '.join(colours)}."
        return replace(
            match,
            questions=(*match.questions, MatchQuestion("names", round_.id, message)),
            expected=tuple(side.players for side in sides),
        )
    players = dict(zip(ordered.colours, (side.players for side in sides), strict=False))
    unseen = (names for colour, names in players.items() if colour not in colours)  # with no disc in view
    teams = (
        Team(team.colour, players[colour] if colour in players else next(unseen, team.players))
        for team, colour in zip(match.setup.teams, colours, strict=False)
    )
    return replace(match, setup=replace(match.setup, teams=tuple(teams)))
