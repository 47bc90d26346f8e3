"""`crokinole calibrate`: save a table, and a picture to check it by."""

from pathlib import Path
from typing import Annotated

import typer

import vision_scorer
from vision_scorer.cli import flags, terminal
from vision_scorer.cli.commands import Printout
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.options import parse_board_options
from vision_scorer.system.outputs import Recogniser, begins_with, prepare_outputs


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
    board_options = parse_board_options(board, sides, box, points or [])
    from vision_scorer.cli import paths
    from vision_scorer.draw.overlay import draw_calibration, is_drawing
    from vision_scorer.draw.phrases import measurements
    from vision_scorer.media.discovery import CHECK_ENDING
    from vision_scorer.media.encoding import encode_drawing
    from vision_scorer.media.photos import open_photo
    from vision_scorer.scoring.profile import FORMAT

    table, source = Path(output), context.get_parameter_source("output")
    is_named = source is not None and source.name != "DEFAULT"
    if table.suffix.lower() in paths.PICTURE_FORMATS:
        raise BadOptionError("-o names the saved table, such as table.json. --overlay names the picture.")
    picture = table.parent / (table.stem + CHECK_ENDING) if overlay is None else Path(overlay)
    picture_format = paths.picture_format(picture)
    is_saved_table = begins_with(rf'\s*{{\s*"format":\s*"{FORMAT}"')
    derived: dict[Path, Recogniser] = {} if is_named else {table: is_saved_table}
    derived |= {picture: is_drawing} if overlay is None else {}
    prepare_outputs(inputs=[photo], named=[table if is_named else None, overlay], derived=derived)
    try:
        opened = open_photo(photo)
        profile = vision_scorer.calibrate_photo(opened, **board_options)
        score = vision_scorer.score_photo(opened, profile=profile)
        drawn = encode_drawing(draw_calibration(opened, score), picture_format)
    except Exception as error:
        terminal.report_failure(photo, error, as_json)
        raise typer.Exit(terminal.EXIT_FAILED) from None
    if not (paths.save(table, profile.to_json().encode()) and paths.save(picture, drawn)):
        raise typer.Exit(terminal.EXIT_FAILED)
    rows = [*measurements(score.board), ("Sides", ", ".join(profile.colours) or "no discs in view")]
    Printout(profile.to_dict(), *(f"{what:<12}{value}" for what, value in rows)).print(as_json)
    terminal.print_status(
        f"Saved {table}. Look at {picture}: the drawn rings should lie on the printed lines."
    )
