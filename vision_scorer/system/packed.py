"""A list that takes little memory."""

import pickle
import zlib
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Packed(Generic[T]):
    """A list that is kept compressed, so that a whole archive's results fit in memory."""

    def __init__(self) -> None:
        self._packed: list[bytes] = []

    def extend(self, items: Iterable[T]) -> None:
        self._packed.append(zlib.compress(pickle.dumps(list(items))))

    def __iter__(self) -> Iterator[T]:
        return (item for packed in self._packed for item in pickle.loads(zlib.decompress(packed)))
