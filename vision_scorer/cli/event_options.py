"""What the `crokinole event` commands share: their flags, the service, and finding an event or a person."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from vision_scorer.cli import terminal
from vision_scorer.cli.match_options import SHOWN_LENGTH, find_id, opened_store, write_file

if TYPE_CHECKING:
    from vision_scorer.club.service import ClubService
    from vision_scorer.matches.service import ExportFile

_KNOWN_ENDINGS = {".csv": ".csv", ".html": ".html", ".htm": ".html"} | dict.fromkeys(
    (".xlsx", ".pdf", ".json")
)

EVENT_HELP = "The start of an event's id, or 'last'."
EventOption = Annotated[
    str,
    typer.Option(
        "--event", "-e", metavar="ID", help=f"{EVENT_HELP} By default the latest.", show_default=False
    ),
]


@contextmanager
def opened(data: str | None, create: bool = False) -> Iterator["ClubService"]:
    """The events in a data folder. A ScorerError raised inside is printed, and ends the command."""
    from vision_scorer.club.service import ClubService

    if_none = None if create else "No events are stored in {}. Set one up with 'crokinole event new'."
    with opened_store(data, if_none) as store:
        yield ClubService(store)


def find_event(club: "ClubService", name: str) -> str:
    """The id of the one event that `name` stands for, damaged or not. Exits if there is not just one."""
    if name == "last":
        listed = club.list_events(limit=1)
        if listed["damaged"] or listed["events"]:
            return (listed["damaged"] or listed["events"])[0]["id"]
        terminal.stop("There is no event yet. Set one up with 'crokinole event new'.")
    return find_id(list(club.revisions()), name, "event")


def find_person(people: Sequence[Mapping[str, Any]], name: str, where: str) -> str:
    """The id of the person with this whole name, in any letter case. Exits with the nearest names if none."""
    from vision_scorer.rules.names import name_key

    by_key, key = {name_key(each["name"]): each for each in people}, name_key(name)
    if key in by_key:
        return str(by_key[key]["id"])
    near = [each for each in by_key if key in each.split()] or get_close_matches(key, by_key)
    advice = f"Did you mean {' or '.join(repr(by_key[each]['name']) for each in near)}?"
    terminal.stop(
        f"Nobody {where} is called {name[:SHOWN_LENGTH]!r}. "
        + (advice if near else "Give the whole name, in quotes if it has a space.")
    )


def given(**fields: object) -> Any:
    """A request's body, of the fields that are not None."""
    return {name: value for name, value in fields.items() if value is not None}


def report_damaged(answer: Mapping[str, Any]) -> None:
    for each in answer["damaged"]:
        terminal.print_status(each["message"])


def save_export(file: "ExportFile", output: str | None) -> None:
    """As `write_file`. Exits if the end of `output` promises another kind of file."""
    ending, wanted = Path(output or "").suffix.lower(), Path(file.name).suffix
    if ending in _KNOWN_ENDINGS and _KNOWN_ENDINGS[ending] != wanted:
        terminal.stop(f"This export is not a {ending} file. End FILE with {wanted}.", terminal.EXIT_USAGE)
    write_file(file.content, output)


def is_page_name(output: str | None) -> bool:
    return _KNOWN_ENDINGS.get(Path(output or "").suffix.lower()) == ".html"
