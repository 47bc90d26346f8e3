"""`crokinole match`: list, show, export, import and delete the matches that the server has stored."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vision_scorer.cli import flags, terminal
from vision_scorer.errors import BadOptionError, ScorerError

if TYPE_CHECKING:
    from vision_scorer.matches.errors import DamagedMatchError
    from vision_scorer.matches.match import StoredMatch
    from vision_scorer.matches.store import MatchStore

DataOption = Annotated[
    str | None,
    typer.Option("--data", metavar="DIR", help="Where matches are stored. By default, your own data folder."),
]
SinceOption = Annotated[
    str | None, typer.Option(metavar="DATE", help="Take the nights from this one on, such as 2027-03-25.")
]
UntilOption = Annotated[
    str | None, typer.Option(metavar="DATE", help="Take the nights up to and including this one.")
]
_ID_HELP = "The start of a match's id, or 'last'."
_MATCH_OR_DATES = "Give a MATCH or dates, not both."

commands = typer.Typer(
    help="List, show, export, import and delete the matches played through 'crokinole serve'.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@contextmanager
def _opened(data: str | None, create: bool = False) -> Iterator["MatchStore"]:
    """The store in a data folder. A ScorerError raised inside is printed, and ends the command."""
    from vision_scorer.matches.store import MatchStore
    from vision_scorer.system.data_folder import data_folder

    store = MatchStore(data_folder(data))
    if not (create or store.database.path.exists()):
        terminal.stop(
            f"No matches are stored in {store.database.path.parent}. Play one with 'crokinole serve'."
        )
    try:
        yield store
    except ScorerError as error:
        is_usage = isinstance(error, BadOptionError)
        terminal.stop(error.message, terminal.EXIT_USAGE if is_usage else terminal.EXIT_FAILED)
    finally:
        store.database.close()


def _find_id(store: "MatchStore", name: str) -> str:
    """The id of the one match that `name` stands for, damaged or not. Exits if there is not just one."""
    ids = store.ids()
    if name in ids:
        return name
    found = ids[:1] if name == "last" else [each for each in ids if name and each.startswith(name.lower())]
    if len(found) != 1:
        problem = "More than one match's id starts" if found else "No match's id starts"
        terminal.stop(f"{problem} with {name[:40]!r}. See 'crokinole match list'.")
    return found[0]


def _is_interactive() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def _report_damaged(errors: Iterable["DamagedMatchError"]) -> None:
    for error in errors:
        terminal.print_status(error.message)


@commands.command("list")
def list_matches(
    limit: Annotated[int, typer.Option(min=1, max=10**9, metavar="N", help="How many to list.")] = 20,
    data: DataOption = None,
    as_json: flags.JsonOption = False,
) -> None:
    """List matches, the latest first."""
    from vision_scorer.cli.match_tables import format_list
    from vision_scorer.matches.documents import match_document

    with _opened(data) as store:
        found = store.recent(limit, with_shots=False)
    for stored in found.matches if as_json else ():
        terminal.print_json(match_document(stored))
    if not as_json and (found.matches or not found.damaged):
        terminal.print_result(format_list(found.matches))
    _report_damaged(found.damaged)


@commands.command()
def show(
    match: Annotated[str, typer.Argument(metavar="MATCH", help=_ID_HELP)] = "last",
    data: DataOption = None,
    as_json: flags.JsonOption = False,
) -> None:
    """Show a match round by round, with its statistics."""
    from vision_scorer.cli.match_tables import format_match
    from vision_scorer.matches.documents import match_document

    with _opened(data) as store:
        stored = store.get(_find_id(store, match))
    if as_json:
        terminal.print_json(match_document(stored))
    else:
        terminal.print_result(format_match(stored))


@commands.command()
def standings(
    order: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="What ranks entrants: points, twenties, head_to_head or wins."),
    ] = None,
    all_nights: Annotated[bool, typer.Option("--all", help="Count every match, not only tonight's.")] = False,
    since: SinceOption = None,
    until: UntilOption = None,
    data: DataOption = None,
    as_json: flags.JsonOption = False,
) -> None:
    """Rank tonight's entrants, or those of other nights."""
    from vision_scorer.inputs.dates import night_span
    from vision_scorer.matches.documents import standings_document
    from vision_scorer.rules.standings import DEFAULT_ORDER, parse_order

    with _opened(data) as store:
        criteria = DEFAULT_ORDER if order is None else parse_order(order)
        found = store.results(*night_span(since, until, all_nights))
    table = standings_document(found, criteria)
    if as_json:
        terminal.print_json(table)
    else:
        from vision_scorer.cli.match_tables import format_standings

        terminal.print_result(format_standings(table))
    _report_damaged(found.damaged)


