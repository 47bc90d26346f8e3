"""Cut sequences of rounds into ordinary matches."""

import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, count, pairwise
from typing import NamedTuple

from vision_scorer.batch.corrections import SavedCorrections
from vision_scorer.batch.cuts import find_cuts
from vision_scorer.batch.naming import FoundMatch, ListPlace, place_in_list, with_listed_players, with_players
from vision_scorer.batch.roster import ListedMatch, RosterSide
from vision_scorer.batch.rounds import apply_roster, join_halves, order_sides
from vision_scorer.batch.run_record import RunRecord
from vision_scorer.batch.sequences import Segment
from vision_scorer.batch.sources import Source
from vision_scorer.matches.archive import FootageMatch, FootageRound, Note, Span
from vision_scorer.matches.match import Setup, StoredRound
from vision_scorer.matches.round import RoundRecord
from vision_scorer.results import Round, Score
from vision_scorer.rules.formats import FORMATS, Format
from vision_scorer.rules.matches import Team
from vision_scorer.rules.sides import MIN_SIDES, PLACEHOLDERS
from vision_scorer.system.plurals import counted

# A match's id follows from its file and its label, so that it stays the same from run to run.
ID_NAMESPACE = uuid.UUID("6f0c7b52-3a0e-4c59-9d0b-5be1c4a7e8d3")
MOST_DISCS_EACH = max(format.agreed_discs or 0 for format in FORMATS.values())
AFTER_MATCH = "The match was already decided, so this round does not count."
OPEN_QUESTIONS = {
    "start": "its start or its end is in doubt",
    "names": "its players are in doubt",
    "colours": "who has which colour is not known",
}


class _Draft(NamedTuple):
    """The rounds of one match, the segment in which it opens, and what people have named it."""

    opening: Segment
    rounds: list[FootageRound]
    label: str = ""
    named: Sequence[RosterSide] = ()
    named_at: FootageRound | None = None  # the round in which those have their colours


class MatchCutter:
    """Makes the matches of a run's sequences in turn, and adds to `notes` what a person should know."""

    def __init__(
        self,
        run: RunRecord,
        reading_of: Callable[[Source, int], Round | Score],
        corrections: SavedCorrections,
        notes: list[Note],
    ) -> None:
        self._run, self._corrections, self._notes = run, corrections, notes
        self._reading_of = reading_of
        self._round_numbers = count(1)
        self._label_counts: Counter[str] = Counter()

    def matches(self, segments: Sequence[Segment]) -> Iterator[FootageMatch]:
        """The matches of a sequence, cut where `find_cuts` and people say, and named."""
        files = {segment.file for segment in segments}
        listed = [each for each in self._run.listed if each.file in files]
        given = [each.format for each in listed] or [self._format(segments[0])]
        formats = [format for format in given if format]
        discs = self._run.options.get("discs") or max(
            (each.discs for each in formats), default=MOST_DISCS_EACH
        )
        found = list(self._rounds(segments, discs))
        rounds = list(_with_sides(found, may_change=True))
        ruled = {each.id: saved.action == "split" for each, saved in self._corrections.take(rounds, "start")}
        cuts = find_cuts(
            rounds, [segment.part for segment, _ in found], formats, ruled, self._run.table_changes
        )
        bounds = list(pairwise([0, *cuts.starts, len(found)]))
        drafts = [self._draft(found[start:end], segments[0]) for start, end in bounds]
        places = self._places(drafts, listed)
        for draft, place, (_, end) in zip(drafts, places, bounds, strict=True):
            ids, next_ids = {each.id for each in draft.rounds}, [each.id for each in rounds[end : end + 1]]
            match = self._match(draft, place, segments)
            match = replace(
                match,
                questions=(*(each for each in cuts.questions if each.round_id in ids), *match.questions),
                end_in_doubt=any(each.round_id in next_ids for each in cuts.questions),
            )
            yield (
                replace(match, partial_reasons=tuple(dict.fromkeys(_partial_reasons(match))))
                if match.label
                else match
            )

    def _format(self, segment: Segment) -> Format | None:
        return segment.part.format if segment.part else self._run.format

    def _draft(self, found: Sequence[tuple[Segment, FootageRound]], first: Segment) -> _Draft:
        rounds = list(_with_sides(found))
        draft = _Draft(found[0][0] if found else first, rounds)
        for round_, saved in self._corrections.take(rounds, "names"):
            draft = draft._replace(label=saved.label or draft.label)
            if saved.players:
                sides = [RosterSide(colour, tuple(names)) for colour, names in saved.players.items()]
                draft = draft._replace(named=sides, named_at=round_)
        return draft

    def _places(self, drafts: Sequence[_Draft], listed: Sequence[ListedMatch]) -> list[ListPlace]:
        if not listed:
            return [ListPlace(None, True)] * len(drafts)
        found = [FoundMatch(sum(each.status == "played" for each in own.rounds), own.named) for own in drafts]
        places = place_in_list(found, listed)
        if (played := sum(bool(each.rounds) for each in found)) != len(listed):
            message = f"It shows {counted(played, 'match')}, where the list has {len(listed)}."
            if not all(place.is_sure for place in places):
                message += " So the names wait for a person to confirm them, or to split or join matches."
            if len({each.game.table for each in listed if each.game}) > 1:
                message += " If one table was filmed, give --table."
            self._notes.append(Note(listed[0].file, message))
        return places

    def _rounds(self, segments: Sequence[Segment], discs: int) -> Iterator[tuple[Segment, FootageRound]]:
        """The rounds, joined where a camera split them and corrected, each after its segment."""
        read = ([self._read(segment, span) for span in segment.spans] for segment in segments)
        for number, (rounds, following) in enumerate(pairwise(chain(read, [[]]))):
            before, after = ([each for each in own if each.record.reading] for own in (rounds, following))
            segment, later = segments[number], segments[min(number + 1, len(segments) - 1)]
            starts_next_file = later.part and later.part.from_s == 0 and later.file != segment.file
            if starts_next_file and before and after and (whole := join_halves(before[-1], after[0], discs)):
                rounds[rounds.index(before[-1])] = whole
                following.remove(after[0])
            for round_ in rounds:
                numbered = replace(round_, id=f"round-{next(self._round_numbers)}")
                yield segment, self._corrections.apply(numbered, discs, [each.spans[0] for each in before])

    def _read(self, segment: Segment, span: Span) -> FootageRound:
        if span.number is None or segment.source is None:
            return FootageRound(id="", status="played", record=RoundRecord(()), spans=(span,))
        reading = self._reading_of(segment.source, span.number)
        return FootageRound(
            id="",
            status="undone" if isinstance(reading, Round) and not reading.complete else "played",
            record=RoundRecord(tuple(player.colour for player in reading.players), reading),
            spans=(span._replace(reading=reading),),
        )

    def _match(self, draft: _Draft, place: ListPlace, segments: Sequence[Segment]) -> FootageMatch:
        """The match with its label, its date, its players, and its late rounds doubted."""
        file, part = draft.opening.file, draft.opening.part
        format = place.listed.format if place.listed else self._format(draft.opening)
        discs = self._run.options.get("discs") or (format.discs if format else None)
        match = _unlabelled(draft.opening, draft.rounds, format, discs)
        if not (match.scored or part):
            return match
        listed = place.listed if place.is_sure else None
        if draft.named_at:
            game = listed.game if listed else None
            match = replace(with_players(match, draft.named_at, draft.named), game=game)
        elif match.scored:
            match = with_listed_players(match, place)
        label = self._numbered((part and part.match) or file)
        if (given := draft.label or (listed and listed.label)) and given != label:
            label = self._numbered(given)
        dated = [each for each in segments if each.recorded]
        when = next(
            (each.recorded for each in dated if each.file == file), dated[0].recorded if dated else None
        )
        return replace(
            match,
            id=str(uuid.uuid5(ID_NAMESPACE, f"{file}\n{label}\n{when}")),
            started=datetime.fromisoformat(when) if when else match.started,
            label=label,
            declared=bool(part or format or listed or draft.named),
            rounds=(*_with_late_rounds_doubted(match), match.open_round),
            gaps=tuple(_gaps(match, segments, format)),
        )

    def _numbered(self, label: str) -> str:
        self._label_counts[label] += 1
        return f"{label} ({self._label_counts[label]})" if self._label_counts[label] > 1 else label


