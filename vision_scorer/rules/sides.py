"""Which side a person means by a colour word."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from vision_scorer.errors import BadOptionError, UnknownSideError

MIN_SIDES, MAX_SIDES = 2, 4
PLACEHOLDERS = ("unknown", "other", "other2", "other3")  # for sides with no disc in view and no word
MAX_WORD_LENGTH = 24  # longer than any colour's name

_OTHER_NAMES = {
    "black": "ebony charcoal",
    "white": "ivory",
    "grey": "gray silver",
    "natural": "tan wood wooden beige cream maple birch plain",
    "brown": "walnut chocolate",
    "red": "maroon burgundy crimson scarlet",
    "pink": "rose magenta",
    "yellow": "gold",
    "green": "olive lime",
    "blue": "navy cyan turquoise teal",
    "purple": "violet lilac",
}
_SYNONYMS = {word: colour for colour, words in _OTHER_NAMES.items() for word in words.split()}

# Players call the same pale discs by either word, so these match even when a side is out of view.
_INTERCHANGEABLE = {"white": ("natural",), "natural": ("white",)}

# Colours that light and stain confuse. They are also sold as opposing sets, so they match only when
# no side is out of view.
_NEAR = {
    "black": ("brown", "grey"),
    "grey": ("white", "black"),
    "white": ("grey",),
    "natural": ("yellow", "orange"),
    "brown": ("natural", "black"),
    "red": ("pink", "orange"),
    "pink": ("red",),
    "orange": ("red", "yellow"),
    "yellow": ("natural", "orange"),
    "blue": ("purple",),
    "purple": ("blue",),
    "navy": ("black", "purple"),
    "teal": ("green",),
    "maroon": ("brown",),
    "burgundy": ("brown",),
}


@dataclass(frozen=True)
class Sides:
    """Every side's colour, and the side that each of a person's words stands for."""

    colours: tuple[str, ...]
    by_word: Mapping[str, str]


@dataclass(frozen=True)
class TappedColour:
    """The colour of a disc that a person tapped, and its side's word. Partners' colours share a word."""

    colour: str
    surface_shares: tuple[float, float, float]  # its R, G and B over the board's, which light barely changes


def keep_near_words(seen: Mapping[int, str], words: Sequence[str]) -> dict[int, str]:
    """For each side's number, its word in `words` if that is near the colour `seen`, and else that colour.

    >>> keep_near_words({0: "orange", 1: "blue"}, ["red", "black"])
    {0: 'red', 1: 'blue'}
    """
    kept = {
        side: word
        for side, word in enumerate(words)
        if word not in seen.values()
        and seen.get(side) in _NEAR.get(word, ()) + _INTERCHANGEABLE.get(word, ())
    }
    return {**seen, **kept}


def plain_word(word: object) -> str:
    """`word` trimmed and in lower case. Raises BadOptionError unless it is one plain word."""
    if not isinstance(word, str) or not is_plain_word(word):
        raise BadOptionError(
            f"{quoted_word(word)} is not a colour word. Use one word, such as red or natural."
        )
    return word.strip().casefold()


def is_plain_word(word: str) -> bool:
    """Whether this could be a colour word: any one word may be, for a side with no disc in view."""
    text = word.strip().casefold()
    return (text.isalpha() or text in PLACEHOLDERS) and len(text) <= MAX_WORD_LENGTH


def quoted_word(word: object) -> str:
    """As much of a wrong word as an error repeats, or its type if it is not text."""
    return (
        repr(word)[: 2 * MAX_WORD_LENGTH] if isinstance(word, str) else f"A key of type {type(word).__name__}"
    )


def is_colour_among(word: str, others: Iterable[str]) -> bool:
    """Whether `word` is one of these colour words, another name for one, or white for natural."""
    if not is_plain_word(word):
        return False
    colour, *colours = (_SYNONYMS.get(plain, plain) for plain in map(plain_word, (word, *others)))
    return not {colour, *_INTERCHANGEABLE.get(colour, ())}.isdisjoint(colours)


def known_words() -> list[str]:
    """Every plain word that names a side's colour, in alphabetical order."""
    return sorted({*_OTHER_NAMES, *_SYNONYMS, *_NEAR, *PLACEHOLDERS})


def match_sides(known: Sequence[str], words: Iterable[str], side_count: int = MIN_SIDES) -> Sides:
    """Give each word a side, and pad the `known` colours to `side_count` sides.

    Matches are tried in this order: the side's own word, another name for its colour, white for natural,
    a side with no disc in view (which takes the word), and last a near colour. Words share a side only
    when they name the same colour. Raises UnknownSideError for a word that fits no side, or two.

    >>> match_sides(["black", "natural"], ["White"]).by_word
    {'White': 'natural'}
    """
    spelled = {word: plain_word(word) for word in words}
    meant = {word: _SYNONYMS.get(plain, plain) for word, plain in spelled.items()}
    wanted = {colour: spelled[word] for word, colour in meant.items()}  # colour: as it was typed
    colours = list(known)

    side_of = {colour: colour for colour in wanted if colour in colours}
    _assign_unique_fits(side_of, wanted, colours, _INTERCHANGEABLE)
    unplaced = [colour for colour in wanted if colour not in side_of]
    vacancies = max(0, side_count - len(colours))
    # Words that no side resembles get a vacant side first.
    unplaced_by_need = sorted(unplaced, key=lambda colour: bool(_fits(colour, wanted, known, _NEAR)))
    for colour in unplaced:
        if colour in unplaced_by_need[:vacancies]:
            colours.append(colour)
            side_of[colour] = colour
    _assign_unique_fits(side_of, wanted, known, _NEAR)

    for colour in wanted:
        if colour not in side_of:
            raise UnknownSideError(_error_message(colour, wanted, colours, side_of))
    spare = [word for word in PLACEHOLDERS if word not in colours]
    colours += spare[: max(0, side_count - len(colours))]
    return Sides(tuple(colours), {word: side_of[colour] for word, colour in meant.items()})


def _fits(
    colour: str, wanted: Mapping[str, str], sides: Sequence[str], table: Mapping[str, tuple[str, ...]]
) -> list[str]:
    return [side for side in sides if side in table.get(wanted[colour], table.get(colour, ()))]


def _assign_unique_fits(
    side_of: dict[str, str],
    wanted: Mapping[str, str],
    sides: Sequence[str],
    table: Mapping[str, tuple[str, ...]],
) -> None:
    """Add to `side_of` each colour that fits exactly one free side which no other colour fits."""
    free = [side for side in sides if side not in side_of.values()]
    fits = {colour: _fits(colour, wanted, free, table) for colour in wanted if colour not in side_of}
    only = {colour: found[0] for colour, found in fits.items() if len(found) == 1}
    side_of.update({colour: side for colour, side in only.items() if list(only.values()).count(side) == 1})


def _error_message(
    colour: str, wanted: Mapping[str, str], sides: Sequence[str], side_of: Mapping[str, str]
) -> str:
    fits = _fits(colour, wanted, sides, _INTERCHANGEABLE) or _fits(colour, wanted, sides, _NEAR)
    rivals = [wanted[other] for other, side in side_of.items() if side in fits]
    if rivals:
        problem = f"'{wanted[colour]}' and '{rivals[0]}' would be the same side"
    elif fits:
        problem = f"It is not clear which side '{wanted[colour]}' means"
    else:
        problem = f"No side is '{wanted[colour]}'"
    return f"{problem}. The sides are {', '.join(sides[:-1])} and {sides[-1]}: use those words."
