"""`crokinole event`: the list of its commands, and those that set an event up, show, export and delete it."""

import re
from typing import Annotated, Any, Literal

import typer

from vision_scorer.cli import event_draw, event_people, event_play, terminal
from vision_scorer.cli.event_options import (
    EVENT_HELP,
    EventOption,
    find_event,
    given,
    is_page_name,
    opened,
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
    DataOption,
    OutputOption,
    is_interactive,
    output_option,
    print_answer,
    write_file,
)
from vision_scorer.cli.serve import DEFAULT_PORT

NameOption = Annotated[str | None, typer.Option("--name", metavar="NAME", help="What the event is called.")]
DateOption = Annotated[str | None, typer.Option(metavar="DAY", help="Such as 2026-03-14. At first, tonight.")]
PlayOption = Annotated[
    Literal["singles", "partners", "teams"] | None,
    typer.Option(case_sensitive=False, help="Singles, doubles with a new partner each game, or fixed teams."),
]
PairingOption = Annotated[
    Literal["rotating", "round-robin", "swiss"] | None,
    typer.Option(case_sensitive=False, help="How opponents are drawn. At first, rotating."),
]
TablesOption = Annotated[int | None, typer.Option(metavar="N", help="At first, enough for everyone.")]
GamesOption = Annotated[int | None, typer.Option(metavar="N", help="In all, before any play-off.")]
PoolsOption = Annotated[int | None, typer.Option(metavar="N", help="For a round robin.")]
FormatOption = Annotated[
    str | None, typer.Option("--format", metavar="NAME", help="The match format. At first, tournament play.")
]
RoundsOption = Annotated[int | None, typer.Option(metavar="N", help="In each game.")]
MinutesOption = Annotated[int | None, typer.Option(metavar="N", help="On each game's clock. 0 is no clock.")]
WarningOption = Annotated[
    int | None, typer.Option("--warning", metavar="SECONDS", help="How long before the end the clock warns.")
]
RestPayOption = Annotated[
    Literal["drawn", "per-game", "none"] | None,
    typer.Option(
        case_sensitive=False, help="Pay a rest as a drawn game, rank by points per game, or neither."
    ),
]
OrderOption = Annotated[
    str | None, typer.Option(metavar="LIST", help="What ranks players, such as points,head_to_head,twenties.")
]
SeedOption = Annotated[int | None, typer.Option(metavar="N", help="The same seed repeats a draw.")]

commands = typer.Typer(
    help="Run a club night or a tournament: check-in, draws, the clock, cards, standings and seasons.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


def new(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="What the event is called.")] = None,
    players: Annotated[
        str | None, typer.Option(metavar="FILE", help="Check in the names in this file.")
    ] = None,
    date: DateOption = None,
    play: PlayOption = None,
    pairing: PairingOption = None,
    tables: TablesOption = None,
    games: GamesOption = None,
    pools: PoolsOption = None,
    format: FormatOption = None,
    rounds: RoundsOption = None,
    minutes: MinutesOption = None,
    warning_s: WarningOption = None,
    rest_pay: RestPayOption = None,
    order: OrderOption = None,
    seed: SeedOption = None,
    encoding: event_draw.EncodingOption = None,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Set an event up."""
    with opened(data, create=True) as club:
        names = event_draw.read_entrants(players, play or "singles", encoding) if players else None
        event = club.create_event(_settings(context) | given(names=names))
        if (latest := find_event(club, "last")) != event["id"]:
            terminal.print_status(
                f"Event {latest[:8]} has a later date. To work on this one, add --event {event['id'][:8]}."
            )
    print_answer(event, as_json, format_summary(event))


def change_settings(
    context: typer.Context,
    name: NameOption = None,
    date: DateOption = None,
    play: PlayOption = None,
    pairing: PairingOption = None,
    tables: TablesOption = None,
    games: GamesOption = None,
    pools: PoolsOption = None,
    format: FormatOption = None,
    rounds: RoundsOption = None,
    minutes: MinutesOption = None,
    warning_s: WarningOption = None,
    rest_pay: RestPayOption = None,
    order: OrderOption = None,
    seed: SeedOption = None,
    event_name: EventOption = "last",
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Change settings. Games that have not started are redrawn."""
    if not (body := _settings(context)):
        terminal.stop("Say what to change, as in --tables 4. See --help.", terminal.EXIT_USAGE)
    with opened(data) as club:
        event = club.edit_event(find_event(club, event_name), body)
    print_answer(event, as_json, format_summary(event))


def _settings(context: typer.Context) -> Any:
    """The command's options that were given, and are named as fields of an event."""
    from vision_scorer.club.bodies import EventEdit

    body = given(**{name: context.params.get(name) for name in EventEdit.model_fields})
    if "rest_pay" in body:
        body["rest_pay"] = body["rest_pay"].replace("-", "_")
    if "order" in body:
        body["order"] = body["order"].lower().replace("-", "_").replace(",", " ").split()
    return body


