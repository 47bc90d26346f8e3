"""The scorer's warnings as a player at the table should read them, and what remedies each."""

from vision_scorer.results import ScoreWarning

RETAKE_CODES = frozenset({"out_of_frame", "overexposed", "hidden_area", "weak_fit", "several_boards"})
RINGS_CODES = frozenset({"weak_fit", "several_boards", "preset_mismatch"})


def warning_text(warning: ScoreWarning) -> str:
    return warning.message
