"""`crokinole event`: the list of its commands, and those that set an event up, show, export and delete it."""

import re
from typing import Annotated, Literal

import typer

from vision_scorer.cli import event_draw, event_people, event_play, event_stages, terminal
from vision_scorer.cli.commands import Printout, command_list
from vision_scorer.cli.event_import import import_sheet
from vision_scorer.cli.event_options import (
    EVENT_HELP,
    ChosenEvent,
    SettingFlags,
    find_event,
    given,
    is_page_name,
    report_damaged,
    save_export,
)
from vision_scorer.cli.event_text import (
    format_clock,
    format_events,
    format_game,
    format_standings,
    format_summary,
    playoff_lines,
)
from vision_scorer.cli.flags import JsonOption
from vision_scorer.cli.match_options import (
    DataFolder,
    OutputOption,
    YesOption,
    confirm_deletion,
    output_option,
    write_file,
)
from vision_scorer.cli.match_tables import ID_LENGTH
from vision_scorer.cli.serve import DEFAULT_PORT


def new(
    folder: DataFolder,
    settings: SettingFlags,
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="What the event is called.")] = None,
    players: Annotated[
        str | None, typer.Option(metavar="FILE", help="Check in the names in this file.")
    ] = None,
    encoding: event_draw.EncodingOption = None,
    column: event_draw.ColumnOption = None,
) -> Printout:
    """Set an event up."""
    club = folder.open_club()
    names = (
        event_draw.read_entrants(players, settings.play or "singles", encoding, column) if players else None
    )
    event = club.create_event(settings.body() | given(name=name, names=names))
    if (current := find_event(club, None)) != event["id"]:
        terminal.print_status(
            f"Commands go to event {current[:ID_LENGTH]}. "
            f"To work on this one, add --event {event['id'][:ID_LENGTH]}."
        )
    return Printout(event, format_summary(event))


def change_settings(
    chosen: ChosenEvent,
    settings: SettingFlags,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="What the event is called.")
    ] = None,
) -> Printout:
    """Change settings. Games that have not started are redrawn."""
    if not (body := settings.body() | given(name=name)):
        terminal.stop("Say what to change, as in --tables 4. See --help.", terminal.EXIT_USAGE)
    event = chosen.club.edit_event(chosen.id, body)
    return Printout(event, format_summary(event))


def list_events(
    folder: DataFolder,
    limit: Annotated[int, typer.Option(min=1, max=200, metavar="N", help="How many to list.")] = 20,
    as_json: JsonOption = False,
) -> None:
    """List events, the latest first."""
    listed = folder.club.list_events(limit)
    for event in listed["events"] if as_json else ():
        terminal.print_json(event)
    if not as_json and (listed["events"] or not listed["damaged"]):
        terminal.print_result(format_events(listed["events"]))
    report_damaged(listed)


def show(
    chosen: ChosenEvent,
    every_game: Annotated[
        bool, typer.Option("--all", help="Every game, not only this and the next.")
    ] = False,
) -> Printout:
    """Show who sits where, the results so far, and the clock."""
    event = chosen.read()
    near = event["current_game"], event["next_game"]
    games = [f"\n{format_game(game)}" for game in event["games"] if every_game or game["number"] in near]
    is_timed = event["state"] != "finished" and event["clock"]["state"] not in ("off", "ready")
    clock = format_clock(event["clock"]) if is_timed else ""
    return Printout(event, format_summary(event), clock, *playoff_lines(event), *games)


def standings(chosen: ChosenEvent) -> Printout:
    """Rank the event's players."""
    event = chosen.read()
    return Printout(event["standings"], format_standings(event))


def export(
    chosen: ChosenEvent,
    kind: Annotated[
        Literal["standings", "results", "schedule", "page", "cards", "schedule-page"] | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="The first three are CSV, the rest HTML. By default standings, or page for a FILE.html.",
        ),
    ] = None,
    output: OutputOption = None,
) -> None:
    """Export standings, results, the schedule, or cards to print."""
    kind = kind or ("page" if is_page_name(output) else "standings")
    save_export(chosen.club.export_event(chosen.id, kind), output)


