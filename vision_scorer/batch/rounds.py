"""From a file's result to its rounds: joined across files, corrected, and given their players."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from vision_scorer.batch.corrections import Correction
from vision_scorer.batch.roster import RosterSide
from vision_scorer.draw.archive_results import ArchiveRound, Note, PlayEvent, Side
from vision_scorer.errors import UnknownSideError
from vision_scorer.results import REVIEW_CODES
from vision_scorer.rules.round import HOLE_POINTS
from vision_scorer.rules.sides import PLACEHOLDERS, match_sides

SAME_ROUND_S = 1.0  # a correction still finds its round when a new scoring moves the first shot this much


def read_entries(file: str, result: Mapping[str, Any]) -> list[ArchiveRound]:
    """The rounds in the JSON object of a photo, a video or a failure."""
    rounds = [] if "error" in result else result.get("rounds", [result])
    return [_entry(file, number, told) for number, told in enumerate(rounds)]


def _entry(file: str, number: int, told: Mapping[str, Any]) -> ArchiveRound:
    players = told["players"]
    happenings = [
        *(
            PlayEvent(
                file,
                shot["time_s"],
                shot["player"],
                "unjudged" if shot["valid"] is None else "valid" if shot["valid"] else "foul",
            )
            for shot in told.get("shots", ())
        ),
        *(PlayEvent(file, sunk["time_s"], sunk["player"], "twenty") for sunk in told.get("sunk", ())),
    ]
    return ArchiveRound(
        file,
        tuple(Side(player["colour"], player["total"], player["twenties"]) for player in players),
        told.get("start_s"),
        told.get("end_s"),
        complete=told.get("complete", True),
        twenties_known=all(player["set_aside"] is not None for player in players),
        doubts=tuple(
            Note(file, warning["message"], warning.get("time_s", told.get("end_s")))
            for warning in told["warnings"]
            if warning["code"] in REVIEW_CODES
        ),
        happenings=tuple(sorted(happenings, key=lambda happening: happening.time_s)),
        picture=(file, number),
        seen={player["colour"]: player["total"] for player in players},
    )


def join_halves(first: ArchiveRound, second: ArchiveRound, most_shots: int) -> bool:
    """Make `first` the whole round, if the last round of one file and the first of the next are its halves.

    The position is the second's, and the 20s are those of both. A 20 or a foul at the cut could be missed,
    so the round is in doubt.
    """
    happenings = first.happenings + second.happenings
    shots = sum(happening.kind != "twenty" for happening in happenings)
    if (first.complete or second.complete) and shots > most_shots:
        return False
    if first.complete and second.complete:
        return False
    earlier = [RosterSide(side.colour) for side in first.sides if side.colour not in PLACEHOLDERS]
    sides, _ = _in_order(second.sides, earlier)
    if not sides:
        return False
    twenties = [side.twenties for side in first.sides if side.colour not in PLACEHOLDERS]
    first.sides = tuple(
        _with_twenties(side, twenties[at] if at < len(twenties) else 0) for at, side in enumerate(sides)
    )
    cut = Note(second.file, "The camera split this round over two files. Check the 20s around the cut.", 0.0)
    first.doubts = (*first.doubts, cut, *second.doubts)
    first.end_s, first.happenings, first.picture, first.complete = (
        second.end_s,
        happenings,
        second.picture,
        True,
    )
    first.seen = {side.colour: side.total for side in first.sides}
    return True


def is_about(correction: Correction, entry: ArchiveRound) -> bool:
    """Whether a correction to this entry's file is one to this entry."""
    if entry.hand == "added" or correction.time_s is None or entry.start_s is None:
        return entry.hand != "added" and entry.start_s is None
    ends_here = entry.picture and entry.picture[0] == entry.file
    last_s = entry.end_s if ends_here and entry.end_s is not None else correction.time_s
    return entry.start_s - SAME_ROUND_S <= correction.time_s <= last_s


def correct(entry: ArchiveRound, correction: Correction, number: int) -> None:
    entry.correction = number
    if correction.action == "discard":
        entry.hand = "discarded"
    else:
        entry.sides = tuple(Side(tally.colour, tally.total, tally.twenties) for tally in correction.sides)
        entry.hand = "added" if correction.action == "add" else "corrected"
        entry.complete, entry.twenties_known = True, True
    entry.doubts = ()
    if correction.seen and entry.seen and correction.seen != entry.seen:
        message = "The scorer sees other totals than when this was changed by hand. Check it again."
        entry.doubts = (Note(entry.file, message, entry.start_s),)


def seat(entry: ArchiveRound, seats: Sequence[RosterSide]) -> None:
    """Put the sides in the seats' order, with their players and a photo's 20s. A misfit is a doubt."""
    sides, sure = _in_order(entry.sides, seats)
    if not (sides and (sure or entry.hand)):
        message = (
            f"The sides look {' and '.join(side.colour for side in entry.sides)}, "
            f"but the roster has {' and '.join(seat.colour for seat in seats)}."
        )
        entry.doubts += (Note(entry.file, message, entry.end_s),)
    if not sides:
        entry.seated = False
        return
    told = not entry.twenties_known and any(seat.twenties is not None for seat in seats)
    for index, own in enumerate(seats):
        side = _with_twenties(sides[index], own.twenties or 0) if told else sides[index]
        sides[index] = replace(side, players=own.players)
    entry.sides, entry.twenties_known = tuple(sides), entry.twenties_known or told


def fits(entry: ArchiveRound, seats: Sequence[RosterSide]) -> bool:
    return _in_order(entry.sides, seats)[1]


def _with_twenties(side: Side, more: int) -> Side:
    return replace(side, total=side.total + HOLE_POINTS * more, twenties=side.twenties + more)


def _in_order(sides: Sequence[Side], seats: Sequence[RosterSide]) -> tuple[list[Side], bool]:
    """Each seat's side and then the rest, and whether the colours agree. Empty when there is no telling."""
    unseen = [side for side in sides if side.colour in PLACEHOLDERS]
    by_colour = {side.colour: side for side in sides if side not in unseen}
    colours, words = list(by_colour), [seat.colour for seat in seats]
    try:
        side_of, sure = dict(match_sides(colours, words, len(sides)).by_word), True
    except UnknownSideError:
        side_of, sure = {}, False
        for word in words if colours else ():
            with suppress(UnknownSideError):
                side_of |= match_sides(colours, [word], len(colours)).by_word
        left = [colour for colour in colours if colour not in side_of.values()]
        if len(left) == 1 == len(words) - len(side_of) and side_of:  # the one that is over must be it
            side_of = {word: side_of.get(word, left[0]) for word in words}
    if len(set(side_of.values())) < len(words):
        return [], False
    ordered = [
        by_colour.pop(colour) if colour in by_colour else replace(unseen.pop(0), colour=colour)
        for colour in map(side_of.__getitem__, words)
    ]
    return [*ordered, *by_colour.values(), *unseen], sure
