"""Store the shots that a camera counts in a practice."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from vision_scorer.matches.store import MatchStore
from vision_scorer.practice.counter import CountedShot, ShotCounter
from vision_scorer.practice.store import PracticeShot, PracticeStore, new_shot
from vision_scorer.tracking.observations import Observation

ID_BYTES = 6  # no two clash among the watches of one practice


class PracticeRecorder:
    """Counts one watcher's observations into a practice, and publishes `practice` at each change.

    It raises NotFoundError, here or later, once that has been deleted.
    """

    def __init__(
        self, store: MatchStore, practice_id: str, publish: Callable[[str, Mapping[str, Any]], None]
    ) -> None:
        self._store = PracticeStore(store.database, lambda changed: publish("practice", {"id": changed}))
        self.id = self._store.get(practice_id).id
        self._counter, self._watch_id = ShotCounter(), secrets.token_hex(ID_BYTES)
        self._written: PracticeShot | None = None

    def observe(self, observation: Observation) -> None:
        if counted := self._counter.update(observation):
            self._record(counted)

    def _record(self, counted: CountedShot) -> None:
        """Add a shot, or revise the last one unless a person has changed it."""
        shot_id, written = f"{self._watch_id}-{round(counted.time_s * 1000)}", self._written
        shot = replace(
            written if written and written.id == shot_id else new_shot(shot_id, counted.is_twenty),
            twenty=counted.is_twenty,
            rests_in=counted.rests_in,
            rest_mm=counted.rest_mm,
            from_mm=counted.from_mm,
            axes=f"{self._watch_id}-{counted.view}",
        )
        self._store.change_shot(self.id, shot_id, lambda old: shot if old in (None, written) else old)
        self._written = shot
