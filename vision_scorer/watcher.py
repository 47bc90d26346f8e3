"""Frames in, events out: joins the observer of `tracking/` to the referee of `game/`."""

from calibration.presets import PRESETS
from vision_scorer.errors import BadOptionError
from vision_scorer.game.events import Event
from vision_scorer.game.options import RefereeOptions
from vision_scorer.game.referee import Referee
from vision_scorer.media.frames import Frame
from vision_scorer.rules.shots import OPEN_BOARD_RULES, OpenBoardRule
from vision_scorer.scoring.settings import Settings
from vision_scorer.tracking.observer import Observer, ObserverOptions

MAX_DISCS_EACH = 24  # twice what any usual game has
BOARD_LOST_S = 1.0  # the board is reported lost when it has been out of view this long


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
        *,
        observer_options: ObserverOptions | None = None,
        referee_options: RefereeOptions | None = None,
    ) -> None:
        if discs is not None and (not isinstance(discs, int) or not 1 <= discs <= MAX_DISCS_EACH):
            raise BadOptionError(
                f"The discs that each side shoots must be a whole number from 1 to {MAX_DISCS_EACH}."
            )
        if open_board not in (None, *OPEN_BOARD_RULES):
            raise BadOptionError(f"The open-board rule must be one of {', '.join(OPEN_BOARD_RULES)}.")
        self._observer = Observer(settings, observer_options or ObserverOptions())
        rule = open_board or (settings.known_board or PRESETS["tournament"]).open_board
        self._referee = Referee(settings.side_count, discs, rule, source, referee_options or RefereeOptions())
        self._in_view, self._last_in_view_s = False, 0.0

    @property
    def discs_each(self) -> int | None:
        """How many discs a side shoots in a round: as given, or as learned from finished rounds."""
        return self._referee.discs_each

    def feed(self, frame: Frame) -> list[Event]:
        """Take the next frame, and return what happened in it."""
        events: list[Event] = []
        if observation := self._observer.feed(frame):
            events += self._referee.update(observation)
            if self._referee.is_between_rounds:
                self._observer.allow_new_colours()
            if not self._in_view:
                self._in_view, position = True, observation.position
                events.insert(0, Event("board_found", position.time_s, self._referee.running_score(position)))
        if self._observer.board_in_view:
            self._last_in_view_s = frame.time_s
            events += self._referee.advance_to(frame.time_s)
        elif self._in_view and frame.time_s - self._last_in_view_s > BOARD_LOST_S:
            self._in_view = False
            events.append(Event("board_lost", round(self._last_in_view_s, 2)))
        return events

    def finish(self) -> list[Event]:
        """There are no more frames: close the round in play, as complete only if it looks finished."""
        return list(self._referee.finish())

    def end_round(self) -> list[Event]:
        """End the round in play at a player's request, and return its event if there was one."""
        return list(self._referee.close_round(ended=True, by_request=True))

    def discard_round(self) -> None:
        """Forget the round in play."""
        self._referee.discard_round()
