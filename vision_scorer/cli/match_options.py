"""What the commands on stored matches and events share: flags, the data folder, ids and exported files."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from vision_scorer.cli import terminal
from vision_scorer.errors import BadOptionError, ScorerError
from vision_scorer.system.data_folder import data_folder
from vision_scorer.system.outputs import prepare_outputs

if TYPE_CHECKING:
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
DataOption = Annotated[
    str | None,
    typer.Option("--data", metavar="DIR", help="Where matches are stored. By default, your own data folder."),
]


@contextmanager
def opened_store(data: str | None, if_none: str | None) -> Iterator["MatchStore"]:
    """A data folder's store, to give to a service. A ScorerError raised inside is printed, and exits.

    `if_none` is the error for a folder with no database, with {} for its path. With None, one is made.
    """
    from vision_scorer.matches.store import MatchStore

    store = MatchStore(data_folder(data))
    if if_none and not store.database.path.exists():
        terminal.stop(if_none.format(store.database.path.parent))
    try:
        yield store
    except ScorerError as error:
        is_usage = isinstance(error, BadOptionError)
        terminal.stop(error.message, terminal.EXIT_USAGE if is_usage else terminal.EXIT_FAILED)
    finally:
        store.database.close()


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


def print_answer(answer: Mapping[str, Any], as_json: bool, *lines: str) -> None:
    """A service's answer as JSON, or else those of the lines that are not empty."""
    if as_json:
        terminal.print_json(answer)
    else:
        terminal.print_result("\n".join(filter(None, lines)))


def write_file(content: bytes, output: str | None) -> None:
    """Save an export as `output`, or else print it."""
    from vision_scorer.cli.paths import save

    if output is None:
        terminal.print_result("\n".join(content.decode("utf-8-sig").rstrip().split("\r\n")))
    elif not save(Path(output), content):
        raise typer.Exit(terminal.EXIT_FAILED)
