"""`crokinole match`: list, show and export the matches that the server has kept."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from vision_scorer.cli import terminal
from vision_scorer.errors import BadOptionError, ScorerError

if TYPE_CHECKING:
    from vision_scorer.matches.match import StoredMatch
    from vision_scorer.matches.store import MatchStore

DataOption = Annotated[
    str | None,
    typer.Option("--data", metavar="DIR", help="Where matches are kept. By default, your own data folder."),
]
_Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line, and nothing else.")]
_ID_HELP = "The start of a match's id, or 'last'."

commands = typer.Typer(
    help="List, show and export the matches played through 'crokinole serve'.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@contextmanager
def _opened(data: str | None) -> Iterator["MatchStore"]:
    from vision_scorer.data_folder import data_folder
    from vision_scorer.matches.store import MatchStore

    store = MatchStore(data_folder(data))
    if not store.database.path.exists():
        terminal.stop(
            f"No matches are kept in {store.database.path.parent}. Play one with 'crokinole serve'."
        )
    try:
        yield store
    except ScorerError as error:
        is_usage = isinstance(error, BadOptionError)
        terminal.stop(error.message, terminal.EXIT_USAGE if is_usage else terminal.EXIT_FAILED)
    finally:
        store.database.close()


def _find(store: "MatchStore", name: str) -> "StoredMatch":
    found = [kept.id for kept in store.recent(1)] if name == "last" else store.ids(name.lower())
    if len(found) != 1:
        problem = "More than one match's id starts" if found else "No match's id starts"
        terminal.stop(f"{problem} with {name[:40]!r}. See 'crokinole match list'.")
    return store.get(found[0])


def _night(store: "MatchStore", tonight: bool) -> Sequence["StoredMatch"]:
    from vision_scorer.matches.documents import start_of_tonight

    return store.recent(since=start_of_tonight() if tonight else None)


@commands.command("list")
def list_matches(
    limit: Annotated[int, typer.Option(min=1, max=10**9, metavar="N", help="How many to list.")] = 20,
    data: DataOption = None,
    as_json: _Json = False,
) -> None:
    """List matches, the latest first."""
    from vision_scorer.cli.match_tables import format_list
    from vision_scorer.matches.documents import match_document

    with _opened(data) as store:
        matches = store.recent(limit)
    for kept in matches if as_json else ():
        terminal.print_json(match_document(kept))
    if not as_json:
        terminal.print_result(format_list(matches))


@commands.command()
def show(
    match: Annotated[str, typer.Argument(metavar="MATCH", help=_ID_HELP)] = "last",
    data: DataOption = None,
    as_json: _Json = False,
) -> None:
    """Show a match round by round."""
    from vision_scorer.cli.match_tables import format_match
    from vision_scorer.matches.documents import match_document

    with _opened(data) as store:
        kept = _find(store, match)
    if as_json:
        terminal.print_json(match_document(kept))
    else:
        terminal.print_result(format_match(kept))


@commands.command()
def standings(
    order: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="What ranks entrants: points, twenties, head_to_head or wins."),
    ] = None,
    all_nights: Annotated[bool, typer.Option("--all", help="Count every match, not only tonight's.")] = False,
    data: DataOption = None,
    as_json: _Json = False,
) -> None:
    """Rank tonight's entrants."""
    from vision_scorer.cli.match_tables import format_standings
    from vision_scorer.matches.documents import standings_document
    from vision_scorer.rules.standings import DEFAULT_ORDER, parse_order

    with _opened(data) as store:
        criteria = DEFAULT_ORDER if order is None else parse_order(order)
        table = standings_document(_night(store, not all_nights), criteria)
    if as_json:
        terminal.print_json(table)
    else:
        terminal.print_result(format_standings(table))


@commands.command()
def export(
    matches: Annotated[
        list[str] | None, typer.Argument(metavar="MATCH", help=f"{_ID_HELP} With none, every match.")
    ] = None,
    kind: Annotated[
        str | None,
        typer.Option("--format", metavar="json|csv|cmn", help="By default, as FILE's name ends, or json."),
    ] = None,
    tonight: Annotated[bool, typer.Option("--tonight", help="With no MATCH, only tonight's.")] = False,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, and print nothing.")
    ] = None,
    data: DataOption = None,
) -> None:
    """Export matches as JSON, CSV or Crokinole Match Notation."""
    from vision_scorer.files import write_atomically
    from vision_scorer.matches import documents

    if kind is None:
        name = (output or "").lower().removesuffix(".json")
        kind = name[-3:] if name.endswith((".csv", ".cmn")) else "json"
    with _opened(data) as store:
        chosen = [_find(store, name) for name in matches] if matches else _night(store, tonight)
        if kind == "cmn" and not matches:
            two_sided = [kept for kept in chosen if kept.setup.format.sides == 2]
            if left_out := len(chosen) - len(two_sided):
                terminal.print_status(
                    f"CMN holds only two sides, so it leaves out {left_out} of these matches."
                )
            chosen = two_sided
        content = documents.export(chosen, kind)
    if output is None:
        terminal.print_result("\n".join(content.decode("utf-8-sig").rstrip().split("\r\n")))
        return
    try:
        write_atomically(output, content)
    except (OSError, ValueError) as error:
        terminal.stop(f"Cannot write {output}: {terminal.reason(error)}.")
