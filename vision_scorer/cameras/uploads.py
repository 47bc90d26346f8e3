"""Which phone may send a table's video, and how much of it."""

import threading
from time import monotonic

from vision_scorer.errors import ScorerError
from vision_scorer.matches.errors import CameraInUseError
from vision_scorer.media.phone_video import SILENCE_S, Piece

MAX_BITS_PER_S = 3_000_000  # 60 tables then need no more than a hall's Wi-Fi can carry
MAX_FPS = 30
MAX_PIECES_PER_S = 10
BURST_S = 4.0  # of video at those limits may come at once, as after a pause in the Wi-Fi
MAX_PIECE_BYTES = 1_000_000  # several of the largest key frames

_TOO_FAST = (
    f"The video is over {MAX_BITS_PER_S // 10**6} Mbit/s, {MAX_FPS} frames or {MAX_PIECES_PER_S} pieces "
    "a second. Send less."
)


class BusyError(ScorerError):
    """A limit has been reached. The same request may succeed shortly."""

    code = "busy"


class Upload:
    """One table's incoming video. A phone that has fallen silent gives way to any other."""

    def __init__(self) -> None:
        self.sender: str | None = None
        self._admitted_s = self._paid_until_s = monotonic()
        self._lock = threading.Lock()

    @property
    def silent_s(self) -> float:
        return monotonic() - self._admitted_s

    def admit(self, piece: Piece, take_over: bool) -> None:
        """Raises CameraInUseError while another phone is sending, and BusyError past the rate."""
        bits = 8 * sum(len(content) for _, content in piece.frames)
        cost_s = max(bits / MAX_BITS_PER_S, len(piece.frames) / MAX_FPS, 1 / MAX_PIECES_PER_S)
        with self._lock:
            if self.sender not in (None, piece.sender) and self.silent_s < SILENCE_S and not take_over:
                raise CameraInUseError("Another phone is this table's camera.")
            now_s = monotonic()
            paid_until_s = max(self._paid_until_s, now_s) + cost_s
            if paid_until_s > now_s + BURST_S:
                raise BusyError(_TOO_FAST)
            self.sender, self._admitted_s, self._paid_until_s = piece.sender, now_s, paid_until_s
