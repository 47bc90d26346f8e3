"""The watching engine, fed alike by files and cameras."""

from calibration.presets import PRESETS
from vision_scorer.errors import BadOptionError
from vision_scorer.game.events import Event
from vision_scorer.game.referee import Referee
from vision_scorer.media.frames import Frame
from vision_scorer.rules.shots import OPEN_BOARD_RULES, OpenBoardRule
from vision_scorer.settings import Settings
from vision_scorer.tracking.observer import Observer

MOST_DISCS_EACH = 24
LOST_S = 1.0  # the board is said to be lost when it has been out of view this long


class Watcher:
    """Watches one table. Feed it frames in order of time, and it gives back what happened.

    `discs` is how many each side shoots in a round, if known. `open_board` is the rule for a shot with no
    opposing disc: by default "inside" on a Crokette and "touching" on other boards.
    """

    def __init__(
        self,
        settings: Settings,
        discs: int | None = None,
        source: str = "",
        open_board: OpenBoardRule | None = None,
    ) -> None:
        if discs is not None and (not isinstance(discs, int) or not 1 <= discs <= MOST_DISCS_EACH):
            raise BadOptionError(
                f"The discs that each side shoots must be a whole number from 1 to {MOST_DISCS_EACH}."
            )
        if open_board not in (None, *OPEN_BOARD_RULES):
            raise BadOptionError(f"The open-board rule must be one of {', '.join(OPEN_BOARD_RULES)}.")
        self._observer = Observer(settings)
        rule = open_board or PRESETS[settings.preset or "tournament"].open_board
        self._referee = Referee(self._observer.roster, settings.side_count, discs, rule, source)
        self._in_view, self._seen_s = False, 0.0

    @property
    def discs_each(self) -> int | None:
        """As told, or as learned from finished rounds."""
        return self._referee.discs_each

    def feed(self, frame: Frame) -> list[Event]:
        change = self._observer.feed(frame)
        events = list(self._referee.take(change)) if change else []
        if change and not self._in_view:
            self._in_view = True
            events.insert(
                0, Event("board_found", change.after.time_s, self._referee.running_score(change.after))
            )
        if self._observer.board_tracker.board:
            self._seen_s = frame.time_s
            events += self._referee.pass_time(frame.time_s)
        elif self._in_view and frame.time_s - self._seen_s > LOST_S:
            self._in_view = False
            events.append(Event("board_lost", round(self._seen_s, 2)))
        return events

    def finish(self) -> list[Event]:
        """There are no more frames: close the round in play, as complete only if it looks finished."""
        return list(self._referee.finish())

    def end_round(self) -> list[Event]:
        """A person says that the round is over."""
        return list(self._referee.close(ended=True, by_request=True))

    def discard_round(self) -> None:
        """A person says to forget the round in play."""
        self._referee.discard()
