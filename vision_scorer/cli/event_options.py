"""What the `crokinole event` commands share: their flags, the service, and finding an event or a person."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from vision_scorer.cli import terminal
from vision_scorer.errors import BadOptionError, ScorerError

if TYPE_CHECKING:
    from vision_scorer.club.service import ClubService
    from vision_scorer.matches.service import ExportFile

SHOWN_LENGTH = 40  # how much of a mistyped id or name an error repeats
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
OutputOption = Annotated[
    str | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, and print nothing.")
]


@contextmanager
def opened(data: str | None, create: bool = False) -> Iterator["ClubService"]:
    """The events in a data folder. A ScorerError raised inside is printed, and ends the command."""
    from vision_scorer.club.service import ClubService
    from vision_scorer.matches.store import MatchStore
    from vision_scorer.system.data_folder import data_folder

    store = MatchStore(data_folder(data))
    if not (create or store.database.path.exists()):
        folder = store.database.path.parent
        terminal.stop(f"No events are stored in {folder}. Set one up with 'crokinole event new'.")
    try:
        yield ClubService(store)
    except ScorerError as error:
        is_usage = isinstance(error, BadOptionError)
        terminal.stop(error.message, terminal.EXIT_USAGE if is_usage else terminal.EXIT_FAILED)
    finally:
        store.database.close()


def find_event(club: "ClubService", name: str) -> str:
    """The id of the one event that `name` stands for, damaged or not. Exits if there is not just one."""
    if name == "last":
        listed = club.list_events(limit=1)
        if listed["damaged"] or listed["events"]:
            return (listed["damaged"] or listed["events"])[0]["id"]
        terminal.stop("There is no event yet. Set one up with 'crokinole event new'.")
    ids = list(club.revisions())
    found = (
        [name] if name in ids else [each for each in ids if name and each.lower().startswith(name.lower())]
    )
    if len(found) != 1:
        problem = "More than one event's id starts" if found else "No event's id starts"
        terminal.stop(f"{problem} with {name[:SHOWN_LENGTH]!r}. See 'crokinole event list'.")
    return found[0]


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


def print_answer(answer: Mapping[str, Any], as_json: bool, *lines: str) -> None:
    """The service's answer as JSON, or else those of the lines that are not empty."""
    if as_json:
        terminal.print_json(answer)
    else:
        terminal.print_result("\n".join(filter(None, lines)))


def report_damaged(answer: Mapping[str, Any]) -> None:
    for each in answer["damaged"]:
        terminal.print_status(each["message"])


def write_file(content: bytes, output: str | None) -> None:
    """Save an export as `output`, or else print it."""
    from vision_scorer.system.files import write_atomically

    if output is None:
        terminal.print_result("\n".join(content.decode("utf-8-sig").rstrip().split("\r\n")))
        return
    try:
        write_atomically(output, content)
    except (OSError, ValueError) as error:
        terminal.stop(f"Cannot write {output}: {terminal.reason(error)}.")


def save_export(file: "ExportFile", output: str | None) -> None:
    """As `write_file`. Exits if the end of `output` promises another kind of file."""
    ending, wanted = Path(output or "").suffix.lower(), Path(file.name).suffix
    if ending in _KNOWN_ENDINGS and _KNOWN_ENDINGS[ending] != wanted:
        terminal.stop(f"This export is not a {ending} file. End FILE with {wanted}.", terminal.EXIT_USAGE)
    write_file(file.content, output)


def is_page_name(output: str | None) -> bool:
    return _KNOWN_ENDINGS.get(Path(output or "").suffix.lower()) == ".html"
