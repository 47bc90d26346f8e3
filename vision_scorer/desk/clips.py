"""Short clips that any browser plays, cut on demand from footage that it may not."""

import os
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from vision_scorer.desk.steps import digest
from vision_scorer.errors import UnreadableError
from vision_scorer.media.reels import write_reels
from vision_scorer.media.spans import TimeSpan

LONG_SIDE_PX = 1280  # about the size on the screen
MOST_KEPT = 50  # a few megabytes each


class ClipCache:
    """The clips that were last asked for, in a temporary folder."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="crokinole-clips-", ignore_cleanup_errors=True)
        self._cutting = threading.Lock()  # one at a time, so that the first to be asked for comes soonest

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
            if not clip.exists():
                for old in sorted(clip.parent.iterdir(), key=os.path.getmtime)[:-MOST_KEPT]:
                    old.unlink()
                write_reels([path], {clip: [span]}, long_side_px=LONG_SIDE_PX)

    def close(self) -> None:
        self._folder.cleanup()
