"""The operations for what follows a stage: another stage, a play-off, and rulings on them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from vision_scorer.club import bodies, documents, loading, stages
from vision_scorer.club import served_schemas as served
from vision_scorer.club.corrections import followed_through
from vision_scorer.club.event import ClubEvent
from vision_scorer.club.store import ClubStore, ClubWrite
from vision_scorer.matches.operations import Service, operation
from vision_scorer.matches.service import Id

EVENTS = "/v1/club/events"
EVENT = EVENTS + "/{event_id}"
STAGE = EVENT + "/stages/{stage}"

StageNumber = Annotated[int, Field(ge=1, le=bodies.MAX_STAGES)]


class StageService(Service, ABC):
    """A part of `ClubService`."""

    _store: ClubStore

    @operation("POST", f"{EVENT}/playoff")
    def start_playoff(self, event_id: Id, body: bodies.NewPlayoff) -> served.ClubEventJson:
        """Seed a play-off from the standings. Its stages become further games."""

        def change(write: ClubWrite, event: ClubEvent) -> ClubEvent:
            return stages.refuse_playoff(loading.load_progress(write.db, event), body)

        return self._change(event_id, change)

    @operation("DELETE", f"{EVENT}/playoff")
    def cancel_playoff(self, event_id: Id) -> served.ClubEventJson:
        """Call the play-off off, before it has started."""
        return self._change(event_id, lambda _, event: stages.without_playoff(event))

    @operation("POST", f"{EVENT}/playoff/preview")
    def preview_playoff(self, event_id: Id, body: bodies.NewPlayoff) -> served.ProposalJson:
        """The ties across this play-off's cuts, and why it would be refused. Nothing is stored."""
        progress = self._store.progress(event_id)
        ties = documents.tie_documents(progress.event, stages.proposed_playoff(progress, body).seed_ties)
        return {"ties": ties, "problem": stages.problem(lambda: stages.refuse_playoff(progress, body))}

    @operation("PUT", STAGE)
    def set_stage(self, event_id: Id, stage: StageNumber, body: bodies.NewStage) -> served.ClubEventJson:
        """Regroup by rank for a further stage, or set the last one up again before its first game."""
        return self._change(event_id, lambda write, event: stages.with_stage(write, event, stage, body))

    @operation("POST", f"{STAGE}/preview")
    def preview_stage(
        self, event_id: Id, stage: StageNumber, body: bodies.NewStage
    ) -> served.StagePreviewJson:
        """Who would go where, and why the stage would be refused. Nothing is stored."""
        progress = self._store.progress(event_id)
        event, before, ties = stages.proposed_stage(progress, stage, body)
        return {
            "pools": documents.proposed_pools(event, before),
            "ties": documents.tie_documents(event, ties),
            "problem": stages.problem(lambda: stages.refuse_stage(progress, stage, body)),
        }

    @operation("DELETE", STAGE)
    def remove_stage(self, event_id: Id, stage: StageNumber) -> served.ClubEventJson:
        """Take the last stage away, before its first game."""
        return self._change(event_id, lambda write, event: stages.without_stage(write, event, stage))

    @operation("POST", f"{EVENT}/ruling")
    def rule(self, event_id: Id, body: bodies.Ruling) -> served.ClubEventJson:
        """Draw again, or let stand, the pools and play-off games that no longer follow from the results."""
        return self._change(event_id, lambda write, event: followed_through(write, event, body.later))

    @abstractmethod
    def _change(
        self, event_id: str, change: Callable[[ClubWrite, ClubEvent], ClubEvent]
    ) -> served.ClubEventJson:
        """Store what `change` makes of an event, and answer with that."""
