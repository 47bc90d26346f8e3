"""The `crokinole event` commands for the games: draw them again, start them, time them and enter cards."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import typer

from vision_scorer.cli import terminal
from vision_scorer.cli.commands import Printout
from vision_scorer.cli.event_options import (
    ChosenEvent,
    LaterOption,
    SeedOption,
    find_person,
    given,
)
from vision_scorer.cli.event_text import (
    format_clock,
    format_game,
    format_table,
    next_step,
    unfinished_tables,
)
from vision_scorer.cli.match_tables import winner_text
from vision_scorer.errors import BadOptionError
from vision_scorer.system.printable import printable

_CLOCK_STATES = {"start": "running", "pause": "paused", "reset": "reset"}


def redraw(chosen: ChosenEvent, seed: SeedOption = None) -> Printout:
    """Draw the games that have not started again."""
    event = chosen.club.redraw(chosen.id, given(seed=seed))
    planned = [format_game(game) for game in event["games"] if game["state"] == "planned"]
    return Printout(event, "\n\n".join(planned) or event["blocked"] or "No game is left to draw.")


def add_game(chosen: ChosenEvent) -> Printout:
    """Add a game after the last, to a round robin too."""
    event = chosen.read()
    number = event["game_to_add"] or len(event["games"]) + 1  # where none can be added, trying says why
    event = chosen.club.set_game(chosen.id, number, given(state="planned"))
    seats = [format_game(game) for game in event["games"] if game["number"] == number]
    return Printout(event, *(seats or [f"Game {number} is added. It is drawn from the results before it."]))


def start(
    chosen: ChosenEvent,
    game: Annotated[
        int | None,
        typer.Argument(metavar="GAME", help="By default the next, once every table has a result."),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take the latest start back.")] = False,
) -> Printout:
    """Start the next game, and its clock."""
    event = chosen.read()
    if game is None:
        game = _current_game(event) if undo else _next_game(event)
    elif undo and game != event["current_game"]:
        terminal.stop("Only the latest start can be taken back. Leave GAME out.")
    event = chosen.club.set_game(chosen.id, game, given(state="planned" if undo else "playing"))
    seats = [format_game(each) for each in event["games"] if each["number"] == game]
    clock = format_clock(event["clock"]) if event["clock"]["state"] == "running" else ""
    return Printout(event, *seats, clock)


def _current_game(event: Mapping[str, Any]) -> int:
    if event["current_game"] is None:
        terminal.stop("No game has started. Start one with 'crokinole event start'.")
    return int(event["current_game"])


def _next_game(event: Mapping[str, Any]) -> int:
    """Exits unless the room is ready for it, so that a command repeated by mistake skips no game."""
    number: int | None = event["next_game"]
    if number and unfinished_tables(event):
        terminal.stop(f"{next_step(event)} To move on all the same, use 'crokinole event start {number}'.")
    return number or (event["current_game"] or 0) + 1  # with no game left, starting one says why


def clock(
    chosen: ChosenEvent,
    action: Annotated[
        Literal["start", "pause", "reset"] | None,
        typer.Argument(metavar="[start|pause|reset]", case_sensitive=False, help="With none, it is shown."),
    ] = None,
    left: Annotated[
        str | None, typer.Option(metavar="M:SS", help="Set the time that is left, such as 2:30 or 5.")
    ] = None,
) -> Printout:
    """Show, run, pause or reset the room's clock."""
    from vision_scorer.club.bodies import MAX_MINUTES

    time = re.fullmatch(r"(\d{1,3})(?::([0-5]\d))?", left or "")
    if left is not None and not time:
        terminal.stop("Give --left in minutes, or as minutes and seconds: 5 or 2:30.", terminal.EXIT_USAGE)
    remaining_s = int(time[1]) * 60 + int(time[2] or 0) if time else None
    if (remaining_s or 0) > MAX_MINUTES * 60:
        terminal.stop(f"--left is at most {MAX_MINUTES} minutes.", terminal.EXIT_USAGE)
    event = chosen.read()
    if action or time:
        as_it_is = "running" if event["clock"]["state"] in ("running", "ended") else "paused"
        state = _CLOCK_STATES[action] if action else as_it_is
        event = chosen.club.set_clock(chosen.id, given(state=state, remaining_s=remaining_s))
    return Printout(event["clock"], format_clock(event["clock"]))


def card(
    chosen: ChosenEvent,
    table: Annotated[int, typer.Argument(metavar="TABLE", help="The table's number.")],
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="CARD",
            help="Such as 5-3, 20s 7-4. The side that starts comes first. Add 'short' if it stopped early.",
        ),
    ] = None,
    game: Annotated[int | None, typer.Option(metavar="N", help="By default, the game in play.")] = None,
    winner: Annotated[
        str | None, typer.Option(metavar="NAME", help="For a level card in a play-off: a player who won.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Correct a result that is there.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take the card away.")] = False,
    later: LaterOption = None,
) -> Printout:
    """Enter, correct or remove a table's paper card."""
    from vision_scorer.matches.errors import StaleError

    if bool(words) == remove:
        terminal.stop("Give a table and its card, as in: 2 5-3 20s 7-4. Or --remove.", terminal.EXIT_USAGE)
    event = chosen.read()
    game = _current_game(event) if game is None else game
    before, seats = _table_of(event, game, table), list(map(_seats, event["games"]))
    if words:
        side = None if winner is None else _side_of(before, winner)
        body = given(text=" ".join(words), winner=side, later=later) | ({} if replace else {"replaces": None})
        try:
            chosen.club.put_card(chosen.id, game, table, body)
        except StaleError:
            there = format_table(game, _table_of(chosen.read(), game, table))
            terminal.stop(f"{there}. To change that result, add --replace.")
        except BadOptionError as error:
            if before["label"] and winner is None:
                error.message += " The winner of a level card goes in --winner NAME."
            raise
    else:
        chosen.club.delete_card(chosen.id, game, table, given(later=later))
    event = chosen.read()
    redrawn = [format_game(each) for each in event["games"] if each["stage"] and _seats(each) not in seats]
    after = _table_of(event, game, table)
    winner_line = printable(f"{winner_text(after['sides'], after['result']['winner'])}.") if words else ""
    return Printout(event, format_table(game, after), winner_line, *redrawn, next_step(event))


def _seats(game: Mapping[str, Any]) -> list[object]:
    return [table["sides"] for table in game["tables"]]


def _table_of(event: Mapping[str, Any], game: int, table: int) -> Mapping[str, Any]:
    for each in event["games"]:
        for found in each["tables"] if each["number"] == game else ():
            if found["table"] == table:
                return dict(found)
    terminal.stop(f"The event has no table {table} in a game {game}. See 'crokinole event show --all'.")


def _side_of(table: Mapping[str, Any], name: str) -> int:
    """The side that goes by this name, or has a player who does."""
    names = [
        {"id": number, "name": each["name"]}
        for number, side in enumerate(table["sides"])
        for each in (side, *side["players"])
    ]
    return int(find_person(names, name, f"at table {table['table']}"))
