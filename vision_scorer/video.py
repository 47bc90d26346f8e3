"""Score a video file."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import replace

from vision_scorer.errors import BadOptionError, UnknownSideError
from vision_scorer.game.events import Event
from vision_scorer.media.videos import open_video
from vision_scorer.results import LineRule, Round, ScoreWarning, VideoScore
from vision_scorer.rules.names import clean_name
from vision_scorer.rules.round import check_round_options
from vision_scorer.rules.shots import OpenBoardRule
from vision_scorer.rules.sides import match_sides
from vision_scorer.scoring.profile import Profile
from vision_scorer.scoring.settings import Settings
from vision_scorer.threads import one_thread
from vision_scorer.watcher import Watcher

MIN_FPS = 14.0  # tracking needs no more, so frames that nothing else depends on may go undecoded


def with_names(played: Round, players: Mapping[str, str] | None) -> Round:
    """The round with its players named. As colours may change, a word that fits no side is no error."""
    colours, names = [player.colour for player in played.players], {}
    for word, name in sorted((players or {}).items(), key=lambda pair: pair[0].casefold() in colours):
        try:
            names[match_sides(colours, [word], len(colours)).by_word[word]] = clean_name(name)
        except UnknownSideError:
            continue
    return replace(
        played,
        players=tuple(
            replace(player, name=names.get(player.colour, player.name)) for player in played.players
        ),
    )


def score_video(
    path: str | os.PathLike[str],
    *,
    start_s: float | None = None,
    end_s: float | None = None,
    discs: int | None = None,
    players: Mapping[str, str] | None = None,
    profile: Profile | str | os.PathLike[str] | None = None,
    line_rule: LineRule = "base",
    open_board: OpenBoardRule | None = None,
    board: str | None = None,
    sides: int | None = None,
    on_progress: Callable[[float, float | None], None] | None = None,
    on_event: Callable[[Event], None] | None = None,
) -> VideoScore:
    """Find and score the rounds in a video file, or in the part of it from `start_s` to `end_s`.

    `on_progress` is called with the time reached and the file's duration. Raises a ScorerError for a
    file that is no video, or for a bad option.
    """
    settings = Settings.of(profile, board, sides, line_rule)
    check_round_options(None, players, settings.side_count)
    if not 0 <= (start_s or 0) < (math.inf if end_s is None else end_s):
        raise BadOptionError("The start must be zero or more, and before the end.")
    watcher = Watcher(settings, discs, os.fsdecode(path), open_board)
    rounds: list[Round] = []
    kinds_seen = set()

    def collect(events: list[Event]) -> None:
        for event in events:
            kinds_seen.add(event.kind)
            if event.kind == "round" and isinstance(event.score, Round):
                rounds.append(with_names(event.score, players))
            if on_event:
                on_event(event)

    time_s = 0.0
    with one_thread(), open_video(path) as video:
        for frame in video.frames(start_s, end_s, least_fps=MIN_FPS):
            time_s = frame.time_s
            collect(watcher.feed(frame))
            if on_progress:
                on_progress(time_s, video.duration_s)
        collect(watcher.finish())
        warnings = []
        if video.cut_short:
            warnings.append(
                ScoreWarning(
                    "cut_short",
                    "The file is cut off or damaged. The rounds before that are given.",
                    time_s=round(time_s, 2),
                )
            )
    if "board_found" not in kinds_seen:
        warnings.append(
            ScoreWarning(
                "no_board",
                "No crokinole board was found. "
                "Save a table from a frame with `crokinole calibrate`, and give that.",
            )
        )
    elif not rounds:
        warnings.append(ScoreWarning("no_rounds", "The board was found, but no round was played on it."))
    return VideoScore(os.fsdecode(path), tuple(rounds), tuple(warnings))
