"""The flags that more than one command takes, as Typer annotations."""

from typing import Annotated

import typer

from vision_scorer.inputs.options import HELP

BoardOption = Annotated[str | None, typer.Option("--board", metavar="BOARD", help=HELP["board"])]
BoxOption = Annotated[str | None, typer.Option("--box", metavar="X0,Y0,X1,Y1", help=HELP["box"])]
WatchedBoxOption = Annotated[
    str | None,
    typer.Option(
        "--box",
        metavar="X0,Y0,X1,Y1",
        help="With several boards in view: a box round the one to watch, in pixels.",
    ),
]
CalibrationOption = Annotated[
    str | None,
    typer.Option("--calibration", metavar="FILE", help="Start from a table saved by 'crokinole calibrate'."),
]
DiscsOption = Annotated[
    int | None,
    typer.Option("--discs", metavar="N", help="Discs that each side shoots in a round. Optional, but surer."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line, and nothing else.")]
LineRuleOption = Annotated[str, typer.Option("--line-rule", metavar="base|outline", help=HELP["line_rule"])]
OpenBoardOption = Annotated[
    str | None,
    typer.Option(
        "--open-board",
        metavar="touching|inside|off",
        help="With no opposing disc to hit, a shot must end touching the 15 line, wholly inside it, "
        "or anywhere. By default, as the board preset says.",
    ),
]
PlayerOption = Annotated[
    list[str] | None, typer.Option("--player", metavar="COLOUR=NAME", help=HELP["player"])
]
PointOption = Annotated[list[str] | None, typer.Option("--point", metavar="RING:X,Y", help=HELP["point"])]
SidesOption = Annotated[int | None, typer.Option("--sides", metavar="N", help=HELP["sides"])]
