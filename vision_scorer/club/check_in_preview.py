"""Who a list would check in, and what the organiser should know about each, before anything is stored."""

from collections.abc import Sequence
from dataclasses import dataclass

from vision_scorer.club.bodies import CheckInQuery
from vision_scorer.club.event import ClubEvent, KnownPerson
from vision_scorer.club.people import by_spelling, check_count, lines_to_check_in
from vision_scorer.inputs.name_lists import ListedName, NameList, read_names
from vision_scorer.rules.names import PARTNER_SEPARATOR, name_key, numbered_name, partners, similar_names


@dataclass(frozen=True)
class PreviewedName:
    """A person or a team. `note` is what to check, and `instead` is the name to use if the note applies."""

    name: str
    is_chosen: bool  # false for someone who is here already, and for a line that may be no name
    note: str | None = None
    instead: str | None = None
    is_here: bool = False


@dataclass(frozen=True)
class ColumnChoice:
    """A value for `column`, and the cells that show what it reads."""

    column: str
    label: str


@dataclass(frozen=True)
class CheckInPreview:
    """With no `doubt` and no `note`, the list is plain. `column` is the one of `columns` that was read."""

    names: list[PreviewedName]
    doubt: str | None
    columns: list[ColumnChoice]
    column: str | None


def preview_check_in(event: ClubEvent, people: Sequence[KnownPerson], query: CheckInQuery) -> CheckInPreview:
    """Raises BadOptionError for a list that is past a limit, or that cannot be read at all."""
    teams = event.settings.play == "teams"
    if isinstance(query.names, str):
        found = read_names(query.names, query.column, teams)
    else:
        lines = lines_to_check_in(query.names, teams)
        found = NameList([ListedName(number, name) for number, name in enumerate(lines, 1)])
    check_count(len(found.entries))
    known = by_spelling(people)
    # Checking in two who are here, but have no partners, makes them a team.
    present = {each.id for each in event.players if each.present and (each.team or not teams)}
    here = {key: person.name for key, person in known.items() if person.id in present}
    others, taken = [person.name for person in people], set(here)

    def previewed(entry: ListedName) -> PreviewedName:
        names = partners(entry.name)
        free = []
        for name in names:
            free.append(numbered_name(name, taken))
            taken.add(name_key(free[-1]))
        as_others = PARTNER_SEPARATOR.join(free) if tuple(free) != names else None
        if entry.doubt:
            return PreviewedName(entry.name, False, f"Line {entry.line} {entry.doubt}.", as_others)
        if arrived := [here[key] for key in map(name_key, names) if key in here]:
            note = f"Already here: {PARTNER_SEPARATOR.join(arrived)}."
            return PreviewedName(entry.name, not teams and len(arrived) < len(names), note, as_others, True)
        near = {
            name: one for name in names if name_key(name) not in known for one in similar_names(name, others)
        }
        others.extend(names)
        if not near:
            return PreviewedName(entry.name, True)
        note = " ".join(f"{name} is new, and is spelt much like {one}." for name, one in near.items())
        return PreviewedName(entry.name, True, note, PARTNER_SEPARATOR.join(near.get(n, n) for n in names))

    columns = [ColumnChoice(*each) for each in found.columns.items()]
    return CheckInPreview(list(map(previewed, found.entries)), found.doubt, columns, found.column)
