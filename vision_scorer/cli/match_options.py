"""What the commands on stored matches and events share: flags, the data folder, ids and exported files."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from vision_scorer.cli import terminal
from vision_scorer.system.data_folder import data_folder
from vision_scorer.system.outputs import prepare_outputs

if TYPE_CHECKING:
    from vision_scorer.club.service import ClubService
    from vision_scorer.matches.service import MatchService
    from vision_scorer.matches.store import MatchStore

SHOWN_LENGTH = 40  # how much of a mistyped id or name an error repeats


def output_option(help: str) -> Any:
    """The flag -o, which is refused before any work if it names a file that must not be replaced."""

    def checked(output: str | None) -> str | None:
        with terminal.usage_errors():
            prepare_outputs(named=[output])
        return output

    return typer.Option("--output", "-o", metavar="FILE", help=help, callback=checked)


OutputOption = Annotated[str | None, output_option("Write here, and print nothing.")]
YesOption = Annotated[bool, typer.Option("--yes", help="At a terminal, do not ask first.")]
DataOption = Annotated[
    str | None,
    typer.Option("--data", metavar="DIR", help="Where matches are stored. By default, your own data folder."),
]


@dataclass
class DataFolder:
    """The flag --data, and the services of that folder. Its database is closed when the command ends."""

    context: typer.Context
    data: DataOption = None

    @cached_property
    def matches(self) -> "MatchService":
        from vision_scorer.matches.service import MatchService

        return MatchService(self._store("No matches are stored in {}. Play one with 'crokinole serve'."))

    @cached_property
    def club(self) -> "ClubService":
        return self.open_club("No events are stored in {}. Set one up with 'crokinole event new'.")

    def open_club(self, if_none: str | None = None) -> "ClubService":
        from vision_scorer.club.service import ClubService

        return ClubService(self._store(if_none))

    def _store(self, if_none: str | None) -> "MatchStore":
        """`if_none` is the error for a folder with no database, with {} for its path. None makes one."""
        from vision_scorer.matches.store import MatchStore

        store = MatchStore(data_folder(self.data))
        if if_none and not store.database.path.exists():
            terminal.stop(if_none.format(store.database.path.parent))
        self.context.call_on_close(store.database.close)
        return store


def find_id(ids: Sequence[str], name: str, noun: str) -> str:
    """The one of `ids` that is `name` or starts with it. Exits if there is not just one."""
    found = (
        [name] if name in ids else [each for each in ids if name and each.lower().startswith(name.lower())]
    )
    if len(found) != 1:
        problem = f"{'More than one' if found else 'No'} {noun}'s id starts"
        terminal.stop(f"{problem} with {name[:SHOWN_LENGTH]!r}. See 'crokinole {noun} list'.")
    return found[0]


def is_interactive() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def confirm_deletion(what: str, yes: bool) -> None:
    if not yes and is_interactive():
        typer.confirm(f"Delete {what} for good?", abort=True, err=True)


def write_file(content: bytes, output: str | None) -> None:
    """Save an export as `output`, or else print it."""
    from vision_scorer.cli.paths import save

    if output is None:
        terminal.print_result("\n".join(content.decode("utf-8-sig").rstrip().split("\r\n")))
    elif not save(Path(output), content):
        raise typer.Exit(terminal.EXIT_FAILED)
