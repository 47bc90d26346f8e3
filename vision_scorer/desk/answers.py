"""Turn an answer into a change to the corrections file, and apply or undo one."""

import math
from collections.abc import Sequence
from dataclasses import replace

from vision_scorer.batch.corrections_file import (
    SavedCorrection,
    corrections_at,
    match_correction,
    round_correction,
)
from vision_scorer.batch.results_folder import ResultsFolder
from vision_scorer.batch.roster import check_colour_word, read_time_s
from vision_scorer.desk.schemas import CorrectionsChange, MissedRound, StepAnswer, TypedSide
from vision_scorer.desk.steps import ReviewStep
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.alternatives import Option
from vision_scorer.matches.archive import FootageRound, Span, full_clock
from vision_scorer.matches.errors import StaleError
from vision_scorer.matches.round import RoundRecord
from vision_scorer.rules.discs import RING_POINTS
from vision_scorer.rules.round import HOLE_POINTS

STALE = "That was changed meanwhile, in another tab or by a new run. Look at it again."
_DONE = {
    "accept": "accepted as read",
    "discard": "discarded",
    "split": "a match starts here",
    "join": "the match goes on",
}


def change_for(step: ReviewStep, answer: StepAnswer, saved: Sequence[SavedCorrection]) -> CorrectionsChange:
    """What an answer does to the `saved` corrections. Raises BadOptionError or StaleError."""
    round_, named = step.round, step.naming_round
    if round_ is None or named is None:
        raise BadOptionError("This match has no round. Add one first.")
    if answer.action == "reset" or (answer.action == "discard" and round_.action == "add"):
        return CorrectionsChange(removed=list(step.saved))
    if answer.action == "name":
        players = {each.colour: each.name for each in answer.players}
        new = match_correction(named, "name", step.label if answer.label is None else answer.label, players)
        return CorrectionsChange(
            removed=[each for each in step.saved if each.subject == "names"], added=[new]
        )
    if answer.action in ("split", "join"):
        new = match_correction(round_, answer.action)
    elif answer.action == "correct":
        new = _typed(round_, answer.sides)
    else:
        new = round_correction(round_, answer.action)
    return CorrectionsChange(removed=corrections_at(saved, round_, new.subject), added=[new])


def change_for_missed(
    folder: ResultsFolder, missed: MissedRound, saved: Sequence[SavedCorrection]
) -> CorrectionsChange:
    """The change that adds a round. Raises BadOptionError."""
    source, parts = folder.sources.by_name.get(missed.file), folder.run.parts
    starts_s = [part.from_s for part in parts if part.file == missed.file]
    if source is None and not starts_s:
        raise BadOptionError("There is no such file among these results. Choose one from the list.")
    is_photo = source is not None and source.kind == "photo"
    time_s = None if is_photo else _time_s(missed.time or "", folder.duration_s(missed.file), starts_s)
    blank = FootageRound(id="", status="played", record=RoundRecord(()), spans=(Span(missed.file, time_s),))
    if (new := _typed(blank, missed.sides)) in saved:
        raise BadOptionError("That round is there already. Give another time for one with the same score.")
    return CorrectionsChange(added=[new])


def _time_s(typed: str, duration_s: float | None, starts_s: Sequence[float]) -> float:
    """A time within a video, or within the last of the roster's parts of it, which start at `starts_s`."""
    time_s = read_time_s(typed.strip(), math.nan)
    if math.isnan(time_s):
        raise BadOptionError("Give the time as 0:12:30, 12:30 or 750.")
    if duration_s and time_s > (last_s := math.ceil(max([duration_s, *starts_s]))):
        advice = f"For a round after the camera stopped, give {full_clock(last_s)}."
        raise BadOptionError(f"That is past the end of the video. {advice}")
    return time_s


def _typed(round_: FootageRound, sides: Sequence[TypedSide]) -> SavedCorrection:
    """The correction that gives a round these sides, whose colours may be other than it has."""
    for side in sides:
        check_colour_word(side.colour)
        if side.total < HOLE_POINTS * side.twenties:
            raise BadOptionError(f"A total includes its 20s, so {side.colour} has more than {side.total}.")
    if len({side.colour for side in sides}) < len(sides):
        raise BadOptionError("Give each side its own colour.")
    recoloured = replace(round_, record=replace(round_.record, colours=tuple(side.colour for side in sides)))
    option = Option(tuple(side.total for side in sides), tuple(side.twenties for side in sides))
    return round_correction(recoloured, "correct", option)


def check_discs(correction: SavedCorrection, discs: int) -> None:
    """Raise BadOptionError unless that many discs a side can make the correction's totals."""
    remedy = "Check the numbers. If each side has more discs, run the batch again with --discs."
    for side in correction.sides:
        cannot = f"With {discs} discs, {side.colour} cannot have"
        most = HOLE_POINTS * side.twenties + max(RING_POINTS) * (discs - side.twenties)
        if side.twenties > discs:
            raise BadOptionError(f"{cannot} {side.twenties} 20s. {remedy}")
        if side.total > most:
            raise BadOptionError(f"{cannot} {side.total}: with those 20s the most is {most}. {remedy}")


def applied(saved: Sequence[SavedCorrection], change: CorrectionsChange) -> list[SavedCorrection]:
    """The corrections after a change. Applying it a second time adds nothing."""
    kept = [each for each in saved if each not in change.removed]
    return kept + [each for each in change.added if each not in kept]


def undoing(saved: Sequence[SavedCorrection], change: CorrectionsChange) -> CorrectionsChange:
    """The opposite of a change. Raises StaleError if another answer has since been given in its place."""
    own = [*change.removed, *change.added]
    places = {(each.file, each.time_s, each.subject) for each in own}
    if any((each.file, each.time_s, each.subject) in places and each not in own for each in saved):
        raise StaleError(STALE)
    return CorrectionsChange(removed=change.added, added=change.removed)


def summary(change: CorrectionsChange) -> str:
    """A change in a few words, as in 'red 40, black 35, at 0:12:30 in final.mp4'."""
    if not (items := change.added or change.removed):
        return "nothing to change"
    item = items[0]
    scores = (
        f"{side.colour} {side.total} with {side.twenties} \N{MULTIPLICATION SIGN} 20" for side in item.sides
    )
    names = (f"{' & '.join(players)} with {colour}" for colour, players in item.players.items())
    what = _DONE.get(item.action) or ", ".join([*scores, *names]) if change.added else "answer removed"
    where = "" if item.time_s is None else f"{full_clock(item.time_s)} in "
    return f"{what} ({where}{item.file})"
