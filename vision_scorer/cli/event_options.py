"""What the `crokinole event` commands share: their flags, and finding an event or a person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from vision_scorer.cli import terminal
from vision_scorer.cli.match_options import SHOWN_LENGTH, DataFolder, find_id, write_file

if TYPE_CHECKING:
    from vision_scorer.club.service import ClubService
    from vision_scorer.matches.service import ExportFile

_PAGE_ENDINGS = (".html", ".htm")
_KNOWN_ENDINGS = (*_PAGE_ENDINGS, ".csv", ".xlsx", ".pdf", ".json")

EVENT_HELP = "The start of an event's id, or 'last'."
LaterOption = Annotated[
    Literal["keep", "replay"] | None,
    typer.Option(case_sensitive=False, help="For later games that have a score and the wrong players."),
]
SeedOption = Annotated[int | None, typer.Option(metavar="N", help="The same seed repeats a draw.")]


@dataclass
class SettingFlags:
    """The flags of `new` and `set`, each named as a field of an event."""

    date: Annotated[
        str | None, typer.Option(metavar="DAY", help="Such as 2026-03-14. At first, tonight.")
    ] = None
    play: Annotated[
        Literal["singles", "partners", "teams"] | None,
        typer.Option(
            case_sensitive=False, help="Singles, doubles with a new partner each game, or fixed teams."
        ),
    ] = None
    pairing: Annotated[
        Literal["rotating", "round-robin", "swiss"] | None,
        typer.Option(case_sensitive=False, help="How opponents are drawn. At first, rotating."),
    ] = None
    tables: Annotated[int | None, typer.Option(metavar="N", help="At first, enough for everyone.")] = None
    games: Annotated[int | None, typer.Option(metavar="N", help="In all, before any play-off.")] = None
    pools: Annotated[int | None, typer.Option(metavar="N", help="For a round robin.")] = None
    format: Annotated[
        str | None,
        typer.Option("--format", metavar="NAME", help="The match format. At first, tournament play."),
    ] = None
    rounds: Annotated[int | None, typer.Option(metavar="N", help="In each game.")] = None
    minutes: Annotated[int | None, typer.Option(metavar="N", help="On each game's clock. 0 is no clock.")] = (
        None
    )
    warning_s: Annotated[
        int | None,
        typer.Option("--warning", metavar="SECONDS", help="How long before the end the clock warns."),
    ] = None
    rest_pay: Annotated[
        Literal["drawn", "per-game", "none"] | None,
        typer.Option(
            case_sensitive=False, help="Pay a rest as a drawn game, rank by points per game, or neither."
        ),
    ] = None
    order: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="What ranks players, such as points,head_to_head,twenties."),
    ] = None
    seed: SeedOption = None

    def body(self) -> Any:
        """Those that were given, as a request spells them."""
        body = given(**vars(self))
        if self.rest_pay is not None:
            body["rest_pay"] = self.rest_pay.replace("-", "_")
        if self.order is not None:
            body["order"] = self.order.lower().replace("-", "_").replace(",", " ").split()
        return body


@dataclass
class ChosenEvent(DataFolder):
    """The flags that name one stored event."""

    event_name: Annotated[
        str | None,
        typer.Option("--event", "-e", metavar="ID", help=f"{EVENT_HELP} By default tonight's, or the next."),
    ] = None

    @cached_property
    def id(self) -> str:
        return find_event(self.club, self.event_name)

    def read(self) -> Mapping[str, Any]:
        return self.club.get_event(self.id)


def find_event(club: "ClubService", name: str | None) -> str:
    """The id of the one event that `name` stands for, damaged or not, or the current one's. May exit."""
    if name is None or name == "last":
        listed = club.list_events(limit=1)
        if name is None and listed["current"]:
            return listed["current"]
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
    if ending in _KNOWN_ENDINGS and (".html" if is_page_name(output) else ending) != wanted:
        terminal.stop(f"This export is not a {ending} file. End FILE with {wanted}.", terminal.EXIT_USAGE)
    write_file(file.content, output)


def is_page_name(output: str | None) -> bool:
    return Path(output or "").suffix.lower() in _PAGE_ENDINGS
