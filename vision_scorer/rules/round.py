"""A round's tallies, winner and differential."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from vision_scorer.errors import BadOptionError, UnknownSideError
from vision_scorer.inputs.arguments import is_whole, wrong_type
from vision_scorer.results import Disc, Player, ScoreWarning
from vision_scorer.rules.discs import RING_POINTS
from vision_scorer.rules.names import MAX_NAME_LENGTH, clean_name, side_key
from vision_scorer.rules.sides import (
    MAX_SIDES,
    MIN_SIDES,
    Sides,
    is_colour_among,
    is_plain_word,
    match_sides,
    plain_word,
    quoted_word,
)
from vision_scorer.system.plurals import counted

HOLE_POINTS = 20
MAX_SET_ASIDE = 24  # twice the discs that any format gives a side: more is a typing slip
MAX_SIDE_WORDS = 100  # room to name every colour under all its words; each key is compared with each name

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class RoundTally:
    """Each side's tally in one round. `winner` is a colour, or None on a tie."""

    players: tuple[Player, ...]
    winner: str | None
    differential: int
    warnings: tuple[ScoreWarning, ...]


class Lead(NamedTuple):
    """Which side is ahead, and by how much."""

    winner: int | None  # the index of the highest total; None when two share it
    differential: int  # the highest total less the second highest


def find_lead(totals: Sequence[int]) -> Lead:
    """The winner and the differential of two or more totals.

    >>> find_lead([25, 65, 40])
    Lead(winner=1, differential=25)
    """
    best, second = sorted(totals, reverse=True)[:2]
    return Lead(totals.index(best) if best > second else None, best - second)


def check_tally(
    board_points: Sequence[int], set_aside: Sequence[int], discs: int, names: Sequence[str] = ()
) -> None:
    """Raise BadOptionError, with the reason, unless `discs` discs a side can make a round's typed numbers.

    Each sequence has one item a side. `board_points` leaves out the 20s `set_aside`, and may include one
    disc that still lies in the hole. `names` are for the message, and default to "Side 1", "Side 2" ...

    >>> check_tally([125, 0], [0, 8], discs=8)
    """
    names = names or [f"Side {side + 1}" for side in range(len(board_points))]
    best_ring, step = max(RING_POINTS), min(RING_POINTS)
    need_the_hole = []
    for name, points, twenties in zip(names, board_points, set_aside, strict=True):
        left = discs - twenties
        if left < 0:
            raise BadOptionError(
                f"{name} cannot have {twenties} 20s with {counted(discs, 'disc')}. Check the number."
            )
        if points < 0 or points % step:
            raise BadOptionError(
                f"{name} cannot have {points} on the board: points go up from 0 in {step}s. Check the number."
            )
        most = HOLE_POINTS + best_ring * (left - 1) if left else 0
        if points > most:
            beside = f" left after {twenties} set aside" if twenties else ""
            raise BadOptionError(
                f"{name} cannot have {points} on the board: the most is {most} with "
                f"{counted(left, 'disc')}{beside}. "
                "Check the number, and give the 20s that were set aside separately."
            )
        if points > best_ring * left:
            need_the_hole.append(name)
    if len(need_the_hole) > 1:
        raise BadOptionError(
            f"{' and '.join(need_the_hole)} would each need a disc in the hole, which holds one. "
            "Give the 20s that were set aside separately."
        )


def tally_round(
    colours: Sequence[str],
    discs: Sequence[Disc],
    twenties: Mapping[str, int] | None = None,
    names: Mapping[str, str] | None = None,
    side_count: int = MIN_SIDES,
    absent: Sequence[str] = (),
) -> RoundTally:
    """Add up a round.

    `colours` are the sides with discs in view. `absent` are sides known to play that have none, and fill
    what is left of `side_count`. `names` is keyed by a person's colour words, and `twenties` (the 20s set
    aside) by those or by names. Raises UnknownSideError for a key that picks out no side, and BadOptionError
    for a bad value.
    """
    check_round_options(twenties, names, side_count)
    if len(set(colours)) != len(colours) or any(disc.player not in colours for disc in discs):
        raise ValueError("colours must be unique, and include every disc's side")
    twenties, names = twenties or {}, names or {}
    waiting = [colour for colour in dict.fromkeys(absent) if colour not in colours]
    known = [*colours, *waiting[: max(0, side_count - len(colours))]]
    words = {key: _colour_word(key, names, known) for key in twenties} | {word: word for word in names}
    matched = match_sides(known, words.values(), side_count)
    sides = Sides(matched.colours, {key: matched.by_word[word] for key, word in words.items()})
    set_aside, named = _by_side(twenties, sides), _by_side(names, sides)

    players = tuple(
        _player(
            colour,
            clean_name(named.get(colour, colour)),
            int(set_aside.get(colour, 0)) if twenties else None,
            [disc.value for disc in discs if disc.player == colour],
        )
        for colour in sides.colours
    )
    winner, differential = find_lead([player.total for player in players])
    unknown = ScoreWarning(
        "twenties_unknown", "20s that were set aside are not counted until you give their number."
    )
    return RoundTally(
        players,
        None if winner is None else players[winner].colour,
        differential,
        tuple(_name_notices(twenties, names, sides)) if twenties else (unknown,),
    )


