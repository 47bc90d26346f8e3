"""`crokinole calibrate`: save a table, and a picture to check it by."""

from pathlib import Path

import vision_scorer
from vision_scorer.cli import paths, terminal
from vision_scorer.draw import phrases
from vision_scorer.draw.overlay import draw_calibration, is_drawing
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.options import BoardOptions
from vision_scorer.media.discovery import CHECK_ENDING
from vision_scorer.media.encoding import encode_drawing
from vision_scorer.media.photos import open_photo
from vision_scorer.scoring.profile import FORMAT
from vision_scorer.system.outputs import Recogniser, begins_with, prepare_outputs

_is_saved_table = begins_with(rf'\s*{{\s*"format":\s*"{FORMAT}"')


def calibrate_and_save(
    source: str, board_options: BoardOptions, output: Path, is_named: bool, overlay: str | None, as_json: bool
) -> bool:
    """Save the table and its check picture; True if both were. Raises ScorerError for bad usage.

    `is_named` says that the user chose `output`.
    """
    if output.suffix.lower() in paths.PICTURE_FORMATS:
        raise BadOptionError("-o names the saved table, such as table.json. --overlay names the picture.")
    picture = output.parent / (output.stem + CHECK_ENDING) if overlay is None else Path(overlay)
    picture_format = paths.picture_format(picture)
    derived: dict[Path, Recogniser] = {} if is_named else {output: _is_saved_table}
    derived |= {picture: is_drawing} if overlay is None else {}
    prepare_outputs(inputs=[source], named=[output if is_named else None, overlay], derived=derived)
    try:
        photo = open_photo(source)
        profile = vision_scorer.calibrate_photo(photo, **board_options)
        score = vision_scorer.score_photo(photo, profile=profile)
        drawn = encode_drawing(draw_calibration(photo, score), picture_format)
    except Exception as error:
        terminal.report_failure(source, error, as_json)
        return False
    if not (paths.save(output, profile.to_json().encode()) and paths.save(picture, drawn)):
        return False

    if as_json:
        terminal.print_json(profile.to_dict())
    else:
        rows = [
            *phrases.measurements(score.board),
            ("Sides", ", ".join(profile.colours) or "no discs in view"),
        ]
        terminal.print_result("\n".join(f"{what:<12}{value}" for what, value in rows))
    terminal.print_status(
        f"Saved {output}. Look at {picture}: the drawn rings should lie on the printed lines."
    )
    return True
