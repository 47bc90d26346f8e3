"""How an event is played, and which choices go together."""

from dataclasses import dataclass, replace
from typing import Literal

from vision_scorer.errors import BadOptionError
from vision_scorer.rules.formats import FORMATS, Format, choose_format
from vision_scorer.rules.matches import TIE_POINTS
from vision_scorer.rules.standings import DEFAULT_EVENT_ORDER, RestPay, ranking_order

Play = Literal["singles", "partners", "teams"]
Pairing = Literal["rotating", "round-robin", "swiss", "given"]  # a given schedule was made elsewhere

SINGLES_MINUTES, DOUBLES_MINUTES = 10, 13  # what clubs commonly allow
DOUBLES_DISCS = FORMATS["doubles"].discs
EVENT_FORMATS = [
    name for name, each in FORMATS.items() if each.players in ((1, 1), (2, 2)) and each.agreed_discs
]

_AS_DOUBLES = {"tournament": "tournament-doubles", "classic": "doubles"}
_AS_SINGLES = {doubles: singles for singles, doubles in _AS_DOUBLES.items()}


@dataclass(frozen=True)
class EventSettings:
    """None stands for a default that follows the other settings, or the number of players."""

    play: Play = "singles"
    pairing: Pairing = "rotating"
    tables: int | None = None
    games: int = 6
    pools: int = 1
    format: str = "tournament"
    rounds: int | None = None
    minutes: int | None = None
    warning_s: int = 60
    rest_pay: RestPay | None = None
    order: tuple[str, ...] = DEFAULT_EVENT_ORDER
    seed: int = 0

    @property
    def match_format(self) -> Format:
        return side_format(self.format, self.rounds, self.play)

    @property
    def duration_s(self) -> int:
        usual = SINGLES_MINUTES if self.play == "singles" else DOUBLES_MINUTES
        return 60 * (usual if self.minutes is None else self.minutes)

    @property
    def entrants_a_table(self) -> int:
        """Four people with rotating partners, and otherwise two people or two teams."""
        return 4 if self.play == "partners" else 2

    @property
    def pool_count(self) -> int:
        return self.pools if self.pairing in ("round-robin", "given") else 1

    @property
    def has_set_length(self) -> bool:
        """Whether `games` says how many there are."""
        return self.pairing in ("rotating", "swiss")

    @property
    def rest_rule(self) -> RestPay:
        """In a round robin everyone plays as many games, so by default its rests pay nothing."""
        return self.rest_pay or ("drawn" if self.has_set_length else "none")

    @property
    def drawn_points(self) -> int:
        """What a drawn game pays each side. A format that cannot be drawn pays half of a win."""
        format = self.match_format
        if format.games > 1:
            return format.games // 2
        return format.rounds * TIE_POINTS if format.rounds else (format.target or 0) // 2

    @property
    def draw_inputs(self) -> tuple[object, ...]:
        """The settings that a draw depends on."""
        return self.play, self.pairing, self.tables, self.games, self.pool_count, self.seed

    def check(self) -> None:
        """Raise BadOptionError for settings that are unknown, or that do not go together."""
        if self.play == "partners" and self.pairing not in ("rotating", "given"):
            raise BadOptionError(
                "Rotating partners need the rotating draw. For a round robin or Swiss, play singles or teams."
            )
        ranking_order(self.order, self.rest_rule)
        side_format(self.format, self.rounds, self.play)


def side_format(name: str, rounds: int | None, play: Play) -> Format:
    """A named format, for sides of the size that `play` has. Raises BadOptionError."""
    if name not in EVENT_FORMATS:
        raise BadOptionError(f"{name[:40]!r} is no format for an event. Use {', '.join(EVENT_FORMATS)}.")
    if play == "singles":
        return choose_format(_AS_SINGLES.get(name, name), rounds=rounds)
    format = choose_format(_AS_DOUBLES.get(name, name), rounds=rounds)
    return replace(format, players=(2, 2), discs=DOUBLES_DISCS)
