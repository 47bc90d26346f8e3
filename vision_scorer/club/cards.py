"""A paper card: reading one as it is written, and refusing one that its format cannot give."""

import re
import unicodedata
from datetime import datetime

from vision_scorer.club.bodies import CardBody
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.match import Card
from vision_scorer.rules.formats import Format
from vision_scorer.rules.matches import WIN_POINTS, Match, RoundResult, play_match

DISC_STEP = 5  # every disc's value is a multiple of this
MOST_ROUNDS_TO_A_TARGET = 50  # in a game paid by differences, whose card does not tell its length

_TWENTIES = r"(?:20 ?['\u2019`]?s|twent(?:y|ies|y's))"
_NUMBER = r"(\d{1,4})"
_PAIR = rf"{_NUMBER}(?: ?(?:[-\u2010-\u2015\u2212:/,]|to|vs?\.?) ?| ){_NUMBER}"
_GAP = r"[ ,;:=|/.()\[\]]"
_POINTS = rf"(?:(?:points|pts|score){_GAP}*)?{_PAIR}(?: ?(?:points|pts))?"
_SHORT = re.compile(r"\bshort\W*$", re.IGNORECASE)  # after a card: the game stopped early
# Each spelling, and where its numbers go among the first side's points, the second's, and their 20s.
_SPELLINGS = (
    (_POINTS, (0, 1)),
    (rf"{_POINTS}{_GAP}+(?:{_TWENTIES}{_GAP}*)?{_PAIR}(?:{_GAP}+{_TWENTIES})?", (0, 1, 2, 3)),
    (rf"{_TWENTIES}{_GAP}*{_PAIR}{_GAP}+{_POINTS}", (2, 3, 0, 1)),
    (rf"{_NUMBER} ?\({_NUMBER}\)[ ,:/\u2010-\u2015-]*{_NUMBER} ?\({_NUMBER}", (0, 2, 1, 3)),
)


def read_card(
    body: CardBody, format: Format, must_be_decided: bool, twenties: tuple[int, int] = (0, 0)
) -> Card:
    """The card that a request gives, with these `twenties` if it has none. Raises BadOptionError."""
    twenties = body.twenties or twenties
    if body.text is not None and body.points is None:
        points, twenties = parse_card(_SHORT.sub("", body.text), twenties)
    elif body.text is None and body.points is not None:
        points = body.points
    else:
        raise BadOptionError('Give the card as points and 20s, or as text such as "5-3, 20s 7-4".')
    _check_twenties(twenties, _most_rounds(points, format), format)
    if points[0] != points[1]:
        if body.winner is not None and points[body.winner] < max(points):
            raise BadOptionError("The winner has fewer points than the other side. Check the card.")
        return Card(points, twenties)
    if must_be_decided and body.winner is None:
        raise BadOptionError("A play-off game needs a winner. Add the extra rounds, or say which side won.")
    if not must_be_decided and body.winner is not None:
        raise BadOptionError("Outside a play-off a level game is a draw, so it takes no winner.")
    return Card(points, twenties, body.winner)


def refuse_short_card(body: CardBody, card: Card, format: Format, must_be_decided: bool) -> None:
    """Raise BadOptionError for less than a whole game, such as 4-2 for 6-2, unless it is marked as short."""
    if body.short or _SHORT.search(body.text or ""):
        return
    fewer, more = sorted(card.points)
    if format.games > 1:
        is_whole = more > format.games // 2 or more + fewer == format.games
    elif format.rounds:
        unplayed = format.rounds * WIN_POINTS - more - fewer
        is_whole = unplayed <= 0 or ((format.stops_early or must_be_decided) and more - fewer > unplayed)
    else:
        is_whole = more >= (format.target or 0)
    if not is_whole:
        raise BadOptionError(
            f"{card.points[0]}-{card.points[1]} is less than a whole game, and no clock has run out. "
            'Check the card. If the game did stop early, type the card with "short" after it.'
        )


def parse_card(text: str, twenties: tuple[int, int] = (0, 0)) -> tuple[tuple[int, int], tuple[int, int]]:
    """Each side's points, and each side's 20s, which are `twenties` if it has none. Raises BadOptionError.

    >>> {parse_card(text) for text in ("5-3, 20s 7-4", "5:3 (7:4)", "5 3 7 4", "5 (7) - 3 (4)")}
    {((5, 3), (7, 4))}
    """
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    for pattern, places in _SPELLINGS:
        if found := re.fullmatch(rf"{pattern}{_GAP}*", plain):
            numbers = dict(zip(places, map(int, found.groups()), strict=True))
            return (numbers[0], numbers[1]), (numbers.get(2, twenties[0]), numbers.get(3, twenties[1]))
    raise BadOptionError(f'{text[:40]!r} is not a card. Write the points, then any 20s: "5-3, 20s 7-4".')


def _most_rounds(points: tuple[int, int], format: Format) -> int:
    """How many rounds these points can have taken. Raises BadOptionError if no play gives them.

    Fewer rounds than the format's are allowed, as a game may be cut short.
    """
    shown, (fewer, more) = f"{points[0]}-{points[1]}", sorted(points)
    if format.games > 1:
        if more > format.games // 2 + 1 or more + fewer > format.games:
            raise BadOptionError(f"{shown} cannot be the games won in a best of {format.games}.")
        return format.games * MOST_ROUNDS_TO_A_TARGET
    if format.pays != "rank":
        if fewer % DISC_STEP or more % DISC_STEP:
            raise BadOptionError(f"{shown} cannot be right: in {format.title}, points go in fives.")
        if fewer >= (format.target or 0):
            raise BadOptionError(f"{shown} cannot be right: the game ends when one side has {format.target}.")
        return MOST_ROUNDS_TO_A_TARGET
    played, odd = divmod(fewer + more, WIN_POINTS)
    if odd:
        raise BadOptionError(
            f"{shown} cannot be right: each round pays {WIN_POINTS} points, so they add up to an even number."
        )
    # Ties first and wins last keep a game open for as long as any order can.
    tie, win = RoundResult(None, (0, 0)), RoundResult(None, (0, 0), 0)
    rounds = (tie,) * fewer + (win,) * (played - fewer)
    if len(play_match(Match("", datetime.min, format, (), rounds)).rounds) == played:
        return played
    if format.rounds and format.tie == "stands" and played > format.rounds:
        raise BadOptionError(
            f"{shown} cannot be right: {format.rounds} rounds pay {format.rounds * WIN_POINTS} points in all."
        )
    raise BadOptionError(f"{shown} cannot be right: the game would have been won before that.")


def _check_twenties(twenties: tuple[int, int], rounds: int, format: Format) -> None:
    if max(twenties) > (shots := rounds * format.discs):
        raise BadOptionError(f"{max(twenties)} 20s cannot be right: a side had at most {shots} shots.")
