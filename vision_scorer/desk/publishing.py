"""Make the matches' videos on a thread, so that the desk goes on answering."""

import threading
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path

from vision_scorer.batch.channel_archive import write_archive_channel
from vision_scorer.batch.channel_files import ChannelFiles
from vision_scorer.batch.match_videos import publish_matches
from vision_scorer.batch.sources import CHANNEL_FOLDER
from vision_scorer.desk.review import FolderReview, ReviewState
from vision_scorer.desk.schemas import PublishingJson
from vision_scorer.errors import ScorerError


class Publisher:
    """Runs one publication at a time, and knows how the last went."""

    def __init__(self, review: FolderReview) -> None:
        self._review = review
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None
        self._revision: str | None = None
        self._share: float | None = None
        self.videos: dict[str, Path] = {}  # by their names
        self._problem: str | None = None

    def start(self) -> None:
        """Publish the results as they are now, unless a publication is running. Raises ScorerError."""
        state = self._review.state()
        with self._lock:
            if self._share is None:
                self._revision, self._share, self.videos, self._problem = state.revision, 0.0, {}, None
                self._thread = threading.Thread(target=self._publish, args=(state,), name="publishing")
                self._thread.start()

    def to_json(self, revision: str) -> PublishingJson:
        """`revision` is that of the results now."""
        is_outdated = self._revision not in (None, revision)
        return PublishingJson(
            share=self._share, files=[*self.videos], problem=self._problem, is_outdated=is_outdated
        )

    def close(self) -> None:
        """Stop. The videos that are finished stay."""
        self._closing.set()
        if self._thread:
            self._thread.join()

    def _publish(self, state: ReviewState) -> None:
        folder = state.folder
        paths = {source.name: source.path for source in folder.run.sources}
        try:
            with suppress(CancelledError):
                made = publish_matches(
                    state.matches, paths, folder.path, self._on_progress, folder.run.channel.with_results
                )
                self.videos = {video.name: video for video in made.videos}
                problems = [f"{note.file}: {note.message}" for note in made.failures]
                problems += self._write_channel_files(folder.run.channel)
                self._problem = " ".join(problems) if problems or made.videos else "No match was filmed."
        except ScorerError as error:
            self._problem = error.message
        finally:
            self._share = None

    def _write_channel_files(self, wanted: ChannelFiles) -> list[str]:
        """Renew the chapters, subtitles and reels that the batch made. Returns any failures."""
        if not wanted.wants_any:
            return []
        review, lines = self._review, list[str]()
        review.write_outputs()
        if review.outputs_problem or review.written_results is None:
            return [f"The files in {CHANNEL_FOLDER} were not renewed. {review.outputs_problem}"]
        write_archive_channel(review.written_results, review.path, wanted, lines.append)
        return [line for line in lines if line.startswith("Error")]

    def _on_progress(self, share: float) -> None:
        if self._closing.is_set():
            raise CancelledError
        self._share = share
