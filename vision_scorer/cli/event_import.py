"""`crokinole event import`: a schedule or results from a spreadsheet."""

from typing import Annotated

import typer

from vision_scorer.cli.commands import Printout
from vision_scorer.cli.event_draw import EncodingOption
from vision_scorer.cli.event_options import ChosenEvent, given
from vision_scorer.cli.event_text import next_step
from vision_scorer.system.printable import printable


def import_sheet(
    chosen: ChosenEvent,
    path: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="CSV with Player 1, Player 2, Points 1, Points 2, 20s 1 and 20s 2, or with Name, Opponent, "
            "Points and 20s. Game, Table, Pool and Stage can be added. A schedule has Game and no points.",
        ),
    ],
    replace: Annotated[
        bool, typer.Option("--replace", help="Where the event has other results or games, take the file's.")
    ] = False,
    new_people: Annotated[
        bool, typer.Option("--new-people", help="Names that are nearly someone else's are different people.")
    ] = False,
    encoding: EncodingOption = None,
) -> Printout:
    """Import a schedule or results from a spreadsheet, or from our own export."""
    from vision_scorer.inputs.text_files import encoding_notes, read_text

    text, encoding = read_text(path, encoding)
    done = chosen.club.import_sheet(chosen.id, given(text=text, replace=replace, new_people=new_people))
    done["notes"] += encoding_notes(encoding, (player["name"] for player in done["event"]["players"]))
    return Printout(done, done["message"], *map(printable, done["notes"]), next_step(done["event"]))
