"""The desk's operations."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from pydantic import Field

from vision_scorer.batch.sources import Source
from vision_scorer.desk.answers import STALE, change_for, change_for_missed, summary, undoing
from vision_scorer.desk.clips import ClipCache, playable_file
from vision_scorer.desk.publishing import Publisher
from vision_scorer.desk.review import FolderReview, ReviewState
from vision_scorer.desk.schemas import CorrectionsChange, DeskJson, MissedRound, SavedAnswerJson, StepAnswer
from vision_scorer.desk.steps import digest
from vision_scorer.errors import BadOptionError, ScorerError
from vision_scorer.matches.errors import NotFoundError, StaleError
from vision_scorer.matches.operations import Service, operation
from vision_scorer.media.discovery import Kind
from vision_scorer.media.encoding import encode_reduced_jpeg
from vision_scorer.media.photos import open_photo
from vision_scorer.media.spans import TimeSpan

DESK = "/v1/desk"
FOLDER = DESK + "/{key}"
BEHIND = "Answers are being saved, and the report and CSVs will follow as soon as they can."
LONGEST_CLIP_S = 15
PHOTO_LONG_SIDE_PX, PHOTO_QUALITY = 2000, 85

Seconds = Annotated[float, Field(ge=0, le=10**6)]


class DeskService(Service):
    """Reviews the results in `path`. `add_to_club` stores their matches, and says in lines how it went.

    Raises ScorerError for a folder that holds no results.
    """

    def __init__(self, path: Path, add_to_club: Callable[[], list[str]]) -> None:
        self.review = FolderReview(path)
        self._key, self._add_to_club = digest(str(path.resolve())), add_to_club
        self._clips, self._publisher = ClipCache(), Publisher(self.review)
        self._club_lines: list[str] = []

    def stop(self) -> None:
        """Have any clip or publication break off. It does not wait for them."""
        self._clips.stop()
        self._publisher.stop()

    def close(self) -> None:
        """Stop, and bring the report and the exports up to date."""
        self.stop()
        self.review.close()
        self._publisher.wait()
        self._clips.close()

    def has_outdated_videos(self) -> bool:
        """Whether what was published lacks a change that this desk has seen."""
        return self._publisher.is_outdated(self.review.latest.revision)

    @operation("GET", DESK)
    def desk(self, revision: str = "") -> DeskJson:
        """The results as steps, and the state of what is made from them."""
        review, problem = self.review, None
        try:
            state = review.state()
        except ScorerError as error:
            state, problem = review.latest, error.message
        outputs = (
            f"The report and CSVs are {'up' if review.has_current_outputs else 'being brought up'} to date."
        )
        notes = [*results.failures, *results.notes] if (results := review.written_results) else []
        return DeskJson(
            key=self._key,
            folder=review.path.resolve().name,
            revision=state.revision,
            results=None if revision == state.revision else state.document,
            problem=problem or (review.outputs_problem and f"{BEHIND} {review.outputs_problem}"),
            outputs=outputs,
            notes=[f"{note.file}: {note.message}" for note in notes],
            publishing=self._publisher.to_json(state.revision),
            club=self._club_lines,
        )

    @operation("POST", f"{FOLDER}/answers")
    def answer_step(self, key: str, body: StepAnswer) -> SavedAnswerJson:
        """Save an answer. It is refused if the step has changed since it was shown, unless to this answer."""

        def change_of(state: ReviewState) -> CorrectionsChange:
            step = next((each for each in state.steps if each.id == body.step), None)
            if step is None:
                raise StaleError(STALE)
            change = change_for(step, body, state.saved)
            if change.removed == change.added:
                return change if step.version == body.version else CorrectionsChange(added=change.added)
            if step.version != body.version or body.action not in step.actions:
                raise StaleError(STALE)
            return change

        return self._saved(key, change_of, body.step)

    @operation("POST", f"{FOLDER}/rounds")
    def add_missed_round(self, key: str, body: MissedRound) -> SavedAnswerJson:
        """Add a round that the scorer did not find."""
        return self._saved(key, lambda state: change_for_missed(state.folder, body, state.saved))

    @operation("POST", f"{FOLDER}/undo")
    def undo_answer(self, key: str, body: CorrectionsChange) -> SavedAnswerJson:
        """Take back an answer, given the `change` that it made."""
        return self._saved(key, lambda state: undoing(state.saved, body), is_typed=False)

    @operation("POST", f"{FOLDER}/publish")
    def publish(self, key: str) -> DeskJson:
        """Start making each match's video, with its chapters and subtitles."""
        self._check_key(key)
        self._publisher.start()
        return self.desk()

    @operation("POST", f"{FOLDER}/club")
    def add_to_club(self, key: str) -> DeskJson:
        """Add the matches to the club's database. Doing so again doubles none."""
        self._check_key(key)
        with self.review.cache_lock:
            self._club_lines[:] = self._add_to_club()
        return self.desk()

    @operation("GET", f"{DESK}/footage", files={"video/mp4": None})
    def footage(self, file: str) -> Path:
        """One of the batch's videos, if browsers play it with the times that the results give."""
        return playable_file(self._source(file, "video").path)

    @operation("GET", f"{DESK}/clip", files={"video/mp4": None})
    def clip(self, file: str, start_s: Seconds, end_s: Seconds) -> Path:
        """A few seconds of one of the batch's videos, in a form that every browser plays."""
        if not 0 < end_s - start_s <= LONGEST_CLIP_S:
            raise BadOptionError(f"A clip ends after it starts, and lasts at most {LONGEST_CLIP_S} seconds.")
        return self._clips.clip(self._source(file, "video").path, TimeSpan(start_s, end_s))

    @operation("GET", f"{DESK}/published", files={"video/mp4": None})
    def published_video(self, name: str) -> Path:
        """One of the videos of the last publication."""
        video = self._publisher.videos.get(name)
        if video is None or not video.is_file():
            raise NotFoundError("There is no such video. Publish the matches again.")
        return video

    @operation("GET", f"{DESK}/picture", files={"image/webp": None})
    def final_position(self, file: str, number: int) -> bytes:
        """The final position of a file's round, with each disc's value. Rounds count from 0."""
        if not (webp := self.review.pictures.get((file, number))):
            raise NotFoundError("That round has no picture.")
        return webp

    @operation("GET", f"{DESK}/photo", files={"image/jpeg": None})
    def plain_photo(self, file: str) -> bytes:
        """One of the batch's photos, with nothing drawn on it."""
        pixels = open_photo(self._source(file, "photo").path).pixels(PHOTO_LONG_SIDE_PX)
        return encode_reduced_jpeg(pixels.rgb, PHOTO_LONG_SIDE_PX, PHOTO_QUALITY)

    def _source(self, file: str, kind: Kind) -> Source:
        source = self.review.latest.folder.sources.by_name.get(file)
        if source is None or source.kind != kind:
            raise NotFoundError(f"There is no such {kind} among these results.")
        return source

    def _check_key(self, key: str) -> None:
        if key != self._key:
            raise NotFoundError("This desk now has other results. Reload the page.")

    def _saved(
        self,
        key: str,
        change_of: Callable[[ReviewState], CorrectionsChange],
        step_id: str = "",
        is_typed: bool = True,
    ) -> SavedAnswerJson:
        self._check_key(key)
        change = self.review.save(change_of, is_typed)
        answered = self.review.latest.step_with(change.added)
        return SavedAnswerJson(
            desk=self.desk(),
            change=change.model_dump(exclude_defaults=True),
            step=step_id or (answered.id if answered else ""),
            summary=summary(change),
        )
