"""Lay the files' rounds out in runs: each the play of one set of sides, in order."""

import math
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from vision_scorer.batch import rounds
from vision_scorer.batch.corrections import Correction
from vision_scorer.batch.file_scoring import FileOutcome
from vision_scorer.batch.roster import RosterPart, RosterSide
from vision_scorer.batch.sources import Source, SourceIndex
from vision_scorer.draw.archive_results import ArchiveResults, ArchiveRound, FileSection, Note, full_clock
from vision_scorer.rules.formats import FORMATS, Format
from vision_scorer.rules.matches import Team
from vision_scorer.rules.sides import PLACEHOLDERS

MOST_DISCS_EACH = max(format.discs for format in FORMATS.values())


@dataclass(slots=True, eq=False)
class Segment:
    """The rounds in one part of the roster, or those of a file that it leaves out."""

    file: str
    is_photo: bool
    part: RosterPart | None
    recorded: str | None = None
    entries: list[ArchiveRound] = field(default_factory=list)
    gap: str | None = None  # why some of its play may be missing


@dataclass(frozen=True, slots=True)
class RoundSequence:
    """With a `label` it is one match. Without, its format says how many."""

    label: str
    format: Format | None
    stretches: Sequence[Segment]
    entries: Sequence[ArchiveRound]
    seats: Sequence[RosterSide]
    rostered: bool


def lay_out(
    sources: Sequence[Source],
    outcome_of: Callable[[Source], FileOutcome],
    parts: Sequence[RosterPart],
    corrections: Sequence[Correction],
    format: Format | None,
    results: ArchiveResults,
) -> Iterator[RoundSequence]:
    """The roster's runs in its order, then the rest. Adds to the results's failures, notes and places."""
    names = SourceIndex(sources)
    unused = dict(enumerate(corrections))
    changes: dict[str, list[int]] = defaultdict(list)
    for number, correction in unused.items():
        found = names.find(correction.file)
        changes[found[0].name if len(found) == 1 else correction.file].append(number)
    parts_of: dict[str, list[RosterPart]] = defaultdict(list)
    for part in parts:
        parts_of[part.file].append(part)

    stretches: list[Segment] = []
    for source in sources:
        added = _added(source.name, changes[source.name], unused)
        stretches += _of_file(source, outcome_of(source), parts_of.pop(source.name, []), added, results)
    for file, missing in parts_of.items():
        results.failures.append(Note(file, "The roster names this file, but it is not in the folders."))
        own = [Segment(file, False, part, gap=f"{file} is missing") for part in missing]
        stretches += _deal(_added(file, changes[file], unused), own, Segment(file, False, None))
    stretches.sort(key=lambda stretch: stretch.part.line if stretch.part else math.inf)

    for together in _together(stretches, format):
        _join_files(together)
        for stretch in together:
            for entry in stretch.entries:
                for number in changes[entry.file]:
                    if number in unused and rounds.is_about(unused[number], entry):
                        rounds.correct(entry, unused.pop(number), number)
            results.places.append(_place(stretch))
        yield from _runs(together, format)
    results.notes += [
        Note(correction.file, "A correction fits no round here, so it was not applied.", correction.time_s)
        for correction in unused.values()
    ]


def _added(file: str, numbers: Sequence[int], unused: dict[int, Correction]) -> list[ArchiveRound]:
    added = []
    for number in numbers:
        if unused[number].action == "add":
            added.append(ArchiveRound(file, (), unused[number].time_s))
            rounds.correct(added[-1], unused.pop(number), number)
    return added


def _of_file(
    source: Source,
    outcome: FileOutcome,
    parts: Sequence[RosterPart],
    added: list[ArchiveRound],
    results: ArchiveResults,
) -> list[Segment]:
    file, result, is_photo, gap = source.name, outcome.result, source.kind == "photo", None
    if "error" in result:
        results.failures.append(Note(file, result["error"]["message"]))
        gap = f"{file} could not be scored"
    elif not is_photo:
        for warning in result["warnings"]:
            results.notes.append(Note(file, warning["message"], warning.get("time_s")))
            gap = (
                f"{file} is cut short" if warning["code"] == "cut_short" else gap or f"{file} shows no round"
            )
    own = [Segment(file, is_photo, part, outcome.recorded, gap=gap) for part in parts]
    for stretch, part in zip(own, parts, strict=True):
        if outcome.duration_s is not None and part.from_s > outcome.duration_s:
            stretch.gap = f"line {part.line} of the roster starts after the end of {file}"
            message = (
                f"Line {part.line} of the roster starts at {full_clock(part.from_s)}, but the file ends at "
                f"{full_clock(outcome.duration_s)}. Spreadsheets take 12:30 for hours: write 0:12:30."
            )
            results.notes.append(Note(file, message))
        if not is_photo and any(seat.twenties for seat in part.seats):
            message = f"The 20s on line {part.line} of the roster are not used: a video shows its own."
            results.notes.append(Note(file, message))
    found = rounds.read_entries(file, result) + added
    return _deal(found, own, Segment(file, is_photo, None, outcome.recorded, gap=gap))


