"""Footage for a browser: the file itself where that plays, and otherwise short clips cut on demand."""

import os
import threading
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from vision_scorer.desk.steps import digest
from vision_scorer.errors import UnreadableError
from vision_scorer.media.browsers import plays_in_browsers
from vision_scorer.media.reels import write_reels
from vision_scorer.media.spans import TimeSpan

LONG_SIDE_PX = 1280  # about the size on the screen
MOST_KEPT = 50  # a few megabytes each


def playable_file(path: str) -> Path:
    """The path of a video that browsers play with the times that the results give. Raises ScorerError."""
    if not (os.path.isfile(path) and _plays(path, os.stat(path).st_mtime_ns)):
        raise UnreadableError("A browser may not play this video rightly. Ask for clips of it.")
    return Path(path)


@lru_cache
def _plays(path: str, _modified_ns: int) -> bool:
    """Every seek asks again, and a long file's index is slow to read."""
    return plays_in_browsers(path)


class ClipCache:
    """The clips that were last asked for, in a temporary folder."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="crokinole-clips-", ignore_cleanup_errors=True)
        self._cutting = threading.Lock()  # one at a time, so that the first to be asked for comes soonest
        self._stopping = threading.Event()

    def clip(self, path: str, span: TimeSpan) -> Path:
        """An H.264 MP4 of a span of the video at `path`. Raises ScorerError."""
        try:
            clip = Path(self._folder.name, f"{digest(path, os.stat(path).st_mtime_ns, span)}.mp4")
            if not clip.exists():
                self._cut(path, span, clip)
        except OSError as error:
            reason = error.strerror or error
            raise UnreadableError(f"Cannot show {path}: {reason}. Open it in a video player.") from None
        return clip

    def _cut(self, path: str, span: TimeSpan, clip: Path) -> None:
        with self._cutting:
            self._check_running()
            if not clip.exists():
                for old in sorted(clip.parent.iterdir(), key=os.path.getmtime)[:-MOST_KEPT]:
                    old.unlink()
                write_reels([path], {clip: [span]}, LONG_SIDE_PX, self._check_running)

    def _check_running(self) -> None:
        if self._stopping.is_set():
            raise UnreadableError("The desk has stopped. Start crokinole review again.")

    def stop(self) -> None:
        """Refuse the clip that is being cut, and any that wait."""
        self._stopping.set()

    def close(self) -> None:
        self._folder.cleanup()
