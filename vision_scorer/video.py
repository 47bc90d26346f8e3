"""Score a recording, or the log of what was observed in one."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from vision_scorer.calibration.hints import Hint
from vision_scorer.errors import BadOptionError, UnknownSideError
from vision_scorer.game.events import Event
from vision_scorer.game.options import FILE_OPTIONS, GameRules
from vision_scorer.game.referee import Referee
from vision_scorer.game.rounds import with_first_round_checked
from vision_scorer.inputs.arguments import check_callback, checked_path, checked_seconds
from vision_scorer.media.timing import MIN_FPS
from vision_scorer.results import LineRule, Round, Score, ScoreWarning, VideoScore
from vision_scorer.rules.names import clean_name
from vision_scorer.rules.namesakes import with_namesakes_apart
from vision_scorer.rules.round import check_round_options
from vision_scorer.rules.round_facts import watched_facts
from vision_scorer.rules.shots import OpenBoardRule
from vision_scorer.rules.sides import match_sides
from vision_scorer.rules.statistics import statistics
from vision_scorer.scoring.profile import Profile
from vision_scorer.scoring.settings import Settings, checked_hint
from vision_scorer.system.threads import one_thread
from vision_scorer.tracking.observations import Observation
from vision_scorer.watching.handover import part_starts_s
from vision_scorer.watching.watcher import Watcher, game_rules

if TYPE_CHECKING:
    from vision_scorer.media.recordings import Cut

NO_BOARD = ScoreWarning(
    "no_board",
    "No crokinole board was found. Run `crokinole calibrate` on a frame, and give the file that it saves.",
)
NO_ROUNDS = ScoreWarning("no_rounds", "The board was found, but no round was played on it.")

FilePath = str | os.PathLike[str]
_Scored = TypeVar("_Scored", bound=Score)


def with_names(played: _Scored, players: Mapping[str, str] | None) -> _Scored:
    """The score with its players named. As colours may change, a word that fits no side is no error."""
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
    path: FilePath | Sequence[FilePath],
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
    hint: Hint | None = None,
    save_log: FilePath | None = None,
) -> VideoScore:
    """Find and score the rounds in a video file, or in the part of it from `start_s` to `end_s`.

    A list of paths is the pieces of one recording, in order. `on_progress` is called with the time reached
    and the duration. `save_log` names a file for what was observed, which `score_log` reads. Raises a
    ScorerError for a file that is no video, or for a bad option.
    """
    from vision_scorer.media.lengths import seekable_length_s  # only a file needs PyAV
    from vision_scorer.media.recordings import open_recording

    settings, hint = Settings.of(profile, board, sides, line_rule), checked_hint(hint)
    check_round_options(None, players, settings.side_count)
    check_callback("on_progress", on_progress, "time_s", "duration_s")
    check_callback("on_event", on_event, "event")
    start_s = None if start_s is None else checked_seconds("start_s", start_s)
    end_s = None if end_s is None else checked_seconds("end_s", end_s)
    if not 0 <= (start_s or 0) < (math.inf if end_s is None else end_s):
        raise BadOptionError("The start must be zero or more, and before the end.")
    pieces = path if isinstance(path, list | tuple) else [path]
    paths = [checked_path("path", piece, "a video's path, or a list of paths") for piece in pieces]
    save_log = None if save_log is None else checked_path("save_log", save_log)
    rules, events = game_rules(settings, discs, open_board), EventCollector(on_event)
    with one_thread(), open_recording(paths) as video, _log_writer(save_log, rules) as log:
        source, is_whole_file = paths[0], len(paths) == 1 and start_s is None and end_s is None
        watcher = Watcher(
            settings,
            discs,
            source,
            open_board,
            hint=hint,
            on_observation=log,
            referee_options=FILE_OPTIONS,
            part_starts_s=part_starts_s(seekable_length_s(source) if is_whole_file else None),
        )
        for frame in video.frames(start_s, end_s, least_fps=MIN_FPS):
            events.add(watcher.feed(frame))
            if on_progress:
                on_progress(frame.time_s, video.duration_s)
        events.add(watcher.finish())
    notes = [cut_short_warning(cut, is_piece=len(paths) > 1) for cut in video.cuts]
    return events.result(source, rules, players, [*notes, watcher.other_boards])


def score_log(
    path: FilePath,
    *,
    discs: int | None = None,
    players: Mapping[str, str] | None = None,
    open_board: OpenBoardRule | None = None,
) -> VideoScore:
    """Referee a log that `score_video` saved, without the footage. Options not given are as they were then.

    Raises a ScorerError for a file that is no log, or for a bad option.
    """
    from vision_scorer.watching.observation_log import reading_log

    source = checked_path("path", path, "a log's path")
    with reading_log(source) as (saved, observations):
        check_round_options(None, players, saved.side_count)
        settings = Settings.of(None, None, saved.side_count)
        rules = game_rules(
            settings,
            saved.discs_each if discs is None else discs,
            saved.open_board if open_board is None else open_board,
        )
        return score_observations(observations, source, rules, players)


def score_observations(
    observations: Iterable[Observation],
    source: str,
    rules: GameRules,
    players: Mapping[str, str] | None,
    notes: Sequence[ScoreWarning] = (),
    on_event: Callable[[Event], None] | None = None,
) -> VideoScore:
    """Referee all that was observed in a recording. `notes` are warnings about the footage."""
    referee, events = Referee(rules, source, FILE_OPTIONS), EventCollector(on_event)
    for observation in observations:
        events.add(referee.update(observation))
    events.add(referee.finish())
    return events.result(source, rules, players, [*notes, referee.other_boards])


def _log_writer(
    path: FilePath | None, rules: GameRules
) -> AbstractContextManager[Callable[[Observation], None] | None]:
    if path is None:
        return nullcontext()
    from vision_scorer.watching.observation_log import writing_log  # pydantic is slow to import

    return writing_log(path, rules)


def cut_short_warning(cut: "Cut", *, is_piece: bool) -> ScoreWarning:
    message = (
        f"{cut.name} is cut off or damaged, and the rest of it was not seen."
        if is_piece
        else "The file is cut off or damaged. The rounds before that are given."
    )
    return ScoreWarning("cut_short", message, time_s=round(cut.time_s, 2))


class EventCollector:
    """Passes events on to `on_event`, and keeps the rounds among them."""

    def __init__(self, on_event: Callable[[Event], None] | None) -> None:
        self._on_event, self._has_board = on_event, False
        self._rounds: list[Round] = []

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            self._has_board |= event.score is not None
            if event.kind == "round" and isinstance(event.score, Round):
                self._rounds.append(event.score)
            if self._on_event:
                self._on_event(event)

    def result(
        self,
        source: str,
        rules: GameRules,
        players: Mapping[str, str] | None,
        notes: Sequence[ScoreWarning | None],
    ) -> VideoScore:
        """The rounds so far, named and with their statistics. `notes` are warnings about the footage."""
        rounds = self._rounds if rules.discs_each else with_first_round_checked(self._rounds)
        missing = NO_BOARD if not self._has_board else NO_ROUNDS if not rounds else None
        warnings = tuple(warning for warning in (*notes, missing) if warning)
        named = tuple(with_names(played, players) for played in rounds)
        facts = watched_facts([*map(with_namesakes_apart, named)], rules.discs_each)
        return VideoScore(source, named, warnings, tuple(statistics([facts])))
