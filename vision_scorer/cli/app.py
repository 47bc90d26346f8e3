"""The list of commands, and `--version`."""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import vision_scorer
from vision_scorer.cli import (
    batch,
    calibrate,
    event,
    match,
    play_commands,
    rescore,
    review,
    score,
    serve,
    terminal,
)
from vision_scorer.cli.commands import command_list
from vision_scorer.media.addresses import with_public_names


class RootCommand(TyperGroup):
    """Typer's usage errors quote a misplaced argument, which may be a stream's address with its password."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:  # Typer does not export the class of its usage errors
            if hasattr(error, "format_message"):
                vars(error)["message"] = with_public_names(vars(error)["message"])
            raise


app = command_list(
    "Score crokinole from a photo, recorded footage or a live camera.",
    {
        "score": score.score,
        "calibrate": calibrate.calibrate,
        "serve": serve.serve,
        "video": play_commands.video,
        "watch": play_commands.watch,
        "cameras": play_commands.cameras,
        "batch": batch.batch,
        "review": review.review,
        "rescore": rescore.rescore,
    },
    cls=RootCommand,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(requested: bool) -> None:
    if requested:
        terminal.print_result(f"crokinole {vision_scorer.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Options that come before a command."""


app.add_typer(match.commands, name="match")
app.add_typer(event.commands, name="event")
