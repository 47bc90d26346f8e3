"""Find, delete and remember sets of records, whether or not they can be read."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from vision_scorer.matches.records import UNUSED_PICTURE, Connection, Kind, Parts, RecordSet

_Made = TypeVar("_Made")


class StateCache(Generic[_Made]):
    """What was made of sets, by their `state`, which any change renews. The oldest goes when it is full."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._made: OrderedDict[int, _Made] = OrderedDict()

    def get(self, state: int, make: Callable[[], _Made]) -> _Made:
        if (made := self._made.get(state)) is None:
            made = self._made[state] = make()
            if len(self._made) > self._size:
                self._made.popitem(last=False)
        return made


def delete_set(db: Connection, kind: Kind, set_id: str) -> bool:
    """Delete a set, damaged or not. Returns whether there was one."""
    if (number := set_numbers(db, kind).get(set_id)) is None:
        return False
    try:
        found = RecordSet.load(db, kind, set_id)
    except (ValueError, TypeError):
        found = None
    if found and found.number:
        found.delete()
    else:  # its stamps cannot be read, so no record of the deletion can be left
        db.execute("DELETE FROM records WHERE set_number = ?", (number,))
        db.execute("DELETE FROM writes WHERE set_number = ?", (number,))
        db.execute("DELETE FROM record_sets WHERE number = ?", (number,))
        db.execute(f"DELETE FROM round_pictures WHERE {UNUSED_PICTURE}")
    return True


def set_numbers(
    db: Connection,
    kind: Kind,
    where: str = "true",
    values: Parts | None = None,
    order: str = "changed DESC",
    column: str = "number",
) -> dict[str, int]:
    """The number, or another `column`, of each set that exists and meets a condition, by its id.

    A damaged id is given as `row-N`.
    """
    is_sound = "typeof(id) = 'text' AND id != '' AND id NOT GLOB '*[^A-Za-z0-9_-]*'"
    query = f"""SELECT iif({is_sound}, id, 'row-' || number), {column} FROM record_sets
        WHERE kind = :kind AND NOT deleted AND ({where}) ORDER BY {order}, number DESC"""
    return dict(db.execute(query, {"kind": kind, **(values or {})}).fetchall())


@contextmanager
def all_or_nothing(db: Connection) -> Iterator[None]:
    """Take back the block's changes if it raises, and leave the rest of the transaction."""
    db.execute("SAVEPOINT part")
    try:
        yield
    except Exception:
        if db.in_transaction:  # a full disk ends it
            db.execute("ROLLBACK TO part")
        raise
    finally:
        if db.in_transaction:
            db.execute("RELEASE part")
