"""`LiveScorer`: the watching engine, for a program that reads its own frames."""

import math
import os
from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from vision_scorer.calibration.hints import Hint
from vision_scorer.errors import BadOptionError, UnreadableError
from vision_scorer.game.events import Event
from vision_scorer.game.options import DEFAULT_OPTIONS, FILE_OPTIONS
from vision_scorer.images.arrays import array_to_rgb
from vision_scorer.images.frames import Frame
from vision_scorer.inputs.arguments import checked_seconds, wrong_type
from vision_scorer.results import LineRule, VideoScore
from vision_scorer.rules.round import check_round_options
from vision_scorer.rules.shots import OpenBoardRule
from vision_scorer.scoring.profile import Profile
from vision_scorer.scoring.settings import Settings, checked_hint
from vision_scorer.system.threads import one_thread
from vision_scorer.video import EventCollector, with_names
from vision_scorer.watching.watcher import Watcher

MAX_FRAMES_AT_ONE_TIME = 100  # a file may repeat a time, but after this many the caller's clock has stopped
_CLOCK_ADVICE = "For a camera, pass time.monotonic()."
_FRAME_ADVICE: dict[type, str] = {
    type(None): "Stop when there are no more frames.",
    tuple: "OpenCV's `read()` gives (ok, frame): pass the second.",
}


class LiveScorer:
    """Watches one board in the frames that it is fed, and returns what happens. Use it from one thread.

    The options are those of `score_video`. With `from_file`, a doubtful round waits for the next one to
    settle it, as it does there. `source` names the footage in results. A frame or a time that is refused
    with a ScorerError leaves the game as it was.
    """

    def __init__(
        self,
        *,
        discs: int | None = None,
        players: Mapping[str, str] | None = None,
        profile: Profile | str | os.PathLike[str] | None = None,
        line_rule: LineRule = "base",
        open_board: OpenBoardRule | None = None,
        board: str | None = None,
        sides: int | None = None,
        hint: Hint | None = None,
        from_file: bool = False,
        source: str = "<frames>",
    ) -> None:
        settings = Settings.of(profile, board, sides, line_rule)
        check_round_options(None, players, settings.side_count)
        if not isinstance(from_file, bool):
            raise wrong_type("from_file", "True or False", from_file)
        if not isinstance(source, str):
            raise wrong_type("source", "text that names the footage", source)
        options = FILE_OPTIONS if from_file else DEFAULT_OPTIONS
        self._watcher = Watcher(
            settings, discs, source, open_board, hint=checked_hint(hint), referee_options=options
        )
        self._source, self._players, self._events = source, dict(players or {}), EventCollector(None)
        self._time_s, self._frames_at_time = -math.inf, 0
        self._is_finished = False

    def feed_bgr(self, frame: np.ndarray, time_s: float) -> list[Event]:
        """Take the next frame in OpenCV's order of colours, and return what happened. It is copied."""
        return self._feed(frame, time_s, is_bgr=True)

    def feed_rgb(self, frame: np.ndarray, time_s: float) -> list[Event]:
        """Take the next frame in RGB order, and return what happened. It is copied."""
        return self._feed(frame, time_s, is_bgr=False)

    def end_round(self) -> list[Event]:
        """End the round in play, as when a player gives it up, and return its event if there was one."""
        return [] if self._is_finished else self._collect(self._watcher.end_round())

    def finish(self) -> list[Event]:
        """Say that there are no more frames, and return the events of the rounds not yet reported."""
        was_finished, self._is_finished = self._is_finished, True
        return [] if was_finished else self._collect(self._watcher.finish())

    def result(self) -> VideoScore:
        """The rounds reported so far, with their statistics. After `finish`, that is all of them."""
        return self._events.result(
            self._source, self._watcher.rules, self._players, [self._watcher.other_boards]
        )

    def _feed(self, frame: np.ndarray, time_s: float, *, is_bgr: bool) -> list[Event]:
        if self._is_finished:
            raise BadOptionError("This LiveScorer has finished. Make another for more frames.")
        if not isinstance(frame, np.ndarray):
            advice = _FRAME_ADVICE.get(type(frame), "Use numpy.asarray.")
            raise UnreadableError(f"{wrong_type('frame', 'a NumPy array', frame).message} {advice}")
        time_s = self._checked_time(time_s)
        with one_thread():
            pixels = array_to_rgb(frame)
            # The engine keeps recent frames, and a camera's driver may write the next into the same buffer.
            rgb = cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB) if is_bgr else pixels.copy()
            events = self._watcher.feed(Frame.from_rgb(rgb, time_s))
        self._frames_at_time = self._frames_at_time + 1 if time_s == self._time_s else 1
        self._time_s = time_s
        return self._collect(events)

    def _checked_time(self, time_s: float) -> float:
        time_s = checked_seconds("time_s", time_s)
        if not 0 <= time_s < math.inf:
            raise BadOptionError(f"`time_s` must be zero or more seconds, not {time_s}. {_CLOCK_ADVICE}")
        if time_s < self._time_s:
            raise BadOptionError(
                f"`time_s` went back from {self._time_s:.3f} to {time_s:.3f}. Feed frames in order, "
                "and make another LiveScorer for footage that starts again."
            )
        if time_s == self._time_s and self._frames_at_time >= MAX_FRAMES_AT_ONE_TIME:
            raise BadOptionError(
                f"`time_s` has been {time_s:.3f} for {self._frames_at_time} frames. {_CLOCK_ADVICE}"
            )
        return time_s

    def _collect(self, events: list[Event]) -> list[Event]:
        """Keep the rounds among the events, and give the events with their players named."""
        self._events.add(events)
        return [
            replace(event, score=with_names(event.score, self._players)) if event.score else event
            for event in events
        ]