@commands.command()
def stats(
    match: Annotated[
        str | None, typer.Argument(metavar="MATCH", help=f"{_ID_HELP} With none, tonight's matches.")
    ] = None,
    all_nights: Annotated[bool, typer.Option("--all", help="Count every match, not only tonight's.")] = False,
    since: SinceOption = None,
    until: UntilOption = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this player, or a pair such as 'Ada & Bo'.")
    ] = None,
    data: DataOption = None,
    as_json: flags.JsonOption = False,
) -> None:
    """Show each player's open 20s, take-outs, hammer wins and other statistics."""
    from vision_scorer.cli.statistics_text import statistics_lines
    from vision_scorer.inputs.dates import night_span
    from vision_scorer.matches.statistics_documents import player_rows, statistics_document

    if match is not None and all_nights:
        terminal.stop("Give a MATCH or --all, not both.", terminal.EXIT_USAGE)
    if match is not None and (since or until):
        terminal.stop(_MATCH_OR_DATES, terminal.EXIT_USAGE)
    damaged: list[DamagedMatchError] = []
    with _opened(data) as store:
        if match is None:
            start, end = night_span(since, until, all_nights)
            rows = player_rows(store.each(start, damaged, end), player)
        else:
            rows = player_rows([store.get(_find_id(store, match))], player)
    if as_json:
        terminal.print_json(statistics_document(rows, damaged))
    else:
        when = "yet." if match or all_nights else "tonight. For every night's statistics, add --all."
        when = "on those dates." if since or until else when
        terminal.print_result("\n".join(statistics_lines(rows)) or f"No round has been scored {when}")
    _report_damaged(damaged)


@commands.command()
def export(
    matches: Annotated[
        list[str] | None, typer.Argument(metavar="MATCH", help=f"{_ID_HELP} With none, every match.")
    ] = None,
    kind: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="json|csv|cmn|shots|players", help="By default, as FILE's name ends, or json."
        ),
    ] = None,
    tonight: Annotated[bool, typer.Option("--tonight", help="With no MATCH, only tonight's.")] = False,
    since: SinceOption = None,
    until: UntilOption = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, and print nothing.")
    ] = None,
    data: DataOption = None,
) -> None:
    """Export matches as JSON, CSV or Crokinole Match Notation, or their shots or players as CSV."""
    from vision_scorer.inputs import dates
    from vision_scorer.matches import documents
    from vision_scorer.system.files import write_atomically

    if (matches or tonight) and (since or until):
        terminal.stop(
            _MATCH_OR_DATES if matches else "Give --tonight or dates, not both.", terminal.EXIT_USAGE
        )
    if kind is None:
        name = (output or "").lower().removesuffix(".json")
        kind = name[-3:] if name.endswith((".csv", ".cmn")) else "json"
    damaged: list[DamagedMatchError] = []
    with _opened(data) as store:
        chosen: Iterable[StoredMatch]
        if matches:
            chosen = [store.get(_find_id(store, name)) for name in matches]
        else:
            start, end = dates.night_span(since, until, all_nights=not tonight)
            chosen = store.each(start, damaged, end)
        if kind == "cmn" and not matches:
            chosen = list(chosen)
            two_sided = [stored for stored in chosen if stored.setup.format.sides == 2]
            if left_out := len(chosen) - len(two_sided):
                terminal.print_status(
                    f"CMN holds only two sides, so it leaves out {left_out} of these matches."
                )
            chosen = two_sided
        content = documents.export(chosen, kind)
    _report_damaged(damaged)
    if output is None:
        terminal.print_result("\n".join(content.decode("utf-8-sig").rstrip().split("\r\n")))
        return
    try:
        write_atomically(output, content)
    except (OSError, ValueError) as error:
        terminal.stop(f"Cannot write {output}: {terminal.reason(error)}.")


@commands.command("import")
def import_file(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A backup from the app or the page.")],
    data: DataOption = None,
    as_json: flags.JsonOption = False,
) -> None:
    """Merge a backup into this computer's matches and events, with nothing doubled."""
    from vision_scorer.club.service import ClubService

    with _opened(data, create=True) as store:
        report = ClubService(store).import_backup(Path(file))
    if as_json:
        terminal.print_json(report)
    else:
        terminal.print_result(report["message"])


@commands.command()
def delete(
    match: Annotated[str, typer.Argument(metavar="MATCH", help=_ID_HELP)],
    yes: Annotated[bool, typer.Option("--yes", help="At a terminal, do not ask first.")] = False,
    data: DataOption = None,
) -> None:
    """Delete a match, damaged or not, with its rounds and pictures."""
    with _opened(data) as store:
        match_id = _find_id(store, match)
        if not yes and _is_interactive():
            typer.confirm(f"Delete match {match_id} for good?", abort=True, err=True)
        store.delete(match_id)
    terminal.print_status(f"Deleted match {match_id}.")
