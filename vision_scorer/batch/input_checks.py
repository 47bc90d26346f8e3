"""Checks that the roster and the corrections file share: colour words, and times in a video."""

from difflib import get_close_matches

from vision_scorer.errors import BadOptionError
from vision_scorer.matches.archive import full_clock
from vision_scorer.results import COLOUR_WORDS
from vision_scorer.rules.sides import known_words

# 12:30 mistaken for 12:30:00 is at least an hour, and far past the video's end. A time only a little past
# the end can be meant: a match's slot rounded up, or a round played after the camera stopped.
HOUR_S = 3600
MAX_VIDEO_LENGTHS = 2


def check_colour_word(word: str) -> None:
    """Raise BadOptionError, with the likeliest spelling, unless a lower-case word names a colour."""
    if word not in known_words():
        hint = "".join(f" Did you mean {close}?" for close in get_close_matches(word, COLOUR_WORDS, 1))
        raise BadOptionError(f"{word!r} is not a colour.{hint} Use one of {', '.join(COLOUR_WORDS)}.")


def check_video_time(time_s: float, file: str, duration_s: float | None) -> None:
    """Raise BadOptionError for a time far past the end of a video. Any time passes if the end is unknown."""
    if duration_s is not None and time_s >= max(HOUR_S, MAX_VIDEO_LENGTHS * duration_s):
        raise BadOptionError(
            f"The time {full_clock(time_s)} is far past the end of {file}, at {full_clock(duration_s)}. "
            "For twelve and a half minutes write 0:12:30, or 750 seconds."
        )
