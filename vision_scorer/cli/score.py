"""`crokinole score`: each input in turn, carrying on past those that fail."""

import os
from collections.abc import Sequence
from pathlib import Path

import vision_scorer
from vision_scorer.cli import paths, terminal
from vision_scorer.errors import UnreadableError
from vision_scorer.images.photo import Photo
from vision_scorer.inputs.options import BoardOptions, RoundOptions
from vision_scorer.media.photos import open_photo
from vision_scorer.results import Score


def score_all(
    arguments: Sequence[str],
    round_options: RoundOptions,
    board_options: BoardOptions,
    calibration: str | None,
    overlay: str | None,
    as_json: bool,
) -> bool:
    """Score and print each photo; True if none failed. Raises ScorerError for bad usage, before any work."""
    profile = None if calibration is None else vision_scorer.Profile.load(calibration)
    inputs = paths.list_inputs(arguments)
    pictures: Sequence[Path | None] = [None] * len(inputs)
    if overlay is not None:
        pictures = paths.plan_overlays(overlay, inputs, calibration)

    def score_one(source: str, picture: Path | None) -> bool:
        try:
            if os.path.isdir(source):
                raise UnreadableError(
                    "No photos can be read directly inside this folder. Name one that has some."
                )
            photo = open_photo(source)
            score = vision_scorer.score_photo(photo, profile=profile, **round_options, **board_options)
            drawn = b"" if picture is None else _encoded_overlay(photo, score, picture)
            _print_score(score, as_json)
        except Exception as error:
            terminal.report_failure(source, error, as_json)
            return False
        if picture is None:
            return True
        if saved := paths.save(picture, drawn):
            terminal.print_status(f"Overlay: {picture}")
        return saved

    outcomes = [score_one(source, picture) for source, picture in zip(inputs, pictures, strict=True)]
    return all(outcomes)


def _encoded_overlay(photo: Photo, score: Score, picture: Path) -> bytes:
    from vision_scorer.draw.overlay import draw_overlay
    from vision_scorer.media.encoding import encode_drawing

    return encode_drawing(draw_overlay(photo, score), paths.picture_format(picture))


def _print_score(score: Score, as_json: bool) -> None:
    if as_json:
        terminal.print_json(score.to_dict())
    else:
        from vision_scorer.cli.score_table import format_score

        terminal.print_result(format_score(score))