def check_round_options(
    twenties: Mapping[str, int] | None, names: Mapping[str, str] | None, side_count: int = MIN_SIDES
) -> None:
    """Raise BadOptionError for anything that is wrong whatever the picture shows."""
    if not is_whole(side_count) or not MIN_SIDES <= side_count <= MAX_SIDES:
        raise BadOptionError(f"The number of sides must be a whole number from {MIN_SIDES} to {MAX_SIDES}.")
    if not isinstance(twenties, Mapping | None):
        raise wrong_type("twenties", "a dict, such as {'red': 2}", twenties)
    if not isinstance(names, Mapping | None):
        raise wrong_type("players", "a dict, such as {'red': 'Ada'}", names)
    if max(len(twenties or {}), len(names or {})) > MAX_SIDE_WORDS:
        raise BadOptionError(f"There are at most {MAX_SIDES} sides. Give each side once.")
    for word, name in (names or {}).items():
        side = plain_word(word)
        if not isinstance(name, str) or not 0 < len(clean_name(name)) <= MAX_NAME_LENGTH:
            raise BadOptionError(f"The name for {side} must be text of 1 to {MAX_NAME_LENGTH} characters.")
    for key, count in (twenties or {}).items():
        if not isinstance(key, str) or not (is_plain_word(key) or _words_named(key, names or {})):
            raise BadOptionError(
                f"{quoted_word(key)} is not a colour word, or a name given for a player. "
                "Use one word, such as red or natural."
            )
        if not is_whole(count) or not 0 <= count <= MAX_SET_ASIDE:
            raise BadOptionError(
                f"The 20s for {clean_name(key)} must be a whole number from 0 to {MAX_SET_ASIDE}."
            )


def _words_named(name: str, names: Mapping[str, str]) -> list[str]:
    """The colour word of each side that has this name, or else of each that has a partner of this name."""
    wanted = side_key([name])
    people = {word: side_key([side_name]) for word, side_name in names.items()}
    whole = [word for word in people if people[word] == wanted]
    return whole or [word for word in people if len(wanted) == 1 and wanted[0] in people[word]]


def _colour_word(key: str, names: Mapping[str, str], known: Sequence[str]) -> str:
    """The colour word that a key of the 20s stands for. A side's colour comes before a player's name."""
    named = _words_named(key, names)
    if not named or is_colour_among(key, [*known, *names]):
        return key
    if len(named) > 1:
        raise UnknownSideError(f"Two sides have a player called {quoted_word(key)}. Give the 20s by colour.")
    return named[0]


def _name_notices(twenties: Iterable[str], names: Mapping[str, str], sides: Sides) -> Iterator[ScoreWarning]:
    """A notice for each key that was taken as one side's colour, and is the name of a player on another."""
    for key in twenties:
        named = [sides.by_word[word] for word in _words_named(key, names)]
        if named and (side := sides.by_word[key]) not in named:
            message = (
                f"The 20s of {quoted_word(key)} went to the {side} side, and not to the player of that name. "
                f"If they are the player's, give them as {named[0]}."
            )
            yield ScoreWarning("name_is_colour", message, options=(side, named[0]))


def _by_side(given: Mapping[str, _Value], sides: Sides) -> dict[str, _Value]:
    """`given`, keyed by each side's own colour in place of the person's word for it."""
    word_of: dict[str, str] = {}
    for word in given:
        earlier = word_of.setdefault(sides.by_word[word], word)
        if earlier != word:
            raise UnknownSideError(f"'{earlier}' and '{word}' are the same side. Give each side once.")
    return {side: given[word] for side, word in word_of.items()}


def _player(colour: str, name: str, set_aside: int | None, values: list[int]) -> Player:
    lifted = set_aside or 0
    return Player(
        colour=colour,
        name=name,
        set_aside=set_aside,
        twenties=lifted + values.count(HOLE_POINTS),
        total=lifted * HOLE_POINTS + int(sum(values)),
    )
