"""Divide the files as the roster does, and group the parts into sequences of rounds that belong together."""

import math
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from vision_scorer.batch.corrections import SavedCorrections
from vision_scorer.batch.file_scoring import FileOutcome
from vision_scorer.batch.roster import RosterPart
from vision_scorer.batch.sources import Source
from vision_scorer.matches.archive import ArchiveResults, Note, Span, full_clock
from vision_scorer.rules.formats import Format

MISSING_FILE = "The roster names this file, but it is not in the folders."


@dataclass(slots=True, eq=False)
class Segment:
    """One part of the roster, and where its rounds are. With no `part`, what the roster leaves of a file."""

    file: str
    source: Source | None  # None when the file is missing
    part: RosterPart | None
    recorded: str | None = None  # when, in ISO 8601
    gap: str | None = None  # why some of its play may be missing
    spans: list[Span] = field(default_factory=list)

    @property
    def is_photo(self) -> bool:
        return self.source is not None and self.source.kind == "photo"


def find_segments(
    sources: Sequence[Source],
    outcome_of: Callable[[Source], FileOutcome],
    parts: Sequence[RosterPart],
    corrections: SavedCorrections,
    results: ArchiveResults,
) -> list[Segment]:
    """The roster's segments in its order, then the rest. Adds each file's notes to `results`."""
    parts_of: dict[str, list[RosterPart]] = defaultdict(list)
    for part in parts:
        parts_of[part.file].append(part)
    by_name = {source.name: source for source in sources}
    segments = []
    for file in dict.fromkeys([*by_name, *parts_of]):
        source = by_name.get(file)
        outcome = outcome_of(source) if source else FileOutcome({"error": {"message": MISSING_FILE}})
        gap = _note_gap(file, outcome, results) if source else f"{file} is missing"
        if error := outcome.result.get("error"):
            results.failures.append(Note(file, error["message"]))
        *own, rest = (Segment(file, source, part, outcome.recorded, gap) for part in (*parts_of[file], None))
        spans = [
            Span(file, each.get("start_s"), each.get("end_s"), number)
            for number, each in enumerate(outcome.rounds)
        ]
        spans += corrections.added_spans(file)
        for span in sorted(spans, key=lambda each: math.inf if each.start_s is None else each.start_s):
            middle_s = ((span.start_s or 0) + (span.end_s or span.start_s or 0)) / 2
            holders = (each for each in own if each.part and each.part.from_s <= middle_s < each.part.to_s)
            next(holders, rest).spans.append(span)
        for segment, part in zip(own, parts_of[file], strict=True):
            results.notes += (Note(file, message) for message in _check_part(segment, part, outcome))
        segments += [*own, rest] if rest.spans or not own else own
    return sorted(segments, key=lambda segment: segment.part.line if segment.part else math.inf)


def _note_gap(file: str, outcome: FileOutcome, results: ArchiveResults) -> str | None:
    """Why some of a file's play may be missing. Adds a video's warnings and its length to `results`."""
    if "rounds" not in outcome.result:
        return f"{file} could not be scored" if "error" in outcome.result else None
    warnings = outcome.result["warnings"]
    results.notes += [Note(file, each["message"], each.get("time_s")) for each in warnings]
    results.durations_s[file] = outcome.whole_duration_s
    if any(each["code"] == "cut_short" for each in warnings):
        return f"{file} is cut short"
    return f"{file} shows no round" if warnings else None


def _check_part(segment: Segment, part: RosterPart, outcome: FileOutcome) -> Iterator[str]:
    """What a line of the roster gets wrong about its file. One that starts after the end has a gap."""
    if outcome.duration_s is not None and part.from_s > outcome.duration_s:
        segment.gap = f"line {part.line} of the roster starts after the end of {part.file}"
        yield (
            f"Line {part.line} of the roster starts at {full_clock(part.from_s)}, but the file ends at "
            f"{full_clock(outcome.duration_s)}. Check the time, or add its rounds with `crokinole review`."
        )
    if part.source and not segment.is_photo and any(side.twenties for side in part.sides):
        yield f"The 20s on line {part.line} of the roster are not used: a video shows its own."


def group_segments(
    segments: Sequence[Segment], format: Format | None, corrections: SavedCorrections
) -> list[list[Segment]]:
    """Group the segments of one named match, consecutive photos in a folder with the same players, and
    those that a person joined.
    """
    groups: dict[object, list[Segment]] = defaultdict(list)

    def group_key(segment: Segment) -> object:
        part, folder = segment.part, posixpath.dirname(segment.file)
        if part and part.match:
            return part.match.casefold()
        if segment.is_photo and part:
            return folder, part.format, tuple(sorted(sorted(side.identity) for side in part.sides))
        return (folder,) if segment.is_photo and format else segment

    for number, (key, consecutive) in enumerate(groupby(segments, group_key)):
        groups[key if isinstance(key, str) else number] += consecutive
    sequences: list[list[Segment]] = []
    for group in groups.values():
        if sequences and any(map(corrections.is_joined, group[0].spans[:1])):
            sequences[-1] += group
        else:
            sequences.append(group)
    return sequences
