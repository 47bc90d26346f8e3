"""Writes what the watching engine sees into a match's open round."""

from dataclasses import replace

from calibration.view import Array
from vision_scorer.live.snapshots import snapshot
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.match import Status, StoredRound
from vision_scorer.matches.questions import with_fragment_warning
from vision_scorer.matches.round import Corrections, RoundRecord
from vision_scorer.matches.store import MatchStore
from vision_scorer.media.photos import open_photo
from vision_scorer.results import Round, Score


class MatchRecorder:
    """One match's scribe. People may correct, play or undo rounds between any two of its calls."""

    def __init__(self, store: MatchStore, match_id: str) -> None:
        self._store, self.match_id = store, match_id
        self._round_id: str | None = None  # the round that holds the engine's running reading
        self._board_is_spent = False  # what lies on it has been scored or discarded

    def was_overtaken(self) -> bool:
        """Whether a person has scored, or replaced, the round that the engine is watching. Says so once."""
        now = self._store.get(self.match_id).open_round
        if self._round_id is None or (self._round_id == now.id and isinstance(now.record.reading, Round)):
            return False
        self._round_id, self._board_is_spent = None, True
        return True

    def follow(self, position: Round | Score, rgb: Array) -> None:
        """Take the running position. A plain Score means that no round is in play."""
        if isinstance(position, Round):
            self._write(position, rgb, "open")
            return
        self._board_is_spent = self._board_is_spent and bool(position.discs)
        if self._round_id:  # those shots were practice
            self._forget_reading(self._round_id)

    def play(self, finished: Round, rgb: Array) -> None:
        self._write(with_fragment_warning(finished), rgb, "played")

    def play_position(self, position: Score | None, rgb: Array | None) -> None:
        """End a round in which no shot was seen, on what lies on the board."""
        if position is None or rgb is None or self._board_is_spent or not position.discs:
            raise ConflictError("No round is in play. Shoot first, or type the round in.")
        self._write(position, rgb, "played")

    def discard(self) -> None:
        """The round is kept as undone, so that a slip of the finger can be put right."""
        round_id = self._store.get(self.match_id).open_round.id
        self._store.change_round(self.match_id, round_id, lambda old: replace(old, status="undone"))
        self._round_id, self._board_is_spent = None, True

    def side_of(self, colour: str) -> int | None:
        record = self._store.get(self.match_id).open_round.record
        return record.owners.get(colour, record.colours.index(colour) if colour in record.colours else None)

    def _forget_reading(self, round_id: str) -> None:
        def wiped(old: StoredRound) -> StoredRound:
            taps = Corrections(tuple(max(0, count) for count in old.record.corrections.extra_twenties))
            record = RoundRecord(old.record.colours, None, taps)
            return replace(old, record=record, picture=None) if old.status == "open" else old

        self._store.change_round(self.match_id, round_id, wiped)
        self._round_id = None

    def _write(self, reading: Round | Score, rgb: Array, status: Status) -> None:
        kept = self._store.get(self.match_id)
        if kept.state.finished:
            return
        picture = snapshot(open_photo(rgb), reading)

        def written(old: StoredRound) -> StoredRound:
            if old.status != "open":
                return old
            # A reading from before a restart knows of 20s that this engine never saw.
            record = old.record if self._round_id else old.record.with_photo(None)
            return replace(old, status=status, record=record.read_again(reading), picture=picture)

        self._store.change_round(self.match_id, self._round_id or kept.open_round.id, written)
        self._round_id = kept.open_round.id if status == "open" else None
        self._board_is_spent = status == "played"
