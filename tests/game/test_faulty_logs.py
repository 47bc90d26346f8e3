"""Random games whose observations are dropped, doubled and mislabelled: each round is right or flagged."""

import cmath
import math
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from random import Random

import pytest

from benchmarks.robustness.rounds import LEAST_OFFERED
from tests.support.observations import SIDES, Script, disc, refereed, totals, with_discs
from vision_scorer.game.rounds import with_first_round_checked
from vision_scorer.tracking.observations import Gap

GAMES_A_TEST = 16
CLEAR_RADII_MM = {60: 15, 150: 10, 250: 5}  # each is well clear of the lines


@dataclass
class PlayedRound:
    start_s: float
    end_s: float
    totals: dict


def new_disc(rng, colour, others, radii_mm=tuple(CLEAR_RADII_MM)):
    """A disc clear of the others, and of the way from either seat to the hole."""
    while True:
        at = cmath.rect(rng.choice(radii_mm), rng.uniform(0, math.tau))
        if abs(at.real) > 40 and all(abs(at - complex(*other.xy_mm)) > 34 for other in others):
            return disc(colour, at.real, at.imag)


def play_shot(script, rng, colour):
    """One legal shot, and the lifting that follows. Returns the colour of a 20."""
    discs, timing = script.discs, {"after_s": rng.uniform(3, 7), "seconds": rng.uniform(0.45, 0.6)}
    targets = [each for each in discs if each.colour != colour]
    kind = rng.choice(
        ["hit", "hit", "takeout", "peel", "gift", "foul", "miss"] if targets else ["twenty", "stay", "miss"]
    )
    if kind == "stay" and sum(math.hypot(*each.xy_mm) < 100 for each in discs) > 1:
        kind = "twenty"  # the inner ring is full
    if kind == "twenty":
        script.twenty(colour, **timing)
        return colour
    if kind in ("miss", "stay", "foul"):
        added = (
            [] if kind == "miss" else [new_disc(rng, colour, discs, (60,) if kind == "stay" else (150, 250))]
        )
        script.shot(colour, *discs, *added, **timing)
        if kind == "foul":
            script.hand(*discs)
        return None
    target = rng.choice(targets)
    left = [each for each in discs if each != target]
    for owner in {"hit": (target.colour, colour), "takeout": (colour,), "peel": (), "gift": (colour,)}[kind]:
        left.append(new_disc(rng, owner, [*discs, *left]))
    script.shot(colour, *left, sinks=target.colour if kind == "gift" else None, **timing)
    if kind == "gift":
        script.hand(*left)
    return target.colour if kind == "gift" else None


def random_game(rng):
    script, discs_each, played = Script(), rng.choice([6, 8]), []
    for number in range(3):
        start_s, points = script.time_s, dict.fromkeys(SIDES, 0)
        for turn in range(2 * discs_each):
            if sunk := play_shot(script, rng, SIDES[(number + turn) % 2]):
                points[sunk] += 20
        for each in script.discs:
            points[each.colour] += CLEAR_RADII_MM[round(math.hypot(*each.xy_mm))]
        played.append(PlayedRound(start_s, script.time_s, points))
        for each in rng.sample(script.discs, rng.randint(0, len(script.discs))):
            script.push(each)
        script.hand().wait(rng.uniform(2, 10))
    return script.log, played, rng.choice([None, discs_each])


def dropped(log, index, rng):
    """The line is lost."""
    del log[index]


def unnoticed(log, index, rng):
    """The observer never saw it, and so knows of nothing missing."""
    lost = log.pop(index)
    for later, each in enumerate(log[index:], index):
        if getattr(each, "previous_s", None) == lost.time_s:
            log[later] = replace(each, previous_s=lost.previous_s)


def doubled(log, index, rng):
    """The same position, motion and 20 are reported again a moment later."""
    first = log[index]
    again = replace(first, time_s=first.time_s + 0.2, previous_s=first.time_s)
    log[index + 1 :] = [again] + [
        replace(each, previous_s=again.time_s) if getattr(each, "previous_s", None) == first.time_s else each
        for each in log[index + 1 :]
    ]


