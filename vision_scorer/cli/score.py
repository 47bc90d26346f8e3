"""`crokinole score`: each input in turn, carrying on past those that fail."""

import os
from pathlib import Path
from typing import Annotated

import typer

import vision_scorer
from vision_scorer.cli import flags, terminal
from vision_scorer.errors import UnreadableError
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
        from vision_scorer.cli import paths
        from vision_scorer.media.photos import open_photo

        profile = None if calibration is None else vision_scorer.Profile.load(calibration)
        inputs = paths.list_inputs(photos)
        pictures = (
            [None] * len(inputs) if overlay is None else paths.plan_overlays(overlay, inputs, calibration)
        )

    def score_one(source: str, picture: Path | None) -> bool:
        try:
            if os.path.isdir(source):
                raise UnreadableError(
                    "No photos can be read directly inside this folder. Name one that has some."
                )
            photo = open_photo(source)
            scored = vision_scorer.score_photo(photo, profile=profile, **round_options, **board_options)
            if picture:
                from vision_scorer.draw.overlay import draw_overlay
                from vision_scorer.media.encoding import encode_drawing

                drawn = encode_drawing(draw_overlay(photo, scored), paths.picture_format(picture))
            if as_json:
                terminal.print_json(scored.to_dict())
            else:
                from vision_scorer.cli.score_table import format_score

                terminal.print_result(format_score(scored))
        except Exception as error:
            terminal.report_failure(source, error, as_json)
            return False
        if picture is None:
            return True
        if saved := paths.save(picture, drawn):
            terminal.print_status(f"Overlay: {picture}")
        return saved

    outcomes = [score_one(source, picture) for source, picture in zip(inputs, pictures, strict=True)]
    raise typer.Exit(0 if all(outcomes) else terminal.EXIT_FAILED)
