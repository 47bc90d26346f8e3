"""Warnings and errors as a player reads them on a phone, where there is no terminal, box or saved table."""

from collections.abc import Collection
from typing import Any

from vision_scorer.errors import ScorerError
from vision_scorer.results import HANDS_ADVICE, PICTURE_CODES, LineRule, ScoreWarning
from vision_scorer.rules.round import HOLE_POINTS

_RETAKE_CODES = frozenset({"out_of_frame", "hidden_area", "weak_fit", "several_boards", *PICTURE_CODES})
_RINGS_CODES = frozenset({"weak_fit", "several_boards", "preset_mismatch"})

# Each must suit a camera as well as a photo. Any other warning's own message does.
_WARNING_TEXTS = {
    "several_boards": "More than one board is in view, and the largest whole one was scored. "
    "Check that it is yours.",
    "weak_fit": "The rings are faint or partly hidden. Check in the picture that they were found rightly.",
    "other_board": "This is not the board that the camera was set up for, so it was measured afresh. "
    "Check the discs.",
    "preset_mismatch": "This board does not measure like the kind or size that was chosen for it. "
    "Check the discs near the lines.",
}

_STATUSES = {
    **dict.fromkeys(("bad_option", "bad_profile"), 400),
    "no_token": 401,
    "forbidden": 403,
    "not_found": 404,
    **dict.fromkeys(("conflict", "stale", "camera_in_use", "tie", "played_on", "similar_name"), 409),
    "too_large": 413,
    "busy": 503,
    "storage": 507,
}
_UNUSABLE_INPUT = 422


def warning_text(warning: ScoreWarning) -> str:
    """What to show a player."""
    is_of_whole_photo = warning.disc is None and warning.time_s is None
    if warning.code == "doubtful_side" and is_of_whole_photo and not warning.options:
        return "The discs show more colours than there are sides. Check whose they are."
    return _WARNING_TEXTS.get(warning.code, warning.message)


def rule_text(values: Collection[int], line_rule: LineRule) -> str:
    """The rule that decides which of these values a disc has."""
    if HOLE_POINTS in values:
        return "A 20 lies flat in the hole. A disc that leans in is 15."
    where = "its base touches the line" if line_rule == "base" else "any of it is over the line"
    return f"If {where}, it is {min(values)}."


def retake_helps(warning: ScoreWarning) -> bool:
    """Whether another photo can remove this doubt."""
    return warning.code in _RETAKE_CODES or warning.message.endswith(HANDS_ADVICE)


def rings_help(warning: ScoreWarning) -> bool:
    """Whether tapping the rings in the same photo can remove this doubt."""
    return warning.code in _RINGS_CODES


def error_document(error: ScorerError, source: str | None = None) -> dict[str, Any]:
    """As `error.to_dict`, with the message that suits a phone."""
    return {"source": source, "error": {"code": error.code, "message": error.phone_message}}


def status_of(error: ScorerError) -> int:
    """The error's HTTP status, for the server and for the app's worker."""
    return _STATUSES.get(error.code, _UNUSABLE_INPUT)
