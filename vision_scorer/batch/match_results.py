"""Cut sequences of rounds into ordinary matches."""

import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain, count, groupby, pairwise

from vision_scorer.batch.corrections import SavedCorrections
from vision_scorer.batch.file_scoring import FileOutcome
from vision_scorer.batch.roster import RosterSide
from vision_scorer.batch.rounds import apply_roster, join_halves, order_sides
from vision_scorer.batch.sequences import Segment
from vision_scorer.batch.sources import Source
from vision_scorer.matches.archive import FootageMatch, FootageRound, Span
from vision_scorer.matches.match import Setup, StoredRound
from vision_scorer.matches.round import RoundRecord
from vision_scorer.results import Round, Score
from vision_scorer.rules.formats import FORMATS, Format
from vision_scorer.rules.matches import Team
from vision_scorer.rules.sides import MIN_SIDES, PLACEHOLDERS

# A match's id follows from its file and its label, so that it stays the same from run to run.
ID_NAMESPACE = uuid.UUID("6f0c7b52-3a0e-4c59-9d0b-5be1c4a7e8d3")
MOST_DISCS_EACH = max(format.agreed_discs or 0 for format in FORMATS.values())
AFTER_MATCH = "The match was already decided, so this round does not count."


def counted(count: int, noun: str) -> str:
    """A count and its noun, as in '1 round' and '2 matches'."""
    return f"{count} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"


class MatchCutter:
    """Makes the matches of each sequence in turn. It holds the readings of only one match at a time."""

    def __init__(self, outcome_of: Callable[[Source], FileOutcome], corrections: SavedCorrections) -> None:
        self._outcome_of = lru_cache(maxsize=1)(outcome_of)
        self._corrections = corrections
        self._round_numbers = count(1)
        self._label_counts: Counter[str] = Counter()

    def matches(
        self, segments: Sequence[Segment], format: Format | None, discs_each: int | None
    ) -> Iterator[FootageMatch]:
        """A sequence that the roster names is one match. In any other, `format` says where each ends."""
        part, rounds = segments[0].part, self._rounds(segments, discs_each or MOST_DISCS_EACH)
        for run in [rounds] if part and part.sides else _runs_by_colours(rounds, may_change=not part):
            held: list[FootageRound] = []
            unscored: list[FootageRound] = []  # a round with no result goes with the next that has one
            for round_ in run:
                unscored.append(round_)
                if round_.status != "played":
                    continue
                if format and not (part and part.match) and _match(segments, held, format).state.finished:
                    yield self._labelled(segments, held, format, discs_each)
                    held = []
                held, unscored = held + unscored, []
            yield self._labelled(segments, held + unscored, format, discs_each)

    def _rounds(self, segments: Sequence[Segment], discs: int) -> Iterator[FootageRound]:
        """The rounds, joined where a camera split them, corrected, and with the roster's sides."""
        order = [side.identity for side in _roster_sides(segments[0])]
        read = ([self._read(segment, span) for span in segment.spans] for segment in segments)
        for number, (rounds, following) in enumerate(pairwise(chain(read, [[]]))):
            before, after = ([each for each in own if each.record.reading] for own in (rounds, following))
            segment, later = segments[number], segments[min(number + 1, len(segments) - 1)]
            starts_next_file = later.part and later.part.from_s == 0 and later.file != segment.file
            if starts_next_file and before and after and (whole := join_halves(before[-1], after[0], discs)):
                rounds[rounds.index(before[-1])] = whole
                following.remove(after[0])
            sides = sorted(_roster_sides(segment), key=lambda side: order.index(side.identity))
            for round_ in rounds:
                numbered = replace(round_, id=f"round-{next(self._round_numbers)}")
                corrected = self._corrections.apply(numbered, discs, [each.spans[0] for each in before])
                yield apply_roster(corrected, sides) if sides else corrected

    def _read(self, segment: Segment, span: Span) -> FootageRound:
        if span.number is None or segment.source is None:
            return FootageRound(id="", status="played", record=RoundRecord(()), spans=(span,))
        fields = self._outcome_of(segment.source).rounds[span.number] | {"source": span.file}
        reading = (Score if segment.is_photo else Round).from_dict(fields)
        return FootageRound(
            id="",
            status="played" if fields.get("complete", True) else "undone",
            record=RoundRecord(tuple(player.colour for player in reading.players), reading),
            spans=(span._replace(reading=reading),),
        )

    def _labelled(
        self,
        segments: Sequence[Segment],
        rounds: list[FootageRound],
        format: Format | None,
        discs: int | None,
    ) -> FootageMatch:
        """The match of these rounds, with its label, its date and its doubts."""
        match, part = _match(segments, rounds, format, discs), segments[0].part
        if not (match.scored or part):
            return match
        file = rounds[0].spans[0].file if rounds else segments[0].file
        label = (part and part.match) or file
        self._label_counts[label] += 1
        label += f" ({self._label_counts[label]})" if self._label_counts[label] > 1 else ""
        dated = [each for each in segments if each.recorded]
        when = next(
            (each.recorded for each in dated if each.file == file), dated[0].recorded if dated else None
        )
        match = replace(
            match,
            id=str(uuid.uuid5(ID_NAMESPACE, f"{file}\n{label}\n{when}")),
            started=datetime.fromisoformat(when) if when else match.started,
            label=label,
            declared=bool(part or format),
            rounds=(*_with_late_rounds_doubted(match), match.open_round),
        )
        return replace(match, partial_reasons=tuple(_partial_reasons(match, segments, format)))


