"""The tunable numbers of refereeing.

A cost is the negative natural logarithm of how likely something is, so costs add up. One of 3 is about 1 in
20, and one of 6 about 1 in 400.
"""

from dataclasses import dataclass

from vision_scorer.rules.shots import OpenBoardRule


@dataclass(frozen=True)
class GameRules:
    """The rules of the game that is watched, as far as they were given."""

    side_count: int
    discs_each: int | None  # that a side shoots in a round
    open_board: OpenBoardRule


@dataclass(frozen=True)
class TurnOptions:
    """The tolerances for ruling on a shot."""

    min_sigma_mm: float = 0.9  # two measurements of an unmoved disc differ by about this much
    graze_mm: float = 1.5  # a path that passes this near to a disc may have touched it
    sure_twenty_log_odds: float = 2.0
    # Once the picture has broken, a changed hole may be only damage: it takes the disc's arrival as well.
    sure_twenty_after_break_log_odds: float = 5.0
    possible_twenty_log_odds: float = -1.5  # with more, a hand that then goes to the hole settles it
    near_hole_mm: float = 70.0  # a shot that comes this near can knock a disc in
    leaving_mm: float = 150.0  # a disc on its way to the ditch is mostly seen farther out than this
    lift_within_s: float = 6.0
    quickest_lift_s: float = 1.2  # from the flick until its 20 is out of the hole and the hand has left


@dataclass(frozen=True)
class EvidenceCosts:
    """The costs of an interpretation's disagreeing with what was observed in a step."""

    # The log odds of a shot when nothing was seen to move: with frames close, far apart, and missing.
    unseen_flick_log_odds: tuple[float, float, float] = (-5.5, -1.5, 0.0)
    plain_flick_log_odds: float = 3.0
    sparse_step_s: float = 0.15
    extra_disc: float = 5.0  # a disc more than one shot can add
    unsure_extra_disc: float = 1.5  # if it is hard to make out, or may be another side's
    shot_disc_lost: float = 1.2  # the shooter has no more discs than before
    multiple_takeout: float = 2.5  # for each disc after the first that one shot takes off
    motion_in_edit: float = 2.0  # at most, as a dissolve makes discs seem to move
    all_handled: float = 2.0  # a shot that adds no disc, and moves only ones that a hand was over
    colour_weight: float = 2.0  # times how much less the moving disc looked like this side than like another
    max_colour: float = 2.0
    other_seat: float = 1.5
    same_seat_cosine: float = 0.3  # a player shoots from anywhere in a quadrant
    second_colour: float = 1.0  # a sunk disc is of the colour that was thought less likely
    other_colour: float = 5.0  # or of one that was not thought possible
    untouched_change: float = 3.5  # a disc came or went with no shot, and no arm near
    knocked_change: float = 1.0  # the same when something moved, as a pushed disc strikes others
    added_by_hand: float = 5.0  # hands bring discs only to the shooting line
    change_in_gap: float = 0.7
    max_changes: float = 8.0
    dropped_in_by_hand: float = 1.0
    lift_from_empty_hole: float = 3.5  # a hand goes straight to a hole that may have been full
    never_lifted: float = 4.0  # a sunk disc is gone, and no hand has been to the hole
    revealed_by_hand: float = 2.0  # a hand moved a disc just where another may have stopped unseen
    same_shot_s: float = 0.6  # motion this soon after a shot settled is more of that shot
    same_shot: float = 0.5
    remeasured_change: float = 2.5  # the last position had a disc wrong


@dataclass(frozen=True)
class PlayCosts:
    """The costs of unusual play: the prior over games."""

    missed_shot: tuple[float, float, float] = (6.0, 3.5, 2.0)  # with frames close, far apart, and missing
    skipped_play: tuple[float, float] = (7.0, 2.5)  # several shots: with no gap seen, and in one
    shot_too_many: float = 6.0
    other_disc_count: float = 2.0  # than the last round had
    short_round: tuple[float, float] = (4.0, 3.0)  # seen whole, and with a gap
    early_concession: float = 0.4  # for each unplayed shot past the usual number
    unfinished_round: float = 1.5
    disturbed_disc: float = 1.5  # a hand moves a disc that the rules leave, and play goes on
    resumed: float = 1.5
    leftover_disc: float = 4.0  # lies on the board as a round starts
    no_clearing: float = 1.0  # one round follows another with no discs swept up between
    short_and_unswept: float = 3.0  # and that one was short
    no_pause: float = 1.5
    pause_ratio: float = 1.6  # a pause this many times the usual is like one between rounds
    same_starter: float = 2.0  # the start passes each round
    ended_unseen: tuple[float, float] = (1.5, 0.5)  # with no gap seen, as in a dissolve, and in one
    new_colour: float = 5.0  # in the middle of a round
    practice: float = 2.5  # to start, and whenever the other side takes over
    practice_repeat: float = 0.3
    practice_from_other_seat: float = 6.0  # two players whose colours were not told apart
    replay_start: tuple[float, float] = (1.5, 0.5)  # a jump back to a position: with no gap seen, and in one
    replayed_shot: float = 4.5  # a shot like an earlier one is that shot again
    replay_after_gap: float = -2.0
    replay_is_slow: float = -3.0
    replay_from_elsewhere: float = 4.0  # from the same camera, it starts at another place
    slow_ratio: float = 1.4
    live_return: float = 6.0  # live play puts the discs back exactly as they were
    slow_live_shot: float = 2.0
    same_start_mm: float = 110.0  # a slow replay shows the disc nearer to the fingers
    strange_in_replay: float = 3.0  # a position that was never seen
    replay_age: float = 0.4  # for each shot that it goes back, as most replays are of the last
    max_replay_age: float = 4.0
    replay_at_full_speed: float = 1.0
    second_replayed_shot: float = 2.0
    replay_step: float = 0.3
    max_replay_s: float = 30.0


@dataclass(frozen=True)
class RefereeOptions:
    """The beam search, and when a round ends by itself."""

    usual_discs_each: tuple[int, ...] = (6, 8, 12)  # a short game, tournament singles, and doubles or at home
    min_shots: int = 3  # one each is shooting for the start
    usual_unplayed_shots: int = 4  # when time runs out; a round is given up earlier only when it is hopeless
    idle_s: float = 8.0  # with every disc shot, a round ends after this long untouched
    idle_learned_count_s: float = 40.0  # longer when nobody gave the count of discs, which may be wrong
    abandoned_s: float = 120.0  # an empty board left this long ends a round of any length
    across_cameras_mm: float = 9.0  # two cameras place one disc within this, plus their errors
    beam_width: int = 12
    beam_margin: float = 10.0  # a hypothesis that costs this much more than the best is pruned
    review_margin: float = 3.0  # one within this, with another score, makes a round ask for review
    short_round_margin: float = 3.0  # a short round waits for those within this
    # A finished round waits for a runner-up that has not finished it: this long, or for this many more shots.
    report_wait_s: float = 8.0
    report_wait_shots: int = 4
    waits_for_next_round: bool = False  # and for any, as the next round's count may settle this one's end
    remembered_steps: int = 300  # more than a round has
    turn: TurnOptions = TurnOptions()
    evidence: EvidenceCosts = EvidenceCosts()
    play: PlayCosts = PlayCosts()


DEFAULT_OPTIONS = RefereeOptions()
# No player is waiting for a file's result.
FILE_OPTIONS = RefereeOptions(
    idle_s=120.0,
    idle_learned_count_s=120.0,
    short_round_margin=8.0,
    report_wait_s=120.0,
    report_wait_shots=48,
    waits_for_next_round=True,
)
