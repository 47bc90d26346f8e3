"""The `crokinole event` commands for people: check-in, leaving, their names, and their season."""

import os
import re
import shlex
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import typer

from vision_scorer.cli import terminal
from vision_scorer.cli.commands import Printout
from vision_scorer.cli.event_draw import ColumnOption, EncodingOption, read_entrants
from vision_scorer.cli.event_options import (
    ChosenEvent,
    find_person,
    given,
    is_page_name,
    report_damaged,
    save_export,
)
from vision_scorer.cli.event_text import format_people, format_season, listed, next_step
from vision_scorer.cli.flags import JsonOption
from vision_scorer.cli.match_options import (
    DataFolder,
    output_option,
)
from vision_scorer.cli.match_tables import ID_LENGTH
from vision_scorer.system.printable import printable

# So that a mistyped file's name is not taken for a person's.
_FILE_ENDINGS = (".txt", ".csv", ".tsv", ".xlsx")
_KNOWN = "among the players"


def check_in(
    chosen: ChosenEvent,
    names: Annotated[
        list[str],
        typer.Argument(metavar="NAME|FILE", help="Such as 'Ada Lee' Bo, or a team: 'Ada & Bo'."),
    ],
    encoding: EncodingOption = None,
    column: ColumnOption = None,
) -> Printout:
    """Check people in, or bring them back."""
    before = chosen.read()
    play = before["settings"]["play"]
    everyone = _typed_names([each for each in names if not _is_file(each)], play == "teams")
    for path in filter(_is_file, names):
        everyone += read_entrants(path, play, encoding, column)
    previewed = chosen.club.preview_check_in(chosen.id, given(names=everyone))["names"]
    event = chosen.club.check_in(chosen.id, given(names=everyone))
    for each in (each for each in previewed if each["note"]):
        terminal.print_status(printable(f"{each['note']} {_advice(each)}"))
    were_here = {each["id"] for each in before["players"] if each["present"]}
    here = [each for each in event["players"] if each["present"]]
    arrived = listed(each for each in here if each["id"] not in were_here)
    news = f"Checked in: {arrived}." if arrived else "Nobody new."
    return Printout(event, printable(f"{news} Here: {len(here)}."), next_step(event))


def _advice(previewed: Mapping[str, Any]) -> str:
    if previewed["is_here"]:
        return f"If this is someone else, check them in with an initial, or as {previewed['instead']!r}."
    return "If they are one person, join them with 'crokinole event merge'."


def _typed_names(arguments: list[str], teams: bool) -> list[str]:
    """Each argument is a name, unless commas or semicolons part them."""
    from vision_scorer.inputs.name_lists import parse_names

    if any(each.endswith((",", ";")) for each in arguments):  # the shell has split the list at its spaces
        return [name.strip() for name in re.split("[,;]", " ".join(arguments)) if name.strip()]
    return [
        name
        for each in arguments
        for name in (parse_names(each, teams=teams) if re.search("[,;\n]", each) else [each])
    ]


def _is_file(argument: str) -> bool:
    return argument.lower().endswith(_FILE_ENDINGS) or os.path.isfile(argument)


def leave(
    chosen: ChosenEvent,
    names: Annotated[
        list[str], typer.Argument(metavar="NAME", help="A fixed team leaves with either player.")
    ],
    remove: Annotated[
        bool, typer.Option("--remove", help="Take someone who has not played off the list altogether.")
    ] = False,
) -> Printout:
    """Draw the remaining games without these people. Their results stay."""
    before = event = chosen.read()
    for person in [find_person(before["players"], name, "at this event") for name in names]:
        if not remove:
            event = chosen.club.set_presence(chosen.id, person, given(present=False))
        elif any(each["id"] == person for each in event["players"]):  # a partner may have gone first
            event = chosen.club.remove_player(chosen.id, person)
    remain = {each["id"] for each in event["players"] if each["present"] or remove}
    gone = listed(each for each in before["players"] if each["id"] not in remain)
    count = sum(each["present"] for each in event["players"])
    news = f"{'Removed' if remove else 'Left'}: {gone}. Here: {count}."
    undo = f"To undo: crokinole event restore --event {chosen.id[:ID_LENGTH]} {shlex.join(names)}"
    return Printout(event, printable(news), printable(undo) if remove else "", next_step(event))


