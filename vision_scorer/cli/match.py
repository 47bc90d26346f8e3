"""`crokinole match`: list, show, export, add, import and delete the stored matches."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from vision_scorer.cli import flags, terminal
from vision_scorer.cli.commands import Printout, command_list
from vision_scorer.cli.event_options import EVENT_HELP, find_event
from vision_scorer.cli.match_options import (
    DataFolder,
    OutputOption,
    YesOption,
    confirm_deletion,
    find_id,
    write_file,
)
from vision_scorer.cli.match_tables import (
    added_lines,
    format_list,
    format_match,
    format_standings,
    format_statistics,
)
from vision_scorer.system.printable import printable

AllOption = Annotated[bool, typer.Option("--all", help="Count every match, not only tonight's.")]
SinceOption = Annotated[
    str | None, typer.Option(metavar="DATE", help="Take the nights from this one on, such as 2027-03-25.")
]
UntilOption = Annotated[
    str | None, typer.Option(metavar="DATE", help="Take the nights up to and including this one.")
]
_ID_HELP = "The start of a match's id, or 'last'."
_MATCH_OR_DATES = "Give a MATCH or dates, not both."
# The kind of export that the end of a file's name stands for. The first that fits is taken.
_KINDS = {"shots.csv": "shots", "players.csv": "players", ".csv": "csv", ".cmn": "cmn", ".cmn.json": "cmn"}


def _find(folder: DataFolder, name: str) -> str:
    """The id of the one match that `name` stands for, damaged or not."""
    ids = folder.matches.ids()
    return ids[0] if ids and name == "last" else find_id(ids, name, "match")


def _report_damaged(answer: Mapping[str, Any]) -> None:
    for each in answer.get("damaged", ()):
        terminal.print_status(f"{each['message']} Remove it with 'crokinole match delete {each['id']}'.")


def _when(all_nights: bool, since: str | None, until: str | None, what: str) -> str:
    """The end of a sentence which says that the chosen nights have no `what`."""
    if since or until:
        return "on those dates."
    return "yet." if all_nights else f"tonight. For every night's {what}, add --all."


def list_matches(
    folder: DataFolder,
    limit: Annotated[int, typer.Option(min=1, max=10**9, metavar="N", help="How many to list.")] = 20,
    as_json: flags.JsonOption = False,
) -> None:
    """List matches, the latest first."""
    from vision_scorer.matches.service import MOST_LISTED

    pages = []
    for offset in range(0, min(limit, len(folder.matches.ids())), MOST_LISTED):
        pages.append(folder.matches.list_matches(min(limit - offset, MOST_LISTED), offset))
    found = [match for page in pages for match in page["matches"]]
    for match in found if as_json else ():
        terminal.print_json(match)
    if not as_json and (found or not pages):
        terminal.print_result(format_list(found))
    for page in pages:
        _report_damaged(page)


def show(
    folder: DataFolder, match: Annotated[str, typer.Argument(metavar="MATCH", help=_ID_HELP)] = "last"
) -> Printout:
    """Show a match round by round, with its statistics."""
    found = folder.matches.get_match(_find(folder, match))
    return Printout(found, format_match(found, folder.matches.match_statistics(found["id"])))


def standings(
    folder: DataFolder,
    order: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="What ranks entrants. By default points,twenties,head_to_head."),
    ] = None,
    all_nights: AllOption = False,
    since: SinceOption = None,
    until: UntilOption = None,
    as_json: flags.JsonOption = False,
) -> None:
    """Rank the entrants of finished matches outside club events: tonight's, or other nights'."""
    from vision_scorer.matches.service import DEFAULT_ORDER_TEXT

    table = folder.matches.standings(DEFAULT_ORDER_TEXT if order is None else order, all_nights, since, until)
    labels = folder.matches.list_formats()["criteria"]
    when = _when(all_nights, since, until, "standings")
    empty = (
        f"No match outside a club event has been finished {when} An event has 'crokinole event standings'."
    )
    Printout(table, format_standings(table, labels) or empty).print(as_json)
    _report_damaged(table)


def stats(
    folder: DataFolder,
    match: Annotated[
        str | None, typer.Argument(metavar="MATCH", help=f"{_ID_HELP} With none, tonight's matches.")
    ] = None,
    all_nights: AllOption = False,
    since: SinceOption = None,
    until: UntilOption = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this player, or a pair such as 'Ada & Bo'.")
    ] = None,
    as_json: flags.JsonOption = False,
) -> None:
    """Show each player's open 20s, take-outs, hammer wins and other statistics."""
    if match is not None and all_nights:
        terminal.stop("Give a MATCH or --all, not both.", terminal.EXIT_USAGE)
    if match is not None and (since or until):
        terminal.stop(_MATCH_OR_DATES, terminal.EXIT_USAGE)
    found = folder.matches.statistics(
        all_nights, player, since, until, None if match is None else _find(folder, match)
    )
    when = _when(bool(match) or all_nights, since, until, "statistics")
    Printout(found, format_statistics(found) or f"No round has been scored {when}").print(as_json)
    _report_damaged(found)


