"""Frames in, events out: joins the observer of `tracking/` to the referee of `game/`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from vision_scorer.calibration.geometry import Array
from vision_scorer.calibration.hints import Hint
from vision_scorer.calibration.presets import PRESETS
from vision_scorer.errors import BadOptionError
from vision_scorer.game.events import Event
from vision_scorer.game.options import DEFAULT_OPTIONS, GameRules, RefereeOptions
from vision_scorer.game.referee import Referee
from vision_scorer.images.frames import Frame
from vision_scorer.inputs.arguments import is_whole
from vision_scorer.results import ScoreWarning
from vision_scorer.rules.shots import OPEN_BOARD_RULES, OpenBoardRule
from vision_scorer.scoring.settings import Settings
from vision_scorer.tracking.observations import Observation, SettledPosition
from vision_scorer.watching.handover import RecordingObserver

MAX_DISCS_EACH = 24  # twice what any usual game has
BOARD_LOST_S = 1.0  # the board is reported lost when it has been out of view this long


def game_rules(settings: Settings, discs: int | None, open_board: OpenBoardRule | None) -> GameRules:
    """The rules to referee by. The open-board rule is by default the board's. Raises BadOptionError."""
    if discs is not None and (not is_whole(discs) or not 1 <= discs <= MAX_DISCS_EACH):
        raise BadOptionError(
            f"The discs that each side shoots must be a whole number from 1 to {MAX_DISCS_EACH}."
        )
    if not isinstance(open_board, str | None) or open_board not in (None, *OPEN_BOARD_RULES):
        raise BadOptionError(f"The open-board rule must be one of {', '.join(OPEN_BOARD_RULES)}.")
    usual_rule = (settings.known_board or PRESETS["tournament"]).open_board
    return GameRules(settings.side_count, discs and int(discs), open_board or usual_rule)


class Watcher:
    """Watches one board. Feed it frames in order of time, and it gives back what happened.

    `discs` is how many each side shoots in a round, if known. `open_board` is the rule for a shot with no
    opposing disc. `hint` chooses among several boards. `on_observation` is called with all that is observed.
    `part_starts_s` divides a long recording as a batch's workers do.
    """

    def __init__(
        self,
        settings: Settings,
        discs: int | None = None,
        source: str = "",
        open_board: OpenBoardRule | None = None,
        *,
        hint: Hint | None = None,
        on_observation: Callable[[Observation], None] | None = None,
        referee_options: RefereeOptions = DEFAULT_OPTIONS,
        part_starts_s: Sequence[float] = (0.0,),
    ) -> None:
        self.rules, self._on_observation = game_rules(settings, discs, open_board), on_observation
        self._observer = RecordingObserver(settings, hint, part_starts_s)
        self._referee = Referee(self.rules, source, referee_options)
        self._pictures: dict[float, Array | None] = {}  # by time, of the positions that may end a round
        self._in_view, self._last_in_view_s = False, 0.0

    @property
    def other_boards(self) -> ScoreWarning | None:
        """A warning, if more boards than the watched one have been in view."""
        return self._referee.other_boards

    def feed(self, frame: Frame) -> list[Event]:
        """Take the next frame, and return what happened in it."""
        events: list[Event] = []
        for observation in self._observer.feed(frame):
            if self._on_observation:
                self._on_observation(observation)
            if not isinstance(observation, SettledPosition):
                events += self._with_pictures(self._referee.update(observation))
                continue
            self._pictures[observation.time_s] = self._observer.current.picture
            events += self._with_pictures(self._referee.update(observation))
            if not self._in_view:
                self._in_view = True
                events.insert(0, Event("board_found", observation.time_s, self._referee.running_score()))
        if self._observer.current.board_in_view:
            self._last_in_view_s = frame.time_s
        elif self._in_view and frame.time_s - self._last_in_view_s > BOARD_LOST_S:
            self._in_view = False
            events.append(Event("board_lost", round(self._last_in_view_s, 2)))
        return events

    def finish(self) -> list[Event]:
        """There are no more frames: close the round in play, as complete only if it looks finished."""
        return self._with_pictures(self._referee.finish())

    def end_round(self) -> list[Event]:
        """End the round in play at a player's request, and return its event if there was one."""
        return self._with_pictures(self._referee.end_round())

    def set_discs(self, discs: int | None) -> None:
        """Say how many discs each side shoots, from the round in play on. None has it learnt from play."""
        if discs != self.rules.discs_each:
            self.rules = replace(self.rules, discs_each=discs)
            self._referee.set_rules(self.rules)

    def discard_round(self) -> None:
        """Forget the round in play."""
        self._referee.discard_round()

    def _with_pictures(self, events: list[Event]) -> list[Event]:
        """The events, with each round's picture. Pictures that no round can need any more are let go."""
        events = [
            replace(event, rgb=self._pictures.get(event.picture_s)) if event.picture_s is not None else event
            for event in events
        ]
        needed_s = self._referee.scoring_times_s()
        self._pictures = {time_s: rgb for time_s, rgb in self._pictures.items() if time_s in needed_s}
        return events
