"""Score a round of crokinole from one photo of the board.

    import vision_scorer

    score = vision_scorer.score_photo("round.jpg", twenties={"red": 2})
    print(score.winner, score.differential)

Names load on first use, so that importing the package does not import OpenCV.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vision_scorer.calibration.hints import Hint
    from vision_scorer.errors import (
        BadOptionError,
        BadProfileError,
        NoBoardError,
        ScorerError,
        TooLargeError,
        UnknownSideError,
        UnreadableError,
    )
    from vision_scorer.game.events import Event
    from vision_scorer.live_scorer import LiveScorer
    from vision_scorer.photo import calibrate_photo, score_photo
    from vision_scorer.results import (
        Board,
        Disc,
        Player,
        PlayerStatistics,
        Rate,
        RestingDisc,
        Round,
        Score,
        ScoreWarning,
        Shot,
        Sunk,
        VideoScore,
    )
    from vision_scorer.scoring.profile import Profile
    from vision_scorer.video import score_log, score_video

__version__ = "0.3.0"

__all__ = [
    "BadOptionError",
    "BadProfileError",
    "Board",
    "Disc",
    "Event",
    "Hint",
    "LiveScorer",
    "NoBoardError",
    "Player",
    "PlayerStatistics",
    "Profile",
    "Rate",
    "RestingDisc",
    "Round",
    "Score",
    "ScoreWarning",
    "ScorerError",
    "Shot",
    "Sunk",
    "TooLargeError",
    "UnknownSideError",
    "UnreadableError",
    "VideoScore",
    "__version__",
    "calibrate_photo",
    "score_log",
    "score_photo",
    "score_video",
]

_HOMES = {
    "Event": "vision_scorer.game.events",
    "Hint": "vision_scorer.calibration.hints",
    "LiveScorer": "vision_scorer.live_scorer",
    "Profile": "vision_scorer.scoring.profile",
    "calibrate_photo": "vision_scorer.photo",
    "score_photo": "vision_scorer.photo",
    "score_log": "vision_scorer.video",
    "score_video": "vision_scorer.video",
    **dict.fromkeys(("Round", "Shot", "Sunk", "VideoScore"), "vision_scorer.results"),
    **dict.fromkeys(("PlayerStatistics", "Rate", "RestingDisc"), "vision_scorer.results"),
    **dict.fromkeys(("Board", "Disc", "Player", "Score", "ScoreWarning"), "vision_scorer.results"),
    **{name: "vision_scorer.errors" for name in __all__ if name.endswith("Error")},
}

if not TYPE_CHECKING:  # hidden from type checkers, which would otherwise accept any misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return list(__all__)
