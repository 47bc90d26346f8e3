"""Phrases that the terminal and the pictures share."""

import unicodedata

from vision_scorer.results import Board, Player, Score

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


def player_label(player: Player) -> str:
    """A side's name and colour, such as "Ada (red)", or only its colour when it has no name."""
    return player.colour if player.name == player.colour else f"{player.name} ({player.colour})"


def result_line(score: Score) -> str:
    """Who wins and by how much, such as "Ada wins by 30"."""
    winner = next((player for player in score.players if player.colour == score.winner), None)
    return f"{winner.name} wins by {score.differential}" if winner else "Tied round"


def measurements(board: Board) -> list[tuple[str, str]]:
    """(what, value) rows that describe a measured board."""
    return [
        ("Ring radii", " / ".join(f"{radius_mm:.1f}" for radius_mm in board.rings_mm) + " mm"),
        ("Line", f"{board.line_mm:.1f} mm"),
        ("Hole", f"{board.hole_mm:.1f} mm"),
        ("Disc", f"{board.disc_mm:.1f} mm"),
        ("Tilt", f"{board.tilt_deg:.0f} degrees"),
    ]
