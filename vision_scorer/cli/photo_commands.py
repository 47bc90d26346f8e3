"""The arguments of `score` and `calibrate`. The work is in `score.py` and `calibrate.py`."""

from pathlib import Path
from typing import Annotated

import typer

from vision_scorer.cli import flags, terminal
from vision_scorer.inputs.options import HELP, parse_board_options, parse_round_options


def score(
    photos: Annotated[list[str], typer.Argument(metavar="PHOTO", help="Photos, or folders of photos.")],
    twenties: Annotated[
        list[str] | None, typer.Option("--twenties", metavar="SIDE=COUNT", help=HELP["twenties"])
    ] = None,
    players: flags.PlayerOption = None,
    overlay: Annotated[
        str | None,
        typer.Option(
            metavar="PATH", help="Draw the score on the photo: a .jpg, .png or .webp file, or a folder."
        ),
    ] = None,
    calibration: flags.CalibrationOption = None,
    line_rule: flags.LineRuleOption = "base",
    board: flags.BoardOption = None,
    sides: flags.SidesOption = None,
    box: flags.BoxOption = None,
    points: flags.PointOption = None,
    as_json: flags.JsonOption = False,
) -> None:
    """Tally each side, and the differential, in photos taken at round end."""
    terminal.refuse_stray_values(photos)
    with terminal.usage_errors():
        round_options = parse_round_options(twenties or [], players or [], line_rule)
        board_options = parse_board_options(board, sides, box, points or [])
        from vision_scorer.cli.score import score_all

        scored = score_all(photos, round_options, board_options, calibration, overlay, as_json)
    raise typer.Exit(0 if scored else terminal.EXIT_FAILED)


def calibrate(
    context: typer.Context,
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
    board: flags.BoardOption = None,
    sides: flags.SidesOption = None,
    box: flags.BoxOption = None,
    points: flags.PointOption = None,
    as_json: flags.JsonOption = False,
) -> None:
    """Measure a board once, and save it for 'score --calibration'."""
    with terminal.usage_errors():
        board_options = parse_board_options(board, sides, box, points or [])
        from vision_scorer.cli.calibrate import calibrate_and_save

        source = context.get_parameter_source("output")
        is_named = source is not None and source.name != "DEFAULT"
        saved = calibrate_and_save(photo, board_options, Path(output), is_named, overlay, as_json)
    raise typer.Exit(0 if saved else terminal.EXIT_FAILED)