def restore(
    chosen: ChosenEvent,
    names: Annotated[
        list[str], typer.Argument(metavar="NAME", help="A fixed team returns with either player.")
    ],
) -> Printout:
    """Undo 'leave --remove'."""
    before = event = chosen.read()
    for name in reversed(names):  # so that each gets their old place in the order
        event = chosen.club.restore_player(chosen.id, given(name=name))
    stayed = {each["id"] for each in before["players"]}
    back = listed(each for each in event["players"] if each["id"] not in stayed)
    nobody = "Nobody was put back. Someone who only left returns with 'crokinole event check-in'."
    return Printout(event, printable(f"Put back: {back}." if back else nobody), next_step(event))


def replace_partner(
    chosen: ChosenEvent,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Who gives up their place.")],
    newcomer: Annotated[str, typer.Argument(metavar="NEWCOMER", help="Who takes it.")],
) -> Printout:
    """Replace a partner in a fixed team, which keeps its results."""
    person = find_person(chosen.read()["players"], name, "at this event")
    event = chosen.club.replace_partner(chosen.id, person, given(name=newcomer))
    news = (
        f"{newcomer} replaces {name}. The team keeps its results, and the season counts them for {newcomer}."
    )
    return Printout(event, printable(news), next_step(event))


def players(folder: DataFolder) -> Printout:
    """List everyone who is remembered."""
    people = folder.club.list_people()
    return Printout(people, format_people(people["players"]))


def rename(
    folder: DataFolder,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Their whole name now.")],
    new_name: Annotated[str, typer.Argument(metavar="NEW_NAME", help="What to call them.")],
) -> Printout:
    """Change a person's name in every event."""
    person = find_person(folder.club.list_people()["players"], name, _KNOWN)
    people = folder.club.rename_person(person, given(name=new_name))
    stored = next(each["name"] for each in people["players"] if each["id"] == person)
    return Printout(people, printable(f"{name} is now {stored}."))


def merge(
    folder: DataFolder,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The spelling to give up.")],
    into: Annotated[str, typer.Argument(metavar="INTO", help="The spelling to keep.")],
) -> Printout:
    """Join two spellings of one person, with their results."""
    known = folder.club.list_people()["players"]
    person, kept = (find_person(known, each, _KNOWN) for each in (name, into))
    people = folder.club.merge_person(person, given(into=kept))
    stored = next(each["name"] for each in people["players"] if each["id"] == kept)
    return Printout(people, printable(f"{name} and {stored} are one person, called {stored}."))


def season(
    folder: DataFolder,
    since: Annotated[str | None, typer.Option(metavar="DAY", help="The first day that counts.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DAY", help="The last day that counts.")] = None,
    best: Annotated[int | None, typer.Option(min=1, metavar="N", help="Count each player's best N.")] = None,
    by: Annotated[
        Literal["points", "points-per-game"], typer.Option(case_sensitive=False, help="An event's score.")
    ] = "points",
    format: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="NAME", help="The events' match format, or all. By default the commonest."
        ),
    ] = None,
    output: Annotated[str | None, output_option("Write CSV, or a page if FILE.html.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Rank players over the events between two dates."""
    query = given(since=since, until=until, best=best, by=by.replace("-", "_"), match_format=format)
    ranked = folder.club.season(**query)
    if output is not None:
        save_export(folder.club.export_season("page" if is_page_name(output) else "csv", **query), output)
    if as_json or output is None:
        Printout(ranked, format_season(ranked)).print(as_json)
    if ranked["left_out"]:
        terminal.print_status(f"{ranked['left_out']} Choose with --format.")
    report_damaged(ranked)
