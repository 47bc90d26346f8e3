"""Parse and check the options that `video` and `watch` take."""

import re
from typing import TYPE_CHECKING, TypedDict, cast

from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.options import QUOTE_LENGTH, parse_board_options, parse_round_options

if TYPE_CHECKING:
    from vision_scorer.calibration.hints import Hint
    from vision_scorer.results import LineRule
    from vision_scorer.rules.shots import OpenBoardRule
    from vision_scorer.scoring.profile import Profile
    from vision_scorer.watching.watcher import Watcher

_TIME = re.compile(r"(?:[0-9]{1,6}|(?:[0-9]{1,3}:)?[0-9]{1,4}:[0-5][0-9])(?:\.[0-9]*)?")


class PlayOptions(TypedDict):
    """Keyword arguments of score_video that watching a camera shares."""

    discs: int | None
    players: dict[str, str] | None
    profile: "Profile | None"
    line_rule: "LineRule"
    open_board: "OpenBoardRule | None"
    board: str | None
    sides: int | None
    hint: "Hint | None"


def parse_time_s(text: str) -> float:
    """Seconds from `90`, `1:30` or `0:01:30`. Raises BadOptionError for other text."""
    if not _TIME.fullmatch(text.strip()):
        raise BadOptionError(f"Cannot read the time {text[:QUOTE_LENGTH]!r}. Write 90, 1:30 or 0:01:30.")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))


def parse_play_options(
    discs: int | None,
    players: list[str] | None,
    calibration: str | None,
    line_rule: str,
    open_board: str | None,
    board: str | None,
    sides: int | None,
    box: str | None = None,
) -> PlayOptions:
    """The flags' values as keyword arguments. Raises a ScorerError for a bad one, and opens no source."""
    round_options = parse_round_options([], players or [], line_rule)
    board_options = parse_board_options(board, sides, box, [])
    from vision_scorer.scoring.profile import Profile

    options: PlayOptions = {
        "discs": discs,
        "players": round_options["players"],
        "profile": None if calibration is None else Profile.load(calibration),
        "line_rule": round_options["line_rule"],
        "open_board": cast("OpenBoardRule | None", open_board and open_board.strip().casefold()),
        "board": board_options["board"],
        "sides": board_options["sides"],
        "hint": board_options["hint"],
    }
    make_watcher(options, "")  # Watcher checks the rest
    return options


def make_watcher(options: PlayOptions, source: str) -> "Watcher":
    """A Watcher with these options, whose results name `source`."""
    from vision_scorer.scoring.settings import Settings
    from vision_scorer.watching.watcher import Watcher

    settings = Settings.of(options["profile"], options["board"], options["sides"], options["line_rule"])
    return Watcher(settings, options["discs"], source, options["open_board"], hint=options["hint"])