def _deal(found: Sequence[ArchiveRound], own: list[Segment], rest: Segment) -> list[Segment]:
    """Give each round to the part that holds its middle."""
    for entry in sorted(found, key=lambda entry: math.inf if entry.start_s is None else entry.start_s):
        middle_s = ((entry.start_s or 0) + (entry.end_s or entry.start_s or 0)) / 2
        holders = (each for each in own if each.part and each.part.from_s <= middle_s < each.part.to_s)
        next(holders, rest).entries.append(entry)
    return [*own, rest] if rest.entries or not own else own


def _together(stretches: Sequence[Segment], format: Format | None) -> list[list[Segment]]:
    """Those of one named match; or photos that follow each other in a folder, with the same players."""
    groups: dict[object, list[Segment]] = defaultdict(list)

    def kinship(stretch: Segment) -> object:
        part, folder = stretch.part, posixpath.dirname(stretch.file)
        if part and part.match:
            return part.match.casefold()
        if stretch.is_photo and part:
            return folder, part.format, tuple(sorted(sorted(seat.who) for seat in part.seats))
        return (folder,) if stretch.is_photo and format else stretch

    for number, (kin, following) in enumerate(groupby(stretches, kinship)):
        groups[kin if isinstance(kin, str) else number] += following
    return list(groups.values())


def _join_files(stretches: Sequence[Segment]) -> None:
    for earlier, later in pairwise(stretches):
        before, after = ([each for each in own.entries if not each.hand] for own in (earlier, later))
        if not (earlier.part and later.part and before and after) or earlier.is_photo or later.is_photo:
            continue
        if earlier.file != later.file and later.part.from_s == 0:
            discs_each = later.part.format.discs if later.part.format else MOST_DISCS_EACH
            if rounds.join_halves(before[-1], after[0], discs_each * len(after[0].sides)):
                later.entries.remove(after[0])


def _place(stretch: Segment) -> FileSection:
    part = stretch.part
    colours = [side.colour for entry in stretch.entries[:1] for side in entry.sides]
    teams = [Team(seat.colour, seat.players) for seat in part.seats] if part else list(map(Team, colours))
    if not part:
        return FileSection(stretch.file, not stretch.is_photo, tuple(teams))
    to_s = None if part.to_s == math.inf else part.to_s
    return FileSection(stretch.file, not stretch.is_photo, tuple(teams), part.match, part.from_s, to_s)


def _runs(stretches: Sequence[Segment], format: Format | None) -> Iterator[RoundSequence]:
    first = stretches[0].part
    found = [entry for stretch in stretches for entry in stretch.entries]
    if first and first.seats:
        order = [seat.who for seat in first.seats]
        for stretch in stretches:
            seats = sorted(stretch.part.seats if stretch.part else (), key=lambda seat: order.index(seat.who))
            for entry in stretch.entries:
                rounds.seat(entry, seats)
        yield RoundSequence(first.match, first.format, stretches, found, first.seats, True)
        return
    # Nobody is named, so a change of colours is a change of players.
    runs: list[tuple[list[RosterSide], list[ArchiveRound]]] = []
    for entry in found:
        if not runs or not (first or rounds.fits(entry, runs[-1][0])):
            runs.append(([], []))
        seats, together = runs[-1]
        rounds.seat(entry, seats)
        if entry.seated:
            seats[:] = [RosterSide(side.colour) for side in entry.sides if side.colour not in PLACEHOLDERS]
        together.append(entry)
    label, format = (first.match, first.format) if first else ("", format)
    by_file = {stretch.file: stretch for stretch in stretches}
    for seats, together in runs:
        own = [by_file[file] for file in dict.fromkeys(entry.file for entry in together)]
        yield RoundSequence(label, format, stretches if len(runs) == 1 else own, together, seats, bool(first))
