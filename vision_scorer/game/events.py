"""The events that watching a board reports."""

from dataclasses import dataclass
from typing import Any, Literal

from vision_scorer.calibration.geometry import Array
from vision_scorer.results import Round, Score, Shot, Sunk, to_plain

EventKind = Literal["board_found", "board_lost", "position", "shot", "sunk", "round"]


@dataclass(frozen=True, eq=False)
class Event:
    """One thing that happened.

    `board_found` and `position` carry the running `score`: a Round, not yet complete, while one is in
    play, and otherwise a plain Score of what lies on the board. `round` carries the finished Round and
    `rgb`, the picture of its final position. `shot` and `sunk` carry those, as they seem at the time.
    """

    kind: EventKind
    time_s: float
    score: Score | Round | None = None
    shot: Shot | None = None
    sunk: Sunk | None = None
    rgb: Array | None = None
    picture_s: float | None = None  # the time of that picture

    def to_dict(self) -> dict[str, Any]:
        """The JSON object, which leaves out the picture."""
        fields: dict[str, Any] = {"event": self.kind, "time_s": self.time_s}
        if self.score:
            fields["score"] = self.score.to_dict()
        return fields | {
            name: to_plain(part) for name, part in (("shot", self.shot), ("sunk", self.sunk)) if part
        }