def mislabelled(log, index, rng):
    """A flick looks like a push or the reverse, or a colour or a 20 is misjudged."""
    position = log[index]
    if movement := position.movement:
        swapped = {colour: -likeness for colour, likeness in movement.colour_likeness.items()}
        reversed_odds = -math.copysign(rng.uniform(0, 3), movement.flick_log_odds)
        changes = [
            {"movement": replace(movement, flick_log_odds=reversed_odds)},
            {"movement": replace(movement, colour_likeness=swapped)},
            {"movement": None},
        ]
        if entry := position.hole_entry:
            changes += [
                {"hole_entry": replace(entry, log_odds=-1.0)},
                {"hole_entry": replace(entry, colour=SIDES[entry.colour == SIDES[0]])},
            ]
        log[index] = replace(position, **rng.choice(changes))
    else:
        log[index] = replace(position, handled_mm=())


def miscoloured(log, index, rng):
    """A disc that has not moved is given to the other side, for one position."""
    position = log[index]
    before = next(each for each in reversed(log[:index]) if each.kind == "position")
    if unmoved := [each for each in position.discs if each in before.discs]:
        wrong = rng.choice(unmoved)
        discs = [
            replace(each, colour=SIDES[each.colour == SIDES[0]]) if each == wrong else each
            for each in position.discs
        ]
        log[index] = with_discs(position, discs)


def frozen(log, index, rng):
    """The picture freezes over it, and over the lifting that follows."""
    before = next(each for each in reversed(log[:index]) if each.kind == "position")
    if log[index].hole_occupied and log[index + 1].kind == "position":
        del log[index]
    last = log[index]
    thawed = replace(last, previous_s=before.time_s, movement=None, hole_entry=None, handled_mm=())
    log[index : index + 1] = [Gap(before.time_s + 0.1, last.time_s - 0.1, "frozen"), thawed]


FAULTS = (dropped, unnoticed, doubled, mislabelled, miscoloured)
MIXES = [*((fault,) for fault in (*FAULTS, frozen)), FAULTS]


@cache
def reports_of(seed, faults, count):
    """Each true round of a game with this many faults, and the reported rounds that overlap it."""
    rng = Random(seed)
    log, played, discs_each = random_game(rng)
    for _ in range(count):
        rng.choice(faults)(
            log, rng.choice([i for i, each in enumerate(log) if each.kind == "position"][1:]), rng
        )
    rounds = with_first_round_checked(refereed(log, discs_each))
    return [
        (truth, [each for each in rounds if each.start_s < truth.end_s + 0.5 and each.end_s > truth.start_s])
        for truth in played
    ]


def outcomes(seed, faults, count):
    """For each true round of a game with this many faults: right, flagged, or silent."""
    for truth, reports in reports_of(seed, faults, count):
        trusted = [each for each in reports if each.complete and not each.needs_review]
        if not reports or len(trusted) > 1 or any(totals(each) != truth.totals for each in trusted):
            yield "silent"
        else:
            yield "right" if trusted else "flagged"


def test_a_faultless_log_gives_every_round_right_and_trusted():
    assert {outcome for seed in range(GAMES_A_TEST) for outcome in outcomes(seed, FAULTS, 0)} == {"right"}


@pytest.mark.parametrize("faults", MIXES, ids=lambda faults: "+".join(f.__name__ for f in faults))
def test_every_round_of_a_faulty_log_is_right_or_flagged(faults):
    found = {seed: list(outcomes(seed, faults, 3)) for seed in range(GAMES_A_TEST)}
    assert [seed for seed, each in found.items() if "silent" in each] == []
    assert sum(each.count("right") for each in found.values()) > GAMES_A_TEST  # flagging all is no answer


def test_a_flagged_round_nearly_always_offers_its_true_totals():
    games = (reports_of(seed, faults, 3) for faults in MIXES for seed in range(GAMES_A_TEST))
    offered = []
    for truth, reports in chain.from_iterable(games):
        assert not any(each.alternatives for each in reports if not each.needs_review)
        if flagged := [each for each in reports if each.needs_review]:
            others = [other.totals for each in flagged for other in each.alternatives]
            offered.append(truth.totals in [*map(totals, flagged), *others])
    assert len(offered) > 50 and sum(offered) >= LEAST_OFFERED * len(offered)
