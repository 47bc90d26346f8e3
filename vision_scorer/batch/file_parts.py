"""Score a long video as `score_video` does, in steps: observe each part, then referee them together."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from vision_scorer.calibration.geometry import Array
from vision_scorer.game.events import Event
from vision_scorer.game.options import GameRules
from vision_scorer.media.recordings import Cut
from vision_scorer.media.spans import TimeSpan
from vision_scorer.media.timing import MIN_FPS
from vision_scorer.media.videos import open_video
from vision_scorer.results import VideoScore
from vision_scorer.scoring.settings import Settings, checked_hint
from vision_scorer.tracking.observations import Observation
from vision_scorer.video import cut_short_warning, score_observations
from vision_scorer.watching.handover import Handover, PartObserver, joined
from vision_scorer.watching.observation_log import log_bytes, logged_observations
from vision_scorer.watching.watcher import game_rules

TIME_ROUNDING_S = 0.005  # observations give times to a hundredth of a second


@dataclass(frozen=True)
class ObservedPart:
    """What was observed from a part's start to its handover, or to the end of the video if it had none."""

    log: bytes  # compressed
    end_s: float  # the time of its last frame
    next_start_s: float | None  # of the part that took over there
    is_cut_short: bool

    @property
    def handover(self) -> Handover | None:
        return None if self.next_start_s is None else Handover(self.next_start_s, self.end_s)


def observe_part(
    path: str, options: Mapping[str, Any], starts_s: Sequence[float], on_time: Callable[[float], None]
) -> ObservedPart:
    """Observe the part at the first of `starts_s`, on one core. `options` are those of `score_video`."""
    settings, rules = _settings_and_rules(options)
    observer, time_s = PartObserver(settings, checked_hint(options.get("hint")), starts_s), 0.0
    observations: list[Observation] = []
    with (
        open_video(path, most_threads=1) as video,
        closing(video.frames_near(starts_s[0], MIN_FPS)) as frames,
    ):
        for frame in frames:
            if (time_s := frame.time_s) >= starts_s[0]:
                observations += observer.feed(frame)
                on_time(time_s)
            if observer.handover:
                break
    next_start_s = observer.handover.start_s if observer.handover else None
    return ObservedPart(zlib.compress(log_bytes(rules, observations)), time_s, next_start_s, video.cut_short)


def score_parts(
    path: str, options: Mapping[str, Any], parts: Sequence[ObservedPart], on_event: Callable[[Event], None]
) -> VideoScore:
    """Referee parts that each hand over to the next. Raises HandoverError if they do not meet."""
    observations = joined((logged_observations(zlib.decompress(each.log)), each.handover) for each in parts)
    notes = [cut_short_warning(Cut(path, parts[-1].end_s), is_piece=False)] if parts[-1].is_cut_short else []
    _, rules = _settings_and_rules(options)
    return score_observations(observations, path, rules, options.get("players"), notes, on_event)


def pictures_at(path: str, times_s: Sequence[float]) -> Iterator[Array | None]:
    """The RGB picture at each of these observations' times, which are in order. The video is read once."""
    spans = [TimeSpan(time_s, time_s) for time_s in times_s]
    with open_video(path) as video, closing(video.frames_around(spans)) as frames:
        for time_s in times_s:
            yield next((frame.rgb() for frame in frames if frame.time_s >= time_s - TIME_ROUNDING_S), None)


def _settings_and_rules(options: Mapping[str, Any]) -> tuple[Settings, GameRules]:
    settings = Settings.of(
        options.get("profile"), options.get("board"), options.get("sides"), options.get("line_rule", "base")
    )
    return settings, game_rules(settings, options.get("discs"), options.get("open_board"))
