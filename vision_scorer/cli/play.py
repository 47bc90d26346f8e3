"""The commands that watch play, and their options: `video`, `watch` and `cameras`."""

import re
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, TypedDict, cast

import typer

from vision_scorer.cli import terminal
from vision_scorer.draw.phrases import printable
from vision_scorer.errors import BadOptionError
from vision_scorer.options import HELP, QUOTE_LENGTH, parse_board_options, parse_round_options

if TYPE_CHECKING:
    from vision_scorer.profile import Profile
    from vision_scorer.results import LineRule
    from vision_scorer.rules.shots import OpenBoardRule
    from vision_scorer.watcher import Watcher

_TIME = re.compile(r"(?:[0-9]{1,6}|(?:[0-9]{1,3}:)?[0-9]{1,4}:[0-5][0-9])(?:\.[0-9]*)?")

Discs = Annotated[
    int | None, typer.Option(metavar="N", help="Discs that each side shoots in a round. Optional, but surer.")
]
Players = Annotated[list[str] | None, typer.Option("--player", metavar="COLOUR=NAME", help=HELP["player"])]
Table = Annotated[
    str | None, typer.Option(metavar="FILE", help="Start from a table saved by 'crokinole calibrate'.")
]
Rule = Annotated[str, typer.Option(metavar="base|outline", help=HELP["line_rule"])]
OpenBoard = Annotated[
    str | None,
    typer.Option(
        metavar="touching|inside|off",
        help="With no opposing disc to hit, a shot must end touching the 15 line, wholly inside it, "
        "or anywhere. By default, as the board preset says.",
    ),
]
Preset = Annotated[str | None, typer.Option(metavar="PRESET", help=HELP["board"])]
Sides = Annotated[int | None, typer.Option(metavar="N", help=HELP["sides"])]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line, and nothing else.")]


class PlayOptions(TypedDict):
    """Keyword arguments of score_video that watching a camera shares."""

    discs: int | None
    players: dict[str, str] | None
    profile: "Profile | None"
    line_rule: "LineRule"
    open_board: "OpenBoardRule | None"
    board: str | None
    sides: int | None


def add_commands(app: typer.Typer) -> None:
    for command in (video, watch, cameras):
        app.command()(command)


def video(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="Recordings of play.")],
    start: Annotated[
        str | None, typer.Option(metavar="TIME", help="Start here: seconds, M:SS or H:MM:SS.")
    ] = None,
    end: Annotated[str | None, typer.Option(metavar="TIME", help="Stop here.")] = None,
    render: Annotated[
        str | None, typer.Option(metavar="OUT.mp4", help="Save a copy with the score burned in.")
    ] = None,
    discs: Discs = None,
    players: Players = None,
    calibration: Table = None,
    line_rule: Rule = "base",
    open_board: OpenBoard = None,
    board: Preset = None,
    sides: Sides = None,
    as_json: AsJson = False,
) -> None:
    """Find and score each round in recorded footage, 20s included."""
    terminal.refuse_stray_values(files)
    with terminal.usage_errors():
        start_s, end_s = (None if text is None else parse_time_s(text) for text in (start, end))
        if end_s is not None and end_s <= (start_s or 0):
            raise BadOptionError("--end must come after the start.")
        options = parse_play_options(discs, players, calibration, line_rule, open_board, board, sides)
        if render is not None:
            from vision_scorer.batch.render import check_output

            if len(files) > 1:
                raise BadOptionError("--render makes a copy of one video. Give one file at a time.")
            check_output(files[0], render)
    from vision_scorer.cli.video import score_file

    outcomes = [score_file(path, start_s, end_s, options, as_json, render) for path in files]
    raise typer.Exit(0 if all(outcomes) else terminal.EXIT_FAILED)


def watch(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            help="A camera's number, name or device, an rtsp:// or http:// address, or a video to try.",
        ),
    ],
    discs: Discs = None,
    players: Players = None,
    calibration: Table = None,
    line_rule: Rule = "base",
    open_board: OpenBoard = None,
    board: Preset = None,
    sides: Sides = None,
    as_json: AsJson = False,
) -> None:
    """Keep the tally live from a camera or a stream, until Ctrl-C."""
    with terminal.usage_errors():
        options = parse_play_options(discs, players, calibration, line_rule, open_board, board, sides)
    from vision_scorer.cli.watch import watch_source

    raise typer.Exit(0 if watch_source(source, options, as_json) else terminal.EXIT_FAILED)


def cameras(as_json: AsJson = False) -> None:
    """List the cameras that 'watch' can use."""
    from vision_scorer.media.devices import list_cameras

    found = list_cameras()
    for camera in found:
        if as_json:
            terminal.say_json(asdict(camera))
        else:
            terminal.say(printable(f"{camera.index}  {camera.name}  ({camera.device})"))
    if not found:
        terminal.tell(
            "No camera was found. Plug one in and allow this program to use it, "
            "or give 'crokinole watch' the address of a network camera."
        )


def parse_time_s(text: str) -> float:
    if not _TIME.fullmatch(text.strip()):
        raise BadOptionError(f"Cannot read the time {text[:QUOTE_LENGTH]!r}. Write 90, 1:30 or 0:01:30.")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))


def parse_play_options(
    discs: int | None,
    players: list[str] | None,
    calibration: str | None,
    line_rule: str,
    open_board: str | None,
    board: str | None,
    sides: int | None,
) -> PlayOptions:
    """Raises a ScorerError for whatever is wrong with them, before any source is opened."""
    of_round = parse_round_options([], players or [], line_rule)
    of_board = parse_board_options(board, sides, None, [])
    from vision_scorer.profile import Profile

    options: PlayOptions = {
        "discs": discs,
        "players": of_round["players"],
        "profile": None if calibration is None else Profile.load(calibration),
        "line_rule": of_round["line_rule"],
        "open_board": cast("OpenBoardRule | None", open_board and open_board.strip().casefold()),
        "board": of_board["board"],
        "sides": of_board["sides"],
    }
    make_watcher(options, "")  # the engine checks the rest
    return options


def make_watcher(options: PlayOptions, source: str) -> "Watcher":
    from vision_scorer.photo import Settings
    from vision_scorer.watcher import Watcher

    settings = Settings.of(options["profile"], options["board"], options["sides"], options["line_rule"])
    return Watcher(settings, options["discs"], source, options["open_board"])
