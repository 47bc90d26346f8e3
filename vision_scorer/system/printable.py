"""Users' text, made safe to show in a terminal or a picture."""

import unicodedata

# Control characters, lone surrogates (undecodable file names) and line or paragraph separators.
_UNPRINTABLE_CATEGORIES = frozenset({"Cc", "Cs", "Zl", "Zp"})
_DIRECTION_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: str) -> str:
    """`text` with anything that would act on a terminal spelled out as an escape."""
    return "".join(
        character.encode("unicode_escape").decode()
        if unicodedata.category(character) in _UNPRINTABLE_CATEGORIES or character in _DIRECTION_CONTROLS
        else character
        for character in text
    )