def _roster_sides(segment: Segment) -> list[RosterSide]:
    return segment.part.sides if segment.part else []


def _with_sides(
    found: Sequence[tuple[Segment, FootageRound]], may_change: bool = False
) -> Iterator[FootageRound]:
    """The rounds, with their sides in the first one's order. If colours `may_change`, new ones start anew."""
    opening = _roster_sides(found[0][0]) if found else []
    order, colours = [side.identity for side in opening], list[str]()
    for segment, round_ in found:
        own = _roster_sides(segment)
        if opening and {side.identity for side in own} == set(order):
            yield apply_roster(round_, sorted(own, key=lambda side: order.index(side.identity)))
        elif opening:  # a person joined it to a match of other players
            yield apply_roster(round_, [RosterSide(side.colour) for side in opening])
        else:
            if may_change and not order_sides(round_.record, colours)[1]:
                colours = []
            ordered = apply_roster(round_, [*map(RosterSide, colours)])
            if ordered.fits_match and not ordered.checks[len(round_.checks) :]:
                colours = [colour for colour in ordered.record.colours if colour not in PLACEHOLDERS]
            yield ordered


def _unlabelled(
    opening: Segment, rounds: Sequence[FootageRound], format: Format | None, discs: int | None
) -> FootageMatch:
    """A match with no label yet. Its teams are the roster's, then any others that its rounds show."""
    scored = [round_ for round_ in rounds if round_.status == "played"]
    teams = [Team(side.colour, side.players) for side in _roster_sides(opening)]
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


def _gaps(match: FootageMatch, segments: Sequence[Segment], format: Format | None) -> Iterator[str]:
    for segment in (each for each in segments if each.gap):
        is_filled_in = any(span.number is None for span in segment.spans)
        # A game that reached its end lost nothing to a file that breaks off after it.
        ended_first = segment.spans and segment is segments[-1] and format and match.state.finished
        if segment.gap and not (is_filled_in or ended_first):
            yield segment.gap


def _partial_reasons(match: FootageMatch) -> Iterator[str]:
    yield from match.gaps
    if match.end_in_doubt:
        yield OPEN_QUESTIONS["start"]
    if doubtful := sum(round_.in_doubt for round_ in match.listed):
        yield f"{counted(doubtful, 'round')} in doubt"
    yield from (OPEN_QUESTIONS[each.kind] for each in match.questions)
    if unknown := sum(not round_.record.twenties_known for round_ in match.placed):
        yield f"20s unknown in {counted(unknown, 'round')}"
    if not match.state.finished:
        yield "unfinished" if match.scored else "no round was found"
    if len({bool(team.players) for team in match.setup.teams}) > 1:
        yield "a side has no player in the roster"
