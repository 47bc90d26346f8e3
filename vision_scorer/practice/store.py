"""A practice as a set of records, in which each shot is one, and the reads and writes of it."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby

from vision_scorer.inputs.result_json import from_fields
from vision_scorer.matches.database import Database
from vision_scorer.matches.errors import DamagedMatchError, NotFoundError, StorageError
from vision_scorer.matches.loading import START_YEARS, checking
from vision_scorer.matches.record_sets import delete_set, set_numbers
from vision_scorer.matches.records import Connection, RecordSet, timestamp
from vision_scorer.results import Point, Rate, RestingPlace

SHOT_KEY = "shot:"  # and then the shot's id


class DamagedPracticeError(StorageError):
    """A practice's rows cannot be parsed, or make no sense. They stay in the database."""

    def __init__(self, practice_id: str) -> None:
        super().__init__("This practice is damaged. Restore it from a backup, or delete it.")
        self.practice_id = practice_id


@dataclass(frozen=True)
class PracticeShot:
    """One attempt. What only a camera can say is None when none did.

    Points are in board millimetres, and can be compared among shots that have the same `axes`.
    """

    id: str
    taken: datetime
    twenty: bool
    rests_in: RestingPlace | None = None
    rest_mm: Point | None = None
    from_mm: Point | None = None
    axes: str | None = None


@dataclass(frozen=True)
class StoredPractice:
    """One sitting's shots, in order. `player` is empty when no name was given."""

    id: str
    revision: int
    started: datetime
    player: str
    shots: tuple[PracticeShot, ...]

    @property
    def twenties(self) -> Rate:
        return Rate(sum(shot.twenty for shot in self.shots), len(self.shots))

    @property
    def streak(self) -> int:
        """The 20s since the last miss."""
        return self._streaks[-1] if self.shots else 0

    @property
    def best_streak(self) -> int:
        return max(self._streaks, default=0)

    @property
    def _streaks(self) -> list[int]:
        """The 20s in each run of 20s or of misses."""
        return [sum(run) for _, run in groupby(shot.twenty for shot in self.shots)]


def practice_from(records: RecordSet) -> StoredPractice:
    """The practice that these records make. Raises whatever they cause, if they make no sense."""
    own = {key: json.loads(text) for key, text in records.values().items()}
    shots = [
        value | {"id": key.removeprefix(SHOT_KEY)} for key, value in own.items() if key.startswith(SHOT_KEY)
    ]
    shots.sort(key=lambda shot: (datetime.fromisoformat(shot["taken"]), shot["id"]))
    fields = {"player": "", **own, "id": records.id, "revision": records.revision, "shots": shots}
    practice = from_fields(StoredPractice, fields)
    if any(time.year not in START_YEARS for time in (practice.started, *(s.taken for s in practice.shots))):
        raise ValueError("a time is out of range")
    return practice


class PracticeStore:
    """The practices in a database. `on_change` is given the id of each that changes, once that is stored.

    What takes an id raises NotFoundError or DamagedPracticeError.
    """

    def __init__(self, database: Database, on_change: Callable[[str], None]) -> None:
        self._database, self._on_change = database, on_change

    def create(self, practice_id: str, player: str) -> None:
        """Start a practice, unless one has this id."""
        with self._database.transaction(write=True) as db, _checking(practice_id):
            if not (records := RecordSet.load(db, "practice", practice_id)).exists:
                now = timestamp()
                records.create({"started": now, "player": player or None}, now)
        self._on_change(practice_id)

    def get(self, practice_id: str) -> StoredPractice:
        with self._database.transaction() as db:
            return _load(db, practice_id)[1]

    def ids(self) -> list[str]:
        """Every practice's id, damaged or not, the newest first."""
        with self._database.transaction() as db:
            return list(set_numbers(db, "practice", order="started DESC"))

    def each(self, ids: Iterable[str], damaged: list[DamagedPracticeError]) -> Iterator[StoredPractice]:
        """Those of these practices that can be read. `damaged` gains an error for each of the others."""
        for practice_id in ids:
            try:
                yield self.get(practice_id)
            except DamagedPracticeError as error:
                damaged.append(error)
            except NotFoundError:  # deleted meanwhile
                continue

    def rename(self, practice_id: str, player: str) -> None:
        with self._changing(practice_id) as (records, practice):
            if player != practice.player:
                records.save({"player": player or None})

    def change_shot(
        self, practice_id: str, shot_id: str, change: Callable[[PracticeShot | None], PracticeShot | None]
    ) -> None:
        """Replace a shot, or None for a new one, with what `change` makes of it. None takes it back.

        One that has been taken back stays so, whatever arrives late.
        """
        key = SHOT_KEY + shot_id
        with self._changing(practice_id) as (records, practice):
            old = next((shot for shot in practice.shots if shot.id == shot_id), None)
            if (old or key not in records.by_key()) and (new := change(old)) != old:
                own = new and {name: value for name, value in vars(new).items() if name != "id"}
                records.save({key: own})

    def delete(self, practice_id: str) -> None:
        """Delete a practice, whether it is sound, damaged or gone already."""
        with self._database.transaction(write=True) as db:
            delete_set(db, "practice", practice_id)
        self._on_change(practice_id)

    @contextmanager
    def _changing(self, practice_id: str) -> Iterator[tuple[RecordSet, StoredPractice]]:
        with self._database.transaction(write=True) as db:
            records, practice = _load(db, practice_id)
            yield records, practice
        if records.revision != practice.revision:
            self._on_change(practice_id)


def new_shot(shot_id: str, twenty: bool) -> PracticeShot:
    """A shot that is taken now."""
    return PracticeShot(shot_id, datetime.now(UTC), twenty, "hole" if twenty else None)


def _load(db: Connection, practice_id: str) -> tuple[RecordSet, StoredPractice]:
    with _checking(practice_id):
        if (records := RecordSet.load(db, "practice", practice_id)).exists:
            return records, practice_from(records)
    if practice_id in set_numbers(db, "practice"):  # under the name that a damaged id is given
        raise DamagedPracticeError(practice_id)
    raise NotFoundError("There is no such practice. It may have been deleted.")


@contextmanager
def _checking(practice_id: str) -> Iterator[None]:
    try:
        with checking(practice_id, "it"):
            yield
    except DamagedMatchError:
        raise DamagedPracticeError(practice_id) from None
