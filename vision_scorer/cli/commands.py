"""What every command shares: groups of flags that are declared once, `--json`, and errors as messages."""

from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any

import typer

from vision_scorer.cli import terminal
from vision_scorer.cli.flags import JsonOption
from vision_scorer.errors import BadOptionError, ScorerError

_JSON_FLAG = Parameter("as_json", Parameter.KEYWORD_ONLY, default=False, annotation=JsonOption)


class Printout:
    """A result: `document` for --json, and otherwise those of the `lines` that are not empty."""

    def __init__(self, document: Mapping[str, Any], *lines: str) -> None:
        self._document, self._lines = document, lines

    def print(self, as_json: bool) -> None:
        if as_json:
            terminal.print_json(self._document)
        else:
            terminal.print_result("\n".join(filter(None, self._lines)))


def command_list(help: str, commands: Mapping[str, Callable[..., Any]], **settings: Any) -> typer.Typer:
    """The functions as commands, by name and in this order. Plain help is quick, and reads no markup."""
    app = typer.Typer(help=help, short_help=help, no_args_is_help=True, rich_markup_mode=None, **settings)
    for name, function in commands.items():
        summary = (function.__doc__ or "").partition("\n")[0]  # Typer's own is cut off at the screen's edge
        app.command(name, short_help=summary)(_command(function))
    return app


def _command(function: Callable[..., Any]) -> Callable[..., None]:
    """`function` as Typer is to see it. A ScorerError that it raises is printed, and ends the command.

    A parameter whose type is a dataclass stands for that class's fields, each a flag. A function that
    returns a Printout takes --json too.
    """
    declared = signature(function)
    groups: dict[str, Any] = {
        name: p.annotation for name, p in declared.parameters.items() if is_dataclass(p.annotation)
    }
    own = {name: p for name, p in declared.parameters.items() if name not in groups}
    fields = {name: signature(group).parameters for name, group in groups.items()}
    flags = own | {name: p for group in fields.values() for name, p in group.items()}
    if "as_json" in flags or declared.return_annotation is Printout:
        flags["as_json"] = flags.pop("as_json", _JSON_FLAG)  # last in the help

    @wraps(function)
    def run(**values: Any) -> None:
        arguments = {name: values[name] for name in own}
        for name, group in groups.items():
            arguments[name] = group(**{field: values[field] for field in fields[name]})
        try:
            if printout := function(**arguments):
                printout.print(values["as_json"])
        except BadOptionError as error:
            terminal.stop(error.message, terminal.EXIT_USAGE)
        except ScorerError as error:
            terminal.stop(error.message)

    vars(run)["__signature__"] = Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flags.values()])
    run.__annotations__ = {name: p.annotation for name, p in flags.items()}
    return run
