"""Join a round that a camera split over two files, and give a round the roster's sides."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from vision_scorer.batch.roster import RosterSide
from vision_scorer.errors import UnknownSideError
from vision_scorer.game.rounds import with_own_alternatives
from vision_scorer.matches.archive import ContinuedShot, FootageRound, Note
from vision_scorer.matches.round import RoundRecord
from vision_scorer.results import RestingDisc, Round, ScoreWarning, Shot
from vision_scorer.rules.round import HOLE_POINTS, tally_round
from vision_scorer.rules.sides import PLACEHOLDERS, match_sides

SPLIT = "The camera split this round over two files. Check the 20s around the cut."


def join_halves(first: FootageRound, second: FootageRound, discs_each: int) -> FootageRound | None:
    """The whole round, or None unless the last round of one file and the first of the next are its halves.

    The position is the second's, and the 20s are those of both. A 20 or a foul at the cut could be missed,
    so the round is in doubt.
    """
    before, after = first.record.reading, second.record.reading
    if not (isinstance(before, Round) and isinstance(after, Round)) or (before.complete and after.complete):
        return None
    unseen_shots = discs_each * len(after.players) - len(before.shots) - len(after.shots)
    earlier = [player.colour for player in before.players if player.colour not in PLACEHOLDERS]
    record, _ = order_sides(second.record, earlier)
    if record is None or ((before.complete or after.complete) and unseen_shots < 0):
        return None
    words = dict(zip(earlier, record.colours, strict=False))
    carried = {words[each.colour]: each.twenties for each in before.players if each.colour in words}
    before = replace(
        before,
        shots=tuple(_recoloured(shot, words) for shot in before.shots),
        sunk=tuple(replace(each, player=words.get(each.player, each.player)) for each in before.sunk),
    )
    after = replace(after, shots=tuple(_continued(shot, after.source, carried) for shot in after.shots))
    colours = record.colours
    set_aside = {
        each: own + carried.get(each, 0) for each, own in zip(colours, record.set_aside, strict=True)
    }
    tally = tally_round(colours, after.discs, set_aside, side_count=len(colours))
    missed = [ScoreWarning("missed_play", SPLIT)] if unseen_shots else []
    whole = replace(
        after,
        source=before.source,
        start_s=before.start_s,
        complete=True,
        needs_review=True,
        players=tally.players,
        winner=tally.winner,
        differential=tally.differential,
        shots=before.shots + after.shots,
        sunk=before.sunk + after.sunk,
        warnings=(*(replace(each, disc=None) for each in before.warnings), *after.warnings, *missed),
    )
    whole = with_own_alternatives(whole, discs_each * len(colours))
    spans = first.spans[0]._replace(reading=before), second.spans[0]._replace(reading=after)
    checks = (Note(after.source, SPLIT, 0.0),)
    return replace(first, status="played", record=RoundRecord(colours, whole), spans=spans, checks=checks)


def _recoloured(shot: Shot, colours: Mapping[str, str]) -> Shot:
    """A shot with each colour word in `colours` replaced by its value there."""

    def word(colour: str) -> str:
        return colours.get(colour, colour)

    def numbers(by_colour: dict[str, int] | None) -> dict[str, int] | None:
        return by_colour and {word(colour): number for colour, number in by_colour.items()}

    def discs(position: tuple[RestingDisc, ...] | None) -> tuple[RestingDisc, ...] | None:
        return position and tuple(replace(disc, player=word(disc.player)) for disc in position)

    return replace(
        shot,
        player=word(shot.player),
        sank=shot.sank and tuple(map(word, shot.sank)),
        tallies=numbers(shot.tallies),
        tally_change=numbers(shot.tally_change),
        before=discs(shot.before),
        after=discs(shot.after),
    )


def _continued(shot: Shot, file: str, twenties: Mapping[str, int]) -> ContinuedShot:
    """A shot of a round's second half, whose tallies gain the first half's `twenties`."""
    tallies = shot.tallies and {
        colour: tally + HOLE_POINTS * twenties.get(colour, 0) for colour, tally in shot.tallies.items()
    }
    view = -1 - (shot.view or 0)  # a file's own views are never negative
    return ContinuedShot(**vars(replace(shot, tallies=tallies, view=view)), file=file, view_in_file=shot.view)


def apply_roster(round_: FootageRound, sides: Sequence[RosterSide]) -> FootageRound:
    """The round with its sides in the roster's order, and a photo's 20s. Other colours are a doubt."""
    words = [side.colour for side in sides]
    record, colours_agree = order_sides(round_.record, words)
    if record is None or not (colours_agree or round_.action):
        seen, wanted = " and ".join(round_.record.colours), " and ".join(words)
        message = f"The sides look {seen}, but its match has {wanted}."
        round_ = round_.with_check(message, round_.spans[-1].end_s)
    if record is None:
        return replace(round_, fits_match=False)
    if not record.twenties_known and any(side.twenties is not None for side in sides):
        for number, side in enumerate(sides):
            record = record.with_set_aside(number, side.twenties or 0)
    return replace(round_, record=record)


def order_sides(record: RoundRecord, words: Sequence[str]) -> tuple[RoundRecord | None, bool]:
    """The round with each colour word's side first and then the rest, and whether every word fitted.

    A side with no disc in view takes its word. When all words but one fit, that one gets the side that is
    left. The round is None when there is no telling which side is which.
    """
    unseen = [side for side, colour in enumerate(record.colours) if colour in PLACEHOLDERS]
    seen = {colour: side for side, colour in enumerate(record.colours) if side not in unseen}
    colours = list(seen)
    try:
        colour_of, all_fit = dict(match_sides(colours, words, len(record.colours)).by_word), True
    except UnknownSideError:
        colour_of, all_fit = {}, False
        for word in words if colours else ():
            with suppress(UnknownSideError):
                colour_of |= match_sides(colours, [word], len(colours)).by_word
        left = [colour for colour in colours if colour not in colour_of.values()]
        if len(left) == 1 == len(words) - len(colour_of) and colour_of:
            colour_of = {word: colour_of.get(word, left[0]) for word in words}
    if len(set(colour_of.values())) < len(words):
        return None, False
    named = [colour_of[word] for word in words]
    order = [seen.pop(colour) if colour in seen else unseen.pop(0) for colour in named]
    rest = [*seen.values(), *unseen]
    return record.with_sides(order + rest, named + [record.colours[side] for side in rest]), all_fit
