"""People's names: how one is cleaned, and when two spellings are the same person."""

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import count

from vision_scorer.errors import BadOptionError

MAX_NAME_LENGTH = 80  # room for a doubles team's full names
MAX_TYPED_LENGTH = 1000  # before cleaning, whose time grows with the square of a run of accents
MOST_MARKS = 10  # on one letter: a Tibetan stack has about half as many
PARTNER_SEPARATOR = " & "
_BETWEEN_PARTNERS = re.compile(r"\s*&\s*")  # as people type it

# Unicode's default-ignorable code points, which include the direction controls, and its annotation marks.
_INVISIBLE = (
    r"[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    r"\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Arabic and its neighbours, the Indic scripts, Tibetan, Myanmar, Khmer and Mongolian.
_JOINING_LETTER = r"[\u0620-\u0dff\u0f00-\u109f\u1780-\u17b3\u17b6-\u17ff\u1820-\u18af]"
_EMOJI = r"[\u2190-\u27ff\u2b00-\u2bff\U0001f000-\U0001faff]"
_CJK_LETTER = r"[\u3400-\u9fff\U00020000-\U0003ffff]"
# Group 1 is an invisible character, or a run of them, that changes how the text beside it is drawn.
_NEEDED_OR_INVISIBLE = re.compile(
    rf"""(
        (?<={_JOINING_LETTER}) [\u200c\u200d\u180b-\u180f]      # joiners, and Mongolian letter forms
      | (?<={_EMOJI}) \ufe0f? \u200d (?={_EMOJI})               # emoji joined into one
      | (?<={_EMOJI}) [\ufe0e\ufe0f] | \ufe0f (?=\u20e3)        # text or emoji style, and keycaps
      | (?<=\U0001f3f4) [\U000e0030-\U000e007a]+ \U000e007f     # a region's flag
      | (?<={_CJK_LETTER}) [\ufe00-\ufe02\U000e0100-\U000e01ef] # a family's own form of a character
    ) | {_INVISIBLE}""",
    re.VERBOSE,
)
_SPACES = re.compile(r"[ \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u2800\u3000]+")
# What keyboards and autocorrection put in place of the apostrophe and the hyphen.
_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("`\xb4\u02b9\u02bb\u02bc\u02bd\u2018\u2019\u201b\u2032", "'")
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
)
_CACHED_KEYS = 4096  # more names than a club has: standings look each one up once for every match
_NOT_A_NAME = f"A name is one line of 1 to {MAX_NAME_LENGTH} visible characters."


def _bounded(name: str) -> str:
    if len(name) > MAX_TYPED_LENGTH:
        raise BadOptionError(_NOT_A_NAME)
    return name


def check_marks(text: str) -> None:
    """Raise BadOptionError if a letter has more combining marks than any script gives one."""
    if not text.isascii() and "M" * (MOST_MARKS + 1) in "".join(unicodedata.category(c)[0] for c in text):
        raise BadOptionError(f"A letter has over {MOST_MARKS} accents. Type the name again.")


def clean_name(name: str) -> str:
    r"""The name as it is stored and shown: composed (NFC), singly spaced, and without invisible characters.

    Joiners and variation selectors stay where a script or an emoji needs them. The result may be empty.
    Raises BadOptionError past MAX_TYPED_LENGTH, as `name_key` does.

    >>> clean_name(" Ada\xa0 \u202eLee\u200b")
    'Ada Lee'
    """
    visible = _NEEDED_OR_INVISIBLE.sub(lambda found: found[1] or "", _bounded(name))
    return unicodedata.normalize("NFC", _SPACES.sub(" ", visible).strip())


@lru_cache(maxsize=_CACHED_KEYS)
def name_key(name: str) -> str:
    r"""Equal for two spellings of one name. For comparing only, never for showing.

    It ignores case, spacing, Unicode form, invisible characters, and the kind of apostrophe or hyphen.
    Accents count.

    >>> name_key("Pat  O\u2019Neil") == name_key("pat o'neil")
    True
    """
    text = re.sub(_INVISIBLE, "", _SPACES.sub(" ", _bounded(name))).translate(_PLAIN_PUNCTUATION)
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(folded.split())


def similar_names(name: str, others: Iterable[str]) -> list[str]:
    """The `others` that count as someone else, but differ from `name` only in accents or punctuation.

    >>> similar_names("Jose ONeil", ["José O'Neil", "jose oneil", "Josh"])
    ["José O'Neil"]
    """
    return [one for one in others if _letters(one) == _letters(name) and name_key(one) != name_key(name)]


@lru_cache(maxsize=_CACHED_KEYS)
def _letters(name: str) -> str:
    return re.sub(r"\W", "", unicodedata.normalize("NFD", name_key(name))) or name


def numbered_name(name: str, taken: Container[str]) -> str:
    """The first of "Ada", "Ada 2", "Ada 3" and so on whose `name_key` is not `taken`."""
    numbered = (name if n == 1 else f"{name[: MAX_NAME_LENGTH - len(str(n)) - 1]} {n}" for n in count(1))
    return next(each for each in numbered if name_key(each) not in taken)


def partners(name: str) -> tuple[str, ...]:
    """The people that one typed name stands for: two in "Ada & Bo"."""
    return tuple(filter(None, _BETWEEN_PARTNERS.split(name)))


def side_key(players: Iterable[str]) -> tuple[str, ...]:
    """The `name_key` of each person on a side, sorted. Partners may be given apart or as one "Ada & Bo".

    >>> side_key(["Bo&Ada"]) == side_key(["Ada", "Bo"])
    True
    """
    return tuple(sorted(key for name in players for key in _BETWEEN_PARTNERS.split(name_key(name))))


def check_names(sides: Sequence[Sequence[str]], stored: Sequence[Sequence[str]] = ()) -> None:
    """Raise BadOptionError unless each side's names are clean and nobody plays twice.

    `stored` are the sides that the match already has. They pass as they are, so that it can still be edited.
    """
    stored_names = {name for side in stored for name in side}
    for name in (name for side in sides for name in side if name not in stored_names):
        has_controls = any(unicodedata.category(letter) in ("Cc", "Cs") for letter in _bounded(name))
        if has_controls or name != clean_name(name) or not 0 < len(name) <= MAX_NAME_LENGTH:
            raise BadOptionError(_NOT_A_NAME)
        check_marks(name)
    keys = [side_key(side) for side in sides]
    if sorted(keys) == sorted(map(side_key, stored)):
        return
    if len(set(keys)) < len(keys):
        raise BadOptionError("Two sides have the same name. Add an initial to tell them apart.")
    side_of: dict[str, int] = {}
    for side, names in enumerate(sides):
        for person in (person for name in names for person in _BETWEEN_PARTNERS.split(name)):
            if (key := name_key(person)) in side_of:
                where = "twice on one side" if side_of[key] == side else "on two sides"
                raise BadOptionError(f"{person} is {where}. If they are two people, add an initial.")
            side_of[key] = side
