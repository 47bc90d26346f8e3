"""Phrases that the terminal and the pictures share."""

from vision_scorer.results import Board, Player, Score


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
