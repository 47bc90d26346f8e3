"""Give matches their players: from a person's naming, or from a list of matches in order."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from typing import NamedTuple

from vision_scorer.batch.roster import ListedMatch, RosterSide
from vision_scorer.batch.rounds import order_sides
from vision_scorer.matches.archive import FootageMatch, FootageRound, MatchQuestion, full_clock
from vision_scorer.rules.matches import Team
from vision_scorer.rules.names import PARTNER_SEPARATOR


class FoundMatch(NamedTuple):
    """What placing a match in a list needs of it."""

    rounds: int  # that have a result
    named: Sequence[RosterSide]  # by a person


class ListPlace(NamedTuple):
    """A match's line in a list. With none, it is either sure not to be listed, or one more than are."""

    listed: ListedMatch | None
    is_sure: bool


def place_in_list(found: Sequence[FoundMatch], listed: Sequence[ListedMatch]) -> list[ListPlace]:
    """Each match's place. One that a person gave a listed match's players is that match.

    Between those, places are sure only where as many matches were found as are listed, perhaps after leaving
    out single rounds, which may be warm-ups, and matches that a person gave other players.
    """
    line_of: dict[int, int] = {}
    for index, match in enumerate(found):
        players = {side.identity for side in match.named}
        fits = [n for n, each in enumerate(listed) if {side.identity for side in each.sides} == players]
        if free := [line for line in fits if line not in line_of.values()]:
            line_of[index] = min(free, key=lambda line: abs(line - index))
    places = [ListPlace(listed[line_of[n]] if n in line_of else None, True) for n in range(len(found))]
    for (first, first_line), (last, last_line) in pairwise(
        [(-1, -1), *line_of.items(), (len(found), len(listed))]
    ):
        lines = [listed[line] for line in range(first_line + 1, last_line) if line not in line_of.values()]
        played = [index for index in range(first + 1, last) if found[index].rounds]
        unnamed = [index for index in played if not found[index].named]
        choices = (played, unnamed, *([n for n in own if found[n].rounds > 1] for own in (played, unnamed)))
        fitting = next((own for own in choices if len(own) == len(lines)), None)
        for index, line in zip_longest(unnamed if fitting is None else fitting, lines):
            if index in unnamed:
                places[index] = ListPlace(line, fitting is not None)
    return places


def with_listed_players(match: FootageMatch, place: ListPlace) -> FootageMatch:
    """The match with the players of its place, or with a question where that is not safe."""
    round_ = next((each for each in match.scored if each.fits_match), match.scored[0])
    where = f"the match at {full_clock(round_.spans[0].start_s or 0)}"
    if place.listed is None:
        return (
            match
            if place.is_sure
            else _asked(match, MatchQuestion("names", round_.id, f"Who plays {where}?"))
        )
    sides = place.listed.sides
    names = " against ".join(PARTNER_SEPARATOR.join(side.players) for side in sides)
    if not place.is_sure:
        return _asked(match, MatchQuestion("names", round_.id, f"Is {where} {names}?"), sides)
    match = replace(match, game=place.listed.game)
    if sum(not side.colour for side in sides) > 1:
        message = f"Who has which colour in {where}, {names}?"
        return _asked(match, MatchQuestion("colours", round_.id, message), sides)
    named = with_players(match, round_, sides)
    return replace(named, game=None) if named.expected else named


def with_players(match: FootageMatch, round_: FootageRound, sides: Sequence[RosterSide]) -> FootageMatch:
    """The match with the players who have these colours in `round_`. If they do not fit, it asks instead.

    One side may have no colour, and takes the one that is left.
    """
    colours, sides = round_.record.colours, sorted(sides, key=lambda side: not side.colour)
    words = [side.colour for side in sides if side.colour]
    ordered, all_fit = order_sides(round_.record, words)
    if ordered is None or not all_fit or not round_.fits_match or len(sides) > len(colours):
        message = (
            f"The players were given as {' and '.join(words)}, but the sides look {' and '.join(colours)}."
        )
        return _asked(match, MatchQuestion("names", round_.id, message), sides)
    players = dict(zip(ordered.colours, (side.players for side in sides), strict=False))
    unseen = (names for colour, names in players.items() if colour not in colours)  # with no disc in view
    teams = (
        Team(team.colour, players[colour] if colour in players else next(unseen, team.players))
        for team, colour in zip(match.setup.teams, colours, strict=False)
    )
    return replace(match, setup=replace(match.setup, teams=tuple(teams)))


def _asked(match: FootageMatch, question: MatchQuestion, sides: Sequence[RosterSide] = ()) -> FootageMatch:
    expected = tuple(side.players for side in sides)
    return replace(match, questions=(*match.questions, question), expected=expected)