def export(
    folder: DataFolder,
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
    output: OutputOption = None,
) -> None:
    """Export matches as JSON, CSV or Crokinole Match Notation, or their shots or players as CSV."""
    if (matches or tonight) and (since or until):
        terminal.stop(
            _MATCH_OR_DATES if matches else "Give --tonight or dates, not both.", terminal.EXIT_USAGE
        )
    name = (output or "").lower()
    chosen: Any = kind or next((own for ending, own in _KINDS.items() if name.endswith(ending)), "json")
    ids = ",".join(_find(folder, each) for each in matches or ())
    file = folder.matches.export_matches(chosen, not tonight, since, until, ids)
    for note in file.notes:
        terminal.print_status(note)
    write_file(file.content, output)


def import_file(
    folder: DataFolder,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A backup from the app or the page.")],
) -> Printout:
    """Merge a backup into this computer's matches and events, with nothing doubled."""
    report = folder.open_club().import_backup(Path(file))
    advice = " Run 'crokinole match conflicts' to see them." * bool(report["conflicts"])
    return Printout(report, report["message"] + advice)


def add(
    folder: DataFolder,
    results: Annotated[
        Path, typer.Argument(metavar="RESULTS", help="The folder that 'crokinole batch' wrote.")
    ],
    event: Annotated[
        str | None,
        typer.Option("--event", "-e", metavar="ID", help=f"Enter them as this event's games. {EVENT_HELP}"),
    ] = None,
    anyway: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="Add this match even if it was deleted, or seems to be stored."),
    ] = None,
) -> Printout:
    """Add the named matches from a batch's footage, once only. Repeat it after correcting them."""
    from vision_scorer.batch.club_matches import matches_to_add

    batch = matches_to_add(results)
    club, event_id = (
        (folder.club, find_event(folder.club, event)) if event is not None else (folder.open_club(), None)
    )
    report = club.add_footage(batch, event_id, tuple(anyway or ()))
    return Printout(report, *map(printable, added_lines(report)))


def conflicts(
    folder: DataFolder,
    answers: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID=CHOICE]...", help="Settle these, by the choice's number."),
    ] = None,
    bring_back: Annotated[
        bool, typer.Option("--bring-back", help="Bring back all that was deleted.")
    ] = False,
) -> Printout:
    """List or settle what an import found changed differently on two copies, or deleted on one."""
    from vision_scorer.club.bodies import Settlement

    service = folder.open_club()
    found = {each["id"]: each for each in service.list_conflicts()["conflicts"]}
    choices = {key: 1 for key, each in found.items() if bring_back and each["was_deleted"]}
    for key, _, number in (answer.partition("=") for answer in answers or ()):
        if key not in found or number not in map(str, range(1, len(found[key]["choices"]) + 1)):
            terminal.stop(
                "Give a conflict's id and a choice's number as ID=1. With neither, they are listed."
            )
        choices[key] = int(number) - 1
    left = service.settle_conflicts(Settlement(choices=choices)) if choices else service.list_conflicts()
    lines = [
        line
        for each in left["conflicts"]
        for line in (
            each["text"],
            *(f"  {each['id']}={n}  {text}" for n, text in enumerate(each["choices"], 1)),
        )
    ]
    return Printout(left, "\n".join(map(printable, lines)) or "There is nothing to settle.")


def delete(
    folder: DataFolder,
    match: Annotated[str, typer.Argument(metavar="MATCH", help=_ID_HELP)],
    yes: YesOption = False,
) -> None:
    """Delete a match, damaged or not, with its rounds and pictures."""
    match_id = _find(folder, match)
    confirm_deletion(f"match {match_id}", yes)
    folder.matches.delete_match(match_id)
    terminal.print_status(f"Deleted match {match_id}.")


commands = command_list(
    "List, show, export, import and delete the stored matches, and add those from footage.",
    {
        "list": list_matches,
        "show": show,
        "standings": standings,
        "stats": stats,
        "export": export,
        "add": add,
        "import": import_file,
        "conflicts": conflicts,
        "delete": delete,
    },
)
