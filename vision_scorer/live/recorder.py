"""Write a watcher's readings into a match's open round."""

from functools import partial

from calibration.geometry import Array
from vision_scorer.matches import edits
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.match import Status
from vision_scorer.matches.pictures import round_picture
from vision_scorer.matches.questions import with_fragment_warning
from vision_scorer.matches.store import MatchStore
from vision_scorer.media.encoding import encode_crop
from vision_scorer.media.photos import open_photo
from vision_scorer.results import Round, Score


class MatchRecorder:
    """Records one match. People may correct, play or undo rounds between any two of its calls."""

    def __init__(self, store: MatchStore, match_id: str) -> None:
        self._store, self.match_id = store, match_id
        self._round_id: str | None = None  # the round that holds the watcher's running reading
        self._awaiting_clear_board = False  # the discs in view have been scored or discarded already

    def release_replaced_round(self) -> bool:
        """Stop recording the round in play if a person has scored or replaced it. Returns whether so."""
        current = self._store.get(self.match_id).open_round
        has_camera_reading = isinstance(current.record.reading, Round)
        if self._round_id is None or (self._round_id == current.id and has_camera_reading):
            return False
        self._round_id, self._awaiting_clear_board = None, True
        return True

    def record_position(self, position: Round | Score, rgb: Array) -> None:
        """Update the open round from the running position. A plain Score means that no round is in play."""
        if isinstance(position, Round):
            self._write(position, rgb, "open")
            return
        self._awaiting_clear_board = self._awaiting_clear_board and bool(position.discs)
        if self._round_id:  # those shots were practice
            self._store.change_round(self.match_id, self._round_id, edits.drop_camera_reading)
            self._round_id = None

    def record_round(self, finished: Round, rgb: Array) -> None:
        """Play the open round with a finished reading."""
        self._write(with_fragment_warning(finished), rgb, "played")

    def record_position_as_round(self, position: Score | None, rgb: Array | None) -> None:
        """Play the open round on the discs in view, when no shot was seen. Raises ConflictError with none."""
        if position is None or rgb is None or self._awaiting_clear_board or not position.discs:
            raise ConflictError("No round is in play. Shoot first, or type the round in.")
        self._write(position, rgb, "played")

    def discard(self) -> None:
        """Undo the open round. It stays stored, so that it can be put back."""
        self._store.change_round(self.match_id, self._store.get(self.match_id).open_round.id, edits.undo)
        self._round_id, self._awaiting_clear_board = None, True

    def side_of(self, colour: str) -> int | None:
        """The side that plays `colour` in the open round, if any does."""
        record = self._store.get(self.match_id).open_round.record
        return record.owners.get(colour, record.colours.index(colour) if colour in record.colours else None)

    def _write(self, reading: Round | Score, rgb: Array, status: Status) -> None:
        stored = self._store.get(self.match_id)
        if stored.state.finished or stored.setup.ending:
            return
        edit = partial(
            edits.set_camera_reading,
            reading=reading,
            picture=round_picture(open_photo(rgb), reading, encode_crop),
            status=status,
            is_first=self._round_id is None,
        )
        self._store.change_round(self.match_id, self._round_id or stored.open_round.id, edit)
        self._round_id = stored.open_round.id if status == "open" else None
        self._awaiting_clear_board = status == "played"
