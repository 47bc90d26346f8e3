"""Which revision last changed each part of a round or a setup, so that a stale write can be refused.

A part is named by its kind, and after a colon by which one: `status`, `twenties:0`, `disc:40,-30`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from vision_scorer.matches.errors import StaleError

MAX_WRITES_REMEMBERED = 32  # a retry comes long before this many other writes to the same round

Parts = Mapping[str, object]  # each part's value, by its name

# In the order in which to mention them: the first explains the most.
_WHAT_CHANGED = {
    "status": "That round has been scored or undone",
    "photo": "That round's photo has been changed",
    "points": "That round's result has been typed in or changed",
    "colours": "That round's colours have been changed",
    "twenties": "That round's 20s have been changed",
    "disc": "A disc in that round has been corrected",
    "answers": "That question has been answered",
    "names": "The names have been changed",
    "sides": "The players or their colours have been changed",
    "first": "The side that starts has been changed",
    "ending": "The match has been ended or resumed",
}


@dataclass(frozen=True)
class Write:
    """A request to change something. With no `revision` it is never stale."""

    revision: int | None = None  # the one that its screen showed
    screen: str | None = None
    digest: str | None = None  # the same for a retry


UNCONDITIONAL = Write()


@dataclass(frozen=True)
class History:
    """The revision and the screen of each part's last change, and the digests of the latest writes."""

    changes: Mapping[str, tuple[int, str | None]] = field(default_factory=dict)
    writes: tuple[str, ...] = ()

    def refuse_if_stale(self, write: Write, parts: Iterable[str], match_revision: int) -> None:
        """Raise StaleError if another screen or the camera changed any of `parts` after `write.revision`."""
        if write.revision is None:
            return
        kinds = set()
        for part in parts:
            revision, screen = self.changes.get(part, (0, None))
            # A revision beyond the match's own came from another database, with an import.
            if write.revision < revision <= match_revision and (screen is None or screen != write.screen):
                kinds.add(part.partition(":")[0])
        for kind, what in _WHAT_CHANGED.items():
            if kind in kinds:
                raise StaleError(
                    f"{what} since this screen showed it, so your change was not saved. "
                    "Check the score, and make the change again if it is still needed."
                )

    def after(self, write: Write, revision: int, old: Parts, new: Parts) -> "History":
        """The history once `write` has turned `old` into `new`, as the match's `revision`."""
        changes = {**self.changes, **dict.fromkeys(changed_parts(old, new), (revision, write.screen))}
        writes = (*self.writes, write.digest) if write.digest else self.writes
        return History(
            {part: change for part, change in changes.items() if part in new}, writes[-MAX_WRITES_REMEMBERED:]
        )


def changed_parts(old: Parts, new: Parts) -> list[str]:
    """The names of the parts that differ, or that only one of the two has."""
    return [part for part in {**old, **new} if old.get(part) != new.get(part)]
