"""The tunable numbers of refereeing."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class TurnOptions:
    """How much each sign of who shot counts, and how finely a shot can be ruled on."""

    gained_disc_weight: float = 10.0  # a side with one disc more than before has surely shot
    colour_weight: float = 4.0  # the moving disc had the side's colour, though blurred
    same_seat_weight: float = 1.5  # the shot came from where the side has shot before
    its_turn_weight: float = 1.5  # sides take turns, unless a shot was missed
    lost_disc_weight: float = 0.7  # against a side with one disc fewer, which was probably the target
    seat_memory_turns: int = 8  # two shots from each of four seats
    min_sigma_mm: float = 0.9  # two measurements of an unmoved disc differ by about this much
    graze_mm: float = 1.5  # a path that passes this near to a disc may have touched it


@dataclass(frozen=True)
class RefereeOptions:
    """What separates a round from practice, from a replay and from the next round."""

    usual_discs_each: tuple[int, ...] = (6, 8, 12)  # in doubles, tournament singles and the family game
    min_shots: int = 3  # one each is shooting for the start
    max_repeat_share: float = 0.34  # of shots by the side that just shot: in play, only after a missed one
    min_practice_repeats: int = 2  # a single repeat is a missed shot
    practice_end_shots: int = 3  # a round that follows practice starts within this many of its last repeat
    idle_s: float = 8.0  # with every disc shot, a round ends after this long untouched
    idle_learned_count_s: float = 40.0  # longer when nobody gave the count of discs, which may be wrong
    abandoned_s: float = 120.0  # an empty board left this long ends a round of any length
    break_pause_ratio: float = 1.6  # a pause this many times the usual, on an empty board, may end a round
    across_cameras_mm: float = 9.0  # two cameras place one disc within this, plus their errors
    turn: TurnOptions = field(default_factory=TurnOptions)


DEFAULT_OPTIONS = RefereeOptions()