def codes(
    chosen: ChosenEvent,
    renew: Annotated[bool, typer.Option("--new", help="Make new codes. The old ones stop working.")] = False,
    address: Annotated[
        str | None,
        typer.Option(metavar="URL", help=f"The server's. By default, this computer on port {DEFAULT_PORT}."),
    ] = None,
    output: Annotated[str | None, output_option("Write a page of QR codes to print.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Give each table's link and the TV's, for 'crokinole serve --lan'."""
    from vision_scorer.server.code_sheet import code_links, code_sheet

    root = _server_root(address)
    if output is not None and not is_page_name(output):
        terminal.stop("The codes are a web page to print. End FILE with .html.", terminal.EXIT_USAGE)
    event = chosen.read()
    found = (chosen.club.new_codes if renew else chosen.club.codes)(event["id"])
    links = code_links(root, event["id"], found.tables, found.room, None)
    if output is not None:
        write_file(code_sheet(event["name"], links).encode(), output)
        terminal.print_status(f"Print {output} from a browser. Its codes lead to {root}.")
    if as_json or output is None:
        known = {name: value for name, value in links.items() if name not in ("shared", "advice")}
        tables = (f"Table {link['table']}: {link['short_url']}" for link in links["tables"])
        Printout(known, *tables, f"TV: {links['room_short_url']}").print(as_json)


def _server_root(address: str | None) -> str:
    from vision_scorer.server.access import lan_addresses

    if address is None:
        if found := lan_addresses():
            return f"http://{found[0]}:{DEFAULT_PORT}"
        terminal.stop("This computer is on no network. Join the phones' Wi-Fi, or give --address.")
    # As 'crokinole serve' prints it, it ends with the organiser's token, which no table may have.
    if not (found_root := re.fullmatch(r"(https?://)?([\w.:\[\]-]+(?:/[\w.~%-]+)*)/?(?:[?#].*)?", address)):
        terminal.stop("Give --address as in http://192.168.1.20:8000.", terminal.EXIT_USAGE)
    # It prints HTTPS, at which a phone warns. The same port takes plain HTTP, as a proxy's would not.
    is_own = re.match(rf"https://([\d.]+|\[.+\]):({DEFAULT_PORT}/?(#|$)|\d+/\?token=)", address)
    return f"{'http://' if is_own else found_root[1] or 'http://'}{found_root[2]}"


def delete(
    folder: DataFolder,
    event_name: Annotated[str, typer.Argument(metavar="EVENT", help=EVENT_HELP)],
    with_matches: Annotated[
        bool, typer.Option("--with-matches", help="Delete its matches too. Otherwise they become plain ones.")
    ] = False,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Delete an event, damaged or not, with its cards."""
    event_id = find_event(folder.club, event_name)
    confirm_deletion(f"event {event_id}", yes)
    deleted = folder.club.delete_event(event_id, "delete" if with_matches else "keep")
    if as_json:
        terminal.print_json(deleted)
    else:
        terminal.print_status(f"{event_id}: {deleted['message']}")


# In the order of an evening, which is the order of the help.
commands = command_list(
    "Run a club night or a tournament: check-in, draws, the clock, cards, standings and seasons.",
    {
        "new": new,
        "list": list_events,
        "show": show,
        "set": change_settings,
        "check-in": event_people.check_in,
        "leave": event_people.leave,
        "restore": event_people.restore,
        "replace": event_people.replace_partner,
        "redraw": event_play.redraw,
        "codes": codes,
        "start": event_play.start,
        "clock": event_play.clock,
        "card": event_play.card,
        "standings": standings,
        "add-game": event_play.add_game,
        "stage": event_stages.stage,
        "playoff": event_stages.playoff,
        "ruling": event_stages.ruling,
        "import": import_sheet,
        "export": export,
        "players": event_people.players,
        "rename": event_people.rename,
        "merge": event_people.merge,
        "season": event_people.season,
        "delete": delete,
        "draw": event_draw.draw,
    },
)
