"""Parse and check the options that `video`, `watch` and `batch` take."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from vision_scorer.cli import flags, terminal
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.options import QUOTE_LENGTH, BoardOptions, parse_board_options, parse_round_options

if TYPE_CHECKING:
    from vision_scorer.results import LineRule
    from vision_scorer.rules.shots import OpenBoardRule
    from vision_scorer.scoring.profile import Profile
    from vision_scorer.watching.watcher import Watcher

_TIME = re.compile(r"(?:[0-9]{1,6}|(?:[0-9]{1,3}:)?[0-9]{1,4}:[0-5][0-9])(?:\.[0-9]*)?")


class PlayOptions(BoardOptions):
    """Keyword arguments of score_video that watching a camera shares."""

    discs: int | None
    players: dict[str, str] | None
    profile: "Profile | None"
    line_rule: "LineRule"
    open_board: "OpenBoardRule | None"


def parse_time_s(text: str) -> float:
    """Seconds from `90`, `1:30` or `0:01:30`. Raises BadOptionError for other text."""
    if not _TIME.fullmatch(text.strip()):
        raise BadOptionError(f"Cannot read the time {text[:QUOTE_LENGTH]!r}. Write 90, 1:30 or 0:01:30.")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))


@dataclass
class FootageFlags:
    """The flags that describe the game and its board."""

    discs: flags.DiscsOption = None
    calibration: flags.CalibrationOption = None
    line_rule: flags.LineRuleOption = "base"
    open_board: flags.OpenBoardOption = None
    board: flags.BoardOption = None
    sides: flags.SidesOption = None


@dataclass
class PlayFlags(FootageFlags):
    """With those that are about one recording or camera, which `batch` does not take."""

    players: flags.PlayerOption = None
    box: flags.WatchedBoxOption = None

    @terminal.usage_errors()
    def parse(self) -> PlayOptions:
        """Their values as keyword arguments. Exits for a bad one, and opens no source."""
        round_options = parse_round_options([], self.players or [], self.line_rule)
        board_options = parse_board_options(self.board, self.sides, self.box, [])
        from vision_scorer.scoring.profile import Profile

        options: PlayOptions = {
            "discs": self.discs,
            "players": round_options["players"],
            "profile": None if self.calibration is None else Profile.load(self.calibration),
            "line_rule": round_options["line_rule"],
            "open_board": cast(
                "OpenBoardRule | None", self.open_board and self.open_board.strip().casefold()
            ),
            **board_options,
        }
        make_watcher(options, "")  # Watcher checks the rest
        return options


def make_watcher(options: PlayOptions, source: str) -> "Watcher":
    """A Watcher with these options, whose results name `source`."""
    from vision_scorer.scoring.settings import Settings
    from vision_scorer.watching.watcher import Watcher

    settings = Settings.of(options["profile"], options["board"], options["sides"], options["line_rule"])
    return Watcher(settings, options["discs"], source, options["open_board"], hint=options["hint"])
