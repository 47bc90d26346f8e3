"""Results go to standard output, everything else to standard error, and neither shows a traceback."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NoReturn

import typer

from vision_scorer.errors import ScorerError
from vision_scorer.media.addresses import with_public_names
from vision_scorer.system.printable import printable

EXIT_FAILED = 1
EXIT_USAGE = 2
DEBUG_VARIABLE = "CROKINOLE_DEBUG"


def print_result(text: str) -> None:
    """Print a result at once, so that a reader at the end of a pipe sees each as it comes."""
    try:
        print(text, flush=True)
    except OSError as error:
        # Python flushes again as it exits; give that somewhere to go.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # the reader has all it wants, as with `| head`
            raise typer.Exit(EXIT_FAILED) from None
        stop(f"Cannot write the results: {reason(error)}.")


def print_json(result: Mapping[str, Any]) -> None:
    """Print a result as one line of JSON."""
    print_result(json.dumps(result, allow_nan=False))  # ASCII, so it survives any console


def print_status(text: str) -> None:
    """Print a line that is not a result to standard error, with control characters escaped."""
    print(printable(text), file=sys.stderr, flush=True)


def stop(message: str, status: int = EXIT_FAILED) -> NoReturn:
    """Print an error and exit with `status`."""
    print_status(f"Error: {with_public_names(message)}")
    raise typer.Exit(status)


def reason(error: Exception) -> str:
    """The error's message, without an OSError's number and path."""
    return getattr(error, "strerror", None) or str(error)


def report_failure(source: str, error: Exception, as_json: bool) -> None:
    """Report one input's failure. A fault of ours is reported the same way, so the other inputs go on."""
    if isinstance(error, typer.Exit):
        raise error
    if not isinstance(error, ScorerError):
        if os.environ.get(DEBUG_VARIABLE):
            raise error
        error = ScorerError(
            f"The scorer has a bug ({type(error).__name__}: {error}). Try another photo, and report this "
            f"with the details that {DEBUG_VARIABLE}=1 prints."
        )
    source = with_public_names(source)
    if as_json:
        print_json(error.to_dict(source))
    else:
        print_status(f"{source}: {error.message}")


def refuse_stray_values(arguments: Iterable[str]) -> None:
    """Stop at `black=2` among the files, left by `--twenties red=1 black=2`: a score without it is wrong."""
    for argument in arguments:
        if re.fullmatch(r"[^\W\d_]+=[^/\\.]+", argument) and not os.path.lexists(argument):
            stop(f"{argument} is not a file. Repeat --twenties or --player before each side.", EXIT_USAGE)


@contextmanager
def usage_errors() -> Iterator[None]:
    """Exit with the usage status on a ScorerError raised inside, which belongs to no single input."""
    try:
        yield
    except ScorerError as error:
        stop(error.message, EXIT_USAGE)
