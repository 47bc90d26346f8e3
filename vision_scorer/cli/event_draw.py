"""`crokinole event draw`: a schedule from a file of names. Nothing is stored."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from vision_scorer.cli import terminal
from vision_scorer.cli.commands import Printout
from vision_scorer.errors import BadOptionError
from vision_scorer.system.printable import printable

if TYPE_CHECKING:
    from vision_scorer.rules.draws import DrawnGame

DEFAULT_GAMES = 6  # about an evening
DEFAULT_SEED = 0

EncodingOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of a file of names that is misread, such as cp1257.")
]
ColumnOption = Annotated[
    str | None,
    typer.Option(
        metavar="HEADING|N", help="Of the names in a file. 1+2 joins a name, 1&2 a team, 1,4 reads both."
    ),
]


def draw(
    players: Annotated[
        str,
        typer.Argument(metavar="PLAYERS", help="A text or CSV file with one name, or 'Ada & Bo', a line."),
    ],
    tables: Annotated[
        int | None,
        typer.Option(metavar="N", help="How many tables there are. By default, enough for everyone."),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(
            metavar="N", help=f"How many games to draw. By default {DEFAULT_GAMES}, or a whole round robin."
        ),
    ] = None,
    play: Annotated[
        Literal["singles", "partners", "teams"],
        typer.Option(case_sensitive=False, help="Singles, a new partner each game, or fixed teams."),
    ] = "singles",
    pairing: Annotated[
        Literal["rotating", "round-robin", "swiss"],
        typer.Option(case_sensitive=False, help="Who meets whom. Swiss draws only its first game."),
    ] = "rotating",
    pools: Annotated[int, typer.Option(metavar="N", help="How many pools a round robin has.")] = 1,
    seed: Annotated[
        int, typer.Option(min=0, metavar="N", help="The same names and seed give the same draw.")
    ] = DEFAULT_SEED,
    encoding: EncodingOption = None,
    column: ColumnOption = None,
) -> Printout:
    """Draw who sits where in each game, from a file of names. Nothing is stored."""
    from vision_scorer.rules import draws
    from vision_scorer.rules.draws.limits import check_count

    with terminal.usage_errors():
        _check_choices(play, pairing, games, pools)
        names = read_entrants(players, play, encoding, column)
        tables = draws.MAX_TABLES if tables is None else tables
        members: list[list[str]] = []
        if pairing == "round-robin":
            members = draws.make_pools(names, pools, seed=seed)
            if pools > 1 and len(names) < 2 * pools:
                raise BadOptionError(f"{pools} pools need at least {2 * pools} names. Choose fewer pools.")
            drawn = draws.draw_round_robin(members, tables=tables, seed=seed)
            if games not in (None, len(drawn)):
                raise BadOptionError(
                    f"This round robin takes {len(drawn)} games, not {games}. Leave out --games."
                )
        elif pairing == "swiss":
            drawn = [draws.draw_swiss(dict.fromkeys(names, 0), tables=tables, seed=seed, games_left=1)]
        else:
            games = DEFAULT_GAMES if games is None else games
            check_count(games, draws.MAX_GAMES, "games")
            side_size = 2 if play == "partners" else 1
            drawn = draws.draw_rotating(names, tables=tables, games=games, side_size=side_size, seed=seed)
    shown_pools = [sorted(pool) for pool in members] if pools > 1 else []
    lines = _lines(names, drawn, shown_pools, seed)
    return Printout(_document(drawn, shown_pools), "\n".join(map(printable, lines)))


def _check_choices(play: str, pairing: str, games: int | None, pools: int) -> None:
    if play == "partners" and pairing != "rotating":
        raise BadOptionError(f"Partners always rotate. For {pairing} doubles, use --play teams.")
    if pools != 1 and pairing != "round-robin":
        raise BadOptionError("Only a round robin has pools. Add --pairing round-robin.")
    if pairing == "swiss" and games not in (None, 1):
        raise BadOptionError(
            "Swiss games after the first depend on results. Leave out --games, or run a stored event: "
            "see 'crokinole event --help'."
        )


def read_entrants(path: str, play: str, encoding: str | None, column: str | None) -> list[str]:
    """The people, or the teams, that a file names. Raises BadOptionError."""
    from vision_scorer.inputs.name_lists import parse_names
    from vision_scorer.inputs.text_files import encoding_notes, read_text
    from vision_scorer.rules.names import PARTNER_SEPARATOR, partners

    text, encoding = read_text(path, encoding)
    try:
        names = parse_names(text, column, play == "teams")
    except BadOptionError as error:
        message = re.sub("[Cc]hoose the column", r"\g<0> with --column", error.message)
        raise BadOptionError(f"{path}: {message}") from None
    if not names:
        raise BadOptionError(f"{path} has no names. Put one on each line.")
    for note in encoding_notes(encoding, names):
        terminal.print_status(f"{path}: {note}")
    for name in names:
        if play == "teams" and len(partners(name)) != 2:
            raise BadOptionError(f"{path}: {name!r} is not a team of two. Write each team as 'Ada & Bo'.")
        if play != "teams" and len(partners(name)) != 1:
            raise BadOptionError(
                f"{path}: {name!r} is not one person. Give each a line, or use --play teams."
            )
    return [PARTNER_SEPARATOR.join(partners(name)) for name in names]


def _document(games: Sequence["DrawnGame"], pools: Sequence[Sequence[str]]) -> dict[str, Any]:
    """Every list holds people, so a fixed team appears as its two members."""
    from vision_scorer.rules.names import partners

    def people(entrants: Sequence[str]) -> list[str]:
        return [person for entrant in entrants for person in partners(entrant)]

    listed = [
        {
            "tables": [{"table": each.table, "sides": list(map(people, each.sides))} for each in game.tables],
            "resting": people(game.resting),
        }
        for game in games
    ]
    return {"games": listed, **({"pools": list(map(people, pools))} if pools else {})}


def _lines(
    names: Sequence[str], games: Sequence["DrawnGame"], pools: Sequence[Sequence[str]], seed: int
) -> list[str]:
    lines = [f"In the draw ({len(names)}): {'; '.join(names)}"]
    lines += [*(f"Pool {number}: {'; '.join(pool)}" for number, pool in enumerate(pools, 1)), ""]
    for number, game in enumerate(games, 1):
        lines.append(f"Game {number}")
        lines += [f"  Table {each.table}: {' v '.join(map(' & '.join, each.sides))}" for each in game.tables]
        lines += [f"  Resting: {'; '.join(game.resting)}", ""] if game.resting else [""]
    return [*lines, f"The side named first starts. This is draw {seed}: another --seed gives another."]
