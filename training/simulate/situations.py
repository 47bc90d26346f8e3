"""Named games: a short one for each trouble and habit, and clean ones whose shots or edit are scripted."""

from dataclasses import replace
from random import Random

from training.simulate.counting import WAYS_TO_COUNT
from training.simulate.edit import Clip, EditPoint
from training.simulate.lifelike import GamePlan
from training.simulate.players import HABITS, Practice, RoundPlan
from training.simulate.recording import Recording
from training.simulate.troubles import MAIN, MARGIN_S, OTHER, TROUBLES, Rounds


def _round(kinds: str) -> RoundPlan:
    """A round of just these shots, as keys of `physics.SHOT_KINDS`. A short one is conceded."""
    return RoundPlan(len(kinds.split()), kinds)


FULL_SIX = _round("twenty stay takeout stay foul stay takeout edge stay takeout stay stay")
FULL_TWELVE = _round(
    f"stay peel twenty twenty {'stay takeout takeout stay takeout ' * 3}foul stay edge stay stay"
)
SHORT = _round("twenty stay stay takeout stay stay")
THREE_TWENTIES = _round("twenty twenty foul twenty stay stay")
NO_TWENTIES = _round("stay stay takeout stay stay stay")


def _cuts(recording: Recording, rounds: Rounds, _: Random) -> None:
    """A title, the crowd, another camera and a black screen. No shot is missed."""
    second_s, fourth_s = (rounds[0].shots[turn].end_s + MARGIN_S for turn in (1, 3))
    between_s = rounds[1].shots[0].flick_s - 2
    recording.edit.points += [
        EditPoint(0, 0, Clip("title", 1.5)),
        EditPoint(second_s, second_s, Clip("crowd", 2.5)),
        EditPoint(fourth_s, fourth_s, camera=OTHER),
        EditPoint(between_s, between_s, Clip("black", 1.0), MAIN),
    ]


def _pans(recording: Recording, rounds: Rounds, _: Random) -> None:
    """A slow pan during a shot, a knock to the tripod, and a zoom."""
    moves = {0: (0.08 + 0.01j, 1.0, 2.5), 2: (0.06 - 0.005j, 1.0, 0.1), 3: (-0.04 + 0j, 1.12, 2.0)}
    for turn, (shift, zoom, seconds) in moves.items():
        recording.edit.framing.move(rounds[0].shots[turn].end_s + MARGIN_S, seconds, shift, zoom)


def _skip_three_shots(recording: Recording, rounds: Rounds, _: Random) -> None:
    """The fourth to the sixth are edited out behind a view of the crowd."""
    leave_s, resume_s = (rounds[0].shots[turn].end_s + MARGIN_S for turn in (2, 5))
    recording.edit.points.append(EditPoint(leave_s, resume_s, Clip("crowd", 1.5)))


def _other_boards(recording: Recording, rounds: Rounds, _: Random) -> None:
    """A logo opens the footage, and another table is shown before the second side has shot."""
    first_s = rounds[0].shots[0].end_s + MARGIN_S
    recording.edit.points += [
        EditPoint(0, 0, Clip("logo", 3.0)),
        EditPoint(first_s, first_s, Clip("table", 3.0)),
    ]


def _short_plans() -> dict[str, GamePlan]:
    """A short game for each trouble, habit and way to count."""
    whole = RoundPlan(12, "twenty stay peel twenty stay stay takeout stay foul stay takeout stay")
    crowded = RoundPlan(6, "stay stay stay stay stay stay")
    plans = {name: GamePlan((SHORT,), (name,)) for name in TROUBLES}
    plans |= {name: GamePlan((replace(SHORT, habits=(name,)),)) for name in HABITS}
    plans |= {name: GamePlan((replace(crowded, counting=name),)) for name in WAYS_TO_COUNT}
    # Only counting the shots can show that one of these is missing, or is shown twice.
    for name in TROUBLES:
        if name.endswith("over_a_shot") or TROUBLES[name].needs_twenty or name in ("early_end", "jump_cut"):
            plans[name] = GamePlan((whole,), (name,))
    for name in ("dissolves", "fades", "titles"):
        plans[name] = GamePlan((SHORT, crowded), (name,))
    for name in TROUBLES:
        if "replay" in name or name == "cutaway":
            plans[f"{name}_by_dissolve"] = replace(plans[name], dissolves=True)
    for name in ("pushed_off", "long_rest", "shifting", "swaying", "second_board"):
        plans[f"{name}_from_the_side"] = replace(plans[name], camera="side")
    restart = (replace(crowded, counting="pushed_off"), replace(SHORT, habits=("quick_restart",)))
    return plans | {
        "slow_clearing": GamePlan((replace(NO_TWENTIES, counting="slow_clearing"), SHORT)),
        "quick_restart": GamePlan(restart),
        "conceded": GamePlan((SHORT,)),
        "opening_twenties": GamePlan((RoundPlan(12, "twenty twenty twenty stay stay"),)),
        "doubles": GamePlan((RoundPlan(8, SHORT.opening),), doubles=True),
        "angled_camera": GamePlan((SHORT,), camera="angled"),
        "side_camera": GamePlan((SHORT,), camera="side"),
    }


SITUATIONS = _short_plans() | {
    "match": GamePlan(
        (FULL_SIX, _round("stay takeout peel twenty twenty stay stay takeout stay takeout stay stay"))
    ),
    "cuts": GamePlan((SHORT, NO_TWENTIES), edit=_cuts),
    "other_boards": GamePlan((FULL_SIX,), edit=_other_boards),
    "pans": GamePlan((SHORT,), edit=_pans),
    "skipped_play": GamePlan(
        (_round("twenty stay stay stay takeout stay stay stay"),), edit=_skip_three_shots
    ),
    "replayed_twenty": GamePlan(
        (_round("stay peel twenty stay stay takeout stay stay"),), ("twenty_replay_from_another_camera",)
    ),
    "warm_up": GamePlan((Practice(("stay twenty stay", "takeout stay stay")), SHORT)),
    "shoot_out": GamePlan((NO_TWENTIES, Practice(("twenty foul twenty", "twenty twenty foul")))),
    "conceded_round": GamePlan((FULL_SIX, _round("twenty stay takeout foul stay"))),
    "colour_change": GamePlan((SHORT, replace(SHORT, colour_words=("blue", "green")))),
    "ends_on_a_double_foul": GamePlan((_round(f"{'twenty ' * 6}stay stay stay takeout stay double-foul"),)),
    "twenty_on_a_foul": GamePlan((_round("twenty stay foul-twenty stay takeout stay"),)),
    "twenty_for_the_opponent": GamePlan((_round("tee-up gift stay takeout stay stay"),)),
    "no_twenties": GamePlan((NO_TWENTIES, _round("stay takeout foul stay stay takeout"))),
    "hole_of_the_discs_colour": GamePlan((THREE_TWENTIES,), hole_colour_word="black"),
    "empty_mid_round": GamePlan(
        (replace(_round("stay peel twenty stay takeout stay"), pause_before_turn=2),)
    ),
    "ends_on_an_empty_board": GamePlan(
        (_round("twenty stay takeout takeout peel twenty twenty stay peel foul stay peel"), NO_TWENTIES)
    ),
    "eight_discs": GamePlan((_round(f"{FULL_SIX.opening} takeout foul stay takeout"),), discs=8),
    "twelve_discs": GamePlan((FULL_TWELVE,), discs=12),
}
