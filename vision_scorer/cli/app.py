"""The commands and their options."""

from pathlib import Path
from typing import Annotated

import typer

import vision_scorer
from vision_scorer.cli import batch, match, play, serve, terminal
from vision_scorer.options import HELP, parse_board_options, parse_round_options

app = typer.Typer(
    help="Score crokinole from a photo, recorded footage or a live camera.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help: faster, and never reads a user's brackets as markup
    context_settings={"help_option_names": ["-h", "--help"]},
)

BoardOption = Annotated[str | None, typer.Option("--board", metavar="PRESET", help=HELP["board"])]
SidesOption = Annotated[int | None, typer.Option("--sides", metavar="N", help=HELP["sides"])]
BoxOption = Annotated[str | None, typer.Option("--box", metavar="X0,Y0,X1,Y1", help=HELP["box"])]
PointOption = Annotated[list[str] | None, typer.Option("--point", metavar="RING:X,Y", help=HELP["point"])]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line, and nothing else.")]


def _show_version(asked: bool) -> None:
    if asked:
        terminal.say(f"crokinole {vision_scorer.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Options that come before a command."""


@app.command()
def score(
    photos: Annotated[list[str], typer.Argument(metavar="PHOTO", help="Photos, or folders of photos.")],
    twenties: Annotated[
        list[str] | None, typer.Option("--twenties", metavar="COLOUR=COUNT", help=HELP["twenties"])
    ] = None,
    players: Annotated[
        list[str] | None, typer.Option("--player", metavar="COLOUR=NAME", help=HELP["player"])
    ] = None,
    overlay: Annotated[
        str | None,
        typer.Option(
            metavar="PATH", help="Draw the score on the photo: a .jpg, .png or .webp file, or a folder."
        ),
    ] = None,
    calibration: Annotated[
        str | None, typer.Option(metavar="FILE", help="Start from a table saved by 'crokinole calibrate'.")
    ] = None,
    line_rule: Annotated[str, typer.Option(metavar="base|outline", help=HELP["line_rule"])] = "base",
    board: BoardOption = None,
    sides: SidesOption = None,
    box: BoxOption = None,
    points: PointOption = None,
    as_json: JsonOption = False,
) -> None:
    """Tally each side, and the differential, in photos taken at round end."""
    terminal.refuse_stray_values(photos)
    with terminal.usage_errors():
        round_options = parse_round_options(twenties or [], players or [], line_rule)
        board_options = parse_board_options(board, sides, box, points or [])
        from vision_scorer.cli.score import score_all

        scored = score_all(photos, round_options, board_options, calibration, overlay, as_json)
    raise typer.Exit(0 if scored else terminal.EXIT_FAILED)


@app.command()
def calibrate(
    photo: Annotated[
        str, typer.Argument(metavar="PHOTO", help="The board, best with each side's discs on it.")
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="Where to save the table.")
    ] = "table.json",
    overlay: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Where to save the check picture. By default, beside the table."),
    ] = None,
    board: BoardOption = None,
    sides: SidesOption = None,
    box: BoxOption = None,
    points: PointOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure a board once, and save it for 'score --calibration'."""
    with terminal.usage_errors():
        board_options = parse_board_options(board, sides, box, points or [])
        from vision_scorer.cli.calibrate import calibrate_and_save

        saved = calibrate_and_save(photo, board_options, Path(output), overlay, as_json)
    raise typer.Exit(0 if saved else terminal.EXIT_FAILED)


app.command()(serve.serve)
app.add_typer(match.commands, name="match")


play.add_commands(app)
app.command()(batch.batch)
