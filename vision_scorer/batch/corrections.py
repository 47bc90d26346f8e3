"""Give each saved correction to its round, where it becomes that round's ordinary corrections."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import cast

from vision_scorer.batch.corrections_file import SAME_ROUND_S, SavedCorrection
from vision_scorer.batch.roster import check_colour_word, check_video_time
from vision_scorer.batch.sources import SourceIndex, content_stamp
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.archive import Action, FootageRound, Note, Span
from vision_scorer.matches.questions import with_reading_accepted
from vision_scorer.results import Round
from vision_scorer.rules.round import HOLE_POINTS, check_tally


def with_present_names(
    saved: Sequence[SavedCorrection],
    sources: SourceIndex,
    stamp_of: Callable[[str], str | None],
    missing: set[str],
) -> tuple[list[SavedCorrection], list[Note]]:
    """The corrections with their files named as they are now, and a note of each guess.

    A file that was renamed or moved is known by its content, which `stamp_of` gives for its old name, or else
    by its path within its folder. `missing` are the roster's files that were not found.
    """
    names, notes = {}, []
    for written in dict.fromkeys(each.file for each in saved if each.file not in missing):
        folder, _, within = written.partition("/")
        found = sources.find(written)
        if not found and (stamp := stamp_of(written)):
            copies = [each for each in sources.by_name.values() if content_stamp(each.stamp) == stamp]
            found = copies if len(copies) == 1 else SourceIndex(copies).find(within)
        elif not found and not any(name.startswith(f"{folder}/") for name in sources.by_name):
            found = sources.find(within)
            message = (
                f"It has the corrections for {written}, whose folder is gone. Check that it is that file."
            )
            notes += [Note(each.name, message) for each in found if len(found) == 1]
        if len(found) == 1:
            names[written] = found[0].name
    return [each.model_copy(update={"file": names.get(each.file, each.file)}) for each in saved], notes


class SavedCorrections:
    """A file's corrections, each of which goes to one round. `notes` gathers what a person should check.

    `durations_s` gives a file's length, where it is known.
    """

    def __init__(self, items: Sequence[SavedCorrection], durations_s: Callable[[str], float | None]) -> None:
        self.notes: list[Note] = []
        self.items = items
        self._unapplied: dict[str, dict[int, SavedCorrection]] = defaultdict(dict)  # by file, then by index
        for index, item in enumerate(self.items):
            self._unapplied[item.file][index] = item
            try:  # what the report would have refused is applied all the same
                for side in item.sides:
                    check_colour_word(side.colour)
                if item.action == "add" and item.time_s:
                    check_video_time(item.time_s, item.file, durations_s(item.file))
            except BadOptionError as error:
                self.notes.append(Note(item.file, f"Check correction {index + 1}: {error.message}"))

    def added_spans(self, file: str) -> list[Span]:
        """The places of the rounds that people added to a file."""
        return [Span(file, item.time_s) for item in self._unapplied[file].values() if item.action == "add"]

    def apply(self, round_: FootageRound, discs_each: int, scored: Sequence[Span]) -> FootageRound:
        """The round with its corrections. `scored` are the scorer's own rounds in that part of its file."""
        span, unapplied = round_.spans[0], self._unapplied[round_.spans[0].file]
        fitting = self._fitting(round_, "score")
        for index in fitting[:1] if span.number is None else fitting:
            round_ = replace(_applied(unapplied.pop(index), round_), correction=index)
        if span.number is None and any(self._is_counted_at(each, span.start_s) for each in scored):
            message = "The scorer has a round of its own at this time. If they are one round, discard either."
            round_ = round_.with_check(message, span.start_s)
        record = round_.record
        try:
            if typed := record.corrections.board_points:
                check_tally(typed, record.set_aside, discs_each, [*map(str.capitalize, record.colours)])
        except BadOptionError as error:
            message = f"A correction was applied that the discs cannot make. {error.message}"
            self.notes.append(Note(span.file, message, span.start_s))
        return round_

    def _fitting(self, round_: FootageRound, subject: str) -> list[int]:
        """The indices of the unapplied corrections on this subject at a round."""
        own = self._unapplied[round_.spans[0].file].items()
        return [index for index, item in own if item.subject == subject and item.is_at(round_)]

    def take(
        self, rounds: Sequence[FootageRound], subject: str
    ) -> list[tuple[FootageRound, SavedCorrection]]:
        """The corrections on this subject at any of these rounds, each with its round, oldest first."""
        found = {
            index: (round_, self._unapplied[round_.spans[0].file].pop(index))
            for round_ in rounds
            for index in self._fitting(round_, subject)
        }
        return [found[index] for index in sorted(found)]

    def is_joined(self, span: Span) -> bool:
        """Whether a person said that the round at `span` goes on with the match before."""
        own = self._unapplied[span.file].values()
        actions = [each.action for each in own if each.subject == "start" and each.applies_to(span)]
        return actions[-1:] == ["join"]

    def _is_counted_at(self, span: Span, time_s: float | None) -> bool:
        """Whether the scorer saw a whole round in play at this time, which nobody has discarded."""
        if not isinstance(span.reading, Round) or not span.reading.complete or time_s is None:
            return False
        discards = (each for each in self.items if each.action == "discard" and each.file == span.file)
        is_in_play = span.reading.start_s - SAME_ROUND_S <= time_s <= span.reading.end_s
        return is_in_play and not any(each.applies_to(span) for each in discards)

    def unapplied_notes(self) -> Iterator[Note]:
        for item in (item for own in self._unapplied.values() for item in own.values()):
            yield Note(item.file, "A correction fits no round here, so it was not applied.", item.time_s)


def _applied(saved: SavedCorrection, round_: FootageRound) -> FootageRound:
    """The round with these tallies typed in, or with its reading accepted. That settles its doubts."""
    record, status = round_.record, "undone" if saved.action == "discard" else round_.status
    if saved.action in ("correct", "add"):
        colours, twenties = [side.colour for side in saved.sides], [side.twenties for side in saved.sides]
        points = [side.total - HOLE_POINTS * side.twenties for side in saved.sides]
        record, status = record.with_tallies(colours, points, twenties), "played"
    record = with_reading_accepted(record)
    round_ = replace(round_, record=record, status=status, action=cast(Action, saved.action), checks=())
    if saved.seen and round_.scorer_totals and saved.seen != round_.scorer_totals:
        message = "The scorer sees other totals than when this was changed by hand. Check it again."
        return round_.with_check(message, round_.spans[0].start_s)
    return round_
