"""When the discs in a film set off and stop."""

from collections.abc import Iterator
from pathlib import Path

from vision_scorer.media.timing import MIN_FPS
from vision_scorer.media.videos import open_video
from vision_scorer.scoring.settings import Settings
from vision_scorer.tracking.observations import SettledPosition
from vision_scorer.tracking.observer import Observer

SAME_SHOT_S = 0.5  # two readings of when a shot set off agree within this


def movements_s(film: Path) -> Iterator[tuple[float, float]]:
    """When each thing that moved by itself set off and stopped, as the native tracker sees it."""
    observer = Observer(Settings.of(None, None, None))
    with open_video(film) as video:
        for frame in video.frames(least_fps=MIN_FPS):
            for seen in observer.feed(frame):
                if isinstance(seen, SettledPosition) and seen.movement:
                    yield seen.movement.time_s, seen.movement.time_s + seen.movement.duration_s