def list_events(
    limit: Annotated[int, typer.Option(min=1, max=200, metavar="N", help="How many to list.")] = 20,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """List events, the latest first."""
    with opened(data) as club:
        listed = club.list_events(limit)
    for event in listed["events"] if as_json else ():
        terminal.print_json(event)
    if not as_json and (listed["events"] or not listed["damaged"]):
        terminal.print_result(format_events(listed["events"]))
    report_damaged(listed)


def show(
    every_game: Annotated[
        bool, typer.Option("--all", help="Every game, not only this and the next.")
    ] = False,
    event_name: EventOption = "last",
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show who sits where, the results so far, and the clock."""
    with opened(data) as club:
        event = club.get_event(find_event(club, event_name))
    near = event["current_game"], event["next_game"]
    games = [f"\n{format_game(game)}" for game in event["games"] if every_game or game["number"] in near]
    is_timed = event["state"] != "finished" and event["clock"]["state"] not in ("off", "ready")
    clock = format_clock(event["clock"]) if is_timed else ""
    print_answer(event, as_json, format_summary(event), clock, *playoff_lines(event), *games)


def standings(event_name: EventOption = "last", data: DataOption = None, as_json: JsonOption = False) -> None:
    """Rank the event's players."""
    with opened(data) as club:
        event = club.get_event(find_event(club, event_name))
    print_answer(event["standings"], as_json, format_standings(event))


def export(
    kind: Annotated[
        Literal["standings", "results", "schedule", "page", "cards", "schedule-page"] | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="The first three are CSV, the rest HTML. By default standings, or page for a FILE.html.",
        ),
    ] = None,
    output: OutputOption = None,
    event_name: EventOption = "last",
    data: DataOption = None,
) -> None:
    """Export standings, results, the schedule, or cards to print."""
    with opened(data) as club:
        chosen = kind or ("page" if is_page_name(output) else "standings")
        file = club.export_event(find_event(club, event_name), chosen)
    save_export(file, output)


def codes(
    renew: Annotated[bool, typer.Option("--new", help="Make new codes. The old ones stop working.")] = False,
    address: Annotated[
        str | None,
        typer.Option(metavar="URL", help=f"The server's. By default, this computer on port {DEFAULT_PORT}."),
    ] = None,
    output: Annotated[str | None, output_option("Write a page of QR codes to print.")] = None,
    event_name: EventOption = "last",
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give each table's link and the TV's, for 'crokinole serve --lan'."""
    from vision_scorer.server.code_sheet import code_links, code_sheet

    root = _server_root(address)
    if output is not None and not is_page_name(output):
        terminal.stop("The codes are a web page to print. End FILE with .html.", terminal.EXIT_USAGE)
    with opened(data) as club:
        event = club.get_event(find_event(club, event_name))
        found = (club.new_codes if renew else club.codes)(event["id"])
    links = code_links(root, event["id"], found.tables, found.room, None)
    if output is not None:
        write_file(code_sheet(event["name"], links).encode(), output)
        terminal.print_status(f"Print {output} from a browser. Its codes lead to {root}.")
    if as_json or output is None:
        known = {name: value for name, value in links.items() if name not in ("shared", "advice")}
        tables = (f"Table {link['table']}: {link['short_url']}" for link in links["tables"])
        print_answer(known, as_json, *tables, f"TV: {links['room_short_url']}")


def _server_root(address: str | None) -> str:
    from vision_scorer.server.access import lan_addresses

    if address is None:
        if found := lan_addresses():
            return f"http://{found[0]}:{DEFAULT_PORT}"
        terminal.stop("This computer is on no network. Join the phones' Wi-Fi, or give --address.")
    # As 'crokinole serve' prints it, it ends with the organiser's token, which no table may have.
    if not (found_root := re.fullmatch(r"(https?://)?([\w.:\[\]-]+(?:/[\w.~%-]+)*)/?(?:[?#].*)?", address)):
        terminal.stop("Give --address as in http://192.168.1.20:8000.", terminal.EXIT_USAGE)
    return f"{found_root[1] or 'http://'}{found_root[2]}"


def delete(
    event_name: Annotated[str, typer.Argument(metavar="EVENT", help=EVENT_HELP)],
    with_matches: Annotated[
        bool, typer.Option("--with-matches", help="Delete its matches too. Otherwise they become plain ones.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="At a terminal, do not ask first.")] = False,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete an event, damaged or not, with its cards."""
    with opened(data) as club:
        event_id = find_event(club, event_name)
        if not yes and is_interactive():
            typer.confirm(f"Delete event {event_id} for good?", abort=True, err=True)
        deleted = club.delete_event(event_id, "delete" if with_matches else "keep")
    if as_json:
        terminal.print_json(deleted)
    else:
        terminal.print_status(f"{event_id}: {deleted['message']}")


# In the order of an evening, which is the order of the help.
commands.command()(new)
commands.command("list")(list_events)
commands.command()(show)
commands.command("set")(change_settings)
commands.command()(event_people.check_in)
commands.command()(event_people.leave)
commands.command()(event_play.redraw)
commands.command()(codes)
commands.command()(event_play.start)
commands.command()(event_play.clock)
commands.command()(event_play.card)
commands.command()(standings)
commands.command()(event_play.playoff)
commands.command()(export)
commands.command()(event_people.players)
commands.command()(event_people.rename)
commands.command()(event_people.merge)
commands.command()(event_people.season)
commands.command()(delete)
commands.command()(event_draw.draw)
