"""The scores that a watched round may have had, as a person is asked to choose among them."""

from collections.abc import Sequence
from dataclasses import dataclass

from vision_scorer.matches.round import RoundRecord
from vision_scorer.results import Alternative, Round
from vision_scorer.rules.round import HOLE_POINTS


@dataclass(frozen=True)
class Option:
    """Each side's total and 20s. `time_s` is the moment to look at, or None for the score as it stands."""

    totals: tuple[int, ...]
    twenties: tuple[int, ...]
    time_s: float | None = None

    @property
    def other_points(self) -> tuple[int, ...]:
        """Each side's total without its 20s."""
        return tuple(total - HOLE_POINTS * n for total, n in zip(self.totals, self.twenties, strict=True))


Labels = list[tuple[str | None, int | None, Option]]  # an option's words, or else the side that it stands for


def score_options(record: RoundRecord) -> list[Option]:
    """The score as it stands, and then each different one that the camera thinks possible.

    An alternative is taken as a change to the reading, so that 20s added by hand stay. Once a person has
    corrected a disc, only alternatives about 20s are left, and none about a 20 that they have ruled on.
    """
    reading, result = record.reading, record.result
    if not isinstance(reading, Round) or result.totals is None or record.unmatched_colours:
        return []
    options = [given := Option(result.totals, result.twenties)]
    ruled_on_s = {each.time_s for each in record.corrections.dismissed if each.code == "doubtful_twenty"}
    for alternative in reading.alternatives:
        option = _moved(given, record, reading, alternative)
        is_possible = min(*option.twenties, *option.other_points) >= 0
        is_new = all((option.totals, option.twenties) != (each.totals, each.twenties) for each in options)
        is_settled = bool(record.corrections.fixes) and option.other_points != given.other_points
        if is_possible and is_new and not is_settled and alternative.time_s not in ruled_on_s:
            options.append(option)
    return options


def with_option(record: RoundRecord, option: Option) -> RoundRecord:
    """The round with this score. Its discs stay, unless they cannot make it."""
    if (record.result.totals, record.result.twenties) == (option.totals, option.twenties):
        return record
    in_hole = [n - aside for n, aside in zip(record.result.twenties, record.set_aside, strict=True)]
    lifted = typed = record
    for side, count in enumerate(option.twenties):
        lifted = lifted.with_set_aside(side, count - in_hole[side])
        typed = typed.with_set_aside(side, count)
    if (lifted.result.totals, lifted.result.twenties) == (option.totals, option.twenties):
        return lifted
    return typed.corrected(board_points=option.other_points)


def wording(record: RoundRecord, options: Sequence[Option]) -> tuple[str, int | None, Labels]:
    """The shortest question that tells the options apart, the one side that it is about, and its choices."""
    given, *others = options
    differing = [
        side
        for side in record.sides
        if len({(each.totals[side], each.twenties[side]) for each in options}) > 1
    ]
    side = differing[0] if len(differing) == 1 else None
    if side is not None and len(others) == 1 and _extra_twenty(others[0], given) is not None:
        return _twenty_text(record, others[0]), side, [("Yes", None, given), ("No", None, others[0])]
    sinkers = [_extra_twenty(given, each) for each in others]
    if None not in sinkers and len(others) == 1:
        return _twenty_text(record, others[0]), side, [("Yes", None, others[0]), ("No", None, given)]
    if None not in sinkers:
        labels: Labels = [(None, sinker, each) for sinker, each in zip(sinkers, others, strict=True)]
        return "Did a 20 go in?", None, [*labels, ("No", None, given)]
    if side is not None and len({each.totals[side] for each in options}) == len(options):
        *first, last = numbers = [str(each.totals[side]) for each in options]
        text = f"{record.colours[side].capitalize()} {', '.join(first)} or {last}?"
        return text, side, [(number, None, each) for number, each in zip(numbers, options, strict=True)]
    labels = [("\N{EN DASH}".join(map(str, each.totals)), None, each) for each in options]
    return "Which score is right?", None, labels


def _moved(given: Option, record: RoundRecord, reading: Round, alternative: Alternative) -> Option:
    """`given`, changed as the alternative changes the reading."""
    totals, twenties = list(given.totals), list(given.twenties)
    for player in reading.players:
        if (side := record.owners.get(player.colour)) is not None:
            totals[side] += alternative.totals.get(player.colour, player.total) - player.total
            twenties[side] += alternative.twenties.get(player.colour, player.twenties) - player.twenties
    return Option(tuple(totals), tuple(twenties), alternative.time_s)


def _extra_twenty(without: Option, having: Option) -> int | None:
    """The side with one more 20 in `having`, if the two differ in nothing else."""
    extras = [more - fewer for more, fewer in zip(having.twenties, without.twenties, strict=True)]
    is_only_change = without.other_points == having.other_points and sum(map(abs, extras)) == 1
    return extras.index(1) if is_only_change and 1 in extras else None


def _twenty_text(record: RoundRecord, other: Option) -> str:
    """A disc that went in on a foul is no 20, so where there may have been one, more is asked."""
    shots = record.reading.shots if isinstance(record.reading, Round) else ()
    shot = next((each for each in reversed(shots) if each.time_s <= (other.time_s or 0)), None)
    may_be_foul = shot is not None and shot.valid is not True and (shot.sank or shot.rests_in == "hole")
    return "Does that 20 count?" if may_be_foul else "Did that go in?"
