"""Make the matches' videos on a thread, so that the desk goes on answering."""

import threading
from concurrent.futures import CancelledError
from pathlib import Path

from vision_scorer.batch.channel_archive import write_archive_channel
from vision_scorer.batch.channel_files import ChannelFiles
from vision_scorer.batch.match_videos import has_match_videos, publish_matches
from vision_scorer.batch.sources import CHANNEL_FOLDER
from vision_scorer.desk.review import FolderReview, ReviewState
from vision_scorer.desk.schemas import PublishingJson
from vision_scorer.errors import ScorerError
from vision_scorer.matches.archive import Note


class Publisher:
    """Runs one publication at a time, and knows how the last went."""

    def __init__(self, review: FolderReview) -> None:
        self._review = review
        self._lock, self._stopping = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None
        is_published = review.latest.folder.run.channel.wants_any or has_match_videos(review.path)
        self._revision = review.latest.revision if is_published else None  # of what was published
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

    def is_outdated(self, revision: str) -> bool:
        """Whether the results, whose `revision` this is now, have changed since they were published."""
        return self._revision not in (None, revision)

    def to_json(self, revision: str) -> PublishingJson:
        is_outdated = self.is_outdated(revision)
        return PublishingJson(
            share=self._share, files=[*self.videos], problem=self._problem, is_outdated=is_outdated
        )

    def stop(self) -> None:
        """Have it break off. The videos that are finished stay."""
        self._stopping.set()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _publish(self, state: ReviewState) -> None:
        folder = state.folder
        paths = {source.name: source.path for source in folder.run.sources}
        try:
            made = publish_matches(
                state.matches, paths, folder.path, self._on_progress, folder.run.channel.with_results
            )
            self.videos = {video.name: video for video in made.videos}
            failures = [*made.failures, *self._write_channel_files(folder.run.channel)]
            problems = [f"{note.file}: {note.message}" for note in failures]
            self._problem = " ".join(problems) if problems or made.videos else "No match was filmed."
        except CancelledError:
            self._revision = ""  # that of no results, since some videos were not made
        except ScorerError as error:
            self._problem = error.message
        finally:
            self._share = None

    def _write_channel_files(self, wanted: ChannelFiles) -> list[Note]:
        """Renew the chapters, subtitles and reels that the batch made. Returns any failures."""
        if not wanted.wants_any:
            return []
        review = self._review
        review.write_outputs()
        if review.outputs_problem or review.written_results is None:
            return [Note(CHANNEL_FOLDER, f"Its files were not renewed. {review.outputs_problem}")]
        return write_archive_channel(
            review.written_results, review.path, wanted, on_frame=self._check_running
        )

    def _check_running(self) -> None:
        if self._stopping.is_set():
            raise CancelledError

    def _on_progress(self, share: float) -> None:
        self._check_running()
        self._share = share
