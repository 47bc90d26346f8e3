"""Score a round of crokinole from one photo of the board.

    import vision_scorer

    score = vision_scorer.score_photo("round.jpg", twenties={"red": 2})
    print(score.winner, score.differential)

Names load on first use, so that importing the package does not import OpenCV.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vision_scorer.calibration.hints import Hint as Hint
    from vision_scorer.errors import BadOptionError as BadOptionError
    from vision_scorer.errors import BadProfileError as BadProfileError
    from vision_scorer.errors import NoBoardError as NoBoardError
    from vision_scorer.errors import ScorerError as ScorerError
    from vision_scorer.errors import TooLargeError as TooLargeError
    from vision_scorer.errors import UnknownSideError as UnknownSideError
    from vision_scorer.errors import UnreadableError as UnreadableError
    from vision_scorer.game.events import Event as Event
    from vision_scorer.live_scorer import LiveScorer as LiveScorer
    from vision_scorer.photo import calibrate_photo as calibrate_photo
    from vision_scorer.photo import score_photo as score_photo
    from vision_scorer.results import Alternative as Alternative
    from vision_scorer.results import Board as Board
    from vision_scorer.results import Disc as Disc
    from vision_scorer.results import Player as Player
    from vision_scorer.results import PlayerStatistics as PlayerStatistics
    from vision_scorer.results import Rate as Rate
    from vision_scorer.results import RestingDisc as RestingDisc
    from vision_scorer.results import Round as Round
    from vision_scorer.results import Score as Score
    from vision_scorer.results import ScoreWarning as ScoreWarning
    from vision_scorer.results import Shot as Shot
    from vision_scorer.results import Sunk as Sunk
    from vision_scorer.results import VideoScore as VideoScore
    from vision_scorer.scoring.profile import Profile as Profile
    from vision_scorer.video import score_log as score_log
    from vision_scorer.video import score_video as score_video

__version__ = "0.3.0"

_HOMES = {
    "Event": "vision_scorer.game.events",
    "Hint": "vision_scorer.calibration.hints",
    "LiveScorer": "vision_scorer.live_scorer",
    "Profile": "vision_scorer.scoring.profile",
    "calibrate_photo": "vision_scorer.photo",
    "score_photo": "vision_scorer.photo",
    "score_log": "vision_scorer.video",
    "score_video": "vision_scorer.video",
    **dict.fromkeys(("Alternative", "Round", "Shot", "Sunk", "VideoScore"), "vision_scorer.results"),
    **dict.fromkeys(("PlayerStatistics", "Rate", "RestingDisc"), "vision_scorer.results"),
    **dict.fromkeys(("Board", "Disc", "Player", "Score", "ScoreWarning"), "vision_scorer.results"),
    **dict.fromkeys(("ScorerError", "BadOptionError", "BadProfileError"), "vision_scorer.errors"),
    **dict.fromkeys(("NoBoardError", "UnknownSideError"), "vision_scorer.errors"),
    **dict.fromkeys(("TooLargeError", "UnreadableError"), "vision_scorer.errors"),
}

if not TYPE_CHECKING:  # hidden from type checkers, which would otherwise accept any misspelt name
    __all__ = sorted([*_HOMES, "__version__"])

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return list(__all__)