def _roster_sides(segment: Segment) -> list[RosterSide]:
    return segment.part.sides if segment.part else []


def _runs_by_colours(rounds: Iterable[FootageRound], may_change: bool) -> Iterator[Iterator[FootageRound]]:
    """Runs of rounds that list their sides in one order. If colours `may_change`, new ones start a run."""

    def numbered() -> Iterator[tuple[int, FootageRound]]:
        run, colours = 0, list[str]()
        for round_ in rounds:
            if may_change and not order_sides(round_.record, colours)[1]:
                run, colours = run + 1, []
            ordered = apply_roster(round_, [*map(RosterSide, colours)])
            if ordered.fits_match:
                colours = [colour for colour in ordered.record.colours if colour not in PLACEHOLDERS]
            yield run, ordered

    return ((round_ for _, round_ in run) for _, run in groupby(numbered(), lambda pair: pair[0]))


def _match(
    segments: Sequence[Segment],
    rounds: Sequence[FootageRound],
    format: Format | None,
    discs: int | None = None,
) -> FootageMatch:
    """A match with no label yet. Its teams are the roster's, then any others that its rounds show."""
    scored = [round_ for round_ in rounds if round_.status == "played"]
    teams = [Team(side.colour, side.players) for side in _roster_sides(segments[0])]
    seen = next((each.record.colours for each in reversed(scored or rounds) if each.fits_match), ())
    sides = format.sides if format else max(MIN_SIDES, len(teams), len(seen))
    teams = [*teams, *map(Team, seen[len(teams) :]), *map(Team, PLACEHOLDERS)][:sides]
    title, length = "Its rounds, paid 2, 1 or 0", max(1, len(scored))
    format = format or Format("rounds", title, "rank", (1,) * sides, MOST_DISCS_EACH, rounds=length)
    setup = Setup(replace(format, discs=discs or format.discs), tuple(teams))
    open_round = StoredRound("open", "open", RoundRecord(setup.colours))
    return FootageMatch(
        id="",
        started=datetime.now(UTC),
        revision=0,
        setup=setup,
        rounds=(*(_fitted(each, sides) for each in rounds), open_round),
        label="",
        declared=False,
        discs_each=discs,
    )


def _fitted(round_: FootageRound, sides: int) -> FootageRound:
    if round_.status != "played" or (own := len(round_.record.colours)) == sides:
        return round_
    message = f"This round has {own} sides, but its match has {sides}."
    return replace(round_, fits_match=False).with_check(message, round_.spans[-1].end_s)


def _with_late_rounds_doubted(match: FootageMatch) -> Iterator[FootageRound]:
    """Its rounds. One after the end is in doubt until a person has checked it."""
    late = {each.id for each in match.late if each.action in (None, "add")}
    message = f"{AFTER_MATCH} If an earlier round was a warm-up, discard that one."
    return (
        each.with_check(message, each.spans[0].start_s) if each.id in late else each for each in match.listed
    )


def _partial_reasons(
    match: FootageMatch, segments: Sequence[Segment], format: Format | None
) -> Iterator[str]:
    for segment in (each for each in segments if each.gap):
        is_filled_in = any(span.number is None for span in segment.spans)
        # A game that reached its end lost nothing to a file that breaks off after it.
        ended_first = segment.spans and segment is segments[-1] and format and match.state.finished
        if segment.gap and not (is_filled_in or ended_first):
            yield segment.gap
    if doubtful := sum(round_.in_doubt for round_ in match.listed):
        yield f"{counted(doubtful, 'round')} in doubt"
    if unknown := sum(not round_.record.twenties_known for round_ in match.placed):
        yield f"20s unknown in {counted(unknown, 'round')}"
    if not match.state.finished:
        yield "unfinished" if match.scored else "no round was found"
    if len({bool(team.players) for team in match.setup.teams}) > 1:
        yield "a side has no player in the roster"
